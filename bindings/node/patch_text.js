// A merge patch that is given as an object. JSON.stringify would write NaN and an invalid Date as
// null, which in a patch removes the field.

import { types } from "node:util";
import { Decimal } from "./decimal.js";
import { failure } from "./errors.js";
import { isPlain } from "./tagged_json.js";

/** Whether JSON says exactly what the value is. @param {any} value */
function isExact(value) {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value === "function" || typeof value === "symbol") return false;
  if (typeof value !== "object" || value === null) return true;
  if (types.isDate(value)) return !Number.isNaN(value.getTime());
  return (
    Array.isArray(value) ||
    isPlain(value) ||
    value instanceof Decimal ||
    value[Symbol.toStringTag] === "Temporal.Instant"
  );
}

/** @this {any} @param {string} name @param {unknown} written */
function checked(name, written) {
  if (!isExact(this[name])) {
    throw failure(
      "invalid_value",
      `JSON cannot carry ${name || "this"} exactly, so a patch cannot; use set`,
    );
  }
  return typeof written === "bigint" ? new Decimal(written).toJSON() : written;
}

/** @param {unknown} patch */
export const patchText = (patch) => JSON.stringify(patch, checked);
