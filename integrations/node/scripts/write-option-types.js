// Declares the library's options for TypeScript, from the table in the addon that was just built.
import { writeFileSync } from "node:fs";

import { KINDS, OPTIONS } from "../lib/options.js";

function declare([name, { kind, help, choices }]) {
  const type = choices ? `"${choices.replaceAll(", ", '" | "')}"` : KINDS[kind].type;
  return `  /** ${help}. */\n  ${name}?: ${type} | undefined;\n`;
}

const members = Array.from(OPTIONS, declare).join("");
writeFileSync(new URL("../native/options.d.ts", import.meta.url), `export interface LibraryOptions {\n${members}}\n`);
