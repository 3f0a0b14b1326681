#pragma once

#include "support/checks.hpp"
#include "toolkit/schema/file/schema_file.hpp"

/// A schema file's table, on an engine of its own.
class file_table {
 public:
  struct row {
    const mt::detail::entity_model* entity;
    mt::item fields;

    friend bool operator==(const row&, const row&) = default;
    friend std::ostream& operator<<(std::ostream& out, const row& shown) {
      return out << shown.entity->spec.name << mt::value(shown.fields);
    }
  };

  explicit file_table(const mt::toolkit::schema_file& schema);

  /// Throws on failure. What it cost is in `used`, and the rest of its result in the next two.
  std::vector<row> run(mt::detail::command_ref command);

  mt::usage used;
  std::size_t count = 0;
  std::string cursor;

 private:
  std::shared_ptr<mt::detail::runtime> client_;
};
