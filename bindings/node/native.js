import { constants } from "node:os";
import { fileURLToPath } from "node:url";

/**
 * @typedef {object} Native What addon.cpp gives. Each call gets one reply, under its `id`.
 * @property {string} tagKey
 * @property {(listener: (id: number, reply: string, client?: object) => void) => void} listen
 * @property {(id: number, options: string, engine: string) => void} open
 * @property {(id: number, client: object, request: string) => void} start
 * @property {(id: number) => void} cancel
 * @property {(id: number, client: object) => void} close
 */

/** @param {string} name */
export const besideThis = (name) => fileURLToPath(new URL(name, import.meta.url));

// Node exports its own OpenSSL, zlib and others. The system's libcurl must use the ones that it was
// built with.
const addon = { exports: {} };
process.dlopen(
  addon,
  besideThis("monotable.node"),
  constants.dlopen.RTLD_LAZY | constants.dlopen.RTLD_DEEPBIND,
);

export const native = /** @type {Native} */ (addon.exports);
