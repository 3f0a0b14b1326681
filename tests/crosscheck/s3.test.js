// s3:// locations and the selftest, on moto.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { runAside } from "../cli/proxy.js";
import { parseLines, program, shop } from "../cli/support.js";
import { testOnMoto } from "./moto.js";

const s3 = (moto, path, method = "GET") =>
  fetch(`${moto.url}/${path}`, {
    method,
    headers: {
      authorization:
        "AWS4-HMAC-SHA256 Credential=dummy/20270101/us-east-1/s3/aws4_request, SignedHeaders=host, Signature=0",
    },
  });
const keysIn = async (moto, prefix) =>
  [
    ...(await (await s3(moto, `bucket?list-type=2&prefix=${prefix}`)).text()).matchAll(
      /<Key>(.*?)</g,
    ),
  ].map((found) => found[1]);

/** From here on, moto checks each signature. */
async function requireSignatures(project, moto) {
  const iam = (Action, more) =>
    moto.form("iam", { Action, Version: "2010-05-08", UserName: "operator", ...more });
  await iam("CreateUser");
  const Statement = [{ Effect: "Allow", Action: "*", Resource: "*" }];
  await iam("PutUserPolicy", {
    PolicyName: "all",
    PolicyDocument: JSON.stringify({ Version: "2012-10-17", Statement }),
  });
  const key = await iam("CreateAccessKey");
  project.env.AWS_ACCESS_KEY_ID = key.match(/<AccessKeyId>(.*?)</)[1];
  project.env.AWS_SECRET_ACCESS_KEY = key.match(/<SecretAccessKey>(.*?)</)[1];
  await fetch(`${moto.url}/moto-api/reset-auth`, { method: "POST", body: "0" });
}

const at = (file) => ["--local", file];

function assertComesBack(project, place, format) {
  project.ok(...at("shop.db"), "export", place, "--format", format);
  project.fails(/exists already/, ...at("shop.db"), "export", place, "--format", format);
  project.ok(...at(`${format}.db`), "table", "create");
  project.ok(...at(`${format}.db`), "import", place);
  assert.equal(
    project.ok(...at(`${format}.db`), "scan").stdout,
    project.ok(...at("shop.db"), "scan").stdout,
  );
}

testOnMoto(
  "each format goes to S3 and comes back, in parts if it is large",
  async (project, moto) => {
    await s3(moto, "bucket", "PUT");
    project.ok(...at("shop.db"), "table", "create");
    const rows = (count, bytes) =>
      Array.from({ length: count }, (_, i) =>
        JSON.stringify({ customer_id: `${bytes}-${i}`, name: randomBytes(bytes).toString("hex") }),
      ).join("\n");
    project.ok(...at("shop.db"), "import", "Customer", project.write("few.jsonl", rows(3, 5)));
    for (const format of ["csv", "sqlite", "dynamodb-json"])
      assertComesBack(project, `s3://bucket/é +&%/${format}`, format);

    project.ok(
      ...at("shop.db"),
      "import",
      "Customer",
      project.write("many.jsonl", rows(25, 190_000)),
    );
    assertComesBack(project, "s3://bucket/large/", "jsonl");
    assert.match(
      (await s3(moto, "bucket/large/Customer.jsonl", "HEAD")).headers.get("etag"),
      /-2"$/,
    );

    await s3(moto, "bucket/large/_finished", "DELETE");
    project.fails(/never finished/, ...at("shop.db"), "import", "s3://bucket/large");
    project.fails(/nothing at/, ...at("shop.db"), "import", "s3://bucket/larg");
    project.fails(/NoSuchBucket/, ...at("shop.db"), "export", "s3://missing/out");
    project.fails(
      /table_not_found/,
      ...at("shop.db"),
      "--table",
      "Missing",
      "export",
      "s3://bucket/failed",
    );
    assert.deepEqual(await keysIn(moto, "failed"), []);
  },
);

testOnMoto("an object and a folder cannot share a name", async (project, moto) => {
  await s3(moto, "bucket", "PUT");
  project.ok(...at("shop.db"), "table", "create");
  const exportTo = (name, format) => [
    ...at("shop.db"),
    "export",
    `s3://bucket/${name}`,
    "--format",
    format,
  ];
  project.ok(...exportTo("file", "sqlite"));
  project.fails(/exists already/, ...exportTo("file", "jsonl"));
  project.ok(...exportTo("folder", "jsonl"));
  project.fails(/exists already/, ...exportTo("folder", "sqlite"));
  await s3(moto, "bucket/folder", "PUT");
  project.fails(/both an object and a folder/, ...at("shop.db"), "import", "s3://bucket/folder");
});

