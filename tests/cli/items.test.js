import assert from "node:assert/strict";
import { removeRecord } from "./stored.js";
import { shop, testInFolder, testOnTable, testWith } from "./support.js";

const ann = { customer_id: "c1", name: "Ann", email: "ann@example.com", age: 30 };
const ids = (orders) => orders.map((order) => order.order_id);

testOnTable("an item is created, changed, found and deleted", (project) => {
  project.create("Customer", ann);
  project.fails(/already_exists/, "create", "Customer", JSON.stringify(ann));
  project.fails(/email/, "create", "Customer", JSON.stringify({ ...ann, customer_id: "c2" }));
  const update = ["update", "Customer", "customer_id=c1"];
  project.fails(/condition_failed/, ...update, "--set", "name=Bo", "--if", "age > 30");
  project.ok(...update, "--set", "zip=05021", "--add", "age=2", "--add", "interests=go");
  assert.deepEqual(project.items("get", "Customer", "email=ann@example.com"), [
    { _type: "Customer", ...ann, zip: "05021", age: 32, interests: ["go"] },
  ]);
  assert.equal(project.shell('"$0" get Customer customer_id=c1 | "$0" put Customer -').status, 0);
  project.ok("delete", "Customer", "customer_id=c1");
  project.fails(/not_found/, "get", "Customer", "customer_id=c1");
  project.create("Customer", { ...ann, customer_id: "c2" });
  project.fails(/--yes/, "table", "delete");
  project.ok("table", "delete", "--yes");
  project.fails(/monotable table create/, "scan");
});

testOnTable("indexes follow updates, and queries page", (project) => {
  project.create("Customer", ann);
  for (const [order_id, total] of Object.entries({ a: 5, b: 900, c: 40, d: 2000 }))
    project.create("Order", { customer_id: "c1", order_id, total });
  const query = (...words) => ids(project.items("query", ...words));
  assert.deepEqual(query("by_status", "status=open", "--from", "6", "--to", "900"), ["c", "b"]);
  project.ok("update", "Order", "customer_id=c1", "order_id=b", "--add", "total=100");
  assert.deepEqual(query("big", "--reverse"), ["d", "b"]);
  assert.equal(project.items("query", "account", "customer_id=c1").length, 5);
  const first = project.ok("query", "Order", "customer_id=c1", "--limit", "3");
  const cursor = first.stderr.match(/cursor: (\S+)/)[1];
  assert.deepEqual(query("Order", "customer_id=c1", "--cursor", cursor), ["d"]);
});

testOnTable("--where agrees with the same test in JavaScript", (project) => {
  const people = [
    { customer_id: "1", name: "Ann", age: 20, interests: ["go"] },
    { customer_id: "2", name: "O'Hara", age: 35, interests: ["go", "tea"] },
    { customer_id: "3", name: "Anders", interests: [] },
  ];
  for (const person of people) project.create("Customer", person);
  for (const [text, passes] of [
    ["age between 20 and 34", (p) => p.age >= 20 && p.age <= 34],
    ["not exists(age) or age > 21 and name == 'O''Hara'", (p) => p.customer_id !== "1"],
    ['begins_with(name, "An") AND size(name) > 3', (p) => p.name === "Anders"],
    ['contains(interests, "tea") or age in (20, 21)', (p) => p.age !== undefined],
  ]) {
    assert.deepEqual(
      project
        .items("scan", "Customer", "--where", text)
        .map((p) => p.customer_id)
        .sort(),
      people.filter(passes).map((p) => p.customer_id),
      text,
    );
  }
});

testOnTable("a field's name need not be an identifier", async (project) => {
  await removeRecord(project);
  project.write("monotable.yaml", shop.replace("zip:", "post-code no.:"));
  project.create("Customer", ann);
  const update = (...words) => project.items("update", "Customer", "customer_id=c1", ...words)[0];
  assert.equal(update("--set", "post-code no.=01")["post-code no."], "01");
  assert.equal(
    update("--remove", "post-code no.", "--if", "`post-code no.` == '01'")["post-code no."],
    undefined,
  );
});

testInFolder("mistakes are answered with the fix", (project) => {
  assert.equal(project.fails(/did you mean 'query'/, "qurey").status, 2);
  project.fails(/did you mean '--where'/, "scan", "--were", "x");
  project.fails(/did you mean 'Customer'/, "get", "Custmer", "customer_id=c1");
  project.fails(/order_id/, "get", "Order", "customer_id=c1");
  project.fails(/text goes in quotes/, "scan", "Order", "--where", "status == open");
  project.fails(/64/, "scan", "Order", "--where", "(".repeat(5000));
  project.fails(/table create/, "--local", "typo.db", "scan");
  assert.match(project.ok("update", "--help").stdout, /Examples:\n {2}monotable update/);
});

