#include "toolkit/adopt/tables/adopt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "toolkit/adopt/formats/formats.hpp"
#include "toolkit/schema/draft/draft_text.hpp"
#include "toolkit/schema/draft/settle.hpp"

namespace monotable::toolkit::adopt {
namespace {

std::string as_comment(std::string_view text) {
  constexpr std::size_t width = 96;
  std::string lines;
  const std::string safe = printable(text);
  for (std::string_view rest = safe; !rest.empty();) {
    std::size_t end = rest.size() <= width ? rest.size() : rest.rfind(' ', width);
    if (end == 0 || end == std::string_view::npos) end = std::min(rest.find(' ', 1), rest.size());
    lines += concat(lines.empty() ? "# - " : "#   ", rest.substr(0, end), "\n");
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return lines;
}

adoption finish(schema_draft& draft, const table& home, std::string source) {
  if (draft.patterns.empty()) add_collections(draft, home);
  const std::string body = draft_text(draft, home);
  adoption made{.source = std::move(source), .notes = draft.notes()};
  made.text = concat("# Adopted from ", printable(made.source), ".\n");
  for (const std::string& note : made.notes) made.text += as_comment(note);
  made.text += body + draft.deployment_text;
  made.schema = schema_file::parse(made.text, "the adopted schema");
  return made;
}

std::string_view unread_kind(std::string_view extension) {
  if (has(name_list{".tf", ".tofu", ".hcl", ".tfvars", ".tfstate"}, extension))
    return "a Terraform file";
  if (has(name_list{".py", ".java", ".kt", ".cs", ".go", ".rb", ".rs"}, extension))
    return "a program";
  if (has(name_list{".csv", ".tsv", ".jsonl", ".parquet", ".ion"}, extension))
    return "a file of items";
  return {};
}

[[noreturn]] void refuse_unread(std::string_view path, std::string_view kind) {
  fail(errc::invalid_schema,
       concat(path, " is ", kind,
              ", which adopt does not read. Adopt the live table, with `monotable adopt --table "
              "NAME`, or the output of `aws dynamodb describe-table`"));
}

void name_table(schema_draft& draft, std::string_view wanted) {
  if (!wanted.empty()) draft.home.name = wanted;
  name_if_unnamed(draft);
}

}  // namespace

adoption adopt_items(schema_draft& draft, const item_sample& sample, strays allowed,
                     std::string source) {
  const table& home = infer_schema(draft, sample, allowed);
  draft.note(sample.empty()
                 ? "There are no items to infer entities from."
                 : "Items do not show every role, default or allowed value, nor more of a field's "
                   "type and case than they happen to use. Check those against the code that "
                   "writes them.");
  if (std::ranges::any_of(draft.entities,
                          [](const entity_draft& entity) { return !entity.inferred.empty(); }))
    draft.note(
        "`audit --repair` leaves alone the keys and unique fields that an entity lists as "
        "`inferred`. Take a name off its list once you have checked it.");
  adoption made = finish(draft, home, std::move(source));
  if (!sample.empty()) made.fit = measure_coverage(made.schema, sample);
  return made;
}

adoption adopt_text(const std::string& text, const std::string& path, std::string_view table) {
  if (text.contains("resource \"aws_dynamodb_table\"") || text.contains("\"terraform_version\""))
    refuse_unread(path, "a Terraform file");
  const source_tree tree = parse_source(text, path);
  const source_file file{path, source_node(tree.get()), table, text};
  schema_draft draft;
  if (item_sample sample; read_workbench(file, draft, sample)) {
    name_table(draft, table);
    return adopt_items(draft, sample, strays::none, "a NoSQL Workbench model");
  }

  struct file_format {
    bool (*read)(const source_file&, schema_draft&);
    const char* name;
    bool has_entities = false;
    /// A template's table may be picked by its resource's name, so its reader names the table.
    bool names_table = false;
  };
  for (const file_format& format :
       {file_format{.read = read_template, .name = "a deployment template", .names_table = true},
        file_format{.read = read_electrodb, .name = "an ElectroDB model", .has_entities = true},
        file_format{.read = read_onetable, .name = "a OneTable schema", .has_entities = true},
        file_format{.read = read_dynamodb_toolbox,
                    .name = "a DynamoDB-Toolbox export",
                    .has_entities = true},
        file_format{.read = read_description, .name = "a table's description"}}) {
    if (!format.read(file, draft)) continue;
    name_table(draft, format.names_table ? "" : table);
    if (!format.has_entities)
      draft.note(
          "The file has no entities. `monotable adopt` with no file infers them from the live "
          "table.");
    const auto& home = settle_table(draft);
    settle_entities(draft, home);
    return finish(draft, home, format.name);
  }
  fail(errc::invalid_schema,
       concat(path,
              file.root["monotable"]
                  ? " is a monotable schema already"
                  : " is none of: an ElectroDB model or service as JSON, a OneTable schema, a "
                    "DynamoDB-Toolbox export, a NoSQL Workbench model, a CloudFormation, SAM or "
                    "serverless.yml file, a DescribeTable reply"));
}

adoption adopt_file(const std::string& path, const std::string& encoding, std::string_view table) {
  const std::string extension = std::filesystem::path(path).extension().string();
  if (has(name_list{".js", ".mjs", ".cjs", ".ts"}, extension)) {
    fail(
        errc::invalid_schema,
        concat(path,
               " is a program, which adopt does not run; write its models out as JSON, as "
               "docs/guides/adopting.md shows, or for a CDK app, adopt the output of `cdk synth`"));
  }
  if (const std::string_view kind = unread_kind(extension); !kind.empty())
    refuse_unread(path, kind);
  return adopt_text(read_source_text(path == "-" ? "/dev/stdin" : path, encoding), path, table);
}

adoption adopt_table(request_sender send, std::string_view table, double budget, data::job& work) {
  const std::string name = table.empty() ? only_table(send) : std::string(table);
  schema_draft draft;
  const live_sample sample = sample_table(send, name, budget, draft, work);
  if (!sample.is_whole)
    draft.note(
        "The read budget did not cover the table, so rare entities and fields may be missing. "
        "Raise --budget to read more.");
  return adopt_items(draft, sample.items, strays::some,
                     fmt::format("{}{} items of the table {}", sample.is_whole ? "all " : "",
                                 sample.items.size(), name));
}

}  // namespace monotable::toolkit::adopt
