#include "toolkit/operate/audit/ledger_audit.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "expression/evaluate.hpp"
#include "operation/fan_out.hpp"
#include "operation/write.hpp"
#include "request/item_key.hpp"
#include "schema/ledger.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "toolkit/operate/rewrite/patience.hpp"
#include "value/attempt.hpp"
#include "versions/item_conversion.hpp"

namespace monotable::toolkit::operate {
namespace {

using kind = finding::kind;

constexpr int most_recounts = 2;

void add_amount(ledger_amounts& amounts, const std::string& entry, const decimal& amount) {
  amounts[entry] += amount;
  if (amounts[entry].is_zero()) amounts.erase(entry);
}

bool has_same_ledger(const std::optional<item>& before, const std::optional<item>& after) {
  if (!before || !after) return !before && !after;
  return std::ranges::all_of(std::array{ledger_stamp, mark_attribute}, [&](std::string_view name) {
    return holds(is_as_in(*before, path(name)), *after);
  });
}

/// What a person calls an entry of a ledger.
std::string describe_entry(std::string_view entry) {
  const std::string_view name = entry.substr(entry.find('#', entry.find('#') + 1) + 1);
  if (entry.starts_with(tally_entry({}))) return std::string(name);
  if (entry.contains("#copies#"))
    return concat("the number of like copies by ", name.substr(0, name.rfind('#')));
  return concat("the number of children by ", name);
}

}  // namespace

bool ledger_audit::account::is_suspect() const {
  const auto is_passed = [this](const auto& entry) {
    const auto counter = counters.find(entry.first);
    return counter == counters.end() || counter->second < entry.second;
  };
  return is_odd || !surplus.empty() || std::ranges::any_of(highest, is_passed);
}

ledger_audit::ledger_audit(session& call, const table& home, const audit_options& options,
                           table_sweep& sweep)
    : call_(call),
      home_(home),
      options_(options),
      sweep_(sweep),
      table_{options.record->tree().get(), options.record->head().current} {}

const lineage* ledger_audit::entity_of_parent(const item& stored) const {
  if (is_remnant(value_reader(stored))) return &table_.entity_named(entity_of_remnant(stored));
  const auto found = find_versions(table_.tree, table_.number, value_reader(stored));
  return found && !found->target.model().spec.inbound.empty() ? &found->entity : nullptr;
}

bool ledger_audit::is_unsettled(const lineage& entity, const item& stored) const {
  const entity_version* version = entity.version_of(value_reader(stored));
  if (version == nullptr) return true;
  const entity_version& target = table_.at(entity);
  const auto has_stale = [&] {
    const item view = convert_item(stored, *version, target, {.is_view = true});
    return std::ranges::any_of(links_to(table_, target.model()), [&](const child_link& children) {
      return has_stale_copies(children, target.model(), view);
    });
  };
  return attempt(has_stale).value_or(false);
}

void ledger_audit::add_child(const item& stored, bool opens_accounts) {
  const auto found = find_versions(table_.tree, table_.number, value_reader(stored));
  if (!found) return;
  const entity_model& child = found->source.model();
  for (const contribution& one : readable_contributions(table_, child, stored)) {
    const std::string identity = identity_of(home_, value_reader(one.key));
    if (one.amounts.empty() || (!opens_accounts && !accounts_.contains(identity))) continue;
    const auto entry = accounts_.try_emplace(identity, account{one.parent, one.key}).first;
    account& parent = entry->second;
    for (const auto& [name, amount] : one.amounts) add_amount(parent.surplus, name, amount);
    if (parent.is_missing) parent.orphans.push_back(stored);
    for (const field_model* field : found->is_behind() ? field_list() : one.link->sequences) {
      const std::string counter(source_of_kept(*field, table_.at(*one.parent).model()).stored_name);
      const decimal number =
          amount_in(read_fields(child, value_reader(stored), {&field, 1}), field->name);
      parent.highest[counter] = std::max(parent.highest[counter], number);
    }
    if (opens_accounts) forget_if_balanced(entry);
  }
}

void ledger_audit::add_parent(const item& stored, account& own) const {
  for (const auto& [name, content] : stored) {
    if (is_sum_of_children(name)) add_amount(own.surplus, name, -amount_in(stored, name));
  }
  own.is_odd = is_unsettled(*own.entity, stored);
  const entity_version* version = own.entity->version_of(value_reader(stored));
  if (version == nullptr) {
    own.highest.clear();
    return;
  }
  own.is_odd = own.is_odd || has_stale_mirror(version->model(), stored);
  for (const field_model& field : table_.at(*own.entity).model().fields) {
    if (field.upkeep != field_upkeep::counter) continue;
    own.counters[std::string(field.stored_name)] = std::max(
        amount_in(stored, field.stored_name), amount_in(stored, counter_entry(field.stored_name)));
  }
}

/// A child that comes later opens the account again, which is then rightly out of balance.
void ledger_audit::forget_if_balanced(account_list::iterator entry) {
  if (!entry->second.is_suspect()) accounts_.erase(entry);
}

void ledger_audit::add(const std::vector<item>& items) {
  for (const item& stored : items) {
    add_child(stored, true);
    const lineage* entity = entity_of_parent(stored);
    if (entity == nullptr) continue;
    const account fresh{entity, table_key_of(home_, stored)};
    const auto entry = accounts_.try_emplace(identity_of(home_, value_reader(stored)), fresh).first;
    add_parent(stored, entry->second);
    forget_if_balanced(entry);
  }
}

/// One for each account. It is empty unless the item is of the account's entity, or its remnant.
task<std::vector<std::optional<item>>> ledger_audit::read_parents() {
  std::vector<wanted_item> wanted;
  for (const account& one : accounts_ | std::views::values) wanted.push_back({&home_, one.key});
  std::vector<std::optional<item>> found =
      co_await read_items(call_, sweep_.pacer(), std::move(wanted));
  auto stored = found.begin();
  for (const account& one : accounts_ | std::views::values) {
    if (*stored && !is_remnant(value_reader(**stored)) &&
        one.entity->version_of(value_reader(**stored)) == nullptr)
      stored->reset();
    ++stored;
  }
  co_return found;
}

task<> ledger_audit::recount(audit_totals& totals) {
  const std::vector<std::optional<item>> before = co_await read_parents();
  std::size_t position = 0;
  for (account& one : accounts_ | std::views::values) {
    one = {.entity = one.entity, .key = std::move(one.key), .is_missing = !before[position]};
    ++position;
  }
  const task<> scanning = sweep_.read_all([this](const std::vector<item>& items) {
    for (const item& stored : items) add_child(stored, false);
  });
  co_await scanning;

  const std::vector<std::optional<item>> after = co_await read_parents();
  position = 0;
  for (auto& [identity, counted] : std::exchange(accounts_, {})) {
    const std::optional<item>& stored = after[position];
    if (!has_same_ledger(before[position], stored)) {
      accounts_.emplace(identity, std::move(counted));
    } else if (stored) {
      add_parent(*stored, counted);
      if (counted.is_suspect()) co_await judge(counted, *stored, totals);
    } else {
      co_await judge_orphans(counted, totals);
    }
    ++position;
  }
}

task<> ledger_audit::judge(const account& counted, const item& stored, audit_totals& totals) {
  const entity_version* version = counted.entity->version_of(value_reader(stored));
  const auto report = [&](kind what, std::string detail) {
    options_.on_finding(
        {what, &table_.at(*counted.entity).model(), counted.key, std::move(detail), true});
  };
  const auto report_count = [&](std::string_view name, const decimal& is, const decimal& right) {
    report(kind::wrong_count,
           concat(name, " is ", is.to_string(), " and should be ", right.to_string()));
  };
  parent_demand demand{table_, counted.entity, counted.key, counted.surplus};
  for (const auto& [entry, amount] : counted.surplus)
    report_count(describe_entry(entry), amount_in(stored, entry),
                 amount_in(stored, entry) + amount);
  for (const auto& [attribute, number] : counted.highest) {
    if (counted.counters.at(attribute) >= number) continue;
    report_count(attribute, counted.counters.at(attribute), number);
    demand.counters.emplace(attribute, number);
  }
  item mirrored = stored;
  if (version != nullptr) mirror_ledger(version->model(), mirrored);
  for (const auto& [name, content] : mirrored) {
    if (holds(path(name) == content, stored) || counted.surplus.contains(tally_entry(name)))
      continue;
    report_count(name, amount_in(stored, name), content.as_number());
    if (version->model().field_stored_as(name)->is_tally()) {
      demand.amounts.emplace(tally_entry(name), 0);
    } else {
      demand.counters.emplace(name, content.as_number());
    }
  }
  if (is_unsettled(*counted.entity, stored)) {
    report(kind::unsettled, version == nullptr
                                ? "it was erased, and some of its children are still to follow"
                                : "some of its children hold copies that are out of date");
  }
  if (!options_.repairs) co_return;

  if (demand.changes_ledger()) {
    write_action action = parent_action(demand, &stored).value();
    action.guard = action.guard && is_as_in(stored, path(ledger_stamp));
    const auto send_once = [&] {
      return send(call_, operation_name(action),
                  single_write_body(call_.context, action, returning::nothing, {}),
                  effect::repeatable_write);
    };
    const response received = co_await patiently(call_, send_once);
    if (received.refusal) {
      options_.on_finding({kind::not_repaired, nullptr, counted.key,
                           "a child has changed since the count; run the repair again"});
      co_return;
    }
  }
  const auto finish = [&] { return finish_work(call_, work_note{&home_, counted.key}); };
  const bool is_finished = co_await patiently(call_, finish);
  if (is_finished) {
    ++totals.rewritten;
  } else {
    options_.on_finding(
        {kind::not_repaired, nullptr, counted.key, "some of its children cannot be found"});
  }
}

task<> ledger_audit::judge_orphans(const account& counted, audit_totals& totals) {
  const entity_model& parent = table_.at(*counted.entity).model();
  std::vector<wanted_item> wanted;
  wanted.reserve(counted.orphans.size());
  for (const item& orphan : counted.orphans)
    wanted.push_back({&home_, table_key_of(home_, orphan)});
  const auto current = co_await read_items(call_, sweep_.pacer(), wanted);
  for (std::size_t i = 0; i < current.size(); ++i) {
    // One that has changed may have had a parent that came and went.
    if (current[i] != counted.orphans[i]) continue;
    const entity_model& child =
        find_versions(table_.tree, table_.number, value_reader(counted.orphans[i]))
            .value()
            .target.model();
    options_.on_finding({kind::orphan, &child, wanted[i].key,
                         concat("there is no ", parent.spec.name, " ", to_string(counted.key)),
                         options_.deletes_orphans});
    if (!options_.repairs || !options_.deletes_orphans) continue;

    write_spec erase = write_of(write_kind::erase, returning::nothing, {&child, {}});
    erase.address.key = wanted[i].key;
    const item fields =
        attempt([&] {
          return read_fields(child, value_reader(counted.orphans[i]), child.link_inputs);
        }).value_or({});
    for (const auto& [name, plain] : fields) erase.when = erase.when && path(name) == plain;
    transact_write_spec both;
    both.writes.push_back(std::move(erase));
    if (!parent.key_fields.empty()) {
      write_spec& still_missing =
          both.writes.emplace_back(write_of(write_kind::check, returning::nothing, {&parent, {}}));
      still_missing.address.key = counted.key;
      still_missing.when = not_exists(path(parent.key_fields.front()->name));
    }
    discarding_sink nothing;
    try {
      const auto run = [&] { return run_transaction(call_, both, nothing); };
      co_await patiently(call_, run);
      ++totals.rewritten;
    } catch (const exception& failure) {
      const errc code = failure.error().code();
      if (code != errc::has_children && code != errc::condition_failed) throw;
      options_.on_finding({kind::not_repaired, &child, wanted[i].key, failure.error().message()});
    }
  }
}

task<> ledger_audit::conclude(audit_totals& totals) {
  call_.fan_out_left = std::numeric_limits<std::size_t>::max();
  for (int round = 0; round < most_recounts && !accounts_.empty(); ++round)
    co_await recount(totals);
  totals.busy_parents = accounts_.size();
  if (!options_.repairs) co_return;
  discarding_sink settled;
  const auto settle = [&] { return run_settle(call_, home_, settled); };
  co_await patiently(call_, settle);
}

}  // namespace monotable::toolkit::operate
