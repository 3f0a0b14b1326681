export class MonotableError extends Error {
  /** @param {{message: string, code: string} & Record<string, unknown>} details */
  constructor({ message, ...details }) {
    super(message);
    this.code = details.code;
    Object.assign(this, { retryable: false, unfinished: [] }, details);
  }

  get name() {
    return this.code === "cancelled" ? "AbortError" : "MonotableError";
  }
}

/** @param {string} code @param {string} cause */
export const failure = (code, cause) => new MonotableError({ code, message: `${cause} [${code}]` });
