// Cube's own client loads each format from the example server, on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import cube from "@cubejs-client/core";

const script = fileURLToPath(new URL("../../examples/cube_server.py", import.meta.url));
const server = spawn("python", [script], { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
const [address] = await once(server.stdout, "data", { signal: AbortSignal.timeout(60_000) });
const apiUrl = address.toString().trim();

const query = {
  dimensions: ["Trips.city"],
  measures: ["Trips.count", "Trips.fare"],
  timeDimensions: [{ dimension: "Trips.at", granularity: "day" }],
};
const rows = [
  ["Oslo", "2031-07-04T00:00:00.000", "3", "12.5"],
  ['The "Big" Apple', "2031-07-05T00:00:00.000", "9007199254740993", "7"],
  ["東京", "2031-07-06T00:00:00.000", null, "-0.04"],
].map(([city, day, count, fare]) => ({
  "Trips.city": city,
  "Trips.at.day": day,
  "Trips.at": day,
  "Trips.count": count,
  "Trips.fare": fare,
}));

for (const format of ["default", "compact", "columnar"]) {
  test(`the ${format} format gives the rows`, async () => {
    const result = await cube("token", { apiUrl }).load(query, {}, undefined, format);
    assert.equal(result.query().responseFormat ?? "default", format);
    assert.deepEqual(result.rawData(), rows);
    assert.deepEqual(result.tablePivot().map((row) => row["Trips.fare"]), ["12.5", "7", "-0.04"]);
  });
}

test("a bad request reaches the client as an error", async () => {
  await assert.rejects(cube("token", { apiUrl }).load({ ...query, limit: -1 }), /request\.query\.limit/);
});
