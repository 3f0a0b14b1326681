import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { testInFolder } from "../cli/support.js";

testInFolder("the help desk serves HTTP", async (project) => {
  project.ok("keyring", "new", "keys.json");
  const env = { ...project.env, MONOTABLE_KEYRING: "keys.json" };
  project.engine = spawn(process.argv[2], { cwd: project.folder, env });
  const url = String(await once(project.engine.stdout, "data")).trim();
  const headers = { "X-Org": "acme" };
  const body = JSON.stringify({ title: "x".repeat(9000), contact: { phone: { number: "555" } } });
  const made = await fetch(`${url}/tickets`, { method: "POST", headers, body });
  assert.equal(made.status, 201);
  const listed = await fetch(`${url}/tickets/open`, { headers });
  assert.deepEqual(await listed.json(), { items: [await made.json()] });
});
