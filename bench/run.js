// Prints the tables of docs/reference/performance.md. Arguments: BUILD_DIR SDK_BUILD_DIR [SECTION...].

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { measureBackfill } from "./backfill.js";
import { measureBusyService } from "./busy.js";
import { measureCommandLine } from "./command_line.js";
import { measureDesign } from "./design.js";
import { measureGrowth } from "./growth.js";
import { interleave, printHeader, printRow, startRig, times } from "./rig.js";
import { measureStudio } from "./studio.js";

const [build, sdkBuild, ...chosen] = process.argv.slice(2);
const root = fileURLToPath(new URL("..", import.meta.url));
const rig = await startRig(build);
const { run } = rig;

const ours = [`${build}/bench/bench_monotable`];
const core = [`${sdkBuild}/bench_sdk_core`];
const floor = [`${build}/bench/bench_floor_client`];
const curl = [`${build}/bench/bench_curl`];
const electrodb = ["node", `${root}bench/electrodb_client.js`];
const full = fs.existsSync(`${sdkBuild}/bench_sdk_full`) ? [[`${sdkBuild}/bench_sdk_full`]] : [];

/** Each scenario, with a count that takes a good fraction of a second. */
const main = { get: 4000, put: 4000, update: 4000, "query-100": 600, "query-1mb": 30, batch: 1500 };
const shapes = {
  tiny: 4000,
  "get-wide": 2000,
  "put-wide": 2000,
  "get-unicode": 2000,
  "put-unicode": 2000,
  "get-escaped": 1000,
  "put-escaped": 1000,
  "get-300kb": 300,
  "put-300kb": 300,
  collection: 2000,
  transaction: 3000,
  "query-track": 300,
  "batch-track": 800,
  "read-track": 800,
};

