import assert from "node:assert/strict";
import { createCipheriv, createDecipheriv } from "node:crypto";
import * as fs from "node:fs";
import { migrateTo } from "./changes.js";
import { program, testInFolder } from "./support.js";

const schema = (options, key = "P#{id}", name = "ssn") => `monotable: 1
table: {name: Shop, key: [pk, sk], indexes: {gsi1: {key: [gpk, gsk]}}}
entities:
  Person:
    key: ["${key}", P]
    indexes: {gsi1: ["SSN#{${name}}", "{id}"]}
    fields:
      id: string
      ${name}: {type: string, unique: true${options}}
      scores: {type: list<int>${options}}
`;
const encrypted = ", encrypted: true";

async function start(project, text) {
  project.write("monotable.yaml", text);
  project.ok("keyring", "new", "keys.json");
  project.env.MONOTABLE_KEYRING = "keys.json";
  await project.startEngine();
  project.create("Person", { id: "a", ssn: "secret-1", scores: [1, 2] });
}

const stored = async (project) => (await project.send("Scan", {})).Items;

/** XAES-256-GCM and the layout in docs/reference/stored-format.md, on Node's own AES. */
function decrypt(keyring, item, attribute) {
  const sealed = Buffer.from(item[attribute].B, "base64");
  const key = Buffer.from(keyring.keys[sealed.toString("hex", 1, 5)], "base64");
  const aes = (block) => createCipheriv("aes-256-ecb", key, null).update(block);
  const number = (bytes) => BigInt(`0x${bytes.toString("hex")}`);
  const doubled = number(aes(Buffer.alloc(16))) << 1n;
  const subkey = BigInt.asUintN(128, doubled) ^ (doubled >> 128n ? 0x87n : 0n);
  const half = (counter) => {
    const block = number(Buffer.from([0, counter, 0x58, 0, ...sealed.subarray(5, 17)])) ^ subkey;
    return aes(Buffer.from(block.toString(16).padStart(32, "0"), "hex"));
  };
  const counted = (text) => Buffer.from([0, text.length, ...Buffer.from(text)]);
  const gcm = createDecipheriv(
    "aes-256-gcm",
    Buffer.concat([half(1), half(2)]),
    sealed.subarray(17, 29),
  );
  gcm.setAAD(
    Buffer.concat([
      sealed.subarray(0, 5),
      counted(item.pk.S),
      counted(item.sk.S),
      Buffer.from(attribute),
    ]),
  );
  gcm.setAuthTag(sealed.subarray(-16));
  return `${gcm.update(sealed.subarray(29, -16))}${gcm.final()}`;
}

testInFolder(
  "a keyring is private and is never overwritten, and its values are as documented",
  async (project) => {
    await start(project, schema(encrypted));
    assert.equal(fs.statSync(`${project.folder}/keys.json`).mode & 0o777, 0o600);
    project.fails(/File exists/, "keyring", "new", "keys.json");
    const person = (await stored(project)).find((item) => item.ssn);
    assert.equal(decrypt(JSON.parse(project.read("keys.json")), person, "ssn"), "Ssecret-1");
    for (const command of [["check"], ["cost"], ["report", "report.html"], ["design"]])
      project.ok(...command);
    project.fails(/encrypted/, "generate", "stepfunctions", "Person.get");
    assert.doesNotMatch(
      project.fails(/scores/, "update", "Person", "id=a", "--set", 'scores=["secret"]').stderr,
      /secret/,
    );
  },
);

testInFolder(
  "a migration encrypts a table under old code, and moves and renames encrypt again",
  async (project) => {
    await start(project, schema(""));
    migrateTo(project, schema(encrypted));
    project.ok("--schema", "old.yaml", "create", "Person", '{"id": "b", "ssn": "secret-2"}');
    assert.equal(project.items("--schema", "old.yaml", "get", "Person", "id=a")[0].ssn, "secret-1");
    project.ok("migrate", "up", "--yes");
    assert.doesNotMatch(JSON.stringify(await stored(project)), /secret/);
    migrateTo(project, schema(encrypted, "Q#{id}", "tax_id"), "--rename", "Person.ssn=tax_id");
    assert.deepEqual(project.items("get", "Person", "tax_id=secret-1")[0].scores, [1, 2]);
    assert.equal(project.items("query", "Person", "tax_id=secret-2", "--index", "gsi1")[0].id, "b");
    project.ok("audit");
  },
);

