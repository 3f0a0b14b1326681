import assert from "node:assert/strict";
import { testInFolder } from "./support.js";

const schema = (alternatives) => `monotable: 1
table: {name: Shop, key: [pk]}
types: {Card: {code: binary}, Cash: {sum: int}, Bank: {iban: string}}
entities: {Payment: {key: ["{id}"], fields: {id: string, way: "variant<${alternatives}>"}}}
`;

function plan(project, alternatives) {
  project.write("old.yaml", project.read("monotable.yaml"));
  project.write("monotable.yaml", schema(alternatives));
  project.ok("migrate", "plan", "old.yaml");
}

testInFolder("a variant keeps one alternative as they come and go", async (project) => {
  project.write("monotable.yaml", schema("Card, Cash"));
  await project.startEngine();
  plan(project, "Card, Cash, Bank");
  project.ok("migrate", "up");
  project.create("Payment", { id: "a", way: { Bank: { iban: "x" } } });
  const update = ["update", "Payment", "id=a"];
  project.fails(
    /exactly one/,
    "--schema",
    "old.yaml",
    ...update,
    "--patch",
    '{"way": {"Cash": {"sum": 1}}}',
  );
  project.fails(/exactly one/, "--schema", "old.yaml", ...update, "--set", 'way.Cash={"sum": 1}');

  plan(project, "Card, Cash");
  project.fails(/exactly one/, "migrate", "up", "--yes");
  project.ok("--schema", "old.yaml", ...update, "--set", 'way={"Card": {"code": ""}}');
  project.ok("migrate", "up", "--yes");
  const [patched] = project.items(...update, "--patch", '{"way": {"Card": {"code": "0xCAFE01"}}}');
  assert.equal(patched.way.Card.code, Buffer.from("cafe01", "hex").toString("base64"));
});
