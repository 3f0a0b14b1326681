// A parent and its children, and migrations of their fields.
import * as fs from "node:fs";

export const family = (parent, child = "") => `monotable: 1
table: {name: Shop, key: [pk, sk], indexes: {gsi: {key: [gp, gs]}}}
entities:
  Parent: {key: ["P#{p}", P], fields: {p: string, ${parent}}}
  Child:
    key: ["C#{c}", C]
    indexes: {gsi: ["P#{p}", C]}
    links: {up: {to: Parent, by: [p]}}
    fields: {p: string, c: string, ${child}}
`;
export const each = (project, entity, field, ...options) =>
  project.items(...options, "scan", entity).map((one) => one[field]);

export function fill(project, parent = {}) {
  const names = Array.from({ length: 20 }, (_, n) => `p${n}`);
  const children = names.flatMap((p) => [1, 2, 3].map((n) => ({ p, c: `${p}-${n}` })));
  for (const [entity, rows] of [
    ["Parent", names.map((p) => ({ p, ...parent }))],
    ["Child", children],
  ])
    project.ok("import", entity, project.write("rows.json", JSON.stringify(rows)));
}

export function plan(project, schema, ...choices) {
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write("monotable.yaml", schema);
  project.ok("migrate", "plan", "old.yaml", ...choices);
}

export function addStep(project, step) {
  fs.mkdirSync(`${project.folder}/migrations`, { recursive: true });
  project.write("migrations/0001-by-hand.yaml", `{migration: 1, steps: [${step}]}`);
}
