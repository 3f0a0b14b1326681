#pragma once

// The declaration of an entity: how one struct is stored in a table. See docs/guides/entities.md,
// and docs/guides/keys.md for the templates that keys are made from.

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "monotable/attribute.hpp"
#include "monotable/detail/typed/entity_checks.hpp"
#include "monotable/link.hpp"

namespace monotable {

/// The options of `entity_declaration::unique`, which say where and how a field's values must
/// differ.
///
/// Lifetime: it borrows its lists, so write it inside the call.
struct uniqueness {
  /// Names up to four fields. Values then need to differ only among items that agree on all of
  /// them.
  std::initializer_list<std::string_view> within{};
  /// Whether values that differ only in case count as the same.
  bool ignore_case = false;
  /// For claims that another library shares, the templates of their primary key. The partition key
  /// must start with a prefix that the table reserves.
  std::initializer_list<std::string_view> claim{};
  /// For such shared claims, what their type marker holds.
  std::string_view marked_as{};
  /// Fields that give the same name here, in any entities of the table, cannot share a value.
  std::string_view name_space{};
};

/// How a struct is stored in a table. Each method returns a copy with one more thing declared; keep
/// the last in an `inline constexpr` variable. Methods and templates name a field by its member's
/// C++ name.
///
/// Errors: a declaration that breaks a rule does not compile, and the compiler quotes the rule.
/// Rules about the whole entity are checked when a command or `schema` uses it. An entity has at
/// most 64 templates of 12 parts each, 8 constants, 8 unique fields and 8 links.
///
/// Lifetime: it borrows its table and its texts, so pass literals.
///
/// Threads: any number of threads may use one. The lambdas that it is given may be called from
/// several at once.
template <class T>
class entity_declaration {
  using fill = detail::fill_spec;

 public:
  using value_type = T;

  /// This is for `entity`, which also checks the struct.
  constexpr entity_declaration(const table& home, std::string_view name)
      : home_(&home), name_(name), marker_value_(name), fields_(detail::member_specs<T>) {}

  /// Gives the templates of the table's key, one for each of its attributes:
  /// `key("CUSTOMER#{customer_id}", "ORDER#{order_id}")`.
  [[nodiscard]] constexpr entity_declaration key(std::string_view partition) const {
    return with_key(home_->key(), {partition});
  }
  [[nodiscard]] constexpr entity_declaration key(std::string_view partition,
                                                 std::string_view sort) const {
    return with_key(home_->key(), {partition, sort});
  }

  /// Gives the templates of an index's key: one for each attribute, or for a local index, just the
  /// sort key's. An item is in the index while all the fields in them are present. The table must
  /// have the index.
  template <class... Templates>
  [[nodiscard]] constexpr entity_declaration key(const secondary_index& index,
                                                 Templates... templates) const {
    static_cast<void>(home_->index_named(index.name()));
    return with_key(index.key(), {std::string_view(templates)...});
  }

  /// Lists the fields of the primary key in the order that `get`, `update`, `erase` and links take
  /// them. Without it, that is their order in the key's templates.
  [[nodiscard]] constexpr entity_declaration identity(
      std::initializer_list<std::string_view> names) const {
    detail::require(names.size() <= detail::max_identity_fields, name_,
                    "an identity has at most 8 fields");
    entity_declaration next = *this;
    next.identity_ = {};
    for (const std::string_view name : names) next.identity_.push_back(next.field(name).name);
    return next;
  }

  /// Keeps an item in `index` only while a condition holds for it. `make` is a lambda with no
  /// captures that returns the condition, which cannot be a custom one.
  template <class Make>
  [[nodiscard]] constexpr entity_declaration when(const secondary_index& index,
                                                  Make /*make*/) const {
    entity_declaration next = *this;
    detail::require(!sparse_.full(), index.name(), "an entity has at most 25 index conditions");
    next.sparse_.push_back({index.name(), condition_made_by<Make>()});
    return next;
  }

  /// Writes a further attribute from a template, whenever the fields in the template are present.
  [[nodiscard]] constexpr entity_declaration attribute(std::string_view name,
                                                       std::string_view pattern) const {
    return with_fill({name, pattern, fill::purpose::attribute});
  }

  /// Stores several fields in one attribute and nowhere else, unescaped: "{city};{state}".
  [[nodiscard]] constexpr entity_declaration composite(std::string_view name,
                                                       std::string_view pattern) const {
    entity_declaration next = with_fill({name, pattern, fill::purpose::composite});
    const detail::key_template parsed = detail::parse_key_template(pattern);
    for (const detail::key_part& part : parsed.parts)
      next.field(part.field).storage = detail::field_storage::key_only;
    return next;
  }

