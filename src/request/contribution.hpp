#pragma once

// What a child adds to its parents' ledgers. It depends only on the stored child and its version,
// so every write, and every migration, takes away what the item added before and adds what it does
// afterwards.

#include <map>
#include <optional>
#include <string>

#include "versions/version_tree.hpp"

namespace monotable::detail {

/// Amounts by the name of a ledger's entry.
using ledger_amounts = std::map<std::string, decimal>;

struct contribution {
  const link_model* link;
  const lineage* parent;
  /// The parent's primary key.
  item key;
  ledger_amounts amounts;
};

/// The primary key of the parent that plain fields name through `by`, which are in the order of its
/// key fields. Nothing if one of them is absent.
std::optional<item> parent_key(field_list by, const entity_model& parent, const item& fields);

/// The same for a stored item of a recorded entity.
std::optional<item> parent_key(const table_version& table, const entity_model& child,
                               const link_model& link, const item& stored);

/// Nothing if the item has no parent by this link. Throws if it cannot be read.
std::optional<contribution> contribution_of(const table_version& table, const entity_model& child,
                                            const link_model& link, const item& stored);

/// One for each parent of a stored item. A link whose fields cannot be read has none, so that such
/// an item can still be erased.
std::vector<contribution> readable_contributions(const table_version& table,
                                                 const entity_model& child, const item& stored);

/// The parent's field that a copy or a sequence follows.
const field_model& source_of_kept(const field_model& kept, const entity_model& parent);

/// The plain values that the link's copies are to have, in their order. `stored` is the parent, in
/// the version of `parent`.
list values_to_copy(const link_model& link, const entity_model& parent, const item& stored);

/// A link to an entity, in one version of the table.
struct child_link {
  const lineage& entity;
  const entity_model& child;
  const link_model& link;
};

/// Throws if the children could not have these values as their copies, in their keys.
void check_fit_keys(const child_link& children, const list& copied);

std::vector<child_link> links_to(const table_version& table, const entity_model& parent);

/// Whether by the parent's ledger some children hold other copies than its fields give.
bool has_stale_copies(const child_link& children, const entity_model& parent, const item& stored);

}  // namespace monotable::detail
