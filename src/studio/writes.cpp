#include "studio/writes.hpp"

#include "monotable/dynamodb_json.hpp"
#include "monotable/ids.hpp"
#include "operation/operation.hpp"
#include "request/item_key.hpp"
#include "schema/item_reading.hpp"
#include "schema/item_writing.hpp"
#include "studio/item_views.hpp"
#include "toolkit/data/commands/item_commands.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/data/transfer/job.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "toolkit/support/text/field_output.hpp"
#include "value/attempt.hpp"

namespace monotable::studio {
namespace {

/// It passes through the library, which catches only its own exceptions.
struct held_write {
  request wanted;
};

/// Lets reads through, and throws the first write.
class previewing_carrier final : public carrier {
 public:
  explicit previewing_carrier(carrier& outside) : outside_(outside) {}

  void start(exchange& wanted) override {
    if (writes_items(wanted.operation))
      throw held_write{{std::string(wanted.operation), *wanted.body}};
    outside_.start(wanted);
  }
  void abandon(exchange& unwanted) override {
    if (!writes_items(unwanted.operation)) outside_.abandon(unwanted);
  }
  [[nodiscard]] timestamp now() const override { return outside_.now(); }
  [[nodiscard]] std::chrono::milliseconds elapsed() const override { return outside_.elapsed(); }
  [[nodiscard]] moment instant() const override { return outside_.instant(); }

