#include "toolkit/data/programs/program_row.hpp"

#include "schema/type_check.hpp"
#include "toolkit/support/text/field_input.hpp"

namespace monotable::toolkit::data {

std::string program_row::json(const delivery& found, bool names_entity) {
  entity_ = found.entity;
  cells_.resize(entity_->fields.size());
  for (std::string& cell : cells_) cell.clear();
  for (const field_model& field : entity_->fields) {
    if (found.written == nullptr || field.storage == field_storage::hidden) continue;
    if (found.written->has(field.position)) {
      set(field.position, value_reader(capture([&](value_writer& out) {
            found.written->write(field.position, out);
          })));
    } else {
      clear(field.position);
    }
  }
  found.fill(*this);

  scratch_.clear();
  scratch_.open_object();
  if (names_entity) scratch_.key(type_column).text(entity_->spec.name);
  for (const field_model& field : entity_->fields) {
    if (!cells_[field.position].empty()) scratch_.key(field.name).raw(cells_[field.position]);
  }
  if (!found.chosen.empty()) scratch_.key(partial_annotation).raw("true");
  return std::string(scratch_.close_object().view());
}

void program_row::set(std::size_t field, const value_reader& plain) {
  scratch_.clear();
  write_plain_json(scratch_, entity_->fields[field].type, plain, markup_);
  cells_[field] = plain.type() != value_type::null ? scratch_.view() : "";
}

void program_row::clear(std::size_t field) {
  const field_model& declared = entity_->fields[field];
  cells_[field].clear();
  if (is_container(declared.kind) && !declared.optional)
    set(field, value_reader(empty_container(*declared.type)));
}

}  // namespace monotable::toolkit::data
