"""Generators, comparisons and outside readers that the cases share."""

import datetime as dt
import decimal
import json
import re
import subprocess
import sys
import textwrap

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import tailrace
import vortex

MIB = 1 << 20
GIB = 1 << 30
NAN = float("nan")
INF = float("inf")
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
WORDS = [
    "weir",
    "sluice",
    "turbine",
    "penstock",
    "spillway",
    "intake",
    "forebay",
    "runner",
    "gate",
    "flume",
    "culvert",
    "basin",
]

# Generators


def sentences(count, seed, words=6):
    """Distinct strings with a small vocabulary, which suits symbol-table compression."""
    picks = np.random.default_rng(seed).integers(len(WORDS), size=(count, words)).tolist()
    return [" ".join(WORDS[w] for w in row) + f" {i}" for i, row in enumerate(picks)]


def noise(size, seed):
    """Printable ASCII that barely compresses."""
    return np.random.default_rng(seed).integers(32, 127, size, dtype=np.uint8).tobytes()


def windows(pool, starts, length, arrow_type):
    """A view array of `pool[start:start + length]`: gigabytes of values from megabytes of memory."""
    views = np.zeros((len(starts), 4), np.int32)
    views[:, 0] = length
    views[:, 1] = np.frombuffer(b"".join(pool[s : s + 4] for s in starts), np.int32)
    views[:, 3] = starts
    return pa.Array.from_buffers(arrow_type, len(starts), [None, pa.py_buffer(views), pa.py_buffer(pool)])


def orders(count=30_000):
    rng = np.random.default_rng(1)
    return pa.table(
        {
            "id": np.arange(count),
            "units": pa.array(rng.integers(0, 100, count), pa.int8(), mask=rng.random(count) < 0.2),
            "price": pa.array(
                [decimal.Decimal(int(n)) / 100 for n in rng.integers(0, 5000, count)], pa.decimal128(9, 2)
            ),
            "ship to": pa.array(rng.choice(["north", "south", "ship's hold", ""], count), mask=rng.random(count) < 0.2),
            "paid": pa.array(rng.random(count) < 0.5, mask=rng.random(count) < 0.2),
            "at": pa.array(1_700_000_000_000 + 60_000 * np.arange(count), pa.timestamp("ms")),
        }
    )


def stream(schema, batches):
    return pa.RecordBatchReader.from_batches(schema, batches)


# Vortex files

WRITERS = ["reference", "reference-compact", "tailrace", "tailrace-compact"]
every_writer = pytest.mark.parametrize("writer", WRITERS)
both_writers = pytest.mark.parametrize("writer", ["reference", "tailrace"])


def write_vortex(writer, data, path):
    compact = writer.endswith("compact")
    if writer.startswith("tailrace"):
        tailrace.write(data, path, compact=compact)
    elif compact:
        vortex.io.VortexWriteOptions.compact().write(data, str(path))
    else:
        vortex.io.write(data, str(path))
    return path


def batches(path, **options):
    return pa.RecordBatchReader.from_stream(tailrace.open(path).scan(**options))


def scan(path, **options):
    return batches(path, **options).read_all()


def read_with_reference(path):
    return vortex.open(str(path)).to_arrow().read_all()


def round_trip(writer, table, directory):
    """Tailrace must read the file back, and so must the reference if Tailrace wrote it."""
    path = write_vortex(writer, table, directory / "table.vortex")
    assert tailrace.open(path).num_rows == table.num_rows
    assert_same(scan(path), table)
    if writer.startswith("tailrace"):
        assert_same(read_with_reference(path), table)
    return path


# Comparisons


