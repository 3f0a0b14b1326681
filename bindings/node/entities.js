// The methods of entities and patterns. Each only says which request it is.

import { setImmediate } from "node:timers/promises";
import { makeModify } from "./modify.js";
import { encode, Encoded, Strict } from "./tagged_json.js";

/** @import { Options, Request } from "./connection.js" */
/** @typedef {(request: Request) => any} Submit */

const itemsBetweenPauses = 200;

/** Encodes any number of items, and lets the event loop turn meanwhile. @param {any} items */
async function encodeMany(items) {
  const texts = [];
  for await (const item of items) {
    texts.push(encode(item));
    if (texts.length % itemsBetweenPauses === 0) await setImmediate();
  }
  return new Encoded(`[${texts.join(",")}]`);
}

/** @param {unknown[]} found */
export const withUndefined = (found) => found.map((item) => item ?? undefined);

/** A query, a scan or a pattern. @param {Submit} submit @param {string} op @param {string} name */
export function makeRead(submit, op, name) {
  /** @param {string | undefined} mode @returns {(...given: any[]) => any} */
  const inMode = (mode) =>
    op === "scan"
      ? (options, extra) => submit({ op, name, mode, options, extra })
      : (key = {}, options, extra) =>
          submit({ op, name, mode, input: new Strict(key), options, extra });
  const readOn = inMode("iterate");

  /** @param {any[]} given */
  async function* iterate(...given) {
    const key = op === "scan" ? [] : [given[0]];
    let options = given[key.length];
    for (;;) {
      const { items, cursor, remaining } = await readOn(
        ...key,
        options,
        ...given.slice(key.length + 1),
      );
      yield* items;
      if (!cursor || remaining === 0) return;
      options = { ...options, cursor, limit: remaining };
    }
  }

  return Object.assign(inMode(undefined), {
    iterate,
    count: inMode("count"),
    updateAll: inMode("update_all"),
    deleteAll: inMode("delete_all"),
  });
}

/** What can be done to one item. @param {Submit} submit @param {string} name */
export function makeItemMethods(submit, name) {
  const operations = [
    "get",
    "create",
    "put",
    "replace",
    "update",
    "upsert",
    "move",
    "delete",
    "check",
  ];
  return Object.fromEntries(
    operations.map((op) => [
      op,
      (
        /** @type {unknown} */ input,
        /** @type {Options} */ options,
        /** @type {unknown} */ extra,
      ) => submit({ op, name, input, options, extra }),
    ]),
  );
}

/** @param {Submit} submit @param {string} name */
export function makeEntity(submit, name) {
  /** @param {string} mode @returns {(items: unknown, options?: Options, extra?: unknown) => Promise<number>} */
  const writeAll = (mode) => async (items, options, extra) =>
    submit({ op: "write_all", name, mode, input: await encodeMany(items), options, extra });

  /** @param {unknown} keys @param {Options} [options] @param {unknown} [extra] */
  const getAll = async (keys, options, extra) =>
    withUndefined(
      await submit({ op: "get_all", name, input: await encodeMany(keys), options, extra }),
    );

  return {
    ...makeItemMethods(submit, name),
    modify: makeModify(submit, name),
    getAll,
    putAll: writeAll("put"),
    createAll: writeAll("create"),
    deleteAll: writeAll("delete"),
    query: makeRead(submit, "query", name),
    scan: makeRead(submit, "scan", name),
  };
}
