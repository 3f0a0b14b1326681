#pragma once

// What relationships add to the cost of a write.

#include "request/write_planner.hpp"
#include "toolkit/design/analysis/capacity.hpp"
#include "versions/schema_record.hpp"

namespace monotable::toolkit::design {

/// Completes the plans of sample writes with sample parents, and prices what that adds.
class link_pricer {
 public:
  /// It borrows the schema.
  explicit link_pricer(const schema_file& schema);

  /// Null if the schema has no links.
  [[nodiscard]] const entity_binding* binding_of(const entity_model& entity) const;
  /// Returns the planner's whole plan, and adds the reads and writes of parents to `write`.
  write_plan plan(write_planner& planner, write_usage& write) const;
  /// Adds the rewrites of the children that copy a field which `write` changes.
  void add_copying(const entity_model& parent, write_usage& write) const;

 private:
  [[nodiscard]] const entity_model* entity_with_key(const item& key) const;
  void add_parent_write(const entity_model& parent, const write_action& action,
                        write_usage& write) const;

  const schema_file& schema_;
  std::shared_ptr<const schema_record> record_;
};

}  // namespace monotable::toolkit::design
