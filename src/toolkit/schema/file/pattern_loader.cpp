#include "toolkit/schema/file/pattern_loader.hpp"

#include <algorithm>

#include "monotable/detail/value/exact_time.hpp"
#include "request/pattern_commands.hpp"
#include "schema/field_expressions.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::schema {
namespace {

class pattern_loader {
 public:
  pattern_loader(schema_file& schema, node_reader& in, const node_reader::entry& entry)
      : schema_(schema),
        in_(in),
        entry_(entry),
        earlier_faults_(in.problems.count()),
        options_(in.read_options(
            *entry.content,
            {"entities", "by", "range", "prefix", "order", "limit", "since", "where", "select",
             "count", "may_filter", "consistent", "index", "per_second", "items"},
            {"entities"})),
        range_(options_["prefix"] != nullptr ? options_["prefix"] : options_["range"]) {}

  void load(const name_list& entity_names) {
    if (range_ != nullptr && (range_->kind == yaml_node::shape::sequence ||
                              (options_["prefix"] != nullptr && options_["range"] != nullptr))) {
      in_.problems.add(*range_,
                       "a range is one field, as is a prefix, because a key has one order; put the "
                       "other in `by`, or test it with a filter");
      return;
    }
    if (has(entity_names, std::string_view(entry_.key->text)))
      in_.problems.add(*entry_.key, "a pattern cannot have an entity's name");
    load_terms();
    if (!load_entities(entity_names)) return;
    check_fields();
    if (has_faults()) return;
    load_where();
    in_.problems.check(*entry_.key, [this] { check_pattern(pattern_); });
    if (has_faults()) return;
    pattern_.named_index = pattern_.index;
    find_sparse_index();
    schema_.patterns.push_back(std::move(pattern_));
  }

 private:
  [[nodiscard]] bool has_faults() const { return in_.problems.count() != earlier_faults_; }

  std::span<const std::string_view> texts_of(const yaml_node* node) {
    return schema_.storage.keep(
        names_in(in_.elements(node), [this](const yaml_node* one) { return in_.text(one); }));
  }

  void load_terms() {
    pattern_.name = entry_.key->text;
    pattern_.by = texts_of(options_["by"]);
    pattern_.select = texts_of(options_["select"]);
    pattern_.range = in_.text(range_);
    pattern_.is_prefix = options_["prefix"] != nullptr;
    pattern_.index = in_.text(options_["index"]);
    pattern_.per_second = in_.amount(options_["per_second"]);
    pattern_.items = in_.amount(options_["items"]);
    pattern_.may_filter = in_.flag(options_["may_filter"]);
    pattern_.consistent = in_.flag(options_["consistent"]);
    pattern_.counts = in_.flag(options_["count"]);
    if (schema_.home != nullptr) {
      name_list places = names_in(schema_.home->indexes(), &secondary_index::name);
      pattern_.is_on_table = pattern_.index == table_word && !has(places, table_word);
      if (pattern_.is_on_table) pattern_.index = {};
      places.push_back(table_word);
      in_.choice(options_["index"], places);
    }
    if (const yaml_node* order = options_["order"]) {
      const bool is_descending = in_.choice(order, {"ascending", "descending"}) == 1;
      pattern_.order = is_descending ? range_order::descending : range_order::ascending;
    }
    if (const yaml_node* limit = options_["limit"]) {
      pattern_.limit = in_.whole_number(limit, 1);
      if (pattern_.limit == 0) in_.problems.add(*limit, "a limit is at least 1");
    }
    if (const yaml_node* since = options_["since"]) {
      in_.problems.check(*since, [&] {
        conventions strict = conventions::strict();
        const value time = from_text({.kind = field_kind::timestamp}, in_.text(since), strict);
        pattern_.since = schema_.storage.keep(std::string(time.as_string()));
      });
    }
  }

  /// False if one of them is missing.
  bool load_entities(const name_list& entity_names) {
    auto& members = schema_.storage.keep(std::vector<entity_spec>());
    const auto named = in_.elements(options_["entities"]);
    for (const yaml_node* name : named) {
      in_.choice(name, entity_names);
      const auto found =
          std::ranges::find(schema_.entities, name->text,
                            [](const entity_model* entity) { return entity->spec.name; });
      if (found == schema_.entities.end()) continue;
      pattern_.entities.push_back(*found);
      members.push_back((*found)->spec);
    }
    pattern_.members = members;
    return members.size() == named.size();
  }

