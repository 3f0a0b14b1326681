#pragma once

// Each of these adds the commands of one file.

#include "cli/command_line.hpp"

namespace monotable::cli {

void add_setup_commands(command_line& line);
void add_design_commands(command_line& line);
void add_studio_commands(command_line& line);
void add_table_commands(command_line& line);
void add_item_commands(command_line& line);
void add_read_commands(command_line& line);
void add_many_item_commands(command_line& line);
void add_import_commands(command_line& line);
void add_export_commands(command_line& line);
void add_backup_commands(command_line& line);
void add_selftest_commands(command_line& line);
void add_migrate_commands(command_line& line);
void add_audit_commands(command_line& line);
void add_watch_commands(command_line& line);
void add_generate_commands(command_line& line);
void add_keyring_commands(command_line& line);
void add_adopt_commands(command_line& line);

}  // namespace monotable::cli
