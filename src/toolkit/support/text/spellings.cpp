#include "toolkit/support/text/spellings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "monotable/detail/schema/key_template.hpp"
#include "monotable/detail/value/exact_time.hpp"
#include "toolkit/support/text/names.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::support {
namespace {

using reading = convention::reading;

bool is_letter(char c) { return c >= 'a' && c <= 'z'; }

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  fail(errc::invalid_value, concat("'", text.substr(0, 60), "' ", why));
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

/// Chooses between what `text` means under each reading, where nothing means that it is not valid.
/// The user's word decides, then the only valid reading, and then the rest of the file.
template <class T>
T choose(const std::optional<T>& first, const std::optional<T>& second, convention& file,
         bool may_presume, std::string_view text, std::string_view if_neither,
         std::string_view if_both) {
  reading chosen = file.declared();
  if (chosen == reading::unknown && first && second) {
    chosen = first == second ? reading::first : file.decide(may_presume);
    if (chosen == reading::unknown) refuse(text, if_both);
  } else if (chosen == reading::unknown && (first || second)) {
    chosen = first ? reading::first : reading::second;
    file.witness(chosen);
  }
  const std::optional<T>& taken = chosen == reading::second ? second : first;
  if (!taken) refuse(text, if_neither);
  return *taken;
}

/// Digits may be grouped in threes by the other mark, a space or an apostrophe.
std::optional<decimal> number_with_mark(std::string text, char mark) {
  const char other = mark == '.' ? ',' : '.';
  std::size_t whole_end = std::min(text.find(mark), text.size());
  if (text.find(other, whole_end) != std::string::npos) return std::nullopt;
  if (whole_end < text.size()) text[whole_end] = '.';
  const std::size_t first_digit = std::min(text.find_first_not_of("+-"), text.size());
  if (const std::size_t first_group = text.find_first_of(std::string{other, ' ', '\''});
      first_group < whole_end) {
    const char grouping = text[first_group];
    if (first_group == first_digit || first_group > first_digit + 3 || text[first_digit] == '0' ||
        (whole_end - first_group) % 4 != 0)
      return std::nullopt;
    for (; whole_end > first_group; whole_end -= 4) {
      const std::string_view group = std::string_view(text).substr(whole_end - 4, 4);
      if (group[0] != grouping || !std::ranges::all_of(group.substr(1), is_digit))
        return std::nullopt;
      text.erase(whole_end - 4, 1);
    }
  }
  const auto number = decimal::parse(text);
  return number ? std::optional(*number) : std::nullopt;
}

/// The month from 1 to 12 whose name starts with `word`, or 0 if there is none.
std::size_t month_named(std::string_view word) {
  constexpr auto months = std::to_array<std::string_view>(
      {"january", "february", "march", "april", "may", "june", "july", "august", "september",
       "october", "november", "december"});
  const auto* const found = std::ranges::find_if(months, [word](std::string_view month) {
    return word.size() >= 3 && month.starts_with(word);
  });
  return found == months.end() ? 0 : static_cast<std::size_t>(found - months.begin()) + 1;
}

struct written_date {
  /// The numbers in the order written, with a named month left out.
  std::vector<std::string_view> numbers;
  std::size_t named_month = 0;
};

std::optional<written_date> split_date(std::string_view text) {
  constexpr auto ignored = std::to_array<std::string_view>(
      {"st", "nd", "rd", "th", "t", "mon", "tue", "wed", "thu", "fri", "sat", "sun"});
  written_date date;
  while (!text.empty()) {
    const auto* const end =
        std::ranges::find_if_not(text, is_digit(text[0]) ? is_digit : is_letter);
    const std::string_view word(text.begin(), end);
    if (word.empty()) {
      if (!std::string_view(" -/.,").contains(text[0])) return std::nullopt;
    } else if (is_digit(word[0])) {
      date.numbers.push_back(word);
    } else if (month_named(word) != 0 && date.named_month == 0) {
      date.named_month = month_named(word);
    } else if (std::ranges::find(ignored, word.substr(0, 3)) == ignored.end()) {
      return std::nullopt;
    }
    text.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return date.numbers.size() == (date.named_month == 0 ? 3U : 2U) ? std::optional(date)
                                                                  : std::nullopt;
}

/// "3:04 pm utc" as "T15:04". What it cannot make sense of is left for the ISO parser to refuse.
std::string iso_time_of_day(std::string text) {
  if (text.empty()) return {};
  // Go follows an offset with the zone's name, as in "+0200 CEST".
  if (const std::size_t offset = text.find_first_of("+-"); offset != std::string::npos) {
    const std::size_t name = text.find(' ', offset);
    if (name != std::string::npos &&
        std::ranges::all_of(std::string_view(text).substr(name + 1), is_letter))
      text.erase(name);
  }
  std::erase(text, ' ');
  for (const char* zone : {"utc", "gmt", "z"}) replace_all(text, zone, "");
  const std::size_t colon = text.find(':');
  std::size_t hour = small_number(std::string_view(text).substr(0, colon));
  for (const auto& [half, added] : {std::pair("am", 0U), std::pair("pm", 12U)}) {
    if (!text.contains(half) || hour < 1 || hour > 12) continue;
    hour = (hour % 12) + added;
    replace_all(text, half, "");
  }
  return fmt::format("T{:02}{}", hour, text.substr(colon));
}

std::optional<std::string> from_prefixed_hex(std::string_view text) {
  if ((!text.starts_with("0x") && !text.starts_with("0X")) || text.size() % 2 != 0)
    return std::nullopt;
  std::string bytes;
  for (std::size_t at = 2; at < text.size(); at += 2) {
    const char* const digits = &text[at];
    unsigned char byte = 0;
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

void conventions::expect_own_output() {
  if (binary_form.declared() == reading::unknown) binary_form.declare(reading::second);
  if (json_form.declared() == reading::unknown) json_form.declare(reading::first);
}

bool conventions::take_doubt() {
  bool is_in_doubt = false;
  for (convention* one : {&decimal_mark, &date_order, &dotted_date_order, &binary_form}) {
    if (one->take_doubt()) is_in_doubt = true;
  }
  return is_in_doubt;
}

void convention::witness(reading only) {
  if (only == reading::first) seen_.for_first = true;
  if (only == reading::second) seen_.for_second = true;
}

reading convention::decide(bool may_presume) {
  if (!seen_at_first_decision_) seen_at_first_decision_ = seen_;
  if (seen_.for_first != seen_.for_second) {
    const reading shown = seen_.for_first ? reading::first : reading::second;
    return may_presume && is_expected_ && shown != presumed_ ? reading::unknown : shown;
  }
  return may_presume && !seen_.for_first ? presumed_ : reading::unknown;
}

bool convention::take_doubt() {
  const bool has_seen_more = seen_at_first_decision_ && *seen_at_first_decision_ != seen_;
  seen_at_first_decision_.reset();
  return has_seen_more;
}

decimal read_number(std::string_view text, conventions& file) {
  text = trim(text);
  if (file.strict_numbers || std::ranges::all_of(text, is_digit)) return decimal(text);
  std::string plain(text);
  for (const auto& [from, to] :
       {std::pair("\u00A0", " "), {"\u202F", " "}, {"\u2019", "'"}, {"\u2212", "-"}})
    replace_all(plain, from, to);
  const auto with_point = number_with_mark(plain, '.');
  const auto with_comma = number_with_mark(plain, ',');
  if (!with_point && !with_comma) return decimal(text);  // Its error says what is wrong.
  return choose(with_point, with_comma, file.decimal_mark, !plain.contains(','), text,
                "does not have the decimal mark that --decimal names",
                "could have a decimal point or a decimal comma; say which with --decimal point or "
                "--decimal comma");
}

std::string read_time_text(std::string_view text, conventions& file, std::size_t decimals) {
  constexpr std::string_view not_a_time =
      "is not a date or time, such as 2027-01-31 or 2027-01-31T14:30:00Z";
  text = trim(text);
  if (const auto iso = parse_exact_time(text)) return exact_time_text(*iso, decimals);
  require_utf8(text);
  std::string lower = to_lower(text.substr(0, 200));
  for (const char* space : {"\u00A0", "\u202F"}) replace_all(lower, space, " ");
  if (lower.size() == 8 && std::ranges::all_of(lower, is_digit))
    lower.insert(6, "-").insert(4, "-");

  const std::size_t colon = lower.find(':');
  const std::size_t time_start = colon == std::string::npos || colon == 0
                                     ? lower.size()
                                     : lower.find_last_not_of("0123456789", colon - 1) + 1;
  const auto date = split_date(std::string_view(lower).substr(0, time_start));
  if (!date) refuse(text, not_a_time);
  const auto& numbers = date->numbers;
  const bool year_first = numbers.front().size() == 4;
  if (!year_first && numbers.back().size() != 4)
    refuse(text, "has no year of four digits; save the file with whole years");

  const std::string time = iso_time_of_day(lower.substr(time_start));
  const auto time_on = [&](std::size_t month, std::string_view day) -> std::optional<std::string> {
    const auto parsed = parse_exact_time(fmt::format("{}-{:02}-{:02}{}",
                                                     year_first ? numbers.front() : numbers.back(),
                                                     month, small_number(day), time));
    return parsed ? std::optional(exact_time_text(*parsed, decimals)) : std::nullopt;
  };
  if (year_first || date->named_month != 0) {
    const auto only = time_on(date->named_month != 0 ? date->named_month : small_number(numbers[1]),
                              year_first ? numbers.back() : numbers.front());
    if (!only) refuse(text, not_a_time);
    return *only;
  }
  const bool has_dots = std::string_view(lower).substr(0, time_start).contains('.');
  convention& order = has_dots && file.date_order.declared() == reading::unknown
                          ? file.dotted_date_order
                          : file.date_order;
  return choose(time_on(small_number(numbers[1]), numbers[0]),
                time_on(small_number(numbers[0]), numbers[1]), order, false, text,
                file.is_typed
                    ? "is not a real date"
                    : "is not a real date, in the order that --date-order names if it is given",
                concat("could have the day or the month first; ",
                       file.is_typed ? "write the year first, as in 2027-01-31"
                                     : "say which with --date-order dmy or --date-order mdy"));
}

binary read_binary(std::string_view text, conventions& file) {
  text = trim(text);
  if (text.empty()) return {};
  file.binary_form.presume(reading::first);
  return as_bytes(
      choose(from_prefixed_hex(text), from_base64(text), file.binary_form, true, text,
             concat("is not binary data in base64 or as 0x and hexadecimal",
                    file.is_typed ? "" : ", or not as --binary names it"),
             "could be hexadecimal or base64; say which with --binary hex or --binary base64"));
}

bool read_flag(std::string_view text) {
  const std::string word = loose_name(text);
  if (trim(text).size() == word.size()) {
    if (word == "true" || word == "yes" || word == "y" || word == "t" || word == "1") return true;
    if (word == "false" || word == "no" || word == "n" || word == "f" || word == "0") return false;
  }
  refuse(text, "is not true or false");
}

}  // namespace monotable::toolkit::support