  /// Stores one string field over two or more attributes, cut at `delimiter`. Surplus delimiters
  /// stay in the first, so `a.b.c` over two gives `a.b` and `c`.
  [[nodiscard]] constexpr entity_declaration split(
      std::string_view name, char delimiter,
      std::initializer_list<std::string_view> attributes) const {
    detail::require(attributes.size() >= 2, name, "a field is split over at least two attributes");
    entity_declaration next = key_only(name);
    std::size_t piece = 0;
    for (const std::string_view target : attributes) {
      next = next.with_fill(
          {target, name, fill::purpose::piece, piece++, attributes.size(), delimiter});
    }
    return next;
  }

  /// Stores fields as members of one map attribute, so that an index can project them as one.
  [[nodiscard]] constexpr entity_declaration pack(
      std::string_view attribute_name, std::initializer_list<std::string_view> names) const {
    entity_declaration next = *this;
    for (const std::string_view name : names) {
      next.field(name).storage = detail::field_storage::packed;
      next.field(name).packed_in = attribute_name;
    }
    return next;
  }

  /// Stores a field under another attribute name than its own.
  [[nodiscard]] constexpr entity_declaration stored_as(std::string_view name,
                                                       std::string_view attribute_name) const {
    entity_declaration next = *this;
    next.field(name).stored_name = attribute_name;
    return next;
  }

  /// Stores a field in another format than its type's usual one. The format must suit the type.
  [[nodiscard]] constexpr entity_declaration stored_as(std::string_view name,
                                                       format stored_format) const {
    entity_declaration next = *this;
    detail::check_format(stored_format, next.field(name).kind, name);
    detail::require(!next.field(name).is_encrypted(), name,
                    "an encrypted field has no other format");
    next.field(name).stored_format = stored_format;
    return next;
  }

  /// Compresses a field. A value that is, or would expand to, more than `cap` bytes is an error.
  /// The default is 16 MiB.
  ///
  /// Cost: DynamoDB cannot see the value, so a write that tests it or computes with it reads the
  /// item first.
  [[nodiscard]] constexpr entity_declaration gzip(
      std::string_view name, std::size_t cap = detail::default_gzip_cap) const {
    entity_declaration next = stored_as(name, format::gzip);
    next.field(name).gzip_cap = cap;
    return next;
  }

  /// Encrypts a field with the client's keyring. Where it is unique, or is a string in the key of
  /// an index, a keyed hash stands for it. See docs/guides/encryption.md.
  ///
  /// Errors: with no key, reading the field or writing its item gives `key_unavailable`.
  ///
  /// Cost: it adds 46 bytes to the value. DynamoDB cannot see that, so a write that tests it or
  /// computes with it reads the item first.
  [[nodiscard]] constexpr entity_declaration encrypted(std::string_view name) const {
    return stored_as(name, format::encrypted);
  }
  /// Gives the value that a field reads as when it is not stored, and that an empty optional is
  /// written as.
  [[nodiscard]] constexpr entity_declaration default_value(std::string_view name,
                                                           detail::literal fallback) const {
    entity_declaration next = *this;
    detail::check_default(next.field(name), fallback.kind());
    next.field(name).default_value = fallback;
    return next;
  }

  /// Does the same for a value of any type, which a lambda with no captures returns.
  template <class Make>
    requires std::is_invocable_v<Make>
  [[nodiscard]] constexpr entity_declaration default_value(std::string_view name,
                                                           Make /*make*/) const {
    using made = std::conditional_t<std::is_convertible_v<std::invoke_result_t<Make>, const char*>,
                                    std::string, std::invoke_result_t<Make>>;
    entity_declaration next = *this;
    detail::check_default(next.field(name), detail::kind_of<made>);
    next.field(name).default_value =
        detail::literal(+[] { return detail::encode<made>(Make()()); });
    return next;
  }

  /// Reads the field from `attribute_name` wherever an item has that, as after a rename. A write
  /// of the field removes it.
  [[nodiscard]] constexpr entity_declaration alias(std::string_view name,
                                                   std::string_view attribute_name) const {
    entity_declaration next = *this;
    next.field(name).alias = attribute_name;
    return next;
  }

