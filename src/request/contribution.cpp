#include "request/contribution.hpp"

#include <algorithm>

#include "expression/evaluate.hpp"
#include "monotable/detail/value/value_helpers.hpp"
#include "schema/item_writing.hpp"
#include "schema/ledger.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"
#include "versions/shape_rules.hpp"

namespace monotable::detail {

std::optional<item> parent_key(field_list by, const entity_model& parent, const item& fields) {
  item parts;
  for (std::size_t i = 0; i < by.size(); ++i) {
    const value* plain = find(fields, by[i]->name);
    if (plain == nullptr || plain->is_null()) return std::nullopt;
    const field_model& part = *parent.key_fields.at(i);
    parts.emplace(part.name, as_read_back(part, *plain));
  }
  return primary_key(parent, parts);
}

std::optional<item> parent_key(const table_version& table, const entity_model& child,
                               const link_model& link, const item& stored) {
  const entity_model& parent = table.at(table.entity_named(link.spec->to)).model();
  return within(link.spec->name, [&] {
    return parent_key(link.by, parent, read_fields(child, value_reader(stored), link.by));
  });
}

std::optional<contribution> contribution_of(const table_version& table, const entity_model& child,
                                            const link_model& link, const item& stored) {
  std::optional<item> key = parent_key(table, child, link, stored);
  if (!key) return std::nullopt;
  contribution made{&link, &table.entity_named(link.spec->to), std::move(*key), {}};
  if (link.spec->rule == on_delete::keep) return made;

  item fields = read_fields(child, value_reader(stored), link.inputs);
  made.amounts[children_entry(child.spec.name, link.spec->name)] = 1;
  for (const tally_model& tally : link.tallies) {
    if (!holds(tally.where, fields)) continue;
    made.amounts[tally_entry(tally.attribute)] =
        tally.summed != nullptr ? amount_in(fields, tally.summed->name) : 1;
  }
  list copied;
  for (const field_model* copy : link.copies) copied.push_back(fields[std::string(copy->name)]);
  if (!copied.empty()) made.amounts[copies_entry(child.spec.name, link.spec->name, copied)] = 1;
  return made;
}

std::vector<contribution> readable_contributions(const table_version& table,
                                                 const entity_model& child, const item& stored) {
  std::vector<contribution> all;
  for (const link_model& link : child.links) {
    const auto read = [&] { return contribution_of(table, child, link, stored); };
    if (auto one = attempt(read).value_or(std::nullopt)) all.push_back(std::move(*one));
  }
  return all;
}

const field_model& source_of_kept(const field_model& kept, const entity_model& parent) {
  return parent.field(names_followed_by(kept).field);
}

list values_to_copy(const link_model& link, const entity_model& parent, const item& stored) {
  list values;
  for (const field_model* copy : link.copies) {
    const field_model* source = &source_of_kept(*copy, parent);
    item fields = read_fields(parent, value_reader(stored), {&source, 1});
    const value& plain = fields[std::string(source->name)];
    // A parent that another program has spoilt must not spoil its children.
    const bool fits = plain.is_null()
                          ? source->optional
                          : attempt([&] { check_value(*source->type, plain); }).has_value();
    if (!fits) {
      fail(errc::decode_failed,
           concat("it is missing or does not fit, and so cannot be copied, in the item ",
                  describe_key(parent.home(), value_reader(stored))),
           source->name);
    }
    values.push_back(as_read_back(*copy, plain));
  }
  return values;
}

void check_fit_keys(const child_link& children, const list& copied) {
  for (std::size_t i = 0; i < copied.size(); ++i) {
    const field_model& copy = *children.link.copies[i];
    if (copied[i].is_null()) continue;
    for (attribute_model attribute : children.child.attributes) {
      std::erase_if(attribute.parts,
                    [&copy](const auto& part) { return part.position != copy.position; });
      if (!attribute.parts.empty())
        static_cast<void>(build_attribute(attribute, {{std::string(copy.name), copied[i]}}));
    }
  }
}

std::vector<child_link> links_to(const table_version& table, const entity_model& parent) {
  std::vector<child_link> all;
  for (const inbound_link& inbound : parent.spec.inbound) {
    const lineage& entity = table.entity_named(inbound.child);
    const entity_model& child = table.at(entity).model();
    const std::size_t position = link_position(child.spec, inbound.link);
    if (position < child.links.size()) all.push_back({entity, child, child.links[position]});
  }
  return all;
}

bool has_stale_copies(const child_link& children, const entity_model& parent, const item& stored) {
  if (children.link.copies.empty()) return false;
  const list values = values_to_copy(children.link, parent, stored);
  const auto has_stale_under = [&](std::string_view child, std::string_view link) {
    const std::string prefix = copies_prefix(child, link);
    const std::string right = copies_entry(child, link, values);
    return std::ranges::any_of(stored, [&](const auto& attribute) {
      const std::string& name = attribute.first;
      return name.starts_with(prefix) && name != right && amount_in(stored, name) > 0;
    });
  };
  if (has_stale_under(children.child.spec.name, children.link.spec->name)) return true;
  // A child that a migration is yet to reach is counted under the names of its own version.
  const auto is_same_field = [](const field_model* one, const field_model* other) {
    return share_place(*one, *other);
  };
  for (const entity_version& version : children.entity.versions) {
    if (&version.model() == &children.child) continue;
    for (const link_model& link : version.model().links) {
      if (std::ranges::equal(link.by, children.link.by, is_same_field) &&
          has_stale_under(version.model().spec.name, link.spec->name))
        return true;
    }
  }
  return false;
}

}  // namespace monotable::detail
