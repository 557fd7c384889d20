"""NDJSON and CSV of shapes that the yardstick lacks, beside Polars and arro3: CPU milliseconds on one thread."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

os.environ["POLARS_MAX_THREADS"] = "1"

import arro3.io
import numpy as np
import polars as pl
import pyarrow as pa

import tailrace

ROWS = 200_000
rng = np.random.default_rng(0)


def phrases(words: str, rows: int = ROWS) -> pa.Array:
    vocabulary = words.split(" ")
    return pa.array([" ".join(rng.choice(vocabulary, 1 + n % 12)) for n in range(5000)]).take(
        rng.integers(5000, size=rows)
    )


def logs() -> pa.Array:
    ends = np.append(0, rng.poisson(3, ROWS).cumsum()).astype(np.int32)
    count = int(ends[-1])
    fields = [rng.integers(10**6, size=count), rng.integers(10**4, size=count) / 100, phrases("get put", count)]
    events = pa.StructArray.from_arrays(fields, ["id", "seconds", "verbs"])
    return pa.ListArray.from_arrays(ends, events, mask=pa.array(rng.random(ROWS) < 0.05))


SHAPES: dict[str, Callable[[], object]] = {
    "other scripts": lambda: phrases("водяная мельница 水車小屋 طاحونة νερόμυλος पनचक्की 🌊"),
    "escapes": lambda: phrases('plain words, and "quoted" C:\\paths on\nlines of their own'),
    "nullable views": lambda: (
        phrases("plain words").take(pa.array(range(ROWS), mask=rng.random(ROWS) < 0.2)).cast(pa.string_view())
    ),
    "full doubles": lambda: rng.normal(size=ROWS),
    "floats": lambda: rng.normal(size=ROWS).astype(np.float32),
    "64-bit hashes": lambda: rng.integers(-(2**63), 2**63, size=ROWS),
    "timestamps": lambda: pa.array(rng.integers(2**51, size=ROWS), pa.timestamp("us")),
    "nested logs": logs,
}


def milliseconds(run: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        run()
        return (time.process_time() - start) * 1000

    return statistics.median(once() for _ in range(3))


def report(name: str, table: pa.Table) -> None:
    frame, out = pl.DataFrame(table), os.devnull
    peers: dict[str, list[Callable[[], object]]] = {
        "ndjson": [lambda: frame.write_ndjson(out), lambda: arro3.io.write_ndjson(table, out, explicit_nulls=True)],
        "csv": [lambda: frame.write_csv(out), lambda: arro3.io.write_csv(table, out)],
    }
    if pa.types.is_nested(table.schema[0].type):
        del peers["csv"]  # Neither peer can.
    for format, (polars, arro) in peers.items():
        ours = milliseconds(partial(tailrace.write, table, out, format=format, threads=1))
        theirs = milliseconds(polars), milliseconds(arro)
        print(f"{name:16}{format:8}{ours:9.1f}{theirs[0]:9.1f}{theirs[1]:9.1f}{ours / min(theirs):7.2f}")


if __name__ == "__main__":
    print("shape           format   tailrace   polars    arro3  ratio")
    for shape in sys.argv[1:] or SHAPES:
        report(shape, pa.table({f"column{j}": SHAPES[shape]() for j in range(3)}))
