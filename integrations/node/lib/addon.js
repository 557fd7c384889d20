// The compiled half of the package, which scripts/install.js builds from addon/.
import { createRequire } from "node:module";

/**
 * @typedef {object} OptionRow
 * @property {string} name As the library spells it.
 * @property {"input" | "scan" | "output" | "run"} group
 * @property {keyof typeof import("./options.js").KINDS} kind
 * @property {string} help
 * @property {string} [choices] Separated by ", ".
 *
 * @typedef {object} NativeConversion
 * @property {(mostBytes: number) => Promise<Buffer<ArrayBuffer>>} gather
 * @property {() => Promise<Buffer | null>} next
 * @property {() => void} stop
 * @property {() => Promise<null>} close
 * @property {() => string[]} takeWarnings
 *
 * @typedef {object} Addon
 * @property {new (request: object) => NativeConversion} Conversion
 * @property {() => void} closeAll
 * @property {(wrong: string, names: string[]) => string} didYouMean
 * @property {OptionRow[]} options
 */

/** @type {Addon} */
export const addon = createRequire(import.meta.url)("../native/tailrace.node");

process.on("exit", addon.closeAll);
