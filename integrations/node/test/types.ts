// What the declarations must accept and refuse. It is checked by tsc, and never run.
import type { ServerResponse } from "node:http";

import { convert, stream, TailraceError } from "tailrace";

export async function accepted(ipc: Buffer, response: ServerResponse, signal: AbortSignal): Promise<Buffer> {
  const params = [1, "a", [2n, null], new Date()];
  stream("trips.vortex", "ndjson", { columns: ["a"], where: "a = ?", params, signal }).pipe(response);
  return convert([ipc], "cube-compact", { request: [{ query: {} }], envelope: "{}", memoryLimit: "1GiB" });
}

export function isDamage(error: unknown): boolean {
  return error instanceof TailraceError && error.code === "corrupt";
}

export function refused(): void {
  // @ts-expect-error: no such format.
  convert("a", "xml");
  // @ts-expect-error: no such option.
  convert("a", "json", { colums: ["a"] });
  // @ts-expect-error: not one of the option's choices.
  convert("a", "json", { bigNumbers: "bigint" });
}
