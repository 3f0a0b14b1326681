import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { gzipSync } from "node:zlib";
import { program, shop, testInFolder, testOnTable } from "./support.js";

const item = '{"Item": {"pk": {"S": "a"}, "sk": {"S": "b"}}}\n';
const withIndexes = shop.replace(
  "  indexes:\n",
  "$&    by_zip: {key: [zip]}\n    by_name: {key: [name]}\n",
);

/** Runs each `[script, status, message]`, in which `m` is the command. */
function expectAll(project, cases) {
  for (const [script, status, message = /^/] of cases) {
    const result = project.shell(`m() { "$0" "$@"; }; ${script}`);
    assert.equal(result.status, status, `${script}: ${result.stderr}`);
    assert.match(result.stderr, message, script);
  }
}

testInFolder("a bad file is named with its fault, and nothing is left behind", (project) => {
  const readers = [
    ["--schema bad/1.yaml generate cpp", shop],
    ["--schema bad/1.yaml design", shop],
    ["generate cloudformation --previous bad/1.yaml", shop],
    ["migrate plan bad/1.yaml", shop],
    ["migrate up --migrations bad", "migration: 1\nsteps: [{rebuild_keys: Order}]", "optional"],
    ["cost --prices bad/1.yaml", "{region: eu-west-1}"],
    ["adopt bad/1.yaml", '{"Table": {"TableName": "Shop"}}'],
    ["import Customer bad/1.yaml", 'customer_id,name\nc1,"Ann Lee"'],
    ["import bad/1.yaml", item],
    ["export out --source bad/1.yaml", item],
    ["watch --checkpoint bad/1.yaml", '{"checkpoint": 1}', "optional"],
  ];
  const path = `${project.folder}/bad/1.yaml`;
  fs.mkdirSync(`${project.folder}/bad`);
  project.write("huge", "x".repeat(33 << 20));
  const faults = [
    [/empty|damaged/, () => fs.writeFileSync(path, "")],
    [/cut short|never closed|damaged/, (good) => fs.writeFileSync(path, good.slice(0, -4))],
    [
      /not a text file|not UTF-8/,
      () => fs.writeFileSync(path, Buffer.from("\x89PNG\r\n\0\0\0\r", "latin1")),
    ],
    [
      /not a text file|cut short/,
      (good) => fs.writeFileSync(path, gzipSync(good).subarray(0, -12)),
    ],
    [
      /not a text file|followed by other data/,
      (good) => fs.writeFileSync(path, Buffer.concat([gzipSync(good), Buffer.from("\nmore\n")])),
    ],
    [/at most \d+ MiB/, () => fs.linkSync(`${project.folder}/huge`, path)],
    [/Is a directory|not an S3 export/, () => fs.mkdirSync(path)],
  ];
  for (const [command, good, isOptional] of readers) {
    for (const [cause, make] of isOptional ? faults : [...faults, [/No such file/, () => {}]]) {
      make(good);
      assert.match(project.fails(cause, ...command.split(" ")).stderr, /bad\/1\.yaml/, command);
      fs.rmSync(path, { recursive: true, force: true });
    }
  }
  assert.deepEqual(project.files(), ["bad", "huge", "monotable.yaml"]);
});

testInFolder("YAML as it is typed gives the same result, or its cause", (project) => {
  const header = project.ok("generate", "cpp").stdout;
  for (const saved of [shop.replaceAll("\n", "\r"), Buffer.from(`\uFEFF${shop}`, "utf16le")]) {
    project.write("monotable.yaml", saved);
    assert.equal(project.ok("generate", "cpp").stdout, header);
    project.ok("migrate", "plan", "monotable.yaml");
  }
  for (const [cause, typed] of [
    [/line 3 is indented with a tab/, shop.replaceAll("\n  ", "\n\t")],
    [/line 1 has a no-break space/, shop.replace(" ", "\u00A0")],
    [/line 1 is a Markdown fence/, "```yaml\n" + shop + "```\n"],
  ]) {
    project.write("typed.yaml", typed);
    project.fails(cause, "--schema", "typed.yaml", "design");
  }
  project.write("prices.yaml", "currency: EUR\nmillion_reads: 0.1");
  project.fails(/'million_writes' is missing.*dollars/, "cost", "--prices", "prices.yaml");
});