def logical(t):
    """The type with its layout erased: views, offset and decimal widths, dictionaries and child names."""
    if pa.types.is_dictionary(t):
        return logical(t.value_type)
    if t in (pa.string(), pa.string_view()):
        return pa.large_string()
    if t in (pa.binary(), pa.binary_view()):
        return pa.large_binary()
    if pa.types.is_decimal(t):
        return pa.decimal256(t.precision, t.scale)
    if pa.types.is_map(t):
        return pa.map_(logical(t.key_type), logical(t.item_type))
    if pa.types.is_list(t) or pa.types.is_large_list(t):
        return pa.large_list(logical(t.value_type))
    if pa.types.is_fixed_size_list(t):
        return pa.list_(logical(t.value_type), t.list_size)
    if pa.types.is_struct(t):
        return pa.struct([(field.name, logical(field.type)) for field in t])
    return t


def comparable(column):
    """Floats become their bits, so that NaN matches NaN and -0.0 differs from 0.0."""
    if pa.types.is_floating(column.type):
        bits = pa.type_for_alias(f"uint{column.type.bit_width}")
        return pa.chunked_array([chunk.view(bits) for chunk in column.chunks], bits)
    return column.cast(logical(column.type))


def assert_same(actual, expected):
    actual.validate(full=True)
    assert actual.column_names == expected.column_names
    assert actual.num_rows == expected.num_rows
    for name, got, want in zip(expected.column_names, actual.columns, expected.columns):
        assert logical(got.type) == logical(want.type), f"column {name}: {got.type} instead of {want.type}"
        same = comparable(got).equals(comparable(want))
        assert same, f"column {name}: the values differ"


def assert_windows(reader, pool, starts, length):
    """Checks a stream of one column made by `windows`, holding one batch at a time."""
    row = 0
    for batch in reader:
        batch.validate()
        for value in batch.column(0):
            same = value.as_buffer().to_pybytes() == pool[starts[row] : starts[row] + length]
            assert same, f"row {row} differs"
            row += 1
    assert row == len(starts)


# DuckDB


def duck():
    return duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})


def matching(table, where):
    """The rows that DuckDB keeps. The predicate is selected, so that no pushdown or pruning takes part."""
    with duck() as connection:
        connection.register("source", table)
        keep = connection.sql(f"SELECT ({where}) IS TRUE FROM source").to_arrow_table().column(0)
    return table.filter(keep)


def assert_filters_like_duckdb(path, table, filters):
    for where in filters:
        try:
            assert_same(scan(path, where=where), matching(table, where))
        except (AssertionError, tailrace.Error) as error:
            raise AssertionError(f"where {where[:200]}: {error}") from error


# JSON


def parse_json(text):
    """Strict parsing: NaN and Infinity are refused, and fractions keep every digit."""

    def refuse(token):
        raise AssertionError(f"{token} is not JSON")

    return json.loads(text, parse_float=decimal.Decimal, parse_constant=refuse)


def read_json(path):
    text = path.read_bytes().decode("utf-8")
    if path.suffix == ".json":
        return parse_json(text)
    assert text == "" or text.endswith("\n")
    return [parse_json(line) for line in text.split("\n")[:-1]]


def parse_timestamp(text):
    """RFC 3339 text as (nanoseconds since 1970, offset in seconds or None)."""
    assert isinstance(text, str), f"{text!r} is not a string"
    match = re.fullmatch(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)?", text)
    assert match, f"{text!r} is not RFC 3339"
    clock, fraction, zone = match.groups()
    moment = dt.datetime.fromisoformat(clock + (zone or "Z").replace("Z", "+00:00"))
    nanoseconds = int(moment.timestamp()) * 10**9 + int((fraction or "").ljust(9, "0"))
    return nanoseconds, int(moment.utcoffset().total_seconds()) if zone else None


# Memory


def peak_growth(code, *arguments):
    """Runs `code` in a new interpreter; returns the bytes it added to the peak resident size, and what it printed."""
    if sys.platform != "linux":
        pytest.skip("reads the peak resident size as Linux reports it")
    prologue = """
        import re, sys
        import numpy as np, pyarrow as pa, pyarrow.compute as pc, tailrace
        def peak():
            return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
        before = peak()
    """
    program = textwrap.dedent(prologue) + textwrap.dedent(code) + "\nprint(peak() - before)"
    result = subprocess.run([sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    *printed, growth = result.stdout.split()
    return int(growth), printed
