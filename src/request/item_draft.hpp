#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "schema/item_reading.hpp"

namespace monotable::detail {

/// An entity's stored item while a migration or a repair changes it. The draft notes whatever is
/// read, so that the write can be guarded by that. Any method throws for an item that it cannot
/// make sense of.
class item_draft {
 public:
  /// What the steps have asked for, besides changes of single attributes.
  struct intent {
    /// Whether a field has changed, so that the revision must rise.
    bool edits = false;
    bool erases = false;
    bool rebuilds_keys = false;
    bool relies_on_all = false;
    /// The attributes that were read.
    std::set<std::string, std::less<>> relied_on;
    /// The unique fields whose values must be claimed, although they have not changed.
    std::vector<const field_model*> ensured;
  };

  /// It borrows the entity.
  item_draft(const entity_model& entity, item stored);

  [[nodiscard]] const entity_model& entity() const { return entity_; }
  [[nodiscard]] const item& stored() const { return stored_; }
  [[nodiscard]] const intent& intended() const { return intent_; }
  item take() && { return std::move(stored_); }

  /// The stored value; null if there is none.
  const value* read(const path& location);
  /// Plain values.
  item read(field_list fields);
  /// The plain values that the entity's keys and claims are made from.
  item read_inputs();
  void rely_on(field_list fields);
  void rely_on_all() { intent_.relies_on_all = true; }

  void write(const path& location, value content);
  void remove(const path& location);
  /// Null removes it.
  void write(const field_model& field, const value& plain);
  void replace(item whole);
  void erase() { intent_.erases = true; }

  // The next two are for attributes that are no field's own, so the revision stays.
  void restore(const std::string& attribute, const value& content) {
    stored_.insert_or_assign(attribute, content);
  }
  void discard(std::string_view attribute) { stored_.erase(std::string(attribute)); }

  /// Asks for the keys that a whole write would give it.
  void rebuild_keys() {
    intent_.rebuilds_keys = true;
    adds_bare_keys_ = true;
  }
  /// The same, apart from the attributes `spared`, and from keys whose `:optional` parts are
  /// absent: an item may have those or not.
  void mend_keys(std::span<const std::string_view> spared) {
    intent_.rebuilds_keys = true;
    spared_.assign(spared.begin(), spared.end());
  }
  /// For want of a keyring: leaves alone the keys and claims that encrypted fields give.
  void spare_encrypted() { spares_encrypted_ = true; }
  void ensure_claim(const unique_model& unique) { intent_.ensured.push_back(unique.field); }

  /// Writes the attributes that templates fill from `inputs`, apart from the primary key.
  void derive_keys(const item& inputs);

 private:
  [[nodiscard]] bool is_left_alone(const attribute_model& attribute, const item& fields) const;

  const entity_model& entity_;
  item stored_;
  /// New values of key-only fields, which have no attribute to be written to.
  item carried_;
  intent intent_;
  std::vector<std::string_view> spared_;
  bool adds_bare_keys_ = false;
  bool spares_encrypted_ = false;
};

/// What a `rewrite` command does to the item that it finds. The planner then brings the revision,
/// the keys and the companions in line with the fields.
struct rewrite_spec {
  function_ref<void(item_draft&)> edit;
};

/// Null if there is none, or it is hidden.
const field_model* find_field(const entity_model& entity, std::string_view name);

}  // namespace monotable::detail
