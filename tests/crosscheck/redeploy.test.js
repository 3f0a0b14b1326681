// A second deployment keeps the table's items, and makes the changes that the schema asks for.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { parse } from "yaml";
import { root } from "../cli/support.js";
import { testOnMoto } from "./moto.js";
import { startTofu } from "./tofu.js";

const Item = { pk: { S: "kept" } };

testOnMoto("an adopted stack keeps its table when it is deployed again", async (project, moto) => {
  const deploy = (Action, StackName, template) =>
    moto.form("cloudformation", {
      Action,
      Version: "2010-05-15",
      StackName,
      TemplateBody: JSON.stringify(template),
    });
  const Properties = {
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: [{ AttributeName: "pk", AttributeType: "S" }],
    KeySchema: [{ AttributeName: "pk", KeyType: "HASH" }],
  };
  const original = { Resources: { OrdersTable: { Type: "AWS::DynamoDB::Table", Properties } } };
  await deploy("CreateStack", "shop", original);
  const { TableNames } = await moto.dynamodb("ListTables", {});
  await moto.dynamodb("PutItem", { TableName: TableNames[0], Item });

  project.write("stack.json", JSON.stringify(original));
  project.write("monotable.yaml", project.ok("adopt", "stack.json").stdout);
  const template = parse(project.ok("generate", "cloudformation").stdout);
  await deploy("UpdateStack", "shop", template);
  assert.deepEqual((await moto.dynamodb("ListTables", {})).TableNames, TableNames);
  assert.deepEqual((await moto.dynamodb("Scan", { TableName: TableNames[0] })).Items, [Item]);
});

testOnMoto(
  "OpenTofu takes a table over, ends its expiry, and hides no index",
  async (project, moto) => {
    project.write(
      "table.tf",
      `resource "aws_dynamodb_table" "orders" {
      name         = "Shop"
      billing_mode = "PAY_PER_REQUEST"
      hash_key     = "pk"
      attribute {
        name = "pk"
        type = "S"
      }
      attribute {
        name = "zip"
        type = "S"
      }
      global_secondary_index {
        name            = "by_zip"
        projection_type = "ALL"
        key_schema {
          attribute_name = "zip"
          key_type       = "HASH"
        }
      }
      ttl {
        attribute_name = "ends"
        enabled        = true
      }
    }`,
    );
    const tofu = startTofu(project);
    const generate = (more) => {
      project.write("monotable.yaml", `monotable: 1\ntable: {name: Shop, key: [pk]${more}}\n`);
      project.write("table.tf", project.ok("generate", "terraform").stdout);
    };
    tofu("apply", "-auto-approve");
    await moto.dynamodb("PutItem", { TableName: "Shop", Item });

    const page = fs.readFileSync(`${root}docs/guides/deploying.md`, "utf8");
    project.write("moved.tf", page.match(/^```hcl\n([^]*?)^```/m)[1]);
    generate(", indexes: {by_zip: {key: [zip]}}");
    tofu("apply", "-auto-approve");
    assert.equal(project.ok("table", "diff").stdout, "");
    // AWS needs the attribute's name to turn expiry off, and moto shows the one that it was given.
    assert.deepEqual(await moto.dynamodb("DescribeTimeToLive", { TableName: "Shop" }), {
      TimeToLiveDescription: { TimeToLiveStatus: "DISABLED", AttributeName: "ends" },
    });

    generate("");
    assert.throws(() => tofu("apply", "-auto-approve"), /last global index/);
    project.ok("table", "apply", "--yes");
    tofu("plan", "-detailed-exitcode");
    assert.deepEqual((await moto.dynamodb("Scan", { TableName: "Shop" })).Items, [Item]);
  },
);
