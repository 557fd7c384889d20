import { constants } from "node:buffer";

import { addon } from "./addon.js";
import { aborted, TailraceError } from "./error.js";
import { checkArguments } from "./request.js";

/** @import { ErrorCode } from "../index.d.ts" */

/** The addon's conversion, with its signal, its warnings and its errors in Node's own terms. */
export class Conversion {
  #native;
  #signal;
  #onAbort;

  /**
   * @param {Parameters<typeof checkArguments>} call
   * @param {(error: TailraceError) => void} [onAbort] Is told at once, also if no work is in hand.
   */
  constructor(call, onAbort) {
    const { request, signal } = checkArguments(...call);
    if (signal?.aborted) throw aborted(signal);
    this.#native = new addon.Conversion(request);
    this.#signal = signal;
    this.#onAbort = () => {
      this.#native.stop();
      if (signal) onAbort?.(aborted(signal));
    };
    signal?.addEventListener("abort", this.#onAbort);
  }

  /** The whole output. Nothing is left to close after it. */
  async gather() {
    try {
      return await this.#settle(this.#native.gather(constants.MAX_LENGTH));
    } finally {
      this.#forgetSignal();
    }
  }

  /** The next chunk of the output, or null at its end. */
  next() {
    return this.#settle(this.#native.next());
  }

  /** Stops the work, and resolves once no thread reads the input any more. */
  async close() {
    this.#forgetSignal();
    await this.#native.close();
  }

  #forgetSignal() {
    this.#signal?.removeEventListener("abort", this.#onAbort);
  }

  /**
   * @template T
   * @param {Promise<T>} step
   */
  async #settle(step) {
    const result = await step.catch(
      (/** @type {{ code: ErrorCode, message: string }} */ { code, message }) => new TailraceError(code, message),
    );
    for (const warning of this.#native.takeWarnings()) process.emitWarning(warning, "TailraceWarning");
    // Whether the work had ended before it saw the signal is a race, on which the outcome should not depend.
    if (this.#signal?.aborted) throw aborted(this.#signal);
    if (result instanceof TailraceError) throw result;
    return result;
  }
}
