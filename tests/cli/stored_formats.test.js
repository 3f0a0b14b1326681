// Tables as release 0.1 left them, built from docs/reference/stored-format.md.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { crc32 } from "node:zlib";
import { bookKey, removeRecord, store } from "./stored.js";
import { testOnTable } from "./support.js";

const name = "0001-cents";
const step = { convert_field: { entity: "Order", field: "total", multiply: 100 } };
const migration = { migration: 1, steps: [step] };
const checksum = createHash("sha256")
  .update(JSON.stringify([migration, null, null]))
  .digest("hex");

const texts = (members) =>
  Object.fromEntries(Object.entries(members).map(([key, S]) => [key, { S }]));

/** Forty orders of 12, of which those in the buckets below `done` have been multiplied. */
async function leaveInFormat1(project, done, history) {
  await removeRecord(project);
  fs.mkdirSync(`${project.folder}/migrations`);
  project.write(`migrations/${name}.yaml`, JSON.stringify(migration));
  for (let n = 0; n < 40; n++) {
    const key = { pk: "CUSTOMER#c1", sk: `ORDER#o${n}` };
    const total = crc32(key.pk + key.sk) % 10_000 < done ? 1200 : 12;
    await store(project, { ...key, _type: "Order", customer_id: "c1", order_id: `o${n}`, total });
  }
  const Item = { ...texts(bookKey("migrations#history")), _format: { N: "1" }, ...history };
  await project.send("PutItem", { Item });
}

const totals = (project) => [...new Set(project.items("scan", "Order").map(({ total }) => total))];

const canary = {
  _applied: { L: [] },
  _unfinished: {
    M: {
      ...texts({ name, checksum, direction: "up" }),
      done: { N: "5000" },
      goal: { N: "5000" },
      segments: { N: "0" },
    },
  },
};

for (const [way, total] of [
  ["up", 1200],
  ["down", 12],
]) {
  testOnTable(`an unfinished migration of format 1 goes ${way}`, async (project) => {
    await leaveInFormat1(project, 5000, canary);
    assert.equal(totals(project).length, 2);
    project.ok("migrate", way, "--yes");
    assert.deepEqual(totals(project), [total]);
  });
}

testOnTable(
  "an applied migration of format 1 stays applied, and can be reversed",
  async (project) => {
    const applied = texts({ name, checksum, applied_at: "2027-01-02T03:04:05.000Z" });
    await leaveInFormat1(project, 10_000, { _applied: { L: [{ M: applied }] } });
    assert.match(project.ok("migrate", "up").stderr, /no migration to run/);
    assert.match(project.ok("migrate", "status").stderr, /at version 1\./);
    assert.deepEqual(totals(project), [1200]);
    project.ok("migrate", "down", "--yes");
    assert.deepEqual(totals(project), [12]);
    project.ok("migrate", "up", "--yes");
    assert.deepEqual(totals(project), [1200]);
  },
);
