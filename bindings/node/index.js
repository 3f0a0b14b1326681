export { open } from "./database.js";
export { Decimal } from "./decimal.js";
export { MonotableError } from "./errors.js";
export {
  allOf,
  anyOf,
  beginsWith,
  between,
  contains,
  exists,
  field,
  ge,
  gt,
  ifAbsent,
  inside,
  le,
  lt,
  minus,
  ne,
  not,
  oneOf,
  plus,
  size,
} from "./terms.js";
