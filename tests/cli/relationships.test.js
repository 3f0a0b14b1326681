// Relationships through the command: imports, audits and the design tools.
import assert from "node:assert/strict";
import { app, fill, issueKey, linked, plain, repoKey, testWithSchema } from "./issues.js";
import { allStored, store, stored, unstore } from "./stored.js";
import { parseLines } from "./support.js";

const findings = (project) =>
  parseLines(project.fails(/audited/, "audit").stdout).map(({ finding }) => finding);
const everything = (project) => project.ok("scan").stdout.split("\n").sort();

testWithSchema(linked, "an import writes parents first, and keeps numbers", async (project) => {
  await fill(project);
  const before = everything(project);
  project.ok("export", "saved");
  project.write("all.jsonl", before.toSorted().join("\n"));
  for (const source of ["saved", "all.jsonl"]) {
    project.ok("table", "delete", "--yes");
    project.ok("table", "create");
    project.ok("import", source);
    assert.match(project.ok("import", source).stderr, /0 written, 6 already there/);
    assert.deepEqual(everything(project), before);
    project.ok("audit");
  }
  assert.equal(project.create("Issue", { repo: "app", state: "open", author: "zed" }).number, 6);

  project.write("lost.csv", "repo,number,state,author\nlost,1,open,ann\n");
  project.fails(/line 2, column repo: there is no Repo/, "import", "Issue", "lost.csv");
  project.write("bare.csv", "repo,state,author\napp,open,ann\n");
  project.fails(/column number: this number is part of the key/, "import", "Issue", "bare.csv");
});

testWithSchema(linked, "the audit finds and mends what other writers did", async (project) => {
  await fill(project);
  const third = await stored(project, issueKey(5));
  await unstore(project, issueKey(1));
  await store(project, { ...third, ...issueKey(9), number: 9, state: "closed" });
  await store(project, { ...third, pk: "REPO#lost", repo: "lost", gsi1sk: "ISSUE#lost" });
  const ann = await stored(project, { pk: "USER#ann", sk: "USER" });
  await store(project, { ...ann, name: "Anna" });
  assert.deepEqual([...new Set(findings(project))].sort(), ["orphan", "unsettled", "wrong_count"]);

  project.fails(/1 of these remain/, "audit", "--repair");
  assert.deepEqual(app(project), { _type: "Repo", repo: "app", last: 9, open: 1 });
  assert.equal((await stored(project, issueKey(5))).author_name, "Anna");
  project.ok("audit", "--repair", "--delete", "orphan", "--yes");
  project.ok("audit");

  await store(project, { ...(await stored(project, repoKey)), open: 40 });
  assert.match(project.fails(/audited/, "audit").stdout, /open is 40 and should be 1/);
  project.ok("audit", "--repair");
  assert.equal(app(project).open, 1);
});

testWithSchema(
  linked,
  "a cascade that cannot finish says so, and a repair ends it",
  async (project) => {
    await fill(project);
    await unstore(project, issueKey(1));
    project.fails(/write was made.*monotable settle/, "delete", "Repo", "repo=app");
    project.fails(/there is no Repo/, "get", "Repo", "repo=app");
    assert.match(project.ok("export", "saved").stderr, /^ +1 erased, with children/m);
    project.ok("audit", "--repair");
    assert.match(project.ok("settle").stderr, /Nothing was left/);
    assert.deepEqual(
      (await allStored(project)).map(({ pk }) => pk),
      ["USER#ann", "USER#zed"],
    );
  },
);

testWithSchema(linked, "update-all and delete-all count and ask first", async (project) => {
  await fill(project);
  const close = [
    "update-all",
    "Issue",
    "repo=app",
    "--where",
    'state == "open"',
    "--set",
    "state=x",
  ];
  project.fails(/Update 2 items of Issue\?/, ...close);
  assert.match(project.ok("--dry-run", ...close).stderr, /would update 2 items/);
  assert.equal(app(project).open, 2);
  assert.match(project.ok(...close, "--yes").stderr, /2 items updated/);
  assert.match(project.ok(...close, "--yes").stderr, /No items/);
  assert.equal(app(project).open, 0);

  project.fails(
    /Delete 1 item of Repo, and with them their items of Issue/,
    "delete-all",
    "Repo",
    "--scan",
  );
  project.fails(/has_children/, "delete-all", "User", "--scan", "--yes");
  project.ok("delete-all", "Repo", "--scan", "--yes");
  assert.deepEqual(project.items("scan", "Issue"), []);
});