testInFolder("after a rotation and a reencrypt step, the old key can go", async (project) => {
  await start(project, schema(encrypted));
  const { current: oldKey } = JSON.parse(project.read("keys.json"));
  project.ok("keyring", "stage", "keys.json");
  assert.equal(JSON.parse(project.read("keys.json")).current, oldKey);
  fs.mkdirSync(`${project.folder}/migrations`);
  project.write("migrations/0001-rotate.yaml", "migration: 1\nsteps:\n  - reencrypt: Person\n");
  project.fails(/only staged/, "migrate", "up");
  project.ok("keyring", "rotate", "keys.json");
  const keyring = JSON.parse(project.read("keys.json"));
  delete keyring.keys[oldKey];
  project.env.MONOTABLE_KEYRING = project.write("newer.json", JSON.stringify(keyring));
  project.fails(/keyring lacks/, "audit");
  project.fails(/keyring lacks/, "audit", "--repair", "--yes");
  project.env.MONOTABLE_KEYRING = "keys.json";
  project.ok("migrate", "up");
  project.env.MONOTABLE_KEYRING = "newer.json";
  assert.deepEqual(project.items("get", "Person", "ssn=secret-1")[0].scores, [1, 2]);
});

testInFolder("with no key, audit and export work and change nothing", async (project) => {
  await start(project, schema(encrypted));
  const before = await stored(project);
  const row = project.ok("get", "Person", "id=a").stdout;
  project.ok("export", "keyed");
  project.ok("export", "plain", "--decrypt");
  assert.doesNotMatch(project.shell("cat keyed/*.jsonl").stdout, /secret/);
  assert.equal(project.shell("cat plain/*.jsonl").stdout, row);
  delete project.env.MONOTABLE_KEYRING;
  assert.match(project.ok("audit", "--repair").stderr, /were not checked/);
  assert.deepEqual(await stored(project), before);
  const exports = [["a"], ["b", "--format", "csv"], ["c.sqlite"]];
  for (const words of exports) project.ok("export", ...words);
  project.fails(/MONOTABLE_KEYRING/, "import", "a");
  project.env.MONOTABLE_KEYRING = "keys.json";
  for (const [path] of exports) {
    project.ok("delete", "Person", "id=a");
    for (let run = 0; run < 2; run++) project.ok("import", path);
    assert.equal(project.ok("get", "Person", "ssn=secret-1").stdout, row);
  }
});

testInFolder("DynamoDB JSON brings no plain text into an encrypted field", async (project) => {
  await start(project, schema(encrypted));
  const before = await stored(project);
  const whole = JSON.parse(project.ok("get", "Person", "id=a", "--raw").stdout);
  const file = project.write("item.json", JSON.stringify({ ...whole, ssn: { S: "plain" } }));
  project.fails(/ssn/, "import", file, "--overwrite");
  assert.deepEqual(await stored(project), before);
  project.ok("import", project.write("item.json", JSON.stringify(whole)), "--overwrite");
});

const notes = (fields) => `monotable: 1
table: {name: Shop, key: [pk, sk], stream: new_and_old_images}
entities:
  Person: {key: ["P#{id}", P], fields: {id: string, ssn: string, scores: list<int>${fields}}}
`;
const withNote = notes(", note: {type: optional<any>, encrypted: true}");

testInFolder(
  "a ciphertext that cannot be carried over is refused, and never dropped",
  async (project) => {
    await start(project, notes(""));
    project.write("newer.yaml", withNote);
    project.fails(
      /does not have this encrypted field/,
      "--schema",
      "newer.yaml",
      "get",
      "Person",
      "id=a",
    );
    migrateTo(project, withNote);
    project.ok("update", "Person", "id=a", "--set", 'note="secret"');
    const row = project.ok("--schema", "old.yaml", "get", "Person", "id=a").stdout;
    project.fails(
      /another item/,
      "--schema",
      "old.yaml",
      "create",
      "Person",
      row.replace('"a"', '"b"'),
    );
    project.ok("export", "out");
    for (const other of [notes(""), notes(", note: optional<any>"), withNote.replace("P#", "Q#")]) {
      project.write("other.yaml", other);
      project.ok("--schema", "other.yaml", "--local", "other.db", "table", "create");
      project.fails(/--decrypt/, "--schema", "other.yaml", "--local", "other.db", "import", "out");
      fs.rmSync(`${project.folder}/other.db`);
    }
  },
);

