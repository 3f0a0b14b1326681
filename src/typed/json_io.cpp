#include "monotable/detail/typed/json_io.hpp"

#include "schema/encryption.hpp"
#include "schema/json_input.hpp"
#include "schema/json_output.hpp"
#include "value/text.hpp"
#include "wire/plain_json.hpp"

namespace monotable::detail {
namespace {

bool is_in_json(const field_spec& field) {
  return field.storage != field_storage::hidden && field.kind != field_kind::unsupported;
}

/// Whether `out` can take the value as it comes, which saves making a tree of it.
bool is_written_directly(const type_spec& type) {
  return is_scalar(type.kind) || (type.kind != field_kind::map && type.element != nullptr &&
                                  is_written_directly(*type.element));
}

/// Writes scalars, and lists and sets of them, whose JSON needs nothing of their types.
class direct_writer final : public value_writer {
 public:
  explicit direct_writer(json_writer& out) : out_(out) {}

  void null() override { out_.raw("null"); }
  void boolean(bool flag) override { out_.raw(flag ? "true" : "false"); }
  void string(std::string_view text) override { out_.text(text); }
  void number(const decimal& number) override { out_.raw(number.to_string()); }
  void integer(std::int64_t whole) override { out_.raw(std::to_string(whole)); }
  void bytes(std::span<const std::byte> bytes) override { out_.text(to_base64(as_text(bytes))); }
  void open(value_type /*container*/) override { out_.open_array(); }
  void name(std::string_view name) override { out_.key(name); }
  void close(value_type /*container*/) override { out_.close_array(); }

 private:
  json_writer& out_;
};

void write_typed(json_writer& out, const bound_type& type, const void* object) {
  if (is_written_directly(type)) {
    direct_writer direct(out);
    type.write(object, direct);
    return;
  }
  const value plain = encode_bound(type, object);
  plain.require_valid();
  write_plain_json(out, &type, value_reader(plain));
}

void write_json_subject(json_writer& out, const json_subject& subject) {
  if (subject.type != nullptr) {
    write_typed(out, *subject.type, subject.object);
    return;
  }
  out.open_object();
  for (std::size_t i = 0; i < subject.fields.size(); ++i) {
    const field_spec& field = subject.fields[i];
    const auto& type = static_cast<const bound_type&>(*field.type);
    if (!is_in_json(field) || (field.optional && !type.is_stored(subject.addresses[i]))) continue;
    within_field(field, [&] { write_typed(out.key(field.name), type, subject.addresses[i]); });
  }
  out.close_object();
}

void read_typed(const type_spec& type, const void* object, const value& plain) {
  // The object is never really const; see `writable` in struct_io.cpp.
  static_cast<const bound_type&>(type).read(const_cast<void*>(object), value_reader(plain));
}

}  // namespace

result<std::string> write_json(function_ref<void(json_visitor)> produce) {
  return attempt([&] {
    json_writer out;
    produce([&out](const json_subject& subject) { write_json_subject(out, subject); });
    return out.take();
  });
}

result<std::string> write_json_page(function_ref<void(json_visitor)> produce, const cursor& next,
                                    const cursor& back) {
  return attempt([&] {
    json_writer out;
    out.open_object().key("items").open_array();
    std::size_t position = 0;
    produce([&](const json_subject& subject) {
      const result<void> written = attempt([&] { write_json_subject(out, subject); });
      if (!written)
        fail_within(concat("items[", std::to_string(position), "]"), exception(written.error()));
      ++position;
    });
    out.close_array();
    if (next) out.key("cursor").text(next.text());
    if (back) out.key("back_cursor").text(back.text());
    return out.close_object().take();
  });
}

void read_json(std::string_view json, const json_subject& into) {
  value parsed = parse_plain_json(json);
  if (into.type != nullptr) {
    read_typed(*into.type, into.object,
               plain_from_json(*into.type, std::move(parsed), exact_json()));
    return;
  }
  expect_json_object(parsed);
  item& given = parsed.as_map();
  for (const auto& member : given) json_member_named(into.fields, member.first, exact_json());
  for (std::size_t i = 0; i < into.fields.size(); ++i) {
    const field_spec& field = into.fields[i];
    if (!is_in_json(field)) continue;
    const auto found = given.find(field.name);
    if (found != given.end() && !found->second.is_null()) {
      within_field(field, [&] {
        read_typed(*field.type, into.addresses[i],
                   plain_from_json(*field.type, std::move(found->second), exact_json()));
      });
    } else if (!field.default_value.empty()) {
      read_typed(*field.type, into.addresses[i], field.default_value.get());
    } else if (field.may_be_absent()) {
      static_cast<const bound_type&>(*field.type).clear(const_cast<void*>(into.addresses[i]));
    } else if (field.role == field_role::none && !field.is_kept()) {
      fail(errc::invalid_value, "this member is missing", field.name);
    }
  }
}

}  // namespace monotable::detail
