// This library has no export, so the schema is the one that the guide gives.

import DynamoDB from "aws-sdk/clients/dynamodb.js";
import { Fields, Index, Model, Table } from "dynamodb-datamodel";
import assert from "node:assert/strict";
import { testOnTable } from "../cli/support.js";
import { blocksOf } from "../cli/pages.js";
import { assertHas, awkward, each, infer, settings } from "./libraries.js";

const { StringType, PartitionKeyType, SortKeyType } = Table.PrimaryKey;

function join(project) {
  project.write(
    "monotable.yaml",
    blocksOf("guides/from-node-libraries", "dynamodb-datamodel").find(
      ({ language }) => language === "yaml",
    ).text,
  );
  project.ok("table", "create");
  const table = Table.createTable({
    client: new DynamoDB.DocumentClient(settings(project)),
    name: "Site",
    keyAttributes: { P: StringType, S: StringType, G0P: StringType, G0S: StringType },
    keySchema: { P: PartitionKeyType, S: SortKeyType },
  });
  const index = Index.createIndex({
    name: "GSI0",
    table,
    keySchema: { G0P: PartitionKeyType, G0S: SortKeyType },
    projection: { type: "ALL" },
    type: "GLOBAL",
  });
  const model = (name, fields) =>
    Model.createModel({
      name,
      table,
      schema: {
        id: Fields.split({ aliases: ["P", "S"] }),
        type: Fields.type({ alias: "T" }),
        ...fields,
      },
    });
  const User = model("User", {
    country: Fields.string({ alias: "G0P" }),
    ...Fields.compositeNamed({ alias: "G0S", map: { state: 0, city: 1 } }).createNamedSlots(),
    born: Fields.date(),
    created: Fields.createdDate(),
    updated: Fields.updatedDate(),
    revision: Fields.revision({ alias: "R" }),
  });
  return { table, index, User, Post: model("Post", { title: Fields.string() }) };
}

const born = new Date("1990-05-06T07:08:09Z");
const userOf = (text, i) => ({
  id: `Org.${text}.user`,
  country: "Österreich",
  state: text,
  city: `C00${i}`,
});

testOnTable("dynamodb-datamodel writes and monotable reads", async (project) => {
  const { User, Post } = join(project);
  for (const [i, text] of awkward.entries()) {
    const { item } = await User.create({ ...userOf(text, i), born });
    await Post.create({ id: `Org.${text}.0007`, title: text });
    const [user] = project.items("get", "User", `id=Org.${text}.user`);
    assertHas(user, {
      ...userOf(text, i),
      born: born.toISOString(),
      created: item.created.toISOString(),
      revision: 0,
    });
    assert.deepEqual(each(project.items("query", "account", `id=Org.${text}`), "_type"), [
      "Post",
      "User",
    ]);
    const placed = project.items(
      "query",
      "User",
      "--index",
      "GSI0",
      "country=Österreich",
      `state=${text}`,
    );
    assert.deepEqual(each(placed, "city"), [`C00${i}`]);
    assertHas(project.items("put", "User", JSON.stringify(user))[0], {
      revision: 1,
      created: user.created,
    });
  }
  project.fails(/another entity/, "put", "Post", '{"id": "Org.Acme.user", "title": "No"}');
  await infer(project, "Site");
  assert.equal(project.items("scan", "Post").length, awkward.length);
});

testOnTable("monotable writes and dynamodb-datamodel reads", async (project) => {
  const { table, index, User, Post } = join(project);
  for (const [i, text] of awkward.entries()) {
    const { id, created } = project.create("User", { ...userOf(text, i), born });
    project.create("Post", { id: `Org.${text}.0007`, title: text });
    project.ok("update", "User", `id=${id}`, "--set", "city=Łódź");
    assertHas((await User.get({ id })).item, {
      ...userOf(text, i),
      city: "Łódź",
      born,
      created: new Date(created),
      revision: 2,
      type: "User",
    });
    assertHas((await Post.get({ id: `Org.${text}.0007` })).item, { title: text });
    assert.deepEqual(each((await table.query({ P: `Org.${text}` })).Items, "T"), ["Post", "User"]);
    assert.equal((await index.query({ G0P: "Österreich", G0S: `${text};Łódź` })).Count, 1);
    await User.update({ id, born: new Date(0) });
    assertHas(project.items("get", "User", `id=${id}`)[0], { revision: 3 });
  }
});
