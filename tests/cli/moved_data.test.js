// Exports, raw items and repairs, where they meet migrations, claims and relationships.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { migrateTo } from "./changes.js";
import { refusal, runAside, startProxy } from "./proxy.js";
import { customerKey, store, stored } from "./stored.js";
import { lines, shop, testOnTable, testWith } from "./support.js";

const other = ["--table", "Other"];
const order = (id, total) => ({ customer_id: "c1", order_id: id, total });

function multiplyTotals(project) {
  fs.mkdirSync(`${project.folder}/migrations`);
  const step = "{convert_field: {entity: Order, field: total, multiply: 100}}";
  project.write("migrations/0001-cents.yaml", `{migration: 1, steps: [${step}]}`);
}

testOnTable("an export that has lost rows is imported only after a yes", (project) => {
  for (const id of ["a", "b", "c"]) project.create("Order", order(id, 1));
  project.ok("export", "rows");
  project.ok(...other, "table", "create");
  project.write("rows/Order.jsonl", lines(project.read("rows/Order.jsonl"))[0]);
  project.fails(/only 1 of the 3 rows of Order/, ...other, "import", "rows");
  assert.deepEqual(project.items(...other, "scan"), []);
  project.ok(...other, "import", "rows", "--yes");
  fs.rmSync(`${project.folder}/rows/Order.jsonl`);
  project.fails(/only 0 of the 3 rows of Order/, ...other, "import", "rows");
  project.ok(...other, "import", "Customer", "rows");
  fs.rmSync(`${project.folder}/rows/export.json`);
  project.fails(/has lost its export.json/, ...other, "import", "rows");
});

testOnTable("values from across a change of unit are never taken in silence", (project) => {
  project.create("Order", order("a", 5));
  for (const name of ["before", "before.sqlite"]) project.ok("export", name);
  multiplyTotals(project);
  project.ok("migrate", "up", "--yes");
  project.ok(...other, "table", "create");
  for (const name of ["before", "before.sqlite"])
    project.fails(/been through 0001-cents/, ...other, "import", name);
  for (const name of ["after", "after.sqlite"]) {
    project.ok("export", name);
    project.ok(...other, "import", name);
  }

  // The other table began after the migration, so its items have no mark.
  project.ok(...other, "create", "Order", JSON.stringify(order("b", 900)));
  const raw = project.ok(...other, "get", "Order", "customer_id=c1", "order_id=b", "--raw").stdout;
  project.fails(/Are these items from this table/, "import", project.write("raw.json", raw));

  project.ok("migrate", "down", "--yes");
  project.fails(/been through 0001-cents/, "import", "after", "--overwrite");
});

testOnTable("an export from a backup follows the backup's schema record", (project) => {
  for (let n = 0; n < 12; n++) project.create("Order", order(`o${n}`, 5));
  multiplyTotals(project);
  project.ok("migrate", "up", "--yes", "--canary", "50");
  project.ok("export", "backup", "--format", "dynamodb-json");
  project.ok("export", "rows", "--source", "backup");
  assert.deepEqual(
    lines(project.read("rows/Order.jsonl")).map((line) => JSON.parse(line).total),
    Array(12).fill(500),
  );
});

testOnTable("an export from amid a deletion is imported only after a yes", (project) => {
  for (let n = 0; n < 12; n++) project.create("Order", order(`o${n}`, 5));
  fs.mkdirSync(`${project.folder}/migrations`);
  const step = "{delete: {entity: Order, where: total < 9}}";
  project.write("migrations/0001-small.yaml", `{migration: 1, steps: [${step}]}`);
  project.ok("migrate", "up", "--yes", "--canary", "50");
  project.ok("export", "rows");
  project.ok(...other, "table", "create");
  project.fails(/0001-small was unfinished/, ...other, "import", "rows");
  assert.deepEqual(project.items(...other, "scan"), []);
});

testOnTable("unmatched items from before a migration are imported only after a yes", (project) => {
  project.create("Order", order("o1", 5));
  const narrow = project.read("monotable.yaml").replace(/^ {2}Order:[^]*/m, "");
  project.ok("--schema", project.write("narrow.yaml", narrow), "export", "rows");
  fs.mkdirSync(`${project.folder}/migrations`);
  const step = "{delete: {entity: Order, where: total < 9}}";
  project.write("migrations/0001-small.yaml", `{migration: 1, steps: [${step}]}`);
  project.ok(...other, "table", "create");
  project.fails(/items in _unmatched/, ...other, "import", "rows");
});

