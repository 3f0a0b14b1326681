#pragma once

#include <variant>

#include "monotable/detail/request/command_spec.hpp"
#include "monotable/detail/request/delivery.hpp"

namespace monotable::detail {

struct procedure;
struct stream_spec;

/// Any command, borrowed.
using command_ref =
    std::variant<const get_spec*, const write_spec*, const read_spec*, const transact_get_spec*,
                 const transact_write_spec*, const bulk_spec<get_spec>*,
                 const bulk_spec<write_spec>*, const matching_write_spec*, const settle_spec*,
                 const tenant_erasure_spec*, const table_spec*, const stream_spec*,
                 const procedure*>;

}  // namespace monotable::detail
