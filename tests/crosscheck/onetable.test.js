import { Table } from "dynamodb-onetable";
import assert from "node:assert/strict";
import { testOnTable } from "../cli/support.js";
import {
  adopt,
  assertHas,
  awkward,
  each,
  infer,
  lowLevelClient,
  scan,
  terms,
} from "./libraries.js";

const schema = (isoDates) => ({
  format: "onetable:1.1.0",
  version: "0.0.1",
  indexes: {
    primary: { hash: "pk", sort: "sk" },
    gs1: { hash: "gs1pk", sort: "gs1sk" },
  },
  queries: {},
  params: { isoDates, timestamps: true },
  models: {
    User: {
      pk: { type: String, value: "Account#${account}" },
      sk: { type: String, value: "${_type}#${id}" },
      gs1pk: { type: String, value: "role#${role}" },
      gs1sk: { type: String, value: "${level:5}#${seat:4:x}" },
      account: { type: String, required: true },
      id: { type: String, generate: "ulid" },
      email: { type: String, unique: true },
      nick: { type: String, unique: true, scope: "${account}" },
      role: { type: String, enum: ["Admin", "Guest"], default: "Guest" },
      level: { type: Number },
      seat: { type: String },
    },
    Post: {
      pk: { type: String, value: "Account#${account}" },
      sk: { type: String, value: "Post#${at}#${slug}" },
      account: { type: String, encode: ["pk", "#", 1] },
      at: { type: Date, required: true },
      slug: { type: String, required: true, validate: /./ },
      title: { type: String, map: "data.t" },
      image: { type: Buffer },
      expires: { type: Date, ttl: true },
      place: { type: Object, schema: { city: { type: String }, since: { type: Date } } },
    },
  },
});

async function join(project, isoDates = false) {
  const table = new Table({
    name: "Blog",
    client: lowLevelClient(project),
    schema: schema(isoDates),
    partial: true,
  });
  await table.createTable();
  await table.saveSchema();
  const notes = adopt(project, schema(isoDates), "--table", "Blog");
  return { table, notes, User: table.getModel("User"), Post: table.getModel("Post") };
}

const day = (i) => new Date(Date.UTC(2027, 0, 1 + i, 2, 3, 4, 5));
const userOf = (account, i) => ({
  account,
  id: `U${account}`,
  email: `${account}#@example.com`,
  nick: "Nick",
  role: "Admin",
  level: 9 + 50 * i,
  seat: `é${i}`,
});

for (const isoDates of [false, true]) {
  testOnTable(`OneTable writes and monotable reads, with isoDates ${isoDates}`, async (project) => {
    const { User, Post, notes } = await join(project, isoDates);
    assert.match(notes, /validate \(Post\.slug\)/);
    for (const [i, account] of awkward.entries()) {
      const { created } = await User.create(userOf(account, i));
      const post = {
        account,
        at: day(i),
        slug: account,
        title: "T",
        place: { city: "Ås", since: day(0) },
      };
      await Post.create({ ...post, image: Buffer.from([0, 255]) });
      const [user] = project.items("get", "User", ...terms({ account, id: `U${account}` }));
      assertHas(user, { ...userOf(account, i), created: created.toISOString() });
      const both = project.items("query", "all_by_account", `account=${account}`);
      assert.deepEqual(each(both, "_type"), ["Post", "User"]);
      assertHas(both[0], { ...JSON.parse(JSON.stringify(post)), image: "AP8=" });
    }
    const ranged = project.items(
      "query",
      "User",
      "--index",
      "gs1",
      "role=Admin",
      "--from",
      "10",
      "--to",
      "109",
    );
    assert.deepEqual(each(ranged, "level"), [59, 109]);
    await Post.create({ account: "Old", at: new Date("1999-05-01"), slug: "s" });
    project.ok("get", "Post", "account=Old", "at=1999-05-01", "slug=s");
    await Post.remove({ account: "Old", at: new Date("1999-05-01"), slug: "s" });
    project.shell("sed -i 's/{at:epoch_millis:raw}/{at:epoch_millis:013}/' monotable.yaml");
    assert.equal(project.items("query", "Post", "account=Acme", "--to", "2027-01-02").length, 1);
    project.ok("export", "out");
    assert.match(
      project.read("out/_unmatched.jsonl"),
      /^[^\n]*another library.s bookkeeping[^\n]*\n$/,
    );
  });

  testOnTable(`monotable writes and OneTable reads, with isoDates ${isoDates}`, async (project) => {
    const { table, User, Post } = await join(project, isoDates);
    for (const [i, account] of awkward.entries()) {
      const { id, created } = project.create("User", {
        ...userOf(account, i),
        id: undefined,
        role: undefined,
      });
      project.ok("update", "User", ...terms({ account, id }), "--add", "level=1");
      assertHas(await User.get({ account, id }), {
        ...userOf(account, i),
        id,
        role: "Guest",
        level: 10 + 50 * i,
        created: new Date(created),
      });
      const post = {
        account,
        at: day(i),
        slug: account,
        title: "T",
        expires: new Date("2040-01-01"),
        place: { city: "Ås", since: day(0) },
      };
      project.create("Post", { ...post, image: "AP8=" });
      assertHas(await Post.get({ account, at: day(i), slug: account }), {
        ...post,
        image: Buffer.from([0, 255]),
      });
      const both = await table.fetch(["User", "Post"], { pk: `Account#${account}` });
      assert.deepEqual([both.User.length, both.Post.length], [1, 1]);
    }
    assert.deepEqual(
      each(await User.find({ role: "Guest" }, { index: "gs1", reverse: true }), "level"),
      [260, 210, 160, 110, 60, 10],
    );
    assert.equal(
      (await User.find({ role: "Guest", level: 60, seat: "é1" }, { index: "gs1" })).length,
      1,
    );
  });
}

