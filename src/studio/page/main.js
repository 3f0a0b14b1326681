// The frame of the page. It shows the view that the address names, and follows the schema file.
import { addressLink, currentAddress, go, keepOutOfAddress } from "./address.js";
import { designView } from "./design.js";
import { byId, chip, fill, findingCard, loading, make, note } from "./dom.js";
import { healthView } from "./health.js";
import { itemsView } from "./items.js";
import { overview } from "./overview.js";
import { ask, failureCard } from "./server.js";

/** @import {Schema, View} from "./types.js" */

const pollPause = 500;

/** @type {Schema | undefined} */
let schema;
/** @type {View | undefined} */
let view;

/** @returns {View} */
function reviewView() {
  const element = make("div", {}, loading());
  // This is the report's own page, in which the server has escaped every text.
  ask("review").then(
    ({ html }) => (element.innerHTML = html),
    (failure) => fill(element, failureCard(failure)),
  );
  return { element };
}

/**
 * @param {Schema} known
 * @param {URLSearchParams} address
 * @returns {View}
 */
function viewFor(known, address) {
  const name = address.get("view");
  if (name === "design") return designView(known, address);
  if (name === "review") return reviewView();
  if (!known.isLoaded) {
    const advice = note(`Mend ${known.file}, and this view comes back as it was.`);
    return {
      element: make(
        "div",
        {},
        make("h1", {}, "The schema has faults"),
        advice,
        known.findings.map(findingCard),
      ),
    };
  }
  if (name === "health") return healthView(known);
  return name === "items" ? itemsView(known, address) : overview(known);
}

/**
 * @param {Record<string, string>} parts
 * @param {boolean} isCurrent
 * @param {import("./dom.js").Child} content
 */
const menuLink = (parts, isCurrent, content) =>
  Object.assign(addressLink(parts, content), { ariaCurrent: isCurrent ? "page" : null });

/**
 * @param {Schema} known
 * @param {URLSearchParams} address
 */
function drawMenus(known, address) {
  const name = address.get("view") ?? "explore";
  const tab = name === "items" ? "explore" : name;
  fill(
    byId("tabs"),
    make(
      "b",
      {},
      "monotable ",
      make("small", {}, `${known.place}${known.mayWrite ? "" : ", read-only"}`),
    ),
    ["Explore", "Design", "Review", "Health"].map((title) =>
      menuLink({ view: title.toLowerCase() }, tab === title.toLowerCase(), title),
    ),
  );

  const isDesigning = tab === "design";
  const target = isDesigning ? "design" : "items";
  /**
   * @param {string} kind
   * @param {string} one
   * @param {import("./dom.js").Child} content
   */
  const entry = (kind, one, content = one) =>
    menuLink({ view: target, [kind]: one }, address.get(kind) === one, content);
  const entities = isDesigning
    ? Object.keys(known.source.entities)
    : known.entities.map((one) => one.name);
  const patterns = isDesigning
    ? Object.keys(known.source.patterns)
    : known.patterns.map((one) => one.name);
  const chipOf = (/** @type {string} */ one) =>
    chip(known.entities.find((entity) => entity.name === one) ?? { name: one, hue: 0 });
  const isWholeTable =
    name === "items" && !["entity", "pattern", "key"].some((part) => address.has(part));
  byId("menu").hidden = !isDesigning && tab !== "explore";
  fill(
    byId("menu"),
    make("h2", {}, "Entities"),
    entities.map((one) => entry("entity", one, chipOf(one))),
    isDesigning
      ? entry("entity", "", "+ A new entity")
      : menuLink({ view: "items" }, isWholeTable, "Every item"),
    make("h2", {}, "Patterns"),
    patterns.map((one) => entry("pattern", one, make("code", {}, one))),
    isDesigning && entry("pattern", "", "+ A new pattern"),
  );
}

/** Gives a function that puts the focus back on the like of what has it now. */
function rememberFocus() {
  const had = document.activeElement;
  const alike = () => [...byId("view").querySelectorAll("form :is(input, select, button)")];
  const position = had ? alike().indexOf(had) : -1;
  const caret = had instanceof HTMLInputElement ? had.selectionStart : null;
  return () => {
    if (had?.isConnected) return;
    const control = /** @type {HTMLElement} */ (alike()[position] ?? byId("view"));
    control.focus({ preventScroll: true });
    if (control instanceof HTMLInputElement && caret !== null && control.selectionStart !== null)
      control.setSelectionRange(caret, caret);
  };
}

function draw() {
  if (!schema) return;
  const address = currentAddress();
  if (address.get("view") === "items" && view?.follow?.(address)) return;
  const restoreFocus = rememberFocus();
  drawMenus(schema, address);
  view = viewFor(schema, address);
  fill(byId("view"), view.element);
  document.title = `${view.element.querySelector("h1")?.firstChild?.textContent ?? "Review"} · monotable`;
  restoreFocus();
}

/** @param {Schema} latest */
function takeSchema(latest) {
  schema = latest;
  keepOutOfAddress(latest.encryptedFields ?? []);
  view = undefined;
}

async function followSchema() {
  try {
    const { version } = await ask("version");
    fill(byId("notice"));
    const latest = version !== schema?.version ? await ask("schema") : undefined;
    // A save may have brought this version meanwhile, and another drawing would wipe its message.
    if (latest && latest.version !== schema?.version) {
      takeSchema(latest);
      draw();
    }
  } catch (failure) {
    const { message, code } = /** @type {import("./server.js").Failure} */ (failure);
    const text =
      code === "file_failed"
        ? `The schema file is gone: ${message}. Put it back, and the studio goes on.`
        : message;
    if (byId("notice").textContent !== text) fill(byId("notice"), text);
  }
  setTimeout(followSchema, pollPause);
}

let drawnFor = location.search;
addEventListener("popstate", (event) => {
  // A link within the page changes only the part of the address after its #.
  if (event.isTrusted && location.search === drawnFor) return;
  if (location.search !== drawnFor && !view?.follow) scrollTo(0, 0);
  drawnFor = location.search;
  draw();
});
addEventListener("saved", async (event) => {
  takeSchema(await ask("schema"));
  go(/** @type {CustomEvent} */ (event).detail);
});
followSchema();
