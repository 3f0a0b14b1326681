#include "monotable/detail/typed/struct_io.hpp"

#include <charconv>
#include <cmath>

#include "monotable/detail/schema/stored_format.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

const bound_type& type_of(const field_spec& member) {
  return static_cast<const bound_type&>(*member.type);
}

bool is_stored(const field_spec& member, const void* address) {
  return type_of(member).is_stored == nullptr || type_of(member).is_stored(address);
}

/// One list of const addresses serves for both writing a struct and reading into it. The struct
/// that is read into is never really const, so this cast is safe.
void* writable(const void* address) { return const_cast<void*>(address); }

[[noreturn]] void fail_at(std::size_t position, const exception& failure) {
  fail_within(concat("[", std::to_string(position), "]"), failure);
}

/// Whether all of `text` is a finite number that the type can hold.
template <class Number>
bool read_all(std::string_view text, Number& number) {
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), number);
  return status == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

template <class Integer>
Integer read_integer(const value_reader& in, Integer least, Integer most) {
  Integer number = 0;
  const auto reads = [&](std::string_view text) {
    return read_all(text, number) && number >= least && number <= most;
  };
  std::string scratch;
  if (reads(in.number_text(scratch))) return number;
  // Not every engine normalises "1.0" or "1E2".
  scratch = in.number().to_string();
  if (reads(scratch)) return number;
  fail(errc::invalid_value, concat(scratch, " is not a whole number from ", std::to_string(least),
                                   " to ", std::to_string(most)));
}

template <class Floating>
void read_nearest(const value_reader& in, Floating& number) {
  std::string scratch;
  if (read_all(in.number_text(scratch), number)) return;
  scratch = in.number().to_string();
  if (!read_all(scratch, number))
    fail(errc::invalid_value, scratch + " is outside the range of the field's type");
}

class struct_builder final : public record_builder {
 public:
  struct_builder(std::span<const field_spec> members, member_addresses addresses)
      : members_(members), addresses_(addresses) {}

  void set(std::size_t field, const value_reader& plain) override {
    type_of(members_[field]).read(writable(addresses_[field]), plain);
  }
  void clear(std::size_t field) override {
    type_of(members_[field]).clear(writable(addresses_[field]));
  }

 private:
  std::span<const field_spec> members_;
  member_addresses addresses_;
};

}  // namespace

void write_structure(std::span<const field_spec> members, member_addresses addresses,
                     value_writer& out) {
  out.open(value_type::map);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const field_spec& member = members[i];
    if (!is_stored(member, addresses[i])) continue;
    within(member.name, [&] {
      out.name(member.stored_name);
      if (member.stored_format == format::native) {
        type_of(member).write(addresses[i], out);
      } else {
        out.write(to_stored(member, encode_bound(type_of(member), addresses[i])));
      }
    });
  }
  out.close(value_type::map);
}

void read_structure(std::span<const field_spec> members, member_addresses addresses,
                    const value_reader& in) {
  in.for_each_member([&](std::string_view name, const value_reader& stored) {
    std::size_t i = 0;
    while (i < members.size() && members[i].stored_name != name) ++i;
    if (i == members.size() || addresses[i] == nullptr || stored.type() == value_type::null) return;
    within(members[i].name, [&] {
      if (members[i].stored_format == format::native) {
        type_of(members[i]).read(writable(addresses[i]), stored);
      } else {
        const value plain = from_stored(members[i], stored);
        type_of(members[i]).read(writable(addresses[i]), value_reader(plain));
      }
    });
    // A null address marks the member as read, so that the loop below sees only the missing ones.
    addresses[i] = nullptr;
  });
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (addresses[i] == nullptr) continue;
    if (!members[i].may_be_absent())
      fail(errc::invalid_value, "the member is missing or null", members[i].name);
    type_of(members[i]).clear(writable(addresses[i]));
  }
}

std::size_t alternative_in(std::span<const field_spec> tags, const value_reader& in) {
  check_has_one_alternative({.members = tags}, in);
  const auto found = std::ranges::find_if(tags, [&in](const field_spec& tag) {
    return in.find(tag.stored_name).value_or(value_reader()).type() != value_type::null;
  });
  return static_cast<std::size_t>(found - tags.begin());
}

void write_element(const bound_type& type, const void* element, std::size_t position,
                   value_writer& out) {
  try {
    type.write(element, out);
  } catch (const exception& failure) {
    fail_at(position, failure);
  }
}

void write_entry(const bound_type& type, const void* element, std::string_view key,
                 value_writer& out) {
  out.name(key);
  within(key, [&] { type.write(element, out); });
}

void read_element(const bound_type& type, void* element, std::size_t position,
                  const value_reader& in) {
  try {
    type.read(element, in);
  } catch (const exception& failure) {
    fail_at(position, failure);
  }
}

void read_entry(const bound_type& type, void* element, std::string_view key,
                const value_reader& in) {
  within(key, [&] { type.read(element, in); });
}

std::int64_t read_signed(const value_reader& in, std::int64_t least, std::int64_t most) {
  return read_integer(in, least, most);
}
std::uint64_t read_unsigned(const value_reader& in, std::uint64_t most) {
  return read_integer<std::uint64_t>(in, 0, most);
}
void read_floating(const value_reader& in, float& number) { read_nearest(in, number); }
void read_floating(const value_reader& in, double& number) { read_nearest(in, number); }
void read_floating(const value_reader& in, long double& number) { read_nearest(in, number); }

timestamp read_timestamp(const value_reader& in, std::chrono::milliseconds unit) {
  const timestamp time = parse_iso8601(in.string()).value();
  if (time.time_since_epoch() % unit != std::chrono::milliseconds(0)) {
    fail(errc::invalid_value, concat(in.string(), " is finer than the field's type can hold"));
  }
  return time;
}

exact_time read_exact_time(const value_reader& in, std::chrono::milliseconds reach) {
  const exact_time time = parse_exact_time(in.string()).value();
  if (std::chrono::abs(time.whole.time_since_epoch()) >= reach)
    fail(errc::invalid_value, concat(in.string(), " is outside the range of the field's type"));
  return time;
}

void write_timestamp(timestamp time, value_writer& out) {
  const auto text = iso8601_characters(time);
  out.string({text.data(), text.size()});
}

value in_precision(const value& time, format precision) {
  return time.type() == value_type::invalid ? time : format_time(time, precision);
}

value encode_bound(const bound_type& type, const void* object) {
  return capture([&](value_writer& out) { type.write(object, out); });
}

bool struct_record::has(std::size_t field) const {
  return is_stored(members_[field], addresses_[field]);
}

void struct_record::write(std::size_t field, value_writer& out) const {
  type_of(members_[field]).write(addresses_[field], out);
}

void fill_struct(std::span<const field_spec> members, member_addresses addresses,
                 const delivery& found) {
  struct_builder builder(members, addresses);
  found.fill(builder);
}

}  // namespace monotable::detail
