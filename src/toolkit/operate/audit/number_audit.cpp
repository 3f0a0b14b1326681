#include "toolkit/operate/audit/number_audit.hpp"

#include <algorithm>

#include "request/contribution.hpp"
#include "request/item_key.hpp"
#include "schema/ledger.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "value/text.hpp"

namespace monotable::toolkit::operate {

std::vector<number_audit::numbered> number_audit::numbers_of(const item& stored) const {
  const auto found = find_versions(table_.tree, table_.number, value_reader(stored));
  if (!found || found->is_behind()) return {};
  const entity_model& child = found->target.model();
  if (!std::ranges::contains(child.fields, field_upkeep::sequence, &field_model::upkeep)) return {};
  std::vector<numbered> numbers;
  for (const contribution& one : readable_contributions(table_, child, stored)) {
    for (const field_model* field : one.link->sequences) {
      const decimal number = amount_in(stored, field->stored_name);
      if (number.is_zero()) continue;
      numbers.push_back({&child, field, number,
                         concat(number.to_string(), " ", names_followed_by(*field).field, " ",
                                identity_of(home_, value_reader(one.key)))});
    }
  }
  return numbers;
}

void number_audit::add(const std::vector<item>& items) {
  for (const item& stored : items) {
    for (const numbered& one : numbers_of(stored))
      hashes_.push_back(std::hash<std::string>()(one.identity));
  }
}

task<> number_audit::conclude() {
  std::ranges::sort(hashes_);
  if (std::ranges::adjacent_find(hashes_) == hashes_.end()) co_return;
  std::map<std::string, item> first_holders;
  const auto look_at = [&](const item& stored) {
    for (const numbered& one : numbers_of(stored)) {
      if (std::ranges::equal_range(hashes_, std::hash<std::string>()(one.identity)).size() < 2)
        continue;
      const item key = table_key_of(home_, stored);
      const auto [first, is_first] = first_holders.try_emplace(one.identity, key);
      if (is_first) continue;
      on_finding_({finding::kind::duplicate_value, one.child, key,
                   concat(one.field->name, " is ", one.number.to_string(), ", as in ",
                          to_string(first->second), " under the same parent")});
    }
  };
  const task<> scanning = sweep_.read_all(
      [&](const std::vector<item>& items) { std::ranges::for_each(items, look_at); });
  co_await scanning;
}

task<> number_audit::run() {
  const task<> scanning = sweep_.read_all([this](const std::vector<item>& items) { add(items); });
  co_await scanning;
  co_await conclude();
}

}  // namespace monotable::toolkit::operate
