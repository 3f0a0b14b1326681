#pragma once

// Numbers, times and flags as people and spreadsheets write them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "monotable/value.hpp"
#include "toolkit/namespaces.hpp"

namespace monotable::toolkit::support {

/// Which of two readings a file uses, where some of its values could be read either way.
class convention {
 public:
  enum class reading : std::uint8_t { unknown, first, second };

  /// The user's word, which overrides what the file shows.
  void declare(reading chosen) { declared_ = chosen; }
  /// What to take if the file shows nothing.
  void presume(reading likely) { presumed_ = likely; }
  /// The same for a reading that is so likely that a file which shows the other settles nothing.
  void expect(reading likely) {
    presumed_ = likely;
    is_expected_ = true;
  }
  /// Notes that the file has a value that can be read only in this way.
  void witness(reading only);

  [[nodiscard]] reading declared() const { return declared_; }
  /// The reading to take for a value that has both, or `unknown` if nothing settles it.
  reading decide(bool may_presume);
  /// Whether the file has shown more since the first decision, which may therefore be wrong. The
  /// next decision then counts as the first.
  bool take_doubt();

 private:
  /// Which readings the file has been seen to need.
  struct evidence {
    bool for_first = false;
    bool for_second = false;
    bool operator==(const evidence&) const = default;
  };

  reading declared_ = reading::unknown;
  reading presumed_ = reading::unknown;
  bool is_expected_ = false;
  evidence seen_;
  std::optional<evidence> seen_at_first_decision_;
};

struct conventions {
  /// First a decimal point, second a decimal comma.
  convention decimal_mark;
  /// First day before month, second month before day.
  convention date_order;
  /// The same for dates with dots, unless `date_order` is declared. They come from other countries
  /// than those with slashes, so neither kind says anything of the other.
  convention dotted_date_order;
  /// First hexadecimal after `0x`, second base64.
  convention binary_form;
  /// For a cell of JSON: first plain, second DynamoDB JSON.
  convention json_form;

  /// For JSON and the command line, where a number has a point and no grouping.
  bool strict_numbers = false;
  /// Whether the text was typed by itself, so that no option can say how it is meant.
  bool is_typed = false;
  static conventions strict() {
    conventions made;
    made.strict_numbers = true;
    made.is_typed = true;
    return made;
  }

  /// See `convention::take_doubt`.
  bool take_doubt();
  /// For rows that this program printed: base64 and plain JSON, unless the user has said otherwise.
  void expect_own_output();
};

/// Each throws, and for an ambiguous value names the option that settles it.
decimal read_number(std::string_view text, conventions& file);
/// As ISO 8601 text in UTC, cut to 3, 6 or 9 decimals. With no zone, a time is in UTC.
std::string read_time_text(std::string_view text, conventions& file, std::size_t decimals);
bool read_flag(std::string_view text);
/// Base64, or hexadecimal after `0x`. Text that is both is hexadecimal, unless the file shows
/// base64.
binary read_binary(std::string_view text, conventions& file);

}  // namespace monotable::toolkit::support
