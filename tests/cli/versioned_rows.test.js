// Rows that are exported under one version of a schema, and imported under another.
import assert from "node:assert/strict";
import { dollars, key, old, schemaOf, testOnChange } from "./changes.js";
import { allStored, store } from "./stored.js";

testOnChange(
  "fields that an older schema file lacks are not lost with its rows",
  schemaOf("id: string"),
  schemaOf(
    "id: string, tag: {type: optional<string>, key_only: true}, ref: {type: optional<string>, generate: uuid_v4}",
    { more: 'indexes: {gsi1: ["T#{tag}", "{id}"]}' },
  ),
  (project) => {
    project.plan();
    project.ok("migrate", "up", "--yes");
    project.create("Order", { id: "1", tag: "red", ref: "mine" });
    project.fails(/this schema file lacks/, ...old, "export", "rows");
    const rows = project.write("rows.jsonl", project.ok(...old, "scan", "Order").stdout);
    project.ok("--table", "Other", "table", "create");
    project.ok("--table", "Other", "import", "Order", rows);
    assert.deepEqual(project.items("--table", "Other", "scan", "Order"), [
      { _type: "Order", id: "1", tag: "red", ref: "mine" },
    ]);
  },
);

testOnChange(
  "an import and a repair follow the table, although their file is older",
  schemaOf("id: string, email: string"),
  schemaOf("id: string, email: {type: string, unique: true}, phone: optional<string>"),
  async (project) => {
    project.plan();
    project.fails(/is pending/, "audit", "--repair", "--delete", "undecodable", "--yes");
    project.ok("migrate", "up");
    project.create("Order", { id: "1", email: "a@x", phone: "555" });
    const before = await allStored(project);
    project.ok(...old, "import", "Order", project.write("1.csv", "id,email\n1,a@x"), "--overwrite");
    const second = project.write("2.csv", "id,email\n2,a@x");
    project.fails(/another item has this value/, ...old, "import", "Order", second);
    assert.deepEqual(await allStored(project), before);

    // As release 0.1 would write it.
    await store(project, { ...key(3), _type: "Order", id: "3", email: "c@x" });
    project.fails(/1 other_version/, ...old, "audit");
    project.ok(...old, "audit", "--repair");
    assert.equal(project.items("get", "Order", "email=c@x")[0].id, "3");
  },
);

testOnChange(
  "rows count as their schema file has them",
  dollars,
  schemaOf("id: string, dollars: int"),
  (project) => {
    project.createOld({ id: "1", dollars: 5 });
    project.plan();
    project.shell("sed -i 's/field: dollars/&, multiply: 100/' migrations/0001*");
    project.ok("migrate", "up", "--yes");
    project.ok("migrate", "down", "--yes");
    project.ok("export", "cents");
    project.fails(/Only one of the export/, ...old, "import", "cents", "--overwrite");
  },
);

testOnChange(
  "rows from before a computed field are imported only after a yes",
  schemaOf("id: string"),
  schemaOf("id: string, label: optional<string>"),
  (project) => {
    project.createOld({ id: "1" });
    project.ok(...old, "export", "rows");
    project.plan("--compute", "Order.label=id");
    project.ok("migrate", "up", "--yes");
    project.fails(/Only one of the export/, "import", "rows", "--overwrite");
  },
);
