import assert from "node:assert/strict";
import { testOnMoto } from "./moto.js";

testOnMoto("keys that KMS wraps encrypt, and rotate", async (project, moto) => {
  const key = (await moto.kms("CreateKey", {})).KeyMetadata.Arn;
  project.write(
    "monotable.yaml",
    project.read("monotable.yaml").replace("name: string", "name: {type: string, encrypted: true}"),
  );
  project.ok("keyring", "new", "keys.json", "--kms-key", key);
  project.env.MONOTABLE_KEYRING = "keys.json";
  project.ok("table", "create");
  project.create("Customer", { customer_id: "c1", name: "Ann" });
  project.ok("keyring", "rotate", "keys.json");
  project.ok("import", "Customer", project.write("more.csv", "customer_id,name\nc2,Bo\n"));
  assert.deepEqual(
    project
      .items("scan", "Customer")
      .map((one) => one.name)
      .sort(),
    ["Ann", "Bo"],
  );
  assert.doesNotMatch(JSON.stringify(await moto.dynamodb("Scan", { TableName: "Shop" })), /"Ann"/);

  // A wrapped key is bound to its id.
  const keyring = JSON.parse(project.read("keys.json"));
  keyring.keys.hash = keyring.keys[keyring.current];
  project.write("keys.json", JSON.stringify(keyring));
  project.fails(
    /KMS did not unwrap the key hash.*key_unavailable/,
    "get",
    "Customer",
    "customer_id=c1",
  );
});
