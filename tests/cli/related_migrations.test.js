// Migrations of counts, sums and copies.
import assert from "node:assert/strict";
import { addStep, each, family, fill, plan } from "./family.js";
import { testWith } from "./support.js";

const counted = "size: {type: int, count: Child.up}";

testWith(family(counted), "a field that stops being a count keeps its value", (project) => {
  fill(project);
  plan(project, family("size: int"));
  project.ok("migrate", "up", "--yes", "--canary", "50");
  project.ok("migrate", "up", "--yes");
  assert.deepEqual(each(project, "Parent", "size"), Array(20).fill(3));
  project.ok("audit");
});

testWith(family("size: int"), "a count that was kept by hand is not lost unasked", (project) => {
  fill(project, { size: 3 });
  plan(project, family(counted));
  project.fails(/add up Parent.size afresh/, "migrate", "up");
  project.ok("migrate", "up", "--yes", "--canary", "50");
  project.fails(/added up only in part/, "migrate", "down");
  project.ok("migrate", "up", "--yes");
  project.ok("migrate", "down", "--yes");
  assert.deepEqual(each(project, "Parent", "size", "--schema", "old.yaml"), Array(20).fill(3));
});

testWith(
  family(`size: {type: int, count: Child.up, where: 'c != "x"'}`),
  "code that counts other children than the table does is refused",
  (project) => {
    project.create("Parent", { p: "a" });
    project.write("monotable.yaml", project.read("monotable.yaml").replace('"x"', '"y"'));
    project.fails(/schema_outdated/, "get", "Parent", "p=a");
  },
);

testWith(family(counted), "a count is right after its rename was taken back", (project) => {
  fill(project);
  plan(project, family(counted.replace("size", "total")), "--rename", "Parent.size=total");
  project.ok("migrate", "up", "--canary", "50");
  const old = ["--schema", "old.yaml"];
  project.ok(...old, "delete-all", "Child", "--scan", "--yes");
  project.ok("migrate", "down");
  assert.deepEqual(each(project, "Parent", "size", ...old), Array(20).fill(0));
});

const timed = (unit) => family(`all_${unit}: {type: int, sum: Child.up.${unit}}`, `${unit}: int`);

testWith(timed("hours"), "a sum changes its unit only together with its source", (project) => {
  project.create("Parent", { p: "a" });
  project.create("Child", { p: "a", c: "1", hours: 2 });
  plan(
    project,
    timed("minutes"),
    "--rename",
    "Parent.all_hours=all_minutes",
    "--rename",
    "Child.hours=minutes",
  );
  const convert = (entity, field, from) =>
    project.shell(
      `sed -i 's/rename_field.*from: ${from},.*/convert_field: {entity: ${entity}, field: ${field}, from: ${from}, multiply: 60}/' migrations/0001*`,
    );
  convert("Child", "minutes", "hours");
  project.fails(/only one of the two is converted/, "migrate", "up", "--yes");
  convert("Parent", "all_minutes", "all_hours");
  project.ok("migrate", "up", "--yes");
  assert.deepEqual(each(project, "Parent", "all_minutes"), [120]);
  assert.deepEqual(each(project, "Parent", "all_hours", "--schema", "old.yaml"), [2]);
});

const named = family("name: string", "parent_name: {type: string, copy: up.name}");

testWith(named, "copies follow their source while their link is being renamed", (project) => {
  fill(project, { name: "Ann" });
  plan(project, named.replace("{up:", "{above:").replace("up.name", "above.name"));
  project.ok("migrate", "up", "--yes", "--canary", "20");
  project.ok(
    "--schema",
    "old.yaml",
    "update-all",
    "Parent",
    "--scan",
    "--set",
    "name=Bob",
    "--yes",
  );
  assert.deepEqual(
    each(project, "Child", "parent_name", "--schema", "old.yaml"),
    Array(60).fill("Bob"),
  );
  project.ok("migrate", "up", "--yes");
  project.ok("audit");
});

testWith(named, "a canary that holds up a copy says how to turn back", (project) => {
  fill(project, { name: "Ann" });
  plan(project, named.replace("C#{c}", "D#{c}"));
  project.ok("migrate", "up", "--yes", "--canary", "50");
  project.fails(/settle/, "update", "Parent", "p=p1", "--set", "name=Bob");
  project.fails(/finish it with `migrate up`/, "migrate", "down", "--yes");
  project.ok("migrate", "up", "--yes");
  project.ok("migrate", "down", "--yes");
  project.ok("--schema", "old.yaml", "audit");
});

