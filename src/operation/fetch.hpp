#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "operation/send.hpp"

namespace monotable::detail {

inline constexpr std::size_t max_batch_get_keys = 100;

struct wanted_item {
  const table* home;
  item key;
};

struct fetch_options {
  bool consistent = false;
  /// Empty for whole items. It must include the keys.
  std::vector<path> projection{};
  raw_parameters parameters{};
  /// Even one key goes in a BatchGetItem, which the parameters are meant for.
  bool always_batch = false;
};

struct fetched_items {
  std::vector<json_document> replies;
  /// In the order asked; they point into `replies`.
  std::vector<std::optional<value_reader>> items;
  /// Or they point into this, which other calls hold too.
  std::shared_ptr<const void> shared{};
};

/// Reads any number of items by key, in as few requests as DynamoDB allows. The arguments must
/// outlive the task.
task<fetched_items> fetch_items(session& call, std::span<const wanted_item> wanted,
                                const fetch_options& options);

/// The same for one item, by GetItem.
task<fetched_items> fetch_one(session& call, const wanted_item& wanted,
                              const fetch_options& options);

/// Writes a key and its projection, as members of an open object.
void write_get_members(json_writer& out, const item& key, const std::vector<path>& projection);

/// Paces the resending of what a batch left unprocessed.
class resend_schedule {
 public:
  /// How long to wait after a round; throws `throttled` after too many that achieved nothing.
  std::chrono::milliseconds after_round(carrier& world, bool made_progress);

 private:
  int idle_rounds_ = 0;
};

}  // namespace monotable::detail
