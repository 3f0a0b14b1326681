// Guarantee 16, on random histories: clients of several versions work while migrations go up and
// down, and every result is compared with a plain model.

#include "operation/operation.hpp"
#include "simulation/random_client.hpp"
#include "support/checks.hpp"
#include "toolkit/operate/migrate/migration_set.hpp"

namespace simulation {
namespace {

namespace operate = mt::toolkit::operate;

struct tally {
  std::size_t writes = 0, reads = 0, refusals = 0, requests = 0;
  std::size_t ups = 0, downs = 0, kills = 0, ended_early = 0;
};

/// The id of an item that no client writes, and the only one that a purge deletes.
const std::string debtor = "debtor";

struct killed {};
struct ended_early {};

/// Runs one history's migrations, while the clients work.
class history_run {
 public:
  history_run(const std::string& engine_url, std::uint32_t seed, omission left_out, tally& total)
      : world_(engine_url, seed, left_out),
        stage_{world_, "sim" + std::to_string(seed), random_history(world_, 2 + world_.pick(2))},
        migrations_(stage_.history.back().view()),
        total_(total) {
    for (const char* id : {"a", "b", "c", "d"}) stage_.slots.push_back({id});
    for (const schema_version& version : stage_.history) {
      for (const operate::known_migration& one : version.migrations) migrations_.add(one);
    }
  }
  history_run(const history_run&) = delete;
  history_run& operator=(const history_run&) = delete;
  ~history_run() {
    clients_.clear();
    static_cast<void>(world_.ask("DeleteTable", R"({"TableName":")" + stage_.table_name + "\"}"));
    total_.writes += stage_.writes;
    total_.reads += stage_.reads;
    total_.refusals += stage_.refusals;
    total_.requests += world_.requests;
  }

  void run() {
    create_table();
    for (int i = 0; i < 4; ++i) clients_.push_back(run_random_client(stage_));
    try {
      pass(std::chrono::seconds(40));
      for (std::size_t next = 1; next < stage_.history.size(); ++next) {
        if (!migrate_to(next)) break;
      }
      pass(std::chrono::seconds(40));
      check_table(std::nullopt);
    } catch (const ended_early&) {
      ++total_.ended_early;
    } catch (const violation& found) {
      throw violation(found.what() + (", after" + trail_));
    }
  }

 private:
  void step() {
    world_.step();
    for (detail::task<>& client : clients_) {
      if (client.done()) client.get();
    }
    if (stage_.was_told_of_damage) throw ended_early();
  }

  void pass(milliseconds span) {
    for (const milliseconds end = world_.time + span; world_.time < end;) step();
  }

  void execute(detail::command_ref command) {
    process runner(world_, stage_.table_name, true);
    detail::session call(runner, runner.settings, false);
    detail::discarding_sink nothing;
    detail::task<> running = start_operation(call, command, nothing);
    while (!running.done()) {
      step();
      if (kill_at_ && world_.time > *kill_at_) throw killed();
    }
    running.get();
  }

  auto executor() {
    return [this](const detail::procedure& work) { execute(&work); };
  }

  /// Half of the tables start as 0.1 left them, with no record.
  void create_table() {
    world_.has_faults = false;
    const schema_version& first = stage_.history.front();
    const detail::table_spec creation{first.file.home};
    execute(&creation);
    if (world_.one_in(2))
      static_cast<void>(operate::migration_set(first.view()).start_empty_table(executor()));
    const detail::write_spec debt =
        whole_write_of(first, detail::write_kind::create, debtor, {-1, "in debt", "eu"});
    execute(&debt);
    world_.has_faults = true;
  }

  enum class outcome : std::uint8_t { done, interrupted, has_duplicates };