testInFolder("a decrypted row keeps what its plain text cannot say", async (project) => {
  await start(project, withNote);
  const _stored = { fields: { note: { SS: ["x"] } } };
  project.create("Person", { id: "b", ssn: "", note: ["x"], _stored });
  assert.deepEqual(project.items("get", "Person", "id=b")[0]._stored, _stored);
});

testInFolder("a field that the schema file lacks is not decrypted unasked", async (project) => {
  await start(project, schema(""));
  project.write("first.yaml", schema(""));
  migrateTo(project, `${schema("")}      note: optional<string>\n`);
  migrateTo(project, `${schema("")}      note: {type: optional<string>${encrypted}}\n`);
  project.fails(/now encrypts/, "--schema", "first.yaml", "export", "out");
});

testInFolder("a row does not bring a field's plain text back under an alias", async (project) => {
  const withField = (field) => `${schema("").split("    indexes: {gsi1: [")[0]}    fields:
      id: string
      scores: list<int>
      ${field}
`;
  await start(project, withField("ssn: string"));
  project.write("alias.yaml", withField("tax: {type: string, alias: ssn}"));
  const rows = project.write(
    "rows.jsonl",
    project.ok("--schema", "alias.yaml", "scan", "Person").stdout,
  );
  project.write("monotable.yaml", withField(`tax: {type: string${encrypted}}`));
  project.ok("--table", "Other", "table", "create");
  project.ok("--table", "Other", "import", "Person", rows);
  assert.equal(project.items("--table", "Other", "scan", "Person")[0].tax, "secret-1");
  assert.doesNotMatch(project.ok("--table", "Other", "scan", "--raw").stdout, /secret-1/);
});

testInFolder("nothing is decrypted unasked", async (project) => {
  await start(project, notes(""));
  migrateTo(project, notes("").replace("ssn: string", "ssn: {type: string, encrypted: true}"));
  const watch = ["watch", "--from-start", "--until-idle"];
  project.fails(/now encrypts/, "--schema", "old.yaml", "export", "out");
  project.fails(/now encrypts/, "--schema", "old.yaml", ...watch);
  project.fails(/plain text/, "migrate", "down");
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write(
    "monotable.yaml",
    project.read("old.yaml").replace("id: string", "id: string, copy: string"),
  );
  project.ok("migrate", "plan", "old.yaml", "--compute", "Person.copy=ssn");
  project.fails(/plain text/, "migrate", "up");
  delete project.env.MONOTABLE_KEYRING;
  project.fails(/keyring/, "--schema", "old.yaml", ...watch, "--decrypt");
});

testInFolder("rotations at once lose no key", (project) => {
  project.ok("keyring", "new", "keys.json");
  project.shell(`for i in 1 2 3 4 5 6; do ${program} keyring rotate keys.json & done; wait`);
  assert.equal(Object.keys(JSON.parse(project.read("keys.json")).keys).length, 8);
});

testInFolder("a value that `migrate down` left behind moves with its item", async (project) => {
  await start(project, notes(""));
  migrateTo(project, withNote);
  project.ok("update", "Person", "id=a", "--set", 'note="secret"');
  project.fails(
    /plain text of the encrypted field/,
    "update",
    "Person",
    "id=a",
    "--copy",
    "ssn=note",
  );
  project.ok("migrate", "down", "--yes");
  project.shell("rm -r migrations && cp old.yaml monotable.yaml");
  migrateTo(project, notes("").replace("P#", "Q#"));
  migrateTo(project, withNote.replace("P#", "Q#"));
  assert.equal(project.items("get", "Person", "id=a")[0].note, "secret");
});

