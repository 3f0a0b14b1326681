#include "toolkit/data/programs/program_request.hpp"

#include <algorithm>
#include <map>

#include "monotable/detail/schema/schema_rules.hpp"
#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/data/commands/item_commands.hpp"
#include "toolkit/data/programs/program_expressions.hpp"
#include "toolkit/data/programs/program_row.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/crypto.hpp"
#include "value/identity_text.hpp"

namespace monotable::toolkit::data {
namespace {

/// Those that a result has beside its fields, so that it can be given back.
bool is_annotation(const entity_model& entity, std::string_view name, const value& content) {
  if (!name.starts_with('_') || has_field(entity.spec, name)) return false;
  if (name == type_column) check_row_type(entity, content.as_string());
  return name == type_column || name == "_parent" || name == partial_annotation;
}

/// `json` may be a whole item, of which only the key is read. With `may_be_unique`, it may instead
/// be a unique field and its scope.
arguments key_in(const entity_model& entity, const value& json, bool may_be_unique = false) {
  const item& members = members_in(json, "a key");
  const auto is_given = [&members](const field_model* field) {
    return members.contains(field->name);
  };
  const bool takes_all = may_be_unique && !std::ranges::all_of(entity.key_fields, is_given);
  arguments key;
  for (const auto& [name, content] : members) {
    if (is_annotation(entity, name, content)) continue;
    if (exact_field(entity, name).in_primary_key || takes_all)
      key.push_back({name, argument(content, program_json())});
  }
  return key;
}

/// Empty if the key is not a whole item, or a part of one.
std::string field_beside_key(const entity_model& entity, const value& key) {
  for (const auto& [name, content] : members_in(key, "a key")) {
    if (!is_annotation(entity, name, content) && !exact_field(entity, name).in_primary_key)
      return name;
  }
  return {};
}

std::shared_ptr<value_record> record_from(const entity_model& entity, value json) {
  auto whole = std::make_shared<value_record>(entity);
  members_in(json, "an item");
  for (auto& member : json.as_map()) {
    if (is_annotation(entity, member.first, member.second)) continue;
    const field_model& field = exact_field(entity, member.first);
    if (member.second.is_null()) {
      whole->given_as_null.push_back(&field);
      continue;
    }
    whole->fields[field.position] = within_field(field, [&] {
      return plain_from_json(*field.type, std::move(member.second), program_json());
    });
  }
  return whole;
}

std::shared_ptr<value_record> whole_record_from(const entity_model& entity, value json) {
  check_is_not_partial(entity, members_in(json, "an item"));
  std::shared_ptr<value_record> whole = record_from(entity, std::move(json));
  whole->complete();
  return whole;
}

write_spec write_at(const entity_model& entity, write_kind kind, value input) {
  if (kind == write_kind::create || kind == write_kind::put || kind == write_kind::replace)
    return write_of(kind, returning::stored, {&entity, {}},
                    whole_record_from(entity, std::move(input)));
  item_address address = address_from(entity, key_in(entity, input));
  const bool has_result = kind != write_kind::erase && kind != write_kind::check;
  if (!has_result && entity.revision != nullptr && input.as_map().contains(entity.revision->name))
    return write_of(kind, returning::nothing, {&entity, {}}, record_from(entity, std::move(input)));
  return write_of(kind, has_result ? returning::stored : returning::nothing, std::move(address));
}

exactly_once_spec take_once(named_options& options) {
  std::optional<std::string> key = options.take_text("idempotency_key");
  return {options.take_flag("exactly_once").value_or(false) || key.has_value(), std::move(key)};
}

bulk_limits take_limits(named_options& options) {
  return {options.take_count("concurrency").value_or(bulk_limits().concurrency),
          options.take_number("capacity").value_or(0)};
}

void take_get_options(get_spec& get, named_options& options) {
  get.consistent = options.take_flag("consistent").value_or(false) || get.consistent;
  get.max_age = options.take_duration("max_age").value_or(get.max_age);
  if (const auto fields = options.take_texts("select")) {
    get.chosen.clear();
    for (const std::string& name : *fields)
      get.chosen.emplace_back(exact_field(*get.address.entity, name).name);
  }
}

std::optional<write_kind> kind_of_write(std::string_view operation) {
  static const std::map<std::string_view, write_kind> kinds{
      {"create", write_kind::create},   {"put", write_kind::put},
      {"replace", write_kind::replace}, {"modify", write_kind::modify},
      {"update", write_kind::update},   {"upsert", write_kind::upsert},
      {"move", write_kind::move},       {"delete", write_kind::erase},
      {"check", write_kind::check}};
  const auto found = kinds.find(operation);
  return found != kinds.end() ? std::optional(found->second) : std::nullopt;
}

/// Reads each element of `input`, and blames a failure on its position.
template <class Read>
auto each_in(value& input, const Read& read) {
  if (input.type() != value_type::list) fail(errc::invalid_command, "expected a list");
  std::vector<decltype(read(input))> all;
  for (value& element : input.as_list())
    all.push_back(within_element(all.size(), [&] { return read(element); }));
  return all;
}

class command_reader {
 public:
  command_reader(const schema_file& schema, program_request& request)
      : schema_(schema), request_(request), options_(request.options) {}

