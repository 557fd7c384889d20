// index.d.ts documents what is exported here.
import { Conversion } from "./conversion.js";
import { OutputStream } from "./output-stream.js";

export { TailraceError } from "./error.js";

/** @type {typeof import("../index.d.ts").convert} */
export async function convert(input, format, options) {
  return new Conversion([input, format, options]).gather();
}

/** @type {typeof import("../index.d.ts").stream} */
export function stream(input, format, options) {
  return new OutputStream([input, format, options]);
}
