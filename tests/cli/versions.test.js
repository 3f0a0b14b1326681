// Schemas of several versions on one table.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dollars, key, old, schemaOf, testOnChange } from "./changes.js";
import { allStored, store, stored } from "./stored.js";

const multiply = "sed -i 's/field: cents, from: dollars/&, multiply: 100/' migrations/0001*";

testOnChange("a unit changes", dollars, schemaOf("id: string, cents: int"), (project) => {
  project.createOld({ id: "1", dollars: 12 });
  project.plan("--rename", "Order.dollars=cents");
  project.shell(multiply);
  project.fails(/schema_outdated/, "update", "Order", "id=1", "--add", "cents=50");
  project.ok("migrate", "up", "--canary", "0.01");
  project.ok("update", "Order", "id=1", "--add", "cents=50");
  project.create("Order", { id: "2", cents: 5 });
  project.fails(/0.1 is not a whole/, ...old, "update", "Order", "id=2", "--set", "dollars=0.001");

  project.ok(...old, "export", "out", "--format", "csv");
  assert.match(project.read("out/Order.csv"), /^1,12.5\b/m);
  project.ok("migrate", "down");
  project.ok(...old, "audit");
  assert.equal(project.items(...old, "get", "Order", "id=2")[0].dollars, 0.05);
});

testOnChange(
  "an alias cannot hide a change of unit",
  dollars,
  schemaOf("id: string, cents: {type: int, alias: dollars}"),
  (project) => {
    project.plan();
    project.shell(multiply);
    project.fails(/remove the alias/, "migrate", "up");
  },
);

testOnChange(
  "a changed default leaves old items as they read",
  schemaOf("id: string, region: {type: string, default: eu}"),
  schemaOf("id: string, region: {type: string, default: us}"),
  async (project) => {
    await store(project, { ...key(1), _type: "Order", id: "1" });
    project.plan();
    project.ok("migrate", "up");
    assert.equal(project.items("get", "Order", "id=1")[0].region, "eu");
    assert.equal(project.create("Order", { id: "2" }).region, "us");
  },
);

testOnChange(
  "members are renamed and converted one by one",
  schemaOf("id: string, lines: list<Line>", {
    types:
      "discount: optional<int>, at: {type: timestamp, format: epoch_seconds}, text: {type: string, format: gzip}",
  }),
  schemaOf("id: string, lines: list<Line>", {
    types:
      "rebate: optional<int>, at: {type: timestamp, format: epoch_millis}, text: {type: string, format: gzip}",
  }),
  (project) => {
    const rest = { at: "2027-01-02T03:04:05.000Z", text: "hello" };
    project.createOld({ id: "1", lines: [{ discount: 15, ...rest }] });
    project.fails(/--rename Order.lines.discount=NEW/, "migrate", "plan", "old.yaml");
    project.plan("--rename", "Order.lines.discount=rebate");
    project.ok("migrate", "up");
    assert.deepEqual(project.items("get", "Order", "id=1")[0].lines, [{ rebate: 15, ...rest }]);
    assert.deepEqual(project.items(...old, "scan")[0].lines, [{ discount: 15, ...rest }]);
  },
);

testOnChange(
  "a value that would not come back is at fault, unless the step is lossy",
  schemaOf("id: string, zip: string, tag: string, data: binary"),
  schemaOf("id: string, zip: int, tag: list<string>, data: string"),
  (project) => {
    project.createOld({ id: "1", zip: "00501", tag: "red", data: btoa("hello") });
    project.plan();
    project.fails(/"00501" would not be kept exactly/, "migrate", "up");
    project.fails(/is unfinished/, "audit", "--repair");
    project.shell("sed -i 's/field: zip/&, lossy: true/' migrations/0001*");
    assert.match(project.ok("migrate", "up", "--yes").stderr, /retire version 1 of Order/);
    const [{ zip, tag, data }] = project.items("scan");
    assert.deepEqual([zip, tag, data], [501, ["red"], "hello"]);
    project.fails(/retired.*schema_outdated/, ...old, "get", "Order", "id=1");
  },
);

