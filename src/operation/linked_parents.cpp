#include "operation/linked_parents.hpp"

#include "monotable/detail/schema/link_rules.hpp"
#include "operation/get.hpp"
#include "operation/tenant_guard.hpp"
#include "request/item_key.hpp"
#include "schema/item_reading.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

class parent_collector final : public result_sink {
 public:
  explicit parent_collector(std::vector<std::optional<item>*> places)
      : places_(std::move(places)) {}
  void accept(const delivery& found) override { *places_[found.slot] = found.stored.to_item(); }

 private:
  std::vector<std::optional<item>*> places_;
};

}  // namespace

linked_parents::linked_parents(session& call, const read_spec& read) : call_(call), read_(read) {
  const entity_model& child = *read.sources.front().entity;
  const std::size_t position = link_position(child.spec, read.parent_link);
  if (position == child.links.size() || child.spec.links[position].to != read.parent->spec.name) {
    fail(errc::invalid_command,
         concat("the entity has no link '", read.parent_link, "' to ", read.parent->spec.name));
  }
  for (const std::string_view name :
       in_parents_order(child.spec.links[position], read.parent->spec))
    by_.push_back(&child.field(name));
}

void linked_parents::add(std::size_t position, const value_reader& child) {
  const item fields = read_fields(*read_.sources.front().entity, child, by_);
  get_spec get;
  get.address = {read_.parent, {}};
  for (const field_model* field : by_) {
    const value* plain = find(fields, field->name);
    if (plain == nullptr) return;
    get.address.parts.push_back(*plain);
  }
  const result<item> key = attempt([&get] { return key_at(get.address); });
  if (!key) return;
  const auto [parent, is_new] = parents_.try_emplace(identity_of(*read_.home, value_reader(*key)));
  waiting_.emplace_back(position, &parent->second);
  if (!is_new) return;
  if (call_.tenant) check_for_tenant(&get, *call_.tenant);
  get.consistent = read_.consistent;
  gets_.push_back(std::move(get));
  unread_.push_back(&parent->second);
}

task<> linked_parents::deliver(result_sink& sink) {
  // A lazy range must not be handed items that still lack their parents.
  const bool is_lazy = std::exchange(call_.lazy, false);
  const bulk_spec<get_spec> gets = bulk_of(std::exchange(gets_, {}), {});
  parent_collector found(std::exchange(unread_, {}));
  co_await run_bulk_get(call_, gets, found);
  call_.lazy = is_lazy;
  for (const auto& [position, parent] : std::exchange(waiting_, {})) {
    if (!*parent) continue;
    sink.accept(
        {.slot = position, .source = 1, .entity = read_.parent, .stored = value_reader(**parent)});
  }
  constexpr std::size_t most_kept_by_lazy_range = 10'000;
  if (is_lazy && parents_.size() > most_kept_by_lazy_range) parents_.clear();
}

}  // namespace monotable::detail
