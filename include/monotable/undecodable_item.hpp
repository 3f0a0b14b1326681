#pragma once

// An item that a read has passed over, as it does not fit its entity.

#include "monotable/error.hpp"
#include "monotable/value.hpp"

namespace monotable {

/// An item that a read found but could not turn into its entity's struct.
struct undecodable_item {
  /// Its primary key, as `get_item` takes it.
  item key;
  /// A `decode_failed`, which names the field.
  monotable::error error;
};

}  // namespace monotable
