#include "toolkit/operate/migrate/shared_layouts.hpp"

#include <algorithm>

#include "monotable/detail/schema/schema_rules.hpp"
#include "schema/item_reading.hpp"
#include "value/text.hpp"
#include "versions/formula.hpp"

namespace monotable::toolkit::operate {
namespace {

/// Whether a migration up to this version has dropped what was in the place, or moved it away.
bool was_emptied(const entity_version& version, const field_spec& place) {
  if (!version.link || version.is_reversed) return false;
  const auto is_place = [&place](const path& dropped) {
    return dropped.to_string() == place_of(place).to_string();
  };
  const auto leaves_place = [&place](const field_pair& pair) {
    return share_place(*pair.earlier, place) && !share_place(*pair.later, place);
  };
  return std::ranges::any_of(version.link->steps().dropped, is_place) ||
         std::ranges::any_of(version.link->changed(), leaves_place) ||
         was_emptied(*version.parent, place);
}

bool replaces(const field_pair& pair, const std::string& text) {
  return pair.rule != nullptr &&
         std::ranges::any_of(pair.rule->changes, [&text](const value_change& change) {
           const auto found = change.replacements.find(text);
           return found != change.replacements.end() && found->second != text;
         });
}

/// Whether a migration up to this version has replaced the value with another in the field.
bool was_replaced(const entity_version& version, const field_spec& place, const std::string& text) {
  if (!version.link || version.is_reversed) return false;
  return std::ranges::any_of(version.link->changed(),
                             [&](const field_pair& pair) {
                               return share_place(*pair.earlier, place) && replaces(pair, text);
                             }) ||
         was_replaced(*version.parent, place, text);
}

/// Whether a value that the pair has converted in place could be taken for one that is yet to be.
bool converts_again(const field_pair& pair, const entity_version& earlier) {
  const field_spec& old = *pair.earlier;
  const field_spec& field = *pair.later;
  const bool is_encoded_text =
      old.kind == field_kind::string && field.stored_format == format::base64;
  if (is_encoded_text || is_ambiguous(old, field)) return true;
  if (pair.rule == nullptr) return false;
  return std::ranges::any_of(pair.rule->changes, [&](const value_change& change) {
    return change.factor || std::ranges::any_of(change.replacements, [&](const auto& entry) {
             return entry.first != entry.second &&
                    (replaces(pair, entry.second) || was_replaced(earlier, field, entry.second));
           });
  });
}

/// Whether code that does not follow the record would look for the items in the wrong place.
bool changes_layout(const version_link& link) {
  return link.steps().moves_items || !is_same_entity(link.earlier(), link.later()) ||
         std::ranges::any_of(link.earlier_rules().indexes, [&link](const auto& index) {
           const auto later = link.later_rules().indexes.find(index.first);
           return later != link.later_rules().indexes.end() && later->second != index.second;
         });
}

}  // namespace

void check_is_safe_to_repeat(const version_link& link, const entity_version& earlier) {
  if (!has_foreign_layout(link.later())) return;
  for (const field_spec& field : link.later().spec.fields) {
    const auto pair = std::ranges::find(link.pairs(), &field, &field_pair::later);
    const bool stays = pair != link.pairs().end() && share_place(*pair->earlier, field);
    const bool is_harmed = stays ? converts_again(*pair, earlier) : was_emptied(earlier, field);
    require(
        !is_harmed, field.name,
        "another library may write this entity, and what it puts in this attribute would be taken "
        "for a value from before a migration; give the field a new attribute, with stored_as");
  }
}

std::vector<std::string> lasting_hazards(const version_link& link) {
  std::vector<std::string> hazards;
  if (!has_foreign_layout(link.later())) return hazards;
  const std::string_view entity = link.later().spec.name;
  const auto add_lasting = [&](std::string_view what, std::string_view field) {
    hazards.push_back(concat(what, " ", entity, ".", field,
                             " in every item that another library puts from now on too, as that "
                             "drops the item's mark. For a change made once, use `update-all`"));
  };
  if (changes_layout(link)) {
    hazards.push_back(concat("change the keys or the type marker of ", entity,
                             ". Until another library's model has the same change, it cannot find "
                             "the items, and what it writes is missed or doubled"));
  }
  for (const path& place : link.steps().dropped) add_lasting("delete", place.to_string());
  for (const field_pair& pair : link.changed()) {
    const auto replaces_values = [](const value_change& change) {
      return !change.replacements.empty();
    };
    if (!share_place(*pair.earlier, *pair.later)) {
      hazards.push_back(concat("move ", entity, ".", pair.earlier->name,
                               " to another attribute, and then miss any update that another "
                               "library makes to the old one"));
    } else if (pair.rule != nullptr && std::ranges::any_of(pair.rule->changes, replaces_values)) {
      add_lasting("replace the values of", pair.later->name);
    } else if (field_conversion::changes_default(pair)) {
      add_lasting("give the old default to a missing", pair.later->name);
    } else {
      hazards.push_back(
          concat("store ", entity, ".", pair.later->name,
                 " in another form, which another library's model must then have too"));
    }
  }
  for (const field_fill& fill : link.steps().fills) {
    const field_model& field = link.later().field(fill.field);
    if (field.may_be_absent() && fill.formula != constant_formula(field.default_value.get()))
      add_lasting("give a value to a missing", fill.field);
  }
  return hazards;
}

}  // namespace monotable::toolkit::operate
