// An entity's rows, from CSV.

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "schema/encryption.hpp"
#include "schema/item_reading.hpp"
#include "toolkit/data/rows/stored_column.hpp"
#include "toolkit/data/rows/tagged_cells.hpp"
#include "toolkit/data/transfer/csv.hpp"
#include "toolkit/data/transfer/csv_layout.hpp"
#include "toolkit/data/transfer/row_source.hpp"
#include "toolkit/data/transfer/stored_csv.hpp"
#include "toolkit/support/files/line_reader.hpp"
#include "toolkit/support/text/field_input.hpp"
#include "value/attempt.hpp"
#include "wire/json_document.hpp"

namespace monotable::toolkit::data {
namespace {

/// Whether the line only draws a rule between rows, as in `---|---` or `====+====`.
bool is_rule(std::string_view line, char separator) {
  return (line.contains("--") || line.contains("==")) &&
         line.find_first_not_of(std::string("-=+:| \r\n") + separator) == std::string_view::npos;
}

/// People write `="007"` to keep a spreadsheet from dropping the zeros.
std::string_view without_text_formula(std::string_view cell) {
  const bool is_formula = cell.starts_with("=\"") && cell.find('"', 2) == cell.size() - 1;
  return is_formula ? cell.substr(2, cell.size() - 3) : cell;
}

class csv_rows final : public row_source {
 public:
  csv_rows(const entity_model& entity, const input_options& options, conventions& file)
      : entity_(entity),
        options_(options),
        file_(file),
        layout_(find_layout(entity, options)),
        quotes_every_cell_(quotes_every_cell(options, layout_)),
        lines_(options.path, options.encoding),
        splitter_(layout_.separator, layout_.trims_spaces) {
    if (layout_.separator == ',') file.decimal_mark.expect(convention::reading::first);
    if (layout_.header_line == 0) {
      std::vector<csv_cell> titles;
      titles.reserve(options.columns.size());
      for (const std::string& name : options.columns) titles.push_back({name, false});
      read_header(titles);
      return;
    }
    while (const auto line = lines_.next()) {
      if (lines_.number() == layout_.header_line) marked_header_ = concat(byte_order_mark, *line);
      if (lines_.number() == layout_.header_line && splitter_.feed(*line)) break;
      if (trim(*line).find_first_not_of(layout_.separator) != std::string_view::npos)
        has_text_above_header_ = true;
    }
    header_has_quotes_ = splitter_.has_quotes();
    read_header(splitter_.cells());
  }

  bool advance() override {
    while (const auto line = lines_.next()) {
      if (!splitter_.is_inside_record()) line_ = lines_.number();
      if (!splitter_.is_inside_record() && *line == marked_header_) {
        ++repeated_headers_;
        continue;
      }
      const bool is_under_header = lines_.number() == layout_.header_line + 1;
      is_rule_ = !splitter_.is_inside_record() && is_rule(*line, layout_.separator);
      if (is_rule_ && is_under_header && width_ > 1) continue;
      if (!splitter_.feed(*line)) continue;
      if (is_ambiguous_row()) return true;
      if (is_empty_row()) continue;
      if (!is_like_header() && is_for_others()) continue;
      if (!is_like_header()) return true;
      // Files that were joined repeat their header.
      ++repeated_headers_;
    }
    if (splitter_.is_inside_record())
      fail(errc::invalid_value, fmt::format("line {}: a quote is never closed", line_));
    return false;
  }

  input_row row() override {
    const auto cells = splitter_.cells();
    if (is_ambiguous_row()) {
      fail(errc::invalid_value,
           "this could be a value, or a blank line, a rule or the header again; put it in quotes, "
           "or remove it");
    }
    const bool has_extra = cells.size() > width_ &&
                           std::ranges::any_of(cells.subspan(width_), [](const csv_cell& cell) {
                             return !trim(cell.text).empty();
                           });
    if (cells.size() < width_ || has_extra)
      fail(errc::invalid_value,
           fmt::format("the row has {} cells, but the header has {}", cells.size(), width_));
    const item identity = stored_ ? identity_of_row(entity_, *stored_, cells) : item();
    input_row read{std::make_shared<value_record>(entity_), {}, 0};
    for (std::size_t i = 0; i < width_; ++i) {
      read.bytes += cells[i].text.size();
      within(columns_[i].label, [&] {
        concealing(columns_[i].field, [&] { read_cell(columns_[i], cells[i], *read.fields); });
      });
    }
    if (stored_) complete_from_keys(*read.fields, identity);
    return read;
  }

  [[nodiscard]] std::string content(const conventions& file) const override {
    row_content gathered;
    const auto cells = splitter_.cells();
    for (std::size_t i = 0; i < std::min(cells.size(), width_); ++i) {
      const column& heading = columns_[i];
      gathered.add(heading.label,
                   heading.is_ignored ? match_field(entity_, heading.label) : heading.field,
                   unescaped(cells[i].text), file);
    }
    return gathered.text();
  }

