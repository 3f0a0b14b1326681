#include "toolkit/support/text/field_output.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "monotable/detail/schema/stored_format.hpp"
#include "schema/type_check.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"
#include "wire/plain_json.hpp"

namespace monotable::toolkit::support {
namespace {

/// DynamoDB JSON has two levels for each of an item's, which can be more than a row may have.
bool is_too_deep_for_a_row(const std::string& json) {
  constexpr std::ptrdiff_t surely_allowed = 32;
  if (std::ranges::count(json, '{') + std::ranges::count(json, '[') <= surely_allowed) return false;
  return !attempt([&json] { return parse_plain_json(concat("[", json, "]")); });
}

}  // namespace

text_row::text_row(const entity_model& entity) : entity_(entity) {
  for (const field_model& field : entity.fields) {
    cell_of_field_.push_back(cells_.size());
    if (field.storage == field_storage::hidden) continue;
    cells_.push_back({&field});
    has_type_field_ = has_type_field_ || field.name == type_column;
  }
}

void text_row::set(std::size_t field, const value_reader& plain) {
  cell& target = cells_[cell_of_field_[field]];
  target.present = plain.type() != value_type::null;
  if (is_scalar(target.field->kind)) {
    const std::string_view text = scalar_text(*target.field->type, plain, target.text);
    if (text.data() != target.text.data()) target.text = text;
    return;
  }
  scratch_.clear();
  write_plain_json(scratch_, target.field->type, plain);
  target.text = scratch_.view();
}

void text_row::clear(std::size_t field) {
  cell& cleared = cells_[cell_of_field_[field]];
  cleared.present = is_container(cleared.field->kind) && !cleared.field->optional;
  cleared.text = cleared.field->kind == field_kind::map ? "{}" : "[]";
}

std::string_view text_row::json() {
  scratch_.clear();
  scratch_.open_object();
  if (!has_type_field_) scratch_.key(type_column).text(entity_.spec.name);
  for (const cell& one : cells_) {
    if (!one.present) continue;
    scratch_.key(one.field->name);
    write_text(scratch_, one.text, one.is_text());
  }
  if (is_partial && !has_field(entity_.spec, partial_annotation))
    scratch_.key(partial_annotation).raw("true");
  if (!stored_forms.empty()) {
    scratch_.key(stored_column(entity_));
    write_text(scratch_, stored_forms, is_too_deep_for_a_row(stored_forms));
  }
  return scratch_.close_object().view();
}

}  // namespace monotable::toolkit::support
