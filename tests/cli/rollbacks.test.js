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
  project.ok("migrate", "up", "--yes");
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

/** Runs the plan to the present schema, reverses it, and plans `next` in its place. */
function planAgain(project, choices, next, nextChoices = []) {
  project.plan(...choices);
  project.ok("migrate", "up", "--yes");
  project.ok("migrate", "down", "--yes");
  project.shell("rm -r migrations && cp monotable.yaml withdrawn.yaml");
  project.write("monotable.yaml", next);
  project.plan(...nextChoices);
}

const timed = (format) => `, at: {type: optional<timestamp>, format: ${format}}`;
const [nick, handle] = [", nick: optional<string>", ", handle: optional<string>"];
const renaming = ["--rename", "Order.nick=handle"];
for (const [name, second, choices, third, thirdChoices] of [
  ["another format", nick + timed("epoch_seconds"), [], nick + timed("epoch_millis"), []],
  ["a new field", handle, renaming, nick + handle, []],
  ["a renamed field", nick + handle, [], handle, renaming],
]) {
  testOnChange(
    `a withdrawn attribute is reused for ${name}`,
    counted(nick),
    counted(second),
    (project) => {
      planAgain(project, choices, counted(third), thirdChoices);
      project.fails(/another meaning or form than a reversed/, "migrate", "up");
      project.ok("migrate", "up", "--yes");
      const row = '{"id": "1", "n": 0}';
      project.fails(/schema_outdated/, "--schema", "withdrawn.yaml", "create", "Order", row);
      project.ok(...old, "create", "Order", row);
    },
  );
}

testOnChange(
  "a plan that adds to a withdrawn one asks nothing",
  counted(),
  withPlan("free"),
  (project) => {
    planAgain(project, [], withPlan("free").replace("n: int", `n: int${nick}`));
    project.ok("migrate", "up");
    project.ok(
      "--schema",
      "withdrawn.yaml",
      "create",
      "Order",
      '{"id": "1", "n": 0, "plan": "pro"}',
    );
    assert.deepEqual(plans(project), { 1: "pro" });
  },
);

const withVisit = (format) =>
  `${counted()}  Visit: {key: ["V#{id}", V], fields: {id: string${timed(format)}}}\n`;
testOnChange(
  "a withdrawn entity is converted",
  counted(),
  withVisit("epoch_seconds"),
  (project) => {
    planAgain(project, [], withVisit("epoch_millis"));
    const visit = '{"id": "1", "at": "2026-01-01T00:00:00Z"}';
    project.ok("--schema", "withdrawn.yaml", "create", "Visit", visit);
    project.ok("migrate", "up", "--yes");
    assert.match(project.items("get", "Visit", "id=1")[0].at, /^2026-01-01/);
  },
);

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
