// Runs the commands and files that pages of the docs show.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { program, testInFolder } from "./support.js";

/** Runs the lines in a shell that has the command on its PATH, and returns what they print. */
export function runLines(project, lines) {
  project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
  const { status, stdout, stderr } = project.shell(lines.join("\n"));
  assert.equal(status, 0, stderr);
  return stdout;
}

/**
 * Tests the pages that every release has, and `morePages`, whose commands must make shop.db.
 * `blocks(page, language)` gives the examples of one release.
 */
export function testPages(blocks, morePages = []) {
  const pages = ["command-line", "import-and-export", "live-tables", "audit", "streams"];
  for (const page of [...pages, ...morePages]) {
    testInFolder(`the commands in ${page}.md run`, (project) => {
      runLines(project, ["rm monotable.yaml", ...blocks(page, "sh")]);
      assert.ok(project.files().includes("shop.db"));
    });
  }

  for (const page of ["deploying", "step-functions"]) {
    testInFolder(`the commands in ${page}.md run`, (project) => {
      const [first, ...rest] = blocks(page, "sh");
      const settings = project.write("settings.yaml", blocks("deploying", "yaml")[0]);
      runLines(project, ["rm monotable.yaml", first, `cat ${settings} >> monotable.yaml`, ...rest]);
    });
  }

  testInFolder("the migration in migrations.md runs", (project) => {
    project.ok("--local", "shop.db", "table", "create");
    fs.mkdirSync(`${project.folder}/migrations`);
    project.write("migrations/0001-cents.yaml", blocks("migrations", "yaml")[0]);
    project.ok("--local", "shop.db", "migrate", "up", "--yes");
  });

  testInFolder("the schema in schema-file.md loads", (project) => {
    project.write("monotable.yaml", blocks("schema-file", "yaml")[0]);
    assert.match(project.ok("generate", "cpp").stdout, /struct Order \{/);
  });

  testInFolder("the model, commands and prices in designing.md work", (project) => {
    const [model, prices] = blocks("designing", "yaml");
    project.write("model.yaml", model);
    runLines(project, ["rm monotable.yaml", ...blocks("designing", "sh")]);
    assert.equal(
      project.ok("cost", "--prices", project.write("prices.yaml", prices)).stdout,
      project.ok("cost").stdout,
    );
  });
}
