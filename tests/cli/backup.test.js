// Backups, restores and copies. What the engine itself holds is the measure.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { refusal, runAside, startProxy } from "./proxy.js";
import { claimKey, store, unstore } from "./stored.js";
import { lines, parseLines, shop, testInFolder, testOnTable, testWith } from "./support.js";

async function contents(project, TableName = "Shop") {
  const items = [];
  let page = {};
  do {
    page = await project.send("Scan", { TableName, ExclusiveStartKey: page.LastEvaluatedKey });
    items.push(...page.Items);
  } while (page.LastEvaluatedKey);
  return items;
}

const inOrder = (items) => items.toSorted((a, b) => (a.pk.S + a.sk.S < b.pk.S + b.sk.S ? -1 : 1));
const named = (name) => ["--table", name];

async function assertSame(project, name) {
  assert.deepEqual(await contents(project, name), await contents(project));
}

function fill(project, count) {
  const rows = Array.from({ length: count }, (_, i) => `c${i},N${i},m${i}@example.com`);
  const file = project.write("customers.csv", ["customer_id,name,email", ...rows].join("\n"));
  project.ok("import", "Customer", file);
}

function migrateTo(project, schema, ...choices) {
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write("monotable.yaml", schema);
  project.ok("migrate", "plan", "old.yaml", ...choices);
}

testOnTable(
  "a backup has every stored item in AWS's layout, and restores them",
  async (project) => {
    fill(project, 3);
    migrateTo(
      project,
      shop.replace("name: string", "title: string"),
      "--rename",
      "Customer.name=title",
    );
    project.ok("migrate", "up", "--yes");
    const odd = {
      pk: { S: "x" },
      sk: { S: "\0" },
      n: { N: "1" + "0".repeat(60) },
      b: { BS: ["AA=="] },
    };
    await project.send("PutItem", { Item: odd });
    project.ok("export", "backup", "--format", "dynamodb-json");

    const [id] = fs.readdirSync(`${project.folder}/backup/AWSDynamoDB`);
    const summary = JSON.parse(project.read(`backup/AWSDynamoDB/${id}/manifest-summary.json`));
    const items = parseLines(project.read(`backup/${summary.manifestFilesS3Key}`)).flatMap(
      (file) => {
        const packed = fs.readFileSync(`${project.folder}/backup/${file.dataFileS3Key}`);
        assert.equal(createHash("md5").update(packed).digest("base64"), file.md5Checksum);
        return parseLines(String(gunzipSync(packed))).map((line) => line.Item);
      },
    );
    assert.deepEqual(inOrder(items), inOrder(await contents(project)));
    assert.equal(summary.itemCount, items.length);
    assert.deepEqual(inOrder(project.items("scan", "--raw")), inOrder(items));

    project.ok(...named("Restored"), "table", "create");
    project.ok(...named("Restored"), "import", "backup");
    await assertSame(project, "Restored");
    project.fails(/not empty/, ...named("Restored"), "import", "backup", "--overwrite");
    const taken = '{"customer_id":"z","title":"Z","email":"m1@example.com"}';
    project.fails(/unique_violation/, ...named("Restored"), "create", "Customer", taken);
  },
);

testOnTable("a restore from before a migration leaves that migration to run", async (project) => {
  fill(project, 2);
  project.ok("export", "backup", "--format", "dynamodb-json");
  migrateTo(
    project,
    shop.replace("zip: optional<string>", "zip: {type: optional<string>, unique: true}"),
  );
  project.ok(...named("Restored"), "table", "create");
  assert.match(project.ok(...named("Restored"), "import", "backup").stderr, /Run `migrate up`/);
  await assertSame(project, "Restored");
  const states = project.items(...named("Restored"), "migrate", "status").map((one) => one.state);
  assert.deepEqual(states, ["pending"]);
});

