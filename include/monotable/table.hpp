#pragma once

// The declarations of a table and its indexes. They borrow their texts, so pass literals, or
// strings that outlive them.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "monotable/detail/schema/key_schema.hpp"

namespace monotable {

/// Which attributes an index holds: all of them, only the keys, or the keys and some named ones.
enum class projection : std::uint8_t { all, keys, include };

/// What each record of a table's stream holds. An image is the whole item, as it was before the
/// change or as it became. `none` means that the table has no stream.
enum class stream_view : std::uint8_t { none, keys_only, new_image, old_image, new_and_old_images };

/// The declaration of an index, which `global_index` or `local_index` makes, and `table::index`
/// adds to a table. It projects all attributes unless it is told otherwise. The methods that
/// declare something return a changed copy.
///
/// Errors: a declaration that breaks a rule does not compile when it is constexpr, and otherwise
/// throws `monotable::exception` with `invalid_schema`.
///
/// Lifetime: it borrows its names.
class secondary_index {
 public:
  /// Makes an index with no name, which stands for the table itself in a query.
  constexpr secondary_index() = default;
  /// This is for `global_index` and `local_index`. A local index has no partition attribute until a
  /// table adopts it.
  constexpr secondary_index(std::string_view name, const detail::key_schema& key, bool local)
      : name_(name), key_(key), local_(local) {
    detail::check_resource_name(name);
    detail::require(local || key.partition_size > 0, name, "a global index needs a partition key");
  }

  /// Projects only the keys of the index and of the table. It cannot follow `include`.
  [[nodiscard]] constexpr secondary_index keys_only() const {
    detail::require(included_.empty(), name_,
                    "an index projects only keys or some attributes, not both");
    secondary_index next = *this;
    next.projection_ = projection::keys;
    return next;
  }

  /// Projects the keys and these attributes, by their stored names. An index includes at most 20
  /// attributes. Each is named once, and none is a key of the index.
  [[nodiscard]] constexpr secondary_index include(
      std::initializer_list<std::string_view> attributes) const {
    return include(std::span(attributes));
  }
  [[nodiscard]] constexpr secondary_index include(
      std::span<const std::string_view> attributes) const {
    detail::require(!attributes.empty(), name_, "an include projection needs attributes");
    secondary_index next = *this;
    next.projection_ = projection::include;
    for (const std::string_view attribute : attributes) {
      detail::require(!next.included_.full(), name_, "an index includes at most 20 attributes");
      detail::require(!attribute.empty() && !next.projects(attribute), attribute,
                      "an included attribute must be named once, and not be a key of the index");
      next.included_.push_back(attribute);
    }
    return next;
  }

  [[nodiscard]] constexpr std::string_view name() const { return name_; }
  [[nodiscard]] constexpr bool is_local() const { return local_; }
  /// Returns the attributes of the index's key, in the library's internal form.
  [[nodiscard]] constexpr const detail::key_schema& key() const { return key_; }
  /// Returns which attributes the index holds.
  [[nodiscard]] constexpr projection projected() const { return projection_; }
  /// Returns the range of names that `include` was given.
  [[nodiscard]] constexpr const auto& included() const { return included_; }

  /// Whether the index holds `attribute`, apart from the table's keys, which it always does.
  [[nodiscard]] constexpr bool projects(std::string_view attribute) const {
    bool found = projection_ == projection::all || key_.has(attribute);
    for (const std::string_view name : included_) found = found || name == attribute;
    return found;
  }

 private:
  friend class table;

