#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/completion.hpp"
#include "cli/terminal.hpp"

namespace monotable::cli {
namespace {

constexpr int wrong_usage = 2;

CLI::App* add_command(CLI::App& parent, const std::string& name, const std::string& purpose,
                      const std::string& examples) {
  return parent.add_subcommand(name, purpose)
      ->footer("Examples:\n" + examples +
               "\n\n`monotable --help` lists the options that every command takes.");
}

/// An option that can be given again and again, with one value each time.
void add_repeated(CLI::App* command, const std::string& name, std::vector<std::string>& values,
                  const std::string& shape, const std::string& purpose) {
  command->add_option(name, values, purpose)->type_name(shape)->allow_extra_args(false);
}

void add_capacity(CLI::App* command, arguments& to) {
  command->add_option("--capacity", to.capacity, "Use at most this many capacity units a second")
      ->type_name("UNITS")
      ->check(CLI::Range(0.01, 1e9).description(""));
}

void add_global_options(CLI::App& app, arguments& to) {
  app.add_option("--schema", to.schema, "The schema file; monotable.yaml by default")
      ->type_name("FILE");
  app.add_option("--table", to.table, "The table's deployed name, if not the schema's")
      ->type_name("NAME");
  auto* local =
      app.add_option("--local", to.local_file, "Use the local engine on this database file")
          ->type_name("FILE");
  app.add_option("--endpoint-url", to.endpoint, "Use a DynamoDB-compatible server")
      ->type_name("URL")
      ->excludes(local);
  app.add_option("--profile", to.profile, "The AWS profile")->type_name("NAME");
  app.add_option("--region", to.region, "The AWS region")->type_name("NAME");
  app.add_flag("--dry-run", to.dry_run, "Show the first request, and send nothing");
  app.add_flag("--json", to.json, "Print JSON Lines on a terminal too");
  app.set_version_flag("--version", "monotable " MONOTABLE_VERSION);
}

void add_setup_commands(CLI::App& app, arguments& to) {
  add_command(app, "init", "Write a commented starter schema",
              "  monotable init\n  monotable --schema shop.yaml init");
  auto* local = add_command(app, "local", "Run the local engine for other programs",
                            "  monotable local shop.db --port 8001");
  local->add_option("file", to.local_file, "The database; in memory if there is none");
  local->add_option("--port", to.port, "On 127.0.0.1; 8000 by default, and 0 for any")
      ->check(CLI::Range(0, 65535).description(""));

  auto* table = app.add_subcommand("table", "Create or delete the table")->require_subcommand(1);
  add_command(*table, "create", "Create the table and its indexes",
              "  monotable --local shop.db table create");
  add_command(*table, "delete", "Delete the table and all its items",
              "  monotable --table shop-test table delete --yes")
      ->add_flag("--yes", to.yes, "Do not ask");

  auto* generate =
      app.add_subcommand("generate", "Make code from the schema")->require_subcommand(1);
  auto* cpp = add_command(*generate, "cpp", "Print a header with the structs and declarations",
                          "  monotable generate cpp --namespace shop > shop.hpp");
  cpp->add_option("--namespace", to.cpp_namespace, "By default the table's name and _table")
      ->type_name("NAME");
  cpp->add_option("--output", to.output, "Write this file instead")->type_name("FILE");

  add_command(app, "completion", "Print a shell's completion script",
              "  source <(monotable completion bash)")
      ->add_option("shell", to.text)
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
}

void add_item_commands(CLI::App& app, arguments& to) {
  const auto on_entity = [&](const std::string& name, const std::string& purpose,
                             const std::string& examples) {
    auto* command = add_command(app, name, purpose, examples);
    command->add_option("entity", to.entity, "An entity of the schema")->required();
    if (name != "get" && name != "create")
      command->add_option("--if", to.condition, "Only if the stored item passes")
          ->type_name("EXPR");
    if (name == "create" || name == "put") {
      command->add_option("item", to.text, "Its fields as a JSON object, or - for standard input")
          ->required();
    } else {
      command->add_option("key", to.query.key, "field=value for each field of the key");
    }
    return command;
  };
  on_entity(
      "create", "Store a new item",
      R"(  monotable create Customer '{"customer_id": "c1", "name": "Ann", "email": "ann@example.com"}')");
  on_entity("put", "Store an item in place of any other",
            "  monotable get Customer customer_id=c1 | monotable --table shop-test put Customer -");
  on_entity("get", "Print one item",
            "  monotable get Order customer_id=c1 order_id=o1\n  monotable get Customer "
            "email=ann@example.com")
      ->add_flag("--consistent", to.consistent, "See every write that has finished");
  on_entity("delete", "Delete one item",
            R"(  monotable delete Order customer_id=c1 order_id=o1 --if 'status == "open"')");
  auto* update = on_entity("update", "Change some of an item's fields",
                           "  monotable update Customer customer_id=c1 --set name=Bo --add age=1 "
                           "--add interests=go --if 'age < 99'");
  add_repeated(update, "--set", to.changes.set, "FIELD=VALUE",
               "Set a field, or a path such as lines[0].sku");
  add_repeated(update, "--add", to.changes.add, "FIELD=VALUE",
               "Add to a number, a set or the end of a list");
  add_repeated(update, "--remove", to.changes.remove, "FIELD", "Remove a field or a path");
  update->add_flag("--upsert", to.upsert, "Make the item if it is missing");
}

void add_read_commands(CLI::App& app, arguments& to) {
  auto* query =
      add_command(app, "query", "Print the items of a pattern, or of an entity's partition",
                  "  monotable query customer_with_orders customer_id=c1\n"
                  "  monotable query Order status=open --index gsi1 --from 2027-01-01 --where "
                  "'total > 100' --limit 20");
  query->add_option("name", to.query.name, "A pattern or an entity")->required();
  query->add_option("key", to.query.key,
                    "field=value for the partition key, and leading fields of the sort key");
  query->add_option("--from", to.query.from, "The least value of the sort key's next field")
      ->type_name("VALUE");
  query->add_option("--to", to.query.to, "Its greatest value")->type_name("VALUE");
  query->add_flag("--reverse", to.reverse, "Last first");
  auto* scan =
      add_command(app, "scan", "Print every item, or every item of an entity",
                  R"(  monotable scan Customer --where 'age > 21 and contains(interests, "go")')");
  scan->add_option("entity", to.entity, "An entity of the schema");
  for (CLI::App* command : {query, scan}) {
    command->add_option("--index", to.query.index, "Read this index")->type_name("NAME");
    command->add_option("--where", to.condition, "Only items that pass")->type_name("EXPR");
    command->add_option("--limit", to.limit, "Stop after this many, and print a cursor")
        ->type_name("N")
        ->check(CLI::Range(1.0, 1e15).description(""));
    command->add_option("--cursor", to.cursor, "Go on from an earlier command's cursor")
        ->type_name("TEXT");
    command->add_flag("--consistent", to.consistent, "See every write that has finished");
    add_capacity(command, to);
  }
}

void add_transfer_commands(CLI::App& app, arguments& to) {
  auto* in =
      add_command(app, "import", "Load CSV or JSON Lines into an entity, or DynamoDB JSON as it is",
                  "  monotable import Customer customers.csv --map 'E-mail address=email' "
                  "--date-order dmy\n  monotable import s3-export-folder");
  in->add_option("entity-and-file", to.import_names,
                 "ENTITY FILE, or for DynamoDB JSON just a file or folder; - is standard input")
      ->required()
      ->expected(1, 2);
  in->add_option("--null", to.importing.input.null_text, "A cell with this text has no value")
      ->type_name("TEXT");
  add_repeated(in, "--map", to.renamed, "COLUMN=FIELD",
               "Read a column into a field of another name");
  add_repeated(in, "--ignore-column", to.importing.input.ignored, "COLUMN", "Leave a column out");
  in->add_option("--encoding", to.importing.input.encoding,
                 "Such as windows-1252 or utf-16; UTF-8 by default")
      ->type_name("NAME");
  in->add_option("--decimal", to.decimal_mark, "The decimal mark")
      ->check(CLI::IsMember({"point", "comma"}));
  in->add_option("--date-order", to.date_order, "How to read 01/02/2027")
      ->check(CLI::IsMember({"dmy", "mdy"}));
  in->add_flag("--overwrite", to.importing.overwrites, "Replace existing items that differ");
  in->add_flag("--skip-bad-rows", to.importing.skips_bad_rows,
               "Write the good rows although others are bad");
  add_capacity(in, to);

  auto* out = add_command(app, "export", "Write one table for each entity",
                          "  monotable export out --format csv\n  monotable export shop.sqlite "
                          "--source s3-export-folder");
  out->add_option("path", to.exporting.path, "A new folder, or a new SQLite file")->required();
  out->add_option("--format", to.text,
                  "By default sqlite for a .sqlite or .db path, and otherwise jsonl")
      ->check(CLI::IsMember({"jsonl", "csv", "sqlite"}));
  out->add_option("--source", to.exporting.source, "Read an S3 export in place of the table")
      ->type_name("FOLDER");
  out->add_option("--segments", to.exporting.segments,
                  "How many parts to scan at once; 4 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 64).description(""));
  out->add_option("--location", to.exporting.athena_location, "The S3 prefix to name in athena.sql")
      ->type_name("URL");
  add_capacity(out, to);
}

command_words words_of(const CLI::App& command) {
  command_words words{command.get_name(), {}, {}};
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames())
      words.options.emplace("--" + name, option->get_expected_min() > 0);
  }
  for (const CLI::App* child : command.get_subcommands({}))
    words.commands.push_back(words_of(*child));
  return words;
}

/// Names the first word that is neither a command nor an option, with the nearest that is.
std::string describe_misuse(const CLI::App& app, const CLI::App& reached,
                            const CLI::ParseError& failure) {
  const auto unknown = app.remaining(true);
  if (unknown.empty()) return failure.what();
  const command_words here = words_of(reached);
  const command_words global = words_of(app);
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  name_list choices = names_in(here.commands, &command_words::name);
  if (word.starts_with('-')) {
    choices =
        names_in(here.options, [](const auto& option) -> std::string_view { return option.first; });
    for (const auto& option : global.options) add_once(choices, option.first);
  }
  return concat("'", word, "' is not expected here", suggestion(word, choices));
}

}  // namespace