testOnTable(
  "a copy leaves a dead runner's lease behind, and its migration goes on",
  async (project) => {
    fill(project, 40);
    migrateTo(
      project,
      shop.replace("PROFILE]\n", 'PROFILE]\n    indexes: {gsi1: [NAMES, "{name}"]}\n'),
    );
    let writes = 0;
    const url = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, body, pass) => {
      if (operation === "UpdateItem" && body.Key.pk.S.startsWith("CUSTOMER") && ++writes === 10)
        runner.kill("SIGKILL");
      return writes >= 10 ? refusal("AccessDeniedException") : pass(body);
    });
    const runner = runAside(
      project,
      "--endpoint-url",
      url,
      "migrate",
      "up",
      "--yes",
      "--lease",
      "1",
      "--concurrency",
      "1",
    );
    await runner.ended;
    const isRunners = (item) => /migrations#(lease|segment)/.test(item.pk.S);
    assert.equal((await contents(project)).filter(isRunners).length, 2);

    project.ok(...named("Copy"), "table", "create");
    assert.match(project.ok("copy", "--to-table", "Copy").stderr, /Run `migrate up`/);
    assert.deepEqual(
      await contents(project, "Copy"),
      (await contents(project)).filter((item) => !isRunners(item)),
    );
    project.ok(...named("Copy"), "migrate", "up", "--yes");
    project.ok(...named("Copy"), "audit");
  },
);

testOnTable("a backup fails if a migration runs while it is taken", async (project) => {
  fill(project, 2);
  migrateTo(
    project,
    shop.replace("age: optional<int>", "age: optional<int>\n      rank: {type: int, default: 1}"),
  );
  const url = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, body, pass) => {
    if (operation === "Scan") project.ok("migrate", "up", "--yes");
    return pass(body);
  });
  const { status, stderr } = await runAside(
    project,
    "--endpoint-url",
    url,
    "export",
    "backup",
    "--format",
    "dynamodb-json",
  ).ended;
  assert.equal(status, 1);
  assert.match(stderr, /a migration ran/);
  assert.ok(!project.files().some((name) => name.includes("backup")));
});

testOnTable("a copy that is cut off goes on, and ends as the source now is", async (project) => {
  fill(project, 300);
  project.ok(...named("Copy"), "table", "create");
  project.ok(...named("Other"), "table", "create");
  project.items(...named("Other"), "create", "Customer", '{"customer_id":"o","name":"O"}');
  let written = 0;
  let limit = 450;
  const url = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, body, pass) => {
    if (operation === "BatchWriteItem") written += body.RequestItems.Copy.length;
    return written > limit ? refusal("AccessDeniedException") : pass(body);
  });
  const copy = () =>
    runAside(
      project,
      "copy",
      "--to-table",
      "Copy",
      "--to-endpoint-url",
      url,
      "--segments",
      "2",
      "--capacity",
      "200",
    ).ended;
  const began = performance.now();
  assert.match((await copy()).stderr, /is not whole yet/);
  assert.ok(performance.now() - began > 1500);
  assert.match(
    project.fails(/unsettled/, ...named("Copy"), "audit").stdout,
    /restore or copy was not finished/,
  );
  project.fails(
    /unfinished restore of another source/,
    ...named("Other"),
    "copy",
    "--to-table",
    "Copy",
  );
  project.fails(/not finished/, ...named("Copy"), "export", "half", "--format", "dynamodb-json");
  project.fails(/items are missing/, ...named("Copy"), "export", "rows");
  project.shell("mkdir keys");
  project.write("keys/0001-keys.yaml", "{migration: 1, steps: [{rebuild_keys: Order}]}");
  project.fails(/items are missing/, ...named("Copy"), "migrate", "up", "--migrations", "keys");

  // The source goes on changing, in items that have been copied.
  const [changed, erased] = (await contents(project, "Copy"))
    .filter((item) => item.name)
    .map((item) => `customer_id=${item.customer_id.S}`);
  project.ok("update", "Customer", changed, "--set", "name=Changed");
  project.ok("delete", "Customer", erased);

  [written, limit] = [0, Infinity];
  const goOn = (...more) =>
    runAside(project, "copy", "--to-table", "Copy", "--to-endpoint-url", url, ...more).ended;
  assert.match((await goOn()).stderr, /[12] stored items? that the source does not have/);
  const again = await goOn("--yes");
  assert.equal(again.status, 0, again.stderr);
  assert.ok(written < 450, `${written} were written again`);
  await assertSame(project, "Copy");
});

