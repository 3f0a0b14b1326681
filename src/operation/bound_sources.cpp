#include "operation/bound_sources.hpp"

#include <algorithm>

namespace monotable::detail {

bound_sources::bound_sources(session& call, const read_spec& spec) : spec_(spec), leases_(call) {
  for (const read_spec::source& source : spec.sources) leases_.add(source.entity);
}

std::optional<error> bound_sources::obstacle() const {
  for (const read_spec::source& source : spec_.sources) {
    const entity_binding* binding = leases_.binding_of(source.entity);
    if (binding == nullptr) continue;
    if (std::optional<error> reason = binding->obstacle_to_query(spec_.index)) return reason;
    if (std::optional<error> reason = binding->obstacle_to_test(source.filter)) return reason;
  }
  return std::nullopt;
}

void bound_sources::take_bindings() {
  bindings_.clear();
  for (const read_spec::source& source : spec_.sources)
    bindings_.push_back(leases_.binding_of(source.entity));
}

task<bool> bound_sources::follow() {
  co_await leases_.renew();
  if (generation_ == leases_.generation()) co_return false;
  if (obstacle()) co_await leases_.read_again();
  if (const std::optional<error> reason = obstacle()) fail(*reason);
  generation_ = leases_.generation();
  take_bindings();
  co_return true;
}

task<> bound_sources::renew() {
  co_await leases_.renew();
  take_bindings();
}

bool bound_sources::need_conversion() const {
  return std::ranges::any_of(bindings_, [](const entity_binding* binding) {
    return binding != nullptr && !binding->reads_directly();
  });
}

std::size_t bound_sources::key_version() const {
  std::size_t latest = 0;
  for (const entity_binding* binding : bindings_) {
    if (binding != nullptr) latest = std::max(latest, binding->key_version(spec_.index));
  }
  return latest;
}

}  // namespace monotable::detail
