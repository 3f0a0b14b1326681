#pragma once

// The one function that turns an item from one version into another. Reads, writes, streams,
// exports and backfills all use it.

#include <set>
#include <string>

#include "versions/version_tree.hpp"

namespace monotable::detail {

struct conversion_terms {
  /// The result is only to be read, so it needs no mark and no keys of earlier versions.
  bool is_view = false;
  /// Key-only fields stay in their stand-in attributes, and the view gets no keys.
  bool keeps_stand_ins = false;
  /// As in `crossing_terms`.
  bool skips_faults = false;
  std::span<const field_fill* const> refills{};
  bool keeps_constants = false;
  /// Where a value changes in place, the revision rises, so that a value that was read earlier
  /// cannot be written back.
  bool raises_revision = false;
  /// The item's fields have changed since its keys were made, so even guessed keys are made again.
  bool renews_keys = false;
  /// The version in which the item is stored, where `stored` is a view of it. New fields that it
  /// was given on its way there are not given again.
  const entity_version* stored_in = nullptr;
  /// For a view: the table's version. If the view's is ahead of it, fields that the table has yet
  /// to drop stay in the view, so that a write brings them back.
  const entity_version* of_table = nullptr;
};

/// The item with the fields, keys and mark of `to`. Attributes that `to` does not know stay as they
/// are, so that the way back finds them. Throws, naming the field, if a value would not be kept.
item convert_item(item stored, const entity_version& from, const entity_version& to,
                  const conversion_terms& terms = {});

/// The key attributes that are listed as `inferred`, and that a conversion has no reason to touch.
std::vector<std::string_view> guesses_left_alone(const entity_version& from,
                                                 const entity_version& to);

/// The encrypted fields that an item of this version may hold.
std::vector<const field_model*> encrypted_fields_in(const entity_version& version);

/// Adds one to the revision that the field holds in the item.
void raise_revision(const field_spec& revision, item& stored);

/// The attributes whose values decide what the conversion gives, and which claims the item has on
/// either side.
std::set<std::string> conversion_inputs(const entity_version& from, const entity_version& to);

}  // namespace monotable::detail
