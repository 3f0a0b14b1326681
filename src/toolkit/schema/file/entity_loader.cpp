#include "toolkit/schema/file/entity_loader.hpp"

#include <algorithm>

#include "monotable/detail/schema/entity_rules.hpp"
#include "toolkit/schema/file/vocabulary.hpp"
#include "toolkit/support/text/expression_language.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::schema {
namespace {

using shape = yaml_node::shape;
using purpose = fill_spec::purpose;

class entity_loader {
 public:
  entity_loader(const entity_context& context, const node_reader::entry& entry)
      : context_(context),
        in_(context.in),
        entry_(entry),
        parts_{context.home, context.entity_names} {}

  const entity_model* load() {
    const std::size_t before = in_.problems.count();
    const auto options =
        in_.read_options(*entry_.content,
                         {"identity", "key", "indexes", "fields", "attributes", "composites",
                          "constants", "marked_as", "shares_keys", "expect", "inferred", "links"},
                         {"fields"});
    const auto declared = in_.entries(options["fields"]);
    if (declared.size() > max_fields || (declared.empty() && options["fields"] != nullptr)) {
      in_.problems.add(*entry_.key, "an entity has 1 to 500 fields");
      return nullptr;
    }
    for (const auto& field : declared) parts_.field_names.emplace_back(field.key->text);
    for (const auto& field : declared) {
      parts_.fields.push_back(context_.types.load_field(field, &parts_));
      parts_.field_nodes.push_back(field.key);
    }
    if (declared.empty()) return nullptr;
    load_keys(options);
    for (const auto& [name, pattern] : in_.entries(options["attributes"]))
      parts_.add_fill(in_.problems, *pattern, {name->text, in_.text(pattern), purpose::attribute});
    for (const auto& [name, pattern] : in_.entries(options["composites"]))
      parts_.add_fill(in_.problems, *pattern, {name->text, in_.text(pattern), purpose::composite});
    for (const auto& constant : in_.entries(options["constants"])) load_constant(constant);
    for (const auto& link : in_.entries(options["links"])) load_link(link);
    const std::string_view marker =
        options["marked_as"] != nullptr ? in_.text(options["marked_as"]) : entry_.key->text;
    const bool shares_keys = in_.flag(options["shares_keys"]);
    const workload_spec expected = load_workload(options["expect"]);
    const name_list identity = load_identity(options["identity"]);
    if (context_.home == nullptr || in_.problems.count() != before) return nullptr;
    const name_list inferred = load_inferred(options["inferred"]);

    schema_storage& storage = context_.storage;
    entity_spec spec{context_.home,
                     entry_.key->text,
                     context_.home->marker_attribute(),
                     marker,
                     storage.keep(parts_.fields),
                     storage.keep(parts_.fills),
                     {},
                     storage.keep(parts_.uniques),
                     storage.keep(constants_),
                     shares_keys};
    spec.expected = expected;
    spec.links = storage.keep(parts_.links);
    spec.inferred = storage.keep(inferred);
    const yaml_node* key = options["key"];
    check_rules(spec, key != nullptr ? *key : *entry_.key);
    spec.identity = storage.keep(identity);
    if (!identity.empty() && in_.problems.count() == before)
      in_.problems.check(*options["identity"], [&] { check_identity_and_case(spec, options); });
    const entity_model* model = in_.problems.count() == before ? compile(spec) : nullptr;
    if (model == nullptr || (conditions_.empty() && parts_.unique_conditions.empty())) return model;
    spec.sparse = load_conditions(*model);
    for (const auto& [position, when] : parts_.unique_conditions) {
      in_.problems.check(*when, [&] {
        parts_.uniques[position].when.held = &storage.keep(parse_condition(*model, when->text));
      });
    }
    spec.uniques = storage.keep(parts_.uniques);
    return in_.problems.count() == before ? compile(spec) : nullptr;
  }

