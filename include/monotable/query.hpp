#pragma once

// The functions that make queries and scans. Their methods are in read_commands.hpp.

#include "monotable/detail/typed/read_target.hpp"

namespace monotable {

/// Makes a `query_command` that reads one entity's items in a partition of the table or of an
/// index: `query<orders, gsi1>("open")`. `parts` is the fields of the partition key's template, and
/// then any leading fields of the sort key's, which must match whole. The result is a `page` of the
/// entity's values.
///
/// Errors: it does not compile if the entity is not in the index, or if a part is missing, surplus
/// or of the wrong type. `read_base` lists the errors of running it.
///
/// Cost: it takes a Query request for each page, and for each shard of a sharded key. It reads only
/// the range that was asked for, including any items of other entities that lie in it.
template <const auto& Entity, const secondary_index& Index = detail::the_table, class... Parts>
auto query(const Parts&... parts) {
  return detail::read_target<Index, Entity>::query(parts...);
}

/// Makes a `query_command` that reads several entities that share a partition:
/// `collection<customers, orders>("c1")`. To read an index, name it after the entities. `parts` is
/// as for `query`, and the result is a `page` of variants in key order.
///
/// Errors: these are as for `query`. Entities of different tables do not compile, and entities that
/// `parts` puts in different partitions give `invalid_command`.
///
/// Cost: it is one query over a range that covers all the entities, so it also pays for any other
/// items that lie between them.
template <const auto&... EntitiesAndIndex, class... Parts>
auto collection(const Parts&... parts) {
  return detail::target_for<EntitiesAndIndex...>::query(parts...);
}

/// Makes a `scan_command` that reads all the items of one or more entities, in no particular order.
/// To read an index, name it after the entities. The result is a `page` of values, or of variants
/// for several entities.
///
/// Errors: it does not compile if an entity is not in the index, or is in another table than the
/// rest. `scan_command` lists the errors of running it.
///
/// Cost: it reads and pays for the whole table or index, other entities' items included.
template <const auto&... EntitiesAndIndex>
auto scan() {
  return detail::target_for<EntitiesAndIndex...>::scan();
}

/// This only explains that a command takes an entity's declaration, and not its struct.
template <class T, class... Arguments>
auto query(const Arguments&... /*arguments*/) {
  detail::refuse_struct_for_entity<T>();
}

}  // namespace monotable
