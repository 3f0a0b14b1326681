import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { here, packages, testWithPackages } from "./support.js";

const entry = `${packages}/node_modules/monotable/index.js`;
const mt = await import(entry);
const schema = `${here}monotable.yaml`;
const ann = { customer_id: "ann" };

function testOnShop(name, body) {
  test(name, async () => {
    await using db = await mt.open({ schema, local: ":memory:" });
    await db.entities.Customer.create({ ...ann, email: "ann@example.com" });
    await body(db, db.entities);
  });
}

const fails = (call, code, field) => assert.rejects(call, { code, ...(field && { field }) });

test("gets can be gathered and cached", async () => {
  await using db = await mt.open({ schema, local: ":memory:", gatherGets: true, hedgeReads: true });
  const { Customer } = db.entities;
  const keys = Array.from({ length: 40 }, (_, i) => ({ customer_id: `c${i}` }));
  await Customer.createAll(keys.map((key) => ({ ...key, email: key.customer_id })));
  const found = await Promise.all(keys.map((key) => Customer.get(key, { maxAge: 60_000 })));
  assert.deepEqual(
    found.map((one) => one.email),
    keys.map((key) => key.customer_id),
  );
  const usage = {};
  assert.deepEqual(await Customer.get(keys[0], { maxAge: 60_000, usage }), found[0]);
  assert.deepEqual([usage.requests, usage.cacheHits], [0, 1]);
  await Customer.delete(keys[0]);
  assert.equal(await Customer.get(keys[0], { maxAge: 60_000 }), undefined);
});

testOnShop(
  "writes keep index keys, claims, counts and revisions",
  async (db, { Customer, Order }) => {
    const order = await Order.create({ ...ann, total: 120 });
    assert.deepEqual(order, {
      ...ann,
      order_id: order.order_id,
      status: "open",
      total: 120,
      lines: [],
      version: 1,
    });
    assert.equal((await Customer.get({ email: "ann@example.com" })).open_orders, 1);
    const paid = await Order.update(order, { set: { status: "paid" }, add: { total: 5 } });
    assert.deepEqual(await db.patterns.orders_by_status({ status: "paid" }, { atLeast: 125 }), {
      items: [paid],
    });
    assert.equal((await db.patterns.customer(ann)).open_orders, 0);
    await fails(
      Customer.create({ customer_id: "bo", email: "ann@example.com" }),
      "unique_violation",
      "email",
    );
    for (const write of [Order.put, Order.replace, Order.delete])
      await fails(write(order), "stale_revision");
    await fails(db.transaction([db.commands.Order.check(order)]), "stale_revision");
    assert.deepEqual(
      (await db.patterns.account(ann)).items.map((item) => item._type),
      ["Order", "Customer"],
    );
    assert.equal(
      (await Order.query(ann, { parent: "customer" })).items[0]._parent.email,
      "ann@example.com",
    );
    assert.deepEqual((await Order.scan({ select: ["total"] })).items, [
      { total: 125, _partial: true },
    ]);
    assert.deepEqual(await Order.delete(paid, { returnOld: true }), paid);
    assert.equal(await Order.get(order), undefined);
  },
);

testOnShop("values come back as they went, or are refused", async (db, { Sample }) => {
  const sample = {
    id: "a",
    big: 2n ** 63n - 1n,
    exact: new mt.Decimal("1234567890123456789012345678.0123456789"),
    real: 1e100,
    at: new Date("2027-01-02T03:04:05.678Z"),
    bytes: Buffer.from([0, 255]),
    sizes: new Set([1, 2n ** 60n]),
    labels: JSON.parse('{"__proto__": "x", "😀": "\\u0000"}'),
    extra: { set: new Set(["x"]), bytes: [Buffer.from("y")], none: null, $tag: ["time", 0.1] },
    payment: { Cash: { amount: 0.1 } },
  };
  assert.deepEqual(await Sample.put(sample), sample);
  assert.deepEqual(await Sample.get({ id: "a" }), sample);
  const fine = Temporal.Instant.from("2027-01-02T03:04:05.678901Z");
  assert.ok((await Sample.update(sample, { set: { fine } })).fine.equals(fine));
  assert.throws(() => sample.exact + 1, RangeError);
  const loop = [];
  loop.push(loop);
  const unfit = [
    ["big", 2 ** 53],
    ["big", 1.5],
    ["big", "1"],
    ["exact", 10n ** 40n + 1n],
    ["real", NaN],
    ["at", new Date(NaN)],
    ["bytes", "AAAA"],
    ["id", new Date()],
    ["id", "\ud800"],
    ["labels", new Map()],
    ["extra", new Date()],
    ["Big", 1],
  ];
  for (const [name, value] of unfit)
    await fails(Sample.put({ id: "b", [name]: value }), "invalid_value", name);
  await fails(Sample.put({ id: "b", extra: loop }), "invalid_value");
});

