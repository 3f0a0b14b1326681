#include "schema/entity_model.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "expression/inspect.hpp"
#include "schema/field_expressions.hpp"
#include "schema/type_check.hpp"
#include "value/attempt.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// Decoding looks up every attribute of every item by its name, so this hash takes the same short
/// time for a name of any length. It mixes the length with just four bytes: the first, the middle
/// one and the last two, where names such as `line1` and `line2` differ. Names that agree in all of
/// those cost the search a further comparison, and are still told apart.
std::size_t hash_name(std::string_view name) {
  if (name.empty()) return 0;
  const auto byte = [name](std::size_t at) -> std::size_t {
    return static_cast<unsigned char>(name[at]);
  };
  const std::size_t last = name.size() - 1;
  const std::size_t before_last = last > 0 ? last - 1 : 0;
  std::size_t hash = byte(0);
  hash = (hash * 31) + byte(last / 2);
  hash = (hash * 31) + byte(before_last);
  return (hash * 31) + (byte(last) * 7) + last;
}

/// `number` modulo `slot_count`. The count is a power of two, so a mask does for the division.
std::size_t wrap_to_slot(std::size_t number, std::size_t slot_count) {
  return number & (slot_count - 1);
}

/// Whether the groups share a fill or a key-only field that the primary key does not settle.
bool are_linked(const attribute_group& left, const attribute_group& right) {
  const auto is_shared_fill = [&right](const attribute_model* attribute) {
    return attribute->is_derived() && !attribute->primary && has(right.attributes, attribute);
  };
  const auto is_shared_key_only_field = [&right](const field_model* field) {
    return field->storage == field_storage::key_only && !field->known_from_key &&
           has(right.parts, field);
  };
  return std::ranges::any_of(left.attributes, is_shared_fill) ||
         std::ranges::any_of(left.parts, is_shared_key_only_field);
}

/// What a condition decides is stored, and would tell of the value.
void check_reads_nothing_encrypted(const entity_model& entity, const condition& resolved) {
  for (const field_model* field : fields_in(entity, resolved)) {
    require(!field->is_encrypted(), field->name,
            "the condition of an index, a unique field or a count cannot read an encrypted field");
  }
}

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace

std::shared_ptr<const entity_model> compile_entity(const entity_spec& spec) {
  return std::make_shared<entity_model>(spec);
}

entity_model::entity_model(const entity_spec& declared) : spec(declared), serial(next_serial()) {
  for (const field_spec& field : spec.fields) fields.push_back({field, fields.size(), {}});
  for (const constant_spec& constant : spec.constants)
    fixed_attributes.emplace(constant.attribute, constant.content.get());
  if (!spec.marker_attribute.empty())
    fixed_attributes.emplace(spec.marker_attribute, spec.marker_value);

  // Keys and groups point into this vector, so it must never reallocate. A key has at most 8
  // attributes.
  attributes.reserve(spec.fills.size() + (8 * (home().indexes().size() + 1)));
  add_key({});
  for (const secondary_index& index : home().indexes()) add_key(index.name());
  for (const fill_spec& fill : spec.fills) {
    const attribute_model* attribute = attribute_named(fill.attribute);
    if (fill.use != fill_spec::purpose::key && !attribute->primary) add_group({}, {attribute});
  }
  for (const field_model& field : fields) {
    if (field.default_value.empty()) continue;
    const auto checked = attempt([&field] { check_value(*field.type, field.default_value.get()); });
    if (!checked)
      fail(errc::invalid_schema, "the default does not fit: " + checked.error().cause(),
           field.name);
  }
  locate_fields();
  link_groups();
  add_uniques();
  add_links();
  collect_inputs();
}

const attribute_model* entity_model::attribute_named(std::string_view name) {
  const auto known = std::ranges::find(attributes, name, &attribute_model::name);
  if (known != attributes.end()) return &*known;
  return &attributes.emplace_back(make_attribute(name, source_of(spec, name)));
}

attribute_model entity_model::make_attribute(std::string_view name,
                                             const attribute_source& source) const {
  attribute_model attribute;
  attribute.name = name;
  attribute.from = source.from;
  attribute.lead = source.pattern.lead;
  attribute.primary = home().key().has(name);
  for (const key_part& part : source.pattern.parts) {
    const field_model& read = field(part.field);
    attribute.parts.push_back({part, &read, read.position});
    if (part.member.empty()) continue;
    const resolved_path member = resolve_member(*this, {part.field, part.member});
    attribute.parts.back().source = member.declared;
    attribute.parts.back().member_place = member.place;
  }
  const auto constrain = [&attribute](const key_schema& key) {
    for (std::size_t i = 0; i < key.attributes.size(); ++i) {
      if (key.attributes[i].name != attribute.name) continue;
      attribute.type = key.attributes[i].type;
      if (attribute.max_bytes != max_sort_key_bytes) {
        attribute.max_bytes = i < key.partition_size ? max_partition_key_bytes : max_sort_key_bytes;
      }
    }
  };
  constrain(home().key());
  for (const secondary_index& index : home().indexes()) constrain(index.key());
  return attribute;
}

