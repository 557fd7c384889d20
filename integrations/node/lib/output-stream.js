import { Readable } from "node:stream";

import { Conversion } from "./conversion.js";

/** @import { Writable } from "node:stream" */

/** An output whose next chunk is made only when the consumer has room for it. */
export class OutputStream extends Readable {
  /** @type {Conversion | undefined} */
  #conversion;
  /** @type {Set<Writable>} */
  #destinations = new Set();

  /** @param {ConstructorParameters<typeof Conversion>[0]} call */
  constructor(call) {
    super();
    try {
      this.#conversion = new Conversion(call, (error) => this.destroy(error));
    } catch (error) {
      this.destroy(/** @type {Error} */ (error));
    }
  }

  /** @override */
  _read() {
    this.#conversion?.next().then(
      (chunk) => this.push(chunk),
      (error) => this.destroy(error),
    );
  }

  /**
   * Node's own pipe() leaves its source open when the destination closes, as a response does if its client goes away.
   * @override
   * @template {NodeJS.WritableStream} T
   * @param {T} destination
   * @param {{ end?: boolean }} [options]
   */
  pipe(destination, options) {
    const writable = /** @type {Writable} */ (/** @type {unknown} */ (destination));
    /** @param {Readable} source */
    const onUnpipe = (source) => {
      if (source !== this) return;
      writable.off("unpipe", onUnpipe);
      this.#destinations.delete(writable);
      if (writable.destroyed && this.#destinations.size === 0) this.destroy();
    };
    this.#destinations.add(writable);
    writable.on("unpipe", onUnpipe);
    super.pipe(destination, options);
    if (writable.destroyed) this.unpipe(writable);
    return destination;
  }

  /**
   * @override
   * @param {Error | null} error
   * @param {(error: Error | null) => void} done
   */
  async _destroy(error, done) {
    // This also waits when there is no conversion, which lets the caller listen or pipe first.
    await this.#conversion?.close();
    this.#conversion = undefined;
    if (!error || this.listenerCount("error") > 0 || this.#destinations.size === 0) return done(error);

    // After a bare pipe(), the error would end the process, or else leave a client waiting for good.
    if (error.name !== "AbortError") process.emitWarning(error.message, "TailraceWarning");
    for (const destination of [...this.#destinations]) destination.destroy(error);
    done(null);
  }
}
