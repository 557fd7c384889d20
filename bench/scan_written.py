"""Whether files that Tailrace writes scan as fast as the reference's, in both readers and on one thread.

python bench/scan_written.py [TABLE ...]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
from yardstick import data

import tailrace
import vortex

TABLES = ["lineitem-small", "orders", "flights", "urls"]
RUNS = 11


def read_with_tailrace(path: Path) -> pa.Table:
    return pa.table(tailrace.open(path, memory_map=True).scan(strings="views", threads=1))


def read_with_reference(path: Path) -> pa.Table:
    return vortex.open(str(path), memory_map=True, without_segment_cache=True).to_arrow().read_all()


def median_milliseconds(steps: list[Callable[[], object]]) -> list[float]:
    """The steps take turns, so that a busy moment slows them alike."""
    times: list[list[float]] = [[] for _ in steps]
    for _ in range(RUNS):
        for step, taken in zip(steps, times):
            start = time.perf_counter()
            result = step()
            taken.append(1000 * (time.perf_counter() - start))
            del result
    return [statistics.median(taken) for taken in times]


def compare(name: str, compact: bool, folder: Path) -> None:
    table, ours, theirs = data.table(name, 0), folder / "ours.vortex", folder / "theirs.vortex"
    tailrace.write(table, ours, compact=compact)
    options = vortex.io.VortexWriteOptions
    (options.compact() if compact else options.default()).write(table, str(theirs))
    row = f"{name + '-compact' * compact:24}{ours.stat().st_size / theirs.stat().st_size:6.3f}"
    for read in (read_with_tailrace, read_with_reference):
        on_ours, on_theirs = median_milliseconds([partial(read, ours), partial(read, theirs)])
        row += f"{on_ours:12.1f} /{on_theirs:6.1f} ={on_ours / on_theirs:5.2f}"
    print(row, flush=True)


def main() -> None:
    vortex.set_worker_threads(0)
    print("Our file over the reference's: size, and milliseconds to scan with each reader.")
    print(f"{'table':24}{'size':>6}{'tailrace':>27}{'vortex-data':>27}")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or TABLES:
            for compact in (False, True):
                compare(name, compact, Path(folder))


if __name__ == "__main__":
    main()
