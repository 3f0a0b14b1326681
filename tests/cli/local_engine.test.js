import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { removeRecord } from "./stored.js";
import { lines, testInFolder } from "./support.js";

const schemaOf = (entity, prefix, more = "") => `monotable: 1
table: {name: Shop, key: [pk, sk]${more && ", indexes: {gsi1: {key: [g1, g2]}}"}}
entities:
  ${entity}: {key: ["${prefix}#{id}", U], fields: {id: string}${more}}
`;

/** Starts `monotable local` on a file, and points the project at it. */
async function serve(project, file, port = "0") {
  project.engine = project.start("local", file, "--port", port);
  project.env.AWS_ENDPOINT_URL = String(await once(project.engine.stdout, "data")).trim();
  return project.env.AWS_ENDPOINT_URL;
}

async function stopServing(project) {
  project.engine.kill("SIGINT");
  await once(project.engine, "exit");
}

for (const way of ["--local", "an endpoint URL"]) {
  testInFolder(`sweeps that delete and move items are whole, through ${way}`, async (project) => {
    const count = 1200;
    const where = way === "--local" ? ["--local", "shop.db"] : [];
    if (way !== "--local") await serve(project, "shop.db");
    const ok = (...words) => project.ok(...where, ...words);
    const left = (schema) => lines(ok("--schema", schema, "scan").stdout).length;
    const ids = Array.from({ length: count }, (_, id) => id);
    project.write("ids.csv", `id\n${ids.join("\n")}\n`);
    project.write("old.yaml", schemaOf("User", "OLD"));
    project.write("moved.yaml", schemaOf("User", "NEW"));
    const fill = () => ok("--schema", "old.yaml", "import", "User", "ids.csv", "--overwrite");
    ok("--schema", "old.yaml", "table", "create");
    fill();

    project.write("monotable.yaml", project.read("moved.yaml"));
    project.ok("migrate", "plan", "old.yaml");
    ok("migrate", "up", "--yes");
    assert.equal(ok("audit").stdout, "");
    assert.equal(left("moved.yaml"), count);

    project.write("monotable.yaml", schemaOf("Other", "X"));
    project.ok("migrate", "plan", "moved.yaml", "--drop", "User");
    ok("migrate", "up", "--yes");
    assert.match(ok("audit").stderr, /^0 items audited/);

    const strays = ids.map((id) =>
      JSON.stringify({ Item: { pk: { S: `X${id}` }, sk: { S: "X" } } }),
    );
    ok("import", project.write("strays.json", strays.join("\n")));
    assert.match(ok("audit", "--repair", "--delete", "no_entity", "--yes").stderr, /1200 repaired/);
    assert.match(ok("audit").stderr, /^0 items audited/);
    if (way !== "--local") await stopServing(project);
  });
}

testInFolder("a served file's new index gets the items of other programs", async (project) => {
  project.write("monotable.yaml", schemaOf("User", "U"));
  const url = await serve(project, "shop.db");
  project.ok("table", "create");
  project.create("User", { id: "1" });
  project.write("monotable.yaml", schemaOf("User", "U", ', indexes: {gsi1: [ALL, "{id}"]}'));
  project.ok("--local", "shop.db", "table", "apply");
  await removeRecord(project);
  project.create("User", { id: "2" });
  assert.deepEqual(project.items("--local", "shop.db", "scan", "--index", "gsi1"), [
    { _type: "User", id: "2" },
  ]);
  project.fails(new RegExp(`served already, at ${url}`), "local", "shop.db", "--port", "1");
  await stopServing(project);
  assert.deepEqual(project.files(), ["monotable.yaml", "shop.db"]);
});

testInFolder("a served file that is deleted and made again keeps its URL", async (project) => {
  project.write("monotable.yaml", schemaOf("User", "U"));
  await serve(project, "shop.db");
  project.ok("table", "create");
  project.create("User", { id: "old" });
  project.ok("--local", "new.db", "table", "create");
  project.ok("--local", "new.db", "create", "User", '{"id": "new"}');
  for (const name of project.files().filter((file) => file.startsWith("shop.db-")))
    fs.rmSync(`${project.folder}/${name}`);
  fs.renameSync(`${project.folder}/new.db`, `${project.folder}/shop.db`);

  assert.deepEqual(project.items("--local", "shop.db", "scan"), [{ _type: "User", id: "new" }]);
  let served = "";
  for (let tries = 0; tries < 100 && !served.includes("new"); ++tries) {
    await sleep(50);
    served = project.shell('"$0" scan').stdout;
  }
  assert.deepEqual(JSON.parse(served), { _type: "User", id: "new" });
  await stopServing(project);
});
