// What JSONPath machines write and read, against the library. The rig also checks that each run
// enters at most 4 states, and one more for each item of a page.

import { PutItemCommand } from "@aws-sdk/client-dynamodb";
import assert from "node:assert/strict";
import { test } from "node:test";
import * as rig from "./machine_rig.js";
import { entities, pick } from "./machine_values.js";

const { assertTwins, generate, keyOf, project, wire } = rig;
const output = (subject, input) => rig.output(subject, input, "jsonpath");
const failure = (code, subject, input) => rig.failure(code, subject, input, "jsonpath");
const store = (Item) => rig.dynamo.send(new PutItemCommand({ TableName: "Machines", Item }));
const ticket = (fields) => ({
  project: "p",
  topic: "t",
  n: 1,
  title: "T",
  weight: 0.5,
  done: false,
  ...fields,
});

test("a create or put writes what the library does, and a get reads it back", async () => {
  for (let round = 0; round < 12 * Number(process.env.MONOTABLE_MACHINE_ROUNDS ?? 1); round++) {
    const value = entities.Ticket[1]();
    const written = await rig.writeBoth("Ticket", pick("create", "put"), value, "jsonpath");
    assert.deepEqual(await output("Ticket.get", keyOf("Ticket", value)), written);
    await rig.writeBoth("Ticket", "put", { ...written, due: null }, "jsonpath");
  }
});

test("a bad input is named, and nothing is sent", async () => {
  wire.requests = [];
  for (const [code, wrongs] of Object.entries({
    invalid_value: [
      { titel: "T" },
      { title: undefined },
      { title: null },
      { title: 7 },
      { state: "lost" },
      { done: "yes" },
      { n: 1.5 },
      { weight: "1" },
      { price: "abc" },
      { price: true },
      { price: 0.1234567890123456 },
      { _type: "Event" },
      { due: "2027-01-02" },
      { due: "2027-02-30T00:00:00Z" },
      { due: "2027-01-02T03:04:05.1Z" },
      { due: "2027-01-02T03:04:05.1e2Z" },
      { due: "2027-01-02T03:04:05.123 Z" },
      { due: "2027-01-02T03:04:05.Z" },
      { due: "2027-01-02T03:04:05.123456Z" },
      { due: "2027-01-02T03:04:05+01:00" },
    ],
    invalid_key: [{ project: "" }, { n: -1 }, { n: 10000 }],
    unsupported_value: [
      { project: "a#b" },
      { project: "$" },
      ...[...' !"\n\u0001'].map((c) => ({ topic: `a${c}` })),
    ],
  })) {
    for (const wrong of wrongs) await failure(code, "Ticket.put", ticket(wrong));
  }
  assert.deepEqual(wire.requests, []);
  await assertTwins();
});