  std::string_view name_;
  detail::key_schema key_;
  bool local_ = false;
  projection projection_ = projection::all;
  detail::bounded_list<std::string_view, 20> included_;
};

/// These declare a global index, with a partition key and perhaps a sort key. A name has 3 to 255
/// letters, digits, `_`, `.` or `-`.
constexpr secondary_index global_index(std::string_view name, key_attribute partition) {
  return {name, {{partition}, {}}, false};
}

constexpr secondary_index global_index(std::string_view name, key_attribute partition,
                                       key_attribute sort) {
  return {name, {{partition}, {sort}}, false};
}

/// Declares a global index with a multi-attribute key, which has up to four attributes on each
/// side. The local engine does not support one.
constexpr secondary_index global_index(std::string_view name,
                                       std::initializer_list<key_attribute> partition,
                                       std::initializer_list<key_attribute> sort) {
  return {name, {partition, sort}, false};
}

/// Declares a local index, which has the table's partition key and a sort key of its own.
constexpr secondary_index local_index(std::string_view name, key_attribute sort) {
  return {name, {{}, {sort}}, true};
}

/// The declaration of a table's keys and indexes. The methods that declare something return a
/// changed copy; keep the last in an `inline constexpr` variable. Declaring a table creates
/// nothing, which is the work of `create_table`.
///
/// Errors: a declaration that breaks a rule does not compile when it is constexpr, and otherwise
/// throws `monotable::exception` with `invalid_schema`.
///
/// Lifetime: it borrows its names, and copies its indexes. Entities and commands borrow the table.
///
/// Threads: any number of threads may read one.
class table {
 public:
  /// These declare a table with a partition key and perhaps a sort key. `name` has 3 to 255
  /// letters, digits, `_`, `.` or `-`. `client_options::table_names` can map it to another name in
  /// each deployment.
  constexpr table(std::string_view name, key_attribute partition)
      : name_(name), key_({partition}, {}) {
    detail::check_resource_name(name);
  }
  constexpr table(std::string_view name, key_attribute partition, key_attribute sort)
      : name_(name), key_({partition}, {sort}) {
    detail::check_resource_name(name);
  }

  /// Adds a copy of an index.
  ///
  /// Errors: a table has at most 20 global and 5 local indexes, which include at most 100
  /// attributes in all. Each needs a name of its own and another key than the table's, and an
  /// attribute has the same type in every key. A local index needs a table with a sort key.
  [[nodiscard]] constexpr table index(secondary_index added) const {
    using detail::require;
    if (added.local_) {
      require(key_.sort_size() == 1, added.name_, "a local index needs a table with a sort key");
      added.key_ = {{key_.attributes[0]}, {added.key_.attributes[0]}};
    }
    require(!added.key_.same_as(key_), added.name_,
            "an index cannot have the same key as its table");
    added.key_.check_types_agree(key_);

    std::size_t of_its_kind = 1;
    std::size_t included = added.included_.size();
    for (const secondary_index& other : indexes_) {
      require(other.name_ != added.name_, added.name_, "two indexes cannot have the same name");
      added.key_.check_types_agree(other.key_);
      of_its_kind += other.local_ == added.local_ ? 1 : 0;
      included += other.included_.size();
    }
    require(of_its_kind <= (added.local_ ? 5 : 20), added.name_,
            "a table has at most 20 global and 5 local indexes");
    require(included <= 100, added.name_,
            "a table's indexes include at most 100 attributes in all");
    table next = *this;
    next.indexes_.push_back(added);
    return next;
  }

  /// Renames the type marker, which is the attribute that holds each item's entity name. The
  /// default is `_type`.
  [[nodiscard]] constexpr table type_marker(std::string_view attribute) const {
    table next = *this;
    next.marker_ = attribute;
    return next;
  }
  /// Stores no type marker. Entities are then told apart by the shape of their keys.
  [[nodiscard]] constexpr table no_type_marker() const { return type_marker(""); }

  /// Declares that partition keys that start with `prefix` are another library's bookkeeping, and
  /// no entity's. A table reserves at most 8 prefixes, and none may be empty.
  [[nodiscard]] constexpr table reserve(std::string_view prefix) const {
    detail::require(!prefix.empty() && !reserved_.full(), prefix,
                    "a table reserves at most 8 prefixes, and none is empty");
    table next = *this;
    next.reserved_.push_back(prefix);
    return next;
  }

