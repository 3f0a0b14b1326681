import assert from "node:assert/strict";
import { runLines, testPages } from "./page_commands.js";
import { examplesOf } from "./pages.js";
import { testInFolder } from "./support.js";

const blocks = (page, language) =>
  examplesOf(`${page === "schema-file" ? "reference" : "guides"}/${page}`, language);

testPages(blocks, ["backups", "testing", "studio"]);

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

for (const [page, file, printed] of [
  ["relationships", "monotable.yaml", /"number":1,.*"author_name":"Ann"/],
  ["tenants", "model.yaml", /ann@example.com/],
  ["encryption", "monotable.yaml", /ann@example.com/],
  ["patterns", "monotable.yaml", /Crash/],
]) {
  testInFolder(`the schema and commands in ${page}.md work`, (project) => {
    project.write(file, blocks(page, "yaml")[0]);
    assert.match(runLines(project, blocks(page, "sh")), printed);
  });
}
