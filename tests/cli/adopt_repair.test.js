// What `adopt` gives must be safe to repair by.
import assert from "node:assert/strict";
import { parse, stringify } from "yaml";
import { testOnChange } from "./changes.js";
import { allStored, claimKey, removeRecord, store, unstore } from "./stored.js";
import { testInFolder, testOnTable } from "./support.js";

function adoptLive(project) {
  const { stdout, stderr } = project.ok("adopt");
  project.write("monotable.yaml", stdout);
  return stderr;
}

function confirmAll(project) {
  const schema = parse(project.read("monotable.yaml"));
  for (const entity of Object.values(schema.entities)) delete entity.inferred;
  project.write("monotable.yaml", stringify(schema));
}

testOnTable("a repair leaves inferred keys alone until they are confirmed", async (project) => {
  const key = (n) => ({ pk: `PAYMENT#p${n}`, sk: "PAYMENT", _type: "Payment" });
  const indexed = (n) => ({ gsi1pk: `PURSE#w${n}`, gsi1sk: "PAYMENT" });
  for (let n = 0; n < 20; n++) await store(project, { ...key(n), purse: `w${n}`, ...indexed(n) });
  const whole = await allStored(project);
  await store(project, { ...key(0), purse: "w0" });
  await store(project, { ...key(1), purse: "w1", ...indexed(99) });
  const before = await allStored(project);
  assert.match(adoptLive(project), /leaves alone the keys/);
  const { stdout } = project.fails(/0 repaired[^]*3 of these remain/, "audit", "--repair");
  assert.match(stdout, /lists gsi1pk as inferred","repairable":false/);
  assert.deepEqual(await allStored(project), before);
  project.shell("mkdir migrations");
  project.write("migrations/0001-keys.yaml", "{migration: 1, steps: [{rebuild_keys: Payment}]}");
  project.fails(/gsi1pk[^]*`inferred`[^]*--yes/, "migrate", "up");
  project.shell("rm -r migrations");
  assert.deepEqual(await allStored(project), before);
  confirmAll(project);
  project.ok("audit", "--repair");
  assert.deepEqual(await allStored(project), whole);
});

testOnTable("a repair leaves the claims of an inferred unique field alone", async (project) => {
  await removeRecord(project);
  for (const id of "123") project.create("Customer", { customer_id: id, name: "A", email: id });
  adoptLive(project);
  await unstore(project, claimKey("1"));
  await unstore(project, { pk: "CUSTOMER#2", sk: "PROFILE" });
  const before = await allStored(project);
  project.fails(/1 missing_claim\s+1 stray_claim/, "audit", "--repair");
  assert.deepEqual(await allStored(project), before);
  confirmAll(project);
  assert.match(project.ok("audit", "--repair").stderr, /2 repaired/);
});

testOnTable(
  "what all sampled items happen to share is no marker and no key part",
  async (project) => {
    for (let n = 0; n < 12; n++) {
      const fields = {
        cart: `c${n}`,
        status: "carted",
        quantity: 1,
        owner: `u${n}`,
        author: `u${n}`,
      };
      const keys = { pk: `CART#c${n}`, sk: "LINE#1", gsi1pk: `USER#u${n}`, gsi1sk: "CART" };
      await store(project, { ...keys, ...fields });
    }
    assert.match(adoptLive(project), /gsi1pk .* hold author, but owner fits/);
    const [entity] = Object.values(parse(project.read("monotable.yaml")).entities);
    assert.ok("status" in entity.fields);
    assert.doesNotMatch(entity.key[1], /quantity/);
  },
);

const versioned = `monotable: 1
table: {name: Shop, key: [pk, sk], indexes: {gsi1: {key: [gsi1pk, gsi1sk]}}}
entities:
  User:
    key: ["crm#{id}", user]
    indexes: {gsi1: ["crm#{team}", user_2]}
    constants: {version: "2"}
    fields: {id: string, team: string}
`;
const userOf = (service, version) => ({
  ...{ pk: `${service}#1`, sk: "user", gsi1pk: `${service}#a`, gsi1sk: `user_${version}` },
  ...{ _type: "User", version, id: "1", team: "a" },
});

testOnTable("a repair leaves another service's entity of the same name alone", async (project) => {
  project.write("monotable.yaml", versioned);
  await store(project, userOf("billing", "2"));
  const before = await allStored(project);
  project.fails(/stale_key/, "audit", "--repair");
  assert.deepEqual(await allStored(project), before);
});

testOnTable("an older version is exported as it is, and updated whole", async (project) => {
  project.write("monotable.yaml", versioned);
  await store(project, userOf("crm", "1"));
  project.ok("export", "out");
  assert.match(project.read("out/_unmatched.jsonl"), /another version.*user_1/);
  project.ok("update", "User", "id=1", "--set", "team=b");
  const updated = await allStored(project);
  await store(project, { ...userOf("crm", "2"), team: "b", gsi1pk: "crm#b" });
  assert.deepEqual(updated, await allStored(project));
});

testInFolder("a default cannot put an item back in an index", (project) => {
  const adopted = (model) =>
    parse(project.ok("adopt", project.write("in.json", JSON.stringify(model))).stdout).entities.Job;
  const oneTable = {
    indexes: { primary: { hash: "pk" }, gs1: { hash: "queue" } },
    models: {
      Job: {
        pk: { type: "string", value: "job#${id}" },
        queue: { type: "string", value: "q#${state}" },
        id: { type: "string", required: true },
        state: { type: "string", default: "waiting" },
      },
    },
  };
  assert.deepEqual(adopted(oneTable).inferred, ["queue"]);

  const key = (name) => ({ partitionKey: { name, type: "string" } });
  const putDefault = { defaulterId: "value", value: "waiting" };
  const toolbox = {
    entityName: "Job",
    table: { ...key("pk"), indexes: { gs1: { type: "global", ...key("queue") } } },
    schema: {
      attributes: {
        pk: { type: "string", key: true },
        queue: { type: "string", required: "never", putDefault },
      },
    },
  };
  assert.equal(adopted(toolbox).fields.queue, "optional<string>");
});

testInFolder("a value that one item shows is not frozen into a key", (project) => {
  const keys = (...names) => {
    const [PartitionKey, SortKey] = names.map((name) => ({
      AttributeName: name,
      AttributeType: "S",
    }));
    return { PartitionKey, SortKey };
  };
  const adoptOne = (fields) => {
    const item = Object.entries({ PK: "PAYMENT#1", SK: "PAYMENT", ...fields });
    const table = {
      TableName: "Ledger",
      KeyAttributes: keys("PK", "SK"),
      GlobalSecondaryIndexes: [{ IndexName: "GSI1", KeyAttributes: keys("GSI1PK") }],
      TableData: [Object.fromEntries(item.map(([name, S]) => [name, { S }]))],
    };
    return project.ok("adopt", project.write("in.json", JSON.stringify({ DataModel: [table] })));
  };
  for (const [fields, template] of [
    [{ GSI1PK: "W1", purse: "W1" }, /^{purse:raw}$/],
    [{ GSI1PK: "US#OPEN", land: "US" }, /^{land:raw}#OPEN$/],
    [{ GSI1PK: "USER17", user: "17" }, /^USER{user:raw}$/],
    [{ GSI1PK: "W7#OPEN" }, /^{\w+:raw}#OPEN$/],
    [{ GSI1PK: "ORG#acme#OPEN" }, /^ORG#{\w+:raw}#OPEN$/],
  ]) {
    const [entity] = Object.values(parse(adoptOne(fields).stdout).entities);
    assert.match(entity.indexes.GSI1[0], template);
  }
  assert.match(adoptOne({ GSI1PK: "OPEN" }).stderr, /always "OPEN", which rests on 1 item\./);
});

for (const [ends, note] of [
  [1_000_000_000_000, /holds milliseconds .*DynamoDB ignores/],
  ["2001-02-03T04:05:06Z", /holds text .*DynamoDB ignores/],
  ["never", /holds text .*DynamoDB ignores/],
]) {
  testOnTable(`a time to live of ${ends} is read, named and kept`, async (project) => {
    const TimeToLiveSpecification = { AttributeName: "ends", Enabled: true };
    await project.send("UpdateTimeToLive", { TimeToLiveSpecification });
    const item = (n) => ({ pk: `VISIT#v${n}`, sk: "VISIT", _type: "Visit", who: `u${n}`, ends });
    const indexed = (n) => ({ ...item(n), gsi1pk: `USER#u${n}`, gsi1sk: "VISIT" });
    for (const one of [item(0), indexed(1), indexed(2), indexed(3)]) await store(project, one);
    assert.match(adoptLive(project), note);
    assert.equal(project.items("scan").length, 4);
    confirmAll(project);
    assert.match(project.ok("audit", "--repair").stderr, /1 repaired/);
    assert.deepEqual(await allStored(project), [0, 1, 2, 3].map(indexed));
  });
}

testInFolder("optional parts and inferred names are checked", (project) => {
  const refuses = (message, lines) => {
    const schema = `monotable: 1
table: {name: Shop, key: [pk], indexes: {one: {key: [gpk, gsk]}}}
entities:
  Tool:
    key: ["T#{id}"]
    fields: {id: string, a: optional<string>, b: optional<string>}
    ${lines}`;
    project.fails(message, "--schema", project.write("bad.yaml", schema), "generate", "cpp");
  };
  refuses(/every part/, 'indexes: {one: [X, "A#{a:optional}#{b}"]}');
  refuses(/starts with text/, 'indexes: {one: [X, "{a:optional}"]}');
  refuses(/an optional field/, 'indexes: {one: [X, "A#{id:optional}"]}');
  refuses(/with a condition/, 'indexes: {one: {key: [X, "A#{a:optional}"], when: "b = a"}}');
  refuses(/varying width/, 'indexes: {one: ["{a:raw}{b:raw}", X]}');
  refuses(/did you mean 'gpk'/, "indexes: {one: [X, Y]}\n    inferred: [gpks]");
});

for (const [format, decimals] of [
  ["micros", "123456"],
  ["nanos", "123456789"],
]) {
  testOnTable(`times with ${decimals.length} decimals keep them all`, async (project) => {
    const at = (n) => `2024-05-0${n}T07:08:09.${decimals}Z`;
    const keyed = (n) => ({ pk: `EVENT#e${n}`, sk: `AT#${at(n)}`, _type: "Event" });
    const item = (n) => ({ ...keyed(n), seen: at(n + 1), gsi1pk: "SEEN", gsi1sk: at(n + 1) });
    for (const n of [1, 2, 3]) await store(project, item(n));
    assert.match(adoptLive(project), /explains 3 of 3/);
    const { seen, time } = parse(project.read("monotable.yaml")).entities.Event.fields;
    assert.deepEqual([seen.format, time.format], [format, format]);
    await store(project, { ...keyed(4), seen: at(5) });
    confirmAll(project);
    project.ok("audit", "--repair");
    assert.deepEqual(await allStored(project), [1, 2, 3, 4].map(item));
  });
}

testInFolder("a OneTable key that holds an encrypted field is not for a repair", (project) => {
  const text = (more) => ({ type: "string", ...more });
  const User = {
    pk: text({ value: "${id}" }),
    g: text({ value: "${email}" }),
    id: text(),
    email: text({ crypt: true }),
  };
  const schema = { indexes: { primary: { hash: "pk" }, gs1: { hash: "g" } }, models: { User } };
  const { stdout } = project.ok("adopt", project.write("in.json", JSON.stringify(schema)));
  assert.deepEqual(parse(stdout).entities.User.inferred, ["g"]);
});

const tasksOf = (sort) => [
  {
    model: { service: "my", entity: "Task", version: "2" },
    attributes: { id: { type: "string" }, done: { type: "boolean", required: true } },
    indexes: {
      byId: { pk: { field: "pk", composite: ["id"] }, sk: { field: "sk", composite: [] } },
      byState: {
        index: "gsi1",
        pk: { field: "g", composite: ["id"] },
        sk: { field: "h", ...sort },
      },
    },
  },
];

function adoptTasks(project, sort) {
  const model = project.write("model.json", JSON.stringify(tasksOf(sort)));
  project.write("monotable.yaml", project.ok("adopt", model, "--table", "Shop").stdout);
  return parse(project.read("monotable.yaml"));
}

testInFolder("a migration leaves other versions' and services' items alone", async (project) => {
  const schema = adoptTasks(project, { composite: ["done"] });
  await project.startEngine();
  const task = { id: "a", __edb_e__: "Task", g: "theirs", h: "theirs" };
  await store(project, { ...task, pk: "$my#id_a", sk: "$task_1", __edb_v__: "1" });
  await store(project, { ...task, pk: "$my#id_b", sk: "$task_2", __edb_v__: "1" });
  await store(project, { ...task, pk: "$other#id_a", sk: "$task_2", __edb_v__: "2" });
  const tasks = async () => (await allStored(project)).filter((one) => one.__edb_e__);
  const before = await tasks();
  assert.equal(before.length, 3);
  project.ok("delete-all", "Task", "--scan", "--yes");
  project.write("old.yaml", project.read("monotable.yaml"));
  schema.entities.Task.fields.rank = { type: "int", default: 1 };
  project.write("monotable.yaml", stringify(schema));
  project.ok("migrate", "plan", "old.yaml");
  project.ok("migrate", "up", "--yes");
  project.fails(/other_version/, "audit", "--repair");
  assert.deepEqual(await tasks(), before);
});

testInFolder("a value that another library writes is not multiplied in place", async (project) => {
  const schema = adoptTasks(project, { composite: ["done"] });
  schema.entities.Task.fields.cost = "optional<int>";
  project.write("monotable.yaml", stringify(schema));
  await project.startEngine();
  project.shell("mkdir migrations");
  const step = "{convert_field: {entity: Task, field: cost, multiply: 100}}";
  project.write("migrations/0001-cents.yaml", `{migration: 1, steps: [${step}]}`);
  project.fails(/give the field a new attribute/, "migrate", "up", "--yes");

  const mapping = (values) => `{convert_field: {entity: Task, field: cost, values: ${values}}}`;
  const steps = [mapping("{1: 2}"), mapping("{3: 1}")];
  project.write("migrations/0001-cents.yaml", `{migration: 1, steps: [${steps}]}`);
  project.fails(/give the field a new attribute/, "migrate", "up", "--yes");

  project.write("migrations/0001-cents.yaml", `{migration: 1, steps: [${mapping("{1: 2}")}]}`);
  project.fails(/Task.cost in every item that another library puts/, "migrate", "up");
});

const sharedTasks = (field) => `{monotable: 1,
  table: {name: Shop, key: [pk, sk], indexes: {gsi1: {key: [g]}}},
  entities: {Task: {key: ["t#{id:raw}", t], indexes: {gsi1: ["by#{id}"]}, inferred: [g],
                    fields: {id: string, note: optional<string>, ${field}: optional<int>}}}}`;

testOnChange(
  "a new key in another library's layout asks",
  sharedTasks("x"),
  sharedTasks("x").replace(", t]", ", task]"),
  (project) => {
    project.plan();
    project.fails(/keys or the type marker of Task/, "migrate", "up");
  },
);

testOnChange(
  "converting an item leaves its inferred keys as they are",
  sharedTasks("x"),
  sharedTasks("y"),
  async (project) => {
    project.plan("--rename", "Task.x=y");
    project.fails(/miss any update that another library makes/, "migrate", "up");
    project.ok("migrate", "up", "--yes");
    for (const [id, more] of Object.entries({ 1: {}, 2: {}, 3: { g: "own" } }))
      await store(project, { pk: `t#${id}`, sk: "t", _type: "Task", id, x: 5, ...more });
    project.ok("update", "Task", "id=1", "--set", "note=hi");
    project.fails(/2 repaired/, "audit", "--repair");
    const tasks = (await allStored(project)).filter((item) => item._type === "Task");
    assert.deepEqual(
      tasks.map(({ g, y }) => [g, y]),
      [
        [undefined, 5],
        [undefined, 5],
        ["own", 5],
      ],
    );
  },
);

testInFolder("a key that cannot be carried over becomes a field", (project) => {
  const { fields } = adoptTasks(project, { composite: ["done"], casing: "upper" }).entities.Task;
  assert.equal(fields.h, "optional<string>");
});

testOnTable("ids in capitals are not taken for a mapping of case", async (project) => {
  for (let n = 0; n < 20; n++) {
    const marks = { __edb_e__: "Product", __edb_v__: "1" };
    await store(project, { pk: `PRODUCT#SKU${n}`, sk: "META", id: `SKU${n}`, ...marks });
  }
  adoptLive(project);
  assert.match(project.read("monotable.yaml"), /PRODUCT#\{id:raw\}/);
});

testOnTable("a key that fits every item wins over one that fits most", async (project) => {
  for (let n = 0; n < 30; n++)
    await store(project, { pk: `U#${n}`, sk: "P", id: `${n}`, owner: `U#${n === 5 ? 6 : n}` });
  assert.match(project.ok("adopt").stdout, /U#\{id/);
});

testInFolder("what OneTable stores otherwise is named", (project) => {
  const User = {
    pk: { type: "string", value: "u#${id}" },
    id: { type: "string", required: true },
    n: { type: "number" },
    twin: { type: "number", value: "${n}" },
    team: { type: "string" },
    email: { type: "string", unique: true, scope: "${team}" },
  };
  const model = { indexes: { primary: { hash: "pk" } }, models: { User } };
  const { stdout, stderr } = project.ok("adopt", project.write("in.json", JSON.stringify(model)));
  assert.match(stderr, /the value of User.twin/);
  assert.match(stderr, /uniqueness where team is absent/);
  assert.equal(parse(stdout).entities.User.attributes, undefined);
});

testInFolder("a filter finds what another library writes after a rename", async (project) => {
  const schema = (field) => `{monotable: 1, table: {name: Shop, key: [pk, sk]},
    entities: {User: {key: ["u#{id:raw}", u], fields: {id: string, ${field}: string}}}}`;
  project.write("monotable.yaml", schema("name"));
  await project.startEngine();
  project.write("old.yaml", schema("name"));
  project.write("monotable.yaml", schema("title"));
  project.ok("migrate", "plan", "old.yaml", "--rename", "User.name=title");
  project.ok("migrate", "up", "--yes");
  await store(project, { pk: "u#1", sk: "u", _type: "User", id: "1", name: "x" });
  assert.equal(project.items("scan", "User", "--where", 'title == "x"').length, 1);
});
