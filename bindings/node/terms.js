// The parts of conditions and changes. They are instances of a class, so that nothing parsed from
// JSON can pass for one.

export class Term {
  /** @param {string} name @param {unknown[]} terms */
  constructor(name, terms) {
    this.name = name;
    this.terms = terms;
  }
}

/** @param {string} name @returns {(...terms: unknown[]) => Term} */
const maker =
  (name) =>
  (...terms) =>
    new Term(name, terms);

export const ne = maker("ne");
export const lt = maker("lt");
export const le = maker("le");
export const gt = maker("gt");
export const ge = maker("ge");
export const between = maker("between");
export const oneOf = maker("one_of");
export const beginsWith = maker("begins_with");
export const contains = maker("contains");
export const exists = maker("exists");
export const size = maker("size");
export const not = maker("not");
export const allOf = maker("all_of");
export const anyOf = maker("any_of");
export const inside = maker("inside");
export const field = maker("field");
export const plus = maker("plus");
export const minus = maker("minus");
export const ifAbsent = maker("if_absent");
