#pragma once

// The values, paths and functions that untyped conditions and updates are made of.

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "monotable/path.hpp"
#include "monotable/value.hpp"

namespace monotable {

/// One side of a comparison or an assignment: a value, a path, or a function of them. A plain
/// string is always a value, and never a path.
///
/// Cost: copies are cheap, because they share their contents.
///
/// Threads: it is immutable, so any number of threads may read one.
class operand {
 public:
  /// What an operand is: a value, a path, or one of DynamoDB's functions. Only the library can
  /// evaluate `merge`, which applies a merge patch to the value at a path.
  enum class kind : std::uint8_t {
    literal,
    path,
    size,
    if_not_exists,
    list_append,
    sum,
    difference,
    merge
  };

  operand(value literal);
  operand(path place);
  template <class Literal>
    requires std::convertible_to<Literal, value>
  operand(Literal literal) : operand(value(std::move(literal))) {}
  /// Makes a function of some arguments, which are not checked. `size` and `if_not_exists` take a
  /// path first. Prefer the functions below.
  operand(kind function, std::vector<operand> arguments);

  operand(const operand& other);
  operand& operator=(const operand& other);
  ~operand();

  [[nodiscard]] kind type() const;

  /// These return the value or the path that the operand is.
  ///
  /// Errors: each throws `std::bad_variant_access` for an operand of another kind.
  [[nodiscard]] const value& literal() const;
  [[nodiscard]] const path& place() const;
  /// Returns a function's arguments. A value or a path has none.
  [[nodiscard]] const std::vector<operand>& arguments() const;

 private:
  struct node;
  std::shared_ptr<const node> node_;
};

/// For conditions, the length of a string or binary, or the number of elements of a set, list or
/// map.
operand size(path place);

/// For updates, the value at `place`, or `fallback` if there is none.
operand if_not_exists(path place, const operand& fallback);
/// For updates, the elements of one list followed by those of another.
operand list_append(const operand& front, const operand& back);
/// For updates, the sum or the difference of two numbers. DynamoDB allows one of them in each
/// assignment.
operand sum(const operand& left, const operand& right);
operand difference(const operand& left, const operand& right);

}  // namespace monotable
