#pragma once

// Seeded entities and patterns, with no keys.

#include <cstddef>
#include <random>
#include <string>
#include <vector>

struct random_model {
  struct entity {
    std::string name;
    std::vector<std::string> identity{}, fields{};
    /// The entries of `expect`.
    std::string expected{};
  };
  struct pattern {
    std::string name;
    std::vector<std::size_t> entities{};
    std::vector<std::string> by{};
    std::string range{};
    bool is_prefix = false;
    std::string order{};
    std::size_t limit = 0;
    /// The field that `where` tests: `status` to be open, or `score` to be above 0.
    std::string tested{};
    std::vector<std::string> select{};
    bool counts = false, may_filter = false, consistent = false;
    /// Further entries, as YAML.
    std::string more{};
  };
  struct size {
    std::size_t entities, patterns;
    /// Of `status`, `at`, `score`, `tag` and `flag`, how many an entity may have.
    std::size_t plain_fields = 5;
    bool has_rates = false;
    /// Whether its patterns say more than `by` and `range`.
    bool has_options = false;
  };

  random_model(unsigned seed, const size& wanted);

  /// As a schema file, with only the first entities, and those of the first patterns that read
  /// them.
  [[nodiscard]] std::string yaml(std::size_t entity_count = -1,
                                 std::size_t pattern_count = -1) const;

  std::vector<entity> entities;
  std::vector<pattern> patterns;
  /// The entries of the table's `indexes`.
  std::string indexes;

 private:
  void add_patterns(const size& wanted, std::mt19937& random);
  void add_options(pattern& made, std::mt19937& random) const;
};