void entity_model::add_key(std::string_view index) {
  if (!is_in_index(spec, index)) return;
  const key_schema& schema = home().key_of(index);
  key_model key{{}, schema.partition_size, query_signature(spec, index)};
  for (const key_attribute& attribute : schema.attributes)
    key.attributes.push_back(attribute_named(attribute.name));
  if (!index.empty()) add_group(index, key.attributes);
  keys_.emplace_back(index, std::move(key));
}

void entity_model::add_group(std::string_view index,
                             const std::vector<const attribute_model*>& members) {
  attribute_group& group = groups.emplace_back();
  group.index = index;
  group.attributes = members;
  group.cluster = groups.size();
  for (const attribute_model* attribute : members) {
    for (const auto& part : attribute->parts) {
      add_once(group.parts, &fields[part.position]);
      if (!part.optional) add_once(group.required, &fields[part.position]);
    }
  }
  for (const sparse_spec& sparse : spec.sparse) {
    if (sparse.index == index) group.when = group.when && resolve_condition(*this, sparse.when());
  }
  check_reads_nothing_encrypted(*this, group.when);
  require(!has_custom(group.when), index,
          "an index's condition cannot be a custom one, which only DynamoDB can evaluate");
  for_each_path(group.when,
                [&](const path& place) { add_once(group.tested, &field(place.root())); });
}

void entity_model::locate_fields() {
  by_stored_name_.resize(std::bit_ceil((fields.size() * 4) + 1));
  for (field_model& field : fields) {
    if (field.storage == field_storage::packed) {
      field.locations.push_back(path(field.packed_in)[field.stored_name]);
      add_once(packs, field.packed_in);
    } else if (field.storage == field_storage::attribute) {
      field.locations.emplace_back(field.stored_name);
      if (!field.alias.empty()) field.locations.emplace_back(field.alias);
      for (const std::string_view older : field.upgraded_from) field.locations.emplace_back(older);
      const std::size_t slot_count = by_stored_name_.size();
      std::size_t slot = wrap_to_slot(hash_name(field.stored_name), slot_count);
      while (by_stored_name_[slot] != nullptr) slot = wrap_to_slot(slot + 1, slot_count);
      by_stored_name_[slot] = &field;
    }
    if (field.is_encrypted()) encrypted.push_back(&field);
    if (field.role == field_role::created) created = &field;
    if (field.role == field_role::updated) updated = &field;
    if (field.role == field_role::revision) revision = &field;
    if (field.role == field_role::expiry) expiry = &field;
  }
  locate_key_parts();
}

void entity_model::locate_key_parts() {
  for (const attribute_model& attribute : attributes) {
    for (const auto& part : attribute.parts) {
      field_model& field = fields[part.position];
      const bool exact = is_lossless(part, field);
      if (exact && field.storage == field_storage::key_only)
        field.locations.emplace_back(attribute.name);
      if (attribute.from == attribute_source::origin::field) field.as_key = &attribute;
      field.in_primary_key = field.in_primary_key || attribute.primary;
      if (attribute.primary) field.case_in_key = case_in_primary_key(spec, field.name);
      field.known_from_key = field.known_from_key || (attribute.primary && exact);
    }
  }
}

void entity_model::link_groups() {
  for (const attribute_group& left : groups) {
    for (const attribute_group& right : groups) {
      if (!are_linked(left, right)) continue;
      const std::size_t merged = right.cluster;
      for (attribute_group& group : groups) {
        if (group.cluster == merged) group.cluster = left.cluster;
      }
    }
  }
}

void entity_model::add_uniques() {
  for (const unique_spec& declared : spec.uniques) {
    unique_model& unique = uniques.emplace_back();
    unique.field = &field(declared.field);
    unique.ignore_case = declared.ignore_case;
    unique.marked_as = declared.marked_as;
    unique.name_space = declared.name_space;
    unique.when = resolve_condition(*this, declared.when.get());
    check_reads_nothing_encrypted(*this, unique.when);
    require(!has_custom(unique.when), declared.field,
            "a unique field's condition cannot be a custom one, which only DynamoDB can evaluate");
    for (std::size_t i = 0; i < declared.claim.size(); ++i) {
      const key_template pattern = fitted_to(spec, parse_key_template(declared.claim[i]));
      unique.claim.push_back(make_attribute(home().key().attributes[i].name,
                                            {attribute_source::origin::fill, pattern}));
    }
    for (const std::string_view scope : declared.within) unique.within.push_back(&field(scope));
    add_once(claim_inputs, unique.field);
    for (const field_model* scope : unique.within) add_once(claim_inputs, scope);
    for (const field_model* tested : fields_in(*this, unique.when)) {
      require(!tested->is_kept(), declared.field,
              "a unique field's condition cannot read a count, sum, sequence or copy");
      add_once(claim_inputs, tested);
    }
  }
  if (!uniques.empty() && expiry != nullptr) add_once(claim_inputs, expiry);
}