  program_command read() {
    const std::string& operation = request_.operation;
    if (operation == "get") return get();
    if (const std::optional<write_kind> kind = kind_of_write(operation))
      return {write(*kind), reply_shape::item};
    if (operation == "query" || operation == "scan" || operation == "pattern") return search();
    if (operation == "transaction" || operation == "batch") return group();
    if (operation == "get_all") return bulk_get();
    if (operation == "write_all")
      return bulk_write(kind_of_write(request_.mode).value_or(write_kind::put));
    if (operation == "changes_in" || operation == "read_changes")
      return {changes(), reply_shape::changes};
    if (operation == "settle") return {settle_spec{schema_.home}, reply_shape::count};
    if (operation == "erase_tenant")
      return {tenant_erasure_spec{schema_.home, schema_.specs(), request_.input.as_string(), false,
                                  take_limits(options_)},
              reply_shape::count};
    if (operation != "create_table")
      fail(errc::invalid_command, concat("there is no operation '", operation, "'"));
    return {table_spec{schema_.home,
                       true,
                       expiry_attribute_of(*schema_.home, schema_.specs()),
                       {},
                       schema_.specs()},
            reply_shape::nothing};
  }

 private:
  [[nodiscard]] const entity_model& entity() const { return schema_.entity(request_.name); }

  program_command get() {
    get_spec spec = get_from(entity(), key_in(entity(), request_.input, true));
    take_get_options(spec, options_);
    return {std::move(spec),
            request_.mode == "edit" ? reply_shape::item_to_edit : reply_shape::item};
  }

  write_spec write(write_kind kind) {
    const entity_model& subject = entity();
    options_.expect_not_null({"when", "patchable"});
    const bool changes_fields =
        kind == write_kind::update || kind == write_kind::upsert || kind == write_kind::move;
    const std::string unused = changes_fields ? field_beside_key(subject, request_.input) : "";
    write_spec spec = write_at(subject, kind, std::move(request_.input));
    if (kind == write_kind::modify) add_edit(spec);
    if (changes_fields) {
      spec.changes = take_changes(subject, options_);
      take_patch(spec);
      if (!unused.empty() && (kind == write_kind::upsert || spec.changes.empty()))
        fail(errc::invalid_command,
             "the first argument is only a key, so this would not be stored; give it in `set`, or "
             "use put or replace",
             unused);
    }
    if (const std::optional<value> test = options_.take("when"))
      spec.when = condition_from(subject, *test);
    if (options_.take_flag("return_old").value_or(false)) spec.returns = returning::old;
    if (kind == write_kind::erase || kind == write_kind::check)
      spec.must_exist = options_.take_flag("must_exist").value_or(kind == write_kind::check);
    spec.once = take_once(options_);
    return spec;
  }

  /// The program's function cannot run on the client's thread, so it has edited the item already.
  /// With no item, the write can only succeed as the repeat of an earlier one.
  void add_edit(write_spec& spec) {
    named_options edit(std::move(request_.edit), options_.spoken());
    const std::optional<value> outcome = edit.take("item");
    spec.edit = [seen = edit.take_text("seen"), edited = outcome
                                                             ? whole_record_from(entity(), *outcome)
                                                             : nullptr](const delivery& found) {
      if (!edited || digest_of_fields(found) != seen)
        fail(errc::stale_revision, "other writers keep changing the item");
      return edited;
    };
  }

  void take_patch(write_spec& spec) {
    const std::optional<std::string> patch = options_.take_text("patch");
    const std::optional<std::vector<std::string>> fields = options_.take_texts("patchable");
    if (!patch) return;
    name_list allowed;
    if (fields) {
      for (const std::string& name : *fields) allowed.push_back(exact_field(entity(), name).name);
    }
    add_merge_patch(spec, *patch, allowed);
  }