  /// Names the attribute by which DynamoDB deletes expired items. Every entity's `ttl` field is
  /// stored under it. It cannot be a key of the table.
  [[nodiscard]] constexpr table time_to_live(std::string_view attribute) const {
    detail::require(!key_.has(attribute), attribute,
                    "the time to live cannot be a key of the table");
    table next = *this;
    next.expiry_ = attribute;
    return next;
  }

  /// Names the field that says which tenant an item belongs to. Each entity that has it must start
  /// every partition key and every unique scope with it. See `client::for_tenant`.
  [[nodiscard]] constexpr table tenant(std::string_view field) const {
    detail::require(!field.empty(), name_, "the tenant is a field's name");
    table next = *this;
    next.tenant_ = field;
    return next;
  }
  /// Names the one region in which a table with replicas is written. DynamoDB judges conditions in
  /// each region alone, so a client in any other may only read: its writes fail with
  /// `wrong_region`. `MONOTABLE_WRITE_REGION` names another region in place of this one.
  [[nodiscard]] constexpr table written_in(std::string_view region) const {
    detail::require(!region.empty(), name_, "the write region needs a name");
    table next = *this;
    next.write_region_ = region;
    return next;
  }
  /// Gives the table a stream of its changes.
  [[nodiscard]] constexpr table stream(stream_view view = stream_view::new_and_old_images) const {
    table next = *this;
    next.stream_ = view;
    return next;
  }

  /// Returns the declared name, which may differ from the deployed one.
  [[nodiscard]] constexpr std::string_view name() const { return name_; }
  /// Returns the attributes of the primary key, in the library's internal form.
  [[nodiscard]] constexpr const detail::key_schema& key() const { return key_; }
  /// Returns the range of prefixes that `reserve` was given.
  [[nodiscard]] constexpr const auto& reserved_prefixes() const { return reserved_; }
  /// Returns what the stream's records hold, or `none` if there is no stream.
  [[nodiscard]] constexpr stream_view streamed() const { return stream_; }
  /// Returns the range of indexes, in the order in which they were added.
  [[nodiscard]] constexpr const auto& indexes() const { return indexes_; }
  /// Returns the name of the type marker, which is empty if there is none.
  [[nodiscard]] constexpr std::string_view marker_attribute() const { return marker_; }
  /// Returns the name that `time_to_live` was given, which is empty if it was not called.
  [[nodiscard]] constexpr std::string_view expiry_attribute() const { return expiry_; }

  /// Returns the name that `tenant` was given, which is empty if it was not called.
  [[nodiscard]] constexpr std::string_view tenant_field() const { return tenant_; }
  /// Returns the region that `written_in` was given, which is empty if it was not called.
  [[nodiscard]] constexpr std::string_view write_region() const { return write_region_; }

  /// Returns the position of the index named `name`, or the number of indexes if there is none.
  [[nodiscard]] constexpr std::size_t index_position(std::string_view name) const {
    std::size_t position = 0;
    while (position < indexes_.size() && indexes_[position].name_ != name) ++position;
    return position;
  }

  /// Returns the table's own copy of the index named `name`, which must exist.
  [[nodiscard]] constexpr const secondary_index& index_named(std::string_view name) const {
    const std::size_t position = index_position(name);
    detail::require(position < indexes_.size(), name,
                    "the table has no such index; add it with .index()");
    return indexes_[position];
  }

  /// Returns the key of the index named `index`, or the table's own for an empty name.
  [[nodiscard]] constexpr const detail::key_schema& key_of(std::string_view index) const {
    return index.empty() ? key_ : index_named(index).key_;
  }

 private:
  std::string_view name_;
  detail::key_schema key_;
  detail::bounded_list<secondary_index, 25> indexes_;
  std::string_view marker_ = detail::default_type_marker;
  std::string_view expiry_;
  std::string_view tenant_;
  std::string_view write_region_;
  detail::bounded_list<std::string_view, 8> reserved_;
  stream_view stream_ = stream_view::none;
};

}  // namespace monotable