  /// Reads items that older code wrote. Where the field's attribute is missing or does not fit, a
  /// lambda with no captures gives its value. The lambda gets a `monotable::item` with that
  /// attribute and the up to four in `from`, as they are stored. The stored item changes only when
  /// the field is next written.
  template <class Make>
  [[nodiscard]] constexpr entity_declaration upgrade(std::string_view name,
                                                     std::initializer_list<std::string_view> from,
                                                     Make /*make*/) const {
    entity_declaration next = *this;
    detail::field_spec& upgraded = next.field(name);
    upgraded.is_upgraded = true;
    upgraded.upgrade = [](const item& older) {
      return detail::encode<std::invoke_result_t<Make, const item&>>(Make()(older));
    };
    for (const std::string_view attribute_name : from) {
      detail::require(!upgraded.upgraded_from.full(), name,
                      "a field is upgraded from at most 4 attributes");
      upgraded.upgraded_from.push_back(attribute_name);
    }
    return next;
  }

  /// Notes that the field holds the id of another entity, for access patterns and the tools. Writes
  /// do not check it.
  [[nodiscard]] constexpr entity_declaration references(std::string_view name,
                                                        std::string_view entity_name) const {
    entity_declaration next = *this;
    next.field(name).references = entity_name;
    return next;
  }

  /// Leaves a member out of the stored item. It may then be of any type.
  [[nodiscard]] constexpr entity_declaration hidden(std::string_view name) const {
    return with_storage(name, detail::field_storage::hidden);
  }
  /// Stores a field only inside the keys that hold it, and reads it back from them.
  [[nodiscard]] constexpr entity_declaration key_only(std::string_view name) const {
    return with_storage(name, detail::field_storage::key_only);
  }

  /// Gives every item an attribute with a fixed value, which is not a member of the struct.
  [[nodiscard]] constexpr entity_declaration constant(std::string_view attribute_name,
                                                      detail::literal content) const {
    entity_declaration next = *this;
    detail::check_room_for_constant(constants_.size(), attribute_name);
    next.constants_.push_back({attribute_name, content});
    return next;
  }

  /// Sets what the table's type marker holds for these items, in place of the entity's name.
  [[nodiscard]] constexpr entity_declaration marked_as(std::string_view marker_value) const {
    entity_declaration next = *this;
    next.marker_value_ = marker_value;
    return next;
  }

  /// Allows the entity's primary keys to collide with those of other entities that declare this
  /// too. A write that meets another entity's item fails with `already_exists`.
  ///
  /// Cost: every write tests the type marker, so none can go in a BatchWriteItem request.
  [[nodiscard]] constexpr entity_declaration shares_keys() const {
    entity_declaration next = *this;
    next.shares_keys_ = true;
    return next;
  }

  /// Makes the library set a time field when the item is first stored, and keep it from then on.
  ///
  /// Cost: a put or replace of a value that lacks this time may read the item first.
  [[nodiscard]] constexpr entity_declaration created(std::string_view name) const {
    return with_role(name, detail::field_role::created);
  }
  /// Makes the library set a time field at every write.
  [[nodiscard]] constexpr entity_declaration updated(std::string_view name) const {
    return with_role(name, detail::field_role::updated);
  }
  /// Makes an integer field count the item's writes, where 0 means a value that was never stored. A
  /// put, replace or erase of a value that was read earlier then fails with `stale_revision` if
  /// another writer came between.
  [[nodiscard]] constexpr entity_declaration revision(std::string_view name) const {
    return with_role(name, detail::field_role::revision);
  }

  /// Names the time field from which the item counts as gone. Reads then leave it out and writes
  /// treat it as missing, although DynamoDB deletes it only some days later. The time is stored in
  /// seconds, and an empty or zero one means never.
  [[nodiscard]] constexpr entity_declaration ttl(std::string_view name) const {
    entity_declaration next = with_role(name, detail::field_role::expiry);
    detail::field_spec& expiry = next.field(name);
    expiry.stored_format = detail::usual_format(expiry.role);
    expiry.stored_name = detail::usual_stored_name(*home_, expiry.role, expiry.stored_name);
    return next;
  }

  /// Makes a create or put give a string field a new id when it is empty.
  [[nodiscard]] constexpr entity_declaration generate(std::string_view name, id_kind kind) const {
    entity_declaration next = with_role(name, detail::field_role::generated);
    next.field(name).generator = kind;
    return next;
  }

