#include "transport/get_gatherer.hpp"

#include <algorithm>

#include "operation/shared_fetch.hpp"
#include "transport/loop_carrier.hpp"

namespace monotable::detail {

/// One shared request, with its retries. It has no deadline, as each get has its own.
class get_gatherer::batch final : public loop_carrier {
 public:
  batch(const service_access& access, event_loop& carrying, const shared_read& first)
      : loop_carrier(access, carrying, {}),
        session_(*this, access.operations, false),
        options_{.consistent = first.consistent} {}

  [[nodiscard]] bool has_room_for(const shared_read& read) const {
    return !reading_ && wanted_.size() < max_batch_get_keys &&
           wanted_.front().home == read.wanted->home && options_.consistent == read.consistent;
  }
  [[nodiscard]] bool is_shared_by(const shared_read& read) const {
    return read.outcome == outcome_;
  }
  /// A get holds the outcome for as long as it waits.
  [[nodiscard]] bool is_needed() const {
    return outcome_.use_count() > 1 && !(reading_ && reading_->done());
  }

  void add(shared_read& read) {
    read.outcome = outcome_;
    read.slot = wanted_.size();
    wanted_.push_back(*read.wanted);
  }

  void send_if_new() {
    if (reading_) return;
    if (wanted_.size() > 1) {
      reading_.emplace(read_for_all());
      return;
    }
    loop().release_shared([this](shared_read& read) {
      if (!is_shared_by(read)) return false;
      read.outcome.reset();
      return true;
    });
  }

  void note_attempt(std::string_view operation, const reply& answer,
                    std::string_view aws_type) override {
    if (!service().options.on_request) return;
    outcome_->attempts.push_back({operation, answer, std::string(aws_type)});
    outcome_->attempts.back().answer.body = nullptr;
  }

 private:
  task<> read_for_all() {
    try {
      outcome_->fetched = co_await fetch_items(session_, wanted_, options_);
    } catch (const exception& failure) {
      outcome_->failure = failure.error();
    } catch (const std::exception& failure) {
      outcome_->failure.emplace(errc::invalid_command, failure.what());
    }
    outcome_->used = session_.used;
    loop().release_shared([this](const shared_read& read) { return is_shared_by(read); });
  }

  session session_;
  fetch_options options_;
  std::vector<wanted_item> wanted_;
  std::shared_ptr<shared_outcome> outcome_ = std::make_shared<shared_outcome>();
  std::optional<task<>> reading_;
};

get_gatherer::get_gatherer(const service_access& service, event_loop& loop)
    : service_(service), loop_(loop) {}

get_gatherer::~get_gatherer() = default;

void get_gatherer::dispatch() {
  std::erase_if(batches_, [](const std::unique_ptr<batch>& one) { return !one->is_needed(); });
  loop_.release_shared([this](shared_read& read) {
    if (read.outcome) return false;
    auto open = std::ranges::find_if(
        batches_, [&read](const std::unique_ptr<batch>& one) { return one->has_room_for(read); });
    if (open == batches_.end())
      open = batches_.insert(open, std::make_unique<batch>(service_, loop_, read));
    (*open)->add(read);
    return false;
  });
  for (const std::unique_ptr<batch>& one : batches_) one->send_if_new();
}

}  // namespace monotable::detail
