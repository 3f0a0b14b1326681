// A table whose schema changes, for tests of several versions.
import { testInFolder } from "./support.js";

export const key = (id) => ({ pk: `O#${id}`, sk: "O" });
export const old = ["--schema", "old.yaml"];

export const schemaOf = (
  fields,
  { name = "Order", keys = '"O#{id}", O', more = "", types = "" } = {},
) =>
  `monotable: 1
table: {name: Shop, key: [pk, sk], indexes: {gsi1: {key: [g1, h1]}, gsi2: {key: [g2, h2]}}}
types: {Line: {${types || "sku: string"}}}
entities:
  ${name}:
    key: [${keys}]
    fields: {${fields}}
    ${more}
`;

/** The table starts with the first schema, which is old.yaml, and the second is monotable.yaml. */
export function testOnChange(name, first, second, body) {
  testInFolder(name, async (project) => {
    project.write("monotable.yaml", first);
    await project.startEngine();
    project.write("old.yaml", first);
    project.write("monotable.yaml", second);
    project.createOld = (fields) => project.ok(...old, "create", "Order", JSON.stringify(fields));
    project.plan = (...words) => project.ok("migrate", "plan", "old.yaml", ...words);
    await body(project);
  });
}

/** The schema that it leaves behind becomes old.yaml. */
export function migrateTo(project, schema, ...choices) {
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write("monotable.yaml", schema);
  project.ok("migrate", "plan", "old.yaml", ...choices);
  project.ok("migrate", "up", "--yes");
}

export const dollars = schemaOf("id: string, dollars: decimal");
