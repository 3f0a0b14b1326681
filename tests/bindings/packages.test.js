import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { examplesOf } from "../cli/pages.js";
import { program, root } from "../cli/support.js";
import { packages, python, testWithPackages } from "./support.js";

const blocks = (page, language) => examplesOf(`guides/${page}`, language).join("\n");

function useStarterSchema(project) {
  fs.rmSync(`${project.folder}/monotable.yaml`);
  project.ok("init");
}

testWithPackages("the tarball installs, and runs the examples of node.md", (project) => {
  useStarterSchema(project);
  fs.rmSync(`${project.folder}/node_modules`, { recursive: true });
  const tarball = project
    .run("npm", "pack", "--silent", `${packages}/node_modules/monotable`)
    .trim();
  project.run("npm", "install", "--offline", "--no-audit", `./${tarball}`);
  project.run("node", project.write("page.js", blocks("node", "js")));
  assert.equal(
    project.run("node", "--input-type=commonjs", "-p", 'typeof require("monotable").open'),
    "function\n",
  );
  project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
  assert.equal(
    project.shell(blocks("node", "sh").replace(/^npm .*|^monotable init/gm, "")).status,
    0,
  );
  project.run(
    `${root}node_modules/.bin/tsc`,
    ..."--strict --noEmit --module nodenext --target esnext".split(" "),
    project.write("page.ts", blocks("node", "ts")),
  );
});

testWithPackages("the wheel installs, and runs the examples of python.md", (project) => {
  useStarterSchema(project);
  fs.cpSync(`${packages}/python`, `${project.folder}/tree`, { recursive: true });
  project.run(python, "-m", "wheel", "pack", "tree");
  const wheel = project.files().find((name) => name.endsWith(".whl"));
  project.run(python, "-m", "pip", "install", "--no-index", "--target", "site", wheel);
  project.env.PYTHONPATH = "site";
  project.write("schema.py", project.ok("generate", "python").stdout);
  project.run(python, project.write("page.py", blocks("python", "python")));
});

testWithPackages("static programs need only libc, libcurl and OpenSSL", (project) => {
  for (const file of [
    `${packages}/node_modules/monotable/monotable.node`,
    `${packages}/python/monotable/_native.so`,
    process.env.RACER_PROGRAM,
  ]) {
    const needed = [...project.run("readelf", "-d", file).matchAll(/NEEDED.*\[(.*?)\.so/g)].map(
      (line) => line[1],
    );
    assert.deepEqual(
      needed.filter((name) => !/^(lib(c|m|dl|pthread|curl|crypto)|ld-linux.*)$/.test(name)),
      [],
    );
  }
});

testWithPackages("the Lambda examples take a repeated request once", async (project) => {
  useStarterSchema(project);
  await project.startEngine();
  project.env.TABLE_NAME = "Shop";
  fs.cpSync(`${root}examples/lambda`, project.folder, { recursive: true });
  const event = (key, total) =>
    JSON.stringify({
      pathParameters: { customer_id: "c1" },
      headers: { "idempotency-key": key },
      body: JSON.stringify({ total }),
    });
  const inNode = `import { handler } from "./index.js";
    console.log((await handler(JSON.parse(process.argv[1]), { getRemainingTimeInMillis: () => 9000 })).statusCode)`;
  const inPython = `import handler, json, sys, types
print(handler.handler(json.loads(sys.argv[1]), types.SimpleNamespace(get_remaining_time_in_millis=lambda: 9000))["statusCode"])`;
  for (const [key, total, status] of [
    ["a", 5, 201],
    ["a", 5, 201],
    ["b", "free", 400],
  ]) {
    assert.equal(
      Number(project.run("node", "--input-type=module", "-e", inNode, event(key, total))),
      status,
    );
    assert.equal(Number(project.run(python, "-c", inPython, event(key, total))), status);
  }
  assert.equal(project.items("scan", "Order").length, 1);
});
