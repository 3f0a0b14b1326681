#pragma once

#include "operation/task.hpp"
#include "simulation/stage.hpp"

namespace simulation {

/// The create, put or replace by which code of this version writes the thing.
detail::write_spec whole_write_of(const schema_version& version, detail::write_kind kind,
                                  const std::string& id, const thing& one);

/// Runs random commands until the stage ends, and throws a `violation` if a result is wrong. Now
/// and then it is deployed anew, with the code of any version that may be.
detail::task<> run_random_client(stage& on);

}  // namespace simulation