testOnTable("an export from under an edited migration is imported only after a yes", (project) => {
  project.create("Order", order("o1", 5));
  multiplyTotals(project);
  project.ok("migrate", "up", "--yes");
  project.ok("export", "rows");
  project.ok("migrate", "down", "--yes");
  project.shell("sed -i s/100/1000/ migrations/0001-cents.yaml");
  project.ok("migrate", "up", "--yes");
  project.fails(/0001-cents as it is now/, "import", "rows", "--overwrite");
  project.shell("gzip rows/Order.jsonl");
  project.fails(/0001-cents as it is now/, "import", "Order", "rows/Order.jsonl.gz", "--overwrite");
});

testOnTable("whole items that lack their claims make an import fail", (project) => {
  project.create("Customer", { customer_id: "c1", name: "Ann", email: "ann@example.com" });
  const raw = project.write("raw.json", project.ok("scan", "Customer", "--raw").stdout);
  project.ok(...other, "table", "create");
  assert.match(project.fails(/audit --repair/, ...other, "import", raw).stdout, /missing_claim/);
  project.ok(...other, "audit", "--repair");
  project.ok(...other, "import", raw);
});

testWith(
  shop.replace("name: string", "name: {type: string, encrypted: true}"),
  "only its owner can read a decrypted export",
  (project) => {
    project.ok("keyring", "new", "keys.json");
    project.env.MONOTABLE_KEYRING = "keys.json";
    project.create("Customer", { customer_id: "c1", name: "Ann" });
    project.ok("export", "plain.sqlite", "--decrypt");
    assert.equal(fs.statSync(`${project.folder}/plain.sqlite`).mode & 0o077, 0);
  },
);

const copied = `monotable: 1
table: {name: Shop, key: [pk, sk]}
entities:
  Customer: {key: ["CUSTOMER#{id}", PROFILE], fields: {id: string, name: string}}
  Order:
    key: ["CUSTOMER#{id}", "ORDER#{n}"]
    links: {buyer: {to: Customer, by: [id], on_delete: cascade}}
    fields: {id: string, n: string, buyer_name: {type: string, copy: buyer.name}}
`;

testWith(copied, "a parent that does not decode costs its children nothing", async (project) => {
  project.create("Customer", { id: "c1", name: "Ann" });
  project.create("Order", { id: "c1", n: "1" });
  await store(project, { ...(await stored(project, customerKey("c1"))), name: 7 });
  project.fails(/cannot be copied/, "create", "Order", '{"id": "c1", "n": "2"}');
  const repair = project.fails(/remain/, "audit", "--repair", "--delete", "undecodable", "--yes");
  assert.match(repair.stdout, /it has children/);
  assert.deepEqual(
    project.items("scan", "Order").map((one) => one.buyer_name),
    ["Ann"],
  );
});

const coded = (options, more = "") => `monotable: 1
table: {name: Shop, key: [pk, sk]}
entities:
  Doc: {key: ["DOC#{id}", v0], fields: {id: string, code: {type: string${options}}${more}}}
`;

testWith(coded(""), "a whole item from before a migration makes an import fail", (project) => {
  project.create("Doc", { id: "1", code: "x" });
  const raw = project.write("raw.json", project.ok("scan", "Doc", "--raw").stdout);
  project.ok("delete", "Doc", "id=1");
  migrateTo(project, coded(", unique: true"));
  project.fails(/audit --repair/, "import", raw);
  project.ok("audit", "--repair");
  assert.equal(project.items("get", "Doc", "code=x")[0].id, "1");
});

testWith(
  coded(""),
  "a row whose fields give another item's key replaces nothing",
  async (project) => {
    project.create("Doc", { id: "1", code: "current" });
    await store(project, { pk: "DOC#1", sk: "v1", _type: "Doc", id: "1", code: "old" });
    const row = project.ok("scan", "Doc", "--where", 'code == "old"').stdout;
    project.fails(/could replace another item/, "put", "Doc", row);
    project.ok("export", "rows");
    project.ok(...other, "table", "create");
    project.ok(...other, "import", "rows");
    assert.deepEqual(
      project.items(...other, "scan", "Doc", "--raw"),
      project.items("scan", "Doc", "--raw"),
    );
  },
);

testWith(copied, "adopting makes no fields of a parent's hidden counts", (project) => {
  project.create("Customer", { id: "c1", name: "Ann" });
  project.create("Order", { id: "c1", n: "1" });
  assert.doesNotMatch(project.ok("adopt", "--table", "Shop").stdout, /_mt/);
});

