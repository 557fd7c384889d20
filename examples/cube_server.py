"""Answers Cube's /v1/load from a table in memory, in whichever format the client asks for.

Run it, and point @cubejs-client/core at the address that it prints. A real service would get the result, its request
and its annotation from its query planner; this one has a single result, and picks its columns.
"""

import datetime as dt
import json
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

import pyarrow as pa

import tailrace

TRIPS = pa.table(
    {
        "Trips.city": ["Oslo", 'The "Big" Apple', "東京"],
        "Trips.count": [3, 2**53 + 1, None],
        "Trips.fare": [Decimal("12.50"), Decimal("7.00"), Decimal("-0.04")],
        "Trips.at.day": [dt.datetime(2031, 7, day) for day in (4, 5, 6)],
    }
)
ANNOTATION = {
    "measures": {"Trips.count": {"type": "number"}, "Trips.fare": {"type": "number"}},
    "dimensions": {"Trips.city": {"type": "string"}},
    "timeDimensions": {"Trips.at.day": {"type": "time"}, "Trips.at": {"type": "time"}},
}


def load(query: dict[str, Any]) -> bytes:
    times = [f"{time['dimension']}.{time['granularity']}" for time in query.get("timeDimensions", [])]
    members = query.get("dimensions", []) + times + query.get("measures", [])
    request = {
        "aliasToMemberNameMap": {name: name for name in members},
        "annotation": {name: entry for group in ANNOTATION.values() for name, entry in group.items()},
        "query": query,
    }
    # The client reads the multi form, and learns the format from the query that is echoed to it.
    return tailrace.dumps(
        [TRIPS.select([name for name in members if name in TRIPS.column_names])],
        "cube-" + query.get("responseFormat", "default"),
        request=[request],
        envelope={"results": [{"query": query, "annotation": ANNOTATION, "slowQuery": False}]},
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        try:
            status, body = 200, load(json.loads(parse_qs(urlsplit(self.path).query)["query"][0]))
        except (tailrace.Error, KeyError, ValueError) as error:
            status, body = 400, json.dumps({"error": str(error)}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/cubejs-api/v1", flush=True)
        server.serve_forever()
