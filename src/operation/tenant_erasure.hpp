#pragma once

#include "monotable/detail/request/command_spec.hpp"
#include "monotable/detail/request/delivery.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"
#include "request/tenancy.hpp"
#include "versions/schema_record.hpp"

namespace monotable::detail {

/// A filter that also knows the entities which only the table's record has. `record` may be null.
tenant_filter filter_for_tenant(const table& home, std::vector<const entity_model*> entities,
                                const schema_record* record, std::string tenant);

task<> run_tenant_erasure(session& call, const tenant_erasure_spec& erasure, result_sink& sink);

}  // namespace monotable::detail
