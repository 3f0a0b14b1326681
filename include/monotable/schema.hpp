#pragma once

// A table together with its entities, and the commands that create and delete tables.

#include <cstddef>

#include "monotable/command.hpp"
#include "monotable/detail/schema/link_rules.hpp"
#include "monotable/detail/schema/schema_rules.hpp"
#include "monotable/detail/schema/tenant_rules.hpp"
#include "monotable/detail/typed/sinks.hpp"
#include "monotable/entity.hpp"

namespace monotable {

/// A table, all of its entities and its access patterns. `schema` makes it.
///
/// Lifetime: it borrows the declarations, which must outlive it.
template <std::size_t Count>
struct table_schema {
  /// The table that the entities are stored in.
  const table* home;
  /// The entities and the patterns, in the library's internal form.
  detail::bounded_list<detail::entity_spec, Count + 1> entities{};
  detail::bounded_list<detail::pattern_spec, Count + 1> patterns{};

  /// These check one more declaration against the earlier ones, and list it. They are for `schema`.
  constexpr void add(const detail::entity_spec& entity) {
    detail::check_entity(entity);
    detail::check_tenancy(entity);
    entities.push_back(entity);
    detail::check_newest_entity(*home, entities);
  }

  constexpr void add(const detail::pattern_spec& pattern) {
    detail::check_pattern(pattern);
    for (const detail::entity_spec& member : pattern.members) {
      bool is_listed = false;
      for (const detail::entity_spec& entity : entities)
        is_listed = is_listed || entity.name == member.name;
      detail::require(is_listed, member.name, "list a pattern after its entities");
    }
    for (const detail::pattern_spec& other : patterns)
      detail::require(other.name != pattern.name, pattern.name, "two patterns have the same name");
    patterns.push_back(pattern);
  }
};

/// Gathers a table's entities, and then its patterns. It checks each of them, that their links
/// fit, and that no two entities can have the same primary key, unless both declare `shares_keys`.
///
/// Errors: a schema that breaks a rule does not compile when it is constexpr, and the compiler
/// quotes the rule. Otherwise it throws `monotable::exception` with `invalid_schema`.
template <class... Declarations>
constexpr table_schema<sizeof...(Declarations)> schema(const table& home,
                                                       const Declarations&... declarations) {
  table_schema<sizeof...(Declarations)> whole{&home};
  (whole.add(detail::spec_of(declarations)), ...);
  detail::check_relationships(whole.entities);
  for (const detail::entity_spec& entity : whole.entities) {
    for (const detail::link_spec& link : entity.links) {
      detail::check_route_to_children(whole.entities, entity, link);
      detail::check_tenant_link(whole.entities, entity, link);
    }
  }
  return whole;
}

/// A command that creates or deletes a table, and waits for that to finish. Its result is `void`.
///
/// Errors: it gives `deadline_exceeded` if the table has not settled after about ten minutes.
///
/// Cost: after its own request, it polls with DescribeTable, at intervals that grow to a second. It
/// takes no capacity units.
///
/// Lifetime: it borrows the table's declaration, which must outlive it.
class table_command : public command_base<table_command, detail::table_spec, detail::void_sink> {
 public:
  using command_base::command_base;
};

/// Makes a command that creates the table, billed on demand, waits until it can be used, and turns
/// on its time to live if it declares one. A table that exists already and matches the declaration
/// is kept, with its items.
///
/// Errors: it gives `table_exists` if a table of that name does not match, or is still being
/// deleted. On the local engine, an index with a multi-attribute key gives `invalid_schema`.
inline table_command create_table(const table& home) {
  return table_command({&home, true, home.expiry_attribute(), {}});
}

/// Does the same for a schema's table. If the table names no time to live, it is taken from the
/// entities' `ttl` fields. If the schema has links or encrypted fields and the table is empty, it
/// also publishes the schema, as those depend on the table's record of it.
template <std::size_t Count>
table_command create_table(const table_schema<Count>& whole) {
  return table_command({whole.home,
                        true,
                        detail::expiry_attribute_of(*whole.home, whole.entities),
                        {},
                        {whole.entities.begin(), whole.entities.end()}});
}

/// What `settle` makes. Its result is the number of items whose work it finished.
class settle_command
    : public command_base<settle_command, detail::settle_spec, detail::count_sink> {
 public:
  using command_base::command_base;
};

/// Makes a command that finishes every cascade, clear and copy that other calls have left undone,
/// after a crash or beyond `client_options::max_fan_out`. It is safe to run at any time.
///
/// Errors: it gives `incomplete` if some work cannot be finished.
///
/// Cost: it takes 16 queries, and then what the work does.
inline settle_command settle(const table& home) { return settle_command({&home}); }

/// What `erase_tenant` makes. Its result is the number of stored items that it erased, the
/// library's own included.
class erase_tenant_command
    : public command_base<erase_tenant_command, detail::tenant_erasure_spec, detail::count_sink> {
 public:
  using command_base::command_base;
};

/// Makes a command that erases all that the table holds of one tenant: its items, expired ones
/// too, and their claims and receipts. Stop the tenant's writers first. It is not atomic, and
/// running it again finishes it.
///
/// Errors: it gives `invalid_command` if the table declares no tenant, `index_not_ready` while a
/// migration is under way, and `contention` if new items keep coming.
///
/// Cost: it scans the whole table twice, and takes a write for each item.
template <std::size_t Count>
erase_tenant_command erase_tenant(const table_schema<Count>& whole, std::string tenant) {
  return erase_tenant_command(
      {whole.home, {whole.entities.begin(), whole.entities.end()}, std::move(tenant)});
}

/// Makes a command that deletes the table and all of its items, and waits until it is gone.
///
/// Errors: it gives `table_not_found` if there is no such table.
inline table_command delete_table(const table& home) {
  return table_command({&home, false, {}, {}});
}

}  // namespace monotable
