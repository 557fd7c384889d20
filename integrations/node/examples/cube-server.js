// Answers Cube's /v1/load with the rows of the demo's flights, in whichever format the client asks for.
//
// Run it, and point @cubejs-client/core at the address that it prints. A real service would get the result, its request
// and its annotation from its query planner. This one only picks columns and a limit, and groups nothing.
import { createServer } from "node:http";

import { convert } from "tailrace";

const FLIGHTS = new URL("../../../demo/flights.vortex", import.meta.url);

const COLUMN_OF_MEMBER = new Map([
  ["Flights.carrier", "carrier"],
  ["Flights.destination", "dest"],
  ["Flights.delay", "dep_delay"],
  ["Flights.departure.hour", "time_hour"],
]);
const ANNOTATION = {
  measures: { "Flights.delay": { type: "number" } },
  dimensions: { "Flights.carrier": { type: "string" }, "Flights.destination": { type: "string" } },
  timeDimensions: { "Flights.departure.hour": { type: "time" }, "Flights.departure": { type: "time" } },
};

function columnOf(member) {
  if (!COLUMN_OF_MEMBER.has(member)) throw new Error(`there is no member ${member}`);
  return COLUMN_OF_MEMBER.get(member);
}

function load(query, signal) {
  const { dimensions = [], timeDimensions = [], measures = [], responseFormat = "default" } = query;
  if (query.filters || query.order) throw new Error("this server neither filters nor sorts");
  const times = timeDimensions.map((time) => `${time.dimension}.${time.granularity}`);
  const members = [...dimensions, ...times, ...measures];
  const request = {
    aliasToMemberNameMap: Object.fromEntries(members.map((member) => [columnOf(member), member])),
    annotation: Object.assign({}, ...Object.values(ANNOTATION)),
    query,
  };
  // The client reads the multi form, and learns the format from the query that is echoed to it.
  return convert([FLIGHTS], `cube-${responseFormat}`, {
    columns: members.map(columnOf),
    limit: query.limit,
    request: [request],
    envelope: { results: [{ query, annotation: ANNOTATION, slowQuery: false }] },
    signal,
  });
}

const server = createServer(async (request, response) => {
  const clientGone = new AbortController();
  response.on("close", () => clientGone.abort());
  response.setHeader("Content-Type", "application/json");
  try {
    const query = JSON.parse(new URL(request.url, "http://localhost").searchParams.get("query"));
    response.end(await load(query, clientGone.signal));
  } catch (error) {
    response.writeHead(400).end(JSON.stringify({ error: error.message }));
  }
});

server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/cubejs-api/v1`));
