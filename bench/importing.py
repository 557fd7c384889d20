"""Times CSV, NDJSON and Parquet to Vortex beside pyarrow feeding vortex-data, and both at ten times the input.

    python bench/importing.py [--rows N] [--threads N] [FORMAT...]

Each run is a fresh process, confined to that many cores. Imports are off the clock, and out of the peak memory.
"""

import argparse
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as pcsv
import pyarrow.json as pjson
import pyarrow.parquet as pq

import tailrace
import vortex

FORMATS = ("csv", "ndjson", "parquet")
REPEATS = 3


def make_orders(rows: int) -> pa.RecordBatch:
    rng = np.random.default_rng(0)
    words = np.array(["late", "gift", "fragile", "return", "express", "bulk", "paid, twice", "call first", "door"])
    return pa.record_batch(
        {
            "id": np.arange(rows),
            "customer": rng.integers(0, 1_000_000, rows),
            "units": pa.array(rng.integers(1, 50, rows), mask=rng.random(rows) < 0.05),
            "price": rng.integers(100, 1_000_000, rows) / 100,
            "day": pa.array(rng.integers(18_000, 20_000, rows, np.int32), pa.date32()),
            "placed": pa.array(rng.integers(1_600_000_000, 1_700_000_000, rows), pa.timestamp("s")),
            "paid": rng.random(rows) < 0.8,
            "city": rng.choice(["Oslo", "Bern", "Lisbon", "Tallinn", "Kraków"], rows),
            "note": [" ".join(note) for note in rng.choice(words, (rows, 5)).tolist()],
        }
    )


def write_input(path: Path, batches: list[pa.RecordBatch]) -> None:
    table = pa.Table.from_batches(batches)
    if path.suffix == ".csv":
        pcsv.write_csv(table, path)
    elif path.suffix == ".parquet":
        pq.write_table(table, path, row_group_size=128 * 1024)
    else:
        tailrace.write(table, path)


def with_tailrace(source: Path, destination: Path, threads: int) -> None:
    tailrace.write(tailrace.open(source), destination, threads=threads)


def with_peers(source: Path, destination: Path, threads: int) -> None:
    pa.set_cpu_count(threads)
    if source.suffix == ".parquet":
        file = pq.ParquetFile(source)
        batches = pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
    else:
        batches = pcsv.open_csv(source) if source.suffix == ".csv" else pjson.open_json(source)
    vortex.io.write(batches, str(destination))


def memory_mib(kind: str) -> float:
    found = re.search(rf"{kind}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def run(convert: Callable[[Path, Path, int], None], source: Path, threads: int) -> tuple[float, float]:
    """The seconds that a conversion takes, and how far it raises the process's memory."""
    before, start = memory_mib("VmRSS"), time.perf_counter()
    convert(source, source.with_suffix(".vortex"), threads)
    return time.perf_counter() - start, memory_mib("VmHWM") - before


def measure(convert: Callable[[Path, Path, int], None], source: Path, threads: int, rows: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        results = [fresh.submit(run, convert, source, threads).result() for _ in range(REPEATS)]
    assert tailrace.open(source.with_suffix(".vortex")).num_rows == rows
    return min(seconds for seconds, _ in results), min(peak for _, peak in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("formats", nargs="*", default=FORMATS)
    parser.add_argument("--rows", type=int, default=500_000, help="of the smaller input")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])
    batch = make_orders(args.rows)

    print("format       rows   MB | tailrace s  MiB |    peers s  MiB | time ratio")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.formats:
            for copies in (1, 10):
                source, rows = Path(folder, f"orders.{name}"), copies * args.rows
                write_input(source, [batch] * copies)
                ours, our_peak = measure(with_tailrace, source, args.threads, rows)
                theirs, their_peak = measure(with_peers, source, args.threads, rows)
                print(
                    f"{name:7} {rows:9} {source.stat().st_size / 1e6:4.0f} | {ours:10.3f} {our_peak:4.0f} |"
                    f" {theirs:10.3f} {their_peak:4.0f} | {ours / theirs:10.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
