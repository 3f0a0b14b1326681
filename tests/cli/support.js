import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

export const program = process.env.MONOTABLE_PROGRAM;
export const root = fileURLToPath(new URL("../..", import.meta.url));

export const shop = `monotable: 1
table:
  name: Shop
  key: [pk, sk]
  indexes:
    gsi1: {key: [gsi1pk, gsi1sk]}
    gsi2: {key: [gsi2pk, gsi2sk], project: keys}
entities:
  Customer:
    key: ["CUSTOMER#{customer_id}", PROFILE]
    fields:
      customer_id: string
      name: string
      email: {type: optional<string>, unique: true}
      zip: optional<string>
      age: optional<int>
      joined: optional<timestamp>
      balance: optional<decimal>
      interests: set<string>
  Order:
    key: ["CUSTOMER#{customer_id}", "ORDER#{order_id}"]
    indexes:
      gsi1: ["STATUS#{status}", "{total:ordered}"]
      gsi2: {key: [BIG, "{total:ordered}"], when: "total >= 1000"}
    fields:
      customer_id: string
      order_id: {type: string, generate: ulid}
      status: {type: string, values: [open, paid], default: open}
      total: decimal
      version: {type: int, role: revision}
patterns:
  by_status: {entities: [Order], by: [status], range: total}
  big: {entities: [Order], by: [], range: total, index: gsi2}
  account: {entities: [Customer, Order], by: [customer_id]}
`;

export const lines = (text) => text.split("\n").filter(Boolean);
export const parseLines = (text) => lines(text).map((line) => JSON.parse(line));

/** A folder with a schema, in which the command runs. */
export class Project {
  constructor(schema = shop) {
    this.folder = fs.mkdtempSync(`${tmpdir()}/monotable-`);
    this.env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_ACCESS_KEY_ID: "dummy",
      AWS_SECRET_ACCESS_KEY: "dummy",
      AWS_REGION: "us-east-1",
      AWS_ENDPOINT_URL: "http://127.0.0.1:9",
    };
    this.write("monotable.yaml", schema);
  }

  async startEngine() {
    this.engine = this.start("local", "--port", "0");
    this.env.AWS_ENDPOINT_URL = String(await once(this.engine.stdout, "data")).trim();
    this.ok("table", "create");
  }

  close() {
    this.engine?.kill("SIGINT");
    fs.rmSync(this.folder, { recursive: true });
  }

  write(name, content) {
    fs.writeFileSync(`${this.folder}/${name}`, content);
    return name;
  }
  read = (name) => fs.readFileSync(`${this.folder}/${name}`, "utf8");
  files = () => fs.readdirSync(this.folder).sort();

  start = (...words) => spawn(program, words, { cwd: this.folder, env: this.env });
  exec = (file, words) =>
    spawnSync(file, words, { cwd: this.folder, env: this.env, encoding: "utf8", maxBuffer: 1e8 });
  /** `$0` is the command. */
  shell = (script) => this.exec("bash", ["-eo", "pipefail", "-c", script, program]);

  ok(...words) {
    const result = this.exec(program, words);
    assert.equal(result.status, 0, result.stderr);
    return result;
  }
  items = (...words) => parseLines(this.ok(...words).stdout);
  /** Sends a request to the engine, behind the command's back. */
  async send(operation, request) {
    const reply = await fetch(this.env.AWS_ENDPOINT_URL, {
      method: "POST",
      headers: {
        "content-type": "application/x-amz-json-1.0",
        "x-amz-target": `DynamoDB_20120810.${operation}`,
        "x-amz-date": "20270101T000000Z",
        authorization:
          "AWS4-HMAC-SHA256 Credential=dummy/20270101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0",
      },
      body: JSON.stringify({ TableName: "Shop", ...request }),
    });
    const body = await reply.json();
    assert.equal(reply.status, 200, JSON.stringify(body));
    return body;
  }

  create = (entity, fields) => this.items("create", entity, JSON.stringify(fields))[0];

  /** Returns what it printed. */
  fails(message, ...words) {
    const result = this.exec(program, words);
    assert.ok([1, 2].includes(result.status), `status ${result.status}: ${result.stderr}`);
    assert.match(result.stderr, message);
    return result;
  }
}

function projectTest(name, body, hasTable, schema = shop) {
  test(name, async () => {
    const project = new Project(schema);
    try {
      if (hasTable) await project.startEngine();
      await body(project);
    } finally {
      project.close();
    }
  });
}

export const testInFolder = (name, body) => projectTest(name, body, false);
export const testOnTable = (name, body) => projectTest(name, body, true);
export const testWith = (schema, name, body) => projectTest(name, body, true, schema);
