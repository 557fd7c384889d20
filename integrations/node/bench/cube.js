// Cube's benchmark table, from Arrow IPC to the response's bytes, beside apache-arrow with JSON.stringify.
import assert from "node:assert/strict";

import { Float64, Table, tableFromIPC, tableToIPC, Utf8, vectorFromArray } from "apache-arrow";
import { convert } from "tailrace";

const ROWS = 100_000;
const DIMENSIONS = 9;
const MEASURES = 7;
const RUNS = Number(process.argv[2] ?? 11);

const ENVELOPE = {
  query: { timezone: "UTC", queryType: "regularQuery" },
  requestId: "bench",
  annotation: {},
  dataSource: "default",
  dbType: "postgres",
  external: false,
  slowQuery: false,
};

function makeFixture() {
  const columns = {};
  const request = { aliasToMemberNameMap: {}, annotation: {}, query: ENVELOPE.query };
  const add = (name, type, arrowType, valueAt) => {
    const values = Array.from({ length: ROWS }, (_, row) => valueAt(row));
    columns[`sales__${name}`] = vectorFromArray(values, arrowType);
    request.aliasToMemberNameMap[`sales__${name}`] = `Sales.${name}`;
    request.annotation[`Sales.${name}`] = { type };
  };
  for (let j = 0; j < DIMENSIONS; j++) add(`dim${j}`, "string", new Utf8(), (row) => `dim_${j}_${row % 1000}`);
  for (let j = 0; j < MEASURES; j++) add(`measure${j}`, "number", new Float64(), (row) => (row * (j + 1)) / 2);
  return { ipc: tableToIPC(new Table(columns), "stream"), request };
}

/** It goes by column, which is apache-arrow's quickest way, and leaves out Cube's rules for nulls and exponents. */
function withApacheArrow(ipc, shape, request) {
  const table = tableFromIPC(ipc);
  const members = table.schema.fields.map((field) => request.aliasToMemberNameMap[field.name]);
  const columns = members.map((_, index) => Array.from(table.getChildAt(index).toArray(), String));
  const eachRow = (makeRow) => Array.from({ length: table.numRows }, (_, row) => makeRow(row));
  const asObject = (row) => {
    const object = {};
    for (let index = 0; index < members.length; index++) object[members[index]] = columns[index][row];
    return object;
  };
  const shapes = {
    default: () => eachRow(asObject),
    compact: () => ({ members, dataset: eachRow((row) => columns.map((column) => column[row])) }),
    columnar: () => ({ members, columns }),
  };
  return Buffer.from(JSON.stringify({ ...ENVELOPE, data: shapes[shape]() }));
}

/** The median of RUNS in milliseconds, after a first run that gives the bytes. */
async function measure(work) {
  const bytes = await work();
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return { bytes, ms: times.sort((a, b) => a - b)[RUNS >> 1] };
}

const { ipc, request } = makeFixture();
const results = {};
for (const shape of ["compact", "columnar", "default"]) {
  const ours = await measure(() => convert(ipc, `cube-${shape}`, { request, envelope: ENVELOPE, threads: 1 }));
  const peer = await measure(() => withApacheArrow(ipc, shape, request));
  assert.ok(ours.bytes.equals(peer.bytes), `the two differ in the ${shape} format`);
  results[shape] = {
    bytes: ours.bytes.length,
    "tailrace, 1 thread (ms)": Number(ours.ms.toFixed(1)),
    "apache-arrow (ms)": Number(peer.ms.toFixed(1)),
    ratio: Number((ours.ms / peer.ms).toFixed(3)),
  };
}
console.table(results);
