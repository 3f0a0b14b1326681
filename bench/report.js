/**
 * Prints what `operation` costs, after a warm-up, and ends the process. With a count of 0 there is
 * one operation and no warm-up, to time a cold start.
 * @param {number} count @param {() => Promise<unknown>} operation
 */
export async function report(count, operation) {
  /** @param {number} times */
  async function repeat(times) {
    for (let i = 0; i < times; i++) {
      if (!(await operation())) throw new Error("unexpected result");
    }
  }
  await repeat(count + 1);
  const start = process.cpuUsage();
  await repeat(count);
  const { user, system } = process.cpuUsage(start);
  console.log(
    JSON.stringify({
      cpu: (user + system) / Math.max(count, 1),
      peakKib: process.resourceUsage().maxRSS,
    }),
  );
  process.exit(0);
}
