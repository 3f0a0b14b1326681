import assert from "node:assert/strict";
import { oddItems, schema } from "./odd_items.js";
import { parseLines, testOnTable } from "./support.js";

const seed = Number(process.env.MONOTABLE_ROUND_TRIP_SEED ?? 1);
const unmatched = [
  { pk: { S: "OTHER" }, sk: { S: "x" }, bytes: { BS: ["AA=="] } },
  { pk: { S: "TAG#7" }, sk: { S: "TAG" }, tag: { N: "7" } },
  { pk: { S: "_other#schema" }, sk: { S: "1" } },
];

const withSetsInOrder = (items) =>
  JSON.parse(JSON.stringify(items), (name, content) =>
    ["SS", "NS", "BS"].includes(name) && Array.isArray(content) ? content.sort() : content,
  );
const byKey = (items) =>
  Object.fromEntries(withSetsInOrder(items).map((item) => [`${item.pk.S} ${item.sk.S}`, item]));

/** Without claims. */
async function storedIn(project, TableName) {
  const { Items } = await project.send("Scan", { TableName });
  return byKey(Items.filter((item) => !item.pk.S.startsWith("$mt#")));
}

/** Stores the items in Shop, and makes the empty table Copy. */
function prepare(project, items) {
  project.write("monotable.yaml", schema);
  project.write("raw.json", items.map((Item) => JSON.stringify({ Item })).join("\n"));
  // It fails if the items lack their claims, but only once it has written all of them.
  assert.match(project.shell('"$0" import raw.json').stderr, / 0 refused/);
  project.ok("--table", "Copy", "table", "create");
}

function pipe(project, script) {
  const { status, stderr } = project.shell(`m() { "$0" "$@"; }; ${script}`);
  assert.equal(status, 0, stderr);
}

for (const format of ["jsonl", "csv", "sqlite"]) {
  testOnTable(`an export to ${format} imports to the same stored items`, async (project) => {
    const items = [...oddItems(seed, 120), ...unmatched];
    prepare(project, items);
    project.ok("export", "out", "--format", format);
    project.ok("--table", "Copy", "import", "out");
    assert.deepEqual(await storedIn(project, "Copy"), byKey(items));
    const { code, pk } = items.find((item) => item.code?.S);
    const [owner] = project.items("--table", "Copy", "get", "Doc", `code=${code.S}`);
    assert.equal(`DOC#${owner.id}`, pk.S);
    const again = project.ok("--table", "Copy", "import", "out").stderr;
    assert.match(again, new RegExp(` 0 written, ${items.length} already there`));
  });
}

for (const [way, script] of Object.entries({
  import: "m scan | m --table Copy import -",
  create: "for e in Doc Note Tag Settings; do m scan $e | m --table Copy create $e -; done",
})) {
  testOnTable(`scan piped to ${way} gives the same stored items`, async (project) => {
    const items = oddItems(seed + 1, 40);
    prepare(project, items);
    pipe(project, script);
    assert.deepEqual(await storedIn(project, "Copy"), byKey(items));
  });
}

testOnTable("put copies an item that has no revision, also with no reader", async (project) => {
  const items = oddItems(seed + 2, 40).filter((item) => item._type.S === "Note");
  prepare(project, items);
  pipe(project, "exec 1> >(:); wait $!; m scan Note | m --table Copy put Note -");
  assert.deepEqual(await storedIn(project, "Copy"), byKey(items));
});

testOnTable("get piped to put changes only the revision and the times", async (project) => {
  const items = oddItems(seed + 3, 40).filter((item) => item._type.S === "Doc");
  prepare(project, items);
  pipe(project, "m get Doc id=d0 | m put Doc -; m scan Doc --where 'id != \"d0\"' | m put Doc -");
  const after = await storedIn(project, "Shop");
  for (const [key, before] of Object.entries(byKey(items))) {
    const { changed, made } = after[key];
    assert.ok(Date.now() - Date.parse(changed.S) < 600_000);
    const version = { N: String(Number(before.version?.N ?? 0) + 1) };
    const created = before.made?.S ? before.made : made;
    assert.deepEqual(after[key], { ...before, changed, version, made: created });
  }
  const [read] = project.items("get", "Doc", "id=d0");
  project.ok("delete", "Doc", "id=d0");
  project.fails(/use create[^]*not_found/, "put", "Doc", JSON.stringify(read));
});

