// Each kind of step, up and down.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { shop, testOnTable } from "./support.js";
import { allStored, customerKey, orderKey, store, stored } from "./stored.js";
import { plan, states, fill, recreate, upAndDown } from "./migrations.js";

testOnTable("an index is replaced in make-then-break order", async (project) => {
  fill(project);
  const steps = plan(project, [
    ["gsi2: {key: [gsi2pk, gsi2sk], project: keys}", "gsi3: {key: [gsi3pk, gsi3sk]}"],
    [
      'gsi2: {key: [BIG, "{total:ordered}"], when: "total >= 1000"}',
      'gsi3: [BIG, "{total:ordered}"]',
    ],
    ["index: gsi2", "index: gsi3"],
  ]);
  assert.deepEqual(steps, [
    ["add_index: gsi3", "rebuild_keys: Order"],
    ["drop_index: gsi2", "drop_keys: Order"],
  ]);
  project.fails(/planned already/, "migrate", "plan", "old.yaml");

  const untouched = await allStored(project);
  // Each order takes a write to the table, to gsi1, which holds all attributes, and to gsi3.
  assert.match(
    project.ok("migrate", "up", "--dry-run").stderr,
    /2 to change[^]* 6 write units: \$0\.0000 /,
  );
  assert.deepEqual(await allStored(project), untouched);
  await upAndDown(project, () => assert.equal(project.items("query", "big").length, 2));

  project.fails(/will delete the index gsi2[^]*--yes/, "migrate", "up");
  assert.deepEqual(states(project), ["applied", "pending"]);
  const both = await stored(project, orderKey("o2"));
  assert.deepEqual([both.gsi2pk, both.gsi3pk, both.version], ["BIG", "BIG", 1]);
});

testOnTable("fields are renamed and converted, and claims follow", async (project) => {
  fill(project);
  const edits = [
    ["      name: string", "      full_name: {type: string, alias: name}"],
    ["email: {", "mail: {"],
    ["age: optional<int>", "age: optional<string>"],
    ["joined: optional<timestamp>", "joined: {type: optional<timestamp>, format: epoch_millis}"],
    ["zip: optional<string>", "postcode: {type: optional<string>, stored_as: zip}"],
    ["total: decimal", "total: decimal\n      currency: {type: string, default: EUR}"],
  ];
  plan(project, edits, "--rename", "Customer.email=mail");
  await upAndDown(project, async () => {
    const ann = await stored(project, customerKey("c1"));
    assert.deepEqual([ann.full_name, ann.name, ann.age, ann.zip], ["Ann", undefined, "30", "0150"]);
    assert.equal((await stored(project, customerKey("c2"))).joined, Date.parse("2026-05-06"));
    assert.equal((await stored(project, orderKey("o1"))).currency, "EUR");
    assert.equal(project.items("get", "Customer", "mail=b@x")[0].full_name, "Bob");
  });
});

testOnTable("a primary key changes, with claims and unknown attributes", async (project) => {
  fill(project);
  const steps = plan(project, [
    ['["CUSTOMER#{customer_id}", PROFILE]', '["CUSTOMER#{customer_id}", ACCOUNT]'],
  ]);
  assert.deepEqual(steps, [["change_key: Customer"]]);
  await upAndDown(project, () =>
    assert.equal(project.items("get", "Customer", "email=a@x")[0].name, "Ann"),
  );

  await store(project, { ...(await stored(project, customerKey("c1"))), extra: 1 });
  await store(project, { pk: "CUSTOMER#c2", sk: "ACCOUNT", _type: "Other" });
  project.fails(/CUSTOMER#c2.*its new key is taken/, "migrate", "up");
  assert.equal((await stored(project, { pk: "CUSTOMER#c1", sk: "ACCOUNT" })).extra, 1);
  assert.equal((await stored(project, customerKey("c2"))).name, "Bob");
});

testOnTable("a key-only field survives its index", async (project) => {
  const keyOnly = shop.replace("default: open}", "key_only: true}");
  recreate(project, keyOnly);
  project.create("Order", { customer_id: "c1", order_id: "o1", total: 5, status: "paid" });
  plan(project, [['"STATUS#{status}"', '"STATE#{status}"']]);
  await upAndDown(project, () =>
    assert.equal(project.items("query", "by_status", "status=paid").length, 1),
  );
  fs.rmSync(`${project.folder}/migrations`, { recursive: true });
  project.write("monotable.yaml", keyOnly);
  plan(project, [
    [", key_only: true", ""],
    [/.*"STATUS#.*\n/, ""],
    [/.*by_status.*\n/, ""],
  ]);
  await upAndDown(project, async () =>
    assert.equal((await stored(project, orderKey("o1"))).status, "paid"),
  );
});

testOnTable("duplicates are reported, and keep a field from becoming unique", async (project) => {
  fill(project);
  project.create("Customer", { customer_id: "c3", name: "ANN" });
  plan(project, [
    ["      name: string", "      name: {type: string, unique: {ignore_case: true}}"],
  ]);
  const { stderr } = project.fails(/1 items cannot be migrated/, "migrate", "up");
  assert.match(stderr, /CUSTOMER#c[13].*CUSTOMER#c[13].*has the same value/);
  assert.deepEqual(states(project), ["unfinished"]);
  project.ok("update", "Customer", "customer_id=c3", "--set", "name=Cy");
  project.ok("migrate", "up");
  project.ok("audit");
  project.fails(/unique_violation/, "create", "Customer", '{"customer_id": "c4", "name": "ann"}');
  project.ok("migrate", "down", "--yes");
  project.ok("--schema", "old.yaml", "audit");
});
