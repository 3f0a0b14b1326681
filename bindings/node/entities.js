// The methods of entities and patterns. Each only says which request it is.

import { makeModify } from "./modify.js";
import { encode, Encoded, snapshot, snapshotOptions, Strict } from "./tagged_json.js";

/** @import { Options, Request } from "./connection.js" */
/** @typedef {(request: Request) => any} Submit */

/**
 * Encodes any number of items. A collection is read at once, as the caller may reuse it as soon as
 * the call has returned. Only an asynchronous source is awaited.
 * @param {any} items @param {(input: Encoded) => any} send
 */
async function withEncoded(items, send) {
  const texts = [];
  if (items?.[Symbol.iterator] && typeof items !== "string") {
    for (const item of items) texts.push(encode(item));
  } else if (items?.[Symbol.asyncIterator]) {
    for await (const item of items) texts.push(encode(item));
  } else {
    return send(snapshot(items));
  }
  return send(new Encoded(`[${texts.join(",")}]`));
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

  /** @param {unknown[]} key @param {any} options @param {unknown[]} extra */
  async function* readAll(key, options, extra) {
    for (;;) {
      const { items, cursor, remaining } = await readOn(...key, options, ...extra);
      yield* items;
      if (!cursor || remaining === 0) return;
      options = { ...options, cursor, limit: remaining };
    }
  }

  /** A generator starts late, by when the caller may have changed its arguments. @param {any[]} given */
  function iterate(...given) {
    const key = op === "scan" ? [] : [given[0] === undefined ? {} : snapshot(given[0], true)];
    return readAll(key, snapshotOptions(given[key.length]), given.slice(key.length + 1));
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
  const writeAll = (mode) => (items, options, extra) =>
    withEncoded(items, (input) => submit({ op: "write_all", name, mode, input, options, extra }));

  /** @param {unknown} keys @param {Options} [options] @param {unknown} [extra] */
  const getAll = async (keys, options, extra) =>
    withUndefined(
      await withEncoded(keys, (input) => submit({ op: "get_all", name, input, options, extra })),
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
