"""Pco, FSST and OnPair against the reference, in both directions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from support import assert_same, round_trip, scan, sentences, write_vortex

import tailrace
import vortex

ROWS = 2 * 8192 + 777


def numbers():
    """A column for each mode and delta encoding that either writer chooses."""
    rng = np.random.default_rng(0)
    cents = np.round(rng.lognormal(3, 1, ROWS), 2)
    cents[::997] = np.resize([np.nan, np.inf, -0.0, 1e300, 5e-324], len(cents[::997]))
    return pa.table(
        {
            "skewed": rng.zipf(1.4, ROWS).astype(np.int16),
            "rising": rng.geometric(0.1, ROWS).cumsum().astype(np.uint32),
            "seconds": rng.geometric(0.001, ROWS) * 10**9 - 7,
            "interleaved": np.arange(ROWS) % 9 * 10**12 + np.arange(ROWS) + rng.geometric(0.5, ROWS),
            "cents": cents,
            "widened": rng.normal(size=ROWS).astype(np.float32).astype(np.float64),
            "smooth": np.sin(np.arange(ROWS) / 300),
            "with_nulls": pa.array(rng.normal(size=ROWS).astype(np.float32), mask=rng.random(ROWS) < 0.3),
        }
    )


@pytest.mark.parametrize("writer", ["reference-compact", "tailrace-compact"])
def test_any_rows_of_pco_read_back(writer, tmp_path):
    table = numbers()
    path = round_trip(writer, table, tmp_path)
    assert b"vortex.pco" in path.read_bytes()
    for rows in ([0], [ROWS - 1], [255, 256, 8191, 8192], range(8000, 8400), range(1, ROWS, 3)):
        assert_same(scan(path, rows=list(rows)), table.take(list(rows)))


def test_compact_numbers_are_as_small_as_the_reference_makes_them(tmp_path):
    ours, theirs = (
        write_vortex(w, numbers(), tmp_path / f"{w}.vortex") for w in ("tailrace-compact", "reference-compact")
    )
    assert ours.stat().st_size <= 1.05 * theirs.stat().st_size


@pytest.mark.parametrize(("edition", "encoding"), [("core2025.10.0", b"vortex.fsst"), (None, b"vortex.onpair")])
@pytest.mark.parametrize("first_letter", ["a", "а", "一", "\0"])
def test_the_reference_finds_equal_strings(edition, encoding, first_letter, tmp_path):
    """It compresses the constant with our table, and so loses rows unless it parses exactly as we do."""
    script = {ord("a") + i: ord(first_letter) + i for i in range(26)}
    table = pa.table({"text": [row.translate(script) for row in sentences(8000, seed=1)]})
    path = tmp_path / "text.vortex"
    tailrace.write(table, path, **({"edition": edition} if edition else {}))
    assert encoding in path.read_bytes()
    file = vortex.open(str(path))
    for value in table["text"].to_pylist()[::400]:
        found = file.to_arrow(expr=vortex.expr.column("text") == value).read_all()
        assert_same(found, table.filter(pc.field("text") == value))
