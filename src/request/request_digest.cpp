#include "request/request_digest.hpp"

#include "schema/encryption.hpp"
#include "schema/item_writing.hpp"
#include "value/crypto.hpp"
#include "value/identity_text.hpp"
#include "value/text.hpp"

namespace monotable::detail {
namespace {

/// An empty list, set or map says no more than a field that is left out.
bool says_nothing(const field_model& field, const value& plain) {
  if (plain.is_null() || is_empty_set(plain)) return true;
  return !field.optional && is_container(field.kind) && (plain == list() || plain == item());
}

/// By stored name and without the empty ones, so that a program which has since renamed a member,
/// or gained an optional one, gives the same.
item given_fields(const entity_model& entity, const record& whole) {
  item fields;
  for (const field_model& field : entity.fields) {
    if (field.storage == field_storage::hidden) continue;
    value plain = plain_field_of(whole, field);
    if (says_nothing(field, plain)) continue;
    const std::string_view separator = field.packed_in.empty() ? "" : ".";
    fields.emplace(concat(field.packed_in, separator, field.stored_name), std::move(plain));
  }
  return fields;
}

template <class Expression>
list rendered(const Expression& expression) {
  placeholders terms;
  list parts{expression.render(terms)};
  for (const std::string& name : terms.names()) parts.emplace_back(name);
  for (const operand& term : terms.values()) parts.push_back(term.literal());
  return parts;
}

list description_of(const write_spec& spec) {
  const entity_model* entity = spec.address.entity;
  item parameters;
  for (const raw_parameter& parameter : spec.parameters)
    parameters[parameter.name] = parameter.json;
  if (spec.must_exist) parameters.emplace("must exist", true);
  return {to_string(spec.kind),
          spec.address.home->name(),
          entity != nullptr ? entity->spec.marker_value : "",
          spec.address.parts,
          spec.address.key,
          spec.whole && entity != nullptr ? given_fields(*entity, *spec.whole) : item(),
          rendered(spec.changes),
          rendered(spec.when),
          parameters};
}

}  // namespace

std::string request_digest(std::span<const write_planner> planners, bool is_keyed) {
  list writes;
  for (const write_planner& planner : planners) writes.emplace_back(description_of(planner.spec()));
  if (is_keyed) return concat(keyed_digest_label, keyed_hash(identity_text(writes)));
  return to_hex(sha256(identity_text(writes)));
}

}  // namespace monotable::detail
