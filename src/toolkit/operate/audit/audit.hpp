#pragma once

#include <functional>

#include "toolkit/operate/rewrite/table_sweep.hpp"
#include "versions/schema_record.hpp"

namespace monotable::toolkit::operate {

struct finding {
  enum class kind : std::uint8_t {
    missing_key,
    stale_key,
    missing_claim,
    stray_claim,
    unknown_claim,
    duplicate_value,
    missing_reference,
    orphan,
    wrong_count,
    unsettled,
    no_entity,
    other_version,
    undecodable,
    unused_attribute,
    near_size_limit,
    not_repaired,
  };

  kind what;
  /// Null for a claim, and for an item of no entity.
  const entity_model* entity;
  item key;
  std::string detail;
  /// Whether a repair with the audit's options puts it right.
  bool is_mendable = false;
};

struct audit_options {
  /// The table's schema record, which counts where the entities are older. Null if there is none.
  std::shared_ptr<const schema_record> record{};
  sweep_limits limits{};
  /// Mends keys, claims, counts and copies.
  bool repairs = false;
  /// What a repair deletes besides.
  std::vector<std::string> removed_attributes{};
  bool deletes_no_entity = false;
  bool deletes_undecodable = false;
  bool deletes_unknown_claims = false;
  bool deletes_orphans = false;
  /// If it is set, only the items that pass are checked. Their parents and children must pass too.
  std::function<bool(const item&)> covers{};
  std::function<void(const finding&)> on_finding{};
  std::function<void(std::size_t scanned, const usage&)> on_progress{};
};

struct audit_totals {
  std::size_t scanned = 0;
  std::size_t rewritten = 0;
  /// The parents whose counts could not be checked, as their children never stopped changing.
  std::size_t busy_parents = 0;
  usage used{};
};

/// Checks every item, while others write. It takes no lease. Its memory is constant, apart from
/// some for each parent whose children lie in other partitions, and for numbered children.
task<audit_totals> audit_table(session& call, const table& home, entity_list entities,
                               const audit_options& options);

}  // namespace monotable::toolkit::operate
