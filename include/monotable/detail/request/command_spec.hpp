#pragma once

// Commands with their types erased: all that the library needs to run them.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "monotable/detail/schema/entity_handle.hpp"
#include "monotable/detail/schema/record.hpp"
#include "monotable/format.hpp"
#include "monotable/key_condition.hpp"
#include "monotable/table.hpp"
#include "monotable/update_expression.hpp"

namespace monotable::detail {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
/// The special members of these structs are compiled once, in the library.
#define MONOTABLE_COMPILED_VALUE(type) \
  type();                              \
  type(const type&);                   \
  type(type&&) noexcept;               \
  type& operator=(const type&);        \
  type& operator=(type&&) noexcept;    \
  ~type()
// NOLINTEND(bugprone-macro-parentheses)

struct raw_parameter {
  std::string name;
  std::string json;
};
using raw_parameters = std::vector<raw_parameter>;

/// One item. With an entity, `parts` are its key fields in order; without, `key` is its key.
struct item_address {
  MONOTABLE_COMPILED_VALUE(item_address);
  item_address(const entity_model* of, list key_parts);
  item_address(const table& in, item key_attributes);

  const table* home = nullptr;
  const entity_model* entity = nullptr;
  list parts;
  item key;
};

/// `values` are in the order of the entity's identity.
item_address address_by_identity(const entity_model* entity, list values);

struct get_spec {
  MONOTABLE_COMPILED_VALUE(get_spec);

  item_address address;
  /// Finds the item by a unique field and its scope, given here, instead of by its key.
  item unique_fields;
  bool consistent = false;
  /// Zero if it is not to come from the cache.
  std::chrono::milliseconds max_age{};
  std::vector<path> chosen;
  raw_parameters parameters;
};

enum class write_kind : std::uint8_t {
  create,
  put,
  replace,
  modify,
  update,
  upsert,
  move,
  erase,
  check,
  /// Changes an item as it is stored, for a migration or a repair.
  rewrite,
};
enum class returning : std::uint8_t { nothing, stored, old };

/// Where a whole value comes from. A file's rows may have numbers that their sequences have passed,
/// and an export's may be children that a link with `keep` has let outlive their parents.
enum class write_origin : std::uint8_t { caller, file, exported_table };

struct exactly_once_spec {
  bool wanted = false;
  /// The caller's own, which makes a receipt item.
  std::optional<std::string> key;
};

struct delivery;
struct rewrite_spec;

struct write_spec {
  MONOTABLE_COMPILED_VALUE(write_spec);

  write_kind kind = write_kind::put;
  /// With no entity, a put has its whole item in `address.key`.
  item_address address;
  /// The value to write or erase; it gives the key.
  std::shared_ptr<const record> whole;
  /// For `modify`: makes the new value from the stored item.
  std::function<std::shared_ptr<const record>(const delivery&)> edit;
  /// For `rewrite`, which borrows it. With none, the item is brought to the table's version.
  const rewrite_spec* rewrite = nullptr;
  /// With an entity's create or put: changes to the stored attributes of the item that `whole`
  /// makes.
  update_expression changes;
  condition when;
  returning returns = returning::nothing;
  /// For an import: a new item takes the value's own times and revision, and a put goes on from
  /// whatever revision is stored.
  bool restores = false;
  write_origin origin = write_origin::caller;
  /// For an erase: a missing item is an error.
  bool must_exist = false;
  /// Whether some of `changes` come from a merge patch.
  bool is_patched = false;
  /// What was found wrong while the command was made, which running it reports.
  std::optional<error> fault;
  exactly_once_spec once;
  raw_parameters parameters;
};

write_spec write_of(write_kind kind, returning returns, item_address address,
                    std::shared_ptr<const record> whole = {});

/// Adds the actions of an RFC 7396 merge patch to an entity's update, or else gives it a fault. If
/// `allowed` is not empty, the patch may change only those fields.
void add_merge_patch(write_spec& update, std::string_view json,
                     std::span<const std::string_view> allowed);

/// What a write returns as one of several: a whole value is known without asking for it.
returning returning_in_group(const write_spec& write);

struct part_bound {
  value limit;
  bool inclusive = true;
};

/// A query or a scan.
struct read_spec {
  MONOTABLE_COMPILED_VALUE(read_spec);

  struct source {
    const entity_model* entity = nullptr;
    condition filter;
    /// No bound applies to its item, which does not count toward the limit.
    bool is_head = false;
    /// The time field that the bounds are meant for, if the key has only a cut form of it. The key
    /// then selects whole periods, and a filter applies the bounds.
    std::string_view cut_field{};
  };
  /// A query that reads one partition after another, each for a year, month, date or hour.
  struct bucket_walk {
    format bucket;
    /// The place in `parts` that stands for the bucket.
    std::size_t position;
    /// Whether it can do without an upper bound.
    bool ends_now;
  };