testOnTable("a restore that goes on writes again what was deleted meanwhile", async (project) => {
  fill(project, 150);
  project.ok("export", "backup", "--format", "dynamodb-json");
  project.ok(...named("Copy"), "table", "create");
  project.fails(/need an entity/, ...named("Copy"), "import", "backup", "--ignore-column", "name");
  let written = 0;
  const url = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, body, pass) => {
    if (operation === "BatchWriteItem") written += body.RequestItems.Copy.length;
    return written > 280 ? refusal("AccessDeniedException") : pass(body);
  });
  await runAside(
    project,
    ...named("Copy"),
    "--endpoint-url",
    url,
    "import",
    "backup",
    "--capacity",
    "100",
  ).ended;
  const { pk, sk } = (await contents(project, "Copy")).find((item) => item.name);
  await project.send("DeleteItem", { TableName: "Copy", Key: { pk, sk } });
  assert.match(project.ok(...named("Copy"), "import", "backup").stderr, /Going on/);
  await assertSame(project, "Copy");
});

testOnTable("drift exits 1, and a repair mends it", async (project) => {
  fill(project, 2);
  await unstore(project, claimKey("m0@example.com"));
  await store(project, { pk: "foreign", sk: "item" });
  const local = ["--local", "copy.db"];
  project.ok(...local, "table", "create");
  assert.match(project.fails(/drifted/, "copy", "--to-local", "copy.db").stdout, /missing_claim/);
  project.ok(...local, "audit", "--repair", "--delete", "no_entity", "--yes");
  project.ok(...local, "get", "Customer", "email=m0@example.com");
});

testOnTable("a restore refuses a damaged backup, and a table with another key", async (project) => {
  fill(project, 2);
  project.ok("export", "backup", "--format", "dynamodb-json");
  const narrow = [
    "--schema",
    project.write("narrow.yaml", "monotable: 1\ntable: {name: Narrow, key: [pk]}\n"),
  ];
  project.ok(...narrow, "table", "create");
  project.fails(/another key/, "copy", "--to-table", "Narrow");
  project.fails(/another key/, ...named("Narrow"), "import", "backup");
  project.fails(/name the destination/, "copy");
  project.shell("f=$(ls backup/*/*/data/*); zcat $f | head -n -1 | gzip > cut; mv cut $f");
  project.ok(...named("Restored"), "table", "create");
  const before = await contents(project, "Restored");
  project.fails(/nothing was written.*manifest says/, ...named("Restored"), "import", "backup");
  assert.deepEqual(await contents(project, "Restored"), before);
});

const saas = `monotable: 1
table: {name: Shop, key: [pk, sk], tenant: org}
entities:
  User:
    key: ["ORG#{org}", "USER#{id}"]
    fields: {org: string, id: string, email: {type: string, unique: {within: [org]}}, notes: {type: int, count: Note.user}}
  Note:
    key: ["ORG#{org}", "USER#{user}#NOTE#{id}"]
    links: {user: {to: User, by: [org, user], on_delete: cascade}}
    fields: {org: string, user: string, id: string}
`;

testWith(saas, "a tenant's backup from before a migration is restored", (project) => {
  project.create("User", { org: "acme", id: "u", email: "a@b" });
  project.ok("--tenant", "acme", "export", "backup", "--format", "dynamodb-json");
  migrateTo(project, saas.replace("email:", "mail:"), "--rename", "User.email=mail");
  project.ok(...named("Copy"), "table", "create");
  project.ok(...named("Copy"), "import", "backup");
  project.ok(...named("Copy"), "migrate", "up", "--yes");
  assert.equal(project.items(...named("Copy"), "scan", "User")[0].mail, "a@b");
});

