import assert from "node:assert/strict";
import { onlineShop } from "./models.js";
import { shop, testInFolder } from "./support.js";

const blog = (patterns, post = "") => `monotable: 1
table: {name: Blog}
entities:
  User:
    identity: [id]
    fields: {id: string, name: string}
  Post:  # what users write
    identity: [user_id, post_id]
    ${post}
    fields:
      user_id: {type: string, references: User}
      post_id: string
      status: {type: string, values: [draft, live]}
      at: timestamp
      tags: set<string>
  Badge:
    identity: [user_id, badge]
    fields: {user_id: {type: string, references: User}, badge: string}
  Vote:
    identity: [user_id, vote_id]
    fields: {user_id: {type: string, references: User}, vote_id: string}
# How it is read.
patterns:
${patterns.map((line) => `  ${line}`).join("\n")}
`;

/** Designs the schema in place, and returns it. */
function design(project, text) {
  project.write("monotable.yaml", text);
  project.ok("design", "--output", "monotable.yaml");
  return project.read("monotable.yaml");
}
const indexCount = (text) => text.match(/key: \[gsi\d+pk/g)?.length ?? 0;
const request = (project, ...words) => project.items("--dry-run", "query", ...words)[0];

const bill = (project, file = "monotable.yaml") =>
  project.items("--schema", file, "cost", "--json").find((line) => line.billing === "on_demand")
    .total;

/** The saving that the advice which matches promises. */
function promised(project, schema, advice) {
  project.write("model.yaml", schema);
  const line = project
    .ok("--schema", "model.yaml", "design")
    .stderr.split("\n")
    .find((one) => advice.test(one));
  assert.ok(line, `no advice like ${advice}`);
  return Number(line.match(/\$([\d,.]+)/)[1].replaceAll(",", ""));
}

testInFolder("the online shop's 16 patterns are each one read with no filter", (project) => {
  design(project, onlineShop);
  assert.equal(project.ok("check", "--strict").stdout, "");
  const patterns = [...onlineShop.matchAll(/^ {2}(\w+): \{entities.*by: \[(\w+)\]/gm)];
  assert.equal(patterns.length, 16);
  for (const [, name, field] of patterns) {
    const sent = request(project, name, `${field}=1`);
    assert.equal(sent.operation, name.endsWith("_by_id") ? "GetItem" : "Query");
    assert.equal(sent.request.FilterExpression, undefined);
  }
});

const issues = (expect, pattern = "", more = "") => `monotable: 1
table: {name: Hub}
entities:
  Repo:
    identity: [owner, repo]
    expect: {items: 1000000, bytes: 300}
    fields: {owner: string, repo: string${more}}
  Issue:
    identity: [owner, repo, number]
    expect: {items: 200000000, ${expect}}
    fields:
      owner: string
      repo: {type: string, references: Repo}
      number: int
      state: {type: string, values: [open, shut], default: open}
      author: string
      views: int
      body: string
patterns:
  issue: {entities: [Issue], by: [owner, repo, number], per_second: 10}
  ${pattern}
`;
const counting = "total: {entities: [Issue], by: [owner, repo], count: true, per_second: 200}";

for (const [name, before, advice, follow] of [
  [
    "another identity",
    onlineShop,
    /add order_id to the identity of Invoice, Shipment and ShipmentItem/,
    (text) =>
      text.replace(
        /identity: \[(invoice_id|shipment_id|shipment_id, product_id)\]/g,
        "identity: [order_id, $1]",
      ),
  ],
  [
    "shorter names",
    issues("creates_per_second: 1"),
    /in Issue, make owner, repo and number `key_only`, and give state, author, views and body two/,
    (text) =>
      text
        .replace(/^( {6}(?:owner|number)): (\w+)$/gm, "$1: {type: $2, key_only: true}")
        .replace("references: Repo", "references: Repo, key_only: true")
        .replace("default: open", "default: open, stored_as: st")
        .replace(/^( {6}(au|vi|bo)\w+): (\w+)$/gm, "$1: {type: $3, stored_as: $2}"),
  ],
  [
    "compression",
    issues("bytes: 1300, creates_per_second: 100"),
    /body of Issue with `format: gzip`.* 1,300 to 1,024/,
    (text) => text.replace("1300", "1024"),
  ],
  [
    "a split",
    issues("bytes: 9000, updates_per_second: 100, updated: [views]"),
    /move views of Issue to a small entity/,
    (text) =>
      text.replace(", updates_per_second: 100, updated: [views]", "").replace(
        "patterns:",
        `  Views:
    identity: [owner, repo, number]
    expect: {items: 200000000, updates_per_second: 100}
    fields: {owner: string, repo: string, number: int, views: int}
patterns:`,
      ),
  ],
  [
    "a kept count",
    issues("bytes: 900, creates_per_second: 5", counting.replace("200", "2000")),
    /read a `count` field of that in place of total/,
    () =>
      issues(
        "bytes: 900, creates_per_second: 5",
        "total: {entities: [Repo], by: [owner, repo], per_second: 2000}",
        ", issues: {type: int, count: Issue.repo}",
      ).replace("    fields:\n", "    links: {repo: {to: Repo, by: [owner, repo]}}\n    fields:\n"),
  ],
]) {
  testInFolder(`${name} saves about what the advice says`, (project) => {
    const saving = promised(project, before, advice);
    project.write("old.yaml", design(project, before));
    design(project, follow(before));
    const saved = bill(project, "old.yaml") - bill(project);
    assert.ok(Math.abs(saved - saving) < 0.15 * saving, `${saved} for ${saving}`);
    const total = project.items("cost", "--against", "old.yaml", "--json").at(-1);
    assert.ok(Math.abs(total.before - total.after - saved) < 0.02);
  });
}

testInFolder("a child's partition has its parent's whole key, in its order", (project) => {
  const text = design(project, issues(""));
  assert.match(text, /identity: \[owner, repo, number\]/);
  assert.equal(text.match(/key: \["REPO#\{owner\}#\{repo\}", /g).length, 2);
  assert.match(project.ok("generate", "cpp").stdout, /\.identity\(\{"owner", "repo", "number"\}\)/);
  project.write("monotable.yaml", text.replace("[owner, repo, number]", "[owner, number]"));
  project.fails(/identity lists each field of the primary key/, "design");
});

testInFolder("the bill decides between a filter, a sparse index and a projection", (project) => {
  const open = (rate, more = "") =>
    `open: {entities: [Issue], by: [owner, repo], where: 'state == "open"', per_second: ${rate}${more}}`;
  const rates = "bytes: 900, creates_per_second: 20";
  assert.equal(indexCount(design(project, issues(rates, open(1)))), 0);
  assert.match(design(project, issues(rates, open(500))), /when: "state == \\"open\\""/);
  assert.match(
    design(project, issues(rates, open(500, ", select: [author]"))),
    /project: \[_mtv, _type, author\]/,
  );
  const rare = "mine: {entities: [Issue], by: [author], per_second: 0.1}";
  assert.match(design(project, issues(rates, rare)), /project: keys/);
  const top = "top: {entities: [Issue], by: [author], range: views, order: descending, limit: 5}";
  assert.match(
    design(project, issues("updates_per_second: 50, updated: [views]", top)),
    /type: number/,
  );
});

testInFolder("new names follow the case of those that there are", (project) => {
  const upper = shop.replaceAll("gsi", "GSI") + "  by_total: {entities: [Order], by: [total]}\n";
  assert.match(design(project, upper), /GSI3: \{key: \[GSI3PK, GSI3SK\]/);
});

testInFolder("patterns give what they say through the command", async (project) => {
  const text = design(
    project,
    issues(
      "",
      `newest: {entities: [Repo, Issue], by: [owner, repo], range: number, order: descending, limit: 2}
  ${counting}
  mine: {entities: [Issue], by: ["author:lower"], prefix: body, select: [number]}
  viewed: {entities: [Issue], by: [owner, repo], range: views, consistent: true}`,
    ).replace("200000000", "2000000"),
  );
  assert.match(text, /local: true/);
  await project.startEngine();
  project.create("Repo", { owner: "o", repo: "r" });
  for (const number of [1, 2, 10]) {
    const fields = { number, author: "Ann", views: -number, body: `b${number}` };
    project.create("Issue", { owner: "o", repo: "r", ...fields });
  }
  const numbers = (...words) => project.items("query", ...words).map((item) => item.number);
  const repo = ["owner=o", "repo=r"];
  assert.deepEqual(numbers("newest", ...repo), [undefined, 10, 2]);
  assert.deepEqual(numbers("newest", ...repo, "--where", "number < 5", "--limit", "1"), [
    undefined,
    2,
  ]);
  assert.deepEqual(numbers("viewed", ...repo), [10, 2, 1]);
  assert.equal(request(project, "viewed", ...repo).request.ConsistentRead, true);
  assert.deepEqual(numbers("mine", "author=ANN", "--begins-with", "b1"), [1, 10]);
  assert.deepEqual(project.items("query", "mine", "author=ann", "body=b2"), [
    { _type: "Issue", number: 2, _partial: true },
  ]);
  assert.equal(project.ok("query", "total", ...repo).stdout, "3\n");
  assert.equal(project.ok("scan", "--count").stdout, "4\n");
  assert.deepEqual(
    project.items("query", "Issue", ...repo, "--select", "views,body", "--limit", "1"),
    [{ _type: "Issue", views: -1, body: "b1", _partial: true }],
  );
  project.fails(/no field 'veiws'/, "scan", "--select", "veiws");
  project.fails(
    /only a string or binary has a prefix/,
    "query",
    "Issue",
    ...repo,
    "--begins-with",
    "1",
  );
  project.fails(/lacks the range/, "generate", "stepfunctions", "newest");
  project.ok("delete-all", "newest", ...repo, "--to", "1", "--yes");
  assert.deepEqual(numbers("newest", ...repo, "--limit", "9"), [undefined, 10, 2]);
});

testInFolder("a pattern that is edited does not keep a key that hides items", async (project) => {
  const open = `mine: {entities: [Issue], by: ["author:lower"], where: 'state == "open"', per_second: 1}`;
  const first = design(project, issues("creates_per_second: 50, bytes: 900", open));
  const exact = "  exact: {entities: [Issue], by: [author]}\n";
  const widened = design(project, first.replace(/where: "[^\n]*open\\""(, )?/, ""));
  design(project, widened + exact);
  await project.startEngine();
  for (const [number, state, author] of [
    [1, "open", "Ann"],
    [2, "shut", "ann"],
  ])
    project.create("Issue", { owner: "o", repo: "r", number, state, author, views: 0, body: "" });
  assert.equal(project.items("query", "mine", "author=ann").length, 2);
  assert.equal(project.items("query", "exact", "author=ann").length, 1);
});

testInFolder(
  "a row from an index that lacks its key's fields is put back whole",
  async (project) => {
    const busy = "mine: {entities: [Issue], by: [author], per_second: 900}";
    const other = "\n  texts: {entities: [Issue], by: [body], count: true}";
    assert.match(design(project, issues("creates_per_second: 1", busy + other)), /project: \[_mtv/);
    await project.startEngine();
    project.create("Issue", { owner: "o", repo: "r", number: 1, author: "a", views: 0, body: "b" });
    assert.equal(project.shell('"$0" query mine author=a | "$0" put Issue -').status, 0);
    assert.equal(project.ok("scan", "Issue", "--where", 'owner == "o"', "--count").stdout, "1\n");
  },
);

testInFolder("shards are by a field that new items differ in", (project) => {
  const text = design(
    project,
    `monotable: 1
table: {name: Docs}
entities:
  Doc:
    identity: [id, version]
    expect: {creates_per_second: 4000}
    fields: {id: {type: string, generate: ulid}, version: {type: int, default: 1}, at: timestamp}
patterns:
  latest: {entities: [Doc], by: [], range: at, limit: 5}
`,
  );
  assert.match(text, /\{id:shard/);
  project.write("monotable.yaml", text.replace("{id:shard", "{version:shard"));
  assert.match(project.ok("check").stdout, /4,000 write[^]*too few values, and end .*\{id:shard/);
});

for (const [terms, message] of [
  ["order: descending", /need a `range`/],
  ["range: views, limit: 0", /limit is at least 1/],
  ["prefix: views", /`prefix` needs a string/],
  ["prefix: body, range: views", /a key has one order/],
  ["range: views, since: 2027-01-01", /`since` needs a range that is a timestamp/],
  ["select: [bdy]", /did you mean 'body'/],
  ["where: stat == 1", /state/],
  ['by: ["views:lower"]', /:lower needs a string/],
]) {
  testInFolder(`a pattern with ${terms} is refused at its line`, (project) => {
    project.write("monotable.yaml", issues("", `bad: {entities: [Issue], ${terms}}`));
    assert.match(project.fails(message, "design").stderr, /:21:/);
  });
}

testInFolder("the fix for each hot partition cools it", (project) => {
  const hot = `monotable: 1
table: {name: Hot, key: [pk, sk], indexes: {gsi1: {key: [g1, g2], project: keys}}}
entities:
  Task:
    key: ["TASK#{id}", TASK]
    indexes: {gsi1: ["STATE#{state}", "{id}"]}
    expect: {creates_per_second: 700, updates_per_second: 700, updated: [state]}
    fields: {id: string, state: {type: string, values: [new, busy, done], default: new}}
  Log:
    key: ["LOG#{day}#{id:shard(2)}", "{id}"]
    expect: {creates_per_second: 5000}
    fields: {id: string, day: string}
  Setting:
    key: [SETTINGS, "{id}"]
    indexes: {gsi1: ["KIND#{kind}", "{id}"]}
    fields: {id: string, kind: string, body: string}
patterns:
  tasks: {entities: [Task], by: [state]}
  of_kind: {entities: [Setting], by: [kind], per_second: 1000, items: 20}
`;
  project.write("monotable.yaml", hot);
  const found = project.items("check", "--json").filter((one) => one.name === "hot_partition");
  assert.match(found[0].reason, /Task in gsi1 takes about 1,400 write units/);
  assert.match(found[2].reason, /10,000 read units a second, with fetches from gsi1/);
  const ending = found[0].fix.match(/^end the partition key with (.*)/)[1];
  const [, few, more] = found[1].fix.match(/^change (.*) to (.*)/);
  assert.match(found[2].fix, /give gsi1 `project: all`/);
  const mended = hot
    .replace(few, more)
    .replace("STATE#{state}", `$&${ending}`)
    .replace("keys", "all");
  project.write("monotable.yaml", mended);
  assert.equal(project.ok("check").stdout, "");
});

testInFolder("one sort key serves several patterns, and comments stay", (project) => {
  const text = design(
    project,
    blog([
      "by_status: {entities: [Post], by: [status]}",
      "mine: {entities: [Post], by: [user_id, status], range: at}",
    ]),
  );
  assert.equal(indexCount(text), 1);
  assert.match(text, /gsi1: \["STATUS#\{status\}", "\{user_id\}#\{at\}"\]/);
  assert.match(text, /# Serves by_status and mine/);
  assert.match(text, /Post: +# what users write\n/);
  assert.match(text, /# How it is read.\npatterns:/);
});

testInFolder("a parent goes between the children that it is read with", async (project) => {
  const withUser = (child) => `with_${child}: {entities: [User, ${child}], by: [user_id]}`;
  assert.equal(indexCount(design(project, blog(["Post", "Badge"].map(withUser)))), 0);
  await project.startEngine();
  project.create("User", { id: "u", name: "Ann" });
  project.create("Post", { user_id: "u", post_id: "p", status: "live", at: "2027-01-02" });
  project.create("Badge", { user_id: "u", badge: "b" });
  const types = (name) => project.items("query", name, "user_id=u").map((item) => item._type);
  assert.deepEqual(types("with_Post").sort(), ["Post", "User"]);
  assert.deepEqual(types("with_Badge").sort(), ["Badge", "User"]);
  // It has only two sides.
  assert.equal(indexCount(design(project, blog(["Post", "Badge", "Vote"].map(withUser)))), 1);
});

testInFolder("a partition is sharded only when its rate needs it", (project) => {
  const feed = ["feed: {entities: [Post], by: [status], range: at}"];
  assert.doesNotMatch(design(project, blog(feed, "expect: {creates_per_second: 1900}")), /shard\(/);
  // 5,000 writes over 2 values, at half of a partition's 1,000.
  assert.match(design(project, blog(feed, "expect: {creates_per_second: 5000}")), /shard\(5\)/);
  assert.equal(project.ok("check").stdout, "");
});

testInFolder("only an entity that stays small goes under one primary partition key", (project) => {
  const listed = (expect) => design(project, blog(["all: {entities: [Post], by: []}"], expect));
  assert.equal(indexCount(listed("expect: {items: 500}")), 0);
  for (const expect of ["", "expect: {items: 500, creates_per_second: 1}", "expect: {items: 5e7}"])
    assert.match(listed(expect), /key: \["USER#\{user_id\}", "POST#\{post_id\}"\]/);
});

testInFolder("a new entity joins a collection, and a new pattern an index", (project) => {
  const grown = shop.replace(
    "patterns:\n",
    `  Address:
    identity: [customer_id, label]
    fields: {customer_id: string, label: string}
patterns:
  with_addresses: {entities: [Customer, Address], by: [customer_id]}
  by_zip: {entities: [Customer], by: [zip]}
`,
  );
  const text = design(project, grown);
  assert.equal(indexCount(text), 2);
  for (const line of shop.split("\n").filter((line) => line.includes("#{")))
    assert.ok(text.includes(line), line);
  assert.equal(request(project, "with_addresses", "customer_id=1").request.IndexName, undefined);
  assert.equal(request(project, "by_zip", "zip=1").request.IndexName, "gsi1");
  assert.equal(project.ok("check").stdout, "");
});

testInFolder("a pattern that cannot be served gets the reason and a way out", (project) => {
  const refuses = (pattern, message) => {
    project.write("monotable.yaml", blog([`wanted: {entities: [Post], ${pattern}}`]));
    return project.fails(message, "design");
  };
  const { stdout } = refuses("by: [tags]", /:24:3: wanted cannot .*many values.*Add an entity/);
  assert.match(stdout, /POST#\{post_id\}/);
  refuses("by: [name]", /Post has no field 'name'.*keep a copy.*or read User first/);
  refuses("by: [], range: [at, status]", /a range is one field.*put the other in `by`/);
  refuses("by: [at], range: at", /cannot be a range too/);

  const fields = Array.from({ length: 21 }, (_, i) => `f${i}`);
  project.write(
    "monotable.yaml",
    JSON.stringify({
      monotable: 1,
      table: { name: "Wide" },
      entities: {
        A: { identity: "id", fields: Object.fromEntries(["id", ...fields].map((f) => [f, "int"])) },
      },
      patterns: Object.fromEntries(fields.map((by) => [by, { entities: "A", by }])),
    }),
  );
  assert.equal(indexCount(project.fails(/at most 20 global indexes/, "design").stdout), 20);
});

testInFolder("an entity with neither keys nor an identity is named", (project) => {
  project.write("monotable.yaml", blog([]).replace("identity: [id]", ""));
  project.fails(/:4:3: give the fields that name one item/, "design");
});

testInFolder("design does not replace another file's keys unasked", (project) => {
  project.write("model.yaml", onlineShop);
  project.fails(/--yes/, "--schema", "model.yaml", "design", "--output", "monotable.yaml");
  assert.equal(project.read("monotable.yaml"), shop);
  project.fails(/no keys yet; `monotable design`/, "--schema", "model.yaml", "generate", "cpp");
});