testOnShop(
  "conditions take values, and never widen by mistake",
  async (db, { Customer, Order }) => {
    await Order.putAll(
      [1, 2, 3, 4].map((total) => ({
        ...ann,
        order_id: `o${total}`,
        total,
        lines: [{ sku: `s${total}`, quantity: total }],
      })),
    );
    const totals = async (where) =>
      (await Order.query(ann, { where })).items.map((order) => order.total);
    assert.deepEqual(await totals({ total: mt.allOf(mt.gt(1), mt.not(3)) }), [2, 4]);
    assert.deepEqual(
      await totals(mt.anyOf({ total: mt.between(1, 1.5) }, { order_id: mt.oneOf("o4") })),
      [1, 4],
    );
    assert.deepEqual(
      await totals({ lines: mt.inside({ 0: mt.inside({ sku: mt.contains("2") }) }) }),
      [2],
    );
    assert.deepEqual(await totals({ total: mt.field("version"), lines: mt.size(1) }), [1]);
    assert.deepEqual(await totals(mt.anyOf()), []);
    assert.deepEqual(await totals({ order_id: "o1' or total > 0" }), []);
    await fails(
      totals({ order_id: JSON.parse(JSON.stringify(mt.ne("x"))) }),
      "invalid_value",
      "order_id",
    );
    await fails(totals({ order_id: undefined }), "invalid_value", "order_id");
    await fails(
      Order.query.deleteAll({ ...ann, order_id: undefined }),
      "invalid_value",
      "order_id",
    );
    await assert.rejects(
      Order.query.deleteAll(ann, { wher: { total: 1 } }),
      /did you mean 'where'/,
    );
    await fails(Customer.delete(ann, { when: { age: mt.exists() } }), "condition_failed");
    assert.equal(
      await Order.query.updateAll(ann, { where: { total: mt.le(2) }, set: { status: "paid" } }),
      2,
    );
    assert.equal(await db.patterns.orders_by_status.deleteAll({ status: "open" }), 2);
    assert.equal(await Order.query.count(ann), 2);
  },
);

testOnShop("every kind of change", async (db, { Customer, Order }) => {
  await Customer.update(ann, {
    add: { interests: ["go", "tea"] },
    set: { age: mt.ifAbsent(30), email: null },
  });
  const changed = await Customer.update(ann, {
    discard: { interests: new Set(["go"]) },
    set: { age: mt.plus(mt.field("age"), 1) },
  });
  assert.deepEqual(changed, { ...ann, age: 31, interests: new Set(["tea"]), open_orders: 0 });
  await fails(
    Customer.update(ann, { patch: { email: "x" }, patchable: ["age"] }),
    "invalid_value",
    "email",
  );
  for (const age of [NaN, 2 ** 60, new Date("soon"), new Map()])
    await fails(Customer.update(ann, { patch: { age } }), "invalid_value");
  assert.equal((await Customer.update(ann, { patch: { age: 4n } })).age, 4);
  assert.equal((await Customer.update(ann, { patch: '{"age": 5}' })).age, 5);
  await Promise.all(
    [1, 2, 3, 4].map(() => Customer.modify(ann, (customer) => (customer.age *= 2))),
  );
  assert.equal((await Customer.update(ann, { remove: ["age"], returnOld: true })).age, 80);
  await fails(Customer.modify({ customer_id: "bo" }, assert.fail), "not_found");

  const key = { ...ann, order_id: "a" };
  await Order.upsert(key, { set: { total: 1 }, add: { lines: [{ sku: "last", quantity: 1 }] } });
  await Order.update(key, { prepend: { lines: [{ sku: "first", quantity: 1 }] } });
  const moved = await Order.move(key, {
    set: { order_id: "b" },
    add: { lines: mt.inside({ 1: mt.inside({ quantity: 2 }) }) },
  });
  assert.deepEqual(
    moved.lines.map((line) => line.sku + line.quantity),
    ["first1", "last3"],
  );
  assert.deepEqual(await Order.getAll([key, moved]), [undefined, moved]);
});

