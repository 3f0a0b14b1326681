import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { testInFolder, testOnTable } from "./support.js";

const customers = (project) =>
  project.items("scan", "Customer").sort((a, b) => a.customer_id.localeCompare(b.customer_id));

const expected = [
  {
    customer_id: "c1",
    name: "Zoë",
    zip: "05021",
    joined: "2027-03-25T00:00:00.000Z",
    balance: 1234.5,
  },
  { customer_id: "c2", name: "Bo", joined: "2027-02-01T00:00:00.000Z", balance: 0.125 },
];
const clean =
  "customer_id,name,zip,joined,balance\nc1,Zoë,05021,2027-03-25,1234.5\nc2,Bo,,2027-02-01,0.125\n";
const savedAs = {
  "clean CSV": clean,
  gzip: gzipSync(clean),
  "JSON Lines": expected.map((row) => JSON.stringify(row)).join("\n"),
  tabs: clean.replaceAll(",", "\t"),
  "a German sheet":
    "\ufeffKunden 2027;;;;\r\n;;;;\r\nCustomer ID;NAME; Zip ;Joined;Balance\r\n" +
    "c1;Zoë;05021;25.03.2027;1.234,50\r\n\r\nc2;Bo;;01.02.2027;0,125\r\n;;;;\r\n",
  "an American sheet":
    'CustomerId,Name,ZIP,Joined,Balance\nc1,Zoë,05021,3/25/2027,"1,234.50"\nc2,Bo,,"Feb 1, 2027",.125',
};

for (const [way, content] of Object.entries(savedAs)) {
  testOnTable(`import reads ${way}`, (project) => {
    project.ok("import", "Customer", project.write("rows", content));
    assert.deepEqual(
      customers(project),
      expected.map((row) => ({ _type: "Customer", ...row, interests: [] })),
    );
  });
}

testOnTable("an ambiguous file names the option that settles it", (project) => {
  const dates = project.write("dates.csv", "customer_id,name,joined\nc1,Ann,01/02/2027\n");
  project.fails(/--date-order/, "import", "Customer", dates);
  project.ok("import", "Customer", dates, "--date-order", "dmy");
  const latin = project.write("latin.csv", Buffer.from("customer_id,name\nc2,Zoë\n", "latin1"));
  project.fails(/--encoding/, "import", "Customer", latin);
  project.ok("import", "Customer", latin, "--encoding", "windows-1252");
  const [first, second] = customers(project);
  assert.deepEqual([first.joined, second.name], ["2027-02-01T00:00:00.000Z", "Zoë"]);
});

testOnTable("bad rows are named, and nothing is written", (project) => {
  const file = project.write(
    "bad.csv",
    'customer_id,name,age\nc1,"A\nB",1\nc2,Bo,old\nc3,Cy,3\nc3,Di,4\n',
  );
  const { stderr } = project.fails(/nothing was written/, "import", "Customer", file);
  assert.match(stderr, /line 4.*age.*old/);
  assert.match(stderr, /line 6.*line 5/);
  assert.deepEqual(customers(project), []);
  project.fails(/not imported/, "import", "Customer", file, "--skip-bad-rows");
  assert.equal(customers(project)[0].name, "A\nB");
});

testOnTable("an unknown column must be mapped or ignored", (project) => {
  const words = [
    "import",
    "Customer",
    project.write("a.csv", "customer_id,name,Postcode,Notes\nc1,Ann,01,x\n"),
  ];
  project.fails(/Postcode/, ...words);
  project.ok(...words, "--map", "Postcode=zip", "--ignore-column", "Notes");
  assert.equal(customers(project)[0].zip, "01");
});

testOnTable("a different existing item is kept unless asked", (project) => {
  project.create("Customer", { customer_id: "c1", name: "Ann" });
  const file = project.write("a.csv", "customer_id,name\nc1,Bo\n");
  project.fails(/--overwrite/, "import", "Customer", file);
  assert.equal(customers(project)[0].name, "Ann");
  project.ok("import", "Customer", file, "--overwrite");
  assert.equal(customers(project)[0].name, "Bo");
});

for (const signal of ["SIGKILL", "SIGINT"]) {
  testOnTable(`after ${signal}, running again leaves each row once`, async (project) => {
    const totals = Array.from({ length: 600 }, (_, i) => i >> 1);
    const file = project.write(
      "orders.csv",
      "customer_id,total\n" + totals.map((n) => `c1,${n}\n`).join(""),
    );
    const first = project.start("import", "Order", file, "--capacity", "40");
    while (project.items("scan", "--limit", "1").length === 0) await sleep(20);
    first.kill(signal);
    assert.deepEqual(await once(first, "exit"), signal === "SIGINT" ? [130, null] : [null, signal]);
    assert.ok(project.items("scan").length < totals.length);
    project.ok("import", "Order", file);
    assert.deepEqual(
      project
        .items("scan")
        .map((order) => order.total)
        .sort((a, b) => a - b),
      totals,
    );
  });
}

