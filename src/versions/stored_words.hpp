#pragma once

// The schema record is stored, so it spells every enumerator as a word and reads every member with
// a check. Its layout is in docs/reference/stored-format.md.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "monotable/condition.hpp"
#include "monotable/value.hpp"

namespace monotable::detail {

[[noreturn]] void fail_damaged_record(std::string_view member);

template <class Enum>
struct stored_word {
  Enum meaning;
  std::string_view word;
};

template <class Words, class Enum>
std::string_view word_in(const Words& words, Enum meaning) {
  return std::ranges::find(words, meaning, &stored_word<Enum>::meaning)->word;
}

template <class Words>
auto meaning_in(const Words& words, std::string_view word) {
  const auto found = std::ranges::find(words, word, &Words::value_type::word);
  if (found == words.end()) fail_damaged_record(word);
  return found->meaning;
}

/// Throws if the map lacks it.
const value& member_of(const value& map, std::string_view name);

// A member that is false, zero or empty is left out, and these give that for it.
bool flag_of(const value& map, std::string_view name);
std::size_t number_of(const value& map, std::string_view name);
std::string_view text_of(const value& map, std::string_view name);
std::span<const value> elements_of(const value& map, std::string_view name);
std::vector<std::string> texts_of(const value& map, std::string_view name);

/// The map without its members that are null, false, zero or empty.
item without_blanks(item members);

/// A condition as data, and back. It must not be a custom one.
value describe_condition(const condition& test);
condition condition_from(const value& described);

}  // namespace monotable::detail
