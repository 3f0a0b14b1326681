#pragma once

#include <gmock/gmock.h>

#include <monotable/monotable.hpp>
#include <string>
#include <vector>

namespace mt = monotable;
using mt::attr;
using mt::errc;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;
using strings = std::vector<std::string>;

namespace monotable {
inline void PrintTo(errc code, std::ostream* out) { *out << to_string(code); }
}  // namespace monotable

testing::AssertionResult is_failure(const mt::error* failure, errc code, std::string_view text);

/// Whether the result is an error with this code, whose message holds `text`.
template <class T>
testing::AssertionResult fails(const mt::result<T>& outcome, errc code,
                               std::string_view text = {}) {
  return is_failure(outcome ? nullptr : &outcome.error(), code, text);
}

/// What `work` throws, as a result.
template <class Work>
mt::result<void> thrown_by(Work work) {
  try {
    static_cast<void>(work());
    return {};
  } catch (const mt::exception& failure) {
    return failure.error();
  }
}

inline mt::timestamp at(std::string_view iso) { return mt::parse_iso8601(iso).value(); }

/// One member of each value.
template <class T, class Member>
std::vector<Member> each(const std::vector<T>& values, Member T::* member) {
  std::vector<Member> members;
  members.reserve(values.size());
  for (const T& one : values) members.push_back(one.*member);
  return members;
}

/// A count from the environment, for running a test longer than usual.
std::size_t count_from(const char* variable, std::size_t usual);