void entity_model::add_tally(link_model& link, const tally_spec& tally) const {
  const tally_model& made = link.tallies.emplace_back(
      tally.attribute, tally.summed.empty() ? nullptr : &field(tally.summed),
      resolve_condition(*this, tally.where.get()));
  check_reads_nothing_encrypted(*this, made.where);
  require(!has_custom(made.where), tally.attribute,
          "the condition of a count cannot be a custom one, which only DynamoDB can evaluate");
  std::vector<const field_model*> read = fields_in(*this, made.where);
  if (made.summed != nullptr) read.push_back(made.summed);
  for (const field_model* input : read) {
    require(!input->is_tally() && input->upkeep != field_upkeep::counter, tally.attribute,
            "a count or sum cannot read another, or a counter; link the children that those "
            "take in to this entity too");
    add_once(link.inputs, input);
  }
}

void entity_model::add_links() {
  for (const link_spec& declared : spec.links) {
    link_model& link = links.emplace_back();
    link.spec = &declared;
    for (const std::string_view name : declared.by) link.by.push_back(&field(name));
    link.inputs = link.by;
    for (const field_model& kept : fields) {
      const bool is_copy = kept.upkeep == field_upkeep::copy;
      if (!is_copy && kept.upkeep != field_upkeep::sequence) continue;
      if (names_followed_by(kept).link != declared.name) continue;
      (is_copy ? link.copies : link.sequences).push_back(&kept);
      link.inputs.push_back(&kept);
    }
    for (const tally_spec& tally : declared.tallies) add_tally(link, tally);
    for (const unique_model& unique : uniques) {
      const auto is_cleared = [&link](const field_model* one) {
        return one->optional && has(link.by, one);
      };
      require(declared.rule != on_delete::clear ||
                  std::ranges::none_of(fields_in(*this, unique.when), is_cleared),
              unique.field->name,
              "a unique field's condition cannot read a field that `clear` removes, as a clear "
              "must never fail");
    }
    for (const field_model* input : link.inputs) add_once(link_inputs, input);
  }
  for (const field_model& one : fields) {
    if (one.is_copied) add_once(link_inputs, &one);
    is_related_ = is_related_ || one.is_kept();
  }
  is_related_ = is_related_ || !links.empty() || !spec.inbound.empty();
}

void entity_model::collect_inputs() {
  const key_signature signature = item_signature(spec);
  for (const key_argument& argument : signature.arguments)
    key_fields.push_back(&fields[argument.field]);
  for (const field_model& field : fields) {
    const bool grouped = std::ranges::any_of(groups, [&](const attribute_group& group) {
      return has(group.parts, &field) || has(group.tested, &field);
    });
    // A write returns what it stored, so it must also see fields that storing may change.
    const bool changed_by_storing =
        !field.default_value.empty() || alters_values(field.stored_format);
    if (field.storage != field_storage::hidden &&
        (grouped || changed_by_storing || field.in_primary_key || field.role != field_role::none ||
         field.type->guard != nullptr || has(claim_inputs, &field) || has(link_inputs, &field) ||
         field.is_kept())) {
      inputs.push_back(&field);
    }
  }
}

const field_model& entity_model::field(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &field_model::name);
  if (found == fields.end()) fail(errc::invalid_command, "the entity has no such field", name);
  return *found;
}

const field_model* entity_model::field_stored_as(std::string_view attribute) const {
  for (std::size_t slot = hash_name(attribute);; ++slot) {
    const field_model* field = by_stored_name_[wrap_to_slot(slot, by_stored_name_.size())];
    if (field == nullptr || field->stored_name == attribute) return field;
  }
}

const key_model& entity_model::key(std::string_view index) const {
  for (const auto& [name, key] : keys_) {
    if (name == index) return key;
  }
  fail(errc::invalid_command, concat("the entity is not in the index ", index));
}

bool entity_model::has_guards() const {
  return revision != nullptr || created != nullptr || !uniques.empty();
}

}  // namespace monotable::detail