  [[nodiscard]] std::vector<std::string> remarks() const override {
    std::vector<std::string> made;
    if (has_text_above_header_) {
      made.push_back(fmt::format("the header is on line {}, and the text above it is not imported",
                                 layout_.header_line));
    }
    if (repeated_headers_ > 0) {
      made.push_back(concat("the header comes again on ", count_of(repeated_headers_, "line"),
                            ", and is not imported as a row"));
    }
    if (has_dropped_empty_text_) {
      made.emplace_back(
          "every cell is in quotes, so an empty one has no value; to keep it as empty text, name "
          "what has no value with --null");
    }
    return made;
  }

 private:
  struct column {
    /// The header's cell as it is written, and what messages call the column.
    std::string title, label;
    const field_model* field = nullptr;
    bool is_ignored = false;
    bool holds_stored_forms = false;
    /// Whether it has its field in the format that the table stores.
    bool is_formatted = false;
  };

  [[nodiscard]] bool is_empty_row() const {
    if (splitter_.has_quotes() && !quotes_every_cell_) return false;
    return std::ranges::all_of(splitter_.cells(),
                               [](const csv_cell& cell) { return trim(cell.text).empty(); });
  }

  [[nodiscard]] bool is_like_header() const {
    return (header_has_quotes_ || !splitter_.has_quotes()) &&
           std::ranges::equal(splitter_.cells(), columns_, {}, &csv_cell::text, &column::title);
  }

  /// Whether it is the header in another case, spacing or order, as a file from elsewhere may have
  /// it.
  [[nodiscard]] bool is_loosely_header() const {
    const auto cells = splitter_.cells();
    const auto loose_text = [](const csv_cell& cell) { return loose_name(cell.text); };
    return width_ > 1 && !splitter_.has_quotes() && !is_like_header() && !is_empty_row() &&
           std::ranges::contains(loose_titles_, loose_text(cells.front())) &&
           std::ranges::is_permutation(cells | std::views::transform(loose_text), loose_titles_);
  }

  [[nodiscard]] bool is_ambiguous_row() const {
    if (is_rule_ || is_loosely_header()) return true;
    // Where the only column is text, spaces and the column's own name are values like any other.
    const field_model* first = columns_.front().field;
    if (width_ != 1 || first == nullptr || first->kind != field_kind::string) return false;
    return is_like_header() || (is_empty_row() && !splitter_.cells().front().text.empty());
  }

  /// Whether the row is a stored item that this entity's import does not write.
  [[nodiscard]] bool is_for_others() const {
    if (!stored_) return false;
    const auto identity = attempt([this] { return stored_->attributes_of(splitter_.cells()); });
    if (!identity) return false;
    return is_left_to_library(entity_.home(), *identity) ||
           (options_.skips_other_entities && !belongs_to(entity_, value_reader(*identity)));
  }

  /// A file has stored attributes if it has the table's key, and that is not just fields.
  void look_for_stored_attributes(std::span<const csv_cell> titles) {
    const auto is_field = [this](const key_attribute& key) {
      return match_field(entity_, key.name) != nullptr;
    };
    if (!options_.skips_other_entities &&
        std::ranges::all_of(entity_.home().key().attributes, is_field))
      return;
    stored_.emplace(entity_.home(), titles, options_).add(entity_.spec.marker_attribute);
    if (!stored_->has_table_key()) stored_.reset();
  }

  [[nodiscard]] column column_titled(const csv_cell& cell) const {
    const std::string_view title = trim(unescaped(cell.text));
    const auto name = name_for(title, options_);
    column made{cell.text,
                title.empty() ? std::to_string(columns_.size() + 1) : std::string(title)};
    made.is_ignored = !name;
    if (!name) return made;
    made.holds_stored_forms = name == stored_column(entity_);
    if (stored_) made.field = entity_.field_stored_as(*name);
    made.is_formatted = made.field != nullptr && made.field->stored_format != format::native;
    made.is_ignored = stored_ && made.field == nullptr && is_rebuilt(entity_, *name);
    // Among stored attributes, a name that is only like a field's may be another entity's.
    const bool goes_by_field_name = !stored_ || name != title;
    if (made.field == nullptr && goes_by_field_name) made.field = match_field(entity_, *name);
    return made;
  }