  outcome attempt(const std::function<void(mt::migration_options)>& work, bool may_be_killed) {
    mt::migration_options options{.lease = std::chrono::seconds(16)};
    options.confirm = [](const auto&, const auto&) { return true; };
    options.on_start = [this](const std::string& name, const std::vector<std::string>& steps) {
      trail_ += " " + name + " (" + mt::toolkit::join(steps, "; ") + ")";
    };
    bool has_duplicates = false;
    options.on_fault = [&has_duplicates](const mt::item& key, const mt::error& fault) {
      has_duplicates = true;
      if (fault.code() != errc::unique_violation)
        throw violation(to_string(mt::value(key)) + " cannot be migrated: " + fault.message());
    };
    if (may_be_killed && world_.one_in(4))
      kill_at_ = world_.time + milliseconds(world_.pick(160'000));
    outcome came = outcome::done;
    try {
      work(options);
    } catch (const killed&) {
      ++total_.kills;
      came = outcome::interrupted;
    } catch (const mt::exception& failure) {
      const errc code = failure.error().code();
      if (!has_duplicates && code != errc::network_failed && code != errc::outcome_unknown &&
          code != errc::contention)
        throw violation("a migration failed with " + failure.error().message());
      came = has_duplicates ? outcome::has_duplicates : outcome::interrupted;
    }
    kill_at_.reset();
    return came;
  }

  [[nodiscard]] mt::migration_status::state state_of(const std::string& name) {
    world_.has_faults = false;
    const std::vector<mt::migration_status> all = migrations_.status(executor());
    world_.has_faults = true;
    return std::ranges::find(all, name, &mt::migration_status::name)->is;
  }

  outcome up(std::size_t next, const std::string& name, double percent) {
    const bool adds_extra = stage_.history[next].is.extras != stage_.history[next - 1].is.extras;
    const auto work = [&](mt::migration_options options) {
      options.up_to = name;
      options.canary_percent = percent;
      // New code may be deployed from the announcement on. A new field is safe from old code's puts
      // only once that has ended.
      options.on_progress = [&](const mt::migration_report&, std::string_view waiting_for) {
        if (waiting_for.contains("announcement") && !adds_extra) deploy(next);
      };
      static_cast<void>(migrations_.up(executor(), options));
      deploy(next);
    };
    return attempt(work, true);
  }

  void deploy(std::size_t version) {
    stage_.newest_deployable = std::max(stage_.newest_deployable, version);
  }

  /// False if two items share a value that the migration's start has as unique.
  bool down(std::size_t from, const std::string& name) {
    for (const std::string& extra : stage_.history[from].is.extras) {
      if (!stage_.history[from - 1].is.extras.contains(extra)) stage_.unchecked.insert(extra);
    }
    const auto work = [this](const mt::migration_options& options) {
      static_cast<void>(migrations_.down(executor(), options));
    };
    while (state_of(name) != mt::migration_status::state::pending) {
      if (attempt(work, true) == outcome::has_duplicates) return false;
    }
    ++total_.downs;
    return true;
  }

  /// Returns whether the table got there.
  bool migrate_to(std::size_t next) {
    const shape& before = stage_.history[next - 1].is;
    const shape& after = stage_.history[next].is;
    for (const std::string& extra : before.extras) {
      if (after.extras.contains(extra)) continue;
      stage_.unchecked.insert(extra);
      stage_.may_refuse = true;
    }
    if (before.key_prefix != after.key_prefix) stage_.may_refuse = true;

    for (const operate::known_migration& migration : stage_.history[next].migrations) {
      const bool is_first = &migration == &stage_.history[next].migrations.front();
      if (before.purges == after.purges && world_.one_in(3)) {
        up(next, migration.name, world_.one_in(2) ? 50 : 100);
        if (!down(next, migration.name)) return false;
        check_table(is_first ? next - 1 : next);
      }
      while (state_of(migration.name) != mt::migration_status::state::applied) {
        if (up(next, migration.name, 100) == outcome::has_duplicates) return false;
      }
      ++total_.ups;
      deploy(next);
      check_table(next);
    }
    return true;
  }

  /// With a version, the table has settled on it, and its keys and claims must be whole.
  void check_table(std::optional<std::size_t> version) const {
    const std::vector<mt::item> table = stage_.scan();
    const bool has_debtor = stage::item_of({debtor}, table) != nullptr;
    if (version && has_debtor != (stage_.history[*version].is.purges == 0))
      throw violation(has_debtor ? "a delete step missed an item" : "an item was lost");
    for (const slot& one : stage_.slots) {
      if (one.is_busy) continue;
      const mt::item* stored = stage::item_of(one, table);
      if (!stores(stored, one.present(), stage_.history, stage_.unchecked))
        throw violation("the item " + one.id + " has become " +
                        (stored != nullptr ? to_string(mt::value(*stored)) : "nothing"));
      if (version && stored != nullptr)
        check_rules(*stored, one.present().value(), stage_.history[*version].is, table);
    }
  }

  world world_;
  stage stage_;
  operate::migration_set migrations_;
  tally& total_;
  /// Each run of a migration so far, for the report of a violation.
  std::string trail_;
  std::optional<milliseconds> kill_at_;
  std::vector<detail::task<>> clients_;
};

class Histories : public testing::Test {
 protected:
  /// What went wrong in the history of this seed, or nothing.
  std::string violation_in(std::uint32_t seed, omission left_out) {
    try {
      history_run(engine_.endpoint(), seed, left_out, total).run();
    } catch (const violation& found) {
      return found.what();
    }
    return {};
  }

  /// Whether any of some histories goes wrong without this part of the protocol.
  bool is_missed(omission left_out) {
    for (std::uint32_t seed = 1; seed <= 400; ++seed) {
      const std::string found = violation_in(seed, left_out);
      if (found.empty()) continue;
      std::cout << "History " << seed << ": " << found << "\n";
      return true;
    }
    return false;
  }

  tally total;

 private:
  mt::client engine_ = mt::client::local().value();
};

TEST_F(Histories, KeepEveryWriteAndEveryIndex) {
  const std::size_t first = count_from("MONOTABLE_FIRST_HISTORY", 1);
  const std::size_t count = count_from("MONOTABLE_HISTORIES", 20);
  for (std::size_t seed = first; seed < first + count; ++seed)
    EXPECT_EQ(violation_in(seed, omission::none), "") << "in history " << seed;
  std::cout << count << " histories: " << total.writes << " writes, " << total.reads << " reads, "
            << total.refusals << " refusals, " << total.ups << " migrations up, " << total.downs
            << " down, " << total.kills << " kills, " << total.requests << " requests; "
            << total.ended_early << " ended early\n";
  EXPECT_GT(total.writes, count);
}

TEST_F(Histories, GoWrongWithoutTheAnnouncement) { EXPECT_TRUE(is_missed(omission::announcement)); }
TEST_F(Histories, GoWrongWithoutTheGuards) { EXPECT_TRUE(is_missed(omission::guards)); }
TEST_F(Histories, GoWrongWithoutTheWait) { EXPECT_TRUE(is_missed(omission::wait)); }

}  // namespace
}  // namespace simulation
