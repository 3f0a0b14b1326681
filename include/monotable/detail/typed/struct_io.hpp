#pragma once

// The part of reading and writing structs that does not depend on their types.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "monotable/detail/request/delivery.hpp"
#include "monotable/detail/schema/field.hpp"
#include "monotable/detail/schema/record.hpp"
#include "monotable/detail/value/exact_time.hpp"

namespace monotable::detail {

/// A C++ type's codec. Every `type_spec` that the typed front makes is one of these.
struct bound_type : type_spec {
  void (*write)(const void* object, value_writer& out) = nullptr;
  void (*read)(void* object, const value_reader& in) = nullptr;
  /// Null for a type whose values are always stored.
  bool (*is_stored)(const void* object) = nullptr;
  void (*clear)(void* object) = nullptr;
};

using member_addresses = std::span<const void*>;

void write_structure(std::span<const field_spec> members, member_addresses addresses,
                     value_writer& out);
/// Uses `addresses` up.
void read_structure(std::span<const field_spec> members, member_addresses addresses,
                    const value_reader& in);

/// The position of the one tag that the map has. Throws if it has none of them, or several.
std::size_t alternative_in(std::span<const field_spec> tags, const value_reader& in);

/// These add the element's place to any error.
void write_element(const bound_type& type, const void* element, std::size_t position,
                   value_writer& out);
void write_entry(const bound_type& type, const void* element, std::string_view key,
                 value_writer& out);
void read_element(const bound_type& type, void* element, std::size_t position,
                  const value_reader& in);
void read_entry(const bound_type& type, void* element, std::string_view key,
                const value_reader& in);

std::int64_t read_signed(const value_reader& in, std::int64_t least, std::int64_t most);
std::uint64_t read_unsigned(const value_reader& in, std::uint64_t most);
void read_floating(const value_reader& in, float& number);
void read_floating(const value_reader& in, double& number);
void read_floating(const value_reader& in, long double& number);
/// Throws unless the time, cut to milliseconds, is a whole number of `unit`s.
timestamp read_timestamp(const value_reader& in, std::chrono::milliseconds unit);
/// Throws unless the time is nearer to 1970 than `reach`.
exact_time read_exact_time(const value_reader& in, std::chrono::milliseconds reach);
void write_timestamp(timestamp time, value_writer& out);
/// A plain time with the decimals of `precision`. An invalid value stays as it is.
value in_precision(const value& time, format precision);

value encode_bound(const bound_type& type, const void* object);

/// A struct as a record.
class struct_record : public record {
 public:
  [[nodiscard]] bool has(std::size_t field) const override;
  void write(std::size_t field, value_writer& out) const override;
  [[nodiscard]] const void* object() const { return object_; }

 protected:
  void bind(const void* object, std::span<const field_spec> members, member_addresses addresses) {
    object_ = object;
    members_ = members;
    addresses_ = addresses;
  }

 private:
  const void* object_ = nullptr;
  std::span<const field_spec> members_;
  member_addresses addresses_;
};

/// Gives a struct's members what `found` holds.
void fill_struct(std::span<const field_spec> members, member_addresses addresses,
                 const delivery& found);

}  // namespace monotable::detail
