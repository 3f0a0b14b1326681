#pragma once

#include <string>
#include <vector>

#include "toolkit/schema/file/schema_file.hpp"

namespace monotable::toolkit::design {

struct design_finding {
  bool is_error = false;
  /// A name that scripts can rely on, such as "hot_partition".
  std::string_view name{};
  int line = 1;
  int column = 1;
  std::string reason{}, fix{};
};

/// Adds findings at their places in a file. A place is a path of keys, and a finding goes as far
/// along it as the file does.
class finding_list {
 public:
  finding_list(const yaml_node& root, std::vector<design_finding>& findings)
      : root_(root), findings_(findings) {}

  void error(std::string_view name, const name_list& place, std::string reason, std::string fix);
  void warn(std::string_view name, const name_list& place, std::string reason, std::string fix);

 private:
  const yaml_node& root_;
  std::vector<design_finding>& findings_;
};

/// Where the entity's keys in the index, or in the table, are declared.
name_list keys_place(const entity_model& entity, std::string_view index);

/// The index's name, or "the table".
std::string place_name(std::string_view index);

/// Rounded as a person would, with commas: "12,500" or "0.5".
std::string amount_text(double amount);

}  // namespace monotable::toolkit::design
