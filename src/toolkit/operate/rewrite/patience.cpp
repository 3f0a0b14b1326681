#include "toolkit/operate/rewrite/patience.hpp"

#include "operation/fetch.hpp"
#include "request/bookkeeping.hpp"

namespace monotable::toolkit::operate {

task<std::optional<item>> read_bookkeeping(session& call, const table& home, std::string name) {
  const std::vector<wanted_item> wanted{{&home, bookkeeping_key(home, name, {})}};
  const fetch_options options{.consistent = true};
  const auto fetch = [&] { return fetch_items(call, wanted, options); };
  const fetched_items fetched = co_await patiently(call, fetch);
  const std::optional<value_reader>& found = fetched.items.front();
  co_return found ? std::optional(found->to_item()) : std::nullopt;
}

}  // namespace monotable::toolkit::operate
