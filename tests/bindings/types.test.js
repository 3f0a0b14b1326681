// Each misuse must be refused on its own line, and nothing else may be.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { root } from "../cli/support.js";
import { packages, testWithPackages } from "./support.js";

const typescript = `import * as mt from "monotable";
import type { Order, Schema } from "./schema.js";
const db = await mt.open<Schema>();
const { Customer, Order: orders, Sample } = db.entities;
const key = { customer_id: "c" };
const order: Order = await orders.create({ ...key, total: 1, lines: [{ sku: "a", quantity: 1 }] });
await orders.put(order);
await orders.update(order, { set: { status: "paid", total: mt.plus(mt.field("total"), 1) }, add: { lines: mt.inside({ 0: mt.inside({ quantity: 1 }) }) }, when: { total: mt.gt(1), status: mt.oneOf("open", "paid") } });
await Customer.update(key, { set: { email: null, age: mt.ifAbsent(1) }, discard: { interests: ["a"] }, remove: ["age"], when: mt.anyOf({ age: mt.not(mt.between(1, 2.5)) }, { interests: mt.contains("a"), email: mt.beginsWith("a") }, { email: null, age: mt.exists() }) });
await Sample.put({ id: "a", big: 1n, at: new Date(), payment: { Card: { last4: "1" } }, extra: [1] });
const age: number | undefined = (await Customer.get({ email: "a" }))?.age ?? (await db.patterns.customer(key))?.age;
const { items, cursor } = await db.patterns.orders_by_status({ status: "paid" }, { limit: 20, atLeast: 5, where: { lines: mt.inside({ 0: mt.inside({ sku: "a" }) }) } });
for await (const one of db.patterns.account.iterate(key, { cursor })) if (one._type === "Order") items.push(one);
const [made] = await db.transaction([db.commands.Order.create(order), db.commands.Customer.check(key)]);
for (const change of await db.changesIn({})) if (change.entity === "Order") items.push(change.after ?? made);
(await orders.scan({ parent: "customer" })).items[0]._parent?.email;
await (await mt.open()).entities.Any.update({ a: age }, { set: { b: 1 }, add: { c: 1 }, when: { d: mt.gt(1) } });
await orders.create({ ...key, totl: 1 }); // refused
await orders.create({ ...key, total: "1" }); // refused
await orders.create({ ...key }); // refused
await orders.get(key); // refused
await orders.update(order, { set: { status: "lost" } }); // refused
await orders.update(order, { set: { order_id: "a" } }); // refused
await orders.update(order, { add: { status: "paid" } }); // refused
await orders.delete(order, { when: { totl: 1 } }); // refused
await orders.delete(order, { when: { total: mt.gt("a") } }); // refused
await orders.delete(order, { when: mt.anyOf({ totl: 1 }) }); // refused
await orders.delete(order, { when: { total: mt.beginsWith("a") } }); // refused
await db.patterns.orders_by_status({}); // refused
await db.patterns.orders_by_status({ status: "paid" }, { atLeast: "a" }); // refused
await db.patterns.orders_by_state({ status: "paid" }); // refused
(await orders.get(order, { select: ["total"] }))?.status; // refused
await db.transaction([orders.create(order)]); // refused
`;

const python = `from datetime import UTC, datetime
import monotable as mt
import schema
db: schema.Database = mt.open()
orders, customers = db.entities.Order, db.entities.Customer
order: schema.Order = orders.create({"customer_id": "c", "total": 1, "lines": [{"sku": "a", "quantity": 1, "notes": set()}]})
orders.put(order)
orders.update(order, set={"status": "paid", "total": mt.plus(mt.field("total"), 1)}, when={"total": mt.gt(1), "status": mt.one_of("open")})
customers.update({"customer_id": "c"}, set={"email": None}, add={"age": 1}, remove=["age"], when=mt.any_of({"age": mt.not_(mt.between(1, 2))}, {"email": mt.exists()}))
db.entities.Sample.put({"id": "a", "at": datetime.now(UTC), "payment": {"Card": {"last4": "1"}}})
found: schema.Customer | None = customers.get({"email": "a"}) or db.patterns.customer({"customer_id": "c"})
items: list[schema.Order] = db.patterns.orders_by_status({"status": "paid"}, limit=20, at_least=5).items
items += [one for one in db.patterns.account.iterate({"customer_id": "c"}) if one["_type"] == "Order"]
db.transaction([db.commands.Order.create(order)])
async def main() -> list[schema.Order]:
    other: schema.AsyncDatabase = await mt.open_async()
    return [await other.entities.Order.put(one) async for one in other.entities.Order.scan.iterate()]
orders.create({"customer_id": "c", "totl": 1})  # refused
orders.create({"customer_id": "c", "total": "1"})  # refused
orders.create({"customer_id": "c"})  # refused
orders.get({"customer_id": "c"})  # refused
orders.update(order, set={"status": "lost"})  # refused
orders.update(order, set={"order_id": "a"})  # refused
orders.update(order, sett={"total": 1})  # refused
orders.delete(order, when={"totl": 1})  # refused
orders.delete(order, when={"total": mt.gt("a")})  # refused
db.patterns.orders_by_status({})  # refused
db.patterns.orders_by_status()  # refused
db.patterns.orders_by_status({"status": "paid"}, at_least="a")  # refused
db.patterns.orders_by_state({"status": "paid"})  # refused
order["totl"]  # refused
`;

function expectRefusals(source, output, place) {
  const expected = source
    .split("\n")
    .flatMap((line, i) => (line.endsWith("refused") ? [`use:${i + 1}`] : []));
  const found = [...output.matchAll(place)].map(([, file, line]) => `${file}:${line}`);
  assert.deepEqual([...new Set(found)], expected, output);
}

/** Another schema has every type, and names that neither language allows. */
function generate(project, language, extension) {
  project.write(`schema.${extension}`, project.ok("generate", language).stdout);
  project.write("everything.yaml", fs.readFileSync(`${root}tests/toolkit/everything.yaml`));
  project.write(
    `everything.${extension}`,
    project.ok("--schema", "everything.yaml", "generate", language).stdout,
  );
}

testWithPackages("tsc refuses each misuse", (project) => {
  generate(project, "typescript", "ts");
  const options = "--strict --noEmit --module nodenext --target esnext".split(" ");
  const { stdout } = project.exec(`${root}node_modules/.bin/tsc`, [
    ...options,
    project.write("use.ts", typescript),
    "everything.ts",
  ]);
  expectRefusals(typescript, stdout, /^(\S+)\.ts\((\d+),\d+\): error/gm);
});

testWithPackages("mypy refuses each misuse", (project) => {
  generate(project, "python", "py");
  project.run(process.env.MONOTABLE_PYTHON, "-c", "import schema, everything");
  project.env.MYPYPATH = `${packages}/python`;
  delete project.env.PYTHONPATH;
  const { stdout } = project.exec(process.env.MYPY_PROGRAM, [
    "--strict",
    "--python-version",
    "3.11",
    project.write("use.py", python),
    "everything.py",
  ]);
  expectRefusals(python, stdout, /^(\S+)\.pyi?:(\d+): error/gm);
});
