// Changing items and the design in the studio.

import assert from "node:assert/strict";
import { parse } from "yaml";
import { customerKey, store } from "../cli/stored.js";
import { picture } from "./chromium.js";
import { customer, local, testStudio } from "./studio.js";

/** Another writer changes the item while the dialog is open, so it takes a second look to delete it. */
async function deleteDespite(page, shows, change) {
  await page.click("button:text('Delete')");
  await change();
  await page.click("text=Send, and delete it");
  await shows("dialog", "another writer has changed this field");
  await page.reload();
  await page.click("button:text('Delete')");
  await page.click("text=Send, and delete it");
  await shows("#items", "No items");
}

testStudio("an item is written only after its request is shown", async (project, start) => {
  await project.startEngine();
  const { page, shows, visit } = await start("studio", "--write");
  await visit({ view: "items", entity: "Customer" });
  await page.click("text=New Customer");
  for (const [name, text] of Object.entries(customer("c1")))
    await page.fill(`dialog [name=${name}]`, text);
  await page.click("text=Show the request");
  await shows("dialog", "Request: TransactWriteItems");
  assert.deepEqual(project.items("scan"), []);
  await picture(page, "studio-editing");
  await page.click("text=Send, and create it");
  await shows("#inspector", "c1@example.com");

  const change = async (name, text) => {
    await page.fill(`dialog [name=${name}]`, text);
    await page.click("text=Show the request");
  };
  await page.click("button:text('Edit')");
  project.ok("update", "Customer", "customer_id=c1", "--set", "age=7");
  await change("age", "8");
  await shows("dialog", "another writer has changed this field");
  await page.check("[aria-label='age has no value']");
  await change("email", "new@example.com");
  await page.click("text=Send, and change it");
  await shows("#inspector", "new@example.com");
  const [stored] = project.items("get", "Customer", "customer_id=c1");
  assert.deepEqual([stored.age, stored.email], [7, "new@example.com"]);
  project.ok("audit");

  await deleteDespite(page, shows, () =>
    project.ok("update", "Customer", "customer_id=c1", "--set", "age=9"),
  );
  project.create("Customer", customer("c2", { email: "new@example.com" }));
});

testStudio("an item that does not fit is deleted only as it was shown", async (project, start) => {
  await project.startEngine();
  const misfit = (name) =>
    store(project, {
      ...customerKey("c1"),
      _type: "Customer",
      customer_id: "c1",
      name,
      age: "old",
    });
  await misfit("Ann");
  const { page, shows, visit } = await start("studio", "--write");
  await visit({ view: "items", entity: "Customer" });
  await page.click(".opener:has-text('does not fit')");
  await deleteDespite(page, shows, () => misfit("Bo"));
});

