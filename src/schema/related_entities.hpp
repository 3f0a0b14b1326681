#pragma once

#include <deque>
#include <span>
#include <vector>

#include "monotable/detail/schema/entity_spec.hpp"

namespace monotable::detail {

/// A table's entities, each of which is told what the others declare about it: a child learns what
/// its parents count, and a parent who its children are and what they take from it.
class related_entities {
 public:
  /// Throws if the entities break a rule together. It borrows all that they borrow.
  explicit related_entities(std::span<const entity_spec> declared);
  related_entities(const related_entities&) = delete;
  related_entities& operator=(const related_entities&) = delete;

  /// In the same order. They borrow from this object.
  [[nodiscard]] std::span<const entity_spec> specs() const { return specs_; }

 private:
  struct parts {
    std::vector<field_spec> fields;
    std::vector<link_spec> links;
    std::vector<inbound_link> inbound;
  };

  parts& parts_of(std::string_view entity);
  void relate(const entity_spec& child, link_spec& link);

  std::vector<entity_spec> specs_;
  std::vector<parts> parts_;
  std::deque<std::vector<tally_spec>> tallies_;
};

}  // namespace monotable::detail
