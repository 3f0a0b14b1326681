// An import never stores a row twice, and never takes a new row for an old one.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { testOnTable } from "./support.js";

const schemaWith = (fields) => `monotable: 1
table: {name: Shop, key: [pk, sk]}
entities:
  Payment:
    key: ["P#{id}", P]
    fields: {id: {type: string, generate: ulid}, ${fields}}
`;
const use = (project, fields) => project.write("monotable.yaml", schemaWith(fields));
const amounts = (project) =>
  project
    .items("scan")
    .map((payment) => Number(payment.amount))
    .sort();
const importing = (project, content, ...words) => [
  "import",
  "Payment",
  project.write("rows", content),
  ...words,
];

testOnTable("the same rows are known in another layout, schema or options", (project) => {
  use(project, "amount: int, day: timestamp");
  const rows = "amount,day,note\n1,01/02/2027,x\n1,01/02/2027,x\n2,03/04/2027,1.50\n";
  const ignoring = ["--ignore-column", "note", "--date-order", "dmy"];
  project.ok(...importing(project, rows, ...ignoring));
  const savedAgain =
    '\ufeffNote;Day;Amount\r\nx;2027-02-01;1\r\n\r\n"x";2027-02-01;1\r\n1.5;2027-04-03;2\r\n';
  for (const content of [gzipSync(rows), savedAgain])
    assert.match(project.ok(...importing(project, content, ...ignoring)).stderr, /3 already there/);

  use(project, "org: optional<string>, note: optional<string>, day: timestamp, amount: decimal");
  const amended = ["--date-order", "mdy", "--set", "org=acme"];
  project.fails(/--overwrite/, ...importing(project, rows, ...amended));
  project.ok(...importing(project, rows, ...amended, "--overwrite"));
  assert.deepEqual(amounts(project), [1, 1, 2]);
  assert.ok(project.items("scan").every((payment) => payment.org === "acme"));
});

testOnTable("equal rows of two files are two items", (project) => {
  use(project, "amount: int");
  project.ok(...importing(project, "amount\n1\n2\n"));
  project.ok(...importing(project, "amount\n1\n3\n"));
  assert.deepEqual(amounts(project), [1, 1, 2, 3]);
});

testOnTable("a file that had bad rows can be mended and resumed", (project) => {
  use(project, "amount: int");
  const bad = "amount\nx\n1\n2\ny\n2\n";
  for (let run = 0; run < 2; run++)
    project.fails(/again with --resume/, ...importing(project, bad, "--skip-bad-rows"));
  const mended = "amount\n1\n2\n2\n2\n";
  project.fails(/nothing was written.*--resume.*--new-rows/, ...importing(project, mended));
  assert.deepEqual(amounts(project), [1, 2, 2]);
  project.ok(...importing(project, mended, "--resume"));
  assert.deepEqual(amounts(project), [1, 2, 2, 2]);
  project.ok(...importing(project, "amount\n1\n", "--new-rows"));
  project.ok(...importing(project, "amount\n1\n"));
  assert.deepEqual(amounts(project), [1, 1, 2, 2, 2]);
});

testOnTable("a rerun may correct how dates and numbers are read", (project) => {
  use(project, "amount: decimal, day: optional<timestamp>");
  const rows = 'amount,day\n"1,234",01/02/2027\n';
  for (const options of [
    "--decimal point --ignore-column day",
    "--decimal point --date-order dmy --overwrite",
    "--decimal comma --date-order mdy --overwrite",
  ])
    project.ok(...importing(project, rows, ...options.split(" ")));
  assert.deepEqual(amounts(project), [1.234]);
});

testOnTable("rows that would get other keys are not stored again", (project) => {
  use(project, "amount: int");
  const words = importing(project, "amount\n1\n2\n");
  project.ok(...words);
  project.write("monotable.yaml", schemaWith("amount: int").replace("P#", "PAYMENT#"));
  project.fails(/nothing was written.*under other keys/, ...words);
  assert.deepEqual(amounts(project), [1, 2]);
});

