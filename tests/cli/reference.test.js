// The reference pages say what the product has.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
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

test("cpp-reference.md names only what the headers have", () => {
  const declared = wordsOf(
    filesIn("include", ".hpp")
      .map((path) => path + read(path))
      .join(" "),
  );
  const named = [...codeIn("docs/reference/cpp.md")].filter((word) => /^[a-z]/.test(word));
  assert.deepEqual(lacking(named, declared), []);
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