  /// Makes sure that no two items have the same value in a field. Each value is recorded in a small
  /// item of its own, called a claim, through which `get_by` finds the owner. An absent value
  /// claims nothing. The table's partition key must be a string or binary.
  ///
  /// Errors: a write of a value that another item has gives `unique_violation`.
  ///
  /// Cost: a write that takes or releases a value is a transaction, which usually follows a read
  /// unless the item is new.
  [[nodiscard]] constexpr entity_declaration unique(std::string_view name,
                                                    const uniqueness& terms = {}) const {
    entity_declaration next = *this;
    detail::unique_spec added{.field = next.field(name).name,
                              .ignore_case = terms.ignore_case,
                              .marked_as = terms.marked_as,
                              .name_space = terms.name_space};
    for (const std::string_view pattern : terms.claim) added.add_claim_template(pattern);
    for (const std::string_view scope : terms.within) added.add_scope(next.field(scope).name);
    for (const detail::unique_spec& other : uniques_)
      detail::require(other.field != name, name, "a field is declared unique only once");
    detail::check_room_for_unique(uniques_.size(), name);
    next.uniques_.push_back(added);
    return next;
  }

  /// Does the same only among the items for which a condition holds, such as those that are not
  /// marked as deleted. `make` is as for `when`.
  template <class Make>
  [[nodiscard]] constexpr entity_declaration unique(std::string_view name, const uniqueness& terms,
                                                    Make /*make*/) const {
    entity_declaration next = unique(name, terms);
    (next.uniques_.end() - 1)->when = condition_made_by<Make>();
    return next;
  }

  /// Makes each item the child of an item of another entity, or of this one, which must then exist.
  /// An item that lacks one of the link's fields has no parent. The table must have a record of the
  /// link, which `create_table` of a whole schema or a migration gives it.
  ///
  /// Errors: a write gives `parent_missing` if there is no such parent, and `schema_outdated` if
  /// the table's record lacks the link.
  ///
  /// Cost: a write that adds, removes or moves a child is a transaction with one more action for
  /// each parent. Unless the item is new, that follows a read.
  [[nodiscard]] constexpr entity_declaration link(std::string_view name,
                                                  const link_terms& terms) const {
    entity_declaration next = *this;
    detail::link_spec added{.name = name, .to = terms.to, .rule = terms.on_delete};
    for (const std::string_view part : terms.by) added.add_field(next.field(part).name);
    detail::check_room_for_link(links_.size(), name);
    next.links_.push_back(added);
    return next;
  }

  /// Makes the library keep the number of an item's children in an integer field. `children` is
  /// their entity and its link, as in "Issue.repo". Whatever a write gives the field is ignored.
  [[nodiscard]] constexpr entity_declaration count(std::string_view name,
                                                   std::string_view children) const {
    return with_upkeep(name, detail::field_upkeep::count, children);
  }
  /// Does the same for the sum of one of their fields, as in "Issue.repo.hours".
  [[nodiscard]] constexpr entity_declaration sum(std::string_view name,
                                                 std::string_view summed) const {
    return with_upkeep(name, detail::field_upkeep::sum, summed);
  }
  /// These two take in only the children for which a condition holds. `make` is a lambda with no
  /// captures that returns the condition, which is on the child's fields.
  template <class Make>
  [[nodiscard]] constexpr entity_declaration count(std::string_view name, std::string_view children,
                                                   Make /*make*/) const {
    return count(name, children).template counting_where<Make>(name);
  }
  template <class Make>
  [[nodiscard]] constexpr entity_declaration sum(std::string_view name, std::string_view summed,
                                                 Make /*make*/) const {
    return sum(name, summed).template counting_where<Make>(name);
  }

  /// Gives a new item whose field is 0 the next number among its parent's children. `counter` is a
  /// link, and the parent's field that holds the last number, as in "repo.last_number".
  ///
  /// Cost: it reads the parent first.
  [[nodiscard]] constexpr entity_declaration sequence(std::string_view name,
                                                      std::string_view counter) const {
    return with_upkeep(name, detail::field_upkeep::sequence, counter);
  }

  /// Makes the library keep a field equal to one of the parent's, as in "author.name". Whatever a
  /// write gives the field is ignored.
  ///
  /// Cost: a new child reads its parent first, and a change of the source rewrites every child.
  [[nodiscard]] constexpr entity_declaration copy(std::string_view name,
                                                  std::string_view source) const {
    return with_upkeep(name, detail::field_upkeep::copy, source);
  }

  /// States how much of the entity there will be, and which fields a usual update sets, for the
  /// design and cost tools. Reads and writes do not use it.
  [[nodiscard]] constexpr entity_declaration expect(
      const workload& amounts, std::initializer_list<std::string_view> updated = {}) const {
    entity_declaration next = *this;
    next.expected_ = {amounts};
    for (const std::string_view name : updated) next.expected_.add_updated(next.field(name).name);
    return next;
  }

