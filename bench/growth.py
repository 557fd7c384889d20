"""Measures how time and memory grow with ten times the rows, columns, chunks, files and IN-list length.

    python bench/growth.py

Each measurement runs on one thread in a process of its own. Time is the processor's, and the least of a few runs.
Memory is the growth of the process's peak. The exit status is 1 if either grows more than twice as fast as the input.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import tailrace

FACTOR = 10
USUAL = {"rows": 500_000, "columns": 1_000, "chunks": 1_000, "files": 1_000, "IN list": 10_000}
# Peaks move by this much from run to run, so less says nothing about growth.
NOISE_MIB = 4


def numbers_and_text(rows: int) -> pa.Table:
    numbers = pa.array(np.random.default_rng(0).integers(0, 1 << 30, rows))
    return pa.table({"n": numbers, "text": pc.cast(numbers, pa.string())})


def prepare(dimension: str, size: int, folder: Path) -> None:
    """Writes the table as `table.arrows` and as `table.vortex`, or many small files in `lake`."""
    if dimension == "files":
        content = tailrace.dumps(numbers_and_text(10), "vortex")
        for i in range(size):
            partition = folder / "lake" / f"day={i // 24}" / f"hour={i % 24}"
            partition.mkdir(parents=True)
            (partition / "part.vortex").write_bytes(content)
        return
    if dimension == "columns":
        table = pa.table({f"c{i}": np.arange(100) * i for i in range(size)})
    else:
        table = numbers_and_text({"rows": size, "chunks": 100 * size, "IN list": 100_000}[dimension])
    with pa.ipc.new_stream(folder / "table.arrows", table.schema) as writer:
        writer.write_table(table, 100 if dimension == "chunks" else 65_536)
    tailrace.write(table, folder / "table.vortex")


def read(scan: tailrace.Scan) -> int:
    return sum(len(batch) for batch in scan)


def jobs(dimension: str, size: int, folder: Path) -> dict[str, Callable[[], object]]:
    def convert(source: str, output: str) -> Callable[[], object]:
        return lambda: tailrace.write(tailrace.open(folder / source), os.devnull, format=output, threads=1)

    def scan(source: str, where: str | None = None) -> Callable[[], object]:
        return lambda: read(tailrace.open(folder / source).scan(where=where, threads=1))

    if dimension == "files":
        return {
            "open": lambda: tailrace.open(folder / "lake"),
            "one day": scan("lake", "day = 7"),
            "scan": scan("lake"),
        }
    if dimension == "IN list":
        return {
            "numbers": scan("table.vortex", f"n IN ({', '.join(str(7 * i) for i in range(size))})"),
            "strings": scan("table.vortex", f"text IN ({', '.join(repr(str(7 * i)) for i in range(size))})"),
        }
    source = "table.arrows" if dimension == "chunks" else "table.vortex"
    return {
        "scan": scan(source),
        "to Vortex": convert("table.arrows", "vortex"),
        "to Parquet": convert(source, "parquet"),
        "to NDJSON": convert(source, "ndjson"),
    }


def peak_mib() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def measure(dimension: str, size: int, folder: Path, name: str) -> tuple[float, float]:
    """Milliseconds and MiB."""
    job = jobs(dimension, size, folder)[name]
    before, times = peak_mib(), []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times), peak_mib() - before


def measure_all(dimension: str, size: int) -> dict[str, tuple[float, float]]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        folder = Path(scratch)
        prepare(dimension, size, folder)
        names = jobs(dimension, size, folder)
        return {name: fresh.submit(measure, dimension, size, folder, name).result() for name in names}


def main() -> int:
    linear = True
    for dimension, size in USUAL.items():
        usual, large = measure_all(dimension, size), measure_all(dimension, FACTOR * size)
        print(f"{dimension}: {size:,} and {FACTOR * size:,}")
        for name in usual:
            (ms, mib), (large_ms, large_mib) = usual[name], large[name]
            print(f"  {name:<11}{ms:8.1f}{large_ms:8.1f} ms  x{large_ms / ms:<6.1f}{mib:6.0f}{large_mib:6.0f} MiB")
            linear &= large_ms <= 2 * FACTOR * ms and large_mib <= 2 * FACTOR * max(mib, NOISE_MIB)
    return 0 if linear else 1


if __name__ == "__main__":
    sys.exit(main())
