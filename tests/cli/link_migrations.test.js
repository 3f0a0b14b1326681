// Migrations that add, change or remove links.
import assert from "node:assert/strict";
import { app, fill, issueKey, linked, plain, testWithSchema } from "./issues.js";
import { store, stored, unstore } from "./stored.js";
import { testInFolder } from "./support.js";

testWithSchema(
  plain,
  "a migration adds relationships, and old code keeps them",
  async (project) => {
    await fill(project);
    project.write("old.yaml", plain);
    project.write("monotable.yaml", linked);
    const old = (...words) => ["--schema", "old.yaml", ...words];
    const issue = (fields) =>
      JSON.stringify({ repo: "app", state: "open", author: "ann", ...fields });
    project.fails(/migrate up.*schema_outdated/, "create", "Issue", issue({}));
    project.ok(...old("create", "Issue", issue({ repo: "lost", number: 1 })));

    project.ok("migrate", "plan", "old.yaml");
    project.fails(/field repo: there is no Repo/, "migrate", "up");
    project.fails(/index_not_ready/, "get", "Repo", "repo=app");
    project.fails(/index_not_ready/, ...old("delete", "User", "id=zed"));
    project.ok(...old("delete", "Issue", "repo=lost", "number=1"));
    project.ok("migrate", "up");
    assert.deepEqual(app(project), { _type: "Repo", repo: "app", last: 5, open: 2 });

    project.ok(...old("create", "Issue", issue({ number: 8 })));
    project.ok(...old("put", "Repo", '{"repo": "app"}'));
    project.ok(...old("update", "User", "id=ann", "--set", "name=Anna"));
    project.fails(/parent_missing/, ...old("create", "Issue", issue({ number: 9, author: "bo" })));
    assert.deepEqual(app(project), { _type: "Repo", repo: "app", last: 8, open: 3 });
    assert.deepEqual(
      new Set(project.items("scan", "Issue").map((one) => one.author_name)),
      new Set(["Anna"]),
    );
    project.ok("audit");

    project.ok("migrate", "down", "--yes");
    project.fails(/schema_outdated/, "create", "Issue", issue({}));
    project.ok(...old("delete", "User", "id=ann"));
  },
);

testWithSchema(
  linked,
  "a migration does not remove a link from under a cascade",
  async (project) => {
    await fill(project);
    const [first, third] = [await stored(project, issueKey(1)), await stored(project, issueKey(5))];
    await unstore(project, issueKey(1));
    await unstore(project, issueKey(5));
    project.fails(/monotable settle/, "delete", "Repo", "repo=app");
    await store(project, first);
    await store(project, third);

    project.write("old.yaml", linked);
    project.write("monotable.yaml", linked.replace("on_delete: cascade", "on_delete: refuse"));
    project.ok("migrate", "plan", "old.yaml");
    project.ok("migrate", "up", "--yes");
    assert.deepEqual(project.items("scan", "Issue"), []);
    project.ok("audit");
  },
);

testWithSchema(
  plain,
  "old code keeps copies while their migration is under way",
  async (project) => {
    await fill(project);
    project.write("old.yaml", plain);
    project.write("monotable.yaml", linked);
    project.ok("migrate", "plan", "old.yaml");
    project.ok("migrate", "up", "--canary", "90");
    project.ok("--schema", "old.yaml", "update", "User", "id=ann", "--set", "name=Anna");
    project.ok("settle");
    project.ok("migrate", "up");
    assert.deepEqual(
      project.items("scan", "Issue").map((one) => one.author_name),
      ["Anna", "Anna", "Anna"],
    );
  },
);

testWithSchema(linked, "a parent stays while its link is changing its rule", async (project) => {
  await fill(project);
  project.write("old.yaml", linked);
  project.write("monotable.yaml", linked.replace("on_delete: cascade", "on_delete: refuse"));
  project.ok("migrate", "plan", "old.yaml");
  project.ok("migrate", "up", "--canary", "50");
  project.fails(/index_not_ready/, "delete", "Repo", "repo=app");
  project.ok("migrate", "up", "--yes");
  project.fails(/has_children/, "delete", "Repo", "repo=app");
});

testInFolder("a rename cannot give children another parent", (project) => {
  const schema = (x, w, by) => `monotable: 1
table: {name: Pairs, key: [pk, sk]}
entities:
  P: {key: ["P#{x}#{w}", P], fields: {x: string, w: string}}
  K: {key: ["K#{k}", K], links: {p: {to: P, by: [${by}], on_delete: keep}}, fields: {k: string, ${x}: string, ${w}: string}}
`;
  const plan = ["migrate", "plan", "old.yaml", "--rename", "K.x=px", "--rename", "K.w=pw"];
  project.write("old.yaml", schema("x", "w", "w, x"));
  project.write("monotable.yaml", schema("px", "pw", "pw, px"));
  project.fails(/would belong to another P.*px, pw/, ...plan);
  project.write("monotable.yaml", schema("px", "pw", "px, pw"));
  project.ok(...plan);
});
