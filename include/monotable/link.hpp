#pragma once

// The terms of a link from one entity to another. See docs/guides/relationships.md.

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace monotable {

/// What happens to the children of an item when it is erased.
enum class on_delete : std::uint8_t {
  /// The erase fails with `has_children`.
  refuse,
  /// They are erased too.
  cascade,
  /// They lose the optional fields of their link.
  clear,
  /// They stay as they are, and name a parent that is gone.
  keep,
};

/// The options of `entity_declaration::link`.
///
/// Lifetime: it borrows its list, so write it inside the call.
struct link_terms {
  /// The name of the parent's entity.
  std::string_view to{};
  /// The child's fields that hold the parent's key fields. Those that have a key field's name stand
  /// for it, and the others stand for the rest, in order.
  std::initializer_list<std::string_view> by{};
  monotable::on_delete on_delete = monotable::on_delete::refuse;
};

}  // namespace monotable
