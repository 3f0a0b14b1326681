#pragma once

// The item that lies in a table while a restore or copy into it is not finished.

#include <optional>
#include <string>

#include "monotable/table.hpp"
#include "schema/item_reading.hpp"

namespace monotable::detail {

/// The name of the mark of a restore of the whole table, or of one tenant.
std::string restore_mark_name(const std::optional<std::string>& tenant);
/// Whether it is either kind of mark.
bool is_restore_mark(const table& home, const value_reader& stored);

/// For a command that finds a mark in the table that it reads from.
[[noreturn]] void fail_as_half_restored();

}  // namespace monotable::detail
