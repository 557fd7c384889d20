// Bytes that Cube itself wrote, and Cube's own client against the example server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";

import cube from "@cubejs-client/core";
import { convert, stream, TailraceError } from "tailrace";

const SHAPES = ["default", "compact", "columnar"];
// CUBE_VECTORS may name a larger set in the same layout.
const VECTORS =
  process.env.CUBE_VECTORS || fileURLToPath(new URL("../../../tests/python/cube_vectors", import.meta.url));

describe("the vectors", () => {
  const names = readdirSync(VECTORS).filter((name) => existsSync(join(VECTORS, name, "input.arrows")));
  assert.ok(names.length > 0);

  for (const name of names) {
    const has = (file) => existsSync(join(VECTORS, name, file));
    const read = (file) => readFileSync(join(VECTORS, name, file));
    const call = (shape) => [read("input.arrows"), `cube-${shape}`, { request: JSON.parse(read("request.json")) }];

    for (const shape of SHAPES.filter((shape) => has(`${shape}.json`))) {
      test(`${name} gives Cube's bytes in the ${shape} format`, async () => {
        assert.deepEqual(await convert(...call(shape)), read(`${shape}.json`));
        assert.deepEqual(await buffer(stream(...call(shape))), read(`${shape}.json`));
      });
    }

    for (const shape of has("error.txt") ? SHAPES : []) {
      test(`${name} gives Cube's error in the ${shape} format`, async () => {
        const message = read("error.txt").toString().trim();
        // The words for damaged Arrow are those of Cube's parser.
        const expected = message.startsWith("Arrow parsing error") ? { code: "corrupt" } : { message };
        await assert.rejects(convert(...call(shape)), TailraceError);
        await assert.rejects(convert(...call(shape)), expected);
      });
    }
  }
});

test("a list gives the multi form", async () => {
  const query = { measures: ["T.n"] };
  const request = { aliasToMemberNameMap: { n: "T.n" }, annotation: { "T.n": { type: "number" } }, query };
  const result = { query, annotation: {}, slowQuery: false };
  const inputs = [Buffer.from('{"n":1}'), Buffer.from('{"n":2.5}')];
  const body = await convert(inputs, "cube-default", {
    request: [request, request],
    envelope: { results: [result, result] },
  });
  assert.deepEqual(
    JSON.parse(body).results.map(({ data }) => data),
    [[{ "T.n": "1" }], [{ "T.n": "2.5" }]],
  );
});

describe("Cube's client", () => {
  let server;
  let client;
  before(async () => {
    const script = fileURLToPath(new URL("../examples/cube-server.js", import.meta.url));
    server = spawn(process.execPath, [script], { stdio: ["ignore", "pipe", "inherit"] });
    const [address] = await once(server.stdout, "data", { signal: AbortSignal.timeout(60_000) });
    client = cube("token", { apiUrl: address.toString().trim() });
  });
  after(() => server.kill());

  const query = {
    dimensions: ["Flights.carrier", "Flights.destination"],
    measures: ["Flights.delay"],
    timeDimensions: [{ dimension: "Flights.departure", granularity: "hour" }],
    limit: 4,
  };
  const rows = [
    ["UA", "IAH", "2"],
    ["UA", "IAH", "4"],
    ["AA", "MIA", "2"],
    ["B6", "BQN", "-1"],
  ].map(([carrier, destination, delay]) => ({
    "Flights.carrier": carrier,
    "Flights.destination": destination,
    "Flights.departure.hour": "2013-01-01T10:00:00.000",
    "Flights.departure": "2013-01-01T10:00:00.000",
    "Flights.delay": delay,
  }));

  for (const shape of SHAPES) {
    test(`loads the ${shape} format`, async () => {
      const result = await client.load(query, {}, undefined, shape);
      assert.equal(result.query().responseFormat ?? "default", shape);
      assert.deepEqual(result.rawData(), rows);
    });
  }

  test("is told of a bad request", async () => {
    await assert.rejects(client.load({ ...query, limit: 2 ** 32 }), /request\.query\.limit/);
  });
});
