// The same work through the Node package. Arguments: PACKAGES URL SCENARIO COUNT FIXTURES.

import { fileURLToPath } from "node:url";
import { report } from "./report.js";

const [packages, endpoint, scenario, count] = process.argv.slice(2);
/** @type {typeof import("monotable")} */
const { open } = await import(`${packages}/node_modules/monotable/index.js`);
const schema = fileURLToPath(new URL("shop.yaml", import.meta.url));
const orders = (await open({ schema, endpoint, table: `bench.${scenario}` })).entities.Order;

const key = { customer_id: "customer-000042", order_id: "order-1000000" };
const order = {
  ...key,
  status: "open",
  placed_at: new Date("2027-01-02"),
  total_cents: 12345,
  gift: false,
  currency: "EUR",
  note: "Leave it with the neighbour",
  address: { street: "12 Harbour Street", city: "Trondheim", postcode: "7010" },
  lines: [
    { sku: "kettle-01", quantity: 1, cents: 3490 },
    { sku: "mug-0412", quantity: 4, cents: 725 },
    { sku: "lamp-desk", quantity: 1, cents: 5955 },
  ],
  tags: new Set(["express", "fragile", "member"]),
};
const batch = Array.from({ length: 25 }, (_, i) => ({ ...order, order_id: `order-${i}` }));

/** @type {Record<string, () => Promise<unknown>>} */
const operations = {
  get: async () => (await orders.get(key))?.lines,
  put: () => orders.put(order),
  update: async () =>
    (
      await orders.update(key, {
        set: { status: "paid", placed_at: order.placed_at },
        add: { total_cents: 100 },
      })
    ).lines,
  query: async () => (await orders.query({ customer_id: key.customer_id })).items[99],
  batch: () => orders.putAll(batch),
};

await report(Number(count), operations[scenario.split("-")[0]]);
