#pragma once

// From stored items to text.

#include <string>
#include <vector>

#include "monotable/detail/request/delivery.hpp"
#include "schema/entity_model.hpp"
#include "schema/json_output.hpp"
#include "toolkit/support/text/names.hpp"
#include "wire/json_writer.hpp"

namespace monotable::toolkit::support {

/// One item's fields as text: a scalar as it is, anything else as JSON. One row serves many items.
class text_row final : public record_builder {
 public:
  struct cell {
    const field_model* field = nullptr;
    bool present = false;
    std::string text{};

    /// Whether JSON puts its text in quotes.
    [[nodiscard]] bool is_text() const {
      return detail::is_text(field->kind) || field->kind == field_kind::timestamp;
    }
  };

  explicit text_row(const entity_model& entity);

  [[nodiscard]] const entity_model& entity() const { return entity_; }
  /// The stored fields, in order.
  [[nodiscard]] const std::vector<cell>& cells() const { return cells_; }
  /// One JSON object, with `_type` first. It lasts until the row changes.
  std::string_view json();

  void set(std::size_t field, const value_reader& plain) override;
  void clear(std::size_t field) override;
  /// For a field that is not to be shown, not even as empty.
  void leave_out(std::size_t field) { cells_[cell_of_field_[field]].present = false; }

  /// The text of `_stored`, which `json` ends with unless it is empty.
  std::string stored_forms;
  /// Whether `json` marks the row as having only some of its fields.
  bool is_partial = false;

 private:
  const entity_model& entity_;
  std::vector<cell> cells_;
  std::vector<std::size_t> cell_of_field_;
  bool has_type_field_ = false;
  json_writer scratch_;
};

}  // namespace monotable::toolkit::support