testOnTable("another value in --set never replaces a row", (project) => {
  use(project, "amount: int, org: optional<string>");
  project.ok(...importing(project, "amount\n1\n"));
  for (const org of ["org=a", "org=b", "org=a", "org=b"])
    project.ok(...importing(project, "amount\n1\n", "--set", org, "--overwrite"));
  const orgs = project.items("scan").map((payment) => payment.org);
  assert.deepEqual(orgs.sort(), ["a", "b"]);
});

testOnTable("files with bad rows are told apart by every row", (project) => {
  use(project, "amount: int");
  const file = (start) => {
    const rows = Array.from({ length: 200 }, (_, i) => (i === 101 ? 7 : start + i));
    return `amount\nbad\n${rows.join("\n")}\n`;
  };
  project.fails(/again with --resume/, ...importing(project, file(1000), "--skip-bad-rows"));
  const other = importing(project, file(2000), "--skip-bad-rows");
  project.fails(/--resume.*--new-rows/, ...other);
  project.fails(/mend or remove its bad rows/, ...other, "--new-rows");
  const renamed = file(1000).replace("amount\nbad", "sum\n1");
  project.fails(
    /nothing to resume/,
    ...importing(project, renamed, "--map", "sum=amount", "--resume"),
  );
  assert.equal(amounts(project).length, 200);
});

testOnTable(
  "a number with a stray mark is a bad row, and says nothing of the others",
  (project) => {
    use(project, "amount: decimal");
    const rows = "amount\n1.250\n12.50.\n1.2.3\n192.168.1.1\n";
    project.fails(/3 of 4 rows/, ...importing(project, rows, "--skip-bad-rows"));
    assert.deepEqual(amounts(project), [1.25]);
  },
);

testOnTable("a hexadecimal binary in DynamoDB JSON is refused", (project) => {
  use(project, "parts: list<binary>");
  project.fails(/must be base64/, ...importing(project, 'parts\n"[{""B"":""0xCAFE01""}]"\n'));
});

testOnTable("an import that version 0.1 began is finished", async (project) => {
  use(project, "amount: int");
  // Version 0.1 gave this id to the first row.
  const id = "0000000000KV6Y3AM7G8C5FX11";
  const Item = { pk: { S: `P#${id}` }, sk: { S: "P" }, id: { S: id }, amount: { N: "1" } };
  await project.send("PutItem", { Item });
  const { stderr } = project.ok(...importing(project, "amount\n1\n2\n3\n"));
  assert.match(stderr, /2 written, 1 already there/);
});

/** Runs the command through a proxy, which hangs up when `loses` names a moment for a request. */
async function withLosses(project, loses, words) {
  const proxy = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const moment = loses(JSON.parse(body));
    if (moment === "before") return request.socket.destroy();
    const { headers } = request;
    const reply = await fetch(project.env.AWS_ENDPOINT_URL, { method: "POST", headers, body });
    const text = await reply.text();
    if (moment === "after") return request.socket.destroy();
    response.writeHead(reply.status).end(text);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const child = project.start(
    "--endpoint-url",
    `http://127.0.0.1:${proxy.address().port}`,
    ...words,
  );
  const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
  proxy.close();
  return { status, stderr: errors.join("") };
}

testOnTable("a write whose reply is lost is read back, or sent again", async (project) => {
  use(project, "amount: int");
  const losses = { 1: ["before"], 2: ["after"] };
  const loses = (request) => losses[request.Item?.amount.N]?.pop();
  const result = await withLosses(project, loses, importing(project, "amount\n1\n2\n3\n"));
  assert.equal(result.status, 0, result.stderr);
  assert.deepEqual(losses, { 1: [], 2: [] });
  assert.deepEqual(amounts(project), [1, 2, 3]);
});

testOnTable("a write that is never answered asks for the same file again", async (project) => {
  use(project, "amount: int");
  const words = importing(project, "amount\n1\n2\n");
  const loses = (request) => request.Item?.amount.N === "2" && "before";
  const { status, stderr } = await withLosses(project, loses, words);
  assert.equal(status, 1);
  assert.match(stderr, /run it again to go on/);
  project.ok(...words);
  assert.deepEqual(amounts(project), [1, 2]);
});
