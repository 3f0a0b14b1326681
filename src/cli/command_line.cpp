#include "cli/command_line.hpp"

#include <sstream>

#include "cli/completion.hpp"
#include "monotable/version.hpp"
#include "toolkit/support/files/files.hpp"

namespace monotable::cli {
namespace {

void add_global_options(CLI::App& app, global_options& to) {
  app.add_option("--schema", to.schema, "The schema file; monotable.yaml by default")
      ->type_name("FILE");
  add_place(app, "--", to);
  app.add_option("--tenant", to.tenant, "Read and write only this tenant's items")
      ->type_name("NAME");
  app.add_flag("--dry-run", to.dry_run, "Show the first request, and send nothing");
  app.add_flag("--json", to.json, "Print JSON Lines on a terminal too");
  app.set_version_flag("--version", concat("monotable ", version()));
}

command_words completions_of(const CLI::App& command) {
  command_words words{command.get_name(), {}, {}};
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames())
      words.options.emplace("--" + name, option->get_expected_min() > 0);
  }
  for (const CLI::App* child : command.get_subcommands({}))
    words.commands.push_back(completions_of(*child));
  return words;
}

/// Names the first word that is neither a command nor an option, with the nearest that is.
std::string describe_misuse(const CLI::App& app, const CLI::App& reached,
                            const CLI::ParseError& failure) {
  const auto unknown = app.remaining(true);
  if (unknown.empty()) return failure.what();
  const command_words here = completions_of(reached);
  const command_words global = completions_of(app);
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  name_list choices = names_in(here.commands, &command_words::name);
  if (word.starts_with('-')) {
    choices =
        names_in(here.options, [](const auto& option) -> std::string_view { return option.first; });
    for (const auto& option : global.options) add_once(choices, option.first);
  }
  return concat("'", word, "' is not expected here", suggestion(word, choices));
}

/// An empty value, as from a shell variable that is not set, must not stand for the default. That
/// could be the production table, or every item.
void check_places(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    const std::string kind = option->get_type_name();
    const bool is_path = kind == "FILE" || kind == "FOLDER";
    const bool bounds_change =
        command.get_name().ends_with("-all") && (kind == "VALUE" || kind == "TEXT");
    if (!is_path && !bounds_change &&
        !has(name_list{"NAME", "URL", "PLACE", "EXPR"}, std::string_view(kind)))
      continue;
    for (const std::string& given : option->results()) {
      if (given.empty()) fail(errc::invalid_command, concat(option->get_name(), " is empty"));
      if (is_path) require_local_path(given);
    }
  }
  for (const CLI::App* child : command.get_subcommands()) check_places(*child);
}

void check_suits_tenant(std::string_view command) {
  const name_list suited{"get",    "create", "put",          "update",       "delete",
                         "query",  "scan",   "update-all",   "delete-all",   "import",
                         "export", "watch",  "erase-tenant", "generate iam", "copy"};
  if (!has(suited, command))
    fail(errc::invalid_command,
         concat("`", command, "` cannot be held to one tenant, so it takes no --tenant"));
}

}  // namespace

command_line::command_line()
    : app_("Work with a DynamoDB table in the terms of its schema file.", "monotable") {
  app_.fallthrough();
  add_global_options(app_, given);
}

CLI::App& command_line::add(std::string_view words, const std::string& purpose,
                            const std::string& examples, handler run) {
  const std::size_t space = words.find(' ');
  CLI::App* parent = &app_;
  if (space != std::string_view::npos) {
    parent = app_.get_subcommand(std::string(words.substr(0, space)));
    words.remove_prefix(space + 1);
  }
  CLI::App* command = parent->add_subcommand(std::string(words), purpose);
  command->footer("Examples:\n" + examples +
                  "\n\n`monotable --help` lists the options that every command takes.");
  handlers_.emplace(command, std::move(run));
  return *command;
}

void command_line::add_group(const std::string& word, const std::string& purpose) {
  app_.add_subcommand(word, purpose)->require_subcommand(1);
}

std::string command_line::completion(std::string_view shell) const {
  return completion_script(shell, completions_of(app_));
}

