#include "toolkit/design/analysis/finding_list.hpp"

#include <fmt/core.h>

#include <cmath>

#include "toolkit/support/yaml/yaml_text.hpp"

namespace monotable::toolkit::design {

void finding_list::error(std::string_view name, const name_list& place, std::string reason,
                         std::string fix) {
  warn(name, place, std::move(reason), std::move(fix));
  findings_.back().is_error = true;
}

void finding_list::warn(std::string_view name, const name_list& place, std::string reason,
                        std::string fix) {
  const yaml_node* at = &root_;
  const yaml_node* map = at;
  for (const std::string_view key : place) {
    if (key_of(map, key) != nullptr) at = key_of(map, key);
    map = entry_of(map, key);
  }
  findings_.push_back({false, name, at->line, at->column, std::move(reason), std::move(fix)});
}

name_list keys_place(const entity_model& entity, std::string_view index) {
  return index.empty() ? name_list{"entities", entity.spec.name, "key"}
                       : name_list{"entities", entity.spec.name, "indexes", index};
}

std::string place_name(std::string_view index) {
  return index.empty() ? "the table" : std::string(index);
}

std::string amount_text(double amount) {
  if (amount < 100) return fmt::format("{}", std::round(amount * 100) / 100);
  return with_commas(fmt::format("{:.0f}", amount));
}

}  // namespace monotable::toolkit::design
