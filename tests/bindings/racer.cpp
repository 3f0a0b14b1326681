// The C++ side of race.test.js.

#include <filesystem>
#include <iostream>

#include "race.hpp"

namespace mt = monotable;
using mt::attr;

int main() try {
  const auto db = mt::client::connect({}).value();
  int added = 0;
  for (int round = 0; !std::filesystem::exists("stop"); ++round) {
    const std::string email = std::to_string(round % 5);
    const auto claimed =
        db.run(mt::update<race::customers>("cpp").set(attr<&race::Customer::email>, email));
    if (!claimed && claimed.error().code() != mt::errc::unique_violation) claimed.value();
    db.run(mt::create<race::orders>({.customer_id = "shared"})).value();
    db.run(mt::update<race::orders>("shared", "sum").increment(attr<&race::Order::total>, 1))
        .value();
    ++added;
  }
  std::cout << added << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
