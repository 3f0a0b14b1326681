// What the command of release 0.1 stored, as capture.sh kept it. The rows that it was given are the
// measure.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { parseLines, testInFolder } from "../cli/support.js";

const local = ["--local", "shop.db"];

function testOnStored(name, body) {
  testInFolder(name, (project) => {
    for (const part of ["project", "stored"])
      fs.cpSync(`${import.meta.dirname}/0.1/${part}`, project.folder, { recursive: true });
    for (const file of ["shop.db", "rows.sqlite"])
      project.write(file, gunzipSync(fs.readFileSync(`${project.folder}/${file}.gz`)));
    return body(project);
  });
}

/** The revision is left out, as a migration may raise it. */
function assertHolds(project, place, { age, factor }) {
  const found = (entity, key) =>
    project
      .items(...place, "scan", entity)
      .map((item) => ({ ...item, _type: undefined, version: undefined }))
      .sort((a, b) => (a[key] < b[key] ? -1 : 1));
  const given = (file) =>
    parseLines(project.read(file)).map((row) => ({ ...row, _type: undefined, version: undefined }));
  const [ann, bo] = given("customers.jsonl");
  assert.deepEqual(found("Customer", "id"), [{ ...ann, age }, bo]);
  assert.deepEqual(
    found("Order", "number"),
    given("orders.jsonl").map((order) => ({ ...order, total: order.total * factor })),
  );
  project.fails(
    /unique_violation/,
    ...place,
    "create",
    "Customer",
    '{"id":"c3","email":"ANN@example.com","notes":""}',
  );
  assert.equal(project.items(...place, "get", "Customer", "email=bo@example.com")[0].id, bo.id);
  project.ok(...place, "audit");
}

testOnStored("a database opens whole, and its unfinished migration goes on", (project) => {
  assert.deepEqual(
    project.items(...local, "migrate", "status").map((one) => one.state),
    ["applied", "unfinished"],
  );
  project.ok(...local, "migrate", "up", "--yes");
  assertHolds(project, local, { age: 31, factor: 100 });
});

testOnStored("its migrations can be reversed", (project) => {
  project.ok(...local, "migrate", "down", "--yes");
  assertHolds(project, local, { age: 31, factor: 1 });
  project.ok(...local, "migrate", "down", "--yes");
  assertHolds(project, [...local, "--schema", "first.yaml"], { age: 31, factor: 1 });
});

testOnStored("a cursor goes on, before and after the table gets a schema record", (project) => {
  const query = [
    "query",
    "by_status",
    "status=open",
    "--cursor",
    project.read("cursor.txt").trim(),
  ];
  const rest = () => project.items(...local, ...query).map((order) => order.number);
  assert.deepEqual(rest(), [3, 4, 5, 6, 7, 8]);
  project.ok(...local, "migrate", "up", "--yes");
  assert.deepEqual(rest(), [3, 4, 5, 6, 7, 8]);
});

testOnStored("a checkpoint goes on with the first change after it", (project) => {
  const changes = project.items(
    ...local,
    "watch",
    "--until-idle",
    "--checkpoint",
    "checkpoint.json",
  );
  assert.deepEqual([changes[0].before.age, changes[0].after.age], [30, 31]);
  assert.ok(changes.slice(1).every(({ before, after }) => after.total === before.total * 100));
});

for (const name of ["rows", "rows.sqlite"]) {
  testOnStored(`the export ${name} imports`, (project) => {
    const fresh = ["--local", "new.db"];
    fs.rmSync(`${project.folder}/migrations/0002-cents.yaml`);
    project.ok(...fresh, "table", "create");
    project.ok(...fresh, "import", name);
    assertHolds(project, fresh, { age: 30, factor: 1 });
  });
}