  std::optional<range_end> take_end(std::string_view inclusive, std::string_view exclusive) {
    std::optional<value> with = options_.take(inclusive);
    std::optional<value> without = options_.take(exclusive);
    if (with && without) fail(errc::invalid_command, "a range has one bound at each end");
    if (with) return range_end{{std::move(*with), program_json()}, true};
    if (without) return range_end{{std::move(*without), program_json()}, false};
    return std::nullopt;
  }

  std::variant<get_spec, read_spec> keyed_search() {
    query_terms terms{{},
                      options_.take_text("index").value_or(""),
                      take_end("at_least", "greater_than"),
                      take_end("at_most", "less_than")};
    if (std::optional<value> prefix = options_.take("begins_with"))
      terms.prefix.emplace(std::move(*prefix), program_json());
    for (const auto& [name, content] : members_in(request_.input, "a key"))
      terms.key.push_back({name, {content, program_json()}});
    if (request_.operation == "query") return entity_query(entity(), terms);
    const auto pattern = std::ranges::find(schema_.patterns, request_.name, &access_pattern::name);
    if (pattern == schema_.patterns.end())
      fail(errc::invalid_command, "the schema has no such pattern");
    return pattern_query(*pattern, std::move(terms));
  }

  read_spec scan() {
    read_spec spec = scan_from(schema_, request_.name, options_.take_text("index").value_or(""));
    const std::optional<std::size_t> segment = options_.take_count("segment");
    spec.segments = options_.take_count("segments").value_or(1);
    spec.segment = segment.value_or(0);
    spec.parallel = !segment && spec.segments > 1;
    return spec;
  }

  program_command search() {
    const bool writes = request_.mode == "update_all" || request_.mode == "delete_all";
    if (writes)
      options_.expect_not_null({"where", "limit", "at_least", "at_most", "greater_than",
                                "less_than", "begins_with", "segment"});
    auto found = request_.operation == "scan" ? scan() : keyed_search();
    if (auto* one = std::get_if<get_spec>(&found)) {
      if (!request_.mode.empty())
        fail(errc::invalid_command, "the pattern names one item, so it can only be called");
      take_get_options(*one, options_);
      return {std::move(*one), reply_shape::item};
    }
    auto& spec = std::get<read_spec>(found);
    if (const std::optional<value> test = options_.take("where"))
      add_filters(spec,
                  [&test](const entity_model& tested) { return condition_from(tested, *test); });
    if (const auto limit = options_.take_count("limit")) spec.limit = limit;
    if (!spec.is_scan) spec.reverse = options_.take_flag("reverse").value_or(false);
    if (writes) return {matching_write(std::move(spec)), reply_shape::count};
    take_page_options(spec);
    const reply_shape shape = spec.count_only ? reply_shape::count : reply_shape::page;
    return {std::move(spec), shape};
  }

  void take_page_options(read_spec& spec) {
    spec.consistent = options_.take_flag("consistent").value_or(false) || spec.consistent;
    spec.page_budget = options_.take_count("read_budget").value_or(spec.page_budget);
    spec.cursor = options_.take_text("cursor").value_or("");
    if (request_.mode == "count") {
      spec.chosen.clear();
      spec.count_only = spec.keys_only = true;
      return;
    }
    if (const auto fields = options_.take_texts("select")) select_fields(spec, *fields);
    if (const auto link = options_.take_text("parent")) add_parent(spec, *link);
    if (request_.mode == "iterate") {
      spec.ends_at_first_match = true;
      spec.count_only = spec.keys_only = false;
      return;
    }
    spec.lists_undecodable = options_.take_flag("list_undecodable").value_or(false);
    if (std::optional<std::string> cursor = options_.take_text("before")) {
      if (!spec.cursor.empty()) fail(errc::invalid_command, "give `cursor` or `before`, not both");
      spec.cursor = std::move(*cursor);
      spec.before_cursor = true;
    }
  }

  void add_parent(read_spec& spec, const std::string& name) const {
    if (spec.sources.size() != 1 || !spec.chosen.empty())
      fail(errc::invalid_command, "`parent` needs a read of one entity's whole items");
    const auto& links = spec.sources.front().entity->spec.links;
    const auto link = std::ranges::find(links, name, &link_spec::name);
    if (link == links.end())
      fail(errc::invalid_command, concat("there is no link '", name, "'",
                                         suggestion(name, names_in(links, &link_spec::name))));
    spec.parent = &schema_.entity(link->to);
    spec.parent_link = name;
  }

