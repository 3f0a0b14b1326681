import { Connection, forCore, refuseExtra } from "./connection.js";
import { makeEntity, makeItemMethods, makeRead, withUndefined } from "./entities.js";
import { failure } from "./errors.js";
import { encode, Encoded } from "./tagged_json.js";

/** @import { Options, Request } from "./connection.js" */
/** @typedef {{entities: string[], patterns: string[]}} Names */

/** A get or a write that has not been sent. It keeps what its arguments were when it was made. */
class Command {
  /** @param {Request} request @param {string[]} tenants Those of the view that made it. */
  constructor(request, tenants) {
    refuseExtra(request);
    const { op, name, input, options = {} } = request;
    const kept = Object.entries(forCore(options)).map(([option, content]) => [
      option,
      new Encoded(encode(content)),
    ]);
    /** @type {Request} */
    this.request = {
      op,
      name,
      input: new Encoded(encode(input)),
      options: Object.fromEntries(kept),
    };
    this.tenants = tenants;
  }
}

/** @param {unknown} command */
function asCommand(command) {
  if (command instanceof Command) return command;
  throw failure(
    "invalid_command",
    "this takes commands from db.commands; those of db.entities are sent at once",
  );
}

/** @template T @param {string[]} names @param {(name: string) => T} make */
const byName = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));

/** @param {unknown} tenant */
function tenantName(tenant) {
  if (typeof tenant === "string" && tenant !== "") return tenant;
  throw failure("wrong_tenant", "a tenant's name must be a string that is not empty");
}

class Database {
  #connection;
  #names;
  #tenants;
  #ownsConnection;
  /** @type {Record<string, unknown>} */
  #made = {};

  /** @param {Connection} connection @param {Names} names @param {string[]} tenants */
  constructor(connection, names, tenants, ownsConnection = false) {
    this.#ownsConnection = ownsConnection;
    this.#connection = connection;
    this.#names = names;
    this.#tenants = tenants;
  }

  /** @param {Request} request */
  #submit = (request) => this.#connection.call(request, this.#tenants);

  // These are made on first use, which keeps a view for each request's tenant cheap.
  get entities() {
    return (this.#made.entities ??= byName(this.#names.entities, (name) =>
      makeEntity(this.#submit, name),
    ));
  }
  get patterns() {
    return (this.#made.patterns ??= byName(this.#names.patterns, (name) =>
      makeRead(this.#submit, "pattern", name),
    ));
  }
  get commands() {
    const keep = (/** @type {Request} */ request) => new Command(request, this.#tenants);
    return (this.#made.commands ??= byName(this.#names.entities, (name) =>
      makeItemMethods(keep, name),
    ));
  }

  /** @param {string} tenant */
  forTenant(tenant) {
    return new Database(this.#connection, this.#names, [...this.#tenants, tenantName(tenant)]);
  }

  /**
   * A command stays within its own tenant, whichever view sends it.
   * @param {unknown[]} given @param {(members: Request[]) => Request} combine
   */
  #submitTogether(given, combine) {
    const commands = given.map(asCommand);
    const tenants = new Set([...this.#tenants, ...commands.flatMap((one) => one.tenants)]);
    return this.#connection.call(combine(commands.map((one) => one.request)), [...tenants]);
  }

  /** @param {unknown[]} commands @param {Options} [options] @param {unknown} [extra] */
  async transaction(commands, options, extra) {
    return withUndefined(
      await this.#submitTogether(commands, (input) => ({
        op: "transaction",
        input,
        options,
        extra,
      })),
    );
  }
  /** @param {unknown[]} commands @param {Options} [options] @param {unknown} [extra] */
  async batch(commands, options, extra) {
    return withUndefined(
      await this.#submitTogether(commands, (input) => ({ op: "batch", input, options, extra })),
    );
  }
  /** @param {unknown} command */
  async show(command) {
    if (Array.isArray(command))
      return this.#submitTogether(command, (input) => ({ op: "transaction", input, show: true }));
    return this.#submitTogether([command], ([request]) => ({ ...request, show: true }));
  }

  /** @param {unknown} event @param {Options} [options] */
  async changesIn(event, options) {
    return this.#submit({
      op: "changes_in",
      input: typeof event === "string" ? event : JSON.stringify(event),
      options,
    });
  }
  /** @param {string} position @param {Options} [options] */
  readChanges(position, options) {
    return this.#submit({ op: "read_changes", input: position, options });
  }

  /** @param {Options} [options] */
  createTable(options) {
    return this.#submit({ op: "create_table", options });
  }
  /** @param {Options} [options] */
  settle(options) {
    return this.#submit({ op: "settle", options });
  }
  /** @param {string} tenant @param {Options} [options] */
  eraseTenant(tenant, options) {
    return this.#submit({ op: "erase_tenant", input: tenant, options });
  }

  async close() {
    if (this.#ownsConnection) await this.#connection.close();
  }
  [Symbol.asyncDispose]() {
    return this.close();
  }
}

/** @param {Options} options */
export async function open(options = {}) {
  const { tenant, ...settings } = options;
  // A tenant that is undefined by mistake must not give the whole table.
  const tenants = "tenant" in options ? [tenantName(tenant)] : [];
  const { connection, names } = await Connection.open(settings);
  return new Database(connection, names, tenants, true);
}
