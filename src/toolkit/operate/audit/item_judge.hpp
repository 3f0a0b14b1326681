#pragma once

#include <map>
#include <set>

#include "schema/ledger.hpp"
#include "toolkit/operate/audit/audit.hpp"
#include "toolkit/operate/audit/references.hpp"
#include "toolkit/support/text/field_output.hpp"

namespace monotable::toolkit::operate {

struct audited_entity {
  audited_entity(const entity_model& entity, entity_list all, const schema_record* record);

  /// Whether the library may have written the attribute.
  [[nodiscard]] bool owns(std::string_view name) const {
    return owned.contains(name) || is_in_ledger(name);
  }

  text_row row;
  std::vector<reference> references;
  std::set<std::string, std::less<>> owned;
};

/// Whether a plan takes the entity's inferred keys and unique fields for true. Findings come from
/// one that does, and writes from one that does not.
enum class guesses : std::uint8_t { trusted, spared };

bool is_inferred(const entity_model& entity, std::string_view name);

/// What an audit makes of one stored item, and how it would repair it. It does no I/O.
class item_judge {
 public:
  /// It borrows its arguments.
  item_judge(const session& call, const table& home, entity_list entities,
             const audit_options& options);

  [[nodiscard]] const audited_entity& audited(const entity_model& entity) const {
    return audited_.at(&entity);
  }
  /// Nothing for an item that has the table's version, or is of no entity in the record.
  [[nodiscard]] std::optional<item_versions> versions_if_behind(const item& stored) const;
  /// Whether it has a mark that the record lacks, so that nothing can be known of it.
  [[nodiscard]] bool has_unknown_mark(const item& stored) const;
  /// Whether the table's own version can read it, whatever the program's entity makes of it.
  [[nodiscard]] bool decodes_by_record(const item& stored) const;
  [[nodiscard]] const entity_model* entity_in(const item& stored) const;
  [[nodiscard]] bool is_live(const entity_model* entity, const item& stored) const;
  std::optional<std::string> decoding_fault(const entity_model& entity, const item& stored);
  /// Whether it is a claim on no field that this schema has as unique. A newer schema may.
  [[nodiscard]] bool is_unknown_claim(const item& stored) const;
  /// The inferred unique field that it is a claim on, or an empty name.
  [[nodiscard]] std::string_view inferred_field_of(const item& claim) const;
  [[nodiscard]] bool may_be_remarked(const item& stored);
  rewrite plan_repair(const item& stored, guesses inferred);

  /// Not if it has children, which are sound and would go with it.
  [[nodiscard]] bool may_delete_undecodable(const item& stored) const;

 private:
  [[nodiscard]] rewrite plan_claim_repair(const item& stored, bool spares) const;
  /// Takes an item that came from another table for one of this table's version.
  rewrite plan_remarking(const item& stored);

  const session& call_;
  const table& home_;
  entity_list entities_;
  const audit_options& options_;
  const schema_record* record_;
  const version_tree* tree_;
  std::size_t version_;
  std::map<const entity_model*, audited_entity> audited_;
};

}  // namespace monotable::toolkit::operate