testWith(saas, "a tenant's restore fails if a migration runs meanwhile", async (project) => {
  for (const org of ["acme", "other"]) project.create("User", { org, id: "u", email: "a@b" });
  const acme = ["--tenant", "acme"];
  project.ok("export", "all", "--format", "dynamodb-json");
  project.ok(...acme, "erase-tenant", "--yes");
  project.shell("mkdir migrations");
  project.write("migrations/0001-purge.yaml", "{migration: 1, steps: [{delete: {entity: Note}}]}");
  const url = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, body, pass) => {
    if (operation === "BatchWriteItem") project.ok("migrate", "up", "--yes");
    return pass(body);
  });
  const restore = [...acme, "import", "all"];
  const { status, stderr } = await runAside(project, "--endpoint-url", url, ...restore).ended;
  assert.equal(status, 1);
  assert.match(stderr, /a migration has run on the destination/);
  project.fails(/erase-tenant/, ...restore);
  project.ok(...acme, "erase-tenant", "--yes");
  project.ok("audit");
});

testWith(saas, "a repair releases the claim of a parent that was erased", async (project) => {
  project.create("User", { org: "acme", id: "u", email: "a@b" });
  project.create("Note", { org: "acme", user: "u", id: "n" });
  const claim = (await contents(project)).find((item) => item.pk.S.includes("unique#"));
  let transactions = 0;
  const url = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, body, pass) =>
    operation === "TransactWriteItems" && ++transactions > 1
      ? refusal("AccessDeniedException")
      : pass(body),
  );
  await runAside(project, "--endpoint-url", url, "delete", "User", "org=acme", "id=u").ended;
  assert.equal(project.items("scan", "Note").length, 1);
  await project.send("PutItem", { TableName: "Shop", Item: claim });
  project.ok("audit", "--repair");
  project.create("User", { org: "acme", id: "v", email: "a@b" });
});

testInFolder("one tenant is restored among others, and copied alone", async (project) => {
  project.write("monotable.yaml", saas);
  await project.startEngine();
  for (const org of ["acme", "acme2"]) {
    project.create("User", { org, id: "u", email: "a@b" });
    project.create("Note", { org, user: "u", id: "n" });
  }
  const before = await contents(project);
  const acme = ["--tenant", "acme"];
  project.ok("export", "all", "--format", "dynamodb-json");
  project.ok(...acme, "export", "one", "--format", "dynamodb-json");
  assert.doesNotMatch(project.shell("zcat one/*/*/data/*").stdout, /acme2/);
  project.fails(/has items of this tenant/, "import", "one");
  project.fails(/only the tenant acme/, "--tenant", "acme2", "import", "one");
  project.fails(/no item of the tenant/, "--tenant", "acne", "import", "all");
  for (const words of [
    ["import", "one"],
    [...acme, "import", "all"],
  ]) {
    project.ok(...acme, "erase-tenant", "--yes");
    project.ok(...words);
    assert.deepEqual(await contents(project), before);
  }

  project.ok(...named("Acme"), "table", "create");
  project.ok(...acme, "copy", "--to-table", "Acme");
  assert.deepEqual(
    await contents(project, "Acme"),
    before.filter((item) => !item.pk.S.includes("acme2")),
  );

  migrateTo(
    project,
    saas.replace(
      "user: string, id: string",
      "user: string, id: string, rank: {type: int, default: 1}",
    ),
  );
  project.ok("migrate", "up", "--yes");
  project.ok(...acme, "erase-tenant", "--yes");
  project.fails(/other versions of the schema/, "import", "one");
});

testOnTable(
  "--raw shows items as they are stored, even those that do not decode",
  async (project) => {
    fill(project, 1);
    await store(project, { pk: "CUSTOMER#c0", sk: "ORDER#o", _type: "Order", total: "many" });
    const [order, customer] = inOrder(await contents(project)).filter((item) => item._type);
    assert.deepEqual(project.items("get", "Order", "customer_id=c0", "order_id=o", "--raw"), [
      order,
    ]);
    assert.deepEqual(project.items("get", "Customer", "email=m0@example.com", "--raw"), [customer]);
    assert.deepEqual(project.items("query", "account", "customer_id=c0", "--raw"), [
      order,
      customer,
    ]);
    assert.equal(
      lines(project.ok("scan", "Customer", "--raw", "--where", 'name == "N0"').stdout).length,
      1,
    );
    project.fails(/no item at/, "get", "Customer", "customer_id=x", "--raw");
  },
);