testOnChange(
  "a computed field follows what old code writes",
  schemaOf("id: string, price: decimal, count: int, off: optional<int>"),
  schemaOf("id: string, price: decimal, count: int, off: optional<int>, total: decimal"),
  (project) => {
    const total = () => project.items("get", "Order", "id=1")[0].total;
    project.createOld({ id: "1", price: 2.5, count: 4 });
    const faulty = ["--compute", "Order.total=price / 2"];
    project.fails(/at column 7/, "migrate", "plan", "old.yaml", ...faulty);
    project.plan("--compute", "Order.total=price * count - (off ?? 0)");
    project.ok("migrate", "up");
    assert.equal(total(), 10);
    project.ok(...old, "update", "Order", "id=1", "--set", "off=3");
    assert.equal(total(), 7);
  },
);

testOnChange(
  "an entity is renamed, and its unique values stay taken",
  schemaOf("id: string, code: {type: string, unique: true}"),
  schemaOf("id: string, code: {type: string, unique: true}", { name: "Sale" }),
  async (project) => {
    project.createOld({ id: "1", code: "a" });
    project.plan("--rename", "Order=Sale");
    project.ok("migrate", "up", "--canary", "0.01");
    project.fails(/unique_violation/, "create", "Sale", '{"id": "2", "code": "a"}');
    project.ok("migrate", "up", "--yes");
    assert.equal((await stored(project, key(1)))._type, "Sale");
    assert.equal(project.items(...old, "get", "Order", "id=1")[0].code, "a");
    project.ok("audit");
  },
);

testOnChange(
  "an old index is kept until the cleanup, which retires code that needs a dropped field",
  schemaOf("id: string, state: string, fax: optional<string>", {
    more: 'indexes: {gsi1: ["S#{state}", "{id}"]}',
  }),
  schemaOf("id: string, state: string", { more: 'indexes: {gsi2: ["T#{state}", "{id}"]}' }),
  (project) => {
    assert.match(project.plan().stderr, /0002-\S+ retires older versions/);
    project.fails(/needs a yes|without a yes/, "migrate", "up");
    project.create("Order", { id: "1", state: "open" });
    assert.equal(
      project.items(...old, "query", "Order", "--index", "gsi1", "state=open").length,
      1,
    );
    project.ok("audit");
    project.ok("migrate", "up", "--yes");
    project.fails(/schema_outdated/, ...old, "update", "Order", "id=1", "--set", "fax=1");
    project.ok("audit");
  },
);

const follower = "a: {type: string, key_only: true}, b: {type: string, key_only: true}";
testOnChange(
  "key-only fields change sides in the primary key",
  schemaOf(follower, { keys: '"U#{a}", "F#{b}"' }),
  schemaOf(follower, { keys: '"U#{b}", "F#{a}"' }),
  (project) => {
    project.createOld({ a: "ann", b: "bob" });
    project.plan();
    project.ok("migrate", "up", "--canary", "0.01");
    project.fails(/index_not_ready/, "get", "Order", "a=ann", "b=bob");
    project.fails(/schema_outdated/, ...old, "get", "Order", "a=ann", "b=bob");
    project.ok("migrate", "up");
    assert.deepEqual(project.items("scan"), [{ _type: "Order", a: "ann", b: "bob" }]);
  },
);

testOnChange(
  "two pending migrations keep what the newest code wrote",
  schemaOf("id: string"),
  schemaOf("id: string, plan: {type: string, default: free}"),
  (project) => {
    project.plan();
    project.write("second.yaml", project.read("monotable.yaml"));
    const tier = "id: string, tier: {type: string, default: free, alias: plan}";
    project.write("monotable.yaml", schemaOf(tier));
    project.ok("migrate", "plan", "second.yaml");
    project.create("Order", { id: "1", tier: "gold" });
    project.ok("migrate", "up");
    assert.equal(project.items("get", "Order", "id=1")[0].tier, "gold");
  },
);

