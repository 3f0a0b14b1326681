// Seeded random commands, against the engine and against a plain map. MONOTABLE_MODEL_STEPS and
// MONOTABLE_MODEL_SEED make a longer or another run.

#include <algorithm>
#include <random>

#include "support/engine.hpp"

namespace {

struct Task {
  std::string project, id, status;
  int score = 0;
  std::optional<int> priority;
  std::optional<std::string> owner, slug;
  std::optional<mt::timestamp> expires;
  mt::timestamp created;
  int revision = 0;
  bool operator==(const Task&) const = default;
};

constexpr auto by_status = mt::global_index("by-status", "spk", "ssk");
constexpr auto by_owner = mt::global_index("by-owner", "opk", mt::number_key("osk"));
constexpr auto tracker =
    mt::table("Tracker", "pk", "sk").index(by_status).index(by_owner).time_to_live("ttl");
constexpr auto tasks = mt::entity<Task>(tracker, "Task")
                           .key("P#{project}", "T#{id}")
                           .key(by_status, "S#{status}", "{priority:02}#{project}#{id}")
                           .key(by_owner, "O#{owner}", "{score}")
                           .when(by_owner, [] { return attr<&Task::status> != "done"; })
                           .unique("slug", {.within = {"project"}, .ignore_case = true})
                           .ttl("expires")
                           .created("created")
                           .revision("revision");

using task_key = std::pair<std::string, std::string>;
using tasks_by_key = std::map<task_key, Task>;
/// Changes the model as a command should change the table, or says why it must fail.
using effect = std::function<std::optional<errc>(tasks_by_key&)>;

task_key key_of_task(const Task& task) { return {task.project, task.id}; }
std::string folded(const std::string& slug) { return slug == "X" ? "x" : slug; }
std::string escaped(const std::string& id) { return id == "a#" ? "a$23" : id; }

class Model : public on_table<tracker> {
 protected:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  task_key any_key() { return {pick({"p", "q"}), pick({"a", "a#", "b"})}; }
  std::optional<std::string> any_slug() {
    return pick<std::optional<std::string>>({"x", "X", "y", "z", {}});
  }
  std::optional<mt::timestamp> any_expiry() {
    return chance(2) ? std::nullopt
                     : std::optional(now.load() + std::chrono::seconds(pick({3, 20})));
  }

  Task any_task(const task_key& key) {
    return {key.first,
            key.second,
            pick({"open", "done"}),
            pick({-1, 0, 5}),
            pick<std::optional<int>>({2, 10, {}}),
            pick<std::optional<std::string>>({"ann", "bo", {}}),
            any_slug(),
            any_expiry()};
  }

  /// Adds random changes to a command, and returns them as a function too.
  std::function<void(Task&)> add_changes(mt::update_command<Task>& command, bool whole) {
    const Task to = any_task({});
    const unsigned chosen = (random_() % 64) | (whole ? 3U : 0U);
    const auto has = [chosen](unsigned bit) { return ((chosen >> bit) & 1U) != 0; };
    if (has(0)) command = command.set(attr<&Task::status>, to.status);
    if (has(1)) command = command.increment(attr<&Task::score>, to.score);
    if (has(2)) command = command.set(attr<&Task::priority>, to.priority);
    if (has(3)) command = command.set(attr<&Task::owner>, to.owner);
    if (has(4)) command = command.set(attr<&Task::slug>, to.slug);
    if (has(5)) command = command.set(attr<&Task::expires>, to.expires);
    return [=](Task& task) {
      if (has(0)) task.status = to.status;
      if (has(1)) task.score += to.score;
      if (has(2)) task.priority = to.priority;
      if (has(3)) task.owner = to.owner;
      if (has(4)) task.slug = to.slug;
      if (has(5)) task.expires = to.expires;
      ++task.revision;
    };
  }