testWithSchema(linked, "what cannot be kept is refused at its line, with the reason", (project) => {
  const ends = "ends: {type: optional<timestamp>, role: ttl}";
  for (const [from, to, reason] of [
    ["state: string", `state: string\n      ${ends}`, /:10:\d+: 'repo': an entity that expires/],
    ["last: int", `last: int\n      ${ends}`, /:10:\d+: .*lead to an entity that expires/],
    ["on_delete: cascade", "on_delete: keep", /`keep` cannot have a count/],
    ["on_delete: cascade", "on_delete: clear", /`clear` needs a link by an optional field/],
    ["name: string,", "name: {type: optional<string>, copy: mentor.name},", /cycle/],
    ["type: string, copy", "type: string, values: [a], copy", /hold every value of its source/],
    [
      '"USER#{id}", USER',
      '"USER#{id:lower}", USER',
      /in the case and precision of the parent's key/,
    ],
    ["by: [mentor]", "by: [mentor, id]", /one field for each field/],
    ["count: Issue.repo", "count: Issue.author", /leads to its own entity/],
    ["'state == ", "'stat == ", /no field 'stat'/],
    ['"USER#{author}", "ISSUE#{repo}"', '"R#{repo}", "{author}"', /`monotable design` adds one/],
  ]) {
    project.write("monotable.yaml", linked.replace(from, to));
    project.fails(reason, "generate", "cpp");
  }
  project.write("monotable.yaml", linked);
  project.fails(/cannot write Repo/, "generate", "stepfunctions", "Repo.update");
  project.ok("generate", "stepfunctions", "Repo.get");
});

testWithSchema(linked, "check, cost and policies allow for parents", (project) => {
  const busy = linked
    .replace("    links: {repo", "    expect: {creates_per_second: 600}\n$&")
    .replace("REPO]\n", "$&    expect: {items: 3}\n");
  project.write("monotable.yaml", busy);
  assert.match(project.ok("check").stdout, /each Repo takes part in about 200 transactions/);
  // It reads both parents, and writes itself, one index entry and both parents.
  assert.match(project.ok("cost").stdout, /Issue +create +2 +2 +1 +4 +7 /);

  const policy = JSON.parse(project.ok("generate", "iam", "Repo.delete").stdout);
  const writes = policy.Statement.find(({ Sid }) => Sid === "WriteItems");
  assert.deepEqual(writes.Condition["ForAllValues:StringLike"]["dynamodb:LeadingKeys"], [
    "$mt#work#*",
    "REPO#*",
    "USER#*",
  ]);
  assert.ok(writes.Action.includes("dynamodb:UpdateItem"));
});

const model = `monotable: 1
table: {name: Shop}
entities:
  Seat:
    identity: [row, hall]
    fields: {row: string, hall: string}
  Ticket:
    identity: [id]
    links: {seat: {to: Seat, by: [in_row, in_hall], on_delete: cascade}}
    fields: {id: string, in_row: string, in_hall: string}
patterns:
  seats: {entities: [Seat], by: [hall]}
`;

testWithSchema(
  model,
  "a design gives a link its key, and keeps what its fields mean",
  async (project) => {
    project.write("monotable.yaml", project.ok("design").stdout);
    await project.startEngine();
    project.create("Seat", { row: "r", hall: "h" });
    project.create("Ticket", { id: "t", in_row: "r", in_hall: "h" });
    project.ok("delete", "Seat", "row=r", "hall=h");
    assert.deepEqual(project.items("scan"), []);
  },
);

testWithSchema(
  linked,
  "a raw item of a version that the table lacks is not imported",
  async (project) => {
    await project.startEngine();
    const Item = {
      pk: { S: "USER#u" },
      sk: { S: "USER" },
      _type: { S: "User" },
      _mtv: { S: "v9" },
    };
    project.fails(
      /version that this table does not have/,
      "import",
      project.write("raw.json", JSON.stringify({ Item })),
    );
    assert.deepEqual(await allStored(project), []);
  },
);

const tree = plain
  .replace("links: {}", "links: {mentor: {to: User, by: [mentor]}}")
  .replace("USER]\n", '$&    indexes: {gsi1: ["OF#{mentor}", "{id}"]}\n')
  .replace(
    "optional<string>}",
    `optional<string>,
      first: {type: optional<string>, copy: mentor.name},
      second: {type: optional<string>, copy: mentor.first}}`,
  );

testWithSchema(tree, "a copy may be absent, or lead back to its own item", async (project) => {
  await project.startEngine();
  assert.deepEqual(project.create("User", { id: "a", name: "A" }), {
    _type: "User",
    id: "a",
    name: "A",
  });
  project.create("User", { id: "b", name: "B", mentor: "b" });
  assert.equal(project.items("get", "User", "id=b")[0].second, "B");
  project.ok("audit");
});

