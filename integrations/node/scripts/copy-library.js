// Copies the library's sources into the package while it is packed, or with --remove takes them out again.
import { cpSync, rmSync } from "node:fs";

const PARTS = ["CMakeLists.txt", "LICENSE", "cmake", "deps.txt", "include", "requirements/build.txt", "src"];
const checkout = new URL("../../../", import.meta.url);
const library = new URL("../library/", import.meta.url);

rmSync(library, { recursive: true, force: true });
if (!process.argv.includes("--remove")) {
  for (const part of PARTS) cpSync(new URL(part, checkout), new URL(part, library), { recursive: true });
}
