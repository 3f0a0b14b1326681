// The files that other tools write.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { allStored, customerKey, stored, unstore } from "./stored.js";
import { testInFolder, testOnTable } from "./support.js";

const tagged = (id) => ({ pk: { S: `CUSTOMER#${id}` }, sk: { S: "PROFILE" }, name: { S: '{"[' } });
const items = ["a", "b"].map(tagged);
const pretty = (content) => JSON.stringify(content, null, 2);
const puts = items.map((Item) => ({ PutRequest: { Item } }));

testOnTable("DynamoDB JSON loads in each tool's wrapping", async (project) => {
  fs.mkdirSync(`${project.folder}/dump/Shop/data`, { recursive: true });
  project.write("dump/Shop/schema.json", "{}");
  project.write(
    "dump/Shop/data/0001.json",
    pretty({ Items: [items[0]], LastEvaluatedKey: items[0] }),
  );
  project.write("dump/Shop/data/0002.json", pretty({ Items: [items[1]] }));
  const texts = [
    pretty({ Items: items, Count: 2, ConsumedCapacity: null }),
    JSON.stringify({ Items: items }),
    pretty({ Other: [puts[0]], Shop: puts }),
    pretty({ RequestItems: { "shop-prod": puts } }),
    pretty(items),
    `// two items\n${items.map((item) => JSON.stringify(item)).join("\r\n")}`,
    items.map(pretty).join("\n"),
    items.map((Item) => pretty({ Item })).join("\n"),
  ];
  for (const path of [
    "dump",
    "dump/Shop",
    ...texts.map((text, i) => project.write(`${i}.json`, text)),
  ]) {
    assert.doesNotMatch(project.ok("import", path).stderr, /only a part/);
    const expected = ["a", "b"].map((id) => ({ ...customerKey(id), name: '{"[' }));
    assert.deepEqual(await allStored(project), expected, path);
    for (const id of ["a", "b"]) await unstore(project, customerKey(id));
  }

  project.fails(/DynamoDB JSON.*name no entity/, "import", "Customer", "0.json");
  project.fails(/cut short/, "import", project.write("cut.json", texts[0].slice(0, -9)));
  const erasing = pretty({ Shop: [puts[0], { DeleteRequest: { Key: items[1] } }] });
  project.fails(/item 2 .*DeleteRequest/, "import", project.write("erase.json", erasing));
  project.fails(/Amazon Ion/, "import", project.write("x.ion", "$ion_1_0 {Item:{}}"));
  fs.renameSync(`${project.folder}/dump/Shop/data/0001.json`, `${project.folder}/page.json`);
  project.fails(/lacks its page data\/0001/, "import", "dump");
  assert.deepEqual(await allStored(project), []);
  assert.match(project.ok("import", "page.json").stderr, /only a part of its table/);
});

const diary = `monotable: 1
table: {name: Shop, key: [pk, sk], indexes: {gsi1: {key: [gsi1pk, gsi1sk]}}}
entities:
  Author:
    key: ["AUTHOR#{id}", AUTHOR]
    marked_as: author
    fields: {id: {type: string, key_only: true}, email: {type: string, unique: true, stored_as: e}}
  Entry:
    key: ["AUTHOR#{author}", "ENTRY#{n:03}"]
    indexes: {gsi1: ["MOOD#{mood}", "{n:03}"]}
    fields:
      author: string
      n: {type: int, key_only: true}
      mood: {type: string, key_only: true}
      at: {type: timestamp, format: epoch_seconds}
      tags: list<string>
`;

