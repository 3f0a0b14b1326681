#include <fmt/format.h>

#include "cli/audit_commands.hpp"
#include "cli/commands.hpp"
#include "cli/migrate_commands.hpp"
#include "toolkit/operate/audit/audit.hpp"
#include "toolkit/support/text/enum_words.hpp"
#include "toolkit/support/text/field_output.hpp"

namespace monotable::cli {
namespace {

struct audit_arguments {
  operate::audit_options options;
  std::vector<std::string> deleted;
};

/// Prints findings as JSON Lines, or for people the first few of each kind, and counts them.
class finding_printer {
 public:
  finding_printer(bool for_people, bool repairs) : for_people_(for_people), repairs_(repairs) {}

  void add(const operate::finding& found) {
    constexpr std::size_t shown_of_a_kind = 10;
    const std::string_view kind = word_for(found.what);
    const std::string_view entity = found.entity != nullptr ? found.entity->spec.name : "";
    ++(found.is_mendable ? mendable_ : others_);
    if (++counts_[found.what] > shown_of_a_kind && for_people_) return;
    const std::string key = plain_json(nullptr, found.key);
    print(printable(
              for_people_
                  ? fmt::format("{}: {}{}{}: {}", kind, entity, entity.empty() ? "" : " ", key,
                                found.detail)
                  : fmt::format(
                        R"({{"finding":"{}","entity":{},"key":{},"detail":{},"repairable":{}}})",
                        kind, entity.empty() ? "null" : json_string(entity), key,
                        json_string(found.detail), found.is_mendable)) +
          "\n");
  }

  /// Whether any finding is of items that disagree with each other or with the schema, as opposed
  /// to items that the schema merely does not describe.
  [[nodiscard]] bool shows_drift() const {
    using enum operate::finding::kind;
    constexpr std::array harmless{no_entity, unknown_claim, unused_attribute, near_size_limit};
    return std::ranges::any_of(counts_, [&](const auto& counted) {
      return !std::ranges::contains(harmless, counted.first);
    });
  }

  [[nodiscard]] outcome conclude() const {
    flush_output();
    for (const auto& [kind, count] : counts_)
      report(fmt::format("{:>9} {}", count, word_for(kind)));
    if (mendable_ + others_ == 0) report("No findings.");
    if (mendable_ > 0 && !repairs_)
      report(fmt::format("--repair can mend {} of these.", mendable_));
    if (others_ > 0 && repairs_) report(fmt::format("{} of these remain.", others_));
    return others_ == 0 && (repairs_ || mendable_ == 0) ? outcome::success : outcome::failure;
  }

 private:
  bool for_people_;
  bool repairs_;
  std::map<operate::finding::kind, std::size_t> counts_;
  std::size_t mendable_ = 0;
  std::size_t others_ = 0;
};

using finding_test = bool (*)(const operate::finding&);

/// With no test in `only`, it reports all findings.
finding_printer audit_and_report(workspace& work, operate::audit_options options,
                                 finding_test only = nullptr) {
  options.limits.pace.units_per_second = work.given.capacity;
  const schema_file& schema = work.schema();
  finding_printer findings(work.wants_table(), options.repairs);
  options.on_finding = [&](const operate::finding& found) {
    if (only == nullptr || only(found)) findings.add(found);
  };
  options.on_progress = [&](std::size_t scanned, const usage& used) {
    if (!options.repairs && output_is_closed())
      fail(errc::incomplete, "there are findings, and nothing reads the rest of them");
    work.meter.update("audited", scanned, used);
  };
  work.meter = {};
  const operate::audit_totals totals = work.perform("audit", [&](session& call) {
    return audit_table(call, *schema.home, schema.entities, options);
  });
  report(fmt::format("{} items audited{} ({})", totals.scanned,
                     options.repairs ? fmt::format(", {} repaired", totals.rewritten) : "",
                     work.meter.totals(totals.scanned, totals.used)));
  const auto is_encrypted = [](const entity_model* entity) { return !entity->encrypted.empty(); };
  if (!work.has_keyring() && std::ranges::any_of(schema.entities, is_encrypted))
    report(
        "With no keyring, the encrypted fields were not checked, nor were their keys and claims.");
  if (totals.busy_parents > 0) {
    report(fmt::format("The counts of {} were not checked, as their children kept changing.",
                       count_of(totals.busy_parents, "item")));
  }
  return findings;
}

outcome run_audit(workspace& work, const audit_arguments& given) {
  operate::audit_options options = given.options;
  options.repairs = options.repairs && !work.given.dry_run;
  options.deletes_no_entity = has(given.deleted, "no_entity");
  options.deletes_undecodable = has(given.deleted, "undecodable");
  options.deletes_unknown_claims = has(given.deleted, "unknown_claim");
  options.deletes_orphans = has(given.deleted, "orphan");
  if (!given.deleted.empty())
    work.require_yes_to_table(
        concat("Delete every item that is found as ", join(given.deleted, " or "), "?"));
  if (given.deleted.empty() && options.repairs) work.require_yes_if_protected("Repair its items?");
  options.record = schema_record_of(work);
  if (options.repairs) {
    check_repair_is_safe(work, options.record != nullptr,
                         !given.deleted.empty() || !options.removed_attributes.empty());
  }
  return audit_and_report(work, std::move(options)).conclude();
}

bool audit_shows_any(workspace& work, bool (*counts)(const operate::finding&)) {
  return audit_and_report(work, {.record = schema_record_of(work)}, counts).conclude() !=
         outcome::success;
}

}  // namespace

bool audit_shows_drift(workspace& work, std::function<bool(const item&)> covers) {
  operate::audit_options options{.record = schema_record_of(work), .covers = std::move(covers)};
  const finding_printer findings = audit_and_report(work, std::move(options));
  std::ignore = findings.conclude();
  return findings.shows_drift();
}

bool audit_shows_broken_upkeep(workspace& work) {
  return audit_shows_any(work, [](const operate::finding& found) {
    using enum operate::finding::kind;
    constexpr std::array kinds{missing_claim, stray_claim, duplicate_value,
                               orphan,        wrong_count, unsettled};
    return std::ranges::contains(kinds, found.what) ||
           (found.what == other_version && found.is_mendable);
  });
}

bool audit_shows_repeats(workspace& work) {
  return audit_shows_any(work, [](const operate::finding& found) {
    return found.what == operate::finding::kind::duplicate_value;
  });
}

void add_audit_commands(command_line& line) {
  auto& to = line.keep<audit_arguments>();
  auto& audit =
      line.add("audit", "Check every item against the schema; exit 1 on findings",
               "  monotable audit\n  monotable audit --repair --remove-attribute old_name",
               with(to, run_audit));
  auto* repair = audit.add_flag("--repair", to.options.repairs,
                                "Mend index keys, unique claims, counts and copies");
  add_repeated(audit, "--remove-attribute", to.options.removed_attributes, "NAME",
               "Also remove this attribute wherever it is unused");
  add_repeated(audit, "--delete", to.deleted, "FINDING",
               "Also delete the items that are no_entity, undecodable, unknown_claim or orphan");
  audit.get_option("--remove-attribute")->needs(repair);
  audit.get_option("--delete")
      ->needs(repair)
      ->check(
          CLI::IsMember({"no_entity", "undecodable", "unknown_claim", "orphan"}).description(""));
  add_segments(audit, to.options.limits.segments);
  add_capacity(audit, line.given);
  add_yes(audit, line.given);
}

}  // namespace monotable::cli
