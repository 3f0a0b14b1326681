// Templates pass the linters of their languages, and give the table that the schema describes.

import Ajv from "ajv";
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { parse } from "yaml";
import { lines, program, root, shop, testInFolder } from "../cli/support.js";
import { testOnMoto } from "./moto.js";
import { startTofu } from "./tofu.js";

const deployed = fs.readFileSync(`${root}tests/crosscheck/deployed.yaml`, "utf8");
const onDemand = deployed
  .replace(/ {2}capacity:[^]*?(?= {2}point)/, "")
  .replace(/arn:.*/, "aws_managed");
const schemas = { shop, deployed, onDemand };
const replicated = fs.readFileSync(`${root}tests/crosscheck/replicated.yaml`, "utf8");
/** These are linted, but moto cannot deploy them. */
const lintedOnly = { replicated, limited: replicated.replace(/ {2}replicas.*\n/, "") };
const linted = { ...schemas, ...lintedOnly };
const topic = "arn:aws:sns:us-east-1:123456789012:alarms";

const generate = (project, name, ...words) =>
  project.ok("--schema", project.write(`${name}.schema`, linted[name]), "generate", ...words)
    .stdout;

/** Without the settings that moto passes over in a template, or has no call for. */
function differences(project, name) {
  const comparable = schemas[name].replace(/ {2}(point_in|contributor|encryption).*\n/g, "");
  const words = ["--schema", project.write("compared.schema", comparable), "table", "diff"];
  const { stdout, stderr } = project.exec(program, ["--table", `${name}-table`, ...words]);
  assert.ok(stdout !== "" || stderr.includes("matches the schema"), stderr);
  return lines(stdout);
}

/** The Serverless Framework's part: each parameter becomes its default, or the topic. */
const resolved = (text) =>
  parse(
    text,
    (_, content) =>
      content?.replace?.(/^\$\{param:\w+(?:, '(.*)')?\}$/, (_, standard) => standard ?? topic) ??
      content,
  ).resources;

testInFolder("cfn-lint accepts every template and policy, and the SAM example", (project) => {
  const files = Object.keys(linted).flatMap((name) => [
    project.write(`${name}.yaml`, generate(project, name, "cloudformation")),
    project.write(`${name}.json`, generate(project, name, "cloudformation", "--format", "json")),
    project.write(
      `${name}.sls.json`,
      JSON.stringify(resolved(generate(project, name, "serverless"))),
    ),
  ]);
  project.write(
    "old.schema",
    deployed
      .replace("gsi1: {key: [gsi1pk", "gsi1: {key: [old")
      .replace("Wide.index", "narrow")
      .replace("to_live: ttl", "to_live: end"),
  );
  generate(project, "deployed", "cloudformation", "--previous", "old.schema", "--output", "steps");
  files.push(...fs.readdirSync(`${project.folder}/steps`).map((name) => `steps/${name}`));

  const statements = (...words) => parse(generate(project, "shop", "iam", ...words));
  const policies = [[], ["Customer.create"], ["--read-only", "--scan"], ["--migrate"]].map(
    (words, i) => [
      `Policy${i}`,
      { Type: "AWS::IAM::ManagedPolicy", Properties: { PolicyDocument: statements(...words) } },
    ],
  );
  files.push(
    project.write("policies.json", JSON.stringify({ Resources: Object.fromEntries(policies) })),
  );

  const sam = parse(project.read("shop.yaml"));
  const example = fs
    .readFileSync(`${root}docs/guides/step-functions.md`, "utf8")
    .match(/^```yaml\n([^]*?)^```/m)[1];
  Object.assign(sam.Resources, parse(example).Resources);
  files.push(
    project.write("sam.json", JSON.stringify({ Transform: "AWS::Serverless-2016-10-31", ...sam })),
  );

  const lint = ["-c", "from cfnlint.runner import main; main()", "-r", "us-east-1", "-t", ...files];
  const { status, stdout, stderr } = project.exec(process.env.MOTO_PYTHON, lint);
  assert.equal(status, 0, stdout + stderr);
});

test("the JSON Schema knows every deployment setting", () => {
  const validate = new Ajv({ allowUnionTypes: true }).compile(
    JSON.parse(fs.readFileSync(`${root}share/monotable.schema.json`)),
  );
  assert.ok(validate(parse(deployed)), JSON.stringify(validate.errors));
  const environments = { prod: { table: "shop", protected: true } };
  assert.ok(validate({ ...parse(replicated), environments }), JSON.stringify(validate.errors));
  assert.ok(!validate(parse(deployed.replace("throttling", "misspelt"))));
});

testOnMoto("a table deployed from a template has no diff", async (project, moto) => {
  for (const name of Object.keys(schemas)) {
    const template = parse(generate(project, name, "cloudformation"));
    assert.deepEqual(
      JSON.parse(generate(project, name, "cloudformation", "--format", "json")),
      template,
    );
    const parameters = Object.entries({ TableName: `${name}-table`, AlarmTopicArn: topic })
      .filter(([key]) => key in template.Parameters)
      .flatMap(([key, content], i) => [
        [`Parameters.member.${i + 1}.ParameterKey`, key],
        [`Parameters.member.${i + 1}.ParameterValue`, content],
      ]);
    await moto.form("cloudformation", {
      Action: "CreateStack",
      Version: "2010-05-15",
      StackName: name,
      TemplateBody: JSON.stringify(template),
      ...Object.fromEntries(parameters),
    });
    // moto passes over this part of a template, so the test hands it on.
    const { TimeToLiveSpecification } = template.Resources.Table.Properties;
    if (TimeToLiveSpecification)
      await moto.dynamodb("UpdateTimeToLive", {
        TableName: `${name}-table`,
        TimeToLiveSpecification,
      });
    assert.deepEqual(differences(project, name), []);
  }
  assert.match(
    project.exec(program, ["--schema", "shop.schema", "--table", "deployed-table", "table", "diff"])
      .stdout,
    /gsi2/,
  );
});

