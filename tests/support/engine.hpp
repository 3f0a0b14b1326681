#pragma once

#include <atomic>
#include <optional>

#include "support/checks.hpp"

/// The seed in MONOTABLE_TEST_FAULTS, or 0 if the tests do not run under the fault mode.
std::size_t fault_seed();
/// For a number of requests, which any fault raises.
testing::Matcher<std::size_t> without_faults(const testing::Matcher<std::size_t>& expected);

/// A fresh table on the local engine, or on the server in MONOTABLE_TEST_ENDPOINT.
class engine_test : public testing::Test {
 protected:
  explicit engine_test(const mt::table& used) : home(used) {}

  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static bool is_local_engine();
  /// For another client of the same table.
  [[nodiscard]] mt::client_options options() const { return options_; }
  [[nodiscard]] const mt::client& db() const { return db_.value(); }

  template <class Command>
  auto attempt(const Command& command) {
    used = {};
    return db().run(command, used);
  }
  template <class Command>
  auto run(const Command& command) {
    return attempt(command).value();
  }

  /// An item as it is stored; empty if there is none.
  mt::item stored(const mt::value& partition, const mt::value& sort = {});
  /// Every item, in no order.
  std::vector<mt::item> all_stored();
  /// Changes an item behind the library's back.
  void tamper(const mt::value& partition, const mt::value& sort,
              const mt::update_expression& changes);
  void pass(std::chrono::milliseconds time) { now = now.load() + time; }

  const mt::table& home;
  /// What the last `run` or `attempt` cost.
  mt::usage used;
  /// The client's clock.
  std::atomic<mt::timestamp> now = at("2027-01-02T03:04:05Z");

 private:
  [[nodiscard]] mt::item key_of(const mt::value& partition, const mt::value& sort) const;

  mt::client_options options_;
  std::optional<mt::client> db_;
};

/// `using Name = on_table<table>;` names a suite.
template <const mt::table& Table>
struct on_table : engine_test {
  on_table() : engine_test(Table) {}
};