const narrow = `monotable: 1
table: {name: Shop, key: [pk, sk], indexes: {gsi1: {key: [gsi1pk, gsi1sk]}}}
entities:
  Team:
    key: ["TEAM#{id}", TEAM]
    fields: {id: string, name: string, last: uint8, load: {type: uint8, sum: Task.team.hours}}
  Task:
    key: ["TEAM#{team}", "TASK#{id}"]
    indexes: {gsi1: ["{label}", "{id}"]}
    links:
      team: {to: Team, by: [team]}
      helper: {to: Team, by: [helper], on_delete: keep}
    fields:
      team: string
      id: string
      helper: optional<string>
      hours: int
      number: {type: int, sequence: team.last}
      label: {type: string, copy: team.name}
`;
const task = (fields) => JSON.stringify({ team: "a", id: "new", hours: 1, ...fields });

testWithSchema(
  narrow,
  "a write is refused if what follows from it would not fit",
  async (project) => {
    await project.startEngine();
    project.create("Team", { id: "a", name: "A", last: 253 });
    project.ok("create", "Task", task({ id: "t", hours: 200 }));
    const before = await allStored(project);
    project.fails(/Team.load/, "create", "Task", task({ hours: 56 }));
    project.fails(/Team.load/, "update", "Task", "team=a", "id=t", "--set", "hours=-1");
    project.fails(/Team.last/, "create", "Task", task({ number: 256 }));
    project.fails(/has passed 254/, "put", "Task", task({ number: 254 }));
    project.fails(/Task.label/, "update", "Team", "id=a", "--set", "name=");
    assert.deepEqual(await allStored(project), before);
  },
);

testWithSchema(
  narrow,
  "an import repeats no number, and restores kept children",
  async (project) => {
    await project.startEngine();
    for (const id of ["a", "b"]) project.create("Team", { id, name: id });
    const rows = (...numbers) =>
      project.write(
        "rows.jsonl",
        numbers.map((number, i) => task({ id: `t${i}`, number })).join("\n"),
      );
    project.fails(/line 2, column number: only some rows/, "import", "Task", rows(undefined, 1));
    project.fails(/line 2, column number: it has the same/, "import", "Task", rows(1, 1));

    project.ok("create", "Task", task({ helper: "b" }));
    project.ok("delete", "Team", "id=b");
    const before = everything(project);
    project.ok("export", "saved");
    project.ok("table", "delete", "--yes");
    project.ok("table", "create");
    project.ok("import", "saved");
    assert.deepEqual(everything(project), before);
  },
);

testWithSchema(narrow, "a sum cannot change its unit under its old name", async (project) => {
  await project.startEngine();
  project.write("old.yaml", narrow);
  project.write("monotable.yaml", narrow.replaceAll("hours", "minutes"));
  project.ok("migrate", "plan", "old.yaml", "--rename", "Task.hours=minutes");
  project.shell(
    "echo '  - convert_field: {entity: Task, field: minutes, multiply: 60}' | tee -a migrations/0*.yaml",
  );
  project.shell(
    "echo '  - convert_field: {entity: Team, field: load, multiply: 60}' | tee -a migrations/0*.yaml",
  );
  project.fails(/'load': this sum .* needs a new name/, "migrate", "up", "--yes");
});

testWithSchema(
  linked,
  "delete-all takes children before the parents that refuse",
  async (project) => {
    await project.startEngine();
    for (let i = 0; i < 12; i++)
      project.create("User", { id: `u${i}`, name: "U", mentor: i > 0 ? `u${i - 1}` : undefined });
    project.create("User", { id: "left", name: "L", mentor: "u1" });
    project.fails(
      /10 done, 2 failed/,
      "delete-all",
      "User",
      "--scan",
      "--where",
      'name == "U"',
      "--yes",
    );
    project.ok("delete-all", "User", "--scan", "--yes");
    assert.deepEqual(await allStored(project), []);
  },
);

testWithSchema(linked, "a repair counts a child whose mark it replaces", async (project) => {
  await fill(project);
  const copied = { ...(await stored(project, issueKey(1))), ...issueKey(2), number: 2 };
  await store(project, { ...copied, _mtv: "v9" });
  project.ok("audit", "--repair", "--remove-attribute", "_mtv");
  assert.equal(app(project).open, 3);
});

testWithSchema(
  linked.replace("name: Shop", "name: Shop\n  stream: old_image"),
  "a stream of old images shows that a parent with children was erased",
  async (project) => {
    await fill(project);
    project.ok("delete", "Repo", "repo=app");
    const kinds = project
      .items("watch", "Repo", "--from-start", "--until-idle")
      .map((one) => one.change);
    assert.equal(kinds.indexOf("erased"), kinds.length - 1);
  },
);
