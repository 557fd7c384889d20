"""Times what testing a Vortex file's checksums costs, against `verify_checksums=False`.

    python bench/checksums.py [--rows N]

Each run opens the file anew, on one thread. The two ways take turns, and the quickest run of each counts.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import tailrace

SECONDS_PER_CASE = 2


def make_sales(rows: int) -> pa.Table:
    rng = np.random.default_rng(0)
    words = pa.array(["late", "gift", "fragile", "return", "express", "bulk", "paid twice", "call first", "door"])
    return pa.table(
        {
            "id": np.arange(rows),
            "customer": rng.integers(0, 1_000_000, rows),
            "units": pa.array(rng.integers(1, 50, rows), mask=rng.random(rows) < 0.05),
            "price": rng.integers(100, 1_000_000, rows) / 100,
            "placed": pa.array(rng.integers(1_600_000_000, 1_700_000_000, rows), pa.timestamp("s")),
            "kind": words.take(rng.integers(len(words), size=rows)),
            "note": pc.binary_join_element_wise(
                *(words.take(rng.integers(len(words), size=rows)) for _ in range(6)), " "
            ),
        }
    )


def time_scan(source: Path | bytes, verify_checksums: bool, options: dict[str, Any]) -> float:
    start = time.perf_counter()
    for _ in tailrace.open(source, verify_checksums=verify_checksums).scan(threads=1, **options):
        pass
    return time.perf_counter() - start


def compare(source: Path | bytes, options: dict[str, Any]) -> tuple[float, float]:
    """The seconds with checksums, and without."""
    tested, skipped, end = [], [], time.perf_counter() + SECONDS_PER_CASE
    while time.perf_counter() < end:
        tested.append(time_scan(source, True, options))
        skipped.append(time_scan(source, False, options))
    return min(tested), min(skipped)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=2_000_000)
    rows = parser.parse_args().rows
    cases: dict[str, dict[str, Any]] = {
        "whole scan": {},
        "filter keeps 10%": {"where": "customer < 100000"},
        "filter keeps 1%": {"where": "customer < 10000"},
        "filter keeps 0.1%": {"where": "customer < 1000"},
        "ten rows": {"rows": sorted(np.random.default_rng(1).choice(rows, 10, replace=False).tolist())},
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sales.vortex"
        tailrace.write(make_sales(rows), path)
        sources: dict[str, Path | bytes] = {"file": path, "bytes": path.read_bytes()}
        print(f"{'source':8}{'case':20}{'tested, ms':>12}{'skipped, ms':>13}{'ratio':>8}")
        for kind, source in sources.items():
            for name, options in cases.items():
                tested, skipped = compare(source, options)
                print(f"{kind:8}{name:20}{tested * 1e3:12.2f}{skipped * 1e3:13.2f}{tested / skipped:8.2f}")


if __name__ == "__main__":
    main()
