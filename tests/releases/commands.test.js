// The commands and schema files in the docs of release 0.1 still work.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { examplesOf } from "../cli/pages.js";
import { program, testInFolder } from "../cli/support.js";

const blocks = (page, language) => examplesOf(`../tests/releases/0.1/docs/${page}`, language);

for (const page of ["command-line", "import-and-export", "live-tables", "audit", "streams"]) {
  testInFolder(`the commands in ${page}.md run`, (project) => {
    project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
    const { status, stderr } = project.shell(
      ["rm monotable.yaml", ...blocks(page, "sh")].join("\n"),
    );
    assert.equal(status, 0, stderr);
    assert.ok(project.files().includes("shop.db"));
  });
}

for (const page of ["deploying", "step-functions"]) {
  testInFolder(`the commands in ${page}.md run`, (project) => {
    project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
    // The changelog's upgrade step for a JSONPath machine of an entity that is not flat.
    const [first, ...rest] = blocks(page, "sh").map((text) =>
      text.replace("--language jsonpath", "--embed"),
    );
    const settings = project.write("settings.yaml", blocks("deploying", "yaml")[0]);
    const { status, stderr } = project.shell(
      ["rm monotable.yaml", first, `cat ${settings} >> monotable.yaml`, ...rest].join("\n"),
    );
    assert.equal(status, 0, stderr);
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
  project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
  const { status, stderr } = project.shell(
    ["rm monotable.yaml", ...blocks("designing", "sh")].join("\n"),
  );
  assert.equal(status, 0, stderr);
  assert.equal(
    project.ok("cost", "--prices", project.write("prices.yaml", prices)).stdout,
    project.ok("cost").stdout,
  );
});
