#pragma once

#include "toolkit/operate/migrate/history.hpp"
#include "toolkit/operate/migrate/migration_file.hpp"
#include "toolkit/operate/migrate/publishing.hpp"

namespace monotable::toolkit::operate {

/// One migration that is to run. It borrows everything.
struct migration_job {
  const known_migration& migration;
  const script& steps;
  /// The migration that ran before it, or null if that is not at hand.
  const known_migration* previous;
  /// Its script in the other direction.
  std::function<script()> opposite;
};

/// Where the table stands, for working out what pending migrations would do to its record.
struct table_state {
  history recorded;
  record_draft draft;
  /// Zero if the table has no record.
  std::size_t version = 0;
};

task<table_state> read_state(session& call, const table& home);

/// The versions on either side of the job, which are added to the draft unless it has begun.
version_span place_job(table_state& state, const migration_job& job);

/// Whether the migration is unfinished, and was begun in format 1, whose items have no marks.
bool is_unmarked(const history& recorded, const known_migration& migration);

}  // namespace monotable::toolkit::operate