testOnTable("DynamoDB JSON is written as it is", (project) => {
  const item = (id) => ({
    pk: { S: `CUSTOMER#${id}` },
    sk: { S: "PROFILE" },
    customer_id: { S: id },
    name: { S: "Ann" },
  });
  project.shell("mkdir -p s3/AWSDynamoDB/01/data");
  project.write(
    "s3/AWSDynamoDB/01/data/a.json.gz",
    gzipSync(JSON.stringify({ Item: item("c1") }) + "\n"),
  );
  const manifest = { itemCount: 1, dataFileS3Key: "prefix/AWSDynamoDB/01/data/a.json.gz" };
  project.write("s3/AWSDynamoDB/01/manifest-files.json", JSON.stringify(manifest) + "\n");
  project.ok("import", "s3");
  project.write("s3/AWSDynamoDB/01/manifest-summary.json", '{"itemCount": 2}');
  project.fails(/lists 1 of the export's 2 items/, "import", "s3");
  project.write("s3/AWSDynamoDB/01/manifest-summary.json", '{"itemCount": 1}');
  const model = {
    ModelName: "m",
    DataModel: [
      { TableName: "Shop", TableData: [item("c2")], TableFacets: [{ TableData: [item("c3")] }] },
    ],
  };
  project.ok("import", project.write("model.json", JSON.stringify(model, null, 2)));
  assert.deepEqual(
    customers(project).map((one) => one.customer_id),
    ["c1", "c2", "c3"],
  );
});

testInFolder("a map that a Workbench model tags twice is one map", (project) => {
  const map = { M: { a: { N: "1" } } };
  const item = { pk: { S: "a" }, sk: { S: "b" }, twice: { M: map }, named: { M: { M: map } } };
  const file = project.write("model.json", JSON.stringify({ DataModel: [{ TableData: [item] }] }));
  const [{ request }] = project.items("--dry-run", "import", file);
  assert.deepEqual(request.Item, { ...item, twice: map });
});

testInFolder("a line has a limit", (project) => {
  const file = project.write("long.gz", gzipSync("customer_id,name\nc1," + "x".repeat(40e6)));
  project.fails(/32 MiB/, "--dry-run", "import", "Customer", file);
});

testOnTable("--set gives every row a value that the sheet leaves out", (project) => {
  const file = project.write("orders.csv", "total\n5\n7\n");
  project.fails(/required field 'customer_id' \(use --map or --set\)/, "import", "Order", file);
  for (const id of ["c1", "c2"]) {
    project.ok("import", "Order", file, "--set", `customer_id=${id}`);
    const orders = project.items("query", "Order", `customer_id=${id}`);
    assert.deepEqual(orders.map((order) => order.total).sort(), [5, 7]);
  }
  const other = project.write("other.jsonl", '{"customer_id": "c1", "total": 1}\n');
  const set = ["--set", "customer_id=c3"];
  project.fails(/line 1, column customer_id: .*another value/, "import", "Order", other, ...set);
  project.fails(/needs an entity/, "import", other, ...set);
});

testOnTable("--list-separator reads a list as people type it", (project) => {
  const rows = ['c1,Ann,"go, chess,"', "c2,Bo,", 'c3,Cy,"[""a"",""b""]"', 'c4,Di,"[a],[b]"'];
  const file = project.write("in.csv", ["customer_id,name,interests", ...rows].join("\n"));
  project.fails(/line 2, column interests: .*--list-separator/, "import", "Customer", file);
  project.ok("import", "Customer", file, "--list-separator", ",");
  assert.deepEqual(
    customers(project).map((customer) => customer.interests),
    [["chess", "go"], [], ["a", "b"], ["[a]", "[b]"]],
  );
});

testOnTable("a row with an empty set gets a generated id too", (project) => {
  const schema = project.read("monotable.yaml");
  project.write("monotable.yaml", schema.replace("total: decimal", "$&\n      tags: set<string>"));
  const file = project.write("orders.csv", "customer_id,total,tags\nc1,5,\n");
  assert.match(project.ok("import", "Order", file).stderr, /1 written/);
  assert.match(project.ok("import", "Order", file).stderr, /1 already there/);
});

const things = `monotable: 1
table: {name: Shop, key: [pk, sk]}
entities:
  Thing:
    key: ["{id}", THING]
    fields:
      id: string
      owner: optional<string>
      picture: optional<binary>
      colours: optional<list<string>>
      sizes: optional<map<string>>
      extra: any
  Tag:
    key: ["{tag}", TAG]
    fields: {tag: string}
`;

/** The item that the first row would be stored as. */
function firstItem(project, content, ...words) {
  project.write("monotable.yaml", things);
  const file = project.write("rows", content);
  return project.items("--dry-run", "import", "Thing", file, ...words)[0].request.Item;
}
const quoted = (json) => `"${JSON.stringify(json).replaceAll('"', '""')}"`;

testInFolder("a cell in DynamoDB JSON is read as that, or asked about", (project) => {
  const L = [{ S: "red" }, { S: "blue" }];
  for (const cell of [L, { L }])
    assert.deepEqual(firstItem(project, `id,colours\n1,${quoted(cell)}`).colours, { L });
  const sizes = firstItem(project, `id,sizes\n1,${quoted({ S: "small" })}`).sizes;
  assert.deepEqual(sizes, { M: { S: { S: "small" } } });
  const either = `id,extra\n1,${quoted([{ S: "red" }])}`;
  const extra = (form) => firstItem(project, either, "--json-cells", form).extra;
  assert.deepEqual(extra("dynamodb"), { L: [{ S: "red" }] });
  assert.deepEqual(extra("plain"), { L: [{ M: { S: { S: "red" } } }] });
  project.fails(/line 2, column extra: .*DynamoDB JSON/, "--dry-run", "import", "Thing", "rows");
});

testInFolder("quotes make an empty cell text, unless every cell has them", (project) => {
  const fromConsole = '"id","owner"\r\n"1",""\r\n"2","k""it"\r\n';
  assert.equal(firstItem(project, fromConsole).owner, undefined);
  assert.deepEqual(firstItem(project, fromConsole, "--null", "NULL").owner, { S: "" });
  assert.deepEqual(firstItem(project, `${fromConsole}"3",\r\n`).owner, { S: "" });
  assert.deepEqual(firstItem(project, 'id,owner\n"1",""').owner, { S: "" });
});

testInFolder("0x starts hexadecimal, unless the file is in base64", (project) => {
  const picture = (rows, ...words) => firstItem(project, `id,picture\n${rows}`, ...words).picture.B;
  const fromHex = (digits) => Buffer.from(digits, "hex").toString("base64");
  assert.equal(picture("1,0xCAFE01"), fromHex("CAFE01"));
  assert.equal(picture("1,0xcafe"), fromHex("CAFE"));
  assert.equal(picture("1,0xCAFE01\n2,AAE="), "0xCAFE01");
  assert.equal(picture("1,0xCAFE01", "--binary", "base64"), "0xCAFE01");
  project.write("rows", "id,picture\n1,0xCAFE01\n2,AAE=\n3,0xCAFE");
  project.fails(/line 2.*--binary/, "--dry-run", "import", "Thing", "rows");
});

testInFolder("in a single column, no value is taken for a blank line or the header", (project) => {
  project.write("monotable.yaml", things);
  const words = ["--dry-run", "import", "Tag"];
  project.fails(/line 3.*quotes[^]*line 4/, ...words, project.write("a", "tag\nred\ntag\n \n"));
  assert.match(project.ok(...words, project.write("b", 'tag\n"tag"\n\n" "\n')).stderr, /2 rows/);
});

testOnTable("a time keeps as many decimals as its field does", (project) => {
  project.write(
    "monotable.yaml",
    `monotable: 1
table: {name: Shop, key: [pk, sk]}
entities:
  Event:
    key: ["{id}", "{at}"]
    fields:
      id: string
      at: {type: timestamp, format: nanos}
      fine: {type: timestamp, format: micros}
      plain: timestamp
`,
  );
  const written = {
    python: ["2027-03-25T23:59:59.999456+00:00", "999456000"],
    go: ["2027-03-26 01:59:59.999456789 +0200 CEST", "999456789"],
    java: ["2027-03-26T00:59:59.999456789+01:00[Europe/Paris]", "999456789"],
    dotnet: ["3/25/2027 11:59:59.9994567 PM", "999456700"],
  };
  const rows = Object.entries(written).map(([id, [time]]) => `${id},${time},${time},${time}\n`);
  project.ok("import", "Event", project.write("rows", `id,at,fine,plain\n${rows.join("")}`));
  for (const [id, [time, digits]] of Object.entries(written)) {
    const [at, fine, plain] = [9, 6, 3].map((n) => `2027-03-25T23:59:59.${digits.slice(0, n)}Z`);
    const expected = [{ _type: "Event", id, at, fine, plain }];
    assert.deepEqual(project.items("get", "Event", `id=${id}`, `at=${time}`), expected);
    const filtered = ["--to", "2027-03-25", "--where", `fine == "${time}"`];
    assert.deepEqual(project.items("query", "Event", `id=${id}`, ...filtered), expected);
  }
});
