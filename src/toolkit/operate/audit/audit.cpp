#include "toolkit/operate/audit/audit.hpp"

#include <algorithm>
#include <map>

#include "expression/evaluate.hpp"
#include "monotable/detail/schema/entity_rules.hpp"
#include "monotable/dynamodb_json.hpp"
#include "operation/keyring_access.hpp"
#include "operation/schema_leases.hpp"
#include "operation/write_region.hpp"
#include "request/item_draft.hpp"
#include "request/item_key.hpp"
#include "request/restore_mark.hpp"
#include "request/tenancy.hpp"
#include "schema/item_writing.hpp"
#include "schema/ledger.hpp"
#include "toolkit/operate/audit/audited_schema.hpp"
#include "toolkit/operate/audit/item_judge.hpp"
#include "toolkit/operate/audit/ledger_audit.hpp"
#include "toolkit/operate/audit/number_audit.hpp"
#include "toolkit/operate/rewrite/claim_review.hpp"
#include "toolkit/operate/rewrite/patience.hpp"
#include "value/attempt.hpp"

namespace monotable::toolkit::operate {
namespace {

using kind = finding::kind;

constexpr std::size_t near_limit_bytes = max_item_bytes / 5 * 4;

std::string inferred_remark(std::string_view name) {
  return concat("; it is left alone while the schema lists ", name, " as inferred");
}

/// A finding that rests on two reads, between which a writer may have come.
struct suspicion {
  finding found;
  /// Holds while the item is as it was at the first read.
  condition rests_on;
};

class auditor {
 public:
  auditor(session& call, const table& home, entity_list entities, const audit_options& options)
      : call_(call),
        home_(home),
        entities_(entities),
        options_(options),
        record_(options.record.get()),
        tree_(record_ != nullptr ? record_->tree().get() : nullptr),
        version_(record_ != nullptr ? record_->head().current : 0),
        judge_(call, home, entities, options),
        sweep_(
            call, home, entities, options.limits,
            {.plan =
                 [this](const item& stored) { return judge_.plan_repair(stored, guesses::spared); },
             .on_fault =
                 [this](const item& stored, const error& fault) {
                   report(kind::not_repaired, stored, fault.message());
                 },
             .tolerates_duplicates = true,
             .before_write = [this] { return check_schema_is_unchanged(); },
             .versions = tree_,
             .version = version_}),
        survey_(call, home, entities, options.limits,
                {.plan =
                     [this](const item& stored) {
                       return judge_.plan_repair(stored, guesses::trusted);
                     },
                 .on_fault = {},
                 .tolerates_duplicates = true,
                 .versions = tree_,
                 .version = version_}) {
    if (tree_ == nullptr || !tree_->has_links()) return;
    ledgers_.emplace(call, home, options, sweep_);
    numbers_.emplace(home, table_version{tree_, version_}, sweep_, options.on_finding);
  }

  task<audit_totals> run() {
    const task<> all =
        sweep_.for_each_segment([this](std::size_t segment) { return audit_segment(segment); });
    co_await all;
    audit_totals totals{sweep_.scanned, sweep_.written};
    if (numbers_) co_await numbers_->conclude();
    if (ledgers_) co_await ledgers_->conclude(totals);
    totals.used = call_.used;
    co_return totals;
  }

 private:
  /// A repair writes by the record that it began with, so like any writer it needs a lease on that.
  task<> check_schema_is_unchanged() {
    const auto term = record_ != nullptr ? record_->head().lease : call_.settings.default_lease;
    const std::chrono::milliseconds asked_at = call_.world.elapsed();
    if (schema_checked_at_ && asked_at - *schema_checked_at_ < term / 2) co_return;
    const auto read = [this] { return read_schema_record(call_, home_, options_.record); };
    const std::shared_ptr<const schema_record> present = co_await patiently(call_, read);
    if (present != options_.record)
      fail(errc::contention, "a migration has begun, so the repair has stopped; run it afterwards");
    schema_checked_at_ = asked_at;
  }