testInFolder("a dead endpoint is named", async (project) => {
  project.write("items.json", item);
  const commands = [
    "scan",
    "table apply",
    "migrate up",
    "audit",
    "watch",
    "adopt",
    "export out",
    "import items.json",
  ];
  await Promise.all(
    commands.map(async (command) => {
      const child = project.start(...command.split(" "));
      const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
      assert.equal(status, 1, command);
      assert.match(errors.join(""), /127\.0\.0\.1:9: .*network_failed/);
    }),
  );
  assert.deepEqual(project.files(), ["items.json", "monotable.yaml"]);
});

testInFolder("a file is written whole or not at all, and over nothing else", (project) => {
  project.write("new.yaml", withIndexes);
  project.write("items.json", item);
  const full = /cannot write the output: No space left/;
  expectAll(project, [
    ["m design >/dev/full", 1, full],
    ["m --version >/dev/full", 1, full],
    ["m generate cpp --output monotable.yaml", 2, /is the schema/],
    ["m generate cloudformation >t.yaml; m adopt t.yaml --output monotable.yaml", 2, /Replace/],
    ["ulimit -f 0; m design --output monotable.yaml", 1, /monotable.yaml: File too large/],
    ["ulimit -f 0; m --schema new.yaml migrate plan monotable.yaml", 1, /File too large/],
    ["ulimit -f 0; m export out --source items.json", 1, /File too large/],
    ["mkdir folder; m generate cpp --output folder", 1, /folder: Is a directory/],
    ["m export out --source <(cat items.json); grep -q '\"b\"' out/_unmatched.jsonl; rm -r out", 0],
    ["m generate cpp --output >(cat >t.yaml); wait $!; grep -q struct t.yaml", 0],
    ["chmod 600 t.yaml; ln -s t.yaml link; m generate terraform --output link; test -L link", 0],
    ["grep -q resource t.yaml; test $(stat -c %a t.yaml) = 600; rm t.yaml link", 0],
  ]);
  assert.equal(project.read("monotable.yaml"), shop);
  assert.equal(
    project.shell("find . -type f | sort | xargs").stdout,
    "./items.json ./monotable.yaml ./new.yaml\n",
  );
});

testOnTable("a closed pipe changes no verdict, and cuts no work short", (project) => {
  project.create("Customer", { customer_id: "c1", name: "Ann" });
  project.write(
    "monotable.yaml",
    withIndexes.replace("name: string", "name: {type: string, unique: true}"),
  );
  const closed = "exec 1> >(:); wait $!; m";
  expectAll(project, [
    [`${closed} scan`, 0, /^$/],
    [`${closed} table diff`, 1],
    [`${closed} table apply`, 0],
    ["m table diff", 0],
    [`${closed} audit`, 1],
    [`${closed} audit --repair`, 0],
    ["m audit", 0],
  ]);
});

testOnTable("Ctrl-C at a question ends the command", async (project) => {
  project.write("monotable.yaml", shop.replaceAll("gsi2", "gsi3"));
  const options = { cwd: project.folder, env: project.env };
  const terminal = spawn("script", ["-qec", `exec '${program}' table apply`, "/dev/null"], options);
  terminal.stdout.on(
    "data",
    (text) => String(text).includes("[y/N]") && terminal.stdin.write("\x03"),
  );
  assert.deepEqual(await once(terminal, "exit"), [130, null]);
  assert.match(project.fails(/^/, "table", "diff").stdout, /add the index gsi3/);
});

testInFolder("an empty option does not stand for the default", (project) => {
  for (const option of ["--local", "--endpoint-url", "--table", "--profile", "--region"])
    project.fails(new RegExp(`${option} is empty`), option, "", "table", "delete", "--yes");
});

testInFolder("a URL is not taken for a path", (project) => {
  for (const command of [
    "export gs://bucket/backup",
    "--dry-run export gs://bucket/backup.sqlite",
    "export out --source gs://bucket/export",
    "import gs://bucket/export",
    "import Customer https://127.0.0.1:9/rows.csv",
    "generate cpp --output s3://bucket/shop.hpp",
    "report s3://bucket/design.html",
    "watch --into gs://bucket/changes",
    "watch --checkpoint s3://bucket/feed.json",
    "--local http://127.0.0.1:9 table create",
    "local s3://bucket/shop.db",
    "migrate plan monotable.yaml --migrations s3://bucket/migrations",
  ])
    project.fails(/is a URL/, ...command.split(" "));
  project.fails(/starts with s3:\/\//, "export", "s3:/bucket/backup");
  assert.deepEqual(project.files(), ["monotable.yaml"]);
});
