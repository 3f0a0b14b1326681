// Reading an item, letting the program's function edit it, and writing the outcome.

import { types } from "node:util";
import { Decimal } from "./decimal.js";
import { isPlain, snapshot, snapshotOptions } from "./tagged_json.js";

/** @import { Options } from "./connection.js" */
/** @import { Submit } from "./entities.js" */

const mostEdits = 100;
/** How a write with no outcome fails, if it is not the repeat of an earlier call. */
const codesOfFirstCall = ["stale_revision", "not_found", "condition_failed"];

/** Adds the value and all the objects within it to `parts`. @param {unknown} value @param {Set<unknown>} parts */
function gatherParts(value, parts) {
  if (parts.has(value) || !(Array.isArray(value) || isPlain(value))) return parts;
  parts.add(value);
  for (const inner of Object.values(/** @type {object} */ (value))) gatherParts(inner, parts);
  return parts;
}

/** Whether it is an object of another kind than lists, sets and single values. @param {unknown} value */
function couldBeItem(value) {
  if (typeof value !== "object" || value === null) return false;
  const isValue = types.isDate(value) || value instanceof Decimal || ArrayBuffer.isView(value);
  return !isValue && !Array.isArray(value) && !types.isSet(value);
}

/**
 * What the function returns, unless that is only a part of the item, as from `item.lines.pop()`.
 * @param {object} item @param {(item: any) => unknown} change
 */
async function outcomeOf(item, change) {
  const earlierParts = gatherParts(item, new Set());
  const returned = await change(item);
  const isPart = earlierParts.has(returned) || gatherParts(item, new Set()).has(returned);
  return couldBeItem(returned) && !isPart ? returned : item;
}

/** @param {Submit} submit @param {string} name */
export function makeModify(submit, name) {
  /** @param {unknown} key @param {(item: any) => unknown} change @param {Options} options @param {unknown} [extra] */
  return async (key, change, options = {}, extra) => {
    key = snapshot(key);
    options = snapshotOptions(options);
    const { signal, usage, timeout } = options;
    const reading = { consistent: true, signal, usage, timeout };
    const read = () =>
      submit({ op: "get", name, mode: "edit", input: key, options: reading, extra });
    const write = (/** @type {object} */ edit) =>
      submit({ op: "modify", name, input: key, edit, options });

    /** A repeat can be ruled out by its own first run, so the receipt has the last word. @param {unknown} failure */
    async function failUnlessRepeat(failure) {
      if (!options.idempotencyKey) throw failure;
      try {
        return await write({});
      } catch (/** @type {any} */ error) {
        throw codesOfFirstCall.includes(error.code) ? failure : error;
      }
    }

    for (let attempt = 1; ; attempt++) {
      let edit;
      try {
        const { item, seen } = await read();
        edit = { item: await outcomeOf(item, change), seen };
      } catch (failure) {
        return failUnlessRepeat(failure);
      }
      try {
        return await write(edit);
      } catch (/** @type {any} */ error) {
        if (error.code !== "stale_revision" || attempt === mostEdits) throw error;
      }
    }
  };
}
