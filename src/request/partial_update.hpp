#pragma once

#include "request/field_changes.hpp"
#include "request/write_plan.hpp"

namespace monotable::detail {

/// Plans an UpdateItem that carries out `changes` and keeps every key and claim in step. With
/// `may_create`, it writes all that a new item needs. Returns false, having changed nothing, if the
/// item must be read first.
bool plan_partial_update(const write_subject& subject, const field_changes& changes,
                         bool may_create, expectation& expected, write_plan& plan);

/// A field's plain value in `evaluated`, or its default. Throws if it does not fit the field.
value settled_value(const field_model& field, const item& evaluated);

}  // namespace monotable::detail
