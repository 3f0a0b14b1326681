import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { program } from "../cli/support.js";
import { python, schemaText, testWithPackages } from "./support.js";

const inNode = `import { existsSync } from "node:fs";
import { open } from "monotable";
const { Customer, Order } = (await open({ schema: "old.yaml" })).entities;
let added = 0;
for (; !existsSync("stop"); added++) {
  await Customer.update({ customer_id: "node" }, { set: { email: String(added % 5) } }).catch((error) => {
    if (error.code !== "unique_violation") throw error;
  });
  await Order.create({ customer_id: "shared", total: 0 });
  await Order.update({ customer_id: "shared", order_id: "sum" }, { add: { total: 1 } });
}
console.log(added);`;

const inPython = `import monotable, os
entities = monotable.open(schema="old.yaml").entities
added = 0
while not os.path.exists("stop"):
    try:
        entities.Customer.update({"customer_id": "python"}, set={"email": str(added % 5)})
    except monotable.Error as error:
        assert error.code == "unique_violation", error
    entities.Order.create({"customer_id": "shared", "total": 0})
    entities.Order.update({"customer_id": "shared", "order_id": "sum"}, add={"total": 1})
    added += 1
print(added)`;

testWithPackages("C++, Node and Python race on one table through a migration", async (project) => {
  const run = (file, ...words) =>
    promisify(execFile)(file, words, { cwd: project.folder, env: project.env });
  // The engine slows down as a stream grows.
  const before = schemaText.replace(/ +stream:.*\n/, "");
  project.write("monotable.yaml", project.read(project.write("old.yaml", before)));
  await project.startEngine();
  for (const customer_id of ["shared", "cpp", "node", "python"])
    project.create("Customer", { customer_id });
  project.create("Order", { customer_id: "shared", order_id: "sum", total: 0 });
  const after = before
    .replace("    gsi1: {key: [gsi1pk, gsi1sk]}\n", "$&    gsi2: {key: [gsi2pk, gsi2sk]}\n")
    .replace(/ +gsi1: \["STATUS.*\n/, '$&      gsi2: ["ALL", "{total:ordered}"]\n')
    .replaceAll("total", "amount");
  project.write("monotable.yaml", after);
  project.ok("migrate", "plan", "old.yaml", "--rename", "Order.total=amount");

  const racers = [
    run(process.env.RACER_PROGRAM),
    run("node", "--input-type=module", "-e", inNode),
    run(python, "-c", inPython),
  ];
  const migrated = run(program, "migrate", "up", "--yes").finally(() => project.write("stop", ""));
  const [, ...outputs] = await Promise.all([migrated, ...racers]);
  const counts = outputs.map(({ stdout }) => Number(stdout));
  assert.ok(counts.every((count) => count > 0));
  const rounds = counts.reduce((sum, count) => sum + count);

  const [greatest] = project.items(
    "query",
    "Order",
    "--index",
    "gsi2",
    "--reverse",
    "--limit",
    "1",
  );
  assert.deepEqual([greatest.order_id, greatest.amount], ["sum", rounds]);
  assert.equal(project.items("get", "Customer", "customer_id=shared")[0].open_orders, rounds + 1);
  const emails = project.items("scan", "Customer").flatMap((customer) => customer.email ?? []);
  assert.equal(new Set(emails).size, 3);
  project.ok("audit");
});