test("a create stamps its item, and tells a taken key from a lost reply", async () => {
  const start = Date.now();
  const made = await output("Invoice.create", {});
  assert.match(made.id, /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  assert.equal(made.version, 1);
  assert.equal(made.created, new Date(made.created).toISOString());
  assert.ok(Math.abs(Date.parse(made.created) - start) < 60000);
  assert.deepEqual(project.items("get", "Invoice", `id=${made.id}`), [made]);
  await failure("already_exists", "Invoice.create", { id: made.id });
  await failure("not_found", "Invoice.get", { id: "none" });
  wire.losses = 1;
  await failure("outcome_unknown", "Invoice.create", {});
});

test("a get reads a set of strings, and an entity that JSONPath cannot write", async () => {
  for (const interests of [[], ["go", "a#b"]]) {
    const customer = {
      customer_id: `set${interests.length}`,
      name: "N",
      email: `${interests}@`,
      interests,
    };
    const stored = project.create("Customer", customer);
    assert.deepEqual(
      rig.comparable(await output("Customer.get", customer)),
      rig.comparable(stored),
    );
  }
});

test("a number keeps all its digits", async () => {
  const price = "-12345678901234567890.123456789012345678";
  await output("Ticket.put", ticket({ project: "long", price }));
  assert.equal((await output("Ticket.get", ticket({ project: "long" }))).price, price);
});

const event = (day, fields) => ({
  project: "q",
  at: `2999-01-0${day}T12:00:00.000Z`,
  n: day * 3,
  amount: day - 2.5,
  ...fields,
});

test("a query gives what the library's does, a page at a time", async () => {
  for (let day = 1; day <= 6; day++) project.create("Event", event(day, { urgent: day % 2 === 0 }));
  project.create("Ticket", ticket({ project: "q" }));
  const [early, late] = [event(2).at, "2999-01-05T12:00:00Z"];
  for (const [count, pattern, input] of [
    [6, "events", { project: "q" }],
    [6, "events", { project: "q", limit: 4, reverse: true }],
    [0, "events", { project: "nobody" }],
    [6, "latest_events", { project: "q", limit: 4 }],
    [6, "latest_events", { project: "q", reverse: true }],
    [4, "events", { project: "q", from: early, to: late, limit: 3 }],
    [5, "events", { project: "q", from: early }],
    [2, "events", { project: "q", to: early }],
    [2, "events_by_size", { project: "q", from: 9, to: 12, limit: 1 }],
    [3, "events_by_size", { project: "q", to: 9 }],
    [4, "events_by_amount", { at: early, from: 0 }],
  ])
    assert.equal(await rig.assertQuery(pattern, input, "jsonpath"), count);

  const { cursor } = await output("events", { project: "q", limit: 1, cursor: null });
  assert.equal((await output("events", { project: "q", cursor })).items.length, 5);
  for (const other of [{ project: "r" }, { reverse: true }, { from: early }, { cursor: "abc" }])
    await failure("invalid_cursor", "events", { project: "q", cursor, ...other });
  await failure("invalid_cursor", "events_by_size", { project: "q", cursor });
  await failure("invalid_value", "events", { project: "q", form: early });
});

test("an absent field reads as its default, and one that does not fit fails", async () => {
  const { at } = event(1);
  const key = { project: "odd", at, n: 3 };
  const Item = {
    pk: { S: "PROJECT#odd" },
    sk: { S: `EVENT#${at}#03` },
    _type: { S: "Event" },
    project: { S: "odd" },
    at: { S: at },
    n: { N: "3" },
    amount: { N: "1" },
  };
  const query = () => rig.run("events", { project: "odd" }, "jsonpath");
  await store(Item);
  const expected = { _type: "Event", ...key, amount: 1, urgent: false };
  assert.deepEqual(await output("Event.get", key), expected);
  assert.deepEqual(await query(), { output: { items: [expected] } });

  for (const wrong of [{ urgent: { S: "true" } }, { amount: { S: "1" } }, { amount: undefined }]) {
    await store({ ...Item, ...wrong });
    await failure("decode_failed", "Event.get", key);
    assert.match((await query()).error, /^States\./);
  }
  for (const beyond of [{ urgent: { NULL: true } }, { _type: undefined }]) {
    await store({ ...Item, ...beyond });
    assert.deepEqual(await output("Event.get", key), expected);
    assert.match((await query()).error, /^States\./);
  }
  await store({ ...Item, n: { N: "3.5" } });
  await failure("decode_failed", "Event.get", key);
  await store({ ...Item, _type: { S: "Other" } });
  await failure("not_found", "Event.get", key);
  assert.deepEqual(await query(), { output: { items: [] } });
});

test("a part of the key is read from the key before its default, and its values are checked", async () => {
  const Item = {
    pk: { S: "SHELF#s" },
    sk: { S: "SIDE#right" },
    _type: { S: "Shelf" },
    id: { S: "s" },
  };
  const key = { id: "s", side: "right" };
  await store(Item);
  assert.deepEqual(await output("Shelf.get", key), { _type: "Shelf", ...key });
  assert.match((await rig.run("shelves", { id: "s" }, "jsonpath")).error, /^States\./);
  await store({ ...Item, side: { S: "top" } });
  await failure("decode_failed", "Shelf.get", key);
});

test("a JSONPath machine embeds states of both languages", async () => {
  const embedded = (...words) => JSON.parse(generate(...words, "--embed"));
  const States = {
    ...embedded("Ticket.create", "--language", "jsonpath", "--next", "Ticket.update"),
    ...embedded("Ticket.update", "--next", "Ticket.get"),
    ...embedded("Ticket.get", "--language", "jsonpath"),
  };
  const outer = await rig.moto.deploy(JSON.stringify({ StartAt: "Ticket.create", States }));
  const input = ticket({ project: "both" });
  const result = await outer(input);
  assert.deepEqual(
    [result.output],
    project.items("get", "Ticket", "project=both", "topic=t", "n=1"),
  );
  assert.equal((await outer(input)).error, "monotable.already_exists");
});