  std::pair<mt::update_command<Task>, effect> any_update(const task_key& key) {
    const bool upsert = chance(3);
    mt::update_command<Task> command = upsert ? mt::upsert<tasks>(key.first, key.second)
                                              : mt::update<tasks>(key.first, key.second);
    const auto change = add_changes(command, upsert);
    const bool conditional = !upsert && chance(4);
    if (conditional) command = command.when(attr<&Task::score> >= 0);
    return {command, [=, this](tasks_by_key& all) -> std::optional<errc> {
              if (!all.contains(key) && !upsert) return errc::not_found;
              Task& task =
                  all.try_emplace(
                         key, Task{.project = key.first, .id = key.second, .created = now.load()})
                      .first->second;
              if (conditional && task.score < 0) return errc::condition_failed;
              change(task);
              return std::nullopt;
            }};
  }

  effect storing(Task task, bool must_exist) {
    return [=, this](tasks_by_key& all) mutable -> std::optional<errc> {
      const auto old = all.find(key_of_task(task));
      if (old == all.end() && (must_exist || task.revision != 0)) return errc::not_found;
      if (old != all.end() && task.revision == 0 && !must_exist) return errc::already_exists;
      if (old != all.end() &&
          (old->second.revision != task.revision || old->second.created != task.created))
        return errc::stale_revision;
      if (old == all.end()) task.created = now.load();
      ++task.revision;
      all[key_of_task(task)] = task;
      return std::nullopt;
    };
  }

  /// An edit of a value as it was read at some earlier step, which may be stale by now.
  Task edited_earlier_value(const task_key& key) {
    Task task = any_task(key);
    if (seen_.contains(key))
      std::tie(task.created, task.revision) = std::tie(seen_[key].created, seen_[key].revision);
    if (seen_.contains(key) && chance(2))
      std::tie(task.slug, task.expires) = std::tie(seen_[key].slug, seen_[key].expires);
    if (task.expires <= now.load()) task.expires.reset();
    return task;
  }

  template <class Command>
  void expect(const Command& command, const effect& intended, const task_key& result_key = {}) {
    tasks_by_key next = model_;
    std::optional<errc> failure = intended(next);
    std::set<task_key> slugs;
    for (const auto& [key, task] : next) {
      if (!failure && task.slug && !slugs.emplace(task.project, folded(*task.slug)).second)
        failure = errc::unique_violation;
    }
    const auto outcome = db().run(command);
    ++outcomes_[failure];
    if (failure) {
      ASSERT_TRUE(fails(outcome, *failure));
      return;
    }
    ASSERT_TRUE(outcome) << outcome.error().message();
    model_ = std::move(next);
    if constexpr (std::is_same_v<mt::result_of<Command>, mt::result<Task>>) {
      ASSERT_EQ(*outcome, model_.at(result_key));
    }
  }

  void move(const task_key& from, const task_key& to) {
    auto command = mt::move_item<tasks>(from.first, from.second)
                       .set(attr<&Task::project>, to.first)
                       .set(attr<&Task::id>, to.second);
    const auto change = add_changes(command, false);
    expect(
        command,
        [&](tasks_by_key& all) -> std::optional<errc> {
          if (!all.contains(from)) return errc::not_found;
          Task task = all.extract(from).mapped();
          std::tie(task.project, task.id) = to;
          change(task);
          return all.emplace(to, task).second ? std::nullopt : std::optional(errc::already_exists);
        },
        to);
  }

  void transact(const task_key& key, const task_key& other) {
    const auto update = any_update(key);
    expect(mt::transaction(update.first, mt::erase<tasks>(other.first, other.second)),
           [&](tasks_by_key& all) {
             all.erase(other);
             return update.second(all);
           });
  }

  void step() {
    const task_key key = any_key();
    const task_key other = any_key();
    const unsigned kind = random_() % 12;
    if (kind == 0) {
      const Task task = any_task(key);
      expect(mt::create<tasks>(task), storing(task, false), key);
    } else if (kind <= 2) {
      const Task task = edited_earlier_value(key);
      expect(kind == 1 ? mt::put<tasks>(task) : mt::replace<tasks>(task), storing(task, kind == 2),
             key);
    } else if (kind == 3) {
      expect(mt::erase_all<tasks>(std::vector{key, other}), [&](tasks_by_key& all) {
        all.erase(key);
        all.erase(other);
        return std::nullopt;
      });
    } else if (kind == 4) {
      move(key, other);
    } else if (kind == 5 && key != other) {
      transact(key, other);
    } else {
      const auto update = any_update(key);
      expect(update.first, update.second, key);
    }
    if (model_.contains(other)) seen_[other] = model_[other];
  }

