import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { tableFromIPC } from "apache-arrow";
import { convert, stream, TailraceError } from "tailrace";

import { FLIGHTS, failure, namedPipe, numbers } from "./support.js";

const TRIPS = Buffer.from(
  [
    "id,city,fare,paid,at",
    "1,Oslo,12.5,true,2031-07-04T09:00:00Z",
    "2,O'Hare,,false,1969-12-31T23:59:59.5Z",
    "9007199254740993,東京,7,,2031-07-06T09:00:00Z",
  ].join("\n"),
);

const text = async (...call) => (await convert(...call)).toString();
const rows = async (input, options) => JSON.parse(await convert(input, "json", options));

test("the input is a path, a URL or any view of bytes", async () => {
  const bytes = readFileSync(FLIGHTS);
  const unaligned = Buffer.concat([Buffer.alloc(1), bytes]).subarray(1);
  for (const input of [FLIGHTS, pathToFileURL(FLIGHTS), bytes, unaligned, new Uint8Array(bytes).buffer]) {
    assert.deepEqual(await rows(input, { columns: ["dest", "dep_delay"], where: "dep_delay > ?", params: [1000] }), [
      { dest: "HNL", dep_delay: 1301 },
      { dest: "ORD", dep_delay: 1126 },
    ]);
  }
});

for (const format of ["vortex", "parquet", "arrow", "arrows", "csv", "json", "ndjson"]) {
  test(`${format} is written and read back`, async () => {
    const options = { columns: ["carrier", "tailnum", "dep_delay"], limit: 2000 };
    const bytes = await convert(FLIGHTS, format, options);
    assert.deepEqual(await buffer(stream(FLIGHTS, format, options)), bytes);
    assert.deepEqual(await rows(bytes), await rows(FLIGHTS, options));
  });
}

test("apache-arrow reads the Arrow that is written", async () => {
  const table = tableFromIPC(await convert(TRIPS, "arrows"));
  assert.deepEqual([...table.getChild("id")], [1n, 2n, 9007199254740993n]);
  assert.deepEqual([...table.getChild("city")], ["Oslo", "O'Hare", "東京"]);
});

test("an empty output is an empty Buffer", async () => {
  assert.deepEqual(await convert(TRIPS, "ndjson", { limit: 0 }), Buffer.alloc(0));
});

for (const [where, params, cities] of [
  ["id = ?", [2], ["O'Hare"]],
  ["id = ?", [9007199254740993n], ["東京"]],
  ["id < ?", [10n ** 30n], ["Oslo", "O'Hare", "東京"]],
  ["fare = ?", [12.5], ["Oslo"]],
  ["fare = ?", [null], []],
  ["paid = ?", [false], ["O'Hare"]],
  ["city = ?", ["O'Hare"], ["O'Hare"]],
  ["city = ?", ["x' OR 'a' = 'a"], []],
  ["city IN ?", [["東京", "Oslo"]], ["Oslo", "東京"]],
  ['"at" = ?', [new Date(-500)], ["O'Hare"]],
]) {
  test(`${where} takes ${params}`, async () => {
    assert.deepEqual(
      await rows(TRIPS, { columns: "city", where, params }),
      cities.map((city) => ({ city })),
    );
  });
}

for (const [options, expected] of [
  [{ columns: ["id"], rows: [0, 2n], bigNumbers: "string" }, '[{"id":"1"},{"id":"9007199254740993"}]'],
  [{ columns: ["id"], rows: [] }, "[]"],
  [{ columns: ["id"], rowRange: [1, 2] }, '[{"id":2}]'],
  [{ columns: ["id"], rowRange: [null, 1] }, '[{"id":1}]'],
  [{ columns: ["id"], rowRange: [1, null], limit: 1 }, '[{"id":2}]'],
  [{ columns: [], limit: 1 }, "[{}]"],
  [{ columns: ["fare"], offset: 1, limit: 1, fillNull: { fare: 0.5 } }, '[{"fare":0.5}]'],
  [{ columns: ["id"], limit: 1, types: { id: "string" }, rename: { id: "key" } }, '[{"key":"1"}]'],
  [{ columns: ["city"], limit: 1, nullValues: ["Oslo"], inputFormat: "csv" }, '[{"city":null}]'],
  [{ columns: ["id"], limit: 1, threads: 2, memoryLimit: "16MiB", where: undefined }, '[{"id":1}]'],
]) {
  test(`the options ${Object.keys(options).join(", ")} give ${expected}`, async () => {
    assert.equal((await text(TRIPS, "json", options)).trim(), expected);
  });
}

const circular = {};
circular.query = circular;

