#pragma once

#include <string>
#include <vector>

#include "schema/json_input.hpp"
#include "toolkit/support/text/names.hpp"

namespace monotable::toolkit::data {

/// A value as a caller gave it, which can be read once its type is known.
class argument {
 public:
  /// What a person typed.
  explicit argument(std::string text) : given_(std::move(text)) {}
  /// What a program passed. It borrows the dialect.
  argument(value json, const json_dialect& dialect) : given_(std::move(json)), dialect_(&dialect) {}

  /// The plain value. Throws if it does not fit.
  [[nodiscard]] value read(const type_spec& type) const;
  /// The same for a list or a set. A person may give just one element.
  [[nodiscard]] value read_elements(const type_spec& container) const;
  /// Whether a person gave a time as a date alone.
  [[nodiscard]] bool is_whole_day() const;

 private:
  value given_;
  const json_dialect* dialect_ = nullptr;
};

struct named_argument {
  std::string name;
  argument given;
};
using arguments = std::vector<named_argument>;

/// Each is `field=value`.
using assignments = std::vector<std::string>;

arguments arguments_in(const assignments& typed);
[[noreturn]] void refuse_assignment(std::string_view text);

}  // namespace monotable::toolkit::data
