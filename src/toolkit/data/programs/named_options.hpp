#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolkit/data/programs/tagged_json.hpp"

namespace monotable::toolkit::data {

/// The members of an object that a program has passed. Each is taken by its name with underscores,
/// and one that is null counts as not given. The methods throw for one of another type.
class named_options {
 public:
  /// Null counts as an empty object.
  named_options(value object, language spoken);

  [[nodiscard]] language spoken() const { return spoken_; }

  std::optional<value> take(std::string_view name);
  std::optional<bool> take_flag(std::string_view name);
  std::optional<std::string> take_text(std::string_view name);
  std::optional<double> take_number(std::string_view name);
  /// JavaScript gives it in milliseconds, and Python in seconds.
  std::optional<std::chrono::milliseconds> take_duration(std::string_view name);
  /// A whole number that is not negative.
  std::optional<std::size_t> take_count(std::string_view name);
  /// At least one.
  std::optional<std::vector<std::string>> take_texts(std::string_view name);
  /// For options whose absence would widen a write, so that null is likely to be a mistake.
  void expect_not_null(std::initializer_list<std::string_view> names) const;
  /// Throws if any was not taken.
  void expect_no_others() const;

 private:
  std::optional<value> take_as(std::string_view name, const type_spec& type);

  item members_;
  language spoken_;
  /// They are literals.
  name_list asked_for_;
};

}  // namespace monotable::toolkit::data
