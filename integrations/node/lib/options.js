// The options that Node takes: the library's own tables in camel case, and how each kind of value is spelt as text.
import { types } from "node:util";

import { addon } from "./addon.js";
import { TailraceError, wrongValue } from "./error.js";

/** @import { OptionRow } from "./addon.js" */

/**
 * The library would be given U+FFFD for half of a surrogate pair, and so look for another text than was meant.
 * @param {string} name
 * @param {unknown} value
 */
export function checkText(name, value) {
  if (typeof value !== "string") throw wrongValue(name, "a string", value);
  if (!value.isWellFormed()) throw wrongValue(name, "valid Unicode", value);
  return value;
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function checkDate(name, value) {
  if (!types.isDate(value) || Number.isNaN(value.getTime())) throw wrongValue(name, "a valid date", value);
  return value;
}

/** @typedef {(name: string, value: unknown) => string} SpellOne */

/** @type {SpellOne} */
function spellSwitch(name, value) {
  if (typeof value !== "boolean") throw wrongValue(name, "true or false", value);
  return String(value);
}

/** @type {SpellOne} */
function spellInteger(name, value) {
  if (typeof value !== "bigint" && !Number.isSafeInteger(value)) throw wrongValue(name, "an integer", value);
  return String(value);
}

/** @type {SpellOne} */
function spellSize(name, value) {
  return typeof value === "string" ? value : spellInteger(name, value);
}

/** @type {SpellOne} */
function spellRange(name, value) {
  if (!Array.isArray(value) || value.length !== 2) throw wrongValue(name, "[begin, end]", value);
  return Array.from(value, (end) => (end == null ? "" : spellInteger(name, end))).join(":");
}

/** @type {SpellOne} */
function spellValue(name, value) {
  if (types.isDate(value)) return checkDate(name, value).toISOString();
  return ["boolean", "number", "bigint"].includes(typeof value) ? String(value) : checkText(name, value);
}

/** @type {SpellOne} */
function spellJson(name, value) {
  if (typeof value === "string") return checkText(name, value);
  if (typeof value !== "object" || ArrayBuffer.isView(value)) throw wrongValue(name, "an object or JSON text", value);
  try {
    return JSON.stringify(value);
  } catch (cause) {
    throw new TailraceError("invalid_argument", `${name} is not JSON: ${cause}`, { cause });
  }
}

/**
 * Gives pairs of what follows the option's name, which is ".COLUMN" or nothing, and a value.
 * @typedef {(name: string, value: unknown) => [string, string][]} Spell
 */

/** @type {(spell: SpellOne) => Spell} */
const one = (spell) => (name, value) => [["", spell(name, value)]];

/** @type {(spell: SpellOne) => Spell} */
const oneOrMany = (spell) => (name, value) =>
  Array.from(Array.isArray(value) ? value : [value], (item) => ["", spell(name, item)]);

/** @type {(spell: SpellOne) => Spell} */
const byColumn = (spell) => (name, value) => {
  if (typeof value === "string") return one(spell)(name, value);
  if (!isPlainObject(value)) throw wrongValue(name, "an object with a value for each column", value);
  return Object.entries(value).map(([column, item]) => [`.${checkText(name, column)}`, spell(name, item)]);
};

/**
 * A Map or a Promise has no entries of its own, and would pass for an object that says nothing.
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isPlainObject(value) {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** For each kind of option, how it is spelt and its type in TypeScript. */
export const KINDS = {
  switch: { spell: one(spellSwitch), type: "boolean" },
  integer: { spell: one(spellInteger), type: "number | bigint" },
  integers: { spell: oneOrMany(spellInteger), type: "readonly (number | bigint)[]" },
  range: { spell: one(spellRange), type: "readonly [begin: number | bigint | null, end: number | bigint | null]" },
  size: { spell: one(spellSize), type: "number | string" },
  text: { spell: one(checkText), type: "string" },
  texts: { spell: oneOrMany(checkText), type: "string | readonly string[]" },
  json: { spell: oneOrMany(spellJson), type: "object | string | readonly (object | string)[]" },
  textByColumn: { spell: byColumn(checkText), type: "string | Record<string, string>" },
  valueByColumn: { spell: byColumn(spellValue), type: "Record<string, string | number | bigint | boolean | Date>" },
};

/** @type {OptionRow[]} */
const RUN_OPTIONS = [
  { name: "threads", group: "run", kind: "integer", help: "How many threads work at once; by default, one per core" },
  { name: "memory_limit", group: "run", kind: "size", help: "Bounds the bytes of work in flight, such as 256MiB" },
];

// These need an Arrow schema, or a folder to write to.
const LEFT_OUT = new Set(["schema", "partition_by", "mode", "file_rows", "file_bytes"]);

/** @param {OptionRow} row */
function nameInNode({ name }) {
  return name === "format" ? "inputFormat" : name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}

export const OPTIONS = new Map(
  [...addon.options, ...RUN_OPTIONS].filter((row) => !LEFT_OUT.has(row.name)).map((row) => [nameInNode(row), row]),
);
