#pragma once

#include <memory>

#include "monotable/usage.hpp"
#include "toolkit/data/programs/program_request.hpp"

namespace monotable::toolkit::data {

/// Gathers what a command delivers, and writes it as the program's result.
class program_reply {
 public:
  /// It borrows the command.
  program_reply(const program_command& command, language spoken);
  program_reply(const program_reply&) = delete;
  program_reply& operator=(const program_reply&) = delete;
  ~program_reply();

  result_sink& sink();
  /// Throws `not_found` if there is no item to edit.
  void write_result(json_writer& out);

 private:
  class item_gatherer;
  class change_gatherer;

  /// One of them is set.
  std::unique_ptr<item_gatherer> items_;
  std::unique_ptr<change_gatherer> changes_;
};

void write_error(json_writer& out, const error& failure, language spoken);
void write_usage(json_writer& out, const usage& used, language spoken);

}  // namespace monotable::toolkit::data
