// `monotable migrate up` against a serial loop, and its memory on a table 25 times as large.

import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { interleave, printHeader, printRow, times } from "./rig.js";

const schema = fileURLToPath(new URL("shop.yaml", import.meta.url));

/** @param {string} build @param {Awaited<ReturnType<typeof import("./rig.js").startRig>>} rig */
export function measureBackfill(build, rig) {
  /** @param {string} scenario @param {number} items @param {string} step */
  function migrate(scenario, items, step = "rebuild_keys: Order") {
    const folder = fs.mkdtempSync(`${rig.fixtures}/migrations-`);
    fs.writeFileSync(`${folder}/1.yaml`, `migration: 1\nsteps:\n  - ${step}\n`);
    const words = [
      "--schema",
      schema,
      "--table",
      `bench.${scenario}`,
      "migrate",
      "up",
      "--yes",
      "--migrations",
      folder,
    ];
    const start = performance.now();
    const { stderr } = spawnSync(
      "taskset",
      ["-c", "0", "/usr/bin/time", "-f", "%U %S %M", `${build}/monotable`, ...words],
      { env: rig.env, encoding: "utf8" },
    );
    // The runner waits twice for the clients' lease, and each wait takes 1.25 s on loopback.
    const ms = performance.now() - start - 2500;
    if (!stderr.includes(`${items} items read, ${items} changed`)) throw new Error(stderr);
    const [user, system, kib] = stderr.trim().split(/\s/).slice(-3).map(Number);
    return { ms, cpu: ((user + system) * 1e6) / items, mib: kib / 1024 };
  }

  const swap = "convert_field: {entity: Order, field: status, values: {open: paid, paid: open}}";
  const [serial, ...migrations] = interleave(3, [
    // Each of its operations is a segment of 500 items.
    () => rig.run([`${build}/bench/bench_monotable`], "backfill-slow", 2).wall / 500,
    () => (migrate("backfill-slow", 4000).ms * 1000) / 4000,
    () => (migrate("backfill-long-slow", 100_000).ms * 1000) / 100_000,
    () => (migrate("backfill-slow", 4000, swap).ms * 1000) / 4000,
  ]);
  printHeader("Rewriting items with 5 ms replies", ["", "microseconds each", "faster"]);
  printRow(["a serial loop", serial, ""]);
  ["a backfill of 4,000", "a backfill of 100,000", "a conversion of 4,000"].forEach((name, i) =>
    printRow([name, migrations[i], times(serial / migrations[i])]),
  );

  printHeader("A backfill with instant replies", ["items", "CPU microseconds each", "peak MiB"]);
  for (const [scenario, items] of Object.entries({ backfill: 4000, "backfill-long": 100_000 })) {
    const { cpu, mib } = migrate(scenario, items);
    printRow([items, cpu, mib]);
  }
}