testInFolder("--dry-run shows the request", (project) => {
  const [{ operation, request }] = project.items("--dry-run", "get", "Customer", "customer_id=c1");
  assert.equal(operation, "GetItem");
  assert.deepEqual(request.Key, { pk: { S: "CUSTOMER#c1" }, sk: { S: "PROFILE" } });
});

testOnTable("stored text cannot command a terminal, and NO_COLOR is kept to", (project) => {
  const name = "\x1b]0;title\x07\x9b31m";
  project.create("Customer", { customer_id: "c1", name });
  assert.equal(project.items("scan")[0].name, name);
  const shown = project.shell('NO_COLOR=1 TERM=xterm script -qec "$0 scan" /dev/null').stdout;
  assert.match(shown, /customer_id +c1/);
  for (const text of [shown, project.ok("scan").stdout])
    for (const control of "\x1b\x07\x9b") assert.ok(!text.includes(control));
});

testOnTable("a closed pipe ends quietly", (project) => {
  for (const customer_id of "abc")
    project.create("Customer", { customer_id, name: "x".repeat(9e4) });
  const { status, stderr } = project.shell('"$0" scan | head -c 1');
  assert.deepEqual([status, stderr], [0, ""]);
});

testInFolder("bash completes commands and options", (project) => {
  const complete = (...words) =>
    project
      .shell(
        `source <("$0" completion bash); COMP_WORDS=(monotable ${words.join(" ")})
         COMP_CWORD=${words.length}; _monotable || true; echo "\${COMPREPLY[*]}"`,
      )
      .stdout.trim();
  assert.equal(complete("ex"), "export");
  assert.equal(complete("--local", "a.db", "table", "cr"), "create");
  assert.equal(complete("scan", "--wh"), "--where");
});

testOnTable("an item that does not decode can be deleted", async (project) => {
  const Key = { pk: { S: "CUSTOMER#c1" }, sk: { S: "ORDER#o1" } };
  await project.send("PutItem", { Item: { ...Key, _type: { S: "Order" } } });
  const { stderr } = project.ok("delete", "Order", "customer_id=c1", "order_id=o1");
  assert.match(stderr, /was applied/);
  assert.equal((await project.send("GetItem", { Key })).Item, undefined);
});

testOnTable("an index that the table lacks is table_not_found", (project) => {
  project.write("monotable.yaml", project.read("monotable.yaml").replaceAll("gsi1:", "gsi9:"));
  project.fails(/gsi9 \[table_not_found/, "query", "by_status", "status=open");
});

testWith(
  `monotable: 1
table: {name: Shop, key: [pk]}
entities:
  Wish:
    key: ["W#{id}"]
    fields: {id: string, text: string, state: {type: string, values: [open]}, ints: list<int>, texts: list<string>, tags: set<string>, none: set<string>}
`,
  "a copy between fields is checked like any other value",
  (project) => {
    project.create("Wish", { id: "1", text: "gone", state: "open", ints: [1], tags: ["a"] });
    const copy = ["update", "Wish", "id=1", "--copy"];
    for (const fields of ["state=text", "texts=ints"])
      project.fails(/invalid_value/, ...copy, fields);
    assert.equal(project.items(...copy, "text=state")[0].text, "open");
    assert.deepEqual(project.items(...copy, "tags=none")[0].tags, []);
  },
);

testOnTable("an empty condition, as from an unset variable, is not taken for none", (project) => {
  project.create("Order", { customer_id: "c1", order_id: "o1", total: 1 });
  for (const words of [
    ["delete", "Order", "customer_id=c1", "order_id=o1", "--if"],
    ["delete-all", "Order", "--scan", "--yes", "--where"],
    ["delete-all", "Order", "customer_id=c1", "--yes", "--begins-with"],
  ])
    project.fails(/is empty/, ...words, "");
  assert.equal(project.items("scan", "Order").length, 1);
});

testOnTable("two NULLs are not equal values", async (project) => {
  const key = { pk: { S: "CUSTOMER#c1" }, sk: { S: "PROFILE" }, customer_id: { S: "c1" } };
  const Item = { ...key, name: { S: "Ann" }, zip: { NULL: true }, email: { NULL: true } };
  await project.send("PutItem", { Item });
  assert.equal(project.items("scan", "Customer", "--where", "zip != email").length, 1);
  assert.equal(project.items("scan", "Customer", "--where", "zip == email").length, 0);
});