  matching_write_spec matching_write(read_spec matches) {
    std::erase_if(matches.sources, [](const read_spec::source& source) { return source.is_head; });
    if (request_.mode == "delete_all")
      return {"erase_all", std::move(matches), write_kind::erase, {}, take_limits(options_)};
    if (matches.sources.size() > 1)
      fail(errc::invalid_command, "only the items of one entity can be updated together");
    update_expression changes = take_changes(*matches.sources.front().entity, options_);
    return {"update_all", std::move(matches), write_kind::update, std::move(changes),
            take_limits(options_)};
  }

  program_command group() {
    std::vector<get_spec> gets;
    std::vector<write_spec> writes;
    for (program_command& member : each_in(request_.input, [this](value& json) {
           return command_from(schema_, {std::move(json), options_.spoken()});
         })) {
      if (auto* one = std::get_if<get_spec>(&member.spec)) gets.push_back(std::move(*one));
      if (auto* one = std::get_if<write_spec>(&member.spec)) {
        if (one->returns == returning::old)
          fail(errc::invalid_command, "a member of a group cannot return the old item");
        one->returns = returning_in_group(*one);
        writes.push_back(std::move(*one));
      }
    }
    const std::size_t size = request_.input.as_list().size();
    if (gets.size() != size && writes.size() != size)
      fail(errc::invalid_command, "a transaction or batch has only gets, or only writes");
    if (request_.operation == "batch") {
      if (writes.empty()) return bulk(std::move(gets), nullptr, reply_shape::items);
      return bulk(std::move(writes), nullptr, reply_shape::items);
    }
    if (!gets.empty())
      return {transact_get_spec{std::move(gets), {}, {}}, reply_shape::items, size};
    return {transact_write_spec{std::move(writes), take_once(options_), {}, {}}, reply_shape::items,
            size};
  }

  template <class Spec>
  program_command bulk(std::vector<Spec> specs, const entity_model* common, reply_shape shape,
                       bool consistent = false) {
    const std::size_t size = specs.size();
    bulk_spec<Spec> spec = bulk_of(std::move(specs), {});
    spec.entity = common;
    spec.limits = take_limits(options_);
    spec.consistent = consistent;
    spec.returns_stored = shape == reply_shape::items;
    return {std::move(spec), shape, size};
  }

  program_command bulk_get() {
    const entity_model& subject = entity();
    const auto read_key = [&subject](const value& json) {
      get_spec spec;
      spec.address = address_from(subject, key_in(subject, json));
      return spec;
    };
    return bulk(each_in(request_.input, read_key), &subject, reply_shape::items,
                options_.take_flag("consistent").value_or(false));
  }

  program_command bulk_write(write_kind kind) {
    const entity_model& subject = entity();
    const auto read_write = [&](value& json) {
      write_spec spec = write_at(subject, kind, std::move(json));
      spec.returns = returning::nothing;
      return spec;
    };
    return bulk(each_in(request_.input, read_write), &subject, reply_shape::count);
  }

  stream_spec changes() {
    stream_spec spec{schema_.entities, stream_position::oldest()};
    if (const auto names = options_.take_texts("entities")) {
      spec.entities.clear();
      for (const std::string& name : *names) add_once(spec.entities, &schema_.entity(name));
    }
    if (spec.entities.empty()) fail(errc::invalid_schema, "the schema has no entities");
    const std::string& text = request_.input.as_string();
    if (request_.operation == "changes_in") {
      spec.event = text;
    } else if (text == "newest") {
      spec.from = stream_position::newest();
    } else if (text != "oldest") {
      spec.from = stream_position::parse(text).value();
    }
    return spec;
  }

  const schema_file& schema_;
  program_request& request_;
  named_options& options_;
};

}  // namespace

command_ref program_command::reference() const {
  return std::visit([](const auto& held) { return command_ref(&held); }, spec);
}

program_request::program_request(value json, language spoken) : options({}, spoken) {
  item& members = json.as_map();
  const auto text = [&members](const char* member) {
    const value* given = find(members, member);
    return given != nullptr ? given->as_string() : "";
  };
  operation = text("op");
  name = text("name");
  mode = text("mode");
  input = std::move(members["input"]);
  edit = std::move(members["edit"]);
  options = {std::move(members["options"]), spoken};
}

program_command command_from(const schema_file& schema, program_request request) {
  program_command command = command_reader(schema, request).read();
  request.options.expect_no_others();
  return command;
}

std::string digest_of_fields(const delivery& found) {
  return to_hex(sha256(identity_text(read_all_fields(*found.entity, found.stored))));
}

}  // namespace monotable::toolkit::data
