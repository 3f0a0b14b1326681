// Migration files: planning, editing and running them.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { shop, testInFolder, testOnTable } from "./support.js";
import { bookKey, customerKey, removeRecord, stored } from "./stored.js";
import { plan, addMigration, states, fill, recreate, upAndDown } from "./migrations.js";

testOnTable(
  "values are multiplied and replaced, and items deleted by condition",
  async (project) => {
    fill(project);
    project.write("old.yaml", shop);
    addMigration(
      project,
      "9-cents",
      "convert_field: {entity: Order, field: total, multiply: 100}",
      "convert_field: {entity: Order, field: status, values: {open: paid, paid: open}}",
    );
    await upAndDown(project, () =>
      assert.deepEqual(
        project.items("query", "big").map(({ total, status }) => [total, status]),
        [
          [1250, "paid"],
          [200000, "open"],
        ],
      ),
    );

    addMigration(project, "10-purge", "delete: {entity: Customer, where: age > 21}");
    project.fails(/Order.total in place.*nothing writes[^]*--yes/, "migrate", "up");
    project.ok("migrate", "up", "--to", "9-cents", "--yes");
    project.fails(/delete every Customer where age > 21/, "migrate", "up");
    project.ok("migrate", "up", "--yes");
    assert.deepEqual(
      project.items("scan", "Customer").map((one) => one.name),
      ["Bob"],
    );
    project.ok("audit");
    project.fails(/cannot be reversed[^]*--yes/, "migrate", "down");

    addMigration(project, "11-thrice", "convert_field: {entity: Order, field: total, multiply: 3}");
    project.ok("migrate", "up", "--yes");
    project.ok("migrate", "down", "--yes");
    assert.deepEqual(
      project.items("query", "big").map(({ total }) => total),
      [1250, 200000],
    );

    addMigration(project, "11-thrice", "convert_field: {entity: Order, field: total, multiply: 0}");
    project.ok("migrate", "up", "--yes");
    project.fails(/11-thrice.yaml:3.*cannot be reversed/, "migrate", "down", "--yes");
  },
);

