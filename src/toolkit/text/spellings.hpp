#pragma once

// Numbers, times and flags as people and spreadsheets write them.

#include <cstdint>
#include <string_view>

#include "monotable/value/value.hpp"

namespace monotable::toolkit {

/// Which of two readings a file uses, where some of its values could be read either way.
class convention {
 public:
  enum class reading : std::uint8_t { unknown, first, second };

  /// The user's word, which overrides what the file shows.
  void declare(reading chosen) { declared_ = chosen; }
  /// What to take if the file shows nothing.
  void presume(reading likely) { presumed_ = likely; }
  /// A value that has only one reading was seen.
  void witness(reading only) { (only == reading::first ? saw_first_ : saw_second_) = true; }

  [[nodiscard]] reading declared() const { return declared_; }
  /// For a value that has both readings.
  reading decide(bool may_presume);
  /// Whether a decision was made before all that bears on it had been seen.
  bool take_doubt();

 private:
  reading declared_ = reading::unknown;
  reading presumed_ = reading::unknown;
  bool saw_first_ = false;
  bool saw_second_ = false;
  /// What had been seen at the first decision, or -1.
  int seen_when_decided_ = -1;
};

struct conventions {
  /// First a decimal point, second a decimal comma.
  convention decimal_mark;
  /// First day before month, second month before day.
  convention date_order;

  /// For JSON and the command line, where a number has a point and no grouping.
  bool strict_numbers = false;
  static conventions strict() {
    return {.decimal_mark = {}, .date_order = {}, .strict_numbers = true};
  }
};

/// Each throws, and for an ambiguous value names the option that settles it.
decimal read_number(std::string_view text, conventions& file);
/// With no zone, a time is in UTC.
timestamp read_timestamp(std::string_view text, conventions& file);
bool read_flag(std::string_view text);

}  // namespace monotable::toolkit