/** Exports through a proxy. `onSign` runs before the first `_started` is sent, and may lose its reply. */
async function exportMeddling(project, moto, place, onSign) {
  let hasSigned = false;
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const isFirstSign = !hasSigned && method === "PUT" && url.endsWith("_started");
    hasSigned ||= isFirstSign;
    const losesReply = isFirstSign && onSign() === "lose the reply";
    const passOn = (reply) =>
      losesReply
        ? outgoing.destroy()
        : reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(request(moto.url + url, { method, headers }, passOn));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  project.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${proxy.address().port}`;
  const { ended } = runAside(project, ...at("shop.db"), "export", place);
  project.env.AWS_ENDPOINT_URL = moto.url;
  const outcome = await ended;
  proxy.close();
  assert.ok(hasSigned);
  return outcome;
}

testOnMoto("an export owns its folder only if its own sign came first", async (project, moto) => {
  await s3(moto, "bucket", "PUT");
  project.ok(...at("shop.db"), "table", "create");
  project.ok(...at("shop.db"), "create", "Customer", '{"customer_id":"c","name":"Ann"}');
  const retried = await exportMeddling(project, moto, "s3://bucket/lost", () => "lose the reply");
  assert.equal(retried.status, 0, retried.stderr);

  const second = await exportMeddling(project, moto, "s3://bucket/raced", () => {
    project.ok(...at("shop.db"), "export", "s3://bucket/raced");
  });
  assert.match(second.stderr, /exists already/);
  project.ok(...at("copy.db"), "table", "create");
  project.ok(...at("copy.db"), "import", "s3://bucket/raced");
  assert.equal(project.items(...at("copy.db"), "scan").length, 1);
});

testOnMoto("requests to S3 are signed as moto expects", async (project, moto) => {
  await s3(moto, "bucket", "PUT");
  project.write("monotable.yaml", shop.replace("name: Shop", "name: Shop\n  stream: new_image"));
  project.ok(...at("shop.db"), "table", "create");
  project.ok(...at("shop.db"), "create", "Customer", '{"customer_id":"c","name":"Ann"}');
  project.ok(...at("shop.db"), "export", "s3://bucket/signed", "--format", "sqlite");
  // moto refuses any listing that has a slash in its prefix, boto3's too, and an export makes one.
  await requireSignatures(project, moto);
  project.ok(...at("shop.db"), "import", "s3://bucket/signed");
  project.ok(...at("shop.db"), "watch", "--from-start", "--until-idle", "--into", "s3://bucket");
  project.fails(/exists already/, ...at("shop.db"), "export", "s3://bucket");
  project.env.AWS_SECRET_ACCESS_KEY = "wrong";
  project.fails(/SignatureDoesNotMatch/, ...at("shop.db"), "export", "s3://bucket/other");
});

testOnMoto("watch adds an object with each change once", async (project, moto) => {
  await s3(moto, "bucket", "PUT");
  project.write(
    "monotable.yaml",
    shop.replace("  indexes:", "  stream: new_and_old_images\n  indexes:"),
  );
  project.ok(...at("shop.db"), "table", "create");
  for (const customer_id of ["a", "b"]) {
    project.ok(...at("shop.db"), "create", "Customer", JSON.stringify({ customer_id, name: "N" }));
    project.ok(
      ...at("shop.db"),
      "watch",
      "--from-start",
      "--until-idle",
      "--checkpoint",
      "at.json",
      "--into",
      "s3://bucket/changes",
    );
  }
  const ids = [];
  for (const key of await keysIn(moto, "changes/Customer/"))
    ids.push(
      ...parseLines(await (await s3(moto, `bucket/${key}`)).text()).map(
        (change) => change.after.customer_id,
      ),
    );
  assert.deepEqual(ids, ["a", "b"]);
});

testOnMoto(
  "the selftest finds where moto is known to differ from DynamoDB",
  async (project, moto) => {
    const { status, stdout } = project.exec(program, ["selftest", "--yes"]);
    assert.equal(status, 1);
    const results = new Map(parseLines(stdout).map((one) => [one.check, one.result]));
    assert.equal(results.get("A transaction is applied once under its token"), "broken");
    assert.equal(results.get("A get and two queries"), "broken");
    // moto does not keep transactions apart, so the three checks that race may go either way.
    const guarantees = [...results].filter(
      ([check]) => /^\d/.test(check) && !/^(5|6|17)\./.test(check),
    );
    assert.deepEqual(
      guarantees.map(([, result]) => result),
      Array(16).fill("holds"),
    );
    assert.deepEqual((await moto.dynamodb("ListTables", {})).TableNames, []);
  },
);