  [[nodiscard]] finding finding_in(kind what, const item& stored, std::string detail,
                                   bool mendable) const {
    return {what, judge_.entity_in(stored), table_key_of(home_, stored), std::move(detail),
            mendable};
  }

  void report(kind what, const item& stored, std::string detail, bool mendable = false) const {
    options_.on_finding(finding_in(what, stored, std::move(detail), mendable));
  }

  /// What one item shows by itself, apart from its index keys.
  void inspect(const item& stored) {
    if (is_bookkeeping(home_, value_reader(stored))) {
      if (is_restore_mark(home_, value_reader(stored)))
        report(kind::unsettled, stored, "a restore or copy was not finished; run it again");
      if (judge_.is_unknown_claim(stored))
        report(kind::unknown_claim, stored, "this schema has no such unique field",
               options_.deletes_unknown_claims);
      return;
    }
    if (judge_.has_unknown_mark(stored)) {
      report(kind::other_version, stored,
             concat("its mark is none that the table's schema record has; if it has the table's "
                    "shape, repair with --remove-attribute ",
                    mark_attribute),
             judge_.may_be_remarked(stored));
      return;
    }
    if (const auto behind = judge_.versions_if_behind(stored)) {
      if (is_expired(behind->source.model(), value_reader(stored), call_.world.now())) return;
      report(kind::other_version, stored,
             concat("it is of version ", std::to_string(behind->source.number),
                    " of the schema, and the table is at ", std::to_string(version_)),
             true);
      return;
    }
    const entity_model* entity = judge_.entity_in(stored);
    if (entity == nullptr) {
      report(kind::no_entity, stored, "it matches no entity", options_.deletes_no_entity);
      return;
    }
    if (!judge_.is_live(entity, stored)) return;
    if (const std::string_view name = foreign_constant(*entity, value_reader(stored));
        !name.empty()) {
      report(kind::other_version, stored,
             concat(name, " is ", to_string(*find(stored, name)), ", not ",
                    to_string(*find(entity->fixed_attributes, name))));
      return;
    }
    const auto fault = judge_.decoding_fault(*entity, stored);
    if (fault) {
      const bool goes = options_.deletes_undecodable && judge_.may_delete_undecodable(stored);
      const bool is_spared = options_.deletes_undecodable && has_counted_children(stored);
      report(kind::undecodable, stored,
             concat(*fault,
                    is_spared ? "; it has children, so mend it, or use `monotable delete`" : ""),
             goes);
      if (goes) return;
    } else if (const auto key = attempt(
                   [&] { return primary_key(*entity, item_draft(*entity, stored).read_inputs()); });
               key && *key != table_key_of(home_, stored)) {
      report(kind::stale_key, stored,
             concat("its fields give the primary key ", to_string(*key),
                    "; a change_key step moves it"));
    }
    for (const auto& [name, content] : stored) {
      if (judge_.audited(*entity).owns(name)) continue;
      report(kind::unused_attribute, stored,
             is_key_attribute(home_, name) ? name + ", which is a key of an index" : name,
             !fault && has(options_.removed_attributes, name));
    }
    if (const std::size_t bytes = item_size(stored).value(); bytes >= near_limit_bytes)
      report(kind::near_size_limit, stored, concat(std::to_string(bytes), " of 409600 bytes"));
  }

  void inspect_keys(const rewrite& repair, const entity_model& entity) {
    for (const auto& change : repair.plan.action.changes.actions()) {
      const std::string& name = change->target.root();
      if (!judge_.audited(entity).owns(name)) continue;
      const value* is = find(repair.before, name);
      const value* wanted = find(repair.plan.known_item.value(), name);
      const bool is_guess = is_inferred(entity, name);
      report(is == nullptr ? kind::missing_key : kind::stale_key, repair.before,
             concat(name, is != nullptr ? concat(" is ", to_string(*is), " and") : "",
                    " should be ", wanted != nullptr ? to_string(*wanted) : "absent",
                    is_guess ? inferred_remark(name) : ""),
             !is_guess);
    }
  }

