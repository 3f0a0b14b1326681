#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <set>

#include "monotable/faults.hpp"
#include "monotable/timestamp.hpp"
#include "transport/lagging_copy.hpp"

namespace monotable::detail {

/// Stands before a local engine, and does to its requests what DynamoDB may. It takes them one at a
/// time, from any thread.
class faulty_engine {
 public:
  /// It borrows the engine. Items expire by `clock`.
  faulty_engine(local_engine& engine, const fault_mode& mode, std::function<timestamp()> clock);

  /// `target` is the value of the `x-amz-target` header. Throws if the engine does not answer.
  engine_reply answer(std::string_view target, const std::string& body);

 private:
  struct request {
    std::string_view target, operation;
    const std::string& body;
    json_document json;
  };

  bool happens(double chance);
  std::size_t up_to(std::size_t most);
  std::optional<engine_reply> refusal_of(const request& asked);
  engine_reply answer_page(const request& asked);
  engine_reply answer_batch(const request& asked);
  /// Sends it to the engine, or if it is to be stale, to the copy.
  engine_reply pass_on(const request& asked);
  void note_writes(const request& asked);
  bool is_stale(const request& asked);
  void sweep_expired(const std::string& table_name);

  fault_mode mode_;
  std::function<timestamp()> clock_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  engine_line line_;
  lagging_copy copy_;
  std::size_t count_ = 0;
  /// The hashes of the requests that have just failed. Their next attempts pass.
  std::set<std::size_t> failed_;
  /// For each table that has been written to, where its next sweep starts.
  std::map<std::string, std::string> sweep_starts_;
};

}  // namespace monotable::detail
