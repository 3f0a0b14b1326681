// What the cross-checks against other single-table libraries share.

import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { DynamoDBDocumentClient, ScanCommand } from "@aws-sdk/lib-dynamodb";
import assert from "node:assert/strict";
import { removeRecord } from "../cli/stored.js";

/** Mixed case, and letters whose case mappings change their length or depend on their place. */
export const awkward = ["Acme", "Zoë-ÜNÏ", "İstanbul Straße", "ΟΔΟΣ", "日本😀", "a$b"];

export const settings = (project) => ({
  endpoint: project.env.AWS_ENDPOINT_URL,
  region: "us-east-1",
  credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" },
});
export const lowLevelClient = (project) => new DynamoDBClient(settings(project));
export const documentClient = (project) => DynamoDBDocumentClient.from(lowLevelClient(project));

/** Without the schema record, whose items alone have these two attributes. */
export const scan = async (project, TableName) =>
  (await documentClient(project).send(new ScanCommand({ TableName }))).Items.filter(
    (item) => !("_lease_ms" in item) && !(item._version instanceof Uint8Array),
  );

/** Makes the project's schema from a library's export, and returns the notes. */
export function adopt(project, exported, ...options) {
  const json = JSON.stringify(exported, (key, v) =>
    typeof v !== "function" ? v : key === "type" ? v.name : "[function]",
  );
  const { stdout, stderr } = project.ok("adopt", project.write("export.json", json), ...options);
  project.write("monotable.yaml", stdout);
  return stderr;
}

/** Makes the project's schema from the live table, all of which it must explain. */
export async function infer(project, table) {
  await removeRecord(project, table);
  const { stdout, stderr } = project.ok("adopt", "--table", table);
  assert.match(stderr, /explains (\d+) of \1 items/);
  assert.doesNotMatch(stderr, /lack their index keys/);
  project.write("monotable.yaml", stdout);
}

export const terms = (fields) => Object.entries(fields).map(([name, v]) => `${name}=${v}`);
export const each = (items, name) => items.map((item) => item[name]);
export const only = (item, names) => Object.fromEntries(names.map((name) => [name, item[name]]));

/** Asserts that `item` has these fields, among others. */
export const assertHas = (item, fields) =>
  assert.deepEqual(only(item, Object.keys(fields)), fields);
