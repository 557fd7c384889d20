"""Plain JSON and CSV output, parsed strictly and compared value by value."""

import base64
import csv
import datetime as dt
import struct
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from support import INF, NAN, TICKS_PER_SECOND, duck, parse_timestamp, read_json, sentences, write_vortex

import tailrace


@pytest.fixture(params=[".json", ".ndjson"])
def path(request, tmp_path):
    return tmp_path / f"table{request.param}"


def exported(column, path):
    """The column's values after a trip through JSON."""
    tailrace.write(pa.table({"v": column}), path)
    return [row["v"] for row in read_json(path)]


# Numbers


def test_sums_are_bare_numbers_whatever_their_type(path):
    query = """
        SELECT sum(i) AS small, sum(i + 4000000000000000000) AS past_int64, sum(i * 0.25) AS money, sum(i / 2) AS half
        FROM range(5) numbers(i)
    """
    with duck() as connection:
        tailrace.write(connection.sql(query), path)
    assert read_json(path) == [{"small": 10, "past_int64": 2 * 10**19 + 10, "money": Decimal("2.5"), "half": 5}]


@pytest.mark.parametrize("dtype", ["int8", "int64", "uint64"])
def test_integers_are_exact_to_the_ends_of_their_range(dtype, path):
    values = [int(np.iinfo(dtype).min), int(np.iinfo(dtype).max), None, 0]
    result = exported(pa.array(values, dtype), path)
    assert [(type(v), v) for v in result] == [(type(v), v) for v in values]


DECIMALS = [
    (pa.decimal128(4, 2), ["99.99", "-0.05", "0.00", "17.50"]),
    (pa.decimal128(38, 19), ["1234567890123456789.0123456789012345678", "-0.0000000000000000001"]),
    (pa.decimal128(5, -3), ["42000", "-1000", "0"]),
    (pa.decimal256(60, 10), ["9" * 50 + "." + "9" * 10]),
]


@pytest.mark.parametrize("arrow_type, texts", DECIMALS, ids=[str(t) for t, _ in DECIMALS])
def test_decimals_are_exact_bare_numbers_also_inside_a_struct(arrow_type, texts, path):
    values = [Decimal(text) for text in texts] + [None]
    column = pa.array(values, arrow_type)
    assert exported(column, path) == values
    assert exported(pa.StructArray.from_arrays([column], ["amount"]), path) == [{"amount": v} for v in values]


@pytest.mark.parametrize("arrow_type", [pa.float32(), pa.float64()], ids=str)
def test_nan_and_infinities_become_null(arrow_type, path):
    values, expected = [NAN, 1.5, INF, -INF, None], [None, Decimal("1.5"), None, None, None]
    assert exported(pa.array(values, arrow_type), path) == expected
    assert exported(pa.array([values], pa.list_(arrow_type)), path) == [expected]


def test_doubles_read_back_to_the_same_value(path):
    patterns = np.random.default_rng(1).integers(0, 2**64, 3000, dtype=np.uint64).view(np.float64)
    values = [*patterns[np.isfinite(patterns)].tolist(), 0.1, 1e23, 5e-324, 1.7976931348623157e308]
    result = exported(pa.array(values), path)
    assert not any(isinstance(v, str) for v in result)
    assert [struct.pack("d", float(v)) for v in result] == [struct.pack("d", v) for v in values]


# Times


@pytest.mark.parametrize("unit", TICKS_PER_SECOND)
def test_a_timestamp_is_one_string_in_every_unit(unit, path):
    ticks = [0, -1, 1_650_000_000 * TICKS_PER_SECOND[unit] + 7]
    result = exported(pa.array(ticks, pa.timestamp(unit)), path)
    assert [parse_timestamp(v) for v in result] == [(t * 10**9 // TICKS_PER_SECOND[unit], None) for t in ticks]


def test_dates_and_times_of_day_are_iso_strings(path):
    days = [dt.date(1969, 12, 31), dt.date(2024, 2, 29), dt.date(987, 6, 5)]
    assert exported(pa.array(days), path) == [day.isoformat() for day in days]
    clocks = [dt.time(0, 0), dt.time(23, 59, 59, 999_999)]
    assert [dt.time.fromisoformat(v) for v in exported(pa.array(clocks), path)] == clocks


@pytest.mark.parametrize("zone", ["Europe/Oslo", "America/St_Johns", "Asia/Kathmandu", "UTC"])
def test_zoned_microseconds_are_the_same_instant_in_utc(zone, path):
    clocks_change_in_oslo = int(dt.datetime(2022, 10, 30, 1, tzinfo=dt.UTC).timestamp())
    seconds = [clocks_change_in_oslo + step for step in (-1, 0, 1, 60 * 86_400, 250 * 86_400)]
    result = exported(pa.array([s * 10**6 + 250 for s in seconds], pa.timestamp("us", zone)), path)
    assert [parse_timestamp(v) for v in result] == [(s * 10**9 + 250_000, 0) for s in seconds]


@pytest.mark.parametrize("zone", ["+00:00", "-09:30"])
def test_numeric_zones_and_the_earliest_nanosecond_are_printed(zone, path):
    ticks = [-(2**63), 0, 2**63 - 1]
    result = exported(pa.array(ticks, pa.timestamp("ns", zone)), path)
    assert [parse_timestamp(v) for v in result] == [(t, 0) for t in ticks]


# Text and structure


def test_any_text_survives_as_a_value_and_as_a_key(path):
    texts = [chr(c) for c in range(1, 128)] + ["", "a\0b", 'say "hi"\\', "two\r\nlines", "\u2028", "水車 🌊"]
    assert exported(pa.array(texts), path) == texts
    tailrace.write(pa.table({'a "quoted"\\\n名': [1]}), path)
    assert read_json(path) == [{'a "quoted"\\\n名': 1}]


def test_binary_is_padded_base64(path):
    values = [b"", b"\xfb", b"\xff\xfe", b"\x00\x10\x83", bytes(range(256))]
    assert exported(pa.array([*values, None]), path) == [base64.b64encode(v).decode() for v in values] + [None]


def test_nested_nulls_and_empty_lists_stay_distinct(path):
    values = [{"ok": True, "runs": [[1, None], [], None]}, {"ok": None, "runs": None}, None, {"ok": False, "runs": []}]
    assert exported(pa.array(values), path) == values


def test_no_rows_is_still_valid(path):
    assert exported(pa.array([], pa.int32()), path) == []


@pytest.mark.parametrize("threads", [1, 4])
def test_a_filtered_scan_keeps_row_and_column_order(threads, path, tmp_path):
    table = pa.table({"n": np.arange(40_000), "text": sentences(40_000, 2)})
    source = tailrace.open(write_vortex("reference", table, tmp_path / "table.vortex"))
    tailrace.write(source.scan(columns=["text", "n"], where="n >= 9000"), path, threads=threads)
    rows = read_json(path)
    assert rows == table[9000:].to_pylist()
    assert list(rows[0]) == ["text", "n"]


def test_csv_quotes_what_needs_quoting(tmp_path):
    notes = ["plain", "a, b", 'say "hi"', "two\nlines", " padded ", "水車"]
    table = pa.table({"note, free": pa.array(notes, pa.string_view()), "n": [1, None, -3, 4, 5, 2**63 - 1]})
    tailrace.write(table, tmp_path / "table.csv")
    with open(tmp_path / "table.csv", newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, strict=True)
    assert header == table.column_names
    assert rows == [[note, "" if n is None else str(n)] for note, n in zip(notes, table["n"].to_pylist())]
