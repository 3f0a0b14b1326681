#include "toolkit/operate/migrate/head_phases.hpp"

#include <algorithm>

#include "operation/send.hpp"
#include "value/text.hpp"
#include "value/vectors.hpp"

namespace monotable::toolkit::operate {

task<> head_phases::open(std::size_t version, std::function<task<>()> before_switch) {
  const bool is_open = head_.current == version;
  head_.next = is_open ? 0 : version;
  co_await save_();
  if (is_open) co_return;
  co_await wait_for_clients("clients to see the announcement");
  co_await before_switch();
  head_.current = version;
  head_.next = 0;
  add_once(head_.present, version);
  co_await save_();
}

task<> head_phases::wait_for_clients(std::string_view what) {
  const auto end = call_.world.elapsed() + head_.lease + margin_of(head_.lease);
  for (auto left = end - call_.world.elapsed(); left.count() > 0;
       left = end - call_.world.elapsed()) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(left).count();
    report_(concat(what, " (", std::to_string(seconds), " s)"));
    co_await wait(call_, std::min<std::chrono::milliseconds>(left, head_.lease / 12));
  }
}

}  // namespace monotable::toolkit::operate
