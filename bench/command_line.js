// The `monotable` command, against the AWS CLI and the typed interface.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { interleave, printHeader, printRow, times } from "./rig.js";

const schema = fileURLToPath(new URL("shop.yaml", import.meta.url));

/** @param {string} build @param {Awaited<ReturnType<typeof import("./rig.js").startRig>>} rig */
export function measureCommandLine(build, rig) {
  const folder = rig.fixtures;
  /** @param {string[]} command @param {object} env */
  function time(command, env = {}) {
    const start = performance.now();
    execFileSync(
      "taskset",
      ["-c", "0", "/usr/bin/time", "-o", "used", "-f", "%U %S %M", ...command],
      {
        env: { ...rig.env, HOME: folder, ...env },
        cwd: folder,
        stdio: "pipe",
        encoding: "utf8",
      },
    );
    const ms = performance.now() - start;
    const [user, system, kib] = fs.readFileSync(`${folder}/used`, "utf8").split(" ").map(Number);
    return { ms, cpu: (user + system) * 1e6, mib: kib / 1024 };
  }
  /** @param {string} scenario @param {string[]} words */
  const monotable = (scenario, ...words) =>
    time([`${build}/monotable`, "--schema", schema, "--table", `bench.${scenario}`, ...words]);
  /** @param {string} scenario @param {number} count */
  const typed = (scenario, count) =>
    rig.run([`${build}/bench/bench_monotable`], scenario, count).cpu;

  const key = JSON.stringify({ pk: { S: "a" }, sk: { S: "b" } });
  const aws = [
    "/usr/bin/aws",
    "dynamodb",
    "get-item",
    "--endpoint-url",
    rig.url,
    "--table-name",
    "bench.get",
    "--key",
    key,
  ];
  const [ours, theirs] = interleave(5, [
    () => monotable("get", "get", "Order", "customer_id=a", "order_id=b").ms,
    () => time(aws, { AWS_DEFAULT_REGION: "us-east-1", AWS_CA_BUNDLE: `${folder}/bundle.pem` }).ms,
  ]);
  printHeader("One get, in milliseconds", ["monotable", "AWS CLI", "ratio"]);
  printRow([ours, theirs, `1/${Math.round(theirs / ours)}`]);

  printHeader("Import and export, CPU in microseconds for each item", [
    "",
    "command",
    "typed",
    "ratio",
    "peak MiB",
  ]);
  /** @param {string} name @param {ReturnType<typeof time>} used @param {number} items @param {number} baseline */
  const compare = (name, used, items, baseline) =>
    printRow([name, used.cpu / items, baseline, times(used.cpu / items / baseline), used.mib]);
  for (const format of ["jsonl", "csv", "sqlite"]) {
    const used = monotable("scan", "export", format, "--format", format);
    compare(`export, ${format}`, used, 1_000_000, typed("query-1mb", 30) / 2000);
  }

  /** Repeats the export's first row with new keys. @param {string} format @param {number} count */
  function writeRows(format, count) {
    const [first, second] = execFileSync(
      "head",
      ["-n", "2", `${folder}/${format}/Order.${format}`],
      { encoding: "utf8" },
    ).split("\n");
    const file = fs.openSync(`${folder}/rows`, "w");
    if (format === "csv") fs.writeSync(file, first + "\n");
    for (let i = 0; i < count; i++)
      fs.writeSync(file, second.replace(/order-\d+/, `order-${1e6 + i}`) + "\n");
    fs.closeSync(file);
  }
  const importRows = (/** @type {string[]} */ ...words) =>
    monotable("put", "import", "Order", "rows", ...words);
  for (const format of ["jsonl", "csv"]) {
    writeRows(format, 100_000);
    compare(`import, ${format}`, importRows(), 100_000, typed("put", 20_000));
    compare(
      `import --overwrite, ${format}`,
      importRows("--overwrite"),
      100_000,
      typed("batch", 2000) / 25,
    );
  }

  const tenth = importRows("--overwrite");
  writeRows("csv", 1_000_000);
  const million = importRows("--overwrite");
  printHeader("Importing 1,000,000 rows", ["seconds", "against 100,000", "peak MiB"]);
  printRow([million.ms / 1000, times(million.ms / tenth.ms), million.mib]);
}