/** @type {Record<string, () => void>} */
const sections = {
  main() {
    printHeader("Client CPU in microseconds", [
      "",
      "monotable",
      "SDK core",
      "bare libcurl",
      "floor",
      ...full.map(() => "full SDK"),
      "against SDK core",
    ]);
    for (const [scenario, count] of Object.entries({ ...main, read: 1500 })) {
      const clients = [ours, core, curl, floor, ...(scenario in main ? full : [])];
      const cpu = interleave(
        7,
        clients.map((client) => () => run(client, scenario, count).cpu),
      );
      printRow([scenario, ...cpu, times(cpu[1] / cpu[0])]);
    }
  },

  busy: () => measureBusyService(build, core, rig),

  bindings() {
    const packages = `${build}/bindings`;
    const python = ["/usr/bin/python3", `${root}bench/python_client.py`];
    const clients = [
      ["node", `${root}bench/node_client.js`, packages],
      electrodb,
      [...python, packages],
      [...python, "boto3"],
    ];
    printHeader("Node and Python, client CPU in microseconds", [
      "",
      "Node",
      "ElectroDB",
      "less by",
      "Python",
      "boto3",
      "less by",
    ]);
    const compare = (
      /** @type {string} */ name,
      /** @type {number} */ rounds,
      /** @type {(client: string[], isPeer: boolean) => number} */ measure,
    ) => {
      const [node, electro, py, boto] = interleave(
        rounds,
        clients.map((client, i) => () => measure(client, i % 2 === 1)),
      );
      printRow([name, node, electro, times(electro / node), py, boto, times(boto / py)]);
    };
    for (const [scenario, count] of Object.entries(main))
      compare(
        scenario,
        3,
        (client, isPeer) => run(client, scenario, isPeer ? Math.ceil(count / 10) : count).cpu,
      );
    compare(
      "process start to first reply and exit, ms",
      9,
      (client) => run(client, "get", 0).totalMs,
    );
  },

  shapes() {
    printHeader("Other shapes, client CPU in microseconds", [
      "",
      "monotable",
      "SDK core",
      "floor",
      "against SDK core",
    ]);
    for (const [scenario, count] of Object.entries(shapes)) {
      const cpu = interleave(
        3,
        [ours, core, floor].map((client) => () => run(client, scenario, count).cpu),
      );
      printRow([scenario, ...cpu, times(cpu[1] / cpu[0])]);
    }
  },

  async() {
    printHeader("Asynchronous calls, client CPU in microseconds", [
      "",
      "blocking",
      "1 in flight",
      "200 in flight",
      "worst against blocking",
    ]);
    for (const [scenario, count] of Object.entries({
      get: 20000,
      put: 20000,
      "query-100": 4000,
      batch: 6000,
    })) {
      const cpu = interleave(
        3,
        ["0", "1", "200"].map((depth) => () => run(ours, scenario, count, depth).cpu),
      );
      printRow([scenario, ...cpu, times(Math.max(cpu[1], cpu[2]) / cpu[0])]);
    }
  },

  start() {
    printHeader("Start and memory", ["", "monotable", "SDK core", "ratio"]);
    const compare = (
      /** @type {string} */ name,
      /** @type {number} */ rounds,
      /** @type {(client: string[]) => number} */ measure,
    ) => {
      const [mine, theirs] = interleave(
        rounds,
        [ours, core].map((client) => () => measure(client)),
      );
      printRow([name, mine, theirs, (mine / theirs).toFixed(2)]);
    };
    compare(
      "process start to first reply and exit, ms",
      31,
      (client) => run(client, "get", 0).totalMs,
    );
    compare("peak MiB, get", 3, (client) => run(client, "get", 1000).peakKib / 1024);
    compare("peak MiB, 1 MB page", 3, (client) => run(client, "query-1mb", 10).peakKib / 1024);
    printRow(["peak MiB, a million gets", run(ours, "get", 1_000_000).peakKib / 1024, "", ""]);
    printRow([
      "new local engine with a table, and its end, ms",
      run(ours, "local", 30).wall / 1000,
      "",
      "",
    ]);
  },

  bulk() {
    printHeader("100,000 puts, with 5 ms added to each reply", [
      "put_all, s",
      "serial batches, s",
      "faster by",
      "peak MiB",
    ]);
    const [bulk, serial] = [run(ours, "bulk-slow", 100_000), run(ours, "bulk-slow", 100_000, "1")];
    printRow([
      (bulk.wall / 10).toFixed(2),
      serial.wall / 10,
      times(serial.wall / bulk.wall),
      bulk.peakKib / 1024,
    ]);
  },

  command: () => measureCommandLine(build, rig),

  backfill: () => measureBackfill(build, rig),

  design: () => measureDesign(build, rig.fixtures),

  growth: () => measureGrowth(build, rig.fixtures),

  studio: () => measureStudio(build, rig.fixtures),

  compile() {
    const source = `${root}bench/compile_time.cpp`;
    const includes = execFileSync("grep", [
      "-rhE",
      "^#include <[a-z_]+>$",
      `${root}include`,
      `${root}bench/samples.hpp`,
    ]);
    fs.writeFileSync(`${rig.fixtures}/headers.cpp`, includes);
    printHeader("Compiling 5 entities and 20 operations at -O0, in seconds", [
      "",
      "the file",
      "its standard headers",
      "ratio",
    ]);
    for (const compiler of ["g++", "clang++-19"]) {
      const seconds = interleave(
        5,
        [source, `${rig.fixtures}/headers.cpp`].map((file) => () => {
          const start = performance.now();
          execFileSync(compiler, ["-std=c++20", `-I${root}include`, "-c", file, "-o", "/dev/null"]);
          return (performance.now() - start) / 1000;
        }),
      );
      printRow([
        compiler,
        ...seconds.map((time) => time.toFixed(2)),
        times(seconds[0] / seconds[1]),
      ]);
    }
  },
  upkeep() {
    execFileSync(`${build}/bench/bench_upkeep`, { stdio: "inherit" });
  },
  fields() {
    const keyring = `${rig.fixtures}/keys.json`;
    execFileSync(`${build}/monotable`, ["keyring", "new", keyring]);
    execFileSync(`${build}/bench/bench_fields`, {
      stdio: "inherit",
      env: { ...process.env, MONOTABLE_KEYRING: keyring },
    });
  },
};

for (const name of chosen.length > 0 ? chosen : Object.keys(sections)) await sections[name]();
rig.stop();
