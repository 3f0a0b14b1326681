#pragma once

#include "cli/workspace.hpp"

namespace monotable::cli {

outcome run_init(workspace& work);
outcome run_local(workspace& work);
outcome run_table(workspace& work);
outcome run_generate_cpp(workspace& work);

/// create, put, update and delete.
outcome run_write(workspace& work);
outcome run_get(workspace& work);
/// query and scan.
outcome run_read(workspace& work);

outcome run_import(workspace& work);
outcome run_export(workspace& work);

}  // namespace monotable::cli
