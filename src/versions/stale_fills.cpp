#include "versions/stale_fills.hpp"

#include "expression/evaluate.hpp"
#include "value/text.hpp"
#include "versions/formula.hpp"
#include "versions/item_conversion.hpp"
#include "versions/relationship_fit.hpp"

namespace monotable::detail {
namespace {

/// Reads the inputs of one formula, before and after a write. It converts the item once for each
/// side of the link that they are on.
class formula_inputs {
 public:
  formula_inputs(const older_write& write, const route_step& step,
                 std::span<const field_fill* const> stale)
      : write_(write), step_(step), stale_(stale) {}

  value before(const formula_input& input) {
    return plain_value_in(holder_of(input).model(), field_of(input), items_for(input).before);
  }

  value after(const formula_input& input) {
    return plain_value_in(holder_of(input).model(), field_of(input), items_for(input).after);
  }

  /// Whether the item may once have had a value for it, which nothing can supply now.
  bool is_lost(const formula_input& input) {
    const entity_version& holder = holder_of(input);
    const field_model& field = field_of(input);
    return write_.stored_in.descends_from(holder) && field.has_attribute() &&
           field_across(holder, write_.version, field) == nullptr &&
           field_across(holder, write_.stored_in, field) == nullptr &&
           find(items_for(input).before, place_of(field)) == nullptr;
  }

 private:
  struct converted_items {
    item before, after;
  };

  [[nodiscard]] const entity_version& holder_of(const formula_input& input) const {
    return input.is_earlier == step_.child->is_reversed ? *step_.child : *step_.child->parent;
  }

  [[nodiscard]] const field_model& field_of(const formula_input& input) const {
    return holder_of(input).model().field(input.field);
  }

  const converted_items& items_for(const formula_input& input) {
    std::optional<converted_items>& known = input.is_earlier ? earlier_ : later_;
    if (known) return *known;
    const auto convert = [&](const item& view, std::span<const field_fill* const> refills) {
      return convert_item(view, write_.version, holder_of(input),
                          {.is_view = true,
                           .keeps_stand_ins = true,
                           .refills = refills,
                           .stored_in = &write_.stored_in});
    };
    return known.emplace(
        converted_items{convert(write_.before, {}), convert(write_.after, stale_)});
  }

  const older_write& write_;
  const route_step& step_;
  std::span<const field_fill* const> stale_;
  std::optional<converted_items> earlier_, later_;
};

bool is_stale(const field_fill& fill, formula_inputs inputs) {
  bool has_changed_input = false;
  for_each_input(fill.formula, [&](const formula_input& input) {
    has_changed_input = has_changed_input || inputs.before(input) != inputs.after(input);
  });
  if (!has_changed_input) return false;
  for_each_input(fill.formula, [&](const formula_input& input) {
    if (inputs.is_lost(input))
      fail(errc::schema_outdated,
           concat("the write changes what this field is computed from, and a migration has removed "
                  "its other input ",
                  input.field, "; deploy a newer program"),
           fill.field);
  });
  const auto before = [&inputs](const formula_input& input) { return inputs.before(input); };
  const auto after = [&inputs](const formula_input& input) { return inputs.after(input); };
  return evaluate_formula(fill.formula, before) != evaluate_formula(fill.formula, after);
}

}  // namespace

std::vector<const field_fill*> stale_fills(const older_write& write, const entity_version& target) {
  std::vector<const field_fill*> stale;
  for (const route_step& step : route_between(write.version, target)) {
    if (step.way != crossing::forward) continue;
    for (const field_fill& fill : step.link().steps().fills) {
      if (is_stale(fill, {write, step, stale})) stale.push_back(&fill);
    }
  }
  return stale;
}

}  // namespace monotable::detail