 private:
  const entity_model* compile(const entity_spec& spec) {
    const entity_model* model = nullptr;
    in_.problems.check(*entry_.key, [&] {
      check_entity(spec);
      model = context_.storage.keep(compile_entity(spec)).get();
    });
    return model;
  }

  workload_spec load_workload(const yaml_node* node) {
    workload_spec expected;
    if (node == nullptr) return expected;
    name_list words = names_in(workload_amounts, &workload_amount::word);
    words.emplace_back("updated");
    const auto options = in_.read_options(*node, words);
    for (const auto& [word, member] : workload_amounts)
      expected.*member = in_.amount(options[word]);
    for (const yaml_node* field : in_.elements(options["updated"]))
      in_.problems.check(*field, [&] {
        expected.add_updated(parts_.field_names[in_.choice(field, parts_.field_names)]);
      });
    return expected;
  }

  /// For the designer, a field may have ":lower" after it.
  [[nodiscard]] std::string_view identity_field(std::string_view term) const {
    if (term.ends_with(any_case_suffix) && !has(parts_.field_names, term))
      term.remove_suffix(any_case_suffix.size());
    return term;
  }

  name_list load_identity(const yaml_node* node) {
    name_list identity;
    for (const yaml_node* term : in_.elements(node)) {
      identity.push_back(identity_field(in_.text(term)));
      if (!has(parts_.field_names, identity.back())) in_.choice(term, parts_.field_names);
    }
    if (identity.size() > max_identity_fields)
      in_.problems.add(*node, "an identity has at most 8 fields");
    return identity;
  }

  void check_identity_and_case(const entity_spec& spec, const node_reader::options& options) {
    check_identity(spec);
    for (const yaml_node* term : in_.elements(options["identity"])) {
      const std::string_view field = identity_field(term->text);
      require(field == term->text || case_in_primary_key(spec, field) != letter_case::kept, field,
              "the identity has this field in any case, so the key must map its case too");
    }
  }

  name_list load_inferred(const yaml_node* node) {
    name_list known = names_in(parts_.fills, &fill_spec::attribute);
    for (const unique_spec& unique : parts_.uniques) known.push_back(unique.field);
    name_list inferred;
    for (const yaml_node* name : in_.elements(node)) {
      const std::size_t position = in_.choice(name, known, known.size());
      if (position < known.size()) inferred.push_back(known[position]);
    }
    return inferred;
  }

  /// `key` is null when the table has faults.
  void load_templates(const yaml_node* node, const key_schema* key, bool local) {
    std::vector<const yaml_node*> templates;
    for (const yaml_node* side : in_.elements(node))
      std::ranges::copy(in_.elements(side), std::back_inserter(templates));
    const std::size_t skipped = local && templates.size() == 1 ? 1 : 0;
    if (node != nullptr && key != nullptr && templates.size() + skipped != key->attributes.size()) {
      in_.problems.add(*node, concat("give one template for each of ",
                                     join(names_in(key->attributes, &key_attribute::name))));
      return;
    }
    for (std::size_t i = 0; i < templates.size(); ++i) {
      parts_.add_fill(
          in_.problems, *templates[i],
          {key != nullptr ? key->attributes[i + skipped].name : "", in_.text(templates[i])});
    }
  }

  void load_keys(const node_reader::options& options) {
    const table* home = context_.home;
    load_templates(options["key"], home != nullptr ? &home->key() : nullptr, false);
    for (const auto& [name, content] : in_.entries(options["indexes"])) {
      const secondary_index* index = nullptr;
      if (home != nullptr) {
        const std::size_t position = in_.choice(
            name, names_in(home->indexes(), &secondary_index::name), home->indexes().size());
        if (position < home->indexes().size()) index = &home->indexes()[position];
      }
      const yaml_node* templates = content;
      if (content->kind == shape::map) {
        const auto details = in_.read_options(*content, {"key", "when"});
        templates = details["key"];
        if (!in_.text(details["when"]).empty()) conditions_.push_back({name, details["when"]});
      }
      load_templates(templates, index != nullptr ? &index->key() : nullptr,
                     index != nullptr && index->is_local());
      if (index != nullptr) index_nodes_.push_back({name, content});
    }
  }