for (const source of ["its schema", "its items"]) {
  testOnTable(
    `a unique value of OneTable has one owner, adopted from ${source}`,
    async (project) => {
      const { User } = await join(project);
      for (const [i, account] of awkward.entries())
        await User.create({ ...userOf(account, i), nick: `Nick${i}` });
      if (source === "its items") await infer(project, "Blog");
      const user = (id, email, nick = id) => ({ ...userOf("Acme", 1), id, email, nick });
      const times = source === "its items" ? { created: 1, updated: 1 } : {};
      const ours = (...fields) => [
        "create",
        "User",
        JSON.stringify({ ...user(...fields), ...times }),
      ];
      const isTaken = { code: "UniqueError" };

      await User.create(user("theirs", "Ä@x"));
      project.fails(/email.*unique_violation/, ...ours("ours", "Ä@x"));
      project.fails(/nick.*unique_violation/, ...ours("ours", "b@x", "theirs"));
      project.ok(...ours("ours", "b@x", "Nick1"));
      await assert.rejects(User.create(user("late", "b@x")), isTaken);
      await assert.rejects(User.create(user("late", "c@x", "Nick1")), isTaken);

      // Each side releases what the other claimed.
      project.ok("update", "User", "account=Acme", "id=theirs", "--set", "email=moved@x");
      await User.create(user("late", "Ä@x"));
      await assert.rejects(User.create(user("later", "moved@x")), isTaken);
      await User.remove({ account: "Acme", id: "ours" });
      project.ok(...ours("again", "b@x"));
      project.ok("delete", "User", "account=Acme", "id=late");

      const items = await scan(project, "Blog");
      const count = (type) => items.filter((item) => item._type === type).length;
      assert.equal(count("_Unique"), 2 * count("User"));
      project.ok("audit");
      if (source === "its schema")
        project.fails(/names no owner/, "get", "User", "email=Acme#@example.com");
    },
  );
}

testOnTable("when both sides race for a value, one gets it", async (project) => {
  const { User } = await join(project);
  for (let round = 0; round < 10; ++round) {
    const user = (id) => ({ account: "A", id: `${id}${round}`, email: `${round}@x` });
    const ours = project.start("create", "User", JSON.stringify(user("ours")));
    const status = new Promise((resolve) => ours.on("close", resolve));
    await new Promise((resolve) => setTimeout(resolve, 3 * round));
    const theirs = await User.create(user("theirs")).then(
      () => true,
      () => false,
    );
    assert.notEqual((await status) === 0, theirs);
  }
  assert.equal(project.items("scan", "User").length, 10);
});
