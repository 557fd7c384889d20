"""The two ends of writing text: the time of a tiny response, and the memory of an endless one."""

import io
import json
import os
import re
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"

import polars as pl
import pyarrow as pa

import tailrace

FORMATS = ["cube-compact", "cube-columnar", "cube-default", "ndjson"]


def sales(rows: int) -> pa.Table:
    """Cube's fixture of 16 columns."""
    dimensions = {f"sales__dim{j}": [f"dim_{j}_{i % 1000}" for i in range(rows)] for j in range(9)}
    return pa.table(dimensions | {f"sales__measure{j}": [i * (j + 1) / 2 for i in range(rows)] for j in range(7)})


def options_for(format: str, table: pa.Table) -> dict[str, Any]:
    members = {alias: alias.replace("sales__", "Sales.") for alias in table.column_names}
    annotation = {name: {"type": "string" if "dim" in name else "number"} for name in members.values()}
    request = {"aliasToMemberNameMap": members, "annotation": annotation, "query": {}}
    return {"request": json.dumps(request)} if format.startswith("cube") else {}


def microseconds(run: Callable[[], object]) -> float:
    return min(timeit.repeat(run, timer=time.process_time, number=100, repeat=15)) / 100 * 1e6


def time_tiny_response() -> None:
    table, stream = sales(10), io.BytesIO()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    ipc, frame = stream.getvalue(), pl.DataFrame(table)

    def respond(format: str) -> Callable[[], bytes]:
        options = options_for(format, table)
        return lambda: tailrace.dumps(tailrace.open(ipc), format, threads=1, **options)

    runs: dict[str, Callable[[], object]] = {f"tailrace {format}, from IPC": respond(format) for format in FORMATS}
    runs["polars ndjson, from IPC"] = lambda: pl.read_ipc_stream(ipc).write_ndjson()
    runs["polars ndjson, from its own frame"] = lambda: frame.write_ndjson()
    print("CPU time for 10 rows of 16 columns")
    for name, run in runs.items():
        print(f"  {name:36}{microseconds(run):8.1f} µs")


def print_memory_growth(format: str, batches: int) -> None:
    def mebibytes(key: str) -> float:
        return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

    table = pa.concat_tables([sales(100_000)] * batches)
    Path("/proc/self/clear_refs").write_text("5")  # Restarts the high-water mark.
    before = mebibytes("VmRSS")
    summary = tailrace.write(table, os.devnull, format=format, **options_for(format, table))
    print(f"  {format:14}{summary.rows:12,} rows{summary.bytes:16,} bytes{mebibytes('VmHWM') - before:8.1f} MiB")


if __name__ == "__main__" and len(sys.argv) == 3:
    print_memory_growth(sys.argv[1], int(sys.argv[2]))
elif __name__ == "__main__":
    time_tiny_response()
    print("Peak memory above the input, in a fresh process", flush=True)
    for name in FORMATS:
        for length in ("1", "100"):
            subprocess.run([sys.executable, __file__, name, length], check=True)