testStudio("a design is tried, saved with its comments, and migrated", async (project, start) => {
  project.ok(...local, "table", "create");
  project.ok(...local, "fill");
  const before = project.read("monotable.yaml");
  const { page, shows, visit } = await start(...local, "studio");
  await visit({ view: "design", pattern: "" });
  await page.fill("#draft [name=name]", "named");
  await page.check("#draft label:has-text('Customer') input");
  await page.fill("#draft [name=by]", "name");
  await page.fill("#draft [name=per_second]", "10");
  await shows("#new-keys", /gsi1.*\{name\}/);
  await shows("#new-bill", /\$/);
  await shows("#new-migration", "Customer");
  await picture(page, "studio-pattern");
  assert.equal(project.read("monotable.yaml"), before);
  await page.click("button:text('Save')");
  await shows("#view", "Saved");
  const after = project.read("monotable.yaml");
  const added = /^ *(indexes:|# Serves named.*|gsi1: .*NAME#.*|named: .*)\n/gm;
  assert.equal(after.replace(added, ""), before.replace(added, ""));
  assert.deepEqual(parse(after).patterns.named, {
    entities: ["Customer"],
    by: ["name"],
    per_second: 10,
  });

  await page.click("text=See the pending migrations");
  await shows("#versions", "pending");
  await page.click("text=Bring the table up to date");
  await shows("#versions", "applied");
  await page.click("text=Audit every item");
  await shows("#audit", /Finished.*0 findings/);
  await picture(page, "studio-health");
  const [{ name }] = project.items(...local, "scan", "Customer");
  assert.ok(project.items(...local, "query", "named", `name=${name}`).length > 0);
});

testStudio("a draft joins an edit made outside, or is refused", async (project, start) => {
  const before = project.read("monotable.yaml");
  const { page, shows, visit } = await start(...local, "studio");
  const addField = async (name) => {
    await visit({ view: "design", entity: "Order" });
    await page.click("text=Add a field");
    await page.keyboard.type(name);
    await page.locator("button:text('Save'):enabled").waitFor();
  };
  await addField("remark");
  await picture(page, "studio-entity");
  const outside = `${before}  one: {entities: [Customer], by: [customer_id]}  # mine\n`;
  project.write("monotable.yaml", outside);
  await shows("#menu a", /^one$/);
  await page.click("button:text('Save')");
  await shows("#view", "Saved");
  assert.equal(
    project.read("monotable.yaml"),
    outside.replace("lost updates\n", "$&      remark: optional<string>\n"),
  );

  await addField("other");
  project.write("monotable.yaml", before);
  await shows("#view", "since this draft began");
  assert.ok(await page.isDisabled("button:text('Save')"));
});

testStudio("an audit's finding leads to its item", async (project, start) => {
  await project.startEngine();
  project.create("Customer", customer("c1"));
  await project.send("PutItem", { Item: { pk: { S: "other" }, sk: { S: "x" } } });
  const { page, shows, visit } = await start("studio");
  await visit({ view: "health" });
  await page.click("text=Audit every item");
  await shows("#audit", "1 no_entity");
  await page.click("#audit a");
  await shows("#stored", "other");
  await page.click("text=Review");
  await shows("#view", "orders_by_status");
  await picture(page, "studio-review");
});

const linked = `monotable: 1
table: {name: Shop, key: [pk, sk]}
entities:
  Parent: {key: ["P#{x}#{w}", P], fields: {x: string, w: string}}
  Child:
    key: ["C#{id}", C]
    links: {parent: {to: Parent, by: [w, x], on_delete: keep}}
    fields:
      x: string
      w: string
      id: string
      kind: {type: string, values: ["a, b", " c"]}
  Event: {key: ["E#{id}", E], fields: {id: {type: string, generate: ulid}, extra: optional<any>}}
`;

testStudio("a draft changes no more than was typed", async (project, start) => {
  project.write("monotable.yaml", linked);
  const { page, shows, visit } = await start(...local, "studio");
  await visit({ view: "design", entity: "Child" });
  for (const [row, name] of ["px", "pw"].entries())
    await page.locator(".field-rows [name=name]").nth(row).fill(name);
  await shows("#what-if", /would belong to another Parent.*px, pw/);
  await page.click("text=Discard the draft");
  await page.click("summary:text('values')");
  await page.locator("[name=values]:visible").press("End");
  await page.keyboard.type(", d");
  await page.click("button:text('Save')");
  await shows("#view", "Saved");
  assert.deepEqual(parse(project.read("monotable.yaml")).entities.Child.fields.kind.values, [
    "a, b",
    " c",
    "d",
  ]);
});

testStudio("a create is not doubled, and an any keeps its types", async (project, start) => {
  project.write("monotable.yaml", linked);
  await project.startEngine();
  const { page, shows, visit } = await start("studio", "--write");
  await visit({ view: "items", entity: "Event" });
  await page.click("text=New Event");
  await page.route("**/do/write", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  for (const outcome of ["may have been made", "exists"]) {
    await page.click("text=Show the request");
    await page.click("text=Send, and create it");
    await shows("dialog", outcome);
  }
  const id = await page.inputValue("dialog [name=id]");
  assert.deepEqual(
    project.items("scan").map((item) => item.id),
    [id],
  );

  await project.send("UpdateItem", {
    Key: { pk: { S: `E#${id}` }, sk: { S: "E" } },
    UpdateExpression: "SET extra = :v",
    ExpressionAttributeValues: { ":v": { M: { kept: { SS: ["a"] } } } },
  });
  await page.reload();
  await page.click("button:text('Edit')");
  await page.fill("dialog [name=extra]", '{"kept": ["a"], "more": 1}');
  await page.click("text=Show the request");
  await shows("dialog", "holds a set or bytes");
});

testStudio("a migration that has stopped part of the way is shown", async (project, start) => {
  project.ok(...local, "table", "create");
  project.ok(...local, "fill");
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write(
    "monotable.yaml",
    project
      .read("old.yaml")
      .replace("    fields:\n", '    indexes: {gsi1: ["NAME#{name}", "{customer_id}"]}\n$&'),
  );
  project.ok("migrate", "plan", "old.yaml");
  project.ok(...local, "migrate", "up", "--yes", "--canary", "25");
  const { page, shows, visit } = await start(...local, "studio");
  await page.emulateMedia({ colorScheme: "dark" });
  await visit({ view: "health" });
  await shows("#progress", "25% of the items are done");
  await picture(page, "studio-progress");
});

const clinic = `monotable: 1
table: {name: Clinic, key: [pk, sk]}
entities:
  Patient:
    key: ["P#{id}", P]
    fields: {id: string, email: {type: string, encrypted: true}, visits: int}
  Visit:
    key: ["P#{id}", "V#{number:04}"]
    links: {patient: {to: Patient, by: [id]}}
    fields: {id: string, number: {type: int, sequence: patient.visits}}
environments: {prod: {local: shop.db, protected: true}}
`;

function openClinic(project) {
  project.write("monotable.yaml", clinic);
  project.ok("keyring", "new", "keys.json");
  project.env.MONOTABLE_KEYRING = "keys.json";
  project.ok(...local, "table", "create");
  project.ok(...local, "create", "Patient", '{"id": "p1", "email": "ann@example.com"}');
}

testStudio("a search for an encrypted value is not in the address", async (project, start) => {
  openClinic(project);
  const { page, shows, visit } = await start("--env", "prod", "studio");
  await visit({ view: "items", entity: "Patient" });
  await shows("body", "read-only");
  await page.fill("#query [name=where]", 'email == "bo@example.com"');
  await page.click("#query [type=submit]");
  await shows("#items", "No items");
  await page.reload();
  await shows("#items", "No items");
  assert.doesNotMatch(page.url(), /example/);
});

testStudio("a numbered item is made once, although its reply is lost", async (project, start) => {
  openClinic(project);
  const { page, shows, visit } = await start(...local, "studio", "--write", "--yes");
  await visit({ view: "items", entity: "Visit" });
  await page.click("text=New Visit");
  await page.fill("dialog [name=id]", "p1");
  const loseReply = async (route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route("**/do/write", loseReply, { times: 1 });
  for (const [place, outcome] of [
    ["dialog", "may have been made"],
    ["#inspector", "V#0001"],
  ]) {
    await page.click("text=Show the request");
    await page.click("text=Send, and create it");
    await shows(place, outcome);
  }
  assert.equal(project.items(...local, "scan", "Visit").length, 1);
});