testOnShop("transactions, receipts, previews and usage", async (db, { Order }) => {
  const { commands } = db;
  const writes = [
    commands.Order.create({ ...ann, total: 1 }),
    commands.Sample.upsert({ id: "a" }, { set: { big: 1 } }),
  ];
  const [first] = await db.transaction(writes, { idempotencyKey: "k" });
  assert.deepEqual(await db.transaction(writes, { idempotencyKey: "k" }), [first, undefined]);
  await assert.rejects(db.transaction([writes[0], commands.Sample.check({ id: "none" })]), {
    code: "not_found",
    commandIndex: 1,
  });
  await fails(db.transaction([{ op: "settle" }]), "invalid_command");
  const usage = {};
  assert.deepEqual(
    await db.batch([commands.Order.get(first), commands.Sample.get({ id: "b" })], { usage }),
    [first, undefined],
  );
  assert.equal(usage.requests, 1);
  const shown = await db.show(commands.Sample.get({ id: "a#" }));
  assert.deepEqual([shown.operation, JSON.parse(shown.body).Key.sk], ["GetItem", { S: "a$23" }]);
  assert.equal(await Order.scan.count(), 1);
  const { changes } = await db.readChanges("oldest", { entities: ["Order"] });
  assert.deepEqual(
    changes.map((change) => [change.kind, change.after]),
    [["created", first]],
  );
});

testOnShop("bulk work says what is left, and iteration is lazy", async (db, { Sample }) => {
  const ids = Array.from({ length: 300 }, (_, i) => String(1000 + i));
  async function* samples() {
    for (const id of ids) yield { id, extra: "x".repeat(10_000) };
  }
  assert.equal(await Sample.putAll(samples()), 300);
  const left = await Sample.createAll([{ id: "new" }, { id: "1000" }]).catch(
    (error) => error.unfinished,
  );
  assert.deepEqual(
    left.map(({ index, error }) => [index, error.code]),
    [[1, "already_exists"]],
  );
  await fails(Sample.putAll([{ id: "a" }, { id: 5 }]), "invalid_value", "[1].id");
  const usage = {};
  await Sample.query.iterate({}, { usage }).next();
  assert.equal(usage.requests, 1);
  const all = async (options) =>
    (await Array.fromAsync(Sample.query.iterate({}, options))).map((sample) => sample.id);
  assert.deepEqual(await all({ lessThan: "2" }), ids);
  assert.deepEqual(await all({ limit: 250 }), ids.slice(0, 250));
  const { cursor } = await Sample.query({}, { limit: 2 });
  assert.equal((await Sample.query({}, { limit: 1, cursor })).items[0].id, ids[2]);
});

testOnShop("a slip never widens a write", async (db, { Sample }) => {
  const key = { id: "a" };
  assert.equal(await Sample.upsert(key, { set: { big: 1, real: 1 }, returnOld: true }), undefined);
  await fails(
    Sample.replace({ ...(await Sample.get(key, { select: ["id", "big"] })) }),
    "invalid_value",
  );
  await fails(Sample.update(key, { patch: { big: 2 }, patchable: undefined }), "invalid_command");
  await fails(Sample.update(key, { set: { big: 2 } }, { when: { big: 9 } }), "invalid_command");
  await fails(Sample.delete(key, { when: undefined }), "invalid_command");
  await fails(Sample.query.deleteAll({}, { lessThan: undefined }), "invalid_command");
  await fails(Sample.scan.deleteAll(Promise.resolve({ where: { big: 9 } })), "invalid_command");
  await fails(db.readChanges("oldest", { entities: [] }), "invalid_command");
  const edited = await Sample.modify(key, (sample) => ({ ...sample, big: sample.big + 1 }));
  assert.deepEqual([edited.big, edited.real], [2, 1]);
});

testOnShop("modify stores what its function meant, or fails", async (db, { Order }) => {
  const lines = ["b", "a"].map((sku) => ({ sku, quantity: 1 }));
  const order = await Order.create({ ...ann, total: 1, lines });
  const reversed = await Order.modify(order, (one) => ({
    ...one,
    lines: one.lines.reverse(),
    total: 7,
  }));
  assert.deepEqual([reversed.lines[0].sku, reversed.total], ["a", 7]);
  assert.equal((await Order.modify(order, (one) => one.lines.pop())).lines.length, 1);
  class Model {}
  await fails(
    Order.modify(order, (one) => Object.assign(new Model(), one)),
    "invalid_command",
  );

  const debit = (one) => {
    if (one.total < 5) throw new RangeError("too little");
    one.total -= 5;
  };
  for (let run = 0; run < 2; run++)
    assert.equal((await Order.modify(order, debit, { idempotencyKey: "first" })).total, 2);
  await assert.rejects(Order.modify(order, debit, { idempotencyKey: "second" }), RangeError);
});

