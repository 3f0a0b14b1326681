#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace monotable::cli {

/// What can follow a command.
struct command_words {
  std::string name;
  /// Each option, and whether it takes a value.
  std::map<std::string, bool> options;
  std::vector<command_words> commands;
};

/// For bash, zsh or fish.
std::string completion_script(std::string_view shell, const command_words& program);

}  // namespace monotable::cli
