// Writes docs/reference/cpp.md from the public headers. It relies on clang-format's layout.

import * as fs from "node:fs";
import { basename, relative } from "node:path";

/**
 * A declaration, with its `///` lines. `kind` is "class", "struct", "enum", "field" or "other".
 * `adjoins` says that no blank line comes before it.
 * @typedef {{kind: string, name: string, code: string, contract: string[], adjoins: boolean,
 *   members: Declaration[]}} Declaration
 */

const topics = {
  Declaring: "table key_attribute entity link pattern schema format ids workload customization",
  Client: "client options credentials command request pending asio usage call_report faults",
  Reading: "get query read_commands page item_range undecodable_item",
  Writing: "write update field_updates group group_results bulk",
  Conditions: "attribute typed_condition",
  Streams: "changes change stream_position",
  "Values and errors":
    "result error value from_value decimal timestamp strong_id json dynamodb_json version monotable",
  Untyped: "untyped path operand condition key_condition update_expression placeholders",
  Toolkit: "toolkit/migration toolkit/schema_yaml",
};

const introduction = `# C++ reference

Everything is in the namespace \`monotable\`. \`<monotable/monotable.hpp>\` includes all of it but
\`asio.hpp\` and the toolkit, which also needs the target \`monotable::toolkit\`. Whatever is in
\`detail\` is unsupported, so use \`auto\` where a signature names such a type.

\`scripts/cpp_reference.js\` generates this page from the public headers. To change it, edit their
comments and run \`./dev format\`.`;

const quoted = (/** @type {string} */ code) => `\`${code}\``;
const fenced = (/** @type {string} */ code) => `\`\`\`c++\n${code}\n\`\`\``;
const link = (/** @type {string} */ text, heading = text) =>
  `[${text}](#${heading
    .toLowerCase()
    .replaceAll(" ", "-")
    .replace(/[^\w-]/g, "")})`;

/** Blanks out literals, comments and all that is in brackets. @param {string} code */
function outline(code) {
  const blank = (/** @type {string} */ text) => "_".repeat(text.length);
  let depth = 0;
  return code
    .replace(/"(\\.|[^"\\])*"|(?<!\w)'(\\.|[^'\\])'|\/\/.*/g, blank)
    .replace(/./gs, (c) => {
      if (")}".includes(c)) depth--;
      const shown = depth === 0 ? c : "_";
      if ("({".includes(c)) depth++;
      return shown;
    });
}

