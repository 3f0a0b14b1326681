import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { examplesOf } from "./pages.js";
import { program, testInFolder } from "./support.js";

const blocks = (page, language) => examplesOf(`guides/${page}`, language);

for (const page of [
  "command-line",
  "import-and-export",
  "live-tables",
  "audit",
  "streams",
  "backups",
  "testing",
  "studio",
]) {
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
    const [first, ...rest] = blocks(page, "sh");
    const settings = project.write("settings.yaml", blocks("deploying", "yaml")[0]);
    const { status, stderr } = project.shell(
      ["rm monotable.yaml", first, `cat ${settings} >> monotable.yaml`, ...rest].join("\n"),
    );
    assert.equal(status, 0, stderr);
  });
}

testInFolder(
  "the environments in command-line.md, and the replicas in deploying.md, load",
  (project) => {
    project.write(
      "monotable.yaml",
      [
        "monotable: 1\ntable: {name: Shop, key: [pk], stream: new_and_old_images}",
        blocks("command-line", "yaml")[0],
        blocks("deploying", "yaml")[1],
      ].join("\n"),
    );
    project.ok("--env", "dev", "table", "create");
    assert.match(
      project.ok("--env", "prod", "generate", "cloudformation").stdout,
      /shop-prod[^]*GlobalTable/,
    );
  },
);

testInFolder("the migration in migrations.md runs", (project) => {
  project.ok("--local", "shop.db", "table", "create");
  fs.mkdirSync(`${project.folder}/migrations`);
  project.write("migrations/0001-cents.yaml", blocks("migrations", "yaml")[0]);
  project.ok("--local", "shop.db", "migrate", "up", "--yes");
});

testInFolder("the schema and commands in relationships.md work", (project) => {
  project.write("monotable.yaml", blocks("relationships", "yaml")[0]);
  project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
  const { status, stdout, stderr } = project.shell(blocks("relationships", "sh").join("\n"));
  assert.equal(status, 0, stderr);
  assert.match(stdout, /"number":1,.*"author_name":"Ann"/);
});

for (const [page, file] of [
  ["tenants", "model.yaml"],
  ["encryption", "monotable.yaml"],
]) {
  testInFolder(`the schema and commands in ${page}.md work`, (project) => {
    project.write(file, blocks(page, "yaml")[0]);
    project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
    const { status, stdout, stderr } = project.shell(blocks(page, "sh").join("\n"));
    assert.equal(status, 0, stderr);
    assert.match(stdout, /ann@example.com/);
  });
}

testInFolder("the schema and commands in patterns.md work", (project) => {
  project.write("monotable.yaml", blocks("patterns", "yaml")[0]);
  project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
  const { status, stdout, stderr } = project.shell(blocks("patterns", "sh").join("\n"));
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Crash/);
});

testInFolder("the schema in schema-file.md loads", (project) => {
  project.write("monotable.yaml", examplesOf("reference/schema-file", "yaml")[0]);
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
