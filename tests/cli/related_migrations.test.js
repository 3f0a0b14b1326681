// Migrations of counts, sums, copies and sequences.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { testWith } from "./support.js";

const family = (parent, child = "") => `monotable: 1
table: {name: Shop, key: [pk, sk], indexes: {gsi: {key: [gp, gs]}}}
entities:
  Parent: {key: ["P#{p}", P], fields: {p: string, ${parent}}}
  Child:
    key: ["C#{c}", C]
    indexes: {gsi: ["P#{p}", C]}
    links: {up: {to: Parent, by: [p]}}
    fields: {p: string, c: string, ${child}}
`;
const counted = "size: {type: int, count: Child.up}";
const each = (project, entity, field, ...options) =>
  project.items(...options, "scan", entity).map((one) => one[field]);

function fill(project, parent = {}) {
  const names = Array.from({ length: 20 }, (_, n) => `p${n}`);
  const children = names.flatMap((p) => [1, 2, 3].map((n) => ({ p, c: `${p}-${n}` })));
  for (const [entity, rows] of [
    ["Parent", names.map((p) => ({ p, ...parent }))],
    ["Child", children],
  ])
    project.ok("import", entity, project.write("rows.json", JSON.stringify(rows)));
}

function plan(project, schema, ...choices) {
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write("monotable.yaml", schema);
  project.ok("migrate", "plan", "old.yaml", ...choices);
}

function addStep(project, step) {
  fs.mkdirSync(`${project.folder}/migrations`, { recursive: true });
  project.write("migrations/0001-by-hand.yaml", `{migration: 1, steps: [${step}]}`);
}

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

const numbered = family("last: int", "n: {type: int, sequence: up.last}");

testWith(numbered, "a child that a migration gives another parent gets a new number", (project) => {
  for (const p of ["a", "b"]) {
    project.create("Parent", { p });
    project.create("Child", { p, c: p });
  }
  addStep(project, "{convert_field: {entity: Child, field: p, values: {a: b}}}");
  project.ok("migrate", "up", "--yes");
  assert.deepEqual(each(project, "Child", "n").sort(), [1, 2]);
  project.ok("audit");
});

for (const end of ["up", "down"]) {
  testWith(numbered, `a counter that is being renamed only rises, then ${end}`, (project) => {
    const names = ["a", "b", "c", "d"];
    for (const p of names) project.create("Parent", { p });
    for (const p of names) project.create("Child", { p, c: `${p}1` });
    plan(project, numbered.replaceAll("last", "most"), "--rename", "Parent.last=most");
    project.ok("migrate", "up", "--canary", "50");
    for (const p of names) {
      if (end === "up") project.ok("put", "Parent", JSON.stringify({ p }));
      project.create("Child", { p, c: `${p}2` });
      project.ok("delete", "Child", `c=${p}2`);
    }
    project.ok("migrate", end);
    const [counter, schema] = end === "up" ? ["most", "monotable.yaml"] : ["last", "old.yaml"];
    assert.deepEqual(each(project, "Parent", counter, "--schema", schema), [2, 2, 2, 2]);
  });
}

testWith(numbered, "an older whole item does not set a counter back unasked", (project) => {
  project.create("Parent", { p: "a" });
  const file = project.write("parent.json", project.ok("get", "Parent", "p=a", "--raw").stdout);
  project.create("Child", { p: "a", c: "1" });
  project.fails(/numbers could be given again/, "import", file, "--overwrite");
  assert.deepEqual(each(project, "Parent", "last"), [1]);
});

testWith(family("", "n: int"), "numbers kept by hand do not repeat unnoticed", (project) => {
  project.create("Parent", { p: "a" });
  for (const c of ["1", "2"]) project.create("Child", { p: "a", c, n: 1 });
  plan(project, numbered);
  project.ok("migrate", "up", "--yes", "--canary", "1");
  const unnumbered = JSON.stringify({ p: "a", c: "3", n: 0 });
  project.fails(/index_not_ready/, "--schema", "old.yaml", "create", "Child", unnumbered);
  for (let run = 0; run < 2; run++) project.fails(/n is 1, as in/, "migrate", "up", "--yes");
  project.ok("--schema", "old.yaml", "update", "Child", "c=2", "--set", "n=2");
  project.ok("migrate", "up", "--yes");
  assert.equal(project.create("Child", { p: "a", c: "3" }).n, 3);
  project.ok("audit");
});

testWith(numbered, "an import fails if a stored child has a row's number", (project) => {
  project.create("Parent", { p: "a" });
  project.create("Child", { p: "a", c: "1" });
  const rows = (n) => project.write("rows.csv", `p,c,n\na,2,${n}\n`);
  assert.match(project.fails(/keeps its number/, "import", "Child", rows(1)).stdout, /n is 1, as/);
  project.fails(/duplicate_value/, "audit");
  project.ok("import", "Child", rows(2), "--overwrite");
});

const sharedCounter = `monotable: 1
table: {name: Shop, key: [pk, sk]}
entities:
  Repo: {key: ["R#{r}", R], fields: {r: string, last: int}}
${["Issue", "Pull"]
  .map(
    (name) => `  ${name}:
    key: ["R#{r}", "${name}#{n:04}"]
    links: {up: {to: Repo, by: [r]}}
    fields: {r: string, n: {type: int, sequence: up.last}}
`,
  )
  .join("")}`;

testWith(sharedCounter, "so it does if another entity has the number in its key", (project) => {
  project.create("Repo", { r: "a" });
  project.create("Issue", { r: "a" });
  project.ok("import", "Pull", project.write("rows.csv", "r,n\na,2\n"));
  project.fails(/keeps its number/, "import", "Pull", project.write("rows.csv", "r,n\na,1\n"));
});

testWith(numbered, "a migration cannot give a child a number that is past", (project) => {
  project.create("Parent", { p: "a" });
  for (const c of ["1", "2"]) project.create("Child", { p: "a", c });
  addStep(project, "{convert_field: {entity: Child, field: n, values: {2: 1}}}");
  project.fails(/the sequence has passed 1/, "migrate", "up", "--yes");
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