const CLI::App& command_line::reached() {
  const CLI::App* at = &app_;
  while (!at->get_subcommands().empty()) {
    at = at->get_subcommands().front();
    if (!given.command.empty()) given.command += ' ';
    given.command += at->get_name();
  }
  return *at;
}

outcome command_line::run(int argc, char** argv) {
  // Set last, because commands would inherit them.
  app_.require_subcommand(1);
  app_.footer(
      "Start with `monotable init`, then `monotable --local shop.db table create`.\n`monotable "
      "COMMAND --help` has examples.");
  try {
    app_.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    std::ostringstream text;
    app_.exit(asked, text);
    print(text.view());
    return outcome::success;
  } catch (const CLI::ParseError& failure) {
    const std::string what = describe_misuse(app_, reached(), failure);
    report_error(concat(what, "\nSee `monotable ", given.command, given.command.empty() ? "" : " ",
                        "--help`."));
    return outcome::wrong_usage;
  }
  check_places(app_);
  const handler& handle = handlers_.at(&reached());
  if (given.tenant) check_suits_tenant(given.command);
  workspace work(given);
  return handle(work);
}

void add_repeated(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                  const std::string& shape, const std::string& purpose) {
  command.add_option(name, values, purpose)->type_name(shape)->allow_extra_args(false);
}

void add_place(CLI::App& command, const std::string& prefix, table_place& to) {
  const auto add = [&](const char* name, std::string& given, const char* kind,
                       const char* purpose) {
    return command.add_option(prefix + name, given, purpose)->type_name(kind);
  };
  auto* named = add("env", to.environment, "NAME", "One of the schema's environments");
  add("table", to.table, "NAME", "The table's deployed name, if not the schema's")->excludes(named);
  auto* local = add("local", to.local_file, "FILE", "Use the local engine on this database file")
                    ->excludes(named);
  add("endpoint-url", to.endpoint, "URL", "Use a DynamoDB-compatible server")
      ->excludes(local, named);
  add("profile", to.profile, "NAME", "The AWS profile")->excludes(named);
  add("region", to.region, "NAME", "The AWS region");
}

void add_capacity(CLI::App& command, global_options& to) {
  command.add_option("--capacity", to.capacity, "Use at most this many capacity units a second")
      ->type_name("UNITS")
      ->check(CLI::Range(0.01, 1e9).description(""));
}

void add_segments(CLI::App& command, std::size_t& segments) {
  command
      .add_option(
          "--segments", segments,
          concat("How many parts to scan at once; ", std::to_string(segments), " by default"))
      ->type_name("N")
      ->check(CLI::Range(1, 64).description(""));
}

void add_changes(CLI::App& command, data::change_arguments& to) {
  add_repeated(command, "--set", to.set, "FIELD=VALUE",
               "Set a field, or a path such as lines[0].sku");
  add_repeated(command, "--add", to.add, "FIELD=VALUE",
               "Add to a number, a set or the end of a list");
  add_repeated(command, "--remove", to.remove, "FIELD", "Remove a field or a path");
  add_repeated(command, "--remove-from", to.remove_from, "FIELD=VALUE",
               "Take a member out of a set");
  add_repeated(command, "--prepend", to.prepend, "FIELD=VALUE", "Add to the front of a list");
  add_repeated(command, "--copy", to.copy, "TARGET=SOURCE",
               "Give a field or path the value that another has now");
}

void add_prices(CLI::App& command, std::string& file) {
  command.add_option("--prices", file, "Prices in place of those of us-east-1")->type_name("FILE");
}

void add_yes(CLI::App& command, global_options& to) {
  command.add_flag("--yes", to.yes, "Do not ask");
}

void add_ignore_stack(CLI::App& command, bool& ignores) {
  command.add_flag("--ignore-stack", ignores,
                   "Change the table although a CloudFormation stack may own it");
}

void add_output(CLI::App& command, global_options& to) {
  command.add_option("--output", to.output, "Write this file instead")->type_name("FILE");
}

}  // namespace monotable::cli
