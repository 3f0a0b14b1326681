// JavaScript's values as the core's tagged JSON, and back. The core judges whether they fit.

import { types } from "node:util";
import { Decimal } from "./decimal.js";
import { MonotableError } from "./errors.js";
import { native } from "./native.js";
import { Term } from "./terms.js";

const { tagKey } = native;
const deepest = 48;

/** @param {string} name @param {string} terms */
const tagged = (name, terms) => `{"${tagKey}":["${name}"${terms && ","}${terms}]}`;
/** @param {string} reason */
const unfit = (reason) => tagged("unfit", JSON.stringify(reason));

/** A value in which `undefined` is a mistake, since to leave a test out would match more items. */
export class Strict {
  /** @param {unknown} content */
  constructor(content) {
    this.content = content;
  }
}

/** Text that `encode` has made already. */
export class Encoded {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** One from another realm, as under some test runners, has another Object.prototype. @param {unknown} value */
export function isPlain(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** @param {number} number */
function encodeNumber(number) {
  if (!Number.isFinite(number)) return unfit(`${number} cannot be stored`);
  return Math.abs(number) > Number.MAX_SAFE_INTEGER
    ? tagged("unsafe", `"${number}"`)
    : String(number);
}

/** @param {Iterable<unknown>} values @param {boolean} isStrict @param {number} depth */
function encodeEach(values, isStrict, depth) {
  let text = "";
  for (const value of values) text += (text && ",") + encode(value, isStrict, depth);
  return text;
}

/** @param {Record<string, unknown>} object @param {boolean} isStrict @param {number} depth */
function encodeMembers(object, isStrict, depth) {
  let text = "";
  for (const name of Object.keys(object)) {
    const value = object[name];
    if (value !== undefined || isStrict)
      text += `${text && ","}${JSON.stringify(name)}:${encode(value, isStrict, depth)}`;
  }
  return `{${text}}`;
}

/** @param {any} object @param {boolean} isStrict @param {number} depth */
function encodeObject(object, isStrict, depth) {
  if (depth > deepest) return unfit("this is nested too deeply, or holds itself");
  if (Array.isArray(object)) return `[${encodeEach(object, isStrict, depth)}]`;
  if (isPlain(object)) return encodeMembers(object, isStrict, depth);
  if (object instanceof Encoded) return object.text;
  if (object instanceof Strict) return encode(object.content, true, depth);
  if (object instanceof Term) return tagged(object.name, encodeEach(object.terms, isStrict, depth));
  if (object instanceof Decimal) return tagged("number", JSON.stringify(object.text));
  if (types.isSet(object)) return tagged("set", `[${encodeEach(object, isStrict, depth)}]`);
  if (types.isDate(object))
    return Number.isNaN(object.getTime())
      ? unfit("the Date is invalid")
      : tagged("time", `"${object.toISOString()}"`);
  if (types.isUint8Array(object))
    return tagged("bytes", `"${Buffer.from(object).toString("base64")}"`);
  if (object[Symbol.toStringTag] === "Temporal.Instant") return tagged("time", `"${object}"`);
  return unfit(`an instance of ${object.constructor?.name} cannot be stored; give a plain object`);
}

/** @param {unknown} value @returns {string} */
export function encode(value, isStrict = false, depth = 0) {
  switch (typeof value) {
    case "string":
      return value.isWellFormed()
        ? JSON.stringify(value)
        : unfit("the text has half of a surrogate pair");
    case "number":
      return encodeNumber(value);
    case "boolean":
    case "bigint":
      return String(value);
    case "object":
      return value === null ? "null" : encodeObject(value, isStrict, depth + 1);
    case "undefined":
      return isStrict ? unfit("the value is undefined") : "null";
    default:
      return unfit(`a ${typeof value} cannot be stored`);
  }
}

/** The value as it is now, for a request that is made later. @param {unknown} value */
export const snapshot = (value, isStrict = false) => new Encoded(encode(value, isStrict));

/** The same for a call's options and their conditions. @param {any} options */
export function snapshotOptions(options) {
  if (!isPlain(options)) return options;
  const copy = { ...options };
  for (const name of ["where", "when"]) {
    if (isPlain(copy[name])) copy[name] = snapshot(copy[name], true);
  }
  return copy;
}

/** @type {Record<string, (content: any) => unknown>} */
const revivers = {
  time: (text) => new Date(text),
  instant: (text) => Temporal.Instant.from(text),
  integer: BigInt,
  number: (text) => new Decimal(text),
  bytes: (text) => Buffer.from(text, "base64"),
  set: (members) => new Set(members),
  page: (page) => page,
  error: (details) => new MonotableError(details),
};

/** Changes `parsed` in place. It is faster than a reviver of JSON.parse. @param {any} parsed @returns {any} */
function revive(parsed) {
  if (Array.isArray(parsed)) {
    for (let i = 0; i < parsed.length; i++) {
      if (typeof parsed[i] === "object" && parsed[i] !== null) parsed[i] = revive(parsed[i]);
    }
    return parsed;
  }
  for (const name of Object.keys(parsed)) {
    const member = parsed[name];
    if (typeof member !== "object" || member === null) continue;
    if (name === tagKey) return revivers[member[0]](revive(member)[1]);
    parsed[name] = revive(member);
  }
  return parsed;
}

/** @param {string} text */
export const decode = (text) => revive(JSON.parse(text));
