import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createGzip } from "node:zlib";

import { convert, stream } from "tailrace";

import { FLIGHTS, failure, namedPipe, numbers } from "./support.js";

const ROWS = 4_000_000;
const LARGE = numbers(40, ROWS / 40);

/** Gives the address of a server on loopback. */
async function serve(t, respond) {
  const server = createServer((_, response) => respond(response)).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

test("rows are read in place, and only when the consumer is ready for them", async () => {
  const input = Buffer.from(LARGE);
  const output = stream(input, "csv", { threads: 1 });
  await once(output, "readable");
  await sleep(100);
  assert.ok(output.readableLength <= output.readableHighWaterMark + 2 ** 20);

  input.writeInt32LE(-7, input.lastIndexOf(new Uint8Array(Int32Array.of(ROWS - 1).buffer)));
  assert.equal((await buffer(output)).subarray(-13).toString(), `${ROWS - 2}\r\n-7\r\n`);
});

test("a response gets all the bytes", async (t) => {
  const address = await serve(t, (response) => stream(FLIGHTS, "ndjson").pipe(response));
  assert.ok(Buffer.from(await (await fetch(address)).arrayBuffer()).equals(await convert(FLIGHTS, "ndjson")));
});

test("a client that goes away stops the work", async (t) => {
  const output = stream(LARGE, "ndjson");
  const [response] = await once(get(await serve(t, (response) => output.pipe(response))), "response");
  response.destroy();
  await once(output, "close");
  assert.equal(output.readableEnded, false);
});

test("a destination that has closed already stops the work", async (t) => {
  const destination = new PassThrough();
  await once(destination.destroy(), "close");
  const endless = stream(namedPipe(t), "json");
  endless.pipe(destination);
  await once(endless, "close");
});

test("the work goes on for a destination that remains", async () => {
  const output = stream(FLIGHTS, "csv");
  const [gone, remaining] = [output.pipe(new PassThrough()), output.pipe(new PassThrough())];
  gone.destroy();
  assert.ok((await buffer(remaining)).equals(await convert(FLIGHTS, "csv")));
});

test("destroying the stream stops work that is in hand", async (t) => {
  const endless = stream(namedPipe(t), "json").resume();
  await sleep(20);
  await once(endless.destroy(), "close");
});

test("a signal stops a stream that nobody is reading", async () => {
  const controller = new AbortController();
  const output = stream(LARGE, "ndjson", { signal: controller.signal });
  await once(output, "readable");
  controller.abort();
  await assert.rejects(once(output, "close"), failure("cancelled", /cancelled/));
});

for (const [when, call, message] of [
  ["in the arguments", [FLIGHTS, "json", { limt: 1 }], /limt/],
  ["in the work", ["absent.vortex", "json"], /absent/],
]) {
  test(`a failure ${when} cuts the response of a bare pipe, and the process goes on`, async (t) => {
    const warned = once(process, "warning");
    await assert.rejects(fetch(await serve(t, (response) => stream(...call).pipe(response))), /fetch failed/);
    assert.match((await warned)[0].message, message);
  });

  test(`a listener for a failure ${when} can still choose the status`, async (t) => {
    const address = await serve(t, (response) => {
      const output = stream(...call).on("error", (error) => response.writeHead(400).end(error.message));
      output.pipe(response);
    });
    const response = await fetch(address);
    assert.equal(response.status, 400);
    assert.match(await response.text(), message);
  });
}

/** The guide's way to compress a response. */
async function respondWithGzip(rows, response) {
  try {
    await once(rows, "readable");
    await pipeline(rows, createGzip(), response.setHeader("Content-Encoding", "gzip"));
  } catch (error) {
    rows.destroy();
    if (!response.headersSent) response.writeHead(error.code === "invalid_argument" ? 400 : 500).end();
  }
}

test("a compressed response has all the rows, or the status of its failure", async (t) => {
  const ask = async (...call) => fetch(await serve(t, (response) => respondWithGzip(stream(...call), response)));
  for (const options of [{ columns: ["dest"] }, { limit: 0 }]) {
    assert.equal(await (await ask(FLIGHTS, "ndjson", options)).text(), `${await convert(FLIGHTS, "ndjson", options)}`);
  }
  assert.equal((await ask(FLIGHTS, "ndjson", { columns: ["absent"] })).status, 400);
  assert.equal((await ask("absent.vortex", "ndjson")).status, 500);
});

test("a client that leaves a compressed response stops the work", async (t) => {
  const output = stream(LARGE, "ndjson");
  const [response] = await once(get(await serve(t, (response) => respondWithGzip(output, response))), "response");
  response.destroy();
  await new Promise((resolve) => output.on("close", resolve));
  assert.equal(output.readableEnded, false);
});

test("streams that wait for their consumers hold none of libuv's four threads", async () => {
  const waiting = Array.from({ length: 8 }, () => stream(FLIGHTS, "ndjson"));
  await Promise.all(waiting.map((output) => once(output, "readable")));
  assert.equal(`${await convert(FLIGHTS, "ndjson", { columns: ["day"], limit: 1 })}`, '{"day":1}\n');
  for (const output of waiting) output.destroy();
});
