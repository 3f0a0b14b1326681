#pragma once

#include <any>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "monotable/detail/schema/entity_handle.hpp"
#include "monotable/detail/schema/record.hpp"
#include "monotable/undecodable_item.hpp"

namespace monotable::detail {

struct field_model;

/// One item on its way to a result. It borrows everything.
struct delivery {
  /// Which command of a batch or transaction it answers.
  std::size_t slot = 0;
  /// Which of a collection's entities it is.
  std::size_t source = 0;
  const entity_model* entity = nullptr;
  value_reader stored{};
  std::span<const field_model* const> chosen{};
  /// A write may give these two in place of `stored`: the value that was written, and its stamps,
  /// which are the field values that the library set.
  const record* written = nullptr;
  const item* stamps = nullptr;
  /// Why a stream's image has no form in the program's version, in which case `fill` throws this.
  const error* fault = nullptr;

  /// Gives `out` the fields of `stored`, or just the stamps.
  void fill(record_builder& out) const;
};

/// Builds a command's typed result.
class result_sink {
 public:
  result_sink() = default;
  result_sink(const result_sink&) = delete;
  result_sink& operator=(const result_sink&) = delete;
  virtual ~result_sink() = default;

  virtual void accept(const delivery& found) = 0;
  /// About this many more are coming.
  virtual void expect(std::size_t /*count*/) {}

  /// The result so far, for an error to carry.
  virtual std::any take_partial() { return {}; }

  /// Items matched or written, or keys answered.
  std::size_t count = 0;
  /// Items of other entities that a read passed over.
  std::size_t skipped = 0;
  std::string cursor, back_cursor;
  /// Whether the items were delivered in the opposite order to the one that the result must have.
  bool reversed = false;
  /// For a read that asks for them: the items that did not decode.
  std::vector<undecodable_item> undecodable;
};

class discarding_sink final : public result_sink {
 public:
  void accept(const delivery& /*found*/) override {}
};

}  // namespace monotable::detail
