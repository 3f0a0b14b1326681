import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { Project, root } from "../cli/support.js";

/** Where the build lays out both packages. */
export const packages = process.env.MONOTABLE_BINDINGS;
export const python = process.env.MONOTABLE_PYTHON;
export const here = `${root}tests/bindings/`;
export const schemaText = fs.readFileSync(`${here}monotable.yaml`, "utf8");

/** A project in which `monotable` can be imported from both languages. */
export function testWithPackages(name, body, schema = schemaText) {
  test(name, async () => {
    const project = new Project(schema);
    fs.mkdirSync(`${project.folder}/node_modules`);
    fs.symlinkSync(
      `${packages}/node_modules/monotable`,
      `${project.folder}/node_modules/monotable`,
    );
    project.write("package.json", '{"type": "module"}');
    Object.assign(project.env, { PYTHONPATH: `${packages}/python`, PYTHONDONTWRITEBYTECODE: "1" });
    project.run = (file, ...words) => {
      const { status, stdout, stderr } = project.exec(file, words);
      assert.equal(status, 0, stdout + stderr);
      return stdout;
    };
    try {
      await body(project);
    } finally {
      project.close();
    }
  });
}
