import { inspect } from "node:util";

const form = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d{1,3}))?$/i;

/** The one spelling of a number that has no exponent and no needless zeros. @param {string} text */
function plainText(text) {
  const parts = form.exec(text);
  if (!parts) throw new TypeError("a Decimal needs a number, such as 12.5");
  const [, sign, whole, fraction = "", exponent = "0"] = parts;
  const point = whole.length + Number(exponent);
  const digits = "0".repeat(Math.max(1 - point, 0)) + (whole + fraction).padEnd(point, "0");
  const cut = Math.max(point, 1);
  const before = digits.slice(0, cut).replace(/^0+(?=\d)/, "");
  const after = digits.slice(cut).replace(/0+$/, "");
  const size = after ? `${before}.${after}` : before;
  return size === "0" ? size : sign + size;
}

/** An exact decimal number. It only carries the digits; compute with a decimal library. */
export class Decimal {
  /** @param {string | number | bigint | Decimal} number */
  constructor(number) {
    this.text = plainText(String(number));
    Object.freeze(this);
  }

  toString() {
    return this.text;
  }

  /** Throws unless a JavaScript number has the same digits. */
  valueOf() {
    const near = Number(this.text);
    if (!Number.isFinite(near) || plainText(String(near)) !== this.text)
      throw new RangeError("a JavaScript number would round this Decimal; use its text");
    return near;
  }

  /** @param {string} hint */
  [Symbol.toPrimitive](hint) {
    return hint === "string" ? this.text : this.valueOf();
  }

  toJSON() {
    return JSON.rawJSON(this.text);
  }

  [inspect.custom]() {
    return `Decimal(${this.text})`;
  }
}