  void inspect(const rewrite& repair, std::vector<suspicion>& suspicions) {
    const auto suspect = [&](kind what, std::string detail, bool mendable) {
      suspicions.push_back({finding_in(what, repair.before, std::move(detail), mendable),
                            repair.plan.action.guard && repair.plan.action.when});
    };
    const entity_model* entity = judge_.entity_in(repair.before);
    if (repair.fault) {
      if (entity == nullptr || !judge_.decoding_fault(*entity, repair.before))
        report(kind::missing_key, repair.before,
               concat("its keys cannot be made: ", repair.fault->message()));
    } else if (!repair.doubted_owner.empty()) {
      const std::string_view guess = judge_.inferred_field_of(repair.before);
      suspect(kind::stray_claim,
              concat("its owner ", to_string(repair.doubted_owner),
                     " is gone, or has another value", guess.empty() ? "" : inferred_remark(guess)),
              guess.empty());
    } else if (repair.plan.known_item) {
      inspect_keys(repair, *entity);
      for (const companion& each : repair.plan.companions) {
        const auto* claim = std::get_if<claim_change>(&each);
        if (claim == nullptr) continue;
        const std::string_view name = claim->field->name;
        const bool is_guess = is_inferred(*entity, name);
        suspect(kind::missing_claim, concat(name, is_guess ? inferred_remark(name) : ""),
                !is_guess);
      }
      for (const error& duplicate : repair.duplicates)
        suspect(kind::duplicate_value, concat(duplicate.field(), ": ", duplicate.cause()), false);
    }
  }

  task<> inspect_references(const std::vector<item>& items, std::vector<suspicion>& suspicions) {
    struct referrer {
      const item* stored;
      const reference* by;
      std::size_t target;
    };
    std::vector<referrer> referrers;
    std::vector<wanted_item> targets;
    // Neighbours mostly refer to the same items.
    std::map<std::string, std::size_t> positions;
    for (const item& stored : items) {
      const entity_model* entity = judge_.entity_in(stored);
      if (!judge_.is_live(entity, stored) || judge_.versions_if_behind(stored)) continue;
      for (const reference& by : judge_.audited(*entity).references) {
        auto keys = attempt([&] { return by.keys(*entity, stored); });
        if (!keys && keys.error().code() == errc::invalid_key)
          report(kind::missing_reference, stored,
                 concat(by.field->name, ": ", keys.error().cause()));
        for (item& key : keys.value_or({})) {
          const auto [position, is_new] =
              positions.emplace(identity_of(home_, value_reader(key)), targets.size());
          if (is_new) targets.push_back({&home_, std::move(key)});
          referrers.push_back({&stored, &by, position->second});
        }
      }
    }
    const auto found = co_await read_items(call_, sweep_.pacer(), targets);
    for (const auto& [stored, by, target] : referrers) {
      if (found[target] && judge_.entity_in(*found[target]) == by->target &&
          judge_.is_live(by->target, *found[target]))
        continue;
      const std::string detail = concat(by->field->name, ": there is no ", by->target->spec.name,
                                        " ", to_string(targets[target].key));
      suspicions.push_back(
          {finding_in(kind::missing_reference, *stored, detail, false),
           is_unchanged(*judge_.entity_in(*stored), *stored, by->inputs, call_.world.now())});
    }
  }

  /// Reports those whose item is still as it was before the other read.
  task<> confirm(const std::vector<suspicion>& suspicions) {
    std::vector<wanted_item> keys;
    keys.reserve(suspicions.size());
    for (const suspicion& one : suspicions) keys.push_back({&home_, one.found.key});
    const auto current = co_await read_items(call_, sweep_.pacer(), std::move(keys));
    for (std::size_t i = 0; i < suspicions.size(); ++i) {
      const suspicion& one = suspicions[i];
      if (current[i] && holds(one.rests_on, *current[i])) options_.on_finding(one.found);
    }
  }

