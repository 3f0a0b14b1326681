// Migrations that are reversed, edited or planned again while newer code goes on running.
import assert from "node:assert/strict";
import { old, schemaOf, testOnChange } from "./changes.js";

const counted = (more = "") => schemaOf(`id: string, n: int${more}`);
const withPlan = (fallback) => counted(`, plan: {type: string, default: ${fallback}}`);
const plans = (project) =>
  Object.fromEntries(project.items("scan", "Order").map(({ id, plan }) => [id, plan]));

testOnChange("withdrawn code keeps its values", counted(), withPlan("free"), (project) => {
  const withdrawn = ["--schema", project.write("withdrawn.yaml", withPlan("free"))];
  const create = (id) =>
    project.ok(...withdrawn, "create", "Order", JSON.stringify({ id, n: 0, plan: "free" }));
  project.createOld({ id: "old", n: 0 });
  project.plan();
  project.ok("migrate", "up");
  project.ok("migrate", "down");
  create("between");
  project.shell("rm -r migrations");
  project.write("monotable.yaml", withPlan("trial"));
  project.plan();
  project.ok("migrate", "up");
  create("after");
  project.ok(...withdrawn, "update", "Order", "id=after", "--add", "n=1");
  assert.deepEqual(plans(project), { old: "trial", between: "free", after: "free" });
});

testOnChange("an edit that gives other values asks", counted(), withPlan("free"), (project) => {
  project.createOld({ id: "old", n: 0 });
  project.plan();
  project.ok("migrate", "up", "--canary", "50");
  project.shell("sed -i 's/field: plan/&, value: legacy/' migrations/0001-*.yaml");
  project.fails(/values that newer code has written/, "migrate", "up");
  project.ok("migrate", "up", "--yes");
  assert.deepEqual(plans(project), { old: "legacy" });
});

const withExpiry = (schema) => schema.replace("name: Shop", "name: Shop, time_to_live: ttl");
testOnChange(
  "reversing a new revision or time to live asks",
  withExpiry(counted()),
  withExpiry(
    counted(", v: {type: int, role: revision}, ttl: {type: optional<timestamp>, role: ttl}"),
  ),
  (project) => {
    project.plan();
    project.ok("migrate", "up");
    project.fails(/raising Order.v[^]*older code takes it for live/, "migrate", "down");
    project.ok("migrate", "down", "--yes");
    project.ok(...old, "audit");
  },
);
