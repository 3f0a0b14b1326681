// Requests to the core, and their replies as promises.

import { failure } from "./errors.js";
import { besideThis, native } from "./native.js";
import { patchText } from "./patch_text.js";
import { decode, encode, Encoded, isPlain, Strict } from "./tagged_json.js";

/**
 * @typedef {Record<string, any>} Options
 * @typedef {{op: string, name?: string, mode?: string, input?: unknown, edit?: unknown, options?: Options, extra?: unknown, show?: true}} Request
 * @typedef {{text: string, client?: object}} Reply
 */

/** @type {Map<number, (reply: Reply) => void>} */
const waiting = new Map();
let lastId = 0;

native.listen((id, text, client) => {
  waiting.get(id)?.({ text, client });
  waiting.delete(id);
});

/** @param {(id: number) => void} send @returns {Promise<Reply>} */
function replyTo(send) {
  const id = ++lastId;
  send(id);
  return new Promise((resolve) => waiting.set(id, resolve));
}

/** The error, with the caller's stack. @param {Error} error */
function rethrown(error) {
  Error.captureStackTrace(error, rethrown);
  return error;
}

/** @param {Options} options @returns {Options} */
export function forCore(options) {
  if (!isPlain(options)) throw failure("invalid_command", "the options must be a plain object");
  // The core knows which options must not be empty.
  const given = Object.fromEntries(
    Object.entries(options).map(([name, one]) => [name, one ?? null]),
  );
  if (given.when) given.when = new Strict(given.when);
  if (given.where) given.where = new Strict(given.where);
  if (given.patch && typeof given.patch !== "string" && !(given.patch instanceof Encoded))
    given.patch = patchText(given.patch);
  return given;
}

/** An argument too many may be a condition, which must not be passed over. @param {Request} request */
export function refuseExtra({ extra }) {
  if (extra !== undefined)
    throw failure(
      "invalid_command",
      "this call has an argument too many; its options are one object",
    );
}

/** One client of the core, which the views for all of its tenants share. */
export class Connection {
  /** @type {object | undefined} */
  #client;

  /** @param {object} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {Options} options */
  static async open(options) {
    const { text, client } = await replyTo((id) =>
      native.open(id, encode(options), besideThis("dynoxide")),
    );
    const { result, error } = decode(text);
    if (!client) throw rethrown(error);
    return { connection: new Connection(client), names: result };
  }

  /** @param {Request} request @param {string[]} tenants */
  async call(request, tenants) {
    refuseExtra(request);
    const { signal, usage, ...options } = forCore(request.options ?? {});
    const client = this.#client;
    if (!client) throw failure("cancelled", "the client is closed");
    if (signal?.aborted)
      throw Object.assign(failure("cancelled", "the call was aborted"), { cause: signal.reason });
    const text = encode({ ...request, options, tenants, usage: usage ? true : undefined });
    /** @type {(() => void) | undefined} */
    let cancel;
    const reply = await replyTo((id) => {
      cancel = () => native.cancel(id);
      signal?.addEventListener("abort", cancel);
      native.start(id, client, text);
    });
    signal?.removeEventListener("abort", cancel);
    return this.#settle(decode(reply.text), signal, usage);
  }

  /**
   * It is a method so that a waiting call holds its connection, which would cancel it if collected.
   * @param {any} reply @param {AbortSignal} [signal] @param {Options} [total]
   */
  #settle({ result, error, usage }, signal, total) {
    for (const name in usage) if (total) total[name] = (total[name] ?? 0) + usage[name];
    if (!error) return result ?? undefined;
    if (signal?.aborted) error.cause = signal.reason;
    throw rethrown(error);
  }

  async close() {
    const client = this.#client;
    this.#client = undefined;
    if (client) await replyTo((id) => native.close(id, client));
  }
}