testInFolder("a row's null does not pass for clearing its sealed value", async (project) => {
  await start(project, schema(encrypted));
  project.ok("export", "out");
  const edited = { ...JSON.parse(project.read("out/Person.jsonl")), scores: null };
  const file = project.write("rows.jsonl", JSON.stringify(edited));
  project.fails(/scores: the row has null here/, "import", "Person", file, "--overwrite");
});

testInFolder("a NULL in an encrypted field's place is exported and imported", async (project) => {
  await start(project, `${schema(encrypted)}      age: {type: optional<int>${encrypted}}\n`);
  await project.send("UpdateItem", {
    Key: { pk: { S: "P#a" }, sk: { S: "P" } },
    UpdateExpression: "SET age = :none",
    ExpressionAttributeValues: { ":none": { NULL: true } },
  });
  const other = ["--table", "Other"];
  project.ok("export", "out");
  project.ok(...other, "table", "create");
  project.ok(...other, "import", "out");
  assert.deepEqual(project.items(...other, "scan", "--raw", "Person")[0].age, { NULL: true });
});

testInFolder("whole items need the table's keyring, and not only their own", async (project) => {
  await start(project, schema(encrypted));
  project.ok("keyring", "new", "other.json");
  project.env.MONOTABLE_KEYRING = "other.json";
  const other = ["--table", "Other"];
  project.ok(...other, "table", "create");
  project.ok(...other, "create", "Person", '{"id": "b", "ssn": "secret-2"}');
  const file = project.write(
    "b.json",
    project.ok(...other, "get", "Person", "id=b", "--raw").stdout,
  );
  const before = await stored(project);
  project.fails(/nothing was written: .*another keyring/, "import", file);
  assert.deepEqual(await stored(project), before);
  project.env.MONOTABLE_KEYRING = "keys.json";
  project.fails(/rows are bad/, "import", file, "--dry-run");
});

testInFolder("changes that are stored in plain text are their owner's alone", async (project) => {
  await start(project, schema(encrypted).replace("name: Shop", "name: Shop, stream: new_image"));
  const watch = (words) =>
    project.shell(`umask 022; "$0" watch --from-start --until-idle ${words}`);
  watch("--into begun");
  for (const folder of ["fresh", "begun"]) {
    watch(`--decrypt --into ${folder}`);
    assert.equal(fs.statSync(`${project.folder}/${folder}/Person.jsonl`).mode & 0o777, 0o600);
  }
});

testInFolder("an export does not set plain text aside for an encrypted field", async (project) => {
  await start(project, schema(""));
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write("monotable.yaml", schema(encrypted));
  project.ok("migrate", "plan", "old.yaml");
  project.ok("migrate", "up", "--canary", "0.01", "--yes");
  delete project.env.MONOTABLE_KEYRING;
  project.fails(/key_unavailable/, "export", "rows");
});

testInFolder("an id that an import makes says nothing of encrypted values", (project) => {
  project.write(
    "monotable.yaml",
    schema(encrypted).replace("id: string", "id: {type: string, generate: ulid}"),
  );
  const rows = project.write("rows.csv", "ssn\nsecret-1\n");
  const ids = ["a", "b"].map((name) => {
    project.ok("keyring", "new", `${name}.json`);
    project.env.MONOTABLE_KEYRING = `${name}.json`;
    const local = ["--local", `${name}.db`];
    project.ok(...local, "table", "create");
    for (let run = 0; run < 2; run++) project.ok(...local, "import", "Person", rows);
    return project.items(...local, "scan", "Person").map((one) => one.id);
  });
  assert.deepEqual(
    ids.map((some) => some.length),
    [1, 1],
  );
  assert.notDeepEqual(ids[0], ids[1]);
});

testInFolder("options about an export's encrypted fields are not passed over", async (project) => {
  await start(project, schema(encrypted));
  project.ok("export", "rows", "--format", "csv");
  project.ok("import", "rows", "--overwrite", "--ignore-column", "scores");
  assert.deepEqual(project.items("scan")[0].scores, []);
  migrateTo(project, `${schema(encrypted)}      note: {type: optional<string>${encrypted}}\n`);
  project.ok("update", "Person", "id=a", "--set", "note=secret-2");
  project.fails(/this schema file lacks/, "--schema", "old.yaml", "export", "plain", "--decrypt");
});
