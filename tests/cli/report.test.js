// What the report says, read from its Markdown. The page is tested in tests/crosscheck.

import assert from "node:assert/strict";
import { lines, shop, testInFolder, testOnTable } from "./support.js";

const schemaWith = (entities, patterns = "{}") => `monotable: 1
table:
  name: Shop
  key: [pk, sk]
  indexes:
    gsi1: {key: [gsi1pk, gsi1sk]}
    ranked: {key: [rankpk, {name: ranksk, type: number}]}
entities: ${entities}
patterns: ${patterns}
`;

function markdownOf(project, schema) {
  project.write("monotable.yaml", schema);
  return project.ok("--dry-run", "report", "review.md").stdout;
}

/** The cells of the table under this heading, without the marks of code and escapes. */
function tableIn(markdown, heading) {
  const [, , ...rows] = lines(markdown.split(`# ${heading}`)[1].match(/^(\|.*\n)+/m)[0]);
  const plain = (cell) => cell.trim().replace(/\\(.)|`/g, "$1");
  return rows.map((row) =>
    row
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map(plain),
  );
}

function partitionsIn(markdown, place) {
  const partitions = [];
  const sample = (cell) => cell.split(" from ")[0];
  for (const [partition, sort, entity, , notes] of tableIn(markdown, `${place} (`)) {
    if (partition) partitions.push({ key: sample(partition), items: [] });
    partitions.at(-1).items.push({ sort: sample(sort), entity, notes });
  }
  return partitions;
}

const entitiesIn = ({ items }) => [...new Set(items.map((item) => item.entity))].sort().join(" ");

testInFolder("entities share a partition only if their keys hold the same thing", (project) => {
  const schema = schemaWith(
    `
  User: {key: ["{user_id}", USER], indexes: {gsi1: ["{email}", USER]}, fields: {user_id: string, email: string}}
  Upload: {key: ["{upload_id}", UPLOAD], indexes: {gsi1: ["{kind}", UPLOAD]}, fields: {upload_id: string, kind: string}}
  Invite: {key: ["{by}", "INVITE#{email}"], indexes: {gsi1: ["{email}", "INVITE#{by}"]}, fields: {by: {type: string, references: User}, email: string}}
  Tag: {key: ["{id}", TAG], fields: {id: string}}
  Topic: {key: ["{id}", TOPIC], fields: {id: string}}
  Team: {key: ["TEAM#{team_id}", TEAM], fields: {team_id: string}}
  Badge: {key: ["TEAM#{holder}", "BADGE#{name}"], fields: {holder: string, name: string}}
  Like: {key: ["ON#{target}", "LIKE#{n}"], fields: {target: {type: string, references: Upload}, n: string}}
  Vote: {key: ["ON#{target}", "VOTE#{n}"], fields: {target: {type: string, references: Topic}, n: string}}`,
  );
  const markdown = markdownOf(project, schema);
  const inTable = partitionsIn(markdown, "Shop");
  assert.deepEqual(inTable.map(entitiesIn), [
    "Invite User",
    "Upload",
    "Tag",
    "Topic",
    "Badge Team",
    "Like",
    "Vote",
  ]);
  assert.equal(new Set(inTable.map(({ key }) => key)).size, inTable.length);
  assert.deepEqual(partitionsIn(markdown, "gsi1").map(entitiesIn), ["Invite User", "Upload"]);

  const together = schema.replace("{}", "{labels: {entities: [Tag, Topic], by: [id]}}");
  assert.equal(entitiesIn(partitionsIn(markdownOf(project, together), "Shop")[2]), "Tag Topic");
});

testOnTable("sample items and claims are as the engine keeps them", async (project) => {
  const schema = schemaWith(`
  Player:
    key: ["GAME#{game}", "PLAYER#{id}"]
    indexes:
      ranked: {key: ["GAME#{game}", "{points}"], when: points > 8}
      gsi1: ["CLUB#{club}", "{points:desc}"]
    fields: {game: string, id: string, points: int, club: optional<string>}
  Account:
    key: ["ACCOUNT#{id}", ACCOUNT]
    fields: {id: string, open: bool, email: {type: string, unique: {when: open == true}}}`);
  const markdown = markdownOf(project, schema.replace("name: Shop", "name: Games"));
  project.ok("table", "create");
  project.create("Player", { game: "g1", id: "p1", points: 9, club: "c1" });
  project.create("Player", { game: "g1", id: "p2", points: 10, club: "c1" });
  project.create("Account", { id: "a1", open: true, email: "e1" });

  const notes = [];
  for (const [IndexName, partitionKey, sortKey, count] of [
    [undefined, "pk", "sk", 3],
    ["gsi1", "gsi1pk", "gsi1sk", 1],
    ["ranked", "rankpk", "ranksk", 1],
  ]) {
    const partitions = partitionsIn(markdown, IndexName ?? "Games");
    assert.equal(partitions.length, count);
    for (const { key, items } of partitions) {
      const { Items } = await project.send("Query", {
        TableName: "Games",
        IndexName,
        KeyConditionExpression: `${partitionKey} = :key`,
        ExpressionAttributeValues: { ":key": { S: key } },
      });
      assert.deepEqual(
        items.map(({ sort }) => sort),
        Items.map((item) => item[sortKey].S ?? item[sortKey].N),
      );
      notes.push(...items.map((item) => item.notes).filter(Boolean));
    }
  }
  assert.deepEqual(notes, [
    "Reserves Account.email. Its owner is ACCOUNT#a1 | ACCOUNT. Only if open == true",
    "Only if exists(club)",
    "Only if points > 8",
  ]);
});

testInFolder(
  "each sparse index has samples, though their conditions exclude each other",
  (project) => {
    const markdown = markdownOf(
      project,
      schemaWith(`
  Job:
    key: ["JOB#{id}", JOB]
    indexes:
      gsi1: {key: [WAITING, "{id}"], when: state == "waiting"}
      ranked: {key: [DONE, "{rank}"], when: state == "done"}
    fields: {id: string, state: string, rank: int}`),
    );
    for (const index of ["gsi1", "ranked"])
      assert.equal(partitionsIn(markdown, index)[0].items.length, 2);
  },
);

testInFolder("each key condition is the one that is sent", (project) => {
  const fields = "fields: {org: string, id: string, n: int}";
  const markdown = markdownOf(
    project,
    schemaWith(
      `
  Org: {key: ["ORG#{org}", A], fields: {org: string}}
  Post:
    key: ["ORG#{org}", "POST#{n:03:desc}#{id}"]
    indexes: {gsi1: ["ORG#{org}", "N#{n:03}#POST#{id}"], ranked: ["ORG#{org}", "{n}"]}
    ${fields}
  Note:
    key: ["ORG#{org}", "NOTE#{id}"]
    indexes: {gsi1: ["ORG#{org}", "N#{n:03}#NOTE#{id}"]}
    ${fields}
  Day: {key: ["DAYS#{org}", "{n:03:desc}"], fields: {org: string, n: int}}`,
      `
  descending: {entities: [Post], by: [org], range: n, index: table}
  descending_last: {entities: [Day], by: [org], range: n}
  number: {entities: [Post], by: [org], range: n, index: ranked}
  mixed: {entities: [Post, Note], by: [org], range: n}
  headed: {entities: [Org, Post], by: [org], range: n, index: table}
  prefix: {entities: [Note], by: [org], prefix: id}
  narrowed: {entities: [Post], by: [org, n]}
  all: {entities: [Org, Note], by: [org]}`,
    ),
  );
  // A descending part has each digit taken from nine, as docs/reference/stored-format.md says.
  const given = { org: "x", prefix: "y", from: 1, to: 5, n: 7 };
  const written = (placeholder, name, padded, descending) =>
    descending ? 999 - given[name] : String(given[name]).padStart(padded ? 3 : 0, "0");
  const options = { prefix: ["--begins-with", "y"], narrowed: ["n=7"], all: [] };
  const patterns = tableIn(markdown, "Access patterns");
  assert.equal(patterns.length, 8);
  for (const [name, , , , shown] of patterns) {
    const bounds = options[name] ?? ["--from", "1", "--to", "5"];
    const [{ request }] = project.items("--dry-run", "query", name, "org=x", ...bounds);
    const sent = request.KeyConditionExpression.replace(" AND ", ", ")
      .replace(/BETWEEN (\S+) AND/, "between $1 and")
      .replace(/begins_with\((\S+), (\S+)\)/, "$1 begins with $2")
      .replace(
        /#n\d|:v\d/g,
        (word) =>
          request.ExpressionAttributeNames[word] ??
          Object.values(request.ExpressionAttributeValues[word])[0],
      );
    assert.equal(shown.replace(/\{(\w+)(:03)?(:desc)?\}/g, written), sent, name);
  }
});

testInFolder("a link's kind follows from its field, the child's key and its claims", (project) => {
  const to = (type, more = "") => `{type: ${type}, references: User${more}}`;
  const markdown = markdownOf(
    project,
    schemaWith(`
  User: {key: ["ORG#{org}", "USER#{id}"], fields: {org: string, id: string}}
  Profile: {key: ["ORG#{org}", "PROFILE#{of}"], fields: {org: string, of: ${to("string")}}}
  Desk:
    key: ["ORG#{org}", "DESK#{id}"]
    links: {maker: {to: User, by: [org, made_by]}}
    fields:
      org: string
      id: string
      made_by: string
      cleaner: ${to("optional<string>")}
      sitter: ${to("string", ", unique: {within: [org]}")}
      booker: ${to("string", ", unique: {when: exists(cleaner)}")}
      fans: ${to("set<string>")}
      queue: ${to("list<string>")}`),
  );
  assert.deepEqual(
    tableIn(markdown, "Links").map(([, kind, , field]) => `${field}: ${kind}`),
    [
      "of: One to one",
      "made_by: One to many",
      "cleaner: Zero or one to many",
      "sitter: One to one",
      "booker: One to many",
      "fans: Many to many",
      "queue: Many to many",
    ],
  );
  for (const line of ['||--o| e1 : "of"', '|o--o{ e2 : "cleaner"', '}o--o{ e2 : "fans"'])
    assert.ok(markdown.includes(`  e0 ${line}\n`), line);
});

testInFolder("Markdown keeps names in any script, and keeps them as text", (project) => {
  const markdown = markdownOf(
    project,
    schemaWith(`
  顧客: {key: ["C#{id}", C], fields: {id: string, имя: string, größe: int, "a b": int, pk名: int}}
  "Pay|<b>\`x": {key: ["P#{id}", P], fields: {id: string}}`),
  );
  for (const text of [
    'e0["顧客"]',
    "string имя\n",
    "int größe\n",
    'int a_b "a#32;b"',
    'int _pk名 "pk名"',
    'e1["Pay#124;#60;b#62;#96;x"]',
    "Pay\\|\\<b\\>\\`x",
  ])
    assert.ok(markdown.includes(text), text);
  assert.ok(!markdown.includes("<b>"));
});