  void read_header(std::span<const csv_cell> titles) {
    for (const csv_cell& title : titles) loose_titles_.push_back(loose_name(title.text));
    look_for_stored_attributes(titles);
    std::vector<std::string> faults;
    for (const csv_cell& cell : titles) {
      column added = column_titled(cell);
      const std::string_view title = trim(unescaped(cell.text));
      if (added.holds_stored_forms) file_.expect_own_output();
      if (added.field != nullptr && std::ranges::contains(columns_, added.field, &column::field)) {
        faults.push_back(repeated_column_fault(*added.field));
      } else if (added.field == nullptr && !added.is_ignored && !stored_ && !title.empty() &&
                 title != type_column && !added.holds_stored_forms) {
        faults.push_back(
            unknown_column_fault(entity_, title, name_for(title, options_).value_or(title)));
      }
      columns_.push_back(std::move(added));
      if (!title.empty()) width_ = columns_.size();
    }
    for (const field_model& field : entity_.fields) {
      if (field.must_be_given() && !stored_ && find(options_.fixed, field.name) == nullptr &&
          !std::ranges::contains(columns_, &field, &column::field)) {
        faults.push_back(concat("there is no column for the required field '", field.name,
                                "' (use --map or --set)"));
      }
    }
    const std::string where =
        layout_.header_line == 0 ? "--columns" : fmt::format("line {}", layout_.header_line);
    for (std::string& fault : faults) fault = concat(where, ": ", printable(fault));
    if (!faults.empty()) fail(errc::invalid_value, join(faults, "\n"));
  }

  void read_cell(const column& heading, const csv_cell& cell, value_record& out) {
    const field_model* field = heading.field;
    if (field == nullptr) {
      if (heading.is_ignored || trim(cell.text).empty()) return;
      if (heading.holds_stored_forms) {
        out.stored_forms = cell.text;
        return;
      }
      if (stored_)
        fail(errc::invalid_value, unknown_column_fault(entity_, heading.label, heading.label));
      if (heading.label != type_column)
        fail(errc::invalid_value, "the cell has a value, but its column has no name");
      check_row_type(entity_, trim(cell.text));
      return;
    }
    if (options_.null_text && cell.text == *options_.null_text) return;
    if (has_no_value(*field, cell)) return;
    const std::string_view text = unescaped(stored_ ? cell.text : without_text_formula(cell.text));
    out.fields[field->position] =
        heading.is_formatted ? from_formatted_cell(*field, text) : value_of(*field->type, text);
  }

  /// An empty cell is empty text only where quotes say so, or the field must have a value.
  bool has_no_value(const field_model& field, const csv_cell& cell) {
    const bool is_free_text = is_text(field.kind) && field.type->allowed_strings().empty();
    if (!is_free_text) return trim(cell.text).empty();
    if (!cell.text.empty() || (field.is_required() && !field.is_kept())) return false;
    if (!quotes_every_cell_ || options_.null_text) return cell.is_blank;
    has_dropped_empty_text_ = true;
    return true;
  }

  value value_of(const type_spec& type, std::string_view text) {
    const convention::reading declared = file_.json_form.declared();
    if (type.kind == field_kind::string || declared == convention::reading::first)
      return plain_value_of(type, text);
    auto tagged = from_tagged_cell(type, text, file_);
    if (!tagged) return plain_value_of(type, text);
    if (declared == convention::reading::unknown && !stored_ &&
        attempt([&] { return plain_value_of(type, text); })) {
      fail(errc::invalid_value,
           "the cell could be DynamoDB JSON, as the AWS console writes it, or plain JSON; say "
           "which with --json-cells dynamodb or --json-cells plain");
    }
    return std::move(*tagged);
  }

  value plain_value_of(const type_spec& type, std::string_view text) {
    const bool is_flat_list = (type.kind == field_kind::list || type.kind == field_kind::set) &&
                              is_scalar(type.element->kind);
    if (!is_flat_list) return from_text(type, text, file_);
    if (!options_.list_separator) {
      if (trim(text).starts_with('[') || trim(text) == "null") return from_text(type, text, file_);
      fail(errc::invalid_value, R"(expected JSON, such as ["a", "b"]; or give --list-separator)");
    }
    if (trim(text).starts_with('[') && json_document(std::string(text)).root())
      return from_text(type, text, file_);
    list elements;
    while (!text.empty()) {
      const std::string_view element = trim(take_until(text, *options_.list_separator));
      if (!element.empty()) elements.emplace_back(element);
      if (!text.empty()) text.remove_prefix(1);
    }
    return from_json_value(type, std::move(elements), file_);
  }

  const entity_model& entity_;
  const input_options& options_;
  conventions& file_;
  csv_layout layout_;
  bool quotes_every_cell_;
  line_reader lines_;
  csv_splitter splitter_;
  std::vector<column> columns_;
  /// Set if the columns are stored attributes.
  std::optional<identifying_columns> stored_;
  /// How many columns there are, up to the last that has a name.
  std::size_t width_ = 0;
  bool has_text_above_header_ = false;
  bool is_rule_ = false;
  /// How the header looks where a file that starts with a byte order mark was joined on.
  std::optional<std::string> marked_header_;
  std::vector<std::string> loose_titles_;
  std::size_t repeated_headers_ = 0;
  bool header_has_quotes_ = false;
  bool has_dropped_empty_text_ = false;
};

}  // namespace

std::unique_ptr<row_source> open_csv_rows(const entity_model& entity, const input_options& options,
                                          conventions& file) {
  return std::make_unique<csv_rows>(entity, options, file);
}

}  // namespace monotable::toolkit::data
