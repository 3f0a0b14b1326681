#include "monotable/detail/schema/stored_format.hpp"

#include "monotable/detail/schema/schema_rules.hpp"
#include "value/attempt.hpp"
#include "value/compression.hpp"
#include "value/text.hpp"
#include "wire/json_document.hpp"
#include "wire/json_writer.hpp"

namespace monotable::detail {
namespace {

[[noreturn]] void fail_unknown_format(const field_spec& field) {
  fail(errc::invalid_schema, "the format is none that this release has", field.name);
}

/// See schema/encryption.hpp.
[[noreturn]] void fail_unbound_encryption() {
  fail(errc::invalid_schema,
       "only an entity's own field can be encrypted, and only within its item");
}

const std::string& valid_text(const value& plain) {
  require_utf8(plain.as_string());
  return plain.as_string();
}

value read_base64(const value_reader& stored) {
  const auto bytes = from_base64(stored.string());
  if (!bytes) fail(errc::invalid_value, "the text is not base64");
  return as_bytes(*bytes);
}

/// Text and bytes are compressed as they are, so that any tool can read them. Other types are
/// compressed as DynamoDB JSON.
value compress(const field_spec& field, const value& plain) {
  std::string bytes;
  if (field.kind == field_kind::string) {
    bytes = valid_text(plain);
  } else if (field.kind == field_kind::binary) {
    bytes = as_text(plain.as_binary());
  } else {
    bytes = json_writer().tagged(plain).take();
  }
  if (bytes.size() > field.gzip_cap) {
    fail(errc::invalid_value,
         concat("the value has ", std::to_string(bytes.size()), " bytes, past the field's cap of ",
                std::to_string(field.gzip_cap)));
  }
  return as_bytes(gzip(bytes));
}

value expand(const field_spec& field, const value_reader& stored) {
  std::string bytes = gunzip(as_text(stored.bytes()), field.gzip_cap);
  if (field.kind == field_kind::binary) return as_bytes(bytes);
  if (field.kind != field_kind::string) return json_document(bytes).root().as_value().to_value();
  require_utf8(bytes);
  return bytes;
}

/// The last second of the year 9999.
constexpr std::int64_t most_epoch_seconds = 253'402'300'799;

/// Rounds down to a whole millisecond. Other writers store fractions, such as those of Python's
/// `time.time()`.
timestamp time_from_millis(const decimal& millis) {
  std::optional<std::int64_t> whole = millis.to_int64();
  if (!millis.is_integer()) {
    const std::string text = millis.to_string();
    const decimal toward_zero(std::string_view(text).substr(0, text.find('.')));
    whole = (millis.is_negative() ? toward_zero - 1 : toward_zero).to_int64();
  }
  if (!whole) fail(errc::invalid_value, "the time is outside the years 0000 to 9999");
  return timestamp(std::chrono::milliseconds(*whole));
}

/// Other writers put milliseconds or text in an expiry. DynamoDB keeps such an item for good,
/// so it must stay readable: the field has the time that was meant, or else is empty.
value read_expiry_time(const value_reader& stored) {
  const auto read = [&stored]() -> value {
    if (stored.type() == value_type::string) {
      if (const auto time = parse_iso8601(stored.string())) return to_iso8601(*time);
    }
    const decimal number =
        stored.type() == value_type::string ? decimal(stored.string()) : stored.number();
    return to_iso8601(time_from_millis(number > most_epoch_seconds ? number : number * 1000));
  };
  return attempt(read).value_or(value());
}

}  // namespace

value literal::get() const {
  switch (kind_) {
    case field_kind::string: return text_;
    case field_kind::boolean: return integer_ != 0;
    case field_kind::integer: return integer_;
    case field_kind::floating: return real_;
    case field_kind::any: return held_ != nullptr ? *held_ : make_();
    default: return {};
  }
}

value format_time(const value& plain, format form) {
  if (!is_epoch(form)) {
    const std::string_view text = plain.as_string();
    const std::size_t length = iso_length(form);
    if (length <= iso_length(format::seconds) || length == text.size())
      return text.substr(0, length);
    return exact_time_text(parse_exact_time(text).value(), time_decimals(form));
  }
  const auto since_epoch = parse_iso8601(plain.as_string()).value().time_since_epoch();
  return form == format::epoch_millis
             ? since_epoch.count()
             : std::chrono::floor<std::chrono::seconds>(since_epoch).count();
}

timestamp read_time(const value_reader& stored, format form) {
  if (is_epoch(form)) {
    const decimal number = stored.number();
    return time_from_millis(form == format::epoch_seconds ? number * 1000 : number);
  }
  const std::string_view text = stored.string();
  constexpr std::string_view start_of_year = "0000-01-01T00:00:00";
  if (text.size() != iso_length(form) || text.size() > start_of_year.size())
    return parse_iso8601(text).value();
  return parse_iso8601(concat(text, start_of_year.substr(text.size()))).value();
}

value read_plain_time(const value_reader& stored, format form) {
  if (!is_finer_than_millis(form)) return to_iso8601(read_time(stored, form));
  return exact_time_text(parse_exact_time(stored.string()).value(), time_decimals(form));
}

bool is_unset_time(const value& plain) {
  constexpr std::string_view zero = "1970-01-01T00:00:00.";
  if (plain.type() != value_type::string) return false;
  const std::string_view text = plain.as_string();
  return text.starts_with(zero) && text.find_first_not_of("0Z", zero.size()) == std::string::npos;
}

bool is_in_epoch_seconds(const value_reader& stored) {
  return stored.type() == value_type::number && stored.number() <= most_epoch_seconds;
}

value to_stored(const field_spec& field, const value& plain) {
  if (plain.is_null()) return plain;
  switch (field.stored_format) {
    case format::native: return plain;
    case format::year:
    case format::month:
    case format::date:
    case format::hour:
    case format::seconds:
    case format::micros:
    case format::nanos:
    case format::epoch_seconds:
    case format::epoch_millis: return format_time(plain, field.stored_format);
    case format::lower: return to_lower(valid_text(plain));
    case format::upper: return to_upper(valid_text(plain));
    case format::string: return plain.as_number().to_string();
    case format::base64: return to_base64(as_text(plain.as_binary()));
    case format::gzip: return compress(field, plain);
    case format::encrypted: fail_unbound_encryption();
  }
  fail_unknown_format(field);
}

value cut_to_format(const field_spec& field, const value& plain) {
  plain.require_valid();
  if (!alters_values(field.stored_format)) return plain;
  const value stored = to_stored(field, plain);
  return from_stored(field, value_reader(stored));
}

value from_stored(const field_spec& field, const value_reader& stored) {
  if (stored.type() == value_type::null) return {};
  if (field.role == field_role::expiry) return read_expiry_time(stored);
  switch (field.stored_format) {
    case format::native:
      if (field.kind == field_kind::timestamp) return read_plain_time(stored, format::native);
      return stored.to_value();
    case format::year:
    case format::month:
    case format::date:
    case format::hour:
    case format::seconds:
    case format::micros:
    case format::nanos:
    case format::epoch_seconds:
    case format::epoch_millis: return read_plain_time(stored, field.stored_format);
    case format::lower:
    case format::upper: return stored.to_value();
    case format::string: return decimal(stored.string());
    // A value that was stored before its field had one of these formats still reads.
    case format::base64:
      return stored.type() == value_type::binary ? stored.to_value() : read_base64(stored);
    case format::gzip:
      return stored.type() == value_type::binary ? expand(field, stored) : stored.to_value();
    case format::encrypted: fail_unbound_encryption();
  }
  fail_unknown_format(field);
}

}  // namespace monotable::detail