testInFolder("a design with errors gets a report with its findings", (project) => {
  const large = shop.replace("  Order:\n", "  Order:\n    expect: {bytes: 409601}\n");
  assert.match(markdownOf(project, large), /`broken_limit`.*409,600[^]*## Costs/);
  project.fails(/409,600/, "cost");
  for (const [old, edited, name] of [
    ["PROFILE", "P".repeat(1025), "broken_limit"],
    ["ORDER#", "O".repeat(1020), "broken_limit"],
    ["range: total}", "rnage: total}", "invalid_schema"],
  ]) {
    project.write("monotable.yaml", shop.replace(old, edited));
    for (const file of ["review.md", "review.html"]) {
      project.fails(new RegExp(`only the findings[^]*\\[${name}\\]`), "report", file);
      assert.ok(project.read(file).includes(name));
    }
  }
});

testInFolder("a report asks before it replaces anything but an untouched report", (project) => {
  for (const file of ["README.MD", "index.html"]) {
    const refuses = (text) => {
      project.write(file, text);
      project.fails(/Replace .*\?[^]*--yes/, "report", file);
      assert.equal(project.read(file), text);
    };
    refuses("My own words\n");
    project.ok("report", file, "--yes");
    const written = project.read(file);
    project.write(file, written.replaceAll("\n", "\r\n"));
    project.ok("report", file);
    assert.equal(project.read(file), written);
    refuses(`My own words\n${written}`);
    refuses(`${written}My own words\n`);
  }
  project.fails(/must end in \.html or \.md/, "report", "monotable.yaml");
});
