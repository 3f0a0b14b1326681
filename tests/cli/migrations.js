// What the tests of migrations share.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { lines } from "./support.js";
import { allStored } from "./stored.js";

/** Edits the schema, and returns the steps of each planned file. */
export function plan(project, edits, ...words) {
  const old = project.read("monotable.yaml");
  project.write("old.yaml", old);
  project.write(
    "monotable.yaml",
    edits.reduce((text, edit) => text.replace(...edit), old),
  );
  return project
    .ok("migrate", "plan", "old.yaml", ...words)
    .stdout.split("steps:")
    .slice(1)
    .map((file) =>
      lines(file)
        .filter((line) => line.startsWith("  - "))
        .map((line) => line.slice(4)),
    );
}

export function addMigration(project, name, ...steps) {
  fs.mkdirSync(`${project.folder}/migrations`, { recursive: true });
  project.write(`migrations/${name}.yaml`, `migration: 1\nsteps:\n  - ${steps.join("\n  - ")}\n`);
}

export const states = (project) => project.items("migrate", "status").map((one) => one.state);
export const withoutHistory = async (project) =>
  (await allStored(project)).filter(({ pk }) => !pk.includes("migrations#"));

export function fill(project) {
  project.create("Customer", {
    customer_id: "c1",
    name: "Ann",
    email: "a@x",
    zip: "0150",
    age: 30,
  });
  project.create("Customer", {
    customer_id: "c2",
    name: "Bob",
    email: "b@x",
    joined: "2026-05-06",
  });
  project.create("Order", { customer_id: "c1", order_id: "o1", total: 12.5 });
  project.create("Order", { customer_id: "c1", order_id: "o2", total: 2000, status: "paid" });
}

/** Starts over with another schema. */
export function recreate(project, schema) {
  fs.rmSync(`${project.folder}/migrations`, { recursive: true, force: true });
  project.write("monotable.yaml", schema);
  project.ok("table", "delete", "--yes");
  project.ok("table", "create");
}

/** Goes up to a clean audit, and then down to the very same items. */
export async function upAndDown(project, check) {
  const before = await withoutHistory(project);
  project.ok("migrate", "up", "--yes");
  project.ok("audit");
  project.ok("table", "diff");
  await check();
  while (states(project).includes("applied")) project.ok("migrate", "down", "--yes");
  const ageless = (items) => items.map((item) => ({ ...item, version: 0 }));
  assert.deepEqual(ageless(await withoutHistory(project)), ageless(before));
  project.ok("--schema", "old.yaml", "table", "diff");
}
