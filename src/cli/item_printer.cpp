#include "cli/item_printer.hpp"

#include <algorithm>

#include "cli/terminal.hpp"
#include "expression/evaluate.hpp"
#include "monotable/detail/schema/stored_format.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "versions/field_conversion.hpp"

namespace monotable::cli {
namespace {

constexpr std::size_t rows_in_a_table = 200;
constexpr std::size_t widest_cell = 48;

/// Gives `row` the fields that were written, to which the delivery then adds the stamps.
void copy_written(const delivery& found, text_row& row) {
  for (const text_row::cell& cell : row.cells()) {
    const std::size_t field = cell.field->position;
    if (!found.written->has(field)) {
      row.clear(field);
      continue;
    }
    const value plain = capture([&](value_writer& out) { found.written->write(field, out); });
    row.set(field, value_reader(plain));
  }
}

/// An entry of an index may lack the attributes of its key's fields, although the item has them.
std::string stored_forms_in(const secondary_index* index, const delivery& found) {
  const entity_model& entity = *found.entity;
  if (index == nullptr || index->projected() == projection::all)
    return data::stored_forms_of(entity, found.stored);
  item whole = found.stored.to_item();
  for (const auto& [name, plain] : read_fields(entity, found.stored, entity.key_fields)) {
    const field_model& field = entity.field(name);
    if (field.has_attribute() && !index->projects(field.locations.front().root()) &&
        find(whole, field.locations.front()) == nullptr)
      store_at(whole, field.locations.front(), to_stored(field, plain));
  }
  return data::stored_forms_of(entity, value_reader(whole));
}

}  // namespace

void item_printer::accept(const delivery& found) {
  if (stops_with_output) stop_if_output_closed();
  if (style_ == item_style::stored) {
    json_writer json;
    json.attributes(found.stored.to_item());
    print(printable(json.view()) + "\n");
    ++printed;
    return;
  }
  text_row& row = rows_.try_emplace(found.entity, *found.entity).first->second;
  if (found.written != nullptr) copy_written(found, row);
  found.fill(row);
  ++printed;
  if (style_ == item_style::json) {
    if (found.written != nullptr) {
      row.stored_forms = static_cast<const value_record&>(*found.written).stored_forms;
    } else if (found.chosen.empty()) {
      row.stored_forms = stored_forms_in(index, found);
    }
    row.is_partial = !found.chosen.empty();
    print(printable(row.json()) + "\n");
    return;
  }

  if (tabled_ != found.entity || table_.size() > rows_in_a_table) print_table();
  tabled_ = found.entity;
  const auto add_line = [&](std::string_view first, const auto& text_of) {
    auto& line = table_.emplace_back(1, printable(first));
    for (const text_row::cell& cell : row.cells()) {
      if (found.chosen.empty() || std::ranges::contains(found.chosen, cell.field))
        line.push_back(printable(text_of(cell)));
    }
  };
  if (table_.empty())
    add_line(type_column, [](const text_row::cell& cell) { return cell.field->name; });
  add_line(found.entity->spec.name, [](const text_row::cell& cell) {
    return cell.present ? std::string_view(cell.text) : "";
  });
}

void item_printer::print_table() {
  if (table_.empty()) return;
  for (auto& line : table_) {
    for (std::string& cell : line) cell = shortened(cell, widest_cell);
  }
  if (has_printed_table_) print("\n");
  has_printed_table_ = true;
  print_grid(table_);
  table_.clear();
}

void item_printer::finish() {
  if (printed == 1 && table_.size() == 2) {
    // One item is shown down the page, so that nothing need be cut.
    const std::size_t width = width_of(std::ranges::max(table_[0], {}, width_of));
    for (std::size_t i = 0; i < table_[0].size(); ++i) {
      print(concat(heading(table_[0][i]), std::string(width - width_of(table_[0][i]) + 2, ' '),
                   table_[1][i], "\n"));
    }
    table_.clear();
  }
  print_table();
  flush_output();
}

}  // namespace monotable::cli
