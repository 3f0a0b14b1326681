#pragma once

#include <array>
#include <cstddef>

#include "monotable/schema/schema_rules.hpp"
#include "monotable/typed/command.hpp"
#include "monotable/typed/entity.hpp"
#include "monotable/typed/sinks.hpp"

namespace monotable {

/// A table and all of its entities. It borrows them.
template <std::size_t Count>
struct table_schema {
  const table* home;
  std::array<detail::entity_spec, Count> entities;
};

/// Checks each entity, and that no two can have the same primary key.
template <class... Structs>
constexpr table_schema<sizeof...(Structs)> schema(const table& home,
                                                  const entity_declaration<Structs>&... entities) {
  const table_schema<sizeof...(Structs)> whole{&home, {entities.spec()...}};
  for (std::size_t count = 1; count <= whole.entities.size(); ++count) {
    detail::check_entity(whole.entities[count - 1]);
    detail::check_newest_entity(home, std::span(whole.entities).first(count));
  }
  return whole;
}

class table_command
    : public detail::command_base<table_command, detail::table_spec, detail::void_sink> {
 public:
  using command_base::command_base;
};

/// Creates the table, billed on demand, and waits until it can be used. A table that exists with
/// the same keys and indexes is left as it is; any other fails with `table_exists`.
inline table_command create_table(const table& home) {
  return table_command({&home, true, home.expiry_attribute(), {}});
}

template <std::size_t Count>
table_command create_table(const table_schema<Count>& whole) {
  return table_command(
      {whole.home, true, detail::expiry_attribute_of(*whole.home, whole.entities), {}});
}

/// Deletes the table and all of its items, and waits until it is gone.
inline table_command delete_table(const table& home) {
  return table_command({&home, false, {}, {}});
}

}  // namespace monotable
