// Values that a migration computes or converts, as old and new code then see them.
import assert from "node:assert/strict";
import { migrateTo, old, schemaOf, testOnChange } from "./changes.js";

const one = ["Order", "id=1"];
const withId = (fields) => schemaOf(`id: string, note: optional<string>, ${fields}`);

testOnChange(
  "a formula reads another's result",
  withId("net: int"),
  withId("net: int, gross: int, tax: {type: int, default: 0}"),
  (project) => {
    project.createOld({ id: "1", net: 100 });
    project.plan("--compute", "Order.tax=net * 2", "--compute", "Order.gross=net + tax");
    project.ok("migrate", "up");
    assert.equal(project.items("get", ...one)[0].gross, 300);
    project.ok(...old, "update", ...one, "--set", "net=10");
    assert.equal(project.items("get", ...one)[0].gross, 30);
  },
);

testOnChange(
  "an encrypted field is computed as a plain one is",
  withId("a: int"),
  withId("a: int, c: {type: int, encrypted: true}"),
  (project) => {
    project.ok("keyring", "new", "keys.json");
    project.env.MONOTABLE_KEYRING = "keys.json";
    project.createOld({ id: "1", a: 2 });
    project.plan("--compute", "Order.c=a * 3");
    project.ok("migrate", "up");
    project.ok("migrate", "down", "--yes");
    project.ok(...old, "update", ...one, "--set", "a=100");
    project.ok("migrate", "up");
    assert.equal(project.items("get", ...one)[0].c, 300);
    project.ok("update", ...one, "--set", "c=7");
    project.ok(...old, "update", ...one, "--set", "note=x");
    assert.equal(project.items("get", ...one)[0].c, 7);
  },
);

testOnChange(
  "a computed field is neither left out nor brought back in silence",
  withId("a: optional<int>"),
  withId("a: optional<int>, b: int, c: optional<int>"),
  (project) => {
    project.createOld({ id: "1", a: 2 });
    project.createOld({ id: "2" });
    project.plan("--compute", "Order.b=a * 2", "--compute", "Order.c=a * 3");
    project.fails(
      /an input of its formula has no value[^]*1 items cannot be migrated/,
      "migrate",
      "up",
    );
    project.ok("migrate", "down", "--yes");
    project.fails(/cannot be removed until/, "update", ...one, "--remove", "c");
  },
);

for (const [before, after, given] of [
  ["{type: bool, default: true}", "optional<bool>", {}],
  ["{type: set<string>, default: [reader]}", "list<string>", { a: [] }],
]) {
  testOnChange(
    `an empty ${after} does not turn into the old default`,
    withId(`a: ${before}`),
    withId(`a: ${after}`),
    (project) => {
      project.plan();
      project.ok("migrate", "up", "--yes");
      project.create("Order", { id: "1", ...given });
      project.fails(/come back as the default/, ...old, "update", ...one, "--set", "note=x");
      assert.deepEqual(project.items("get", ...one)[0].a, given.a);
      project.ok(...old, "delete", ...one);
    },
  );
}

testOnChange(
  "a dynamic value keeps its type, and a time its decimals",
  withId("a: any, at: {type: timestamp, format: micros}"),
  withId("a: string, at: string"),
  (project) => {
    const at = "2024-01-01T00:00:00.123456Z";
    project.createOld({ id: "1", a: "5", at });
    project.createOld({ id: "2", a: 5, at });
    project.plan();
    project.fails(
      /5 would not be kept exactly[^]*1 items cannot be migrated/,
      "migrate",
      "up",
      "--yes",
    );
    assert.equal(project.items(...old, "get", ...one)[0].at, at);
  },
);

testOnChange(
  "old code finds what was written through an alias, before the backfill does",
  withId("a: optional<int>"),
  withId("b: {type: optional<int>, alias: a}"),
  (project) => {
    project.create("Order", { id: "1", b: 500 });
    project.plan("--rename", "Order.a=b");
    project.ok("migrate", "up", "--canary", "0.01");
    assert.equal(project.items(...old, "scan", "Order")[0].a, 500);
    project.ok(...old, "update", ...one, "--add", "a=1");
    assert.equal(project.items("get", ...one)[0].b, 501);
  },
);

const counted = "price: int, count: {type: int, default: 1}";
testOnChange(
  "old code computes with an input that only new code knows",
  withId("price: int"),
  withId("price: int"),
  (project) => {
    const first = ["--schema", project.write("first.yaml", project.read("old.yaml"))];
    migrateTo(project, withId(counted));
    project.create("Order", { id: "1", price: 10, count: 5 });
    migrateTo(project, withId(`${counted}, total: int`), "--compute", "Order.total=price * count");
    project.ok(...first, "update", ...one, "--set", "price=20");
    assert.equal(project.items("get", ...one)[0].total, 100);
    migrateTo(project, withId("price: int, total: int"), "--drop", "Order.count");
    project.ok(...first, "update", ...one, "--set", "note=x");
    project.fails(/removed its other input count/, ...first, "update", ...one, "--set", "price=30");
  },
);

testOnChange(
  "a write gives old code the computed value that it stored",
  withId("name: string"),
  withId("name: string, handle: {type: string, unique: true}"),
  (project) => {
    project.createOld({ id: "1", name: "ann" });
    project.plan("--compute", "Order.handle='@' + name");
    project.ok("migrate", "up", "--yes");
    const { stdout } = project.ok(...old, "update", ...one, "--set", "name=bo");
    assert.match(stdout, /@bo/);
  },
);

testOnChange(
  "new code keeps a field whose drop was reversed",
  withId("a: int"),
  schemaOf("id: string, note: optional<string>"),
  (project) => {
    project.plan("--drop", "Order.a");
    project.ok("migrate", "up", "--yes");
    project.ok("migrate", "down", "--yes");
    project.createOld({ id: "1", a: 8 });
    project.ok("update", ...one, "--set", "note=x");
    project.ok("put", "Order", '{"id": "1"}');
    assert.equal(project.items(...old, "get", ...one)[0].a, 8);
  },
);
