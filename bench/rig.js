// The replay server, and running clients against it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";

/** @typedef {Record<string, number>} Figures What a client prints, and `totalMs`. */

/** @param {number[]} values */
export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

/**
 * Measures each in turn, round after round, so that drift meets all alike. Returns the medians.
 * @param {number} rounds
 * @param {(() => number)[]} measures
 */
export function interleave(rounds, measures) {
  const samples = Array.from({ length: rounds }, () => measures.map((measure) => measure()));
  return measures.map((_, i) => median(samples.map((round) => round[i])));
}

/** @param {(string | number)[]} cells */
export function printRow(cells) {
  const show = (/** @type {number} */ n) =>
    n < 100 ? n.toFixed(1) : Math.round(n).toLocaleString("en");
  console.log(
    `| ${cells.map((cell) => (typeof cell === "number" ? show(cell) : cell)).join(" | ")} |`,
  );
}

/** @param {number} ratio */
export const times = (ratio) => `${ratio.toFixed(1)}x`;

/** @param {string} title @param {string[]} columns */
export function printHeader(title, columns) {
  console.log(`\n${title}\n`);
  printRow(columns);
  printRow(columns.map(() => "---"));
}

/** Pages of 500 orders that lack their index keys. @param {string} fixtures */
function writeBackfillReplies(fixtures) {
  const Items = Array.from({ length: 500 }, (_, i) => {
    const [customer_id, order_id] = [`customer-${i % 50}`, `order-${i}`];
    const item = {
      pk: `CUSTOMER#${customer_id}`,
      sk: `ORDER#${order_id}`,
      _type: "Order",
      customer_id,
      order_id,
      status: "open",
      placed_at: "2027-01-02T03:04:05.000Z",
      note: "n".repeat(300),
    };
    return Object.fromEntries(Object.entries(item).map(([name, S]) => [name, { S }]));
  });
  const LastEvaluatedKey = { pk: Items[499].pk, sk: Items[499].sk };
  for (const [name, reply] of Object.entries({
    other: { Attributes: {} },
    "last-page": { Items },
    page: { Items, LastEvaluatedKey },
  })) {
    const body = JSON.stringify(reply);
    fs.writeFileSync(
      `${fixtures}/backfill-${name}.reply`,
      `Content-Length: ${body.length}\r\n\r\n${body}`,
    );
  }
}

/** @param {string} build */
export async function startRig(build) {
  const fixtures = fs.mkdtempSync(`${tmpdir()}/monotable-bench-`);
  process.on("exit", () => fs.rmSync(fixtures, { recursive: true }));
  execFileSync(`${build}/bench/bench_fixtures`, [fixtures]);
  writeBackfillReplies(fixtures);
  const pem = fs.readFileSync(`${fixtures}/server.pem`, "utf8");
  const certificate = pem.slice(0, pem.indexOf("-----BEGIN PRIVATE"));
  fs.writeFileSync(
    `${fixtures}/bundle.pem`,
    fs.readFileSync("/etc/ssl/certs/ca-certificates.crt", "utf8") + certificate,
  );
  // The system's directory of authorities, with ours added under its hash.
  fs.mkdirSync(`${fixtures}/certs`);
  for (const name of fs.readdirSync("/etc/ssl/certs"))
    fs.symlinkSync(`/etc/ssl/certs/${name}`, `${fixtures}/certs/${name}`);
  const hash = execFileSync("openssl", ["x509", "-hash", "-noout"], {
    input: certificate,
    encoding: "utf8",
  }).trim();
  fs.writeFileSync(`${fixtures}/certs/${hash}.0`, certificate);

  let cores = "0";
  const server = spawn("taskset", ["-c", cores, `${build}/bench/bench_replay_server`, fixtures], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const url = `https://127.0.0.1:${String(await once(server.stdout, "data")).trim()}`;
  const env = {
    PATH: process.env.PATH,
    AWS_ACCESS_KEY_ID: "dummy",
    AWS_SECRET_ACCESS_KEY: "dummy",
    AWS_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL: url,
    AWS_CA_BUNDLE: `${fixtures}/certs`,
    NODE_EXTRA_CA_CERTS: `${fixtures}/server.pem`,
    NODE_NO_WARNINGS: "1",
  };

  /**
   * Runs a client on the server's cores.
   * @param {string[]} client @param {string} scenario @param {number} count @param {string[]} more
   * @returns {Figures}
   */
  function run(client, scenario, count, ...more) {
    const start = performance.now();
    const output = execFileSync(
      "taskset",
      ["-c", cores, ...client, url, scenario, String(count), fixtures, ...more],
      { env, encoding: "utf8" },
    );
    return { ...JSON.parse(output), totalMs: performance.now() - start };
  }

  /** @param {string} chosen As `taskset` spells them. */
  function useCores(chosen) {
    cores = chosen;
    execFileSync("taskset", ["-a", "-p", "-c", cores, String(server.pid)]);
  }
  return { run, useCores, env, url, fixtures, stop: () => server.stdin.end() };
}
