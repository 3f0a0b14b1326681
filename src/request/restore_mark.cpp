#include "request/restore_mark.hpp"

#include "monotable/detail/schema/entity_rules.hpp"
#include "request/item_key.hpp"
#include "request/tenancy.hpp"
#include "value/text.hpp"

namespace monotable::detail {

std::string restore_mark_name(const std::optional<std::string>& tenant) {
  return concat(tenant ? bookkeeping_prefix(*tenant) : std::string(reserved_prefix), "restore");
}

bool is_restore_mark(const table& home, const value_reader& stored) {
  if (!is_bookkeeping(home, stored)) return false;
  return partition_bytes(home, stored).ends_with(restore_mark_name({}));
}

void fail_as_half_restored() {
  fail(errc::incomplete,
       "a restore or copy into the source was not finished, so items are missing; run that again "
       "first");
}

}  // namespace monotable::detail
