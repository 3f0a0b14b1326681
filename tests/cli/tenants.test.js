import assert from "node:assert/strict";
import { once } from "node:events";
import { testInFolder } from "./support.js";

const model = `monotable: 1
table: {name: Saas, tenant: org, stream: new_and_old_images}
entities:
  Plan:
    identity: [plan_id]
    fields: {plan_id: string}
  User:
    identity: [user_id]
    fields: {org: string, user_id: string, team: string, email: {type: string, unique: true}}
  Note:
    identity: [user_id, org, note_id]
    links: {user: {to: User, by: [user_id], on_delete: cascade}}
    fields: {org: string, user_id: string, note_id: string}
patterns:
  members: {entities: [User], by: [team], may_filter: true}
  everyone: {entities: [User], by: []}
`;

async function withTenants(project) {
  project.write("model.yaml", model);
  project.write("monotable.yaml", project.ok("--schema", "model.yaml", "design").stdout);
  await project.startEngine();
  project.create("Plan", { plan_id: "free" });
  for (const org of ["acme", "acme2"]) {
    project.create("User", { org, user_id: "u", team: "red", email: "a@b" });
    project.create("Note", { org, user_id: "u", note_id: "n" });
  }
}

const tenantsIn = (items) => items.map((item) => item.org);

testInFolder("design puts the tenant first, and --tenant keeps to it", async (project) => {
  await withTenants(project);
  const acme = ["--tenant", "acme"];
  assert.deepEqual(tenantsIn(project.items(...acme, "scan", "User", "--capacity", "900")), [
    "acme",
  ]);
  assert.deepEqual(tenantsIn(project.items(...acme, "query", "members", "org=acme", "team=red")), [
    "acme",
  ]);
  const changes = project.items(...acme, "watch", "Note", "--from-start", "--until-idle");
  assert.deepEqual(tenantsIn(changes.map((change) => change.after)), ["acme"]);
  project.fails(/wrong_tenant/, ...acme, "get", "User", "org=acme2", "user_id=u");
  project.fails(/takes no --tenant/, ...acme, "audit");
  project.fails(/empty/, "--tenant", "", "scan");
  const rows = project.write("users.csv", "org,user_id,team,email\nacme,v,x,v\nacme2,v,x,v\n");
  project.fails(/line 3.*another tenant[^]*nothing was written/, ...acme, "import", "User", rows);
  project.write(
    "monotable.yaml",
    project.read("monotable.yaml").replace("{within: [org]}", "true"),
  );
  project.fails(/only within its tenant/, "scan");
});

testInFolder("one tenant is exported, erased and imported again", async (project) => {
  await withTenants(project);
  const sorted = () => project.ok("scan").stdout.split("\n").sort();
  const before = sorted();
  project.ok("--tenant", "acme", "export", "out");
  assert.doesNotMatch(project.shell("cat out/*.jsonl").stdout, /acme2|free/);
  project.fails(/Delete 3 stored items/, "--tenant", "acme", "erase-tenant");
  project.ok("--tenant", "acme", "erase-tenant", "--yes");
  assert.deepEqual(tenantsIn(project.items("scan")).sort(), ["acme2", "acme2", undefined]);
  project.ok("audit");
  for (let run = 0; run < 2; run++) project.ok("--tenant", "acme", "import", "out");
  assert.deepEqual(sorted(), before);
});

testInFolder("a tenant's policy allows its keys and no others", async (project) => {
  await withTenants(project);
  const { Statement } = JSON.parse(project.ok("generate", "iam", "--tenant", "acme").stdout);
  const keysOf = (one) => one.Condition["ForAllValues:StringLike"]["dynamodb:LeadingKeys"];
  const matches = (pattern, key) =>
    new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(key);
  const allows = (action, key) =>
    Statement.some(
      (one) =>
        one.Action.includes(`dynamodb:${action}`) &&
        keysOf(one).some((pattern) => matches(pattern, key)),
    );
  const { Items } = await project.send("Scan", { TableName: "Saas" });
  for (const key of Items.map((item) => item.pk.S)) {
    const isOwn = /acme(#|$)/.test(key);
    assert.equal(allows("DeleteItem", key), isOwn, key);
    assert.equal(allows("GetItem", key), !key.includes("acme2") && !key.includes("migrat"), key);
  }
  assert.doesNotMatch(JSON.stringify(Statement), /Scan|Stream/);
  project.fails(/scan or a stream/, "generate", "iam", "--tenant", "acme", "--scan");
  assert.match(
    project.ok("generate", "iam", "--tenant", "${aws:PrincipalTag/org}").stdout,
    /#\$\{aws:PrincipalTag\/org\}/,
  );
});

testInFolder("the fault mode serves other programs", async (project) => {
  project.engine = project.start("local", "--port", "0", "--faults", "7");
  project.env.AWS_ENDPOINT_URL = String(await once(project.engine.stdout, "data")).trim();
  project.ok("table", "create");
  const outcomes = new Set();
  for (let i = 0; i < 300; i++) {
    const put = project.send("PutItem", { Item: { pk: { S: "a" }, sk: { S: "b" } } });
    outcomes.add(
      await put.then(
        () => "done",
        (failure) => failure.message.match(/\w+Exception/)?.[0] ?? "lost",
      ),
    );
  }
  assert.deepEqual([...outcomes].sort(), [
    "ProvisionedThroughputExceededException",
    "TransactionConflictException",
    "done",
    "lost",
  ]);
});

testInFolder("code of another version keeps to the table's tenants", async (project) => {
  const schema = (field, tenant, entity = "Doc", key = "D#") => `monotable: 1
table: {name: Shop, key: [pk], tenant: ${tenant}}
entities:
  ${entity}: {key: ["${key}{${field}}"], fields: {${field}: string}}
  Org: {key: ["O#{${tenant}}"], fields: {${tenant}: string}}
`;
  const migrate = (text, ...choices) => {
    project.write("old.yaml", project.read("monotable.yaml"));
    project.write("monotable.yaml", text);
    project.ok("migrate", "plan", "old.yaml", ...choices);
    project.ok("migrate", "up", "--yes");
  };
  const old = ["--schema", "old.yaml", "--tenant", "a"];
  project.write("monotable.yaml", schema("owner", "org"));
  await project.startEngine();
  for (const owner of ["a", "b"]) project.create("Doc", { owner });
  migrate(schema("org", "org"), "--rename", "Doc.owner=org");
  project.fails(/now has a tenant/, ...old, "scan");
  project.fails(/now has a tenant/, ...old, "get", "Doc", "owner=b");

  project.write("early.yaml", schema("org", "org", "Doc", "E#"));
  project.fails(
    /schema_outdated/,
    "--schema",
    "early.yaml",
    "--tenant",
    "a",
    "erase-tenant",
    "--yes",
  );
  migrate(
    schema("team", "team", "Page"),
    "--rename",
    "Doc=Page",
    "--rename",
    "Page.org=team",
    "--rename",
    "Org.org=team",
  );
  project.ok(...old, "erase-tenant", "--yes");
  assert.deepEqual(
    project.items("scan").map((item) => item.team),
    ["b"],
  );
});