testWith(named, "a formula cannot read what the library keeps", (project) => {
  addStep(project, "{compute_field: {entity: Child, field: p, value: parent_name}}");
  project.fails(/a formula cannot read a count, sum, sequence or copy/, "migrate", "up");
});

const storedText = async (project) => JSON.stringify((await project.send("Scan", {})).Items);

testWith(
  named,
  "a source that becomes encrypted leaves no trace of its copies",
  async (project) => {
    project.ok("keyring", "new", "keys.json");
    project.env.MONOTABLE_KEYRING = "keys.json";
    project.create("Parent", { p: "a", name: "Secret" });
    project.create("Child", { p: "a", c: "1" });
    const unlinked = (name) => family(`name: ${name}`).replace(/ +links:.*\n/, "");
    const encrypted = unlinked("{type: string, encrypted: true}");
    const direct = [
      "--schema",
      project.write("direct.yaml", encrypted),
      "migrate",
      "plan",
      "monotable.yaml",
    ];
    project.fails(/encrypted in one schema and copied in the other/, ...direct);
    for (const schema of [unlinked("string"), encrypted]) {
      plan(project, schema);
      project.ok("migrate", "up", "--yes");
    }
    assert.doesNotMatch(await storedText(project), /Secret|_mt#copies/);
  },
);

testWith(family("name: string"), "new copies go on the way down", async (project) => {
  project.create("Parent", { p: "a", name: "Ann" });
  project.create("Child", { p: "a", c: "1" });
  plan(project, named);
  project.ok("migrate", "up");
  project.ok("migrate", "down");
  assert.doesNotMatch(await storedText(project), /parent_name/);
});

const summed = (name, amount) =>
  family(
    `name: ${name}, total: {type: int, sum: Child.up.amount}`,
    `amount: ${amount}, parent_name: {type: optional<string>, copy: up.name}`,
  );

testWith(
  summed("optional<string>", "optional<int>"),
  "a new default is summed and copied",
  (project) => {
    project.create("Parent", { p: "a" });
    for (const c of ["1", "2"]) project.create("Child", { p: "a", c });
    plan(project, summed("{type: string, default: Ann}", "{type: int, default: 5}"));
    project.ok("migrate", "up");
    assert.deepEqual(each(project, "Parent", "total"), [10]);
    assert.deepEqual(each(project, "Child", "parent_name"), ["Ann", "Ann"]);
    project.ok("delete", "Child", "c=1");
    assert.deepEqual(each(project, "Parent", "total"), [5]);
    project.ok("audit");
  },
);

testWith(named, "the way down asks before it makes a field a copy again", (project) => {
  plan(project, family("name: string", "parent_name: string"));
  project.ok("migrate", "up", "--yes");
  project.fails(/overwrite Child.parent_name/, "migrate", "down");
});

testWith(family(""), "a parent stays until the removal of its link has finished", (project) => {
  project.create("Parent", { p: "a" });
  project.create("Child", { p: "a", c: "1" });
  plan(project, family("").replace(/ +links:.*\n/, ""));
  project.ok("migrate", "up", "--canary", "0.01");
  project.fails(/index_not_ready/, "delete", "Parent", "p=a");
  project.ok("migrate", "up");
  project.ok("delete", "Parent", "p=a");
});

const cascading = (code) => family("", `code: ${code}`).replace("[p]}", "[p], on_delete: cascade}");

for (const owner of ["1", "2"]) {
  testWith(
    cascading("string"),
    `a cascade frees a value that child ${owner} of two claims`,
    (project) => {
      project.create("Parent", { p: "a" });
      for (const c of ["1", "2"]) project.create("Child", { p: "a", c, code: "x" });
      plan(project, cascading("{type: string, unique: true}"));
      project.ok("migrate", "up", "--canary", "0.01");
      project.ok("update", "Child", `c=${owner}`, "--set", "code=x");
      project.ok("delete", "Parent", "p=a");
      project.ok("migrate", "up");
      project.ok("audit");
    },
  );
}