  [[nodiscard]] std::string describe_missing(const entity_model& entity,
                                             std::string_view field) const {
    const auto owner = std::ranges::find_if(schema_.entities, [field](const entity_model* other) {
      return has_field(other->spec, field);
    });
    return concat(entity.spec.name, " has no field '", field, "'",
                  owner == schema_.entities.end()
                      ? suggestion(field, field_names(entity))
                      : concat(", and a key can hold only an item's own; keep a copy of it in ",
                               entity.spec.name, ", or read ", (*owner)->spec.name,
                               " first with a pattern of its own"));
  }

  void check_term_in(const entity_model& entity, const yaml_node* term) {
    if (in_.text(term).empty()) return;
    if (field_in(pattern_, entity.spec, term->text).empty()) {
      in_.problems.add(*term, describe_missing(entity, term->text));
    } else {
      in_.problems.check(*term, [&] { term_field(pattern_, entity, term->text); });
    }
  }

  void check_fields() {
    const bool may_have_heads = first_ranged(pattern_) < pattern_.members.size();
    for (const entity_model* entity : pattern_.entities) {
      for (const yaml_node* term : in_.elements(options_["by"])) check_term_in(*entity, term);
      if (!may_have_heads || !is_head(pattern_, entity->spec) ||
          !gives_identity(pattern_, entity->spec))
        check_term_in(*entity, range_);
      if (pattern_.entities.size() > 1) continue;
      for (const yaml_node* field : in_.elements(options_["select"]))
        in_.choice(field, field_names(*entity));
    }
  }

  /// The first entity that the expression fits gives its values their types.
  void load_where() {
    const yaml_node* where = options_["where"];
    if (where == nullptr) return;
    const std::string_view text = in_.text(where);
    std::optional<error> refusal;
    for (const entity_model* entity : pattern_.entities) {
      if (is_head(pattern_, entity->spec)) continue;
      const result<condition> parsed = attempt([&] { return parse_condition(*entity, text); });
      if (parsed && !pattern_.has_where) {
        pattern_.where.held = &schema_.storage.keep(*parsed);
        pattern_.has_where = true;
      }
      if (!parsed && !refusal) refusal = parsed.error();
    }
    in_.problems.check(*where, [&] {
      if (!pattern_.has_where && refusal) fail(*refusal);
      for (const entity_model* entity : pattern_.entities) {
        if (where_for(pattern_, *entity).empty()) continue;
        require(print_condition(parse_condition(*entity, text)) ==
                    print_condition(pattern_.where.get()),
                entity->spec.name, "the fields of `where` must have one type in all the entities");
      }
    });
  }

  [[nodiscard]] bool holds_just_matches(const entity_model& entity, std::string_view index) const {
    const bool is_sparse = std::ranges::contains(entity.spec.sparse, index, &sparse_spec::index);
    return is_in_index(entity.spec, index) && is_sparse != where_for(pattern_, entity).empty() &&
           filter_for(pattern_, entity, index).empty() &&
           has_no_unasked_optional(pattern_, entity.spec, index);
  }

  /// Conditions cannot be compared while compiling, so a declaration in C++ has to name that index.
  void find_sparse_index() {
    if (!pattern_.has_where || !pattern_.index.empty() || pattern_.is_on_table) return;
    for (const secondary_index& index : schema_.home->indexes()) {
      const auto suits = [&](const entity_model* entity) {
        return holds_just_matches(*entity, index.name());
      };
      if ((pattern_.consistent && !index.is_local()) ||
          !std::ranges::all_of(pattern_.entities, suits))
        continue;
      pattern_.index = index.name();
      if (route_of(pattern_).found) return;
      pattern_.index = {};
    }
  }

  schema_file& schema_;
  node_reader& in_;
  const node_reader::entry& entry_;
  std::size_t earlier_faults_;
  node_reader::options options_;
  const yaml_node* range_;
  access_pattern pattern_;
};

}  // namespace

void load_pattern(schema_file& schema, const name_list& entity_names, node_reader& in,
                  const node_reader::entry& entry) {
  pattern_loader(schema, in, entry).load(entity_names);
}

}  // namespace monotable::toolkit::schema
