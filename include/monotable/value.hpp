#pragma once

// Dynamic values, which can hold anything that DynamoDB stores.

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "monotable/decimal.hpp"
#include "monotable/timestamp.hpp"

namespace monotable {

class value;

/// The contents of a binary attribute.
using binary = std::vector<std::byte>;
/// The elements of a list attribute, which may be of different types.
using list = std::vector<value>;
/// Attributes by name: a whole item, a key, or a nested map.
using item = std::map<std::string, value, std::less<>>;
/// DynamoDB's three kinds of set. It cannot store an empty one.
using string_set = std::set<std::string>;
using number_set = std::set<decimal>;
using binary_set = std::set<binary>;

/// DynamoDB's ten types. `invalid` stands for something that it cannot store, such as NaN, so that
/// building a command never throws; sending it fails with the reason.
enum class value_type : std::uint8_t {
  null,
  boolean,
  string,
  number,
  binary,
  list,
  map,
  string_set,
  number_set,
  binary_set,
  invalid
};

/// Returns DynamoDB's tag for a type, such as "S" or "BOOL". The text lives as long as the program.
std::string_view to_string(value_type type);

/// Any attribute value. The default is null.
///
/// Errors: the constructors do not throw for something that DynamoDB cannot store. A NaN, or a
/// number or time that is out of range, makes an invalid value. Text that is not UTF-8 is refused
/// when it is sent.
///
/// Lifetime: it owns its contents, and a copy is a deep one. A reference from an `as_` method is
/// valid until the value is assigned to or destroyed.
class value {
 public:
  value() noexcept;
  value(std::nullptr_t) noexcept;
  template <std::same_as<bool> Bool>
  value(Bool flag) : value(boolean(flag)) {}
  value(const char* text);
  value(std::string_view text);
  value(std::string text);
  value(const decimal& number);
  template <detail::integer Integer>
  value(Integer number) : value(decimal(number)) {}
  /// Holds the shortest decimal that reads back as `number`.
  value(double number);
  /// Holds the time as a string in ISO 8601.
  value(timestamp time);
  /// These hold what they are given, as the DynamoDB type of that name.
  value(binary bytes);
  value(list elements);
  value(item members);
  value(string_set members);
  value(number_set members);
  value(binary_set members);
  /// Makes an invalid value. Reading or sending it fails with `reason`.
  static value invalid(error reason);

  value(const value& other);
  value(value&& other) noexcept;
  value& operator=(const value& other);
  value& operator=(value&& other) noexcept;
  ~value();

  [[nodiscard]] value_type type() const { return static_cast<value_type>(held_.index()); }
  [[nodiscard]] bool is_null() const { return type() == value_type::null; }

  /// These return the contents, and convert nothing.
  ///
  /// Errors: each throws `monotable::exception` with `invalid_value` when the value has another
  /// type, or with its own reason when the value is invalid.
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const decimal& as_number() const;
  [[nodiscard]] const binary& as_binary() const;
  [[nodiscard]] const list& as_list() const;
  [[nodiscard]] const item& as_map() const;
  [[nodiscard]] const string_set& as_string_set() const;
  [[nodiscard]] const number_set& as_number_set() const;
  [[nodiscard]] const binary_set& as_binary_set() const;
  list& as_list();
  item& as_map();

  /// Throws the reason as a `monotable::exception` if this value is invalid. It does not look
  /// inside lists and maps.
  void require_valid() const {
    if (type() == value_type::invalid) fail_invalid();
  }

  /// Two values are equal if they have the same type and contents. An invalid value equals nothing,
  /// not even itself.
  friend bool operator==(const value& left, const value& right);
  /// Compares two strings, two numbers or two binaries in DynamoDB's order. Any other pair is
  /// unordered.
  friend std::partial_ordering compare(const value& left, const value& right);
  /// Writes a JSON-like form for people, which is not meant to be parsed.
  friend std::ostream& operator<<(std::ostream& out, const value& shown);

 private:
  static value boolean(bool flag);
  [[noreturn]] void fail_invalid() const;
  template <value_type Type>
  [[nodiscard]] const auto& held() const;

  // In the order of value_type.
  std::variant<std::monostate, bool, std::string, decimal, binary, list, item, string_set,
               number_set, binary_set, error>
      held_;
};

/// Returns what `operator<<` writes.
std::string to_string(const value& shown);

}  // namespace monotable