  /// Every key attribute and claim, written out with none of the library's code.
  [[nodiscard]] std::set<std::string> expected_keys() const {
    std::set<std::string> keys;
    for (const auto& [key, task] : model_) {
      const mt::item primary{{"pk", "P#" + task.project}, {"sk", "T#" + escaped(task.id)}};
      mt::item attributes = primary;
      if (task.priority) {
        attributes["spk"] = "S#" + task.status;
        attributes["ssk"] = (*task.priority < 10 ? "0" : "") + std::to_string(*task.priority) +
                            "#" + task.project + "#" + escaped(task.id);
      }
      if (task.owner && task.status != "done")
        attributes.insert({{"opk", "O#" + *task.owner}, {"osk", task.score}});
      mt::item expiry;
      if (task.expires) expiry["ttl"] = task.expires->time_since_epoch().count() / 1000;
      attributes.insert(expiry.begin(), expiry.end());
      keys.insert(to_string(mt::value(attributes)));
      if (!task.slug) continue;
      const std::string claim = task.project + "#$mt#unique#Task#slug#" + folded(*task.slug);
      expiry.insert({{"pk", claim}, {"sk", claim}, {"_owner", primary}});
      keys.insert(to_string(mt::value(expiry)));
    }
    return keys;
  }

  std::set<std::string> live_stored_keys() {
    static const std::set<std::string> names{"pk",  "sk",  "spk", "ssk",
                                             "opk", "osk", "ttl", "_owner"};
    std::set<std::string> keys;
    for (mt::item& attributes : all_stored()) {
      if (attributes.contains("ttl") &&
          attributes["ttl"].as_number() * 1000 <= now.load().time_since_epoch().count())
        continue;
      std::erase_if(attributes,
                    [](const auto& attribute) { return !names.contains(attribute.first); });
      keys.insert(to_string(mt::value(attributes)));
    }
    return keys;
  }

  void compare_queries() {
    const auto where = [this](auto keep) {
      std::vector<Task> kept;
      for (const auto& entry : model_) {
        if (keep(entry.second)) kept.push_back(entry.second);
      }
      return kept;
    };
    for (const char* status : {"open", "done"}) {
      auto expected =
          where([&](const Task& task) { return task.status == status && task.priority; });
      std::ranges::stable_sort(expected, {}, &Task::priority);
      ASSERT_EQ(db().run(mt::query<tasks, by_status>(status)).value().items, expected);
    }
    for (const char* owner : {"ann", "bo"}) {
      const auto found = db().run(mt::query<tasks, by_owner>(owner)).value().items;
      ASSERT_TRUE(std::ranges::is_permutation(found, where([&](const Task& task) {
                                                return task.owner == owner && task.status != "done";
                                              })));
      ASSERT_TRUE(std::ranges::is_sorted(found, {}, &Task::score));
    }
  }

  std::mt19937 random_{static_cast<unsigned>(count_from("MONOTABLE_MODEL_SEED", 1))};
  tasks_by_key model_, seen_;
  std::map<std::optional<errc>, std::size_t> outcomes_;
};

TEST_F(Model, TheTableAlwaysEqualsIt) {
  for (std::size_t number = 0; number < count_from("MONOTABLE_MODEL_STEPS", 1500); ++number) {
    SCOPED_TRACE("step " + std::to_string(number));
    pass(std::chrono::seconds(1));
    std::erase_if(model_, [this](const auto& entry) {
      return entry.second.expires && entry.second.expires <= now.load();
    });
    ASSERT_NO_FATAL_FAILURE(step());
    ASSERT_EQ(live_stored_keys(), expected_keys());
    ASSERT_NO_FATAL_FAILURE(compare_queries());
  }
  EXPECT_EQ(outcomes_.size(), 6) << "success and each of the five failures must have come up";
}

}  // namespace
