#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "monotable/detail/request/command_spec.hpp"
#include "monotable/detail/request/delivery.hpp"
#include "operation/session.hpp"
#include "operation/task.hpp"
#include "schema/entity_model.hpp"

namespace monotable::detail {

/// Reads the parents of a query's items, each of them once.
class linked_parents {
 public:
  /// Throws unless the read's entity has that link to that parent. It borrows its arguments.
  linked_parents(session& call, const read_spec& read);

  /// Takes note of the item at this position of the result.
  void add(std::size_t position, const value_reader& child);
  /// Delivers the parents of the items that were added since the last call.
  task<> deliver(result_sink& sink);

 private:
  /// Empty until it has been read, and if it does not exist.
  using parent_item = std::optional<item>;

  session& call_;
  const read_spec& read_;
  /// In the order of the parent's key fields.
  std::vector<const field_model*> by_;
  std::map<std::string, parent_item> parents_;
  std::vector<std::pair<std::size_t, const parent_item*>> waiting_;
  std::vector<get_spec> gets_;
  /// Where the answer to each of those goes.
  std::vector<parent_item*> unread_;
};

}  // namespace monotable::detail
