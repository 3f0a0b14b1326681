// Users, repositories and their issues, with and without relationships.
import { testInFolder } from "./support.js";

export const plain = `monotable: 1
table:
  name: Shop
  key: [pk, sk]
  indexes: {gsi1: {key: [gsi1pk, gsi1sk]}}
entities:
  Issue:
    key: ["REPO#{repo}", "ISSUE#{number:04}"]
    indexes: {gsi1: ["USER#{author}", "ISSUE#{repo}"]}
    #links
    fields:
      repo: string
      number: int
      state: string
      author: string
      #issue
  Repo:
    key: ["REPO#{repo}", REPO]
    fields:
      repo: string
      #repo
  User:
    key: ["USER#{id}", USER]
    links: {}
    fields: {id: string, name: string, mentor: optional<string>}
`;
export const linked = plain
  .replace(
    "#links",
    "links: {repo: {to: Repo, by: [repo], on_delete: cascade}, author: {to: User, by: [author]}}",
  )
  .replace("links: {}", "links: {mentor: {to: User, by: [mentor]}}")
  .replace("number: int", "number: {type: int, sequence: repo.last}")
  .replace("#issue", "author_name: {type: string, copy: author.name}")
  .replace(
    "#repo",
    `last: int\n      open: {type: int, count: Issue.repo, where: 'state == "open"'}`,
  );

export function testWithSchema(schema, name, body) {
  testInFolder(name, (project) => {
    project.write("monotable.yaml", schema);
    return body(project);
  });
}

/** Three issues of Ann's, of which the second is closed. */
export async function fill(project) {
  await project.startEngine();
  project.create("User", { id: "zed", name: "Zed" });
  project.create("User", { id: "ann", name: "Ann", mentor: "zed" });
  project.create("Repo", { repo: "app" });
  for (const [i, state] of ["open", "closed", "open"].entries())
    project.create("Issue", { repo: "app", number: 2 * i + 1, state, author: "ann" });
}

export const repoKey = { pk: "REPO#app", sk: "REPO" };
export const issueKey = (number) => ({ pk: "REPO#app", sk: `ISSUE#000${number}` });
export const app = (project) => project.items("get", "Repo", "repo=app")[0];