testOnChange(
  "a fork and a renamed file are refused",
  dollars,
  schemaOf("id: string, dollars: decimal, a: {type: int, default: 1}"),
  (project) => {
    project.plan("--name", "a");
    project.write("b.yaml", schemaOf("id: string, dollars: decimal, b: {type: int, default: 2}"));
    project.ok(
      "--schema",
      "b.yaml",
      "migrate",
      "plan",
      "old.yaml",
      "--migrations",
      "b",
      "--name",
      "b",
    );
    project.shell("cp -r b/. migrations");
    project.fails(/0001-b was planned from another Order.*migrate plan \S+yaml/, "migrate", "up");
    assert.ok(project.items("migrate", "status").every(({ state }) => state === "pending"));

    fs.rmSync(`${project.folder}/migrations/0001-b.yaml`);
    project.ok("migrate", "up");
    project.shell("mv migrations/0001-a.yaml migrations/0002-a.yaml");
    project.fails(/0002-a is the same as 0001-a/, "migrate", "up");
    assert.match(project.ok("migrate", "up", "--accept-edits").stderr, /no migration to run/);
  },
);

testOnChange(
  "merged values stay merged on the way down",
  schemaOf("id: string, state: {type: string, values: [pending, open]}"),
  schemaOf("id: string, state: {type: string, values: [open]}"),
  (project) => {
    project.createOld({ id: "1", state: "open" });
    project.plan();
    project.shell("sed -i 's/field: state/&, values: {pending: open}/' migrations/0001*");
    project.ok("migrate", "up", "--yes");
    project.ok("migrate", "down", "--yes");
    assert.equal(project.items(...old, "scan")[0].state, "open");
  },
);

testOnChange(
  "each version keeps the fields and the revision that only the other has",
  schemaOf("id: string, n: int, fax: optional<string>"),
  schemaOf("id: string, n: int, version: {type: int, role: revision}"),
  (project) => {
    project.plan("--drop", "Order.fax");
    project.fails(/will delete Order.fax/, "migrate", "up");
    project.createOld({ id: "1", n: 1, fax: "123" });
    project.ok("put", "Order", '{"id": "1", "n": 2, "version": 1}');
    assert.equal(project.items(...old, "get", "Order", "id=1")[0].fax, "123");
    project.ok(...old, "update", "Order", "id=1", "--add", "n=1");
    project.fails(/stale_revision/, "put", "Order", '{"id": "1", "n": 9, "version": 2}');
  },
);

testOnChange(
  "old code follows a new time to live",
  dollars,
  schemaOf("id: string, dollars: decimal, ends: {type: optional<timestamp>, role: ttl}"),
  (project) => {
    project.plan();
    project.ok("migrate", "up");
    project.create("Order", { id: "1", dollars: 1, ends: new Date(Date.now() - 3_600_000) });
    assert.deepEqual(project.items(...old, "scan"), []);
    project.ok(...old, "put", "Order", '{"id": "1", "dollars": 2}');
    assert.equal(project.items("get", "Order", "id=1")[0].dollars, 2);
  },
);

const numbered = schemaOf(
  "id: string, n: {type: int, unique: true}, version: {type: int, role: revision}",
);
testOnChange("a change in place frees old values, and old reads", numbered, numbered, (project) => {
  project.create("Order", { id: "1", n: 1 });
  fs.mkdirSync(`${project.folder}/migrations`);
  const step = "convert_field: {entity: Order, field: n, multiply: 10}";
  project.write("migrations/1.yaml", `{migration: 1, steps: [{${step}}]}`);
  project.ok("migrate", "up", "--yes", "--canary", "0.01");
  project.fails(/stale_revision/, "put", "Order", '{"id": "1", "n": 1, "version": 1}');
  project.ok("migrate", "up", "--yes");
  project.create("Order", { id: "2", n: 1 });
  project.fails(/unique_violation/, "create", "Order", '{"id": "3", "n": 10}');
});

