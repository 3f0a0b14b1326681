#include "versions/version_tree.hpp"

#include <algorithm>
#include <ranges>

#include "schema/item_reading.hpp"
#include "schema/item_writing.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"
#include "versions/stored_words.hpp"

namespace monotable::detail {
namespace {

/// What the parent has that its child lacks.
lingering_rules left_behind(const entity_version& parent, const version_link& link) {
  lingering_rules left{&parent, filled_attributes(parent.model()), {}, {}, {}};
  for (const field_model& field : parent.model().fields) {
    const field_spec* declared = &parent.model().spec.fields[field.position];
    if (field.has_attribute() &&
        !std::ranges::contains(link.pairs(), declared, &field_pair::earlier))
      left.fields.push_back(&field);
  }
  for (const auto& index : link.earlier_rules().indexes) {
    if (!link.later_rules().indexes.contains(index.first)) left.indexes.emplace_back(index.first);
  }
  for (std::size_t i = 0; i < parent.model().uniques.size(); ++i) {
    const unique_model& unique = parent.model().uniques[i];
    // A value that changes its meaning in place would claim old and new values under one name.
    if (!has(link.later_rules().claims, link.earlier_rules().claims[i]) &&
        !link.changes_meaning_in_place(unique.field->name))
      left.uniques.push_back(&unique);
  }
  return left;
}

std::vector<lingering_rules> lingering_in(const entity_version& version) {
  const version_link& link = version.link.value();
  const version_steps& steps = link.steps();
  if (version.is_reversed || steps.is_opaque) return {};
  std::vector<lingering_rules> all = version.parent->lingering;
  all.push_back(left_behind(*version.parent, link));

  const std::vector<std::string_view> owned = owned_attributes(version.model());
  for (lingering_rules& left : all) {
    const entity_model& owner = left.owner->model();
    std::erase_if(left.attributes,
                  [&](std::string_view name) { return steps.drops_keys || has(owned, name); });
    // An index is kept only if all of its key is written the old way.
    std::erase_if(left.indexes, [&](std::string_view name) {
      return steps.drops_keys ||
             !std::ranges::all_of(owner.key(name).attributes, [&](const attribute_model* part) {
               if (part->primary) return !steps.moves_items;
               return part->is_derived() ? has(left.attributes, part->name)
                                         : !link.touched().contains(part->name);
             });
    });
    if (steps.drops_claims) left.uniques.clear();
    std::erase_if(left.fields, [&](const field_model* field) {
      const std::string place = place_of(*field).to_string();
      const auto is_in_place = [field](const field_model& other) {
        return share_place(other, *field);
      };
      return std::ranges::contains(steps.dropped, place, &path::to_string) ||
             std::ranges::any_of(version.model().fields, is_in_place);
    });
  }
  std::erase_if(all, [](const lingering_rules& left) {
    return left.indexes.empty() && !left.concern_writes();
  });
  return all;
}

}  // namespace

std::string_view mark_of(const value_reader& stored) {
  const auto mark = stored.find(mark_attribute);
  if (!mark) return {};
  // No version has this mark.
  return mark->type() == value_type::string && !mark->string().empty() ? mark->string() : "?";
}

std::string make_mark(std::size_t number, bool has_changed_fields) {
  return concat(has_changed_fields ? "v" : "k", std::to_string(number));
}

bool marks_changed_fields(std::string_view mark) { return !mark.empty() && mark.front() != 'k'; }

entity_version::entity_version(std::size_t table_version, const entity_version* made_from,
                               const value& described, std::string_view table_name)
    : number(table_version),
      parent(made_from),
      mark(text_of(described, "mark")),
      shape(member_of(described, "shape"), table_name),
      is_reversed(flag_of(described, "reversed")),
      is_assumed(flag_of(described, "assumed")) {
  for (const value& one : elements_of(described, "retires"))
    retired.push_back(static_cast<std::size_t>(one.as_number().to_int64().value_or(0)));
  if (parent == nullptr) return;
  link.emplace(is_reversed ? model() : parent->model(), is_reversed ? parent->model() : model(),
               steps_from(member_of(described, "steps")));
  lingering = lingering_in(*this);
}

bool entity_version::descends_from(const entity_version& other) const {
  return this == &other || (parent != nullptr && parent->descends_from(other));
}

bool entity_version::has_ended() const { return has(retired, number); }

bool any_link_between(const entity_version& from, const entity_version& to,
                      function_ref<bool(const version_link&)> test) {
  return std::ranges::any_of(route_between(from, to),
                             [test](const route_step& step) { return test(step.link()); });
}

std::vector<route_step> route_between(const entity_version& from, const entity_version& to) {
  std::vector<route_step> up;
  std::vector<route_step> down;
  // A version's number is above its parent's, so the higher of the two is not the common ancestor.
  for (const entity_version *left = &from, *right = &to; left != right;) {
    if (left->number > right->number) {
      up.push_back({left, left->is_reversed ? crossing::forward : crossing::backward});
      left = left->parent;
    } else {
      down.push_back({right, right->is_reversed ? crossing::backward : crossing::forward});
      right = right->parent;
    }
  }
  up.insert(up.end(), down.rbegin(), down.rend());
  return up;
}

const entity_version* lineage::marked(std::string_view mark) const {
  const auto found = std::ranges::find(versions, mark, &entity_version::mark);
  return found != versions.end() ? &*found : nullptr;
}

const entity_version* lineage::version_of(const value_reader& stored) const {
  const std::string_view mark = mark_of(stored);
  const entity_version* version = marked(mark);
  if (version == nullptr || belongs_to(version->model(), stored)) return version;
  // Code that was deployed before its schema was published writes no mark, under its own marker.
  const bool is_of_later_version =
      mark.empty() && version->is_assumed &&
      std::ranges::any_of(versions, [&stored](const entity_version& later) {
        return belongs_to(later.model(), stored);
      });
  return is_of_later_version ? version : nullptr;
}

version_tree::version_tree(std::vector<value> versions, std::string_view table_name)
    : described_(std::move(versions)) {
  for (const value& version : described_) {
    const std::size_t parent = number_of(version, "parent");
    if (parent > parents_.size()) fail_damaged_record("parent");
    parents_.push_back(parent);
    for (const value& entry : elements_of(version, "entities")) {
      const std::size_t id = number_of(entry, "id");
      if (id > lineages_.size()) fail_damaged_record("id");
      if (id == lineages_.size()) lineages_.emplace_back().id = id;
      lineage& entity = lineages_[id];
      const entity_version* made_from = entity.versions.empty() ? nullptr : &at(entity, parent);
      entity.versions.emplace_back(parents_.size(), made_from, entry, table_name);
    }
  }
  for (lineage& entity : lineages_) {
    for (entity_version& version : entity.versions) {
      for (const entity_version& other : entity.versions) {
        if (!other.model().encrypted.empty() && !version.descends_from(other))
          version.side_branches.push_back(&other);
      }
    }
  }
}

const entity_version& version_tree::at(const lineage& entity, std::size_t version) const {
  if (version > parents_.size()) fail_damaged_record("version");
  for (; version != 0; version = parents_[version - 1]) {
    const auto found = std::ranges::find(entity.versions, version, &entity_version::number);
    if (found != entity.versions.end()) return *found;
  }
  return entity.versions.front();
}

bool version_tree::is_withdrawn(const lineage& entity, std::size_t version) const {
  const std::size_t reached = at(entity, version).number;
  while (version > reached) version = parents_[version - 1];
  return version != reached;
}

const lineage* version_tree::lineage_of(const entity_model& entity, std::size_t version) const {
  for (const lineage& candidate : lineages_ | std::views::reverse) {
    if (is_same_entity(at(candidate, version).model(), entity)) return &candidate;
  }
  return nullptr;
}

bool version_tree::has_encrypted_fields() const {
  return std::ranges::any_of(lineages_, [](const lineage& entity) {
    return std::ranges::any_of(
        entity.versions, [](const entity_version& one) { return !one.model().encrypted.empty(); });
  });
}

bool version_tree::has_links() const {
  return std::ranges::any_of(lineages_, [](const lineage& entity) {
    return std::ranges::any_of(
        entity.versions, [](const entity_version& one) { return !one.model().links.empty(); });
  });
}

const lineage& table_version::entity_named(std::string_view name) const {
  const auto has_name = [name](const entity_version& one) { return one.model().spec.name == name; };
  for (const lineage& entity : tree->lineages() | std::views::reverse) {
    if (has_name(at(entity))) return entity;
  }
  for (const lineage& entity : tree->lineages() | std::views::reverse) {
    if (std::ranges::any_of(entity.versions, has_name)) return entity;
  }
  fail_damaged_record(name);
}

bool is_same_entity(const entity_model& left, const entity_model& right) {
  return left.spec.marker_value == right.spec.marker_value;
}

}  // namespace monotable::detail