testOnTable(
  "what code wrote before its schema was published is kept or reported",
  async (project) => {
    await removeRecord(project);
    fill(project);
    plan(project, [[/\btotal\b/g, "cents"]], "--rename", "Order.total=cents");
    project.shell(
      `sed -i '/rename_field/a\\  - convert_field: {entity: Order, field: cents, multiply: 100}' migrations/0001*`,
    );
    project.ok("update", "Order", "customer_id=c1", "order_id=o2", "--set", "cents=7");
    project.create("Order", { customer_id: "c1", order_id: "o3", cents: 5 });
    project.fails(/ORDER#o2.*one value in total and another in cents/, "migrate", "up");
    project.shell("sed -i 's/to: cents/&, prefer: new/' migrations/0001*");
    project.ok("migrate", "up");
    assert.deepEqual(
      project.items("query", "Order", "customer_id=c1").map((order) => order.cents),
      [1250, 7, 5],
    );
    project.ok("audit");
  },
);

testOnTable("a moved item has its new marker, and leaves no claim behind", async (project) => {
  recreate(project, shop.replace("unique: true", "unique: {within: customer_id}"));
  project.create("Customer", { customer_id: "C1", name: "Ann", email: "a@x" });
  const lower = [
    '["CUSTOMER#{customer_id}", PROFILE]',
    '["CUSTOMER#{customer_id:lower}", PROFILE]',
  ];
  plan(project, [lower]);
  await upAndDown(project, () => project.ok("audit"));

  fs.rmSync(`${project.folder}/migrations`, { recursive: true });
  project.write("monotable.yaml", project.read("old.yaml"));
  plan(project, [[lower[0], `${lower[1]}\n    marked_as: Client`]]);
  project.shell("sed -i '/rebuild_keys/d' migrations/0001*.yaml");
  project.ok("migrate", "up", "--yes");
  assert.equal((await stored(project, customerKey("c1")))._type, "Client");
});

testOnTable("an edit is noticed, but not a new layout", async (project) => {
  fill(project);
  addMigration(project, "1-keys", "rebuild_keys: Order");
  assert.match(project.ok("migrate", "up").stderr, / 0 changed/);
  const meaning = '[{"migration":1,"steps":[{"rebuild_keys":"Order"}]},null,null]';
  const history = await stored(project, bookKey("migrations#history"));
  assert.equal(
    history._applied.L[0].M.checksum.S,
    createHash("sha256").update(meaning).digest("hex"),
  );

  project.write(
    "migrations/1-keys.yaml",
    '\uFEFF# Why\r\nsteps: [{rebuild_keys: "Order"}]\r\nmigration: 1',
  );
  assert.deepEqual(states(project), ["applied"]);
  addMigration(project, "1-keys", "rebuild_keys: Customer");
  assert.match(project.fails(/^/, "migrate", "status").stdout, /"edited"/);
  project.fails(/1-keys was edited after it ran/, "migrate", "up");
  project.ok("migrate", "up", "--accept-edits");
  assert.deepEqual(states(project), ["applied"]);
  fs.rmSync(`${project.folder}/migrations/1-keys.yaml`);
  assert.deepEqual(states(project), ["unknown"]);
});

testOnTable("a faulty file is named before anything runs", (project) => {
  addMigration(project, "1-good", "rebuild_keys: Order");
  addMigration(
    project,
    "2-bad",
    "rebuild_key: Order",
    "add_field: {entity: Order, field: totl}",
    "drop_field: {entity: Order, field: total}",
  );
  project.fails(/2-bad.yaml:3.*'rebuild_keys'[^]*:4.*'total'[^]*:5.*still uses/, "migrate", "up");
  assert.deepEqual(states(project), ["pending", "pending"]);
});

testInFolder("plan never guesses", (project) => {
  project.write("old.yaml", shop);
  const refuses = (message, edit, ...words) => {
    project.write("monotable.yaml", shop.replace(...edit));
    project.fails(message, "migrate", "plan", "old.yaml", ...words);
  };
  const renamed = ["zip:", "postcode:"];
  refuses(/--rename Customer.zip=NEW.*--drop Customer.zip/, renamed);
  refuses(/'Customer.zap' names nothing/, renamed, "--drop", "Customer.zap");
  refuses(/--rename Order=NEW.*--drop Order/, [/\bOrder\b/g, "Sale"]);
  refuses(/Customer.city is new and required/, ["zip:", "city: string\n      zip:"]);
  refuses(/under a new name/, ["project: keys", "project: all"]);
  refuses(/only a new table/, ["[pk, sk]", "[PK, SK]"]);
  assert.ok(!project.files().includes("migrations"));

  project.write("monotable.yaml", shop);
  assert.deepEqual(
    plan(project, [
      ["[open, paid]", "[open, paid, sent]"],
      ["age: optional<int>", "age: optional<decimal>"],
    ]),
    [[]],
  );
  assert.deepEqual(plan(project, [renamed], "--drop", "Customer.zip"), [
    [],
    ["drop_field: {entity: Customer, field: zip}"],
  ]);
});

testInFolder(
  "a second plan from the same schema is refused, and says where to start",
  (project) => {
    plan(project, [["zip: optional<string>", "code: {type: optional<string>, alias: zip}"]]);
    const edited = project.read("monotable.yaml");
    project.write("monotable.yaml", edited.replace("age: optional<int>", "age: optional<string>"));
    const { stderr } = project.fails(/0001-\S+ already starts from/, "migrate", "plan", "old.yaml");
    const { stdout } = project.ok(
      "migrate",
      "plan",
      /migrations\/schemas\/\w+\.yaml/.exec(stderr)[0],
    );
    assert.match(stdout, /steps:\n {2}- convert_field: \{entity: Customer, field: age\}\n\n$/);
  },
);

testInFolder("a plan says how to carry over a value that is no longer allowed", (project) => {
  project.write("old.yaml", shop);
  project.write("monotable.yaml", shop.replace("[open, paid]", "[open, settled]"));
  const { stderr } = project.ok("migrate", "plan", "old.yaml");
  assert.match(
    stderr,
    /^Order\.status no longer allows paid\. .*`values: \{paid: NEW\}`[^\n]*\n.*now allows settled/,
  );
});

testOnTable("a new table starts after the migrations that led to its schema", (project) => {
  plan(project, [["STATUS#", "STATE#"]]);
  addMigration(
    project,
    "0009-double",
    "convert_field: {entity: Customer, field: age, multiply: 2}",
  );
  const createAs = (table, schema) => {
    project.ok("--table", table, "--schema", schema, "table", "create");
    return project.items("--table", table, "migrate", "status").map((one) => one.state);
  };
  assert.deepEqual(createAs("Newer", "monotable.yaml"), ["applied", "applied"]);
  assert.deepEqual(createAs("Older", "old.yaml"), ["pending", "pending"]);
  project.create("Customer", { customer_id: "c1", name: "Ann" });
  assert.deepEqual(createAs("Shop", "monotable.yaml"), ["pending", "pending"]);
});
