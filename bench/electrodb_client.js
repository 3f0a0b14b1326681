// The same work through ElectroDB. Arguments: URL SCENARIO COUNT FIXTURES.

import { readFileSync } from "node:fs";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { unmarshall } from "@aws-sdk/util-dynamodb";
import { Entity } from "electrodb";
import { report } from "./report.js";

const [endpoint, scenario, count, fixtures] = process.argv.slice(2);

const text = /** @type {const} */ ({ type: "string" });
const number = /** @type {const} */ ({ type: "number" });
const orders = new Entity(
  {
    model: { service: "shop", entity: "Order", version: "1" },
    attributes: {
      customer_id: text,
      order_id: text,
      status: text,
      placed_at: text,
      total_cents: number,
      gift: { type: "boolean" },
      currency: text,
      note: text,
      address: { type: "map", properties: { street: text, city: text, postcode: text } },
      lines: {
        type: "list",
        items: { type: "map", properties: { sku: text, quantity: number, cents: number } },
      },
      tags: { type: "set", items: "string" },
      labels: { type: "any" },
    },
    indexes: {
      byCustomer: {
        pk: {
          field: "pk",
          composite: ["customer_id"],
          template: "CUSTOMER#${customer_id}",
          casing: "none",
        },
        sk: { field: "sk", composite: ["order_id"], template: "ORDER#${order_id}", casing: "none" },
      },
      byStatus: {
        index: "gsi1",
        pk: {
          field: "gsi1pk",
          composite: ["status"],
          template: "STATUS#${status}",
          casing: "none",
        },
        sk: { field: "gsi1sk", composite: ["placed_at"], template: "${placed_at}", casing: "none" },
      },
    },
  },
  { table: `bench.${scenario}`, client: new DynamoDBClient({ endpoint }) },
);

const stored = unmarshall(JSON.parse(readFileSync(`${fixtures}/put.request`, "utf8")).Item);
/** @type {any} */
const order = { ...stored, tags: [...stored.tags] };
const key = { customer_id: order.customer_id, order_id: order.order_id };
const batch = Array.from({ length: 25 }, (_, i) => ({ ...order, order_id: `order-${i}` }));
// The replies carry monotable's type marker, not ElectroDB's.
const anyOwner = { ignoreOwnership: true };

/** @type {Record<string, () => Promise<unknown>>} */
const operations = {
  get: async () => (await orders.get(key).go(anyOwner)).data?.lines,
  put: () => orders.put(order).go(),
  update: async () =>
    (
      await orders
        .patch(key)
        .set({ status: "paid", placed_at: order.placed_at })
        .add({ total_cents: 100 })
        .go({ response: "all_new", ...anyOwner })
    ).data.lines,
  query: async () =>
    (
      await orders.query
        .byCustomer({ customer_id: key.customer_id })
        .go({ data: "attributes", ...anyOwner })
    ).data[99],
  batch: () => orders.put(batch).go(),
};

await report(Number(count), operations[scenario.split("-")[0]]);
