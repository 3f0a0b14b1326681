// A time to live that begins, ends or meets items from before it.
import assert from "node:assert/strict";
import { migrateTo } from "./changes.js";
import { allStored } from "./stored.js";
import { testOnTable, testWith } from "./support.js";

const other = ["--table", "Other"];
const docs = (more) => `monotable: 1
table: {name: Shop, key: [pk, sk], time_to_live: ttl}
entities:
  Doc: {key: ["DOC#{id}", v0], fields: {id: string, code: {type: string, unique: true}${more}}}
`;

testWith(
  docs(", until: {type: timestamp, role: ttl}"),
  "the end of a time to live reaches claims, and items that have expired",
  async (project) => {
    project.create("Doc", { id: "1", code: "x", until: "2999-01-01" });
    project.create("Doc", { id: "2", code: "y", until: new Date(Date.now() - 60_000) });
    migrateTo(project, docs(""), "--drop", "Doc.until");
    assert.deepEqual(
      (await allStored(project)).filter((item) => "ttl" in item),
      [],
    );
  },
);

testOnTable("a restore asks before a time to live that its schema lacks", async (project) => {
  project.create("Order", { customer_id: "c1", total: 5 });
  project.ok("export", "backup", "--format", "dynamodb-json");
  project.ok(...other, "table", "create");
  await project.send("UpdateTimeToLive", {
    TableName: "Other",
    TimeToLiveSpecification: { AttributeName: "total", Enabled: true },
  });
  project.fails(/time to live is on total/, ...other, "import", "backup");
});

const invoices = (field, table = "", more = "") => `monotable: 1
table: {name: Shop, key: [pk, sk]${table}}
entities:
  Invoice: {key: ["I#{id}", I], fields: {id: string, ${field}: {type: timestamp, format: epoch_seconds}}}
${more}`;

testWith(
  invoices("expires"),
  "a time to live does not reach an older use of its attribute",
  async (project) => {
    project.create("Invoice", { id: "1", expires: "2026-01-01" });
    project.ok("export", "backup", "--format", "dynamodb-json");
    const session =
      '  Session: {key: ["S#{id}", S], fields: {id: string, expires: {type: timestamp, role: ttl}}}';
    project.write("monotable.yaml", invoices("due", ", time_to_live: expires", session));
    project.fails(/still have Invoice.expires/, "table", "apply");
    project.ok(...other, "table", "create");
    project.fails(/the source has Invoice.expires/, ...other, "import", "backup");
    const row = {
      id: "2",
      due: "2026-01-01",
      _stored: { others: { expires: { N: "1790000000" } } },
    };
    project.fails(
      /does not expire/,
      ...other,
      "import",
      "Invoice",
      project.write("row.jsonl", JSON.stringify(row)),
    );
  },
);
