// The commands that read or write items, on the local engine, at one size and at ten times that.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { printHeader, printRow } from "./rig.js";

/** @param {string} indexes The ticket's. @param {string} stream */
const schemaWith = (indexes, stream) => `monotable: 1
table:
  name: Desk
  key: [pk, sk]
  stream: ${stream}
  indexes: {gsi1: {key: [gsi1pk, gsi1sk]}}
entities:
  Ticket:
    key: ["TEAM#{team}", "TICKET#{id:08}"]
    indexes: {${indexes}}
    fields: {team: string, id: int, title: string, opened: timestamp, tags: set<string>}
patterns:
  of_team: {entities: [Ticket], by: [team]}
`;

const ticket = `{"team":"new","id":1,"title":"x","opened":"2027-01-02"}`;
const load = "import Ticket rows.csv";
const itemCommands = [
  "--table Restored table create",
  "--table Copy table create",
  "--schema new.yaml migrate plan monotable.yaml",
  load,
  `create Ticket ${ticket}`,
  "update Ticket team=new id=1 --set title=y",
  "get Ticket team=new id=1",
  "delete Ticket team=new id=1",
  "table diff",
  "query of_team team=t0",
  "scan",
  "scan Ticket --where contains(title,'77')",
  "export out",
  "export backup --format dynamodb-json",
  "--table Restored import backup",
  "copy --to-table Copy",
  "audit",
  "adopt --table Desk --budget 100000",
  "--schema new.yaml migrate up --dry-run",
  "--schema new.yaml migrate up",
  "--schema new.yaml migrate down --yes",
];

const serviceSchema = `monotable: 1
table: {name: Desk, key: [pk, sk], tenant: org}
entities:
  Team:
    key: ["ORG#{org}#TEAM#{team}", TEAM]
    fields: {org: string, team: string, name: string, size: {type: int, count: Ticket.of}}
  Ticket:
    key: ["ORG#{org}#TEAM#{team}", "TICKET#{id:08}"]
    links: {of: {to: Team, by: [org, team], on_delete: cascade}}
    fields:
      org: string
      team: string
      id: int
      team_name: {type: string, copy: of.name}
      title: {type: string, encrypted: true}
      opened: timestamp
      tags: set<string>
`;

const serviceCommands = [
  "keyring new keys.json",
  "import Team teams.csv",
  `${load} --set org=acme`,
  "export out --decrypt",
  "--tenant acme export backup --format dynamodb-json",
  "audit",
  "update-all Ticket org=acme team=t0 --set title=x --yes",
  "update Team org=acme team=t1 --set name=Other",
  "delete Team org=acme team=t2",
  "--tenant acme erase-tenant --yes",
  "--local made.db table create",
  "--local made.db fill --count TENTH",
];

/**
 * @typedef {{title: string, count: number, schema: string, commands: string[]}} Scenario
 * @type {Scenario[]}
 */
const scenarios = [
  { title: "Plain items", count: 5000, schema: schemaWith("", "none"), commands: itemCommands },
  // With a stream, the engine's own writes slow down as the stream grows.
  {
    title: "With a stream",
    count: 500,
    schema: schemaWith("", "new_and_old_images"),
    commands: [load, "watch --from-start --until-idle"],
  },
  {
    title: "With tenants, links and encryption",
    count: 2000,
    schema: serviceSchema,
    commands: serviceCommands,
  },
];

/**
 * Each command's CPU in milliseconds and peak MiB.
 * @param {string} program @param {string} folder @param {number} count @param {Scenario} scenario
 */
async function measureOn(program, folder, count, { schema, commands }) {
  fs.mkdirSync(folder);
  fs.writeFileSync(`${folder}/monotable.yaml`, schema);
  fs.writeFileSync(`${folder}/new.yaml`, schemaWith(`gsi1: [ALL, "{opened}"]`, "none"));
  fs.writeFileSync(
    `${folder}/teams.csv`,
    `org,team,name\n${[0, 1, 2, 3].map((n) => `acme,t${n},T\n`).join("")}`,
  );
  const row = (/** @type {unknown} */ _, /** @type {number} */ i) =>
    `t${i % 4},${i},Größe ${"words ".repeat(i % 40)}${i},${new Date(1e12 + i * 1e6).toISOString()},"[""a${i % 9}""]"\n`;
  fs.writeFileSync(
    `${folder}/rows.csv`,
    `team,id,title,opened,tags\n${Array.from({ length: count }, row).join("")}`,
  );

  const engine = spawn(program, ["local", "--port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  const env = {
    AWS_ACCESS_KEY_ID: "dummy",
    AWS_SECRET_ACCESS_KEY: "dummy",
    PATH: process.env.PATH,
    AWS_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL: String(await once(engine.stdout, "data")).trim(),
  };
  /** @param {string} command */
  function run(command) {
    const timed = ["-o", "used", "-f", "%U %S %M", program, ...command.split(" ")];
    const { status, stderr } = spawnSync("/usr/bin/time", timed, {
      cwd: folder,
      env: fs.existsSync(`${folder}/keys.json`) ? { ...env, MONOTABLE_KEYRING: "keys.json" } : env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    if (status !== 0) throw new Error(`${command}: ${stderr}`);
    const [user, system, kib] = fs.readFileSync(`${folder}/used`, "utf8").split(" ").map(Number);
    return { ms: (user + system) * 1000, mib: kib / 1024 };
  }
  try {
    run("table create");
    return commands.map((command) => run(command.replace("TENTH", String(count / 10))));
  } finally {
    engine.kill("SIGINT");
  }
}

/** @param {string} build @param {string} folder */
export async function measureGrowth(build, folder) {
  for (const scenario of scenarios) {
    const { title, count, commands } = scenario;
    printHeader(`${title}: the command's CPU in milliseconds, to the nearest 10`, [
      "",
      "items",
      "CPU",
      "at ten times as many",
      "peak MiB then",
    ]);
    const measure = (/** @type {number} */ items) =>
      measureOn(`${build}/monotable`, `${folder}/${count}-${items}`, items, scenario);
    const [small, large] = [await measure(count), await measure(10 * count)];
    commands.forEach((command, i) => {
      if (/table create|migrate plan|keyring|teams.csv/.test(command)) return;
      const name = command
        .replace(/^--(schema|table|tenant|local) \S+ /, "")
        .match(/^[a-z-]+( (diff|up|down|backup|Team)\b)?|--(where|dry-run|decrypt)/g);
      printRow([
        name?.join(" ") ?? "",
        count,
        `${Math.round(small[i].ms)}`,
        `${Math.round(large[i].ms)}`,
        large[i].mib,
      ]);
    });
  }
}