/** As the console writes a table: every attribute a column, and every cell in quotes. */
function consoleCsv(all) {
  const names = [...new Set(all.flatMap(Object.keys))];
  const cell = ({ S, N, B, L, M } = {}) => S ?? N ?? B ?? JSON.stringify(L ?? M) ?? "";
  const rows = [names, ...all.map((item) => names.map((name) => cell(item[name])))];
  return rows.map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`)).join("\n");
}

testInFolder("the console's CSV gives the items that it was made of", async (project) => {
  project.write("monotable.yaml", diary);
  await project.startEngine();
  project.create("Author", { id: "a#1", email: "a@example.com" });
  project.create("Entry", { author: "a#1", n: 7, mood: "calm", at: "2027-01-02", tags: ["x"] });
  const original = await allStored(project);
  const text = consoleCsv((await project.send("Scan", {})).Items);
  for (const { pk, sk } of original) await unstore(project, { pk, sk });

  project.fails(/not that of Entry/, "import", "Entry", project.write("results.csv", text));
  project.fails(
    /not that of its key columns/,
    "import",
    project.write("edited.csv", text.replace('"a#1"', '"b"')),
  );
  project.fails(
    /of no entity/,
    "import",
    project.write("odd.csv", text.replaceAll('"Entry"', '"Other"')),
  );
  assert.deepEqual(await allStored(project), []);
  project.ok("import", "results.csv");
  assert.deepEqual(await allStored(project), original);
});

testOnTable(
  "files that were joined with their byte order marks give only their rows",
  (project) => {
    const part = (id) => `\uFEFFcustomer_id,name,email\r\n${id},Ann,${id}@example.com\r\n`;
    project.ok("import", "Customer", project.write("joined.csv", part("c1") + part("c2")));
    assert.equal(project.items("scan", "Customer").length, 2);
  },
);

testOnTable("--columns names the columns of a file with no header", async (project) => {
  const file = project.write("bare.csv", "\nc1;x;Ann\nc2;y;Bo\n");
  project.fails(/--columns/, "import", "Customer", file);
  project.fails(
    /another number of cells/,
    "import",
    "Customer",
    file,
    "--columns",
    "customer_id,name",
  );
  project.ok(
    "import",
    "Customer",
    file,
    "--columns",
    "customer_id,old,name",
    "--ignore-column",
    "old",
  );
  assert.deepEqual(
    (await allStored(project)).map((item) => item.name),
    ["Ann", "Bo"],
  );
  project.write(file, "c3;Smith, J\n");
  project.fails(/either ',' or ';'/, "import", "Customer", file, "--columns", "customer_id,name");
  project.write(file, "c3;Smith, J\nc4;Jones\n");
  project.ok("import", "Customer", file, "--columns", "customer_id,name");
  assert.equal(project.items("get", "Customer", "customer_id=c3")[0].name, "Smith, J");
});

testOnTable("a comment above JSON Lines is passed over", async (project) => {
  const file = project.write(
    "rows.jsonl",
    '// from the old shop\n{"customer_id":"c","name":"Ann"}\n',
  );
  assert.match(project.ok("import", "Customer", file).stderr, /comment/);
  assert.equal((await stored(project, customerKey("c"))).name, "Ann");
});

testOnTable("a Workbench model may have plain JSON inside a map", async (project) => {
  const extra = { M: { heated: true, trim: { S: "base" }, sizes: [1] } };
  const model = { DataModel: [{ TableName: "Shop", TableData: [{ ...items[0], extra }] }] };
  project.ok("import", project.write("model.json", pretty(model)));
  const { Item } = await project.send("GetItem", { Key: { pk: items[0].pk, sk: items[0].sk } });
  assert.deepEqual(Item.extra.M, {
    heated: { BOOL: true },
    trim: { S: "base" },
    sizes: { L: [{ N: "1" }] },
  });
});

testInFolder("adopt names what it does not read, with the way that works", (project) => {
  const terraform = 'resource "aws_dynamodb_table" "t" {\n  name = "t"\n}\n';
  for (const name of ["main.tf", "pasted.txt"])
    project.fails(/a Terraform file.*adopt --table/, "adopt", project.write(name, terraform));
  const loop = { Resources: { "Fn::ForEach::Tables": ["Kind", ["A"], {}] } };
  project.fails(
    /Fn::ForEach is not read.*Processed/,
    "adopt",
    project.write("loop.json", pretty(loop)),
  );
  const Properties = {
    AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
    KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
  };
  const short = pretty({ Resources: { DB: { Type: "AWS::DynamoDB::Table", Properties } } });
  assert.match(project.ok("adopt", project.write("short.json", short)).stdout, /logical_id: DB\n/);
});

testInFolder("update takes from a set, prepends and copies", async (project) => {
  project.write(
    "monotable.yaml",
    diary.replace(
      "tags: list<string>",
      "tags: list<string>\n      seen: set<int>\n      first: optional<string>",
    ),
  );
  await project.startEngine();
  project.create("Entry", {
    author: "a",
    n: 1,
    mood: "calm",
    at: "2027-01-02",
    tags: ["x"],
    seen: [1, 2],
  });
  const update = ["update", "Entry", "author=a", "n=1"];
  const [entry] = project.items(
    ...update,
    "--remove-from",
    "seen=1",
    "--prepend",
    "tags=w",
    "--copy",
    "first=tags[0]",
  );
  assert.deepEqual([entry.seen, entry.tags, entry.first], [[2], ["w", "x"], "x"]);
  project.fails(/takes a set/, ...update, "--remove-from", "tags=x");
  project.fails(/first/, ...update, "--copy", "first=seen");
  assert.equal(project.items("get", "Entry", "author=a", "n=1")[0].first, "x");
});

testInFolder("a dry run of watch shows its first request", (project) => {
  assert.equal(project.items("--dry-run", "watch")[0].operation, "DescribeTable");
});

testOnTable("a spreadsheet's line of totals does not become an item", (project) => {
  const rows = (sum) =>
    project.write("rows.csv", `customer_id,total\nc1,0.1\nc2,0.2\nTotal,${sum}\n`);
  project.fails(/line 4: it looks like the total/, "import", "Order", rows(0.3));
  project.ok("import", "Order", rows(5));
});

testOnTable("a rule, or a header in another case, does not become an item", (project) => {
  const rows = (...lines) => project.write("rows.csv", ["customer_id|name", ...lines].join("\n"));
  project.fails(/line 3: .*a rule or the header/, "import", "Customer", rows("a|A", "--|--"));
  project.fails(
    /line 3: .*the header again/,
    "import",
    "Customer",
    rows("a|A", "Customer ID|Name"),
  );
  project.ok("import", "Customer", rows("---+---", "a|A", '"--"|"--"'));
  const names = project.items("scan", "Customer").map((one) => one.name);
  assert.deepEqual(names.sort(), ["--", "A"]);
});

testOnTable("a spreadsheet's text formula is its text, and a rounded number is bad", (project) => {
  const rows = (age) => project.write("rows.csv", `customer_id,name,age\n="007",'="x",${age}\n`);
  project.fails(/line 2, column age: .*rounded/, "import", "Customer", rows("1.23457E+15"));
  project.ok("import", "Customer", rows(30));
  assert.equal(project.items("get", "Customer", "customer_id=007")[0].name, '="x"');
});

testOnTable("a fault in a JSON array is named by its line", (project) => {
  const file = project.write("rows.json", '[\n{"customer_id": "c1", "total": 1},\n]');
  project.fails(/line 3: the text is not well-formed/, "import", "Order", file);
});

testOnTable("one odd cell does not decide how a file's other notations are read", (project) => {
  const refuses = (message, text) =>
    project.fails(message, "import", "Customer", project.write("rows.csv", text));
  refuses(/--decimal/, 'customer_id,name,balance\na,A,1.234\nb,B,"2,5"\n');
  refuses(/--date-order/, "customer_id,name,joined\na,A,03.04.2027\nb,B,3/25/2027\n");
  refuses(
    /nothing was written/,
    'customer_id,name,age,balance\nz,Z,1,1\na,A,"2,000",19.99\nb,B,1,"2,5"\n',
  );
  assert.deepEqual(project.items("scan"), []);
});
