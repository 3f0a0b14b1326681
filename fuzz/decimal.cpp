// Numbers and times: whatever parses must print, and parse again to the same.

#include "target.hpp"

void try_input(std::string_view input) {
  if (const auto time = mt::parse_iso8601(input))
    require(mt::parse_iso8601(mt::to_iso8601(*time)).value() == *time);
  const std::size_t space = input.find(' ');
  const mt::decimal left(input.substr(0, space));
  const auto again = mt::decimal::parse(left.to_string());
  require(again && *again == left);
  const mt::decimal right(input.substr(space + 1));
  require((left + right) - right == left);
  require(left * right == right * left);
}
