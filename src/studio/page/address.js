// The address says all that a view shows, so that Back, a reload and a pasted address return to it.
import { make } from "./dom.js";

// A browser keeps and syncs its history. So a part that may hold an encrypted value is kept in this
// tab, and the address has a random name for it.
/** @type {string[]} */
let secretParts = [];
const secrets = kept("secrets");
const secretPrefix = "kept.";

/** @param {string[]} encryptedFields */
export function keepOutOfAddress(encryptedFields) {
  secretParts = encryptedFields.map((name) => `by.${name}`);
  if (encryptedFields.length > 0) secretParts.push("where");
}

/** @param {string} text */
function nameOfSecret(text) {
  const known = secrets.get() ?? {};
  const name = Object.keys(known).find((one) => known[one] === text) ?? crypto.randomUUID();
  secrets.set({ ...known, [name]: text });
  return name;
}

export function currentAddress() {
  const address = new URLSearchParams();
  for (const [part, text] of new URLSearchParams(location.search)) {
    if (!part.startsWith(secretPrefix)) address.append(part, text);
    else if (secrets.get()?.[text])
      address.append(part.slice(secretPrefix.length), secrets.get()[text]);
  }
  return address;
}

export const token = currentAddress().get("token") ?? "";

/** @param {Record<string, string> | URLSearchParams} parts */
function urlOf(parts) {
  const address = new URLSearchParams();
  for (const [part, text] of new URLSearchParams(parts)) {
    if (secretParts.includes(part)) address.append(secretPrefix + part, nameOfSecret(text));
    else address.append(part, text);
  }
  address.set("token", token);
  return `/?${address}`;
}

/**
 * @param {Record<string, string> | URLSearchParams} parts
 * @param {"push" | "replace"} how
 */
export function go(parts, how = "push") {
  const url = urlOf(parts);
  const isSame = url === location.pathname + location.search;
  history[how === "push" && !isSame ? "pushState" : "replaceState"](null, "", url);
  dispatchEvent(new Event("popstate"));
}

/**
 * @param {Record<string, string> | URLSearchParams} parts
 * @param {import("./dom.js").Child[]} content
 */
export function addressLink(parts, ...content) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(parts);
  };
  return make("a", { href: urlOf(parts), onclick }, content);
}

/**
 * The parts of an address that give fields these values.
 * @param {Record<string, string>} values
 */
export const byParts = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, text]) => [`by.${name}`, text]));

/**
 * What this tab keeps through a reload.
 * @param {string} name
 */
export function kept(name) {
  return {
    get: () => JSON.parse(sessionStorage.getItem(name) ?? "null"),
    /** @param {unknown} content */
    set: (content) => sessionStorage.setItem(name, JSON.stringify(content)),
    clear: () => sessionStorage.removeItem(name),
  };
}