std::optional<int> parse_arguments(int argc, char** argv, arguments& parsed) {
  CLI::App app("Work with a DynamoDB table in the terms of its schema file.", "monotable");
  app.fallthrough()->require_subcommand(1);
  add_global_options(app, parsed);
  add_setup_commands(app, parsed);
  add_item_commands(app, parsed);
  add_read_commands(app, parsed);
  add_transfer_commands(app, parsed);
  app.require_subcommand(1);
  app.footer(
      "Start with `monotable init`, then `monotable --local shop.db table create`.\n`monotable "
      "COMMAND --help` has examples.");

  const auto reached = [&app, &parsed]() -> const CLI::App& {
    const CLI::App* at = &app;
    for (; !at->get_subcommands().empty(); at = at->get_subcommands().front()) {
      parsed.command +=
          (parsed.command.empty() ? "" : " ") + at->get_subcommands().front()->get_name();
    }
    return *at;
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    return app.exit(asked);
  } catch (const CLI::ParseError& failure) {
    const std::string what = describe_misuse(app, reached(), failure);
    report_error(concat(what, "\nSee `monotable ", parsed.command,
                        parsed.command.empty() ? "" : " ", "--help`."));
    return wrong_usage;
  }
  reached();
  if (parsed.command != "completion") return std::nullopt;
  print(completion_script(parsed.text, words_of(app)));
  return 0;
}

}  // namespace monotable::cli