  task<> write(std::vector<rewrite> repairs) {
    const auto has_guesses = [](const entity_model* entity) {
      return !entity->spec.inferred.empty();
    };
    if (std::ranges::any_of(entities_, has_guesses)) {
      std::vector<item> items;
      items.reserve(repairs.size());
      for (rewrite& repair : repairs) items.push_back(std::move(repair.before));
      repairs = co_await sweep_.prepare(items);
    }
    std::erase_if(repairs, [](const rewrite& repair) { return repair.fault.has_value(); });
    co_await sweep_.write(std::move(repairs));
  }

  /// Converts the items that writers which ignore the record have left in earlier versions.
  task<> catch_up(std::vector<item> items) {
    std::erase_if(items, [this](const item& stored) {
      return !judge_.versions_if_behind(stored) && !judge_.has_unknown_mark(stored);
    });
    std::vector<rewrite> conversions = co_await sweep_.prepare(items);
    // A conversion that left out a claim would pass for one that had made it.
    for (rewrite& one : conversions) {
      if (!one.duplicates.empty()) one.fault = one.duplicates.front();
    }
    co_await sweep_.write(std::move(conversions));
  }

  /// An item with an unknown mark counts in no ledger, until the repair gives it the table's.
  std::vector<item> as_remarked(std::vector<item> items) {
    for (item& stored : items) {
      if (!judge_.has_unknown_mark(stored)) continue;
      const rewrite adoption = judge_.plan_repair(stored, guesses::spared);
      if (adoption.plan.known_item) stored = *adoption.plan.known_item;
    }
    return items;
  }

  task<> audit_segment(std::size_t segment) {
    for (item start;;) {
      table_sweep::page page = co_await sweep_.scan(segment, start);
      if (options_.covers) std::erase_if(page.items, std::not_fn(options_.covers));
      for (const item& stored : page.items) inspect(stored);
      if (ledgers_ && options_.repairs) {
        ledgers_->add(as_remarked(page.items));
      } else if (ledgers_) {
        ledgers_->add(page.items);
      }
      if (numbers_) numbers_->add(page.items);
      std::vector<rewrite> repairs = co_await survey_.prepare(page.items);
      std::vector<suspicion> suspicions;
      for (const rewrite& repair : repairs) inspect(repair, suspicions);
      co_await inspect_references(page.items, suspicions);
      co_await confirm(suspicions);
      if (options_.repairs) {
        co_await write(std::move(repairs));
        co_await catch_up(page.items);
      }
      if (options_.on_progress) options_.on_progress(sweep_.scanned, call_.used);
      if (page.next.empty()) break;
      start = std::move(page.next);
    }
  }

  session& call_;
  const table& home_;
  entity_list entities_;
  const audit_options& options_;
  const schema_record* record_;
  const version_tree* tree_;
  std::size_t version_;
  std::optional<std::chrono::milliseconds> schema_checked_at_;
  item_judge judge_;
  table_sweep sweep_;
  /// It only plans, for the findings.
  table_sweep survey_;
  std::optional<ledger_audit> ledgers_;
  std::optional<number_audit> numbers_;
};

}  // namespace

task<audit_totals> audit_table(session& call, const table& home, entity_list entities,
                               const audit_options& options) {
  if (options.repairs) check_write_region(call, home);
  const std::vector<const entity_model*> chosen =
      entities_to_audit(entities, options.record.get(), options.repairs);
  const auto is_encrypted = [](const entity_model* entity) { return !entity->encrypted.empty(); };
  if (call.settings.keys && std::ranges::any_of(chosen, is_encrypted))
    co_await confirm_keyring(call, home);
  auditor audit(call, home, chosen, options);
  co_return co_await audit.run();
}

}  // namespace monotable::toolkit::operate
