// The numbers of sequences, through migrations and imports.
import assert from "node:assert/strict";
import { addStep, each, family, plan } from "./family.js";
import { testWith } from "./support.js";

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

function addChildren(project) {
  project.create("Parent", { p: "a" });
  for (const c of ["1", "2"]) project.create("Child", { p: "a", c });
}

const withNote = (name) => numbered.replace("c: string,", `c: string, ${name}: optional<string>,`);

testWith(withNote("note"), "a child keeps its number while a migration is open", (project) => {
  addChildren(project);
  plan(project, withNote("remark"), "--rename", "Child.note=remark");
  project.ok("migrate", "up", "--canary", "0.01");
  project.fails(/the sequence has passed 1/, "update", "Child", "c=2", "--set", "n=1");
  assert.equal(project.items("put", "Child", '{"p": "a", "c": "1"}')[0].n, 1);
  assert.equal(
    project.items("--schema", "old.yaml", "put", "Child", '{"p": "a", "c": "2"}')[0].n,
    2,
  );
});

testWith(numbered, "another counter gives no number before it has caught up", (project) => {
  addChildren(project);
  plan(project, family("last: int, other: int", "n: {type: int, sequence: up.other}"));
  project.fails(/numbers of erased items again/, "migrate", "up");
  project.ok("migrate", "up", "--yes", "--canary", "0.01");
  project.fails(/index_not_ready/, "create", "Child", '{"p": "a", "c": "3"}');
  project.ok("migrate", "up", "--yes");
  assert.equal(project.create("Child", { p: "a", c: "3" }).n, 3);
});

testWith(family(""), "numbers from before a reversal are not taken up again", (project) => {
  for (const p of ["a", "b"]) {
    project.create("Parent", { p });
    project.create("Child", { p, c: p });
  }
  plan(project, numbered);
  project.ok("migrate", "up");
  project.fails(/delete the numbers in Child.n/, "migrate", "down");
  project.ok("migrate", "down", "--yes");
  project.ok("--schema", "old.yaml", "update", "Child", "c=a", "--set", "p=b");
  project.ok("migrate", "up");
  assert.equal(new Set(each(project, "Child", "n")).size, 2);
});

testWith(numbered, "an import does not pass over a row's higher counter", (project) => {
  addChildren(project);
  const rows = project.write("rows.csv", "p,last\na,50\n");
  project.fails(/a different item has this key/, "import", "Parent", rows);
  project.ok("import", "Parent", rows, "--overwrite");
  project.fails(/last: .*cannot go down/, "update", "Parent", "p=a", "--set", "last=3");
  assert.deepEqual(each(project, "Parent", "last"), [50]);
});

testWith(numbered, "an import audits numbers that its schema file lacks", (project) => {
  addChildren(project);
  const old = ["--schema", project.write("old.yaml", family("last: int"))];
  const renamed = project.ok(...old, "scan", "Child").stdout.replaceAll('"c":"', '"c":"x');
  project.fails(
    /keeps its number/,
    ...old,
    "import",
    "Child",
    project.write("rows.jsonl", renamed),
  );
});