  bool is_scan = false;
  const table* home = nullptr;
  /// Empty for the table itself.
  std::string_view index;
  /// An untyped read has one source, with no entity.
  std::vector<source> sources;

  /// The partition key's parts, and leading parts of the sort key.
  list parts;
  /// These bound the next part.
  std::optional<part_bound> lower, upper;
  std::optional<value> prefix;
  std::optional<bucket_walk> walk;
  key_condition untyped_key;

  std::size_t segment = 0;
  std::size_t segments = 1;
  /// Reads all the segments at once, instead of just `segment`.
  bool parallel = false;

  std::optional<std::size_t> limit;
  std::size_t page_budget = 100;
  /// In a read with no limit, the most items that one request is to read.
  std::optional<std::size_t> page_size;
  /// Whether it has no budget, and ends with the first page that has a match. Going on by its
  /// cursor then reads lazily, with nothing kept between the calls.
  bool ends_at_first_match = false;
  /// Whether its own order is against the sort key's. `reverse` is against its own.
  bool starts_at_end = false;
  bool reverse = false;
  bool consistent = false;
  bool follow = false;
  bool count_only = false;
  /// Reads only what tells an item's key, entity and expiry, and what the filter tests.
  bool keys_only = false;
  bool with_expired = false;
  /// Delivers each item as the table has it, even if it is of another version than its entity.
  bool as_stored = false;
  bool lists_undecodable = false;
  std::vector<path> chosen;
  std::string cursor;
  bool before_cursor = false;
  /// Unless it is null, each item's parent by this link is read too. It is delivered later, with
  /// the item's position as its slot, and 1 as its source.
  const entity_model* parent = nullptr;
  std::string parent_link;
  raw_parameters parameters;
};

read_spec read_of(std::initializer_list<const entity_model*> entities, std::string_view index,
                  bool is_scan, list parts);

struct pattern_spec;
struct pattern_route;
/// A pattern's command. `values` are those of its `by` fields, in that order.
get_spec get_along(const pattern_spec& pattern, const pattern_route& route,
                   const entity_model* entity, list values);
read_spec query_along(const pattern_spec& pattern, const pattern_route& route,
                      std::span<const entity_model* const> entities, list values);

void add_filter(read_spec& read, std::size_t source, const condition& test);

/// Makes the result of a command that was listed at run time, from its item or from null.
using member_reader = std::any (*)(const delivery* found);

struct transact_get_spec {
  std::vector<get_spec> gets;
  raw_parameters parameters;
  std::vector<member_reader> readers;
};

struct transact_write_spec {
  std::vector<write_spec> writes;
  exactly_once_spec once;
  raw_parameters parameters;
  std::vector<member_reader> readers;
};

struct bulk_limits {
  std::size_t concurrency = 32;
  /// Zero for no budget.
  double units_per_second = 0;
};

/// Commands that are made one at a time, so that any amount fits in constant memory.
template <class Spec>
struct bulk_spec {
  /// Fills in the next command, or returns false at the end.
  using feed = std::function<bool(Spec&)>;

  /// Starts from the first command.
  std::function<feed()> open;
  /// Set when all the commands are on one entity.
  const entity_model* entity = nullptr;
  bulk_limits limits;
  bool consistent = false;
  bool returns_stored = false;
  raw_parameters parameters;
  std::vector<member_reader> readers;
};

bulk_spec<get_spec> bulk_of(std::vector<get_spec> gets, std::vector<member_reader> readers);
bulk_spec<write_spec> bulk_of(std::vector<write_spec> writes, std::vector<member_reader> readers);

/// An update or an erase of each item that a query or scan finds.
struct matching_write_spec {
  /// For errors and reports.
  std::string_view name;
  read_spec query;
  write_kind kind = write_kind::erase;
  update_expression changes{};
  bulk_limits limits{};
  raw_parameters parameters{};
};

struct settle_spec {
  const table* home = nullptr;
  raw_parameters parameters{};
};

struct tenant_erasure_spec {
  const table* home = nullptr;
  std::vector<entity_spec> entities{};
  std::string tenant{};
  bool only_counts = false;
  bulk_limits limits{};
  raw_parameters parameters{};
};

struct table_spec {
  const table* home = nullptr;
  bool create = true;
  std::string_view expiry_attribute;
  raw_parameters parameters;
  /// Those of a new table, where they are known.
  std::vector<entity_spec> entities{};
};

#undef MONOTABLE_COMPILED_VALUE

}  // namespace monotable::detail
