// The parts of conditions and changes. They are instances of a class, so that nothing parsed from
// JSON can pass for one.

import { failure } from "./errors.js";

export class Term {
  /** @param {string} name @param {unknown[]} terms */
  constructor(name, terms) {
    this.name = name;
    this.terms = terms;
  }
}

/**
 * With no `count`, it takes any number of arguments.
 * @param {string} name @param {number} [count] @returns {(...terms: unknown[]) => Term}
 */
const maker =
  (name, count) =>
  (...terms) => {
    if (count !== undefined && terms.length > count)
      throw failure("invalid_command", `${name} has an argument too many; it takes ${count}`);
    return new Term(name, terms);
  };

export const ne = maker("ne", 1);
export const lt = maker("lt", 1);
export const le = maker("le", 1);
export const gt = maker("gt", 1);
export const ge = maker("ge", 1);
export const between = maker("between", 2);
export const oneOf = maker("one_of");
export const beginsWith = maker("begins_with", 1);
export const contains = maker("contains", 1);
export const exists = maker("exists", 0);
export const size = maker("size", 1);
export const not = maker("not", 1);
export const allOf = maker("all_of");
export const anyOf = maker("any_of");
export const inside = maker("inside", 1);
export const field = maker("field");
export const plus = maker("plus", 2);
export const minus = maker("minus", 2);
export const ifAbsent = maker("if_absent", 1);