testOnMoto("OpenTofu accepts each module, and one deployed has no diff", async (project, moto) => {
  const names = Object.keys(linted);
  for (const name of names) {
    fs.mkdirSync(`${project.folder}/${name}`);
    project.write(`${name}/table.tf`, generate(project, name, "terraform"));
  }
  const inputs = (name) =>
    name === "shop" || name in lintedOnly ? {} : { alarm_topic_arn: topic };
  project.write(
    "main.tf.json",
    JSON.stringify({
      module: Object.fromEntries(
        names.map((name) => [
          name,
          { source: `./${name}`, table_name: `${name}-table`, ...inputs(name) },
        ]),
      ),
    }),
  );
  const tofu = startTofu(project);
  tofu("fmt", "-check", "-diff", "-recursive");
  // An apply first validates every module, whatever its targets.
  tofu(
    "apply",
    "-auto-approve",
    ...["shop", "deployed"].map((name) => `-target=module.${name}.aws_dynamodb_table.table`),
  );
  for (const name of ["shop", "deployed"]) assert.deepEqual(differences(project, name), []);
  const { ContinuousBackupsDescription } = await moto.dynamodb("DescribeContinuousBackups", {
    TableName: "shop-table",
  });
  assert.equal(
    ContinuousBackupsDescription.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus,
    "ENABLED",
  );
});

testOnMoto("the shop runs under its policy, and no more than that", async (project, moto) => {
  project.ok("table", "create");
  const iam = (Action, UserName, more) =>
    moto.form("iam", { Action, Version: "2010-05-08", UserName, ...more });
  const users = {};
  for (const [name, words] of Object.entries({
    shop: [],
    signup: ["Customer.create", "Customer.update"],
    reports: ["big"],
    statuses: ["by_status"],
    auditor: ["--read-only", "--scan"],
    migrator: ["--migrate"],
    elsewhere: ["--table", "Other"],
  })) {
    await iam("CreateUser", name);
    await iam("PutUserPolicy", name, {
      PolicyName: "table",
      PolicyDocument: project.ok("generate", "iam", ...words).stdout,
    });
    const key = await iam("CreateAccessKey", name);
    users[name] = {
      AWS_ACCESS_KEY_ID: key.match(/<AccessKeyId>(.*?)</)[1],
      AWS_SECRET_ACCESS_KEY: key.match(/<SecretAccessKey>(.*?)</)[1],
    };
  }
  // From here on, moto checks every request.
  await fetch(`${moto.url}/moto-api/reset-auth`, { method: "POST", body: "0" });
  const act = (user, allowed, denied) => {
    Object.assign(project.env, users[user]);
    for (const line of allowed) project.ok(...line.split(" "));
    for (const line of denied) project.fails(/access_denied/, ...line.split(" "));
  };

  project.write("more.jsonl", '{"customer_id": "c1", "order_id": "o2", "total": 5}');
  act(
    "shop",
    [
      'create Customer {"customer_id":"c1","name":"Ann","email":"a@example.com"}',
      "update Customer customer_id=c1 --set email=b@example.com",
      "get Customer email=b@example.com",
      'put Order {"customer_id":"c1","order_id":"o1","total":2000}',
      "update Order customer_id=c1 order_id=o1 --add total=1",
      "import Order more.jsonl",
      "query account customer_id=c1",
      "query by_status status=open",
      "query big",
      "delete Order customer_id=c1 order_id=o2",
      "delete Customer customer_id=c1",
    ],
    ["scan", "table delete --yes"],
  );
  act(
    "signup",
    [
      'create Customer {"customer_id":"c2","name":"Bo","email":"c@example.com"}',
      "update Customer customer_id=c2 --set email=d@example.com",
    ],
    ["query account customer_id=c2", "query big"],
  );
  act(
    "reports",
    ["query big"],
    [
      "query by_status status=open",
      "query account customer_id=c1",
      "delete Order customer_id=c1 order_id=o1",
    ],
  );
  act("statuses", ["query by_status status=open"], ["query big"]);
  act("auditor", ["scan", "audit", "export out"], ["delete Order customer_id=c1 order_id=o1"]);
  act("elsewhere", [], ["get Customer customer_id=c2"]);

  project.write("old.yaml", shop);
  project.write(
    "monotable.yaml",
    shop
      .replace("    gsi2: {key: [gsi2pk", "    gsi3: {key: [gsi3pk, gsi3sk]}\n$&")
      .replace("PROFILE]\n", '$&    indexes: {gsi3: [NAMES, "{name}"]}\n'),
  );
  project.ok("migrate", "plan", "old.yaml");
  act("shop", [], ["migrate up --yes"]);
  act("migrator", ["migrate up --yes", "audit --repair"], ["table delete --yes"]);
});