testWith(coded(""), "an export of rows fails if a migration begins during it", async (project) => {
  project.create("Doc", { id: "1", code: "x" });
  const proxy = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, request, pass) => {
    if (operation === "Scan" && !project.files().includes("old.yaml"))
      migrateTo(project, coded("").replace("v0", "v1"));
    return pass(request);
  });
  const { status, stderr } = await runAside(project, "--endpoint-url", proxy, "export", "rows")
    .ended;
  assert.equal(status, 1);
  assert.match(stderr, /a migration began or ended/);
  assert.ok(!project.files().includes("rows"));
});

const pair = (fields) => coded("").replace("code: {type: string}", fields);

testWith(
  pair("a: int, b: int"),
  "names that pass between fields keep their values apart",
  (project) => {
    project.create("Doc", { id: "1", a: 1, b: 2 });
    project.ok("export", "rows");
    const swapped = pair("a: {type: int, stored_as: b}, b: {type: int, stored_as: a}");
    migrateTo(project, swapped, "--rename", "Doc.a=b", "--rename", "Doc.b=a");
    assert.deepEqual(project.items("scan"), [{ _type: "Doc", id: "1", a: 2, b: 1 }]);
    project.fails(/what stored values mean/, "import", "rows", "--overwrite");
    project.fails(/what stored values mean/, "import", "Doc", "rows/Doc.jsonl", "--overwrite");
  },
);

testWith(pair("total: decimal"), "rows have the unit of the schema that moves them", (project) => {
  project.create("Doc", { id: "1", total: 5 });
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write("monotable.yaml", pair("total: {type: int, stored_as: cents}"));
  project.ok("migrate", "plan", "old.yaml");
  project.shell("sed -i '/convert_field/s/}/, multiply: 100}/' migrations/0001*");
  project.ok("migrate", "up", "--yes");
  const old = ["--schema", "old.yaml"];
  project.ok(...old, "export", "dollars");
  project.ok("export", "cents");
  project.fails(/what stored values mean/, "import", "dollars", "--overwrite");
  project.fails(/what stored values mean/, ...old, "import", "cents", "--overwrite");
  project.ok(...old, "import", "dollars", "--overwrite");
  project.ok("import", "cents");
  fs.rmSync(`${project.folder}/migrations`, { recursive: true });
  project.fails(/what stored values mean/, "import", "dollars", "--overwrite");
});

const tenants = `monotable: 1
table: {name: Shop, key: [pk, sk], tenant: org}
entities:
  Doc: {key: ["DOC#{org}", "{id}"], fields: {org: string, id: {type: string, generate: ulid}}}
`;

testWith(tenants, "a tenant can import rows that lack their ids", (project) => {
  const words = ["--tenant", "a", "import", "Doc", project.write("rows.csv", "org\na\na\n")];
  for (let run = 0; run < 2; run++) project.ok(...words);
  assert.equal(project.items("scan").length, 2);
  project.fails(/no item of the tenant b/, "--tenant", "b", "export", "rows");
});

testWith(tenants, "a table with one tenant half restored is not copied whole", async (project) => {
  project.create("Doc", { org: "a" });
  project.ok("export", "backup", "--format", "dynamodb-json");
  project.ok(...other, "table", "create");
  const proxy = await startProxy(project.env.AWS_ENDPOINT_URL, (operation, request, pass) =>
    JSON.stringify(request).includes("DOC#a") ? refusal("AccessDeniedException") : pass(request),
  );
  const restore = ["--endpoint-url", proxy, ...other, "--tenant", "a", "import", "backup"];
  assert.match((await runAside(project, ...restore).ended).stderr, /not whole yet/);
  project.fails(/was not finished/, ...other, "export", "half", "--format", "dynamodb-json");
  project.ok("--local", "copy.db", "table", "create");
  project.fails(/was not finished/, ...other, "copy", "--to-local", "copy.db");
});

testOnTable("rows are not taken for more than they are", (project) => {
  project.ok(
    "create",
    "Customer",
    '{"customer_id": "c1", "name": "Ann", "balance": 123456789012345678901}',
  );
  project.create("Order", order("a", 5));
  const selected = project.ok("scan", "Customer", "--select", "customer_id,name").stdout;
  project.fails(/only the fields that were selected/, "put", "Customer", selected);
  project.fails(/Order lacks a field/, "scan", "--where", 'customer_id == "c1" or name == "Bo"');
  project.ok(...other, "table", "create");
  project.ok(...other, "import", project.write("rows.jsonl", project.ok("scan").stdout));
  const joined = project.write("joined.csv", "customer_id,name\nc2,Bo\nname,customer_id\nCy,c3\n");
  project.fails(/line 3.*the header again/, "import", "Customer", joined);
});
