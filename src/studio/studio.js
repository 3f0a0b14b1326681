// The data browser. Stored text only ever reaches the page through textContent.

/**
 * @typedef {{entity: string, hue: number, fields: [string, string | null][], stored: object}} Item
 * @typedef {{requests: number, read_units: number, items_read: number}} Usage
 * @typedef {{items: Item[], count: number, cursor: string, operation: string, request: object, used: Usage}} Page
 * @typedef {{error: string}} Failure
 */

const token = new URLSearchParams(location.search).get("token") ?? "";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (byId("query"));
const chooser = /** @type {HTMLSelectElement} */ (byId("pattern"));
const previous = /** @type {HTMLButtonElement} */ (byId("previous"));
const next = /** @type {HTMLButtonElement} */ (byId("next"));

/** The query that is shown, and the cursor at which each of its pages starts. */
let shown = { query: new URLSearchParams(), starts: [""] };
let lastAsked = 0;

/**
 * @param {string} tag
 * @param {string} text
 * @param {string} [className]
 */
function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * @param {number} count
 * @param {string} noun
 */
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {string} path
 * @param {URLSearchParams} [query]
 */
async function ask(path, query = new URLSearchParams()) {
  const reply = await fetch(`${path}?${query}`, { headers: { Authorization: `Bearer ${token}` } });
  return reply.json();
}

/**
 * @param {string} text
 * @param {boolean} isError
 */
function setStatus(text, isError) {
  byId("summary").hidden = false;
  Object.assign(byId("status"), { textContent: text, className: isError ? "error" : "" });
}

/**
 * @param {Item} item
 * @param {HTMLElement} row
 */
function inspect(item, row) {
  byId("items").querySelector(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  const present = item.fields.filter(([, text]) => text !== null);
  byId("fields").textContent = present.map(([name, text]) => `${name}: ${text}`).join("\n");
  byId("stored").textContent = JSON.stringify(item.stored, null, 2);
  byId("inspector").hidden = false;
}

/** Each run of one entity's items is a table of its own. @param {Item[]} items */
function showItems(items) {
  const tables = document.createDocumentFragment();
  let body = document.createElement("tbody");
  items.forEach((item, position) => {
    if (item.entity !== items[position - 1]?.entity) {
      const table = tables.appendChild(document.createElement("table"));
      table.className = "grid";
      const head = table.createTHead().insertRow();
      head.append(element("th", ""), ...item.fields.map(([name]) => element("th", name)));
      body = table.createTBody();
    }
    const row = Object.assign(body.insertRow(), { tabIndex: 0 });
    const chip = row.insertCell().appendChild(element("span", item.entity, "chip"));
    chip.style.setProperty("--hue", String(item.hue));
    row.append(...item.fields.map(([, text]) => element("td", text?.slice(0, 200) ?? "", "code")));
    row.onclick = row.onfocus = () => inspect(item, row);
  });
  byId("items").replaceChildren(items.length > 0 ? tables : element("p", "No items.", "empty"));
  byId("inspector").hidden = true;
}

/** @param {number} number From 0. */
async function showPage(number) {
  const query = new URLSearchParams(shown.query);
  query.set("cursor", shown.starts[number]);
  previous.disabled = next.disabled = true;
  const asked = ++lastAsked;
  /** @type {Page | Failure} */
  const page = await ask("/read", query).catch(() => ({ error: "The studio has stopped." }));
  if (asked !== lastAsked) return;
  byId("results").hidden = "error" in page;
  if ("error" in page) return setStatus(page.error, true);

  shown.starts[number + 1] = page.cursor;
  Object.assign(previous, { disabled: number === 0, onclick: () => showPage(number - 1) });
  Object.assign(next, { disabled: page.cursor === "", onclick: () => showPage(number + 1) });
  const figures = [
    `Page ${number + 1}`,
    countOf(page.count, "item"),
    countOf(page.used.requests, "request"),
    countOf(page.used.read_units, "read unit"),
  ];
  if (page.used.items_read > page.count) figures.push(`${page.used.items_read} read`);
  setStatus(figures.join(" · "), false);
  byId("operation").textContent = `Request: ${page.operation}`;
  byId("request").textContent = JSON.stringify(page.request, null, 2);
  showItems(page.items);
  if (page.count > page.items.length)
    byId("items").replaceChildren(element("p", `The count is ${page.count}.`, "empty"));
}

function showChosenFields() {
  for (const fields of form.querySelectorAll("fieldset"))
    fields.disabled = fields.hidden = fields.name !== chooser.value;
}

function run() {
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) query.append(name, String(value));
  sessionStorage.setItem("query", query.toString());
  shown = { query, starts: [""] };
  showPage(0);
}

/** Fills the form in as it was before a reload. It spends no capacity until it is run again. */
function restoreForm() {
  const saved = new URLSearchParams(sessionStorage.getItem("query") ?? "");
  if ([...chooser.options].some((option) => option.value === saved.get("pattern")))
    chooser.value = saved.get("pattern") ?? "";
  showChosenFields();
  for (const input of form.querySelectorAll("input")) {
    if (!input.matches(":disabled")) input.value = saved.get(input.name) ?? input.value;
  }
}

async function reloadOnChange() {
  const now = await ask("/version").catch(() => ({}));
  if (now.version !== undefined && now.version !== form.dataset.version) location.reload();
  else setTimeout(reloadOnChange, 500);
}

chooser.onchange = showChosenFields;
form.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
restoreForm();
reloadOnChange();