testOnChange(
  "a name that comes back is announced, and needs a yes",
  schemaOf("id: string, a: int"),
  schemaOf("id: string, b: int"),
  (project) => {
    project.plan("--rename", "Order.a=b");
    project.ok("migrate", "up");
    project.write("old.yaml", project.read("monotable.yaml"));
    project.write("monotable.yaml", schemaOf("id: string, a: int"));
    assert.match(project.plan("--rename", "Order.b=a").stderr, /shape of version 1 again/);
    project.fails(/shape of version 1 again[^]*--yes/, "migrate", "up");

    project.shell("rm migrations/0002*");
    project.write("monotable.yaml", schemaOf("id: string, b: int, a: optional<int>"));
    assert.match(project.plan().stderr, /retires older versions/);
    project.fails(/retire version 1 of Order[^]*--yes/, "migrate", "up");
  },
);

testOnChange(
  "an item with another table's mark can be taken in",
  dollars,
  dollars,
  async (project) => {
    await store(project, { ...key(1), _type: "Order", id: "1", dollars: 1, _mtv: "v7" });
    project.fails(/marked as of version v7/, "get", "Order", "id=1");
    project.ok("audit", "--repair", "--remove-attribute", "_mtv");
    assert.equal(project.items("get", "Order", "id=1")[0].dollars, 1);
  },
);

const ranked = (field) =>
  schemaOf(`id: string, ${field}`, {
    more: `indexes: {gsi1: [ALL, "{${field.split(":")[0]}:ordered}"]}`,
  });

testOnChange(
  "a cursor is refused once its keys have changed, and not before",
  ranked("dollars: decimal"),
  ranked("cents: int"),
  (project) => {
    for (const n of [1, 2, 3]) project.createOld({ id: `${n}`, dollars: n });
    const byIndex = ["query", "Order", "--index", "gsi1"];
    const cursorOf = (...words) =>
      project.ok(...words, "--limit", "2").stderr.match(/cursor: (\S+)/)[1];
    const [inIndex, inTable] = [cursorOf(...old, ...byIndex), cursorOf(...old, "scan", "Order")];
    project.plan("--rename", "Order.dollars=cents");
    project.shell(multiply);
    project.ok("migrate", "up", "--yes");
    project.fails(/invalid_cursor/, ...byIndex, "--cursor", inIndex);
    assert.equal(project.items("scan", "Order", "--cursor", inTable).length, 1);
    assert.equal(project.items(...byIndex, "--cursor", cursorOf(...byIndex))[0].cents, 300);
  },
);

testOnChange(
  "keys and claims that no migration has filled cannot be read by",
  schemaOf("id: string, code: string"),
  schemaOf("id: string, code: {type: string, unique: true}", {
    more: 'indexes: {gsi1: [ALL, "{id}"]}',
  }),
  (project) => {
    project.createOld({ id: "1", code: "a" });
    project.create("Order", { id: "2", code: "b" });
    project.fails(/index_not_ready/, "query", "Order", "--index", "gsi1");
    project.fails(/index_not_ready/, "get", "Order", "code=a");
    project.plan();
    project.ok("migrate", "up");
    assert.equal(project.items("query", "Order", "--index", "gsi1").length, 2);
    assert.equal(project.items("get", "Order", "code=a")[0].id, "1");
  },
);

const expiring = (attribute) =>
  schemaOf(
    `id: string, code: {type: string, unique: true}, at: {type: timestamp, role: ttl, stored_as: ${attribute}}`,
  ).replace("key: [pk, sk]", `key: [pk, sk], time_to_live: ${attribute}`);

