import { inspect } from "node:util";

/** @import { ErrorCode } from "../index.d.ts" */

export class TailraceError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {ErrorOptions} [options]
   */
  constructor(code, message, options) {
    super(message, options);
    this.code = code;
    // Code that handles any aborted operation looks for this name.
    this.name = code === "cancelled" ? "AbortError" : "TailraceError";
  }
}

/** @param {AbortSignal} signal */
export function aborted(signal) {
  return new TailraceError("cancelled", "the conversion was cancelled", { cause: signal.reason });
}

/**
 * @param {string} name
 * @param {string} expected
 * @param {unknown} found
 */
export function wrongValue(name, expected, found) {
  const shown = inspect(found, { depth: 0, maxArrayLength: 3, maxStringLength: 40, breakLength: Infinity });
  return new TailraceError("invalid_argument", `${name} must be ${expected}, not ${shown}`);
}
