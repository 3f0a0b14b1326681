#pragma once

// Paths, which name an attribute or a place within one in untyped expressions.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace monotable {

/// A place in an item: `path("address")["lines"][0]`. Each name is one step, whatever characters it
/// holds, so dots, brackets and reserved words need no escaping.
///
/// Lifetime: it owns its names. Its methods return a new path, and leave this one as it is.
class path {
 public:
  /// One step down: to the list element at `index` if `is_index` is set, and otherwise to the map
  /// entry called `name`.
  struct step {
    std::string name;
    std::size_t index = 0;
    bool is_index = false;

    friend bool operator==(const step&, const step&) = default;
  };

  /// Names an attribute at the top of an item.
  explicit path(std::string_view attribute);
  path(const path& other);
  path(path&& other) noexcept;
  path& operator=(const path& other);
  path& operator=(path&& other) noexcept;
  ~path();

  /// These return the path to a map's entry or a list's element at this place.
  path operator[](std::string_view name) const;
  path operator[](std::size_t index) const;
  path operator[](const step& next) const;
  /// Returns this path followed by all of `rest`, whose root becomes a map's key.
  [[nodiscard]] path joined(const path& rest) const;

  /// Returns the name of the attribute that the path starts at.
  [[nodiscard]] const std::string& root() const { return root_; }
  /// The steps below the root.
  [[nodiscard]] const std::vector<step>& steps() const { return steps_; }
  /// Returns whether it leads into a list or a map.
  [[nodiscard]] bool is_nested() const { return !steps_.empty(); }
  /// Returns the path without its last step. The path must be nested, which is not checked.
  [[nodiscard]] path parent() const;
  /// Returns the path as text for messages, such as `address.lines[0]`. Nothing is escaped.
  [[nodiscard]] std::string to_string() const;

 private:
  std::string root_;
  std::vector<step> steps_;
};

}  // namespace monotable