testOnChange("claims follow a time to live", expiring("ends"), expiring("exp"), async (project) => {
  project.createOld({ id: "1", code: "x", at: "2090-01-01T00:00:00Z" });
  project.plan();
  project.ok("migrate", "up", "--yes");
  const items = await allStored(project);
  assert.equal(items.filter((one) => one.exp).length, 2);
  assert.equal(items.filter((one) => one.ends).length, 0);
});

const withImages = (name, keys) =>
  schemaOf("id: string", { name, keys }).replace(
    "key: [pk, sk]",
    "key: [pk, sk], stream: new_image",
  );

testOnChange(
  "a stream tells apart two entities that have had one name",
  withImages("Order", '"O#{id}", O'),
  withImages("Sale", '"O#{id}", O'),
  (project) => {
    project.createOld({ id: "sold" });
    project.plan("--rename", "Order=Sale");
    project.ok("migrate", "up", "--yes");
    project.write("old.yaml", project.read("monotable.yaml"));
    project.shell(`echo '  Order: {key: ["N#{id}", N], fields: {id: string}}' >> monotable.yaml`);
    project.plan();
    project.ok("migrate", "up", "--yes");
    project.create("Order", { id: "new" });
    const idsOf = (entity) =>
      project.items("watch", entity, "--from-start", "--until-idle").map((one) => one.after.id);
    assert.deepEqual(idsOf("Order"), ["new"]);
    assert.deepEqual(idsOf("Sale"), ["sold", "sold"]);
  },
);

const withKeysStream = (keys) =>
  schemaOf("id: string", { keys }).replace("key: [pk, sk]", "key: [pk, sk], stream: keys_only");

testOnChange(
  "a stream of keys has the changes under an earlier key",
  withKeysStream('"O#{id}", O'),
  withKeysStream('"N#{id}", O'),
  (project) => {
    project.createOld({ id: "1" });
    project.plan();
    project.ok("migrate", "up", "--yes");
    const changes = project.items("watch", "--from-start", "--until-idle");
    assert.deepEqual(changes.map((one) => JSON.stringify(one.key).match(/[ON]#1/)[0]).sort(), [
      "N#1",
      "O#1",
      "O#1",
    ]);
  },
);

testOnChange(
  "a change of default leaves stored values as they are",
  schemaOf(
    "id: string, extra: {type: any, default: a}, at: {type: timestamp, default: 2020-01-01}",
  ),
  schemaOf(
    "id: string, extra: {type: any, default: b}, at: {type: timestamp, default: 2021-01-01}",
  ),
  async (project) => {
    const values = {
      extra: { L: [{ S: "admin" }] },
      at: { S: "2020-01-01T00:00:00.123456+02:00" },
    };
    const Key = { pk: { S: "O#1" }, sk: { S: "O" } };
    await project.send("PutItem", { Item: { ...Key, id: { S: "1" }, ...values } });
    project.plan();
    project.ok("migrate", "up", "--yes");
    const { extra, at } = (await project.send("GetItem", { Key })).Item;
    assert.deepEqual({ extra, at }, values);
  },
);

const coded = "id: string, code: {type: string, unique: true}";
const withExpiry = (fields) =>
  schemaOf(fields).replace("key: [pk, sk]", "key: [pk, sk], time_to_live: ends");

testOnChange(
  "old code does not see what has expired by a newer field",
  withExpiry(coded),
  withExpiry(`${coded}, ends: {type: optional<timestamp>, role: ttl}`),
  (project) => {
    project.plan();
    project.ok("migrate", "up", "--yes");
    project.create("Order", { id: "1", code: "x", ends: new Date(Date.now() - 3_600_000) });
    project.fails(/not_found|no such|no item/i, ...old, "get", "Order", "code=x");
    assert.equal(project.ok(...old, "scan", "Order", "--count").stdout.trim(), "0");
  },
);
