#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "cli/table_place.hpp"
#include "cli/terminal.hpp"
#include "toolkit/data/transfer/job.hpp"
#include "toolkit/operate/live_table/perform.hpp"
#include "toolkit/schema/file/schema_file.hpp"
#include "toolkit/support/files/local_input.hpp"
#include "transport/aws_settings.hpp"
#include "transport/keyring_path.hpp"

namespace monotable::cli {

using namespace toolkit;

/// The options that all commands take, or several do.
struct global_options : table_place {
  /// Such as "get" or "table create".
  std::string command;

  std::string schema = "monotable.yaml";
  std::string output;
  std::optional<std::string> tenant;
  bool dry_run = false;
  bool json = false;
  bool yes = false;
  double capacity = 0;
};

/// The exit codes.
enum class outcome : std::uint8_t { success = 0, failure = 1, wrong_usage = 2, interrupted = 130 };

/// What a command works with. The schema and the client are got only when they are first needed.
class workspace {
 public:
  /// It fills in what `parsed.environment` says.
  explicit workspace(global_options& parsed);
  /// For a second table of the same command.
  workspace(global_options& other, workspace& first);

  const schema_file& schema();
  /// With --tenant, this is that tenant's client, and `whole_table` is not.
  const std::shared_ptr<runtime>& client();
  const std::shared_ptr<runtime>& whole_table();
  [[nodiscard]] static bool has_keyring() { return !environment(keyring_variable).empty(); }
  /// Gives this thread the real keys, for rows that it decrypts outside of any call.
  void take_keys();
  /// Takes over Ctrl-C, so ask for it only once nothing more is read from the user.
  const std::stop_token& stop();
  [[nodiscard]] std::string table_name();
  /// The settings for AWS, which S3 needs even if the table is local.
  [[nodiscard]] client_options aws_options() const;
  /// A new client of the server that the options name, or with --local, of the local engine.
  [[nodiscard]] std::shared_ptr<runtime> connect_with(const client_options& options) const;

  /// Runs a command, or throws. With --dry-run it shows the first request instead, and returns
  /// false.
  bool run(command_ref command, result_sink& sink);
  void show(command_ref command);
  /// Runs a procedure, with --dry-run too, or throws.
  void execute(const procedure& work);
  /// The same for the task that `start` makes of a session, whose value it returns.
  template <class Start>
  auto perform(std::string_view name, const Start& start) {
    return toolkit::operate::perform(name, start, [this](const procedure& work) { execute(work); });
  }
  /// Throws unless the user agrees, or has given --yes or --dry-run.
  void require_yes(std::string_view question) const;
  /// The same for a change of the table. In a protected environment it first says which one that
  /// is.
  void require_yes_to_table(std::string_view question);
  /// The same, but it asks only in a protected environment.
  void require_yes_if_protected(std::string_view question);
  /// What `run` and `execute` have used so far.
  [[nodiscard]] const usage& used() const { return used_; }
  /// Throws if calls have left a cascade, a clear or copies unfinished.
  static void require_settled(const usage& used);
  /// A file or folder to read, which is downloaded first if it is in S3.
  local_input input_named(const std::string& name);
  data::job start_job(bool shows_progress);

  /// Whether output is for a person: a table, not JSON Lines.
  [[nodiscard]] bool wants_table() const { return output_is_terminal() && !given.json; }
  /// Prints generated text, or writes it where --output says.
  [[nodiscard]] outcome deliver(std::string_view text) const;

  const global_options& given;
  progress_meter meter;
  /// False for a command that names tables as they are deployed, and reads no schema.
  bool has_schema = true;

 private:
  void send(runtime& through, command_ref command, result_sink& sink);
  /// In a protected environment, says once which table is about to change. Returns whether it is
  /// one.
  bool announce_protection();

  bool has_announced_ = false;
  std::optional<schema_file> schema_;
  std::optional<std::stop_token> stop_;
  std::shared_ptr<runtime> client_, tenants_client_;
  std::shared_ptr<const keyring> keys_;
  /// Calls have their client's keys. Outside of those, items are only shown, checked or measured.
  keyring_scope stand_in_keys_{&stand_in_keyring()};
  std::optional<keyring_scope> real_keys_;
  usage used_;
};

/// The engine that was installed or built with this program.
std::string bundled_engine();

}  // namespace monotable::cli
