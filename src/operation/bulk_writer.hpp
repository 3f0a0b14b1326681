#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <unordered_set>
#include <vector>

#include "monotable/detail/request/delivery.hpp"
#include "operation/bulk_pacer.hpp"
#include "operation/schema_leases.hpp"
#include "operation/write_group.hpp"
#include "request/batch_write.hpp"

namespace monotable::detail {

/// Takes writes one at a time, and keeps many requests in flight. Writes to one item keep their
/// order. The sink counts those that are done.
class bulk_writer {
 public:
  bulk_writer(session& call, const bulk_limits& limits, const raw_parameters& parameters,
              bool returns_stored, result_sink& sink);

  /// Whether something has failed that more writes would fail on too.
  [[nodiscard]] bool has_stopped() const { return stopped_; }
  /// Records that the input itself has failed, so that no more writes will come.
  void stop(error failure);

  /// Waits while there is no room. `spec` need only last until this is done, and so need `seen`,
  /// which is the item as it was just read, or null.
  task<> add(const write_spec& spec, const item* seen = nullptr);
  /// Throws `incomplete` unless every write was done. `has_more` says that input was left.
  task<> finish(bool has_more);

  /// Whether a write whose item is missing or fails its condition is passed over, uncounted.
  bool skips_unmet_conditions = false;
  /// Whether an erase that fails with `has_children` is tried again after all the other writes.
  bool postpones_parents = false;

 private:
  struct job {
    std::vector<std::size_t> items;
    task<> running;
  };

  struct postponed_erase {
    write_spec spec;
    std::size_t position;
    error failure;
  };

  task<> add_guarded(const write_spec& spec, std::size_t position, const item* seen);
  task<> start_group(write_group group);
  task<> flush_group();
  task<> flush();
  task<> finish_oldest();
  task<> finish_all_begun();
  task<> erase_postponed();
  /// Waits for room and budget. Returns why not, if the call is interrupted meanwhile.
  task<std::optional<error>> admit(const std::vector<std::size_t>& items, std::size_t units);
  task<> renew_leases();
  task<> send_batch(std::vector<batched_write>& writes);
  task<> send_one_by_one(std::vector<batched_write>& writes);
  task<> check_late_batch(const std::vector<batched_write>& writes, std::size_t generation);
  task<> write_batch(std::vector<batched_write> writes, std::optional<error> failure);
  task<> write_together(write_group group, std::optional<error> failure);
  task<> write_alone(write_planner& planner, std::size_t position);
  void record_failure(write_kind kind, const entity_model* entity, std::size_t position,
                      const error& failure);

  session& call_;
  bulk_pacer pacer_;
  schema_leases leases_;
  const raw_parameters& parameters_;
  bool returns_stored_;
  result_sink& sink_;

  std::size_t taken_ = 0;
  bool stopped_ = false;
  std::vector<batched_write> batch_;
  std::size_t batch_bytes_ = 0;
  write_group group_;
  /// The hashes of the items that are being written. If two items have the same hash, one waits for
  /// the other without need, which does no harm.
  std::unordered_multiset<std::size_t> in_flight_;
  std::vector<unfinished_command> unfinished_;
  std::vector<postponed_erase> postponed_;
  std::deque<job> jobs_;  // Last, as its tasks use the rest.
};

}  // namespace monotable::detail