/** Reads one whole declaration. @param {string} code @param {boolean} isEnumerator */
function declaration(code, isEnumerator) {
  const shape = outline(code).replace(/^template <[^]*?>\n(?! {5})/, (head) =>
    " ".repeat(head.length),
  );
  const type = shape.match(/^\s*(class|struct|enum)(?: class| \[\[\w+\]\])? ([\w:]+(?:<.*?>+)?)/);
  if (type) {
    const [, kind, name] = type;
    const open = shape.indexOf("{");
    const body = code.slice(open + 1, -2);
    if (kind === "enum" && !body.includes("///")) return { kind, name, code, members: [] };
    if (body && !body.startsWith("\n")) throw new Error(`cannot follow the members of ${name}`);
    const members = declarations(body.replace(/^ {1,2}/gm, "").split("\n"), kind);
    return { kind, name, code: `${code.slice(0, open).trimEnd()};`, members };
  }
  // A function loses its initialisers and its body.
  if (shape.endsWith("}")) code = `${code.slice(0, shape.search(/\s+[{:]\s|\s+\{_*\}$/))};`;
  const bare = shape.replace(/^\s*requires\b.*/gm, "").replace(/<_*\w*\(_*\)>/g, "");
  const named = bare.match(/^\s*(?:using|concept|#define) (\w+)/);
  const called = bare.match(/^[^={]*?(operator(?: \w+|\(\)|[^\w(]+)|~?\w+)\(/);
  const name = (named ?? called ?? bare.match(/(\w+)(?:\s=\s[^]*|\{_*\})?[;,]?$/))?.[1];
  if (
    !name ||
    /\n\n|\/\//.test(code) ||
    /^\s*(namespace|union|extern)\b|requires requires/.test(shape)
  )
    throw new Error(`cannot follow ${code}`);
  if (isEnumerator) code = name;
  return { kind: named || called ? "other" : "field", name, code, members: [] };
}

/**
 * Reads the public declarations of a file, or of the body of a class, struct or enum.
 * @param {string[]} lines @param {string} scope @returns {Declaration[]}
 */
function declarations(lines, scope) {
  const found = [];
  const ending = scope === "enum" ? /./ : /^#.*[^\\]$|[;}]$/s;
  const plumbing =
    /^(friend )?(class|struct) [\w:]+;$|^using [\w:]+;$|^namespace detail |^static_assert/;
  let isPublic = scope !== "class";
  let contract = [];
  let adjoins = false;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    if (line.startsWith("///")) contract.push(line.slice(4));
    else if (/^(public|protected|private):$/.test(line)) isPublic = line === "public:";
    else if (line === "") {
      if (contract.length > 0) throw new Error(`"${contract[0]}" is on no declaration`);
      adjoins = false;
    } else if (!/^(\/\/|#pragma|#include|(\} {2}\/\/ )?namespace monotable\b)/.test(line)) {
      let code = line;
      while (!ending.test(outline(code))) {
        if (++at === lines.length) throw new Error(`cannot find the end of ${line}`);
        code += `\n${lines[at]}`;
      }
      if (isPublic && !plumbing.test(code))
        found.push({ ...declaration(code, scope === "enum"), contract, adjoins });
      contract = [];
      adjoins = true;
    }
  }
  return found;
}

/** @param {string} path */
function readHeader(path) {
  const text = fs
    .readFileSync(path, "utf8")
    .replace(/^ *\/\/ NOLINT.*\n|(?<=^[^/\n]*[;,{}]) {2}\/\/ (?!namespace monotable).*/gm, "")
    .replace(/^#ifndef (\w+)\n#define \1 .*\n#endif\n/gm, ""); // A default that the build replaces.
  const opening = text.match(/^#pragma once\n\n((?:\/\/(?!\/).*\n)*)/)?.[1] ?? "";
  try {
    if (/^#if/m.test(text)) throw new Error("cannot follow conditional compilation");
    const declared = declarations(text.split("\n"), "file");
    return { opening: opening.replace(/^\/\/ ?/gm, "").split("\n"), declared };
  } catch (cause) {
    throw new Error(`${path}: ${/** @type {Error} */ (cause).message}`, { cause });
  }
}

/** @param {Declaration[]} group @param {string} owner Such as "table::", or empty. */
function heading(group, owner) {
  const [{ kind, code }] = group;
  const [first, ...rest] = new Set(group.map((one) => one.name));
  const names = [code.startsWith("friend") ? first : owner + first, ...rest].map(quoted).join(", ");
  return `${owner ? "#####" : "####"} ${/field|other/.test(kind) ? "" : `${kind} `}${names}`;
}

/** Returns the page for the repository in the folder `root`. @param {string} root */
export function cppReference(root) {
  const pages = fs.globSync("docs/**/*.md", { cwd: root });
  const headers = new Map(
    fs
      .globSync(["*.hpp", "toolkit/*.hpp"], { cwd: `${root}/include/monotable` })
      .map((file) => [file, readHeader(`${root}/include/monotable/${file}`)]),
  );
  const everything = [...headers.values()].flatMap((header) => header.declared);

  /** @param {string} mention */
  function pageLink(mention) {
    const [page, ...others] = pages.filter((path) => basename(path) === basename(mention));
    if (!page || others.length > 0) throw new Error(`${mention} must name one page under docs/`);
    return `[${basename(page)}](${relative("docs/reference", page)})`;
  }

  /** Turns a comment's lines into Markdown blocks. @param {string[]} lines */
  const prose = (lines) =>
    lines
      .join("\n")
      .trimEnd()
      .split("\n\n")
      .map((block) => {
        if (block.startsWith("    ")) return fenced(block.replace(/^ {4}/gm, ""));
        return block
          .replaceAll("\n", " ")
          .replace(/`[^`]*`|[<*]/g, (text) => (text.length === 1 ? `\\${text}` : text))
          .replace(/^(Errors|Cost|Lifetime|Threads):/, "**$&**")
          .replace(/docs\/[\w/-]+\.md/g, pageLink);
      });

  /** Lists what a class has from its bases. @param {Declaration} type @returns {string[]} */
  const inherited = (type) =>
    [...type.code.matchAll(/(?:\s: |,\s+(?=public))(?:public )?([\w:]+)/g)].flatMap(([, name]) => {
      if (name.startsWith("std::")) return [];
      const base = everything.find((other) => other.name === name && other.members.length > 0);
      if (!base) throw new Error(`${type.name} inherits from ${name}, which no public header has`);
      const names = new Set(base.members.map((member) => member.name).filter((it) => it !== name));
      const from = link(quoted(name), `${base.kind} ${name}`);
      return [`- From ${from}: ${[...names].map(quoted).join(", ")}`, ...inherited(base)];
    });

  /** Gives fields a table, and the rest headings. @param {Declaration[]} all @returns {string[]} */
  function describe(all, owner = "") {
    const rows = all.filter((one) => owner && one.kind === "field");
    const table = rows.map(({ code, contract }) => {
      const cells = [
        quoted(code.replace(/(\{\})?;$/, "").replace(/\s+/g, " ")),
        prose(contract).join(" "),
      ];
      return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
    });
    /** @type {Declaration[][]} Declarations that share a contract, or that have none. */
    const groups = [];
    for (const one of all.filter((one) => !rows.includes(one))) {
      const first = groups.at(-1)?.[0];
      const follows = one.adjoins || /^$|\b[Tt]hese\b/.test(first?.contract[0] ?? "");
      const isBare = one.kind === "other" && one.contract.length === 0;
      if (first?.kind === "other" && follows && isBare) groups.at(-1)?.push(one);
      else groups.push([one]);
    }
    const headings = groups.map((group) => heading(group, owner));
    const sections = groups.flatMap((group, at) => {
      const [first] = group;
      return [
        headings[at] === headings[at - 1] ? "" : headings[at], // Overloads share one.
        fenced(group.map((one) => one.code).join("\n")),
        ...prose(first.contract),
        /class|struct/.test(first.kind) ? inherited(first).join("\n") : "",
        ...describe(first.members, `${owner}${first.name}::`),
      ];
    });
    if (rows.length === 0) return sections;
    return [["| Member | Meaning |", "|---|---|", ...table].join("\n"), ...sections];
  }

  const contents = [];
  const blocks = [];
  for (const [topic, names] of Object.entries(topics)) {
    contents.push(`- ${link(topic)}`);
    blocks.push(`## ${topic}`);
    for (const file of names.split(" ").map((name) => `${name}.hpp`)) {
      const header = headers.get(file);
      if (!header) throw new Error(`the topic ${topic} lists ${file}, which does not exist`);
      headers.delete(file);
      const declared = new Set(header.declared.map((one) => one.name));
      const index = [...declared].filter((name) => /^(?!operator)\w+$/.test(name)).map(quoted);
      contents.push(`  - ${link(file)}${index.length > 0 ? ": " : ""}${index.join(", ")}`);
      blocks.push(`### ${file}`, ...prose(header.opening), ...describe(header.declared));
    }
  }
  if (headers.size > 0)
    throw new Error(`add ${[...headers.keys()].join(", ")} to a topic in scripts/cpp_reference.js`);
  return `${[introduction, contents.join("\n"), ...blocks].filter(Boolean).join("\n\n")}\n`;
}

if (import.meta.main) {
  const root = `${import.meta.dirname}/..`;
  fs.writeFileSync(`${root}/docs/reference/cpp.md`, cppReference(root));
}
