// Checks the arguments of a call, and spells them as the addon takes them.
import { fileURLToPath } from "node:url";
import { types } from "node:util";

import { addon } from "./addon.js";
import { TailraceError, wrongValue } from "./error.js";
import { checkDate, checkText, isPlainObject, KINDS, OPTIONS } from "./options.js";

/** @param {unknown} input */
function checkInput(input) {
  if (typeof input === "string" || input instanceof URL) return checkPath(input);
  const bytes = types.isArrayBuffer(input) && input.byteLength > 0 ? new Uint8Array(input) : input;
  if (!types.isUint8Array(bytes)) throw wrongValue("the input", "a path or a buffer with a file's bytes", input);
  // It could shrink while other threads read it.
  if ("resizable" in bytes.buffer && bytes.buffer.resizable) throw wrongValue("the input", "of a fixed size", input);
  return bytes;
}

/** @param {string | URL} location */
function checkPath(location) {
  let path;
  try {
    path = location instanceof URL ? fileURLToPath(location) : location;
  } catch {
    throw wrongValue("the input's URL", "that of a local file", String(location));
  }
  // The system would take the path to end there.
  if (path.includes("\0")) throw wrongValue("the input's path", "without a NUL", path);
  return checkText("the input's path", path);
}

/** @param {unknown} value */
function checkScalar(value) {
  if (value === null || ["boolean", "number", "bigint"].includes(typeof value) || types.isUint8Array(value)) {
    return value;
  }
  if (typeof value === "string") return checkText("a parameter", value);
  if (types.isDate(value)) return checkDate("a parameter", value);
  throw wrongValue("a parameter", "null, a boolean, number, bigint, string, Date, buffer or list of those", value);
}

/** @param {unknown} params */
function checkParams(params) {
  if (!Array.isArray(params)) throw wrongValue("params", "an array", params);
  return Array.from(params, (param) => (Array.isArray(param) ? Array.from(param, checkScalar) : checkScalar(param)));
}

/** @param {Record<string, unknown>} options */
function spellOptions(options) {
  /** @type {Record<"input" | "scan" | "output" | "run", [string, string][]> & { emptyLists: string[] }} */
  const spelt = { input: [], scan: [], output: [], run: [], emptyLists: [] };
  for (const [name, value] of Object.entries(options)) {
    const option = OPTIONS.get(name);
    if (!option) {
      const suggestion = addon.didYouMean(name, [...OPTIONS.keys(), "params", "signal"]);
      throw new TailraceError("invalid_argument", `unknown option "${name}"${suggestion}`);
    }
    if (value === undefined || value === null) continue;
    const pairs = KINDS[option.kind].spell(name, value);
    if (pairs.length === 0 && option.group === "scan") spelt.emptyLists.push(option.name);
    // An option that is absent has its default, so "no spelling of null" is said as "only the empty cell".
    if (pairs.length === 0 && name === "nullValues") pairs.push(["", ""]);
    for (const [column, text] of pairs) spelt[option.group].push([option.name + column, text]);
  }
  return spelt;
}

/**
 * Every array in the result is a copy, so the caller cannot take a buffer away from the work by changing its own.
 * @param {unknown} input
 * @param {unknown} format
 * @param {unknown} options
 */
export function checkArguments(input, format, options = {}) {
  if (!isPlainObject(options)) throw wrongValue("the options", "an object", options);
  const { signal, params, ...others } = options;
  if (signal != null && !(signal instanceof AbortSignal)) throw wrongValue("signal", "an AbortSignal", signal);
  const request = {
    inputs: Array.from(Array.isArray(input) ? input : [input], checkInput),
    isList: Array.isArray(input),
    format: checkText("the format", format),
    params: checkParams(params ?? []),
    ...spellOptions(others),
  };
  if (request.params.length > 0 && others.where == null) {
    throw new TailraceError("invalid_argument", "params were given, but no where for them to go in");
  }
  return { request, signal: signal ?? undefined };
}
