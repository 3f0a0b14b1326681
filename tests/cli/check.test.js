// The findings of `check`, and the bill of `cost`.
import assert from "node:assert/strict";
import { parseLines, program, shop, testInFolder } from "./support.js";

const more = (entity) => ["patterns:\n", `  ${entity}\npatterns:\n`];
const expecting = (amounts) => ["  Order:\n", `  Order:\n    expect: {${amounts}}\n`];
const indexes = (lines) => ["  indexes:\n", `  indexes:\n${lines}`];
const tooMany = Array.from({ length: 19 }, (_, i) => `    extra${i}: {key: [e${i}]}\n`).join("");
const localIndex = indexes("    lsi: {key: [order_id], local: true}\n");
const readsLocal = [
  "patterns:\n",
  "patterns:\n  l: {entities: Order, by: customer_id, index: lsi}\n",
];

for (const [name, severity, reason, ...edits] of [
  [
    "key_collision",
    "error",
    /Customer \(customer_id="1"\) and Note \(id="1", kind="PROFILE"\) .* CUSTOMER#1 \/ PROFILE/,
    more('Note: {key: ["CUSTOMER#{id}", "{kind}"], fields: {id: string, kind: string}}'),
  ],
  [
    "unserved_pattern",
    "error",
    /no key serves account/,
    ["Customer, Order], by: [customer_id]", "Customer], by: [name]"],
  ],
  ["broken_limit", "error", /at most 20 global/, indexes(tooMany)],
  ["broken_limit", "error", /409,600/, expecting("bytes: 409601")],
  ["broken_limit", "error", /1024/, ["PROFILE", "P".repeat(1025)]],
  ["invalid_schema", "error", /unknown key 'rnage'/, ["range: total}", "rnage: total}"]],
  [
    "reads_other_items",
    "warning",
    /account also reads.*Payment/,
    more('Payment: {key: ["CUSTOMER#{id}", "PAYMENT#{n}"], fields: {id: string, n: string}}'),
  ],
  [
    "hot_partition",
    "warning",
    /gsi2 takes about 1,500 write units/,
    expecting("creates_per_second: 1500"),
  ],
  [
    "hot_partition",
    "warning",
    /gsi1 takes about 3,500 read units/,
    ["range: total}", "range: total, per_second: 14000, items: 1}"],
  ],
  ["collection_too_large", "warning", /nothing bounds the number of Order/, localIndex, readsLocal],
  [
    "reads_other_items",
    "warning",
    /reads all that lies between them/,
    [
      "patterns:\n",
      `  Refund: {key: ["CUSTOMER#{customer_id}", "ORDER_REFUND#{order_id}"], fields: {customer_id: string, order_id: string}}
patterns:
  sale: {entities: [Order, Refund], by: [customer_id, order_id]}\n`,
    ],
  ],
  ["unused_index", "warning", /no entity is in spare/, indexes("    spare: {key: [x]}\n")],
  ["unused_index", "warning", /no pattern reads gsi2/, [/ {2}big:.*\n/, ""]],
  [
    "oversized_projection",
    "warning",
    /gsi1 holds entries of 3,000 bytes/,
    expecting("bytes: 3000, creates_per_second: 50"),
  ],
  ["oversized_projection", "warning", /projects totl/, ["project: keys", "project: [totl]"]],
  ["large_blob", "warning", /Order has 100,000 bytes/, expecting("bytes: 100000")],
  [
    "unbounded_filter",
    "warning",
    /large filters a partition of gsi1/,
    ["patterns:\n", "patterns:\n  large: {entities: [Order], by: [status], where: total > 5}\n"],
  ],
  [
    "thin_projection",
    "warning",
    /gsi2 lacks fields of big/,
    ["  big: {", "  big: {per_second: 50, "],
  ],
  [
    "large_item_churn",
    "warning",
    /at least 20 write units/,
    expecting("bytes: 20000, updates_per_second: 5"),
  ],
]) {
  testInFolder(`check finds ${name}: ${reason.source}`, (project) => {
    const text = edits.reduce((schema, [old, edited]) => schema.replace(old, edited), shop);
    project.write("monotable.yaml", text);
    const { status, stdout } = project.exec(program, ["check", "--json"]);
    const found = parseLines(stdout).find((one) => one.name === name && reason.test(one.reason));
    assert.equal(found?.severity, severity, stdout);
    assert.ok(found.fix && found.line > 1);
    assert.equal(status, severity === "error" ? 1 : 0);
    const strict = project.exec(program, ["check", "--strict"]);
    assert.equal(strict.status, 1);
    assert.ok(strict.stdout.includes(`monotable.yaml:${found.line}:${found.column}: ${severity}`));
  });
}

testInFolder("a sound design is silent", (project) => {
  const { stdout, stderr } = project.ok("check");
  assert.equal(stdout + stderr, "");
  const counted = shop.replace(...localIndex).replace(...readsLocal);
  project.write("monotable.yaml", counted.replace(...expecting("items: 1000000")));
  assert.equal(project.ok("check").stdout, "");
});

testInFolder("cost gives the bill that the price list's arithmetic does", (project) => {
  project.write(
    "monotable.yaml",
    `monotable: 1
table: {name: Notes, key: [id]}
entities:
  Note: {fields: {id: string}, expect: {items: 1048576, bytes: 924, creates_per_second: 105}}
patterns:
  note: {entities: [Note], by: [id], per_second: 1400}
`,
  );
  const totals = (...words) =>
    project.items("cost", "--json", ...words).flatMap((line) => line.total ?? []);
  const near = (found, expected) =>
    expected.forEach((amount, i) => assert.ok(Math.abs(found[i] - amount) < 0.006, `${found}`));
  // 700 read units and 105 write units a second, or 1,000 and 150 provisioned; and 1 GB, which costs
  // $0.25 to store and $0.20 to recover.
  const onDemand = ((700 * 0.125 + 105 * 0.625) * 730 * 3600) / 1e6;
  const provisioned = (reads, writes) => (reads * 0.00013 + writes * 0.00065) * 730;
  near(totals(), [onDemand + 0.45, provisioned(1000, 150) + 0.45, provisioned(460, 92) + 0.45]);
  assert.match(project.ok("cost").stdout, /On demand .* \$402\.86\n[^]*us-east-1 as of 2026-10-13/);

  project.write("prices.yaml", "region: elsewhere\nmillion_reads: 0.25\nmillion_writes: 1.25");
  near(totals("--prices", "prices.yaml"), [2 * onDemand + 0.45]);
  const { stdout } = project.ok("cost", "--prices", "prices.yaml");
  assert.match(stdout, /write units, on demand +\$1\.25 +elsewhere\n[^]*month +\$0\.25 +us-east-1/);
  assert.match(stdout, /elsewhere, but us-east-1 for .*gigabyte_month/);
  const schema = project.read("monotable.yaml");
  project.write("monotable.yaml", `${schema}deployment: {point_in_time_recovery: false}`);
  near(totals(), [onDemand + 0.25]);
  project.write("prices.yaml", "milion_reads: 1\nutilization: 70");
  project.fails(/:1:1: .*'million_reads'[^]*:2:14: .*0\.7/, "cost", "--prices", "prices.yaml");
});