testOnShop("no argument is passed over in silence", async (db, { Customer }) => {
  const bo = { customer_id: "bo" };
  await fails(
    Customer.upsert({ ...bo, email: "b" }, { add: { age: 1 } }),
    "invalid_command",
    "email",
  );
  await fails(Customer.update({ ...ann, age: 3 }), "invalid_command", "age");
  await fails(Customer.update(ann, { discard: { age: 3 } }), "invalid_command", "age");
  await fails(
    db.entities.Sample.scan({ where: { at: mt.gt(mt.field("fine")) } }),
    "invalid_command",
  );
  assert.throws(() => mt.exists(false), { code: "invalid_command" });
  await fails(Customer.deleteAll([ann], {}, { when: { age: 3 } }), "invalid_command");
  await fails(
    Customer.modify(ann, () => {}, {}, { when: { age: 3 } }),
    "invalid_command",
  );

  const when = { age: mt.ne(3) };
  await fails(db.transaction([db.commands.Customer.check(bo, { when })]), "not_found");
  await db.transaction([db.commands.Customer.check(bo, { when, mustExist: false })]);
});

test("a call can be aborted, timed out or closed while the loop runs", async () => {
  const server = createServer((socket) => socket.unref().resume())
    .listen(0, "127.0.0.1")
    .unref();
  await once(server, "listening");
  const db = await mt.open({
    schema,
    region: "local",
    endpoint: `http://127.0.0.1:${server.address().port}`,
  });
  const get = (options) => db.entities.Customer.get(ann, options);
  await assert.rejects(get({ signal: AbortSignal.timeout(50) }), {
    name: "AbortError",
    code: "cancelled",
  });
  await fails(get({ timeout: 50 }), "deadline_exceeded");
  await Promise.all([fails(get(), "cancelled"), db.close()]);
  await fails(get(), "cancelled");
});

test("a worker can end with calls under way", async () => {
  const code = `require(${JSON.stringify(entry)}).open(${JSON.stringify({ schema, local: ":memory:" })}).then((db) => {
    for (let i = 0; i < 200; i++) db.entities.Sample.put({ id: "a" });
    process.exit(7);
  })`;
  assert.deepEqual(await once(new Worker(code, { eval: true }), "exit"), [7]);
});

testWithPackages(
  "a tenant's view keeps to its tenant",
  async (project) => {
    const options = { schema: `${project.folder}/monotable.yaml`, local: `${project.folder}/a.db` };
    await using db = await mt.open(options);
    await db.entities.Note.putAll([{ org: "a" }, { org: "b" }]);
    await using own = await mt.open({ ...options, tenant: "a" });
    assert.deepEqual((await own.entities.Note.scan()).items, [{ org: "a" }]);
    await fails(own.forTenant("b").entities.Note.get({ org: "b" }), "wrong_tenant");
    await fails(mt.open({ ...options, tenant: undefined }), "wrong_tenant");
    const view = db.forTenant("a");
    await fails(db.transaction([view.commands.Note.delete({ org: "b" })]), "wrong_tenant");
    await view.close();
    assert.equal(await db.eraseTenant("b"), 1);
  },
  'monotable: 1\ntable: {name: Saas, key: [pk], tenant: org}\nentities: {Note: {key: ["N#{org}"], fields: {org: string}}}\n',
);

testOnShop("a modify keeps a NULL, and the digits of a float", async (db, { Sample }) => {
  const small = new mt.Decimal("0.12345678901234567890123");
  await Sample.create({ id: "1", small, extra: null });
  await Sample.modify({ id: "1" }, (sample) => void (sample.big = 1));
  const { items } = await Sample.scan({ where: { small, extra: mt.exists() } });
  assert.equal(items.length, 1);
});

testOnShop("a modify runs once, in whatever order a map comes", async (db, { Sample }) => {
  await Sample.create({
    id: "1",
    labels: Object.fromEntries([..."abcdefgh"].map((name) => [name, name])),
  });
  let runs = 0;
  await Sample.modify({ id: "1" }, (sample) => void (sample.big = ++runs));
  assert.equal(runs, 1);
});

testOnShop("a call takes its arguments as they are when it is made", async (db, { Sample }) => {
  const key = {};
  const eachKey = (call) =>
    Promise.all(["a", "b", "c"].map((id) => call(Object.assign(key, { id }))));
  await eachKey((one) => Sample.putAll([one]));
  await eachKey((one) => Sample.modify(one, (sample) => void (sample.big = (sample.big ?? 0) + 1)));
  const where = { big: 1 };
  const all = Sample.scan.iterate({ where });
  where.big = 2;
  assert.equal((await Array.fromAsync(all)).length, 3);
  await fails(Sample.putAll(key), "invalid_command");
});
