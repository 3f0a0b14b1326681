// Creating, changing and deleting an item. The request is shown first, and sent only after a yes.
import { go } from "./address.js";
import { button, fill, loading, make, note, suggesting } from "./dom.js";
import { ask, failureCard } from "./server.js";
import { asJsonString, needsEscapes, requestText } from "./values.js";

/** @import {Entity, Field, Item} from "./types.js" */

/**
 * @param {Field} field
 * @param {string | undefined} text What the item has.
 * @param {boolean} isNew
 */
function fieldEditor(field, text, isNew) {
  const isEscaped = field.isText && text !== undefined && needsEscapes(text);
  const shown = isEscaped ? asJsonString(text) : (text ?? "");
  const properties = {
    name: field.name,
    value: shown,
    disabled: field.isKept || (field.inKey && !isNew),
    spellcheck: false,
  };
  const isLong = field.isJson || (field.isText && field.choices.length === 0 && !field.inKey);
  const controls = isLong
    ? [make("textarea", { ...properties, rows: 1 })]
    : suggesting(properties, field.choices);
  const input = /** @type {HTMLInputElement} */ (controls[0]);
  input.required = field.mustBeGiven && !field.isText;
  const canBeAbsent = !field.mustBeGiven && !input.disabled;
  const absent = make("input", {
    type: "checkbox",
    checked: text === undefined,
    ariaLabel: `${field.name} has no value`,
  });
  input.oninput = () => (absent.checked = false);
  const hint = [
    field.type,
    field.isJson && "as JSON",
    isEscaped && "as a JSON string",
    field.isKept && "kept by the library",
  ];
  return {
    element: make(
      "div",
      { className: "field" },
      make(
        "label",
        {},
        make("span", {}, make("b", {}, field.name), " ", hint.filter(Boolean).join(", ")),
        controls,
      ),
      canBeAbsent && make("label", { className: "tick" }, absent, isNew ? "leave out" : "no value"),
    ),
    /** @param {string} given */
    set(given) {
      input.value = given;
      absent.checked = false;
    },
    /** Nothing if it is as it was. */
    change() {
      if (input.disabled) return undefined;
      if (canBeAbsent && absent.checked) return text === undefined ? undefined : null;
      if (text !== undefined && input.value === shown) return undefined;
      if (!isEscaped) return input.value;
      try {
        const typed = JSON.parse(input.value);
        if (typed.isWellFormed()) return typed;
      } catch {
        // The message below says more than the parser's.
      }
      throw new Error(`${field.name}: write it in quotes, as a JSON string`);
    },
  };
}

/**
 * @param {Entity} entity
 * @param {"create" | "update" | "delete"} action
 * @param {Item | undefined} item
 * @param {() => void} reload
 */
export function openEditor(entity, action, item, reload) {
  const texts = Object.entries(item?.fields ?? {}).flatMap(([name, { text }]) =>
    text === undefined ? [] : [[name, text]],
  );
  const seen = new Map(/** @type {[string, string][]} */ (texts));
  const editors = new Map(
    action === "delete"
      ? []
      : entity.fields.map((field) => [field.name, fieldEditor(field, seen.get(field.name), !item)]),
  );
  const outcome = make("div", { ariaLive: "polite" });
  const verb = { create: "Create", update: "Change", delete: "Delete" }[action];
  const once = crypto.randomUUID();
  let edits = 0;

  /** @param {object} request */
  async function send(request) {
    fill(outcome, loading("Sending…"));
    try {
      const { key, unsettled } = await ask("write", request);
      if (unsettled)
        return fill(
          outcome,
          note("It is written, but not all of its children have followed. Run monotable settle."),
        );
      dialog.close();
      if (action === "create") go({ view: "items", key });
      else reload();
    } catch (failure) {
      const isUnanswered = /** @type {{code: string}} */ (failure).code === "unreachable";
      fill(
        outcome,
        failureCard(failure),
        isUnanswered && note("The write may have been made. Look before you send it again."),
      );
    }
  }

  async function preview() {
    const previewed = ++edits;
    fill(outcome, loading());
    try {
      const changes = [...editors].map(([name, editor]) => [name, editor.change()]);
      const request = {
        action,
        entity: entity.name,
        key: item?.key,
        fields: Object.fromEntries(changes),
        seen: Object.fromEntries(seen),
        mends: item?.kind === "misfit",
        once,
      };
      const planned = await ask("preview", request);
      if (previewed !== edits) return;
      Object.assign(request.fields, planned.ids);
      for (const [name, id] of Object.entries(planned.ids)) editors.get(name)?.set(id);
      const shown = requestText(planned.request);
      fill(
        outcome,
        make("h3", {}, `Request: ${planned.operation}`),
        shown,
        action !== "delete" && note("Times are stamped again when it is sent."),
        button(
          `Send, and ${verb.toLowerCase()} it`,
          () => send(request),
          action === "delete" ? "danger" : "primary",
        ),
      );
      shown.focus();
    } catch (failure) {
      if (previewed === edits) fill(outcome, failureCard(failure));
    }
  }

  const form = make(
    "form",
    { className: "fields" },
    [...editors.values()].map(({ element }) => element),
    action !== "delete" && make("button", { type: "submit" }, "Show the request"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    preview();
  };
  // What was shown is no longer what would be sent.
  form.oninput = () => {
    ++edits;
    fill(outcome);
  };
  const cascades = action === "delete" && entity.cascades.length > 0;
  /** @type {HTMLDialogElement} */
  const dialog = make(
    "dialog",
    { className: "panel", ariaLabel: `${verb} ${entity.name}`, onclose: () => dialog.remove() },
    make(
      "div",
      { className: "bar" },
      make("h2", {}, `${verb} ${entity.name}`),
      button("Cancel", () => dialog.close()),
    ),
    cascades &&
      make(
        "p",
        { className: "warning tinted" },
        `Its items of ${entity.cascades.join(", ")} are deleted with it, and their own children may be.`,
      ),
    form,
    outcome,
  );
  document.body.append(dialog);
  dialog.showModal();
  /** @type {HTMLElement | null} */ (
    form.querySelector("input:enabled, textarea:enabled")
  )?.focus();
  if (action === "delete") preview();
}