 private:
  friend struct detail::access;

  [[nodiscard]] constexpr detail::entity_spec spec() const {
    return {home_,
            name_,
            home_->marker_attribute(),
            marker_value_,
            fields_,
            {fills_.begin(), fills_.size()},
            {sparse_.begin(), sparse_.size()},
            {uniques_.begin(), uniques_.size()},
            {constants_.begin(), constants_.size()},
            shares_keys_,
            expected_,
            {},
            {links_.begin(), links_.size()},
            {},
            {identity_.begin(), identity_.size()}};
  }

  template <class Make>
  static constexpr detail::declared_condition condition_made_by() {
    return {[] { return condition(detail::checked_condition<T>(Make()())); }};
  }

  template <class Make>
  [[nodiscard]] constexpr entity_declaration counting_where(std::string_view name) const {
    entity_declaration next = *this;
    next.field(name).counts_where = detail::erased_condition_of<Make>();
    return next;
  }

  [[nodiscard]] constexpr entity_declaration with_upkeep(std::string_view name,
                                                         detail::field_upkeep upkeep,
                                                         std::string_view followed) const {
    entity_declaration next = *this;
    detail::require(!next.field(name).is_kept(), name,
                    "a field is only one of a count, a sum, a sequence and a copy");
    next.field(name).upkeep = upkeep;
    next.field(name).follows = followed;
    return next;
  }

  constexpr detail::field_spec& field(std::string_view name) {
    return fields_[detail::field_position(fields_, name)];
  }

  constexpr void add_fill(const fill& added) {
    const detail::key_template parsed = detail::template_of(added);
    for (const detail::key_part& part : parsed.parts) detail::check_names_field(fields_, part);
    detail::check_room_for_fill(fills_.size(), added.attribute);
    fills_.push_back(added);
  }

  [[nodiscard]] constexpr entity_declaration with_fill(const fill& added) const {
    entity_declaration next = *this;
    next.add_fill(added);
    return next;
  }

  [[nodiscard]] constexpr entity_declaration with_key(
      const detail::key_schema& key, std::initializer_list<std::string_view> templates) const {
    detail::require(templates.size() == key.attributes.size(), name_,
                    "give one template for each attribute of the key");
    entity_declaration next = *this;
    std::size_t position = 0;
    for (const std::string_view pattern : templates)
      next.add_fill({key.attributes[position++].name, pattern});
    return next;
  }

  [[nodiscard]] constexpr entity_declaration with_storage(std::string_view name,
                                                          detail::field_storage storage) const {
    entity_declaration next = *this;
    next.field(name).storage = storage;
    return next;
  }

  [[nodiscard]] constexpr entity_declaration with_role(std::string_view name,
                                                       detail::field_role role) const {
    entity_declaration next = *this;
    detail::check_role(fields_, next.field(name), role);
    next.field(name).role = role;
    return next;
  }

  const table* home_;
  std::string_view name_, marker_value_;
  std::array<detail::field_spec, detail::structure_of<T>::count> fields_;
  detail::bounded_list<fill, detail::max_fills> fills_;
  detail::bounded_list<detail::sparse_spec, 25> sparse_;
  detail::bounded_list<detail::unique_spec, detail::max_uniques> uniques_;
  detail::bounded_list<detail::constant_spec, detail::max_constants> constants_;
  detail::bounded_list<detail::link_spec, detail::max_links> links_;
  detail::bounded_list<std::string_view, detail::max_identity_fields> identity_;
  bool shares_keys_ = false;
  detail::workload_spec expected_;
};

/// Starts the declaration of an entity that stores the struct `T` in `home`. `name` appears in
/// errors, and in each item's type marker.
///
/// Errors: it does not compile unless `T` is default-constructible, and either is an aggregate with
/// 1 to 64 members and no base class, or has a `members` list.
///
/// Lifetime: `home` is borrowed, and must be a constexpr variable.
template <class T>
constexpr auto entity(const table& home, std::string_view name) {
  static_assert(
      detail::kind_of<T> == detail::field_kind::structure && std::is_default_constructible_v<T>,
      "monotable: an entity is a default-constructible aggregate with 1 to 64 members and no base "
      "class, "
      "or a class that has a monotable::members list");
  return entity_declaration<T>(home, name);
}

}  // namespace monotable
