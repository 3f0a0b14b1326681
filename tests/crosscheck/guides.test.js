// Each guide's JavaScript and commands run, in the page's order.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { program, root, testInFolder, testOnTable } from "../cli/support.js";
import { blocksOf } from "../cli/pages.js";

function follow(project, page, heading) {
  project.env.PATH = `${dirname(program)}:${project.env.PATH}`;
  fs.symlinkSync(`${root}node_modules`, `${project.folder}/node_modules`);
  for (const { language, file, text } of blocksOf(page, heading)) {
    if (file?.includes(".")) project.write(file, text);
    if (language !== "sh") continue;
    const { status, stderr } = project.shell(text);
    assert.equal(status, 0, stderr);
  }
}

for (const library of ["ElectroDB", "OneTable", "DynamoDB-Toolbox", "dynamodb-datamodel"])
  testOnTable(`the guide for ${library} runs`, (project) =>
    follow(project, "guides/from-node-libraries", library),
  );

const released = "../tests/releases/0.1/docs";
for (const library of ["electrodb", "onetable", "dynamodb-toolbox", "dynamodb-datamodel"])
  testOnTable(`0.1's guide for ${library} runs`, (project) =>
    follow(project, `${released}/from-${library}`),
  );
testInFolder("0.1's commands for adopting run", (project) =>
  follow(project, `${released}/adopting`),
);

testInFolder("the commands in adopting.md run", (project) => {
  follow(project, "guides/adopting");
  assert.match(project.read("shop.hpp"), /\.unique\("email"\)/);
});

testInFolder("the guide for aws-sdk-cpp quotes the benchmark's client", () => {
  const squeezed = (text) => text.replaceAll(/\s+/g, "");
  const source = squeezed(fs.readFileSync(`${root}bench/sdk/full_client.cpp`, "utf8"));
  const quoted = blocksOf("guides/from-aws-sdk-cpp").filter(({ language }) => language === "c++");
  assert.equal(quoted.length, 3);
  for (const statement of quoted.flatMap(({ text }) => text.split(";\n")))
    assert.ok(source.includes(squeezed(statement)), statement);
});