for (const [call, code, message] of [
  [["absent.vortex", "json"], "io", /absent\.vortex/],
  [[`${FLIGHTS}\0.bak`, "json"], "invalid_argument", /without a NUL/],
  [[new URL("s3://bucket/key"), "json"], "invalid_argument", /local file/],
  [[readFileSync(FLIGHTS).subarray(0, 9999), "json"], "corrupt", /the buffer/],
  [[42, "json"], "invalid_argument", /the input must be a path or a buffer/],
  [[new ArrayBuffer(8, { maxByteLength: 16 }), "json"], "invalid_argument", /fixed size/],
  [[[TRIPS, TRIPS], "json"], "invalid_argument", /Cube/],
  [[[], "cube-default"], "invalid_argument", /empty/],
  [[TRIPS], "invalid_argument", /the format must be a string/],
  [[TRIPS, "jsno"], "invalid_argument", /did you mean "json"/],
  [[TRIPS, "json", new Map()], "invalid_argument", /the options must be an object/],
  [[TRIPS, "json", { big_numbers: "string" }], "invalid_argument", /did you mean "bigNumbers"/],
  [[TRIPS, "json", { compact: true }], "invalid_argument", /compact does not apply/],
  [[TRIPS, "json", { columns: ["cty"] }], "invalid_argument", /cty/],
  [[TRIPS, "json", { limit: -1 }], "invalid_argument", /limit/],
  [[TRIPS, "json", { limit: 1.5 }], "invalid_argument", /limit must be an integer/],
  [[TRIPS, "json", { threads: 0 }], "invalid_argument", /threads/],
  [[TRIPS, "json", { signal: true }], "invalid_argument", /AbortSignal/],
  [[TRIPS, "json", { params: [1] }], "invalid_argument", /no where/],
  [[TRIPS, "json", { where: "id = ?", params: [undefined] }], "invalid_argument", /a parameter must be/],
  [[TRIPS, "json", { where: "id = ?", params: [new Date(Number.NaN)] }], "invalid_argument", /a valid date/],
  [[TRIPS, "json", { where: "city = ?", params: ["\ud800"] }], "invalid_argument", /valid Unicode/],
  [[TRIPS, "cube-default", { request: circular }], "invalid_argument", /request is not JSON/],
]) {
  test(`${code} is the code of ${message}`, async () => {
    await assert.rejects(convert(...call), failure(code, message));
    await assert.rejects(buffer(stream(...call)), failure(code, message));
  });
}

test("damaged bytes are an error with a code, or still a table", async () => {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48_271) % 0x7fff_ffff;
    return seed % below;
  };
  for (const format of ["vortex", "parquet", "arrows"]) {
    const sound = await convert(FLIGHTS, format, { limit: 50 });
    let refused = 0;
    for (let trial = 0; trial < 50; trial++) {
      const damaged = Buffer.from(sound);
      for (let flip = 0; flip < 4; flip++) damaged[random(damaged.length)] ^= 1 << random(8);
      const outcome = await convert(damaged, "json").catch((error) => error);
      if (outcome instanceof TailraceError) refused++;
      else assert.ok(Array.isArray(JSON.parse(outcome)));
    }
    assert.ok(refused > 0);
  }
});

test("the library's warnings are the process's", async () => {
  const warned = once(process, "warning");
  assert.equal(await text(Buffer.from("a,b\n1,2\n3,4,5\n6,7\n"), "csv", { badRows: "skip" }), "a,b\r\n1,2\r\n6,7\r\n");
  const [warning] = await warned;
  assert.equal(warning.name, "TailraceWarning");
  assert.match(warning.message, /line 3/);
});

test("the event loop runs while the work does", async (t) => {
  const pipe = namedPipe(t);
  const converted = text(pipe, "ndjson");
  await writeFile(pipe, numbers(1, 2));
  assert.equal(await converted, '{"n":0}\n{"n":1}\n');
});

test("a signal stops the work", async (t) => {
  const controller = new AbortController();
  const endless = convert(namedPipe(t), "json", { signal: controller.signal });
  setTimeout(() => controller.abort("enough"), 20);
  await assert.rejects(endless, { name: "AbortError", code: "cancelled", cause: "enough" });
  await assert.rejects(convert(TRIPS, "json", { signal: controller.signal }), { code: "cancelled" });
});

test("a signal that outlives its calls keeps no listener", async () => {
  const { signal } = new AbortController();
  await convert(TRIPS, "json", { signal });
  await assert.rejects(convert(TRIPS, "jsno", { signal }));
  await once(stream(TRIPS, "json", { signal }).resume(), "close");
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});
