#include "toolkit/operate/migrate/withdrawn_versions.hpp"

#include <algorithm>

#include "value/text.hpp"
#include "value/vectors.hpp"

namespace monotable::toolkit::operate {
namespace {

/// Where a field comes from, as far back as the version that two branches share.
class field_history {
 public:
  explicit field_history(const field_spec& field) : latest_(&field), origin_(&field) {}

  void go_back_across(const version_link& link) {
    if (is_added_) return;
    for (const field_rule& rule : link.steps().rules) {
      if (rule.to.front() != origin_->name) continue;
      for (const value_change& change : rule.changes) {
        if (change.alters())
          conversions_.rules.push_back({.from = {}, .to = {}, .changes = {change}});
      }
    }
    for (const field_fill& fill : link.steps().fills) {
      if (fill.field == origin_->name) formulas_.push_back(fill.formula);
    }
    const auto pair = std::ranges::find(link.pairs(), origin_, &field_pair::later);
    is_added_ = pair == link.pairs().end();
    if (!is_added_) origin_ = pair->earlier;
  }

  void go_back_to_ancestor_of(const entity_version& other, const entity_version& start) {
    for (const entity_version* version = &start;
         !other.descends_from(*version) && !version->is_reversed; version = version->parent)
      go_back_across(version->link.value());
  }

  /// Whether the two have an attribute in common, now or in an item that has gone back.
  [[nodiscard]] bool meets(const field_history& other) const {
    const auto lies_where = [](const field_history& one, const field_spec& place) {
      return share_place(*one.latest_, place) ||
             (one.is_added_ && share_place(*one.origin_, place));
    };
    return lies_where(other, *latest_) || (is_added_ && lies_where(other, *origin_));
  }

  [[nodiscard]] bool has_origin_of(const field_history& other) const {
    if (!is_added_ || !other.is_added_) return origin_ == other.origin_;
    const field_spec& theirs = *other.origin_;
    const bool has_same_kind =
        origin_->kind == theirs.kind || (is_number(origin_->kind) && is_number(theirs.kind));
    return share_place(*origin_, theirs) && has_same_kind &&
           origin_->stored_format == theirs.stored_format;
  }

  /// Whether a value that went back from the withdrawn field comes here as it was.
  [[nodiscard]] bool restores_values_of(const field_history& withdrawn) const {
    return describe_steps(conversions_) == describe_steps(withdrawn.conversions_) &&
           (withdrawn.formulas_.empty() || formulas_ == withdrawn.formulas_);
  }

  [[nodiscard]] const field_spec& latest() const { return *latest_; }
  [[nodiscard]] const field_spec& origin() const { return *origin_; }

 private:
  const field_spec* latest_;
  const field_spec* origin_;
  /// The branch has added the origin. Otherwise that is a field of the shared version.
  bool is_added_ = false;
  version_steps conversions_;
  list formulas_;
};

bool adds_or_changes(const version_link& link, const field_spec& field) {
  return !std::ranges::contains(link.pairs(), &field, &field_pair::later) ||
         std::ranges::contains(link.changed(), &field, &field_pair::later) ||
         std::ranges::contains(link.steps().fills, field.name, &field_fill::field);
}

void compare(const field_history& ours, const entity_version& withdrawn,
             const entity_version& parent, withdrawal_conflicts& found) {
  const std::string name = concat(withdrawn.model().spec.name, ".", ours.latest().name);
  for (const field_spec& field : withdrawn.model().spec.fields) {
    if (!field.has_attribute()) continue;
    field_history theirs(field);
    theirs.go_back_to_ancestor_of(parent, withdrawn);
    if (!ours.meets(theirs)) continue;
    if (!ours.has_origin_of(theirs)) {
      found.retired.insert(withdrawn.number);
      add_once(
          found.hazards,
          concat("give ", name,
                 " another meaning or form than a reversed migration did. What code for that "
                 "one has written is in the attribute ",
                 place_of(theirs.origin()).to_string(),
                 ", and is not converted to match; to be safe, give the field a new attribute"));
    } else if (!ours.restores_values_of(theirs)) {
      add_once(found.hazards,
               concat("give ", name,
                      " other values than an earlier try did, which can change values that newer "
                      "code has written"));
    }
  }
}

}  // namespace

withdrawal_conflicts conflicts_with_withdrawn(const version_link& link, const lineage& entity,
                                              const entity_version& parent) {
  withdrawal_conflicts found;
  for (const entity_version& withdrawn : entity.versions) {
    if (parent.descends_from(withdrawn)) continue;
    for (const field_spec& field : link.later().spec.fields) {
      if (!field.has_attribute() || !adds_or_changes(link, field)) continue;
      field_history ours(field);
      ours.go_back_across(link);
      ours.go_back_to_ancestor_of(withdrawn, parent);
      compare(ours, withdrawn, parent, found);
    }
  }
  return found;
}

}  // namespace monotable::toolkit::operate
