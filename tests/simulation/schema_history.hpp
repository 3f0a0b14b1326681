#pragma once

// Random histories of one entity's schema, with the migrations between them.

#include <array>
#include <deque>
#include <set>

#include "simulation/simulated_world.hpp"
#include "toolkit/operate/migrate/migration_file.hpp"
#include "toolkit/operate/migrate/plan.hpp"

namespace simulation {

enum class index_use : std::uint8_t { none, by_label, by_region };

/// One version of the entity, in the simulation's own terms.
struct shape {
  std::string entity = "Item";
  std::string key_prefix = "I";
  /// The field that holds the amount, multiplied by `scale`.
  std::string amount = "amount0";
  int scale = 1;
  bool has_amount_as_text = false;
  std::string label = "label0";
  bool has_unique_label = false;
  std::string default_region = "eu";
  /// The member of each element of `boxes`.
  std::string size = "size0";
  std::set<std::string> extras;
  /// A field that is the label with a "!" after it.
  bool has_echo = false;
  std::array<index_use, 2> indexes{};
  /// How many migrations so far have deleted the items whose amount is negative.
  int purges = 0;
};

struct schema_version {
  shape is;
  monotable::toolkit::schema::schema_file file;
  /// The migrations that lead here from the version before: one, and perhaps a cleanup.
  std::vector<monotable::toolkit::operate::known_migration> migrations;

  [[nodiscard]] const detail::entity_model& entity() const { return *file.entities.front(); }
  [[nodiscard]] monotable::toolkit::operate::schema_view view() const {
    return {file.home, file.entities};
  }
};

/// Gives `to` the migrations that `migrate plan` would write, with `steps` added to the first.
void plan_migrations(const schema_version& from, schema_version& to, int serial,
                     const monotable::toolkit::operate::plan_choices& choices,
                     const std::vector<std::string>& steps);

std::deque<schema_version> random_history(world& chance, int changes);

}  // namespace simulation
