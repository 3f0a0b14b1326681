// What a busy service feels: gathered, cached and hedged reads, and threads that share a client.

import { interleave, median, printHeader, printRow, times } from "./rig.js";

/** @typedef {Awaited<ReturnType<typeof import("./rig.js").startRig>>} Rig */

/** @param {string} build @param {string[]} core The SDK's client. @param {Rig} rig */
function measureSharing(build, core, { run }) {
  const ours = [`${build}/bench/bench_monotable`];
  const [sdk, ...cpu] = interleave(5, [
    () => run(core, "get", 4000).cpu,
    () => run(ours, "get", 20_000, "200").cpu,
    () => run(ours, "gather", 100_000, "200").cpu,
    () => run(ours, "cached", 100_000).cpu,
  ]);
  printHeader("Client CPU in microseconds for each get", ["", "monotable", "SDK core", "less by"]);
  for (const [i, name] of ["200 in flight", "200 in flight, gathered", "from the cache"].entries())
    printRow([name, cpu[i], sdk, times(sdk / cpu[i])]);
}

/** @param {string[]} busy @param {Rig} rig */
function measureHedging(busy, { run }) {
  const count = 40_000;
  printHeader("Gets on 16 threads, where 1 reply in 100 takes 100 ms and the rest 3", [
    "",
    "median, ms",
    "99.9th percentile, ms",
    "requests",
  ]);
  for (const more of [[], ["hedged"]]) {
    const figures = run(busy, "tail", count, "16", ...more);
    printRow([more[0] ?? "plain", figures.median / 1000, figures.tail / 1000, figures.requests]);
  }
}

/** @param {string[]} busy @param {Rig} rig */
function measureThreads(busy, { run, useCores }) {
  printHeader("Calls a second on one client, with a thread and the server on each core", [
    "",
    "one core",
    "two cores",
    "more by",
    "calls that met a taken lock",
  ]);
  for (const [scenario, count] of Object.entries({ get: 60_000, "query-100": 12_000 })) {
    /** @type {number[]} */
    const contended = [];
    const [one, two] = interleave(
      5,
      ["0", "0,1"].map((cores, i) => () => {
        useCores(cores);
        const figures = run(busy, scenario, count, String(i + 1));
        if (i === 1) contended.push(figures.contended);
        return figures.rate;
      }),
    );
    printRow([
      scenario,
      one,
      two,
      times(two / one),
      `${((100 * median(contended)) / count).toFixed(2)}%`,
    ]);
  }
  useCores("0");
}

/** @param {string} build @param {string[]} core The SDK's client. @param {Rig} rig */
export function measureBusyService(build, core, rig) {
  const busy = [`${build}/bench/bench_busy`];
  measureSharing(build, core, rig);
  measureHedging(busy, rig);
  measureThreads(busy, rig);
}
