#pragma once

#include <map>

#include "request/parent_action.hpp"
#include "toolkit/operate/audit/audit.hpp"

namespace monotable::toolkit::operate {

/// Checks each parent's ledger against its children. The audit's own scan only gives suspects, as
/// others may be writing. Those are counted again in a further scan, and that count holds if the
/// ledger's stamp is the same before and after it.
class ledger_audit {
 public:
  /// It borrows its arguments. The options must have a record.
  ledger_audit(session& call, const table& home, const audit_options& options, table_sweep& sweep);

  /// Takes in a page of the audit's scan.
  void add(const std::vector<item>& items);
  /// Reports the findings, and mends them if the options ask for that.
  task<> conclude(audit_totals& totals);

 private:
  /// What a scan has found about one parent.
  struct account {
    const lineage* entity = nullptr;
    item key{};
    /// What its children add up to, less its ledger if that has been met. None is zero.
    ledger_amounts surplus{};
    /// The highest number among its children and the counter's value, by the counter's attribute.
    ledger_amounts highest{}, counters{};
    /// Whether its fields differ from its ledger, or its children still have to follow it.
    bool is_odd = false;
    /// For a recount: whether it was missing at the start, and then the children.
    bool is_missing = false;
    std::vector<item> orphans{};

    [[nodiscard]] bool is_suspect() const;
  };
  using account_list = std::map<std::string, account>;

  [[nodiscard]] const lineage* entity_of_parent(const item& stored) const;
  [[nodiscard]] bool is_unsettled(const lineage& entity, const item& stored) const;
  void add_child(const item& stored, bool opens_accounts);
  void add_parent(const item& stored, account& own) const;
  void forget_if_balanced(account_list::iterator entry);

  task<std::vector<std::optional<item>>> read_parents();
  task<> recount(audit_totals& totals);
  task<> judge(const account& counted, const item& stored, audit_totals& totals);
  task<> judge_orphans(const account& counted, audit_totals& totals);

  session& call_;
  const table& home_;
  const audit_options& options_;
  table_sweep& sweep_;
  table_version table_;
  account_list accounts_;
};

}  // namespace monotable::toolkit::operate
