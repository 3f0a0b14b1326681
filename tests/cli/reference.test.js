// The reference pages say what the product has.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { cppReference } from "../../scripts/cpp_reference.js";
import { root, testInFolder } from "./support.js";

const read = (path) => fs.readFileSync(`${root}${path}`, "utf8");
const filesIn = (folder, ending) =>
  fs
    .readdirSync(`${root}${folder}`, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);
const wordsOf = (text) => new Set(text.match(/\w+/g));
const lacking = (wanted, present) => [...wanted].filter((word) => !present.has(word));
const codeIn = (page) =>
  wordsOf(
    read(page)
      .replace(/^```[^]*?^```/gm, "")
      .match(/`[^`]+`/g)
      .join(" "),
  );

testInFolder("commands.md is what `monotable manual --markdown` prints", (project) => {
  assert.equal(read("docs/reference/commands.md"), project.ok("manual", "--markdown").stdout);
});

test("errors.md has every code", () => {
  const codes = read("include/monotable/error.hpp").match(/enum class errc[^{]*\{([^}]*)/)[1];
  assert.deepEqual(
    lacking(
      codes.match(/^ +\w+/gm).map((code) => code.trim()),
      codeIn("docs/reference/errors.md"),
    ),
    [],
  );
});

test("cpp.md is what scripts/cpp_reference.js gives", () => {
  assert.ok(read("docs/reference/cpp.md") === cppReference(root), "run ./dev format");
});

test("cpp.md has every public contract, and the names that users look for", () => {
  const page = read("docs/reference/cpp.md");
  const plain = (text) => ` ${text.match(/\w+/g)?.join(" ") ?? ""} `;
  const shown = plain(page.replace(/\[([\w-]+\.md)\]\([^)]*\)/g, "$1"));
  const sentences = filesIn("include/monotable", ".hpp")
    .filter((path) => !path.includes("/detail/"))
    .flatMap(
      (path) =>
        read(path)
          .replace(/^( *) (private|protected):$[^]*?^\1(\};| public:)/gm, "")
          .replace(/^namespace detail \{[^]*?^\} +\/\/ namespace detail/gm, "")
          .replace(/docs\/(\w+\/)?/g, "")
          .match(/(^ *\/\/\/.*\n)+/gm) ?? [],
    )
    .flatMap((contract) => contract.split(/\.\s|^ *\/\/\/$/m))
    .filter((sentence) => /\w/.test(sentence));
  assert.ok(sentences.length > 1000, `only ${sentences.length} sentences were found`);
  assert.deepEqual(
    sentences.filter((sentence) => !shown.includes(plain(sentence))),
    [],
  );

  const names = `
    table index type_marker no_type_marker time_to_live stream reserve tenant global_index
    local_index keys_only include number_key binary_key entity key identity when attribute
    shares_keys generate created updated revision ttl unique references link count sum sequence copy
    stored_as gzip encrypted key_only hidden pack composite split constant marked_as default_value
    alias upgrade expect pattern by range prefix ascending descending limit where select consistent
    may_filter since on_table per_second items schema codec members enumerators tag_of member_list
    member call_options timeout deadline cancel_on label context usage connect local result run
    run_async start pending get item_range show for_tenant fail_next async_run attr get_by max_age
    get_all concurrency capacity_per_second read query page between at_least at_most greater_than
    less_than equal_to begins_with reverse before collection scan parallel segment filter after
    follow read_budget list_undecodable with_parent return_old return_nothing exactly_once
    idempotency_key create put replace modify update upsert move_item set set_if_absent remove
    increment decrement append prepend add_to_set remove_from_set patch apply erase check must_exist
    transaction batch write_list get_list group_results put_all create_all erase_all return_stored
    erase_collection update_all settle erase_tenant create_table delete_table parameter get_item
    put_item create_item update_item upsert_item erase_item check_item query_items scan_items
    changes_in change decode_changes read_changes stream_position as in contains exists not_exists
    has_type size or_default join version MONOTABLE_VERSION has_value value exception value_or error
    and_then transform code is_retryable message cause operation field aws_type request_id
    command_index throttling_reasons cursor back_cursor skipped decimal parse to_string to_double
    to_int64 timestamp now to_iso8601 parse_iso8601 item list binary to_dynamodb_json
    from_dynamodb_json item_size id_kind generate_id strong_id text to_json from_json requests
    retries read_units write_units items_read items_returned schema_reads unsettled hedges
    cache_hits to_schema_file migration change_stored erase_if repeatable migrator add add_folder
    start_empty_table status up down`;
  const headingsAndMembers = page.match(/^####.*|^\| `[^`]+`/gm).join(" ");
  assert.deepEqual(lacking(wordsOf(names), wordsOf(headingsAndMembers)), []);
});

test("every link in the docs leads to a page and a heading", () => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const page of [
    "README.md",
    "ARCHITECTURE.md",
    "CONTRIBUTING.md",
    ...filesIn("docs", ".md"),
  ]) {
    const prose = read(page).replace(/^```[^]*?^```|`[^`\n]+`/gm, "");
    for (const [, file, heading] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? `${dirname(page)}/${file}` : page;
      assert.ok(fs.existsSync(`${root}${target}`), `${page} links to ${target}`);
      if (heading)
        assert.ok(
          read(target)
            .match(/^#+ .*/gm)
            .map(anchor)
            .includes(heading),
          `${page} links to ${target}#${heading}`,
        );
    }
  }
});

testInFolder("the JSON Schema is what `monotable manual --json-schema` prints", (project) => {
  assert.equal(read("share/monotable.schema.json"), project.ok("manual", "--json-schema").stdout);
});
