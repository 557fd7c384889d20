import type { Readable } from "node:stream";

import type { LibraryOptions } from "./native/options.js";

/**
 * A local file, folder or glob, or the bytes of one file. Its format is told from its content.
 * Bytes are read where they are, by other threads: do not change or transfer them until the work has ended.
 */
export type Input = string | URL | Uint8Array | ArrayBuffer;

export type CubeFormat = "cube-default" | "cube-compact" | "cube-columnar";
export type Format = CubeFormat | "json" | "ndjson" | "csv" | "arrow" | "arrows" | "parquet" | "vortex";

/** A value for a `?` of `where`. A Date is an instant, and a buffer is a binary value. */
export type Scalar = null | boolean | number | bigint | string | Date | Uint8Array;

export interface Options extends LibraryOptions {
  /** A value for each `?` of `where`, or a list for `IN ?`. They are never read as SQL. */
  params?: readonly (Scalar | readonly Scalar[])[] | undefined;
  /** Stops the work, which then fails with the code "cancelled". */
  signal?: AbortSignal | undefined;
}

export type ErrorCode = "corrupt" | "unsupported" | "invalid_argument" | "io" | "limit" | "cancelled";

/** Every failure of `convert` and `stream`. Its `name` is "AbortError" if the code is "cancelled". */
export class TailraceError extends Error {
  constructor(code: ErrorCode, message: string, options?: ErrorOptions);
  readonly code: ErrorCode;
}

/** Converts off the event loop, and gives the whole output. A list of inputs gives Cube's multi form. */
export function convert(
  input: Input | readonly Input[],
  format: Format,
  options?: Options,
): Promise<Buffer<ArrayBuffer>>;

/**
 * The bytes of `convert`, in chunks of at most 1 MiB that are made as they are read. Every failure comes as the
 * stream's error. Destroying the stream, or closing what it is piped to, stops the work.
 */
export function stream(input: Input | readonly Input[], format: Format, options?: Options): Readable;
