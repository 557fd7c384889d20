import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { Table, tableFromArrays, tableToIPC } from "apache-arrow";
import { TailraceError } from "tailrace";

export const FLIGHTS = fileURLToPath(new URL("../../../demo/flights.vortex", import.meta.url));

/** An Arrow IPC stream of the numbers from 0 up, as the column n. */
export function numbers(batches, rowsInEach) {
  const batch = (index) => tableFromArrays({ n: new Int32Array(rowsInEach).map((_, row) => index * rowsInEach + row) });
  return tableToIPC(new Table(Array.from({ length: batches }, (_, index) => batch(index).batches[0])), "stream");
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "tailrace-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Work that reads a named pipe lasts until something is written to it, or until the work is stopped. */
export function namedPipe(t) {
  const path = join(temporaryFolder(t), "pipe");
  execFileSync("mkfifo", [path]);
  return path;
}

/** For assert.rejects(). */
export function failure(code, message) {
  return (error) => {
    assert.ok(error instanceof TailraceError, error);
    assert.equal(error.code, code);
    assert.match(error.message, message);
    return true;
  };
}
