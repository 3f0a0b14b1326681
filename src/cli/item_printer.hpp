#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/workspace.hpp"
#include "toolkit/support/text/field_output.hpp"

namespace monotable::cli {

/// Prints items as JSON Lines, or for people as tables: one for each run of an entity's items.
class item_printer final : public result_sink {
 public:
  explicit item_printer(bool as_table) : as_table_(as_table) {}

  void accept(const delivery& found) override;
  /// Prints what is still held back.
  void finish();

  std::size_t printed = 0;
  /// For a read, which is of no use once nothing takes its output. Writes go on.
  /// The index that the items come from, or null.
  const secondary_index* index = nullptr;
  bool stops_with_output = false;

 private:
  void print_table();

  bool as_table_;
  bool has_printed_table_ = false;
  std::map<const entity_model*, text_row> rows_;
  /// The table that is being gathered, with its header first.
  std::vector<std::vector<std::string>> table_;
  const entity_model* tabled_ = nullptr;
};

}  // namespace monotable::cli