 private:
  carrier& outside_;
};

/// Plain values by field name, with null for none.
item plain_fields(const entity_model& entity, const message& texts) {
  item fields;
  for (const auto& [name, text] : texts.items()) {
    const field_model& field = entity.field(name);
    const auto read = [&] { return data::argument(text.get<std::string>()).read(*field.type); };
    fields.emplace(name, text.is_null() ? value() : within(name, read));
  }
  return fields;
}

std::shared_ptr<value_record> record_with(const entity_model& entity, const item& fields) {
  auto whole = std::make_shared<value_record>(entity);
  for (const auto& [name, plain] : fields) whole->fields[entity.field(name).position] = plain;
  whole->complete();
  return whole;
}

item_address address_in(const entity_model& entity, const message& seen) {
  data::arguments key;
  for (const field_model* field : entity.key_fields) {
    if (!seen.contains(field->name))
      fail(
          errc::invalid_command,
          "the item's key cannot be read; `audit --repair --delete undecodable` deletes such items",
          field->name);
    key.push_back({std::string(field->name), data::argument(seen[field->name].get<std::string>())});
  }
  return data::address_from(entity, key);
}

bool has_same_types(const value& one, const value& other) {
  if (one.type() != other.type()) return false;
  if (one.type() == value_type::list)
    return std::ranges::equal(one.as_list(), other.as_list(), has_same_types);
  if (one.type() != value_type::map) return true;
  return std::ranges::all_of(one.as_map(), [&other](const auto& member) {
    const value* like = find(other.as_map(), member.first);
    return like == nullptr || has_same_types(member.second, *like);
  });
}

/// JSON cannot tell a set from a list, or bytes from text, unless the field's type does.
void check_text_says_all(const field_model& field, const value& present) {
  const result<value> again =
      attempt([&] { return data::argument(typed_text(*field.type, present)).read(*field.type); });
  if (again && !has_same_types(present, *again))
    fail(errc::invalid_command,
         "it holds a set or bytes, which an edit of its JSON would turn into a list or text; use "
         "`monotable update` on the part that is to change",
         field.name);
}

void check_is_as_seen(const field_model& field, const value& present, const message& seen) {
  const message text = present.is_null() ? message() : message(typed_text(*field.type, present));
  if (text != seen.value(std::string(field.name), message()))
    fail(errc::stale_revision,
         "another writer has changed this field since it was shown; read the item again",
         field.name);
}

/// A person agrees to delete what was shown, which may be hours old by then.
task<> check_before_deleting(session& call, const write_spec& write, const message& request) {
  if (write.kind != write_kind::erase) co_return;
  const entity_model& entity = *write.address.entity;
  data::function_sink compare([&](const delivery& found) {
    text_row checked(entity);
    for (const field_model& field : entity.fields) {
      if (field.storage == field_storage::hidden) continue;
      // A field that does not fit was shown with no value.
      const result<value> present = read_as_shown(checked, found.stored, field);
      if (!present && present.error().code() == errc::key_unavailable) fail(present.error());
      check_is_as_seen(field, present.value_or(value()), request["seen"]);
    }
  });
  get_spec get;
  get.address = write.address;
  get.consistent = true;
  co_await start_operation(call, &get, compare);
}

/// The item's other fields stay as they are now, with all that they hold beyond the schema.
std::shared_ptr<const record> edited(const delivery& found, const item& changes,
                                     const message& seen) {
  const entity_model& entity = *found.entity;
  item fields;
  for (const field_model& field : entity.fields) {
    if (field.storage != field_storage::hidden)
      fields.emplace(field.name, data::read_one_field(entity, found.stored, field));
  }
  for (const auto& [name, plain] : changes) {
    value& present = fields.at(name);
    check_is_as_seen(entity.field(name), present, seen);
    if (!present.is_null() && !plain.is_null()) check_text_says_all(entity.field(name), present);
    present = plain;
  }
  return record_with(entity, fields);
}

write_spec write_for(const schema_file& schema, const message& request) {
  const entity_model& entity = schema.entity(text_in(request, "entity"));
  const std::string action = text_in(request, "action");
  const item changes = plain_fields(entity, request.value("fields", message::object()));
  if (action == "create") {
    write_spec create = write_of(write_kind::create, returning::stored, {&entity, {}},
                                 record_with(entity, changes));
    // A sequence would give a create that is sent again a new number, and so a second item.
    const auto is_numbered = [](const field_model* field) {
      return field->upkeep == field_upkeep::sequence;
    };
    if (std::ranges::any_of(entity.key_fields, is_numbered) && request.contains("once"))
      create.once = {.wanted = true, .key = text_in(request, "once")};
    return create;
  }

  const message seen = request.value("seen", message::object());
  write_spec write = write_of(write_kind::erase, returning::nothing, address_in(entity, seen));
  // An item whose fields do not give its key must not be taken for the item that they do name.
  if (key_at(write.address) != from_dynamodb_json(text_in(request, "key")).value())
    fail(errc::invalid_command,
         "the item's fields do not give its key; `audit` says how to mend that");
  if (action == "delete") {
    write.must_exist = true;
    if (entity.revision != nullptr && seen.contains(entity.revision->name)) {
      const std::string name(entity.revision->name);
      write.when = path(name) == plain_fields(entity, {{name, seen[name]}}).at(name);
    }
    return write;
  }
  if (changes.empty()) fail(errc::invalid_command, "no field has been changed");
  // An item that does not fit cannot be read, so its fields can only be set.
  if (request.value("mends", false)) {
    write.kind = write_kind::update;
    for (const auto& [name, plain] : changes) {
      if (plain.is_null()) {
        write.changes.remove(path(name));
      } else {
        write.changes.set(path(name), plain);
      }
    }
    return write;
  }
  write.kind = write_kind::modify;
  write.edit = [changes, seen](const delivery& found) { return edited(found, changes, seen); };
  return write;
}

}  // namespace

message preview_write(table_link& table, message request) {
  // With its ids settled, a create that is sent again after a lost reply cannot make a second item.
  message ids = message::object();
  for (const field_model& field : table.schema.entity(text_in(request, "entity")).fields) {
    const std::string name(field.name);
    if (text_in(request, "action") != "create" || field.role != field_role::generated ||
        !text_in(request["fields"], name.c_str()).empty())
      continue;
    request["fields"][name] = ids[name] = generate_id(field.generator);
  }
  const monotable::request first = table.perform([&](session& call) -> task<monotable::request> {
    const write_spec write = write_for(table.schema, request);
    previewing_carrier previewer(call.world);
    session aside(previewer, call.settings, false);
    discarding_sink nothing;
    try {
      co_await start_operation(aside, &write, nothing);
    } catch (const held_write& held) {
      co_return held.wanted;
    }
    fail(errc::invalid_command, "this would change nothing");
  });
  return {{"operation", first.operation}, {"request", message::parse(first.body)}, {"ids", ids}};
}

message make_write(table_link& table, const message& request) {
  message out{{"key", text_in(request, "key")}};
  data::function_sink created([&out](const delivery& found) {
    if (found.written == nullptr) {
      out["key"] = to_dynamodb_json(extract_key(found.entity->home().key(), found.stored)).value();
      return;
    }
    item fields = found.stamps != nullptr ? *found.stamps : item();
    for (const field_model* field : found.entity->key_fields) {
      const value& given = static_cast<const value_record&>(*found.written).fields[field->position];
      fields.emplace(field->name, given.is_null() && !field->default_value.empty()
                                      ? field->default_value.get()
                                      : given);
    }
    out["key"] = to_dynamodb_json(primary_key(*found.entity, fields)).value();
  });
  // Within the call, keys that hold an encrypted field are made with the client's own keyring.
  table.perform([&](session& call) -> task<> {
    const write_spec write = write_for(table.schema, request);
    co_await check_before_deleting(call, write, request);
    co_await start_operation(call, &write, created);
  });
  out["unsettled"] = table.used.unsettled > 0;
  return out;
}

}  // namespace monotable::studio