  void load_link(const node_reader::entry& entry) {
    const auto terms = in_.read_options(*entry.content, {"to", "by", "on_delete"}, {"to", "by"});
    link_spec link{.name = entry.key->text,
                   .to = context_.entity_names[in_.choice(terms["to"], context_.entity_names)],
                   .rule = in_.enumerator(terms["on_delete"], on_delete::refuse)};
    in_.problems.check(*entry.key, [&] {
      check_room_for_link(parts_.links.size(), link.name);
      for (const yaml_node* field : in_.elements(terms["by"]))
        link.add_field(parts_.field_names[in_.choice(field, parts_.field_names)]);
    });
    parts_.links.push_back(link);
    parts_.link_nodes.push_back(entry.key);
  }

  void load_constant(const node_reader::entry& entry) {
    in_.problems.check(*entry.content, [&] {
      check_room_for_constant(constants_.size(), entry.key->text);
      require(entry.content->kind == shape::scalar, entry.key->text,
              "a constant is a string, a number, true or false");
      const value& content = context_.storage.keep(to_value(*entry.content));
      constants_.push_back({entry.key->text, content.type() == value_type::string
                                                 ? literal(content.as_string().c_str())
                                                 : literal(&content)});
    });
  }

  /// Runs the library's rules piece by piece, so that each fault is found, and at its own place.
  void check_rules(const entity_spec& spec, const yaml_node& key_node) {
    problem_list& problems = in_.problems;
    for (std::size_t i = 0; i < parts_.fills.size(); ++i)
      problems.check(*parts_.fill_nodes[i], [&] { check_fill(spec, parts_.fills[i]); });
    problems.check(key_node, [&] { check_primary_key(spec); });
    for (const auto& index : index_nodes_)
      problems.check(*index.content, [&] { check_key(spec, spec.home->key_of(index.key->text)); });
    for (std::size_t i = 0; i < parts_.fields.size(); ++i)
      problems.check(*parts_.field_nodes[i], [&] { check_field(spec, parts_.fields[i]); });
    for (std::size_t i = 0; i < parts_.uniques.size(); ++i)
      problems.check(*parts_.unique_nodes[i], [&] { check_unique(spec, parts_.uniques[i]); });
    for (std::size_t i = 0; i < spec.links.size(); ++i)
      problems.check(*parts_.link_nodes[i], [&] { check_link(spec, spec.links[i]); });
    for (std::size_t i = 0; i < parts_.fields.size(); ++i) {
      if (parts_.fields[i].is_kept())
        problems.check(*parts_.field_nodes[i], [&] { check_kept_field(spec, parts_.fields[i]); });
    }
  }

  std::span<const sparse_spec> load_conditions(const entity_model& model) {
    auto& sparse = context_.storage.keep(std::vector<sparse_spec>());
    for (const auto& when : conditions_) {
      in_.problems.check(*when.content, [&] {
        check_sparse(model.spec, when.key->text);
        sparse.push_back(
            {.index = when.key->text,
             .test = {.held = &context_.storage.keep(parse_condition(model, when.content->text))}});
      });
    }
    return sparse;
  }

  const entity_context& context_;
  node_reader& in_;
  const node_reader::entry& entry_;
  loaded_entity parts_;
  std::vector<constant_spec> constants_;
  std::vector<node_reader::entry> index_nodes_, conditions_;
};

}  // namespace

const entity_model* load_entity(const entity_context& context, const node_reader::entry& entry) {
  return entity_loader(context, entry).load();
}

}  // namespace monotable::toolkit::schema
