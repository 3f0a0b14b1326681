#include "toolkit/data/transfer/job.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace monotable::toolkit::data {

void job::pause_at(std::string_view stage, std::size_t items) {
  using clock = std::chrono::steady_clock;
  watch_(stage, items, used);
  if (units_per_second_ > 0) {
    const double units = used.read_units + used.write_units;
    const std::chrono::duration<double> owed((units - units_paid_for_) / units_per_second_);
    units_paid_for_ = units;
    const auto due = paid_until_ + std::chrono::ceil<clock::duration>(owed);
    // Nothing notifies this wait. It is a sleep that a stop cuts short.
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop_, due, [] { return false; });
    paid_until_ = std::max(due, clock::now());
  }
  if (is_stopping()) fail(errc::cancelled, "interrupted");
}

void read_all(const std::shared_ptr<runtime>& client, read_spec read, result_sink& sink,
              job& work) {
  if (work.units_per_second() > 0 && !read.limit) {
    // A full page costs 128 units at once. Small ones spread a small budget evenly.
    const auto items = static_cast<std::size_t>(
        std::clamp(work.units_per_second() * 2 / static_cast<double>(read.segments), 1.0, 1e5));
    read.page_size = items;
  }
  const auto reading =
      run_lazily(client, &read, sink, call_options(work.used).cancel_on(work.stop()));
  while (reading->advance()) work.pause_at("read", work.used.items_read);
}

void get_consistently(runtime& client, std::vector<get_spec> gets, job& work,
                      const std::function<void(const delivery&)>& take) {
  bulk_spec<get_spec> reads = bulk_of(std::move(gets), {});
  reads.consistent = true;
  function_sink sink(take);
  const auto failure = run(client, &reads, sink, work.used);
  if (!failure) return;
  fail(failure->unfinished().empty() ? *failure : failure->unfinished().front().error);
}

}  // namespace monotable::toolkit::data
