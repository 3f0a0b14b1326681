#pragma once

// What a migration does beyond what its steps say, which a person must know before it runs.

#include <set>

#include "toolkit/operate/migrate/item_steps.hpp"
#include "toolkit/operate/migrate/record_draft.hpp"
#include "toolkit/operate/migrate/script.hpp"

namespace monotable::toolkit::operate {

/// Whether the steps alter a field under its name, or take it from a name that a rename gives away.
/// Adds the names that they give to `names_taken`, which has those of later migrations.
bool gives_name_another_meaning(const script& steps,
                                std::set<std::vector<std::string>>& names_taken);

/// Whether a row of the entity from one side of the change may mean something else on the other.
bool changes_rows(const entity_change& change);

/// Tells what the versions that were added to the draft do beyond the script's own steps.
void add_consequences(const record_draft& draft, script& steps);

/// Asks for a yes if items will be rewritten by templates that `adopt` guessed, and nobody has
/// confirmed.
void add_guessed_keys(script& steps, const version_tree& tree, version_span versions);

}  // namespace monotable::toolkit::operate
