#pragma once

// Carries the erasure of a parent, or a change of a field that is copied, to all of its children.
// An index may lag, so the work is finished only when the parent's ledger says so.

#include <span>

#include "monotable/detail/request/delivery.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"
#include "request/write_plan.hpp"

namespace monotable::detail {

/// Does the work that a note stands for, and then deletes the note. False if some is left, as the
/// call may change no more children or cannot find them.
task<bool> finish_work(session& call, work_note note);

/// The same for writes that have been made. A failure here is not theirs, so it only counts in the
/// call's `unsettled`.
task<> finish_work_of(session& call, std::span<const write_plan> plans);

/// Finishes the work of all of a table's notes, however much it is. The sink counts the notes.
/// Throws `incomplete` if some work is left.
task<> run_settle(session& call, const table& home, result_sink& sink);

}  // namespace monotable::detail
