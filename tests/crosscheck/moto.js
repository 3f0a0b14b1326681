// Starts moto, and talks to its services.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { root, testInFolder } from "../cli/support.js";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class Moto {
  /** `env` is a project's, with any settings of moto's. */
  static async start(env) {
    const moto = new Moto();
    const port = await freePort();
    moto.url = `http://127.0.0.1:${port}`;
    const words = [`${root}tests/crosscheck/moto_server.py`, "-H", "127.0.0.1", "-p", port];
    moto.child = spawn(process.env.MOTO_PYTHON, ["-B", ...words], {
      env: { ...env, AWS_ENDPOINT_URL: moto.url, AWS_MAX_ATTEMPTS: "1" },
      stdio: ["ignore", "ignore", process.env.MOTO_LOG ? "inherit" : "ignore"],
    });
    while (!(await fetch(`${moto.url}/moto-api/`).catch(() => false))) {
      assert.equal(moto.child.exitCode, null, "moto did not start; set MOTO_LOG=1 to see why");
      await sleep(100);
    }
    return moto;
  }

  stop = () => this.child.kill("SIGKILL");

  async #post(service, headers, body) {
    const authorization = `AWS4-HMAC-SHA256 Credential=dummy/20270101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`;
    const reply = await fetch(this.url, {
      method: "POST",
      headers: { authorization, ...headers },
      body,
    });
    const text = await reply.text();
    assert.ok(reply.ok, text.slice(0, 2000));
    return text;
  }

  /** For the services that take a form, and answer in XML. */
  form = (service, parameters) => this.#post(service, {}, new URLSearchParams(parameters));

  async #json(service, target, request) {
    const headers = { "content-type": "application/x-amz-json-1.0", "x-amz-target": target };
    return JSON.parse(await this.#post(service, headers, JSON.stringify(request)));
  }

  dynamodb = (action, request) => this.#json("dynamodb", `DynamoDB_20120810.${action}`, request);
  kms = (action, request) => this.#json("kms", `TrentService.${action}`, request);
  #states = (action, request) => this.#json("states", `AWSStepFunctions.${action}`, request);

  #named = 0;

  /** By the execution that ended last. */
  statesEntered = 0;

  /** Gives a function from an input to `{ output }` or `{ error, cause }`. */
  async deploy(definition) {
    const { stateMachineArn } = await this.#states("CreateStateMachine", {
      name: `machine${this.#named++}`,
      definition,
      roleArn: "arn:aws:iam::123456789012:role/machine",
    });
    return async (input) => {
      const { executionArn } = await this.#states("StartExecution", {
        stateMachineArn,
        name: `execution${this.#named++}`,
        input: typeof input === "string" ? input : JSON.stringify(input),
      });
      for (let pause = 20; ; pause = Math.min(pause * 1.5, 300)) {
        await sleep(pause);
        const { status, output } = await this.#states("DescribeExecution", { executionArn });
        if (status === "RUNNING") continue;
        const { events } = await this.#states("GetExecutionHistory", { executionArn });
        this.statesEntered = events.filter(({ type }) => type.endsWith("StateEntered")).length;
        if (status === "SUCCEEDED") return { output: JSON.parse(output) };
        const { error, cause } = events.findLast(
          (event) => event.executionFailedEventDetails,
        ).executionFailedEventDetails;
        return { error, cause };
      }
    };
  }
}

export function testOnMoto(name, body) {
  testInFolder(name, async (project) => {
    const moto = await Moto.start(project.env);
    project.env.AWS_ENDPOINT_URL = moto.url;
    try {
      await body(project, moto);
    } finally {
      moto.stop();
    }
  });
}