const line = (sku, more) => ({ M: { sku: { S: sku }, tags: { L: [] }, ...more } });
const doc = {
  pk: { S: "DOC#a" },
  sk: { S: "DOC" },
  _type: { S: "Doc" },
  id: { S: "a" },
  gsi1pk: { S: "STATE#open" },
  gsi1sk: { S: "a" },
  text: { NULL: true },
  seenAt: { S: "2024-05-06T09:08:09+02:00" },
  oldNick: { S: "Al" },
  extra: { M: { set: { SS: ["a"] }, bytes: { B: "AAE=" }, n: { N: "1" } } },
  main: line("m", { secret: { S: "kept" } }),
  lines: { L: [line("x", { of: { S: "x" } }), line("y", { of: { S: "y" } })] },
  amount: { N: "5" },
  note: { S: "undeclared" },
};

testOnTable("an edit wins, and what it does not touch stays", async (project) => {
  prepare(project, [doc]);
  const [row] = project.items("get", "Doc", "id=a");
  const edited = {
    ...row,
    state: "shut",
    text: "now",
    seen: "2030-01-01",
    nick: "Bo",
    extra: { set: ["a", "b"], bytes: "AAE=", n: 2 },
    main: { ...row.main, sku: "n" },
    lines: [row.lines[1], { ...row.lines[0], note: "z" }],
    amount: undefined,
  };
  project.ok("--table", "Copy", "create", "Doc", JSON.stringify(edited));
  const expected = {
    ...doc,
    state: { S: "shut" },
    gsi1pk: { S: "STATE#shut" },
    text: { S: "now" },
    seenAt: { S: "2030-01-01T00:00:00.000Z" },
    nick: { S: "Bo" },
    extra: { M: { set: { SS: ["a", "b"] }, bytes: { B: "AAE=" }, n: { N: "2" } } },
    main: line("n", { secret: { S: "kept" } }),
    lines: { L: [line("y", { of: { S: "y" } }), line("x", { of: { S: "x" }, note: { S: "z" } })] },
  };
  delete expected.amount;
  delete expected.oldNick;
  assert.deepEqual(await storedIn(project, "Copy"), byKey([expected]));
  const unclear = JSON.stringify({ ...row, id: "b", lines: [{ sku: "z" }] });
  project.fails(/lines.*one kind of edit/, "--table", "Copy", "create", "Doc", unclear);
});

testOnTable("an import builds the keys of its own schema", async (project) => {
  prepare(project, [doc]);
  project.ok("export", "out", "--format", "csv");
  const moved = schema
    .replace('["DOC#{id}", DOC]', '[DOCS, "D#{id}"]')
    .replace('["STATE#{state}", "{id}"]', '["NOTE#{note}", "{seen}"]')
    .replace("      text:", "      note: optional<string>\n$&");
  const onCopy = ["--schema", project.write("moved.yaml", moved), "--table", "Copy"];
  project.ok(...onCopy, "table", "delete", "--yes");
  project.ok(...onCopy, "table", "create");
  project.ok(...onCopy, "import", "out");
  const keys = {
    pk: { S: "DOCS" },
    sk: { S: "D#a" },
    gsi1pk: { S: "NOTE#undeclared" },
    gsi1sk: { S: "2024-05-06T07:08:09.000Z" },
  };
  assert.deepEqual(await storedIn(project, "Copy"), byKey([{ ...doc, ...keys }]));
  project.write("monotable.yaml", schema.replace("  Doc:", "  Paper:"));
  project.fails(/nothing was written.*'Doc', which is no entity/, "import", "out");
});

testOnTable("items that the library wrote are plain rows", (project) => {
  project.write("monotable.yaml", schema);
  const fields = { text: "", seen: "2027-01-01", lines: [{ sku: "a" }], body: "b", city: "c" };
  project.create("Doc", { id: "a", ...fields, extra: { list: [1, null] }, labels: ["x"] });
  project.create("Doc", { id: "b", ratio: 0.1, padded: 7, expires: "2999-01-01" });
  for (const format of ["jsonl", "csv", "sqlite"]) project.ok("export", format, "--format", format);
  assert.equal(parseLines(project.read("jsonl/Doc.jsonl")).length, 2);
  for (const file of ["jsonl/Doc.jsonl", "csv/Doc.csv", "sqlite"])
    assert.doesNotMatch(project.read(file), /_stored/);
});
