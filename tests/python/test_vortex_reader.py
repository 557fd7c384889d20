"""Reading Vortex files: the values and rows that a scan gives, whether Tailrace or the reference wrote the file."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from support import (
    INF,
    MIB,
    NAN,
    TICKS_PER_SECOND,
    assert_filters_like_duckdb,
    assert_same,
    batches,
    both_writers,
    duck,
    every_writer,
    matching,
    orders,
    round_trip,
    scan,
    sentences,
    stream,
    write_vortex,
)

import tailrace


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.vortex"


# Values

TYPES = {
    "null": pa.nulls(3),
    "bool": pa.array([True, None, False]),
    "int8": pa.array([-128, None, 127], pa.int8()),
    "int64": pa.array([-(2**63), None, 2**63 - 1]),
    "uint64": pa.array([0, None, 2**64 - 1], pa.uint64()),
    "float16": pa.array(np.array([1.5, -0.0, 65504], np.float16)),
    "float32": pa.array([NAN, None, -0.0], pa.float32()),
    "float64": pa.array([5e-324, None, -INF]),
    "string": pa.array(["", None, "thirteen byte"]),
    "string_view": pa.array(["twelve bytes", None, "naïve 水車 with a long tail"], pa.string_view()),
    "large_binary": pa.array([b"\x00", None, b"\xff" * 40], pa.large_binary()),
    "decimal32": pa.array([Decimal("-9999.99"), None, Decimal("0.01")], pa.decimal32(6, 2)),
    "decimal128": pa.array([10**38 - 1, None, 1 - 10**38], pa.decimal128(38, 0)),
    "decimal256": pa.array([10**70, None, -1], pa.decimal256(76, 3)),
    "date32": pa.array([dt.date(1, 1, 1), None, dt.date(9999, 12, 30)]),
    "date64": pa.array([dt.date(1969, 12, 31), None, dt.date(2040, 2, 29)], pa.date64()),
    "time32": pa.array([0, None, 86_399], pa.time32("s")),
    "time64": pa.array([1, None, 86_400 * 10**9 - 1], pa.time64("ns")),
    "timestamp": pa.array([-1, None, 1_700_000_000_000_001], pa.timestamp("us", "Europe/Oslo")),
    "list": pa.array([[1, None], None, []]),
    "fixed_size_list": pa.array([[1, 2], None, [None, 4]], pa.list_(pa.int16(), 2)),
    "struct": pa.array([{"a": 1, "b": "x"}, None, {"a": None, "b": None}]),
    "map": pa.array([[("k", 1), ("j", None)], None, []], pa.map_(pa.string(), pa.int32())),
    "dictionary": pa.array(["low", None, "low"]).dictionary_encode(),
    "uuid": pa.array([uuid.UUID(int=7).bytes, None, b"\xff" * 16], pa.uuid()),
}


@both_writers
@pytest.mark.parametrize("name", TYPES)
def test_each_type_round_trips(writer, name, tmp_path):
    round_trip(writer, pa.table({name: TYPES[name]}), tmp_path)


@both_writers
def test_a_table_without_rows_keeps_its_schema(writer, tmp_path):
    schema = pa.schema([pa.field("id", pa.int32(), nullable=False), ("tags", pa.list_(pa.string()))])
    path = round_trip(writer, schema.empty_table(), tmp_path)
    assert [(f.name, f.nullable) for f in pa.schema(tailrace.open(path))] == [("id", False), ("tags", True)]


@every_writer
def test_nulls_keep_their_place_at_every_slice_offset(writer, tmp_path):
    rng = np.random.default_rng(2)
    columns = {
        "n": rng.integers(0, 10**6, 900),
        "x": rng.random(900),
        "s": sentences(900, 2),
        "b": rng.random(900) < 0.5,
    }
    table = pa.table({name: pa.array(values, mask=rng.random(900) < 0.3) for name, values in columns.items()})
    for offset in (1, 7, 8, 9, 24, 63, 64, 65, 131):
        path = round_trip(writer, table.slice(offset, 700), tmp_path)
        assert_same(scan(path, rows=list(range(offset, 700))), table.slice(2 * offset, 700 - offset))


@every_writer
def test_timestamps_before_1970_keep_their_time_of_day(writer, tmp_path):
    rng = np.random.default_rng(3)
    seconds = rng.integers(-4000, 30, 3000) * 86_400 + rng.integers(1, 24, 3000) * 3600
    columns = {
        unit: pa.array(seconds * ticks + rng.integers(0, min(ticks, 4), 3000), pa.timestamp(unit))
        for unit, ticks in TICKS_PER_SECOND.items()
    }
    round_trip(writer, pa.table(columns), tmp_path)


@every_writer
def test_values_under_nulls_are_ignored(writer, tmp_path):
    rng = np.random.default_rng(4)
    valid = rng.random(4000) < 0.9
    values = np.where(valid, rng.integers(1, 900, 4000), -1)
    buffers = [pa.py_buffer(np.packbits(valid, bitorder="little")), pa.py_buffer(values)]
    path = round_trip(writer, pa.table({"n": pa.Array.from_buffers(pa.int64(), 4000, buffers)}), tmp_path)
    assert scan(path, where="n < 1").num_rows == 0


@every_writer
def test_a_string_over_16_mib_among_short_ones_round_trips(writer, tmp_path):
    text = sentences(3000, 5)
    text[1234] = "; ".join(text[:1000]) * 400
    assert len(text[1234]) > 16 * MIB
    round_trip(writer, pa.table({"text": text}), tmp_path)


@every_writer
def test_a_tiny_dictionary_may_expand_far_past_its_offset_width(writer, tmp_path):
    codes = pa.array(np.random.default_rng(6).integers(0, 3, 20_000), pa.int8())
    words = ["m" * 40, "k" * 50, "q" * 60, "a: never used", "z: never used"]
    table = pa.table({"word": pa.DictionaryArray.from_arrays(codes, words)})
    path = round_trip(writer, table, tmp_path)
    assert_filters_like_duckdb(path, table, ["word < 'l'", "word > 'r'", "word = 'a: never used'"])


@every_writer
def test_a_numeric_zone_and_the_earliest_nanosecond_round_trip(writer, tmp_path):
    ticks = [-(2**63), -1, None, 2**63 - 1]
    table = pa.table(
        {
            "zoned": pa.array([0, 1, None, 1_600_000_000_000], pa.timestamp("ms", "+00:00")),
            "extreme": pa.array(ticks, pa.timestamp("ns")),
        }
    )
    path = round_trip(writer, table, tmp_path)
    early = scan(path, where="extreme < TIMESTAMP '1970-01-01 00:00:00'")
    assert early["extreme"].cast(pa.int64()).to_pylist() == ticks[:2]


def test_an_unknown_encoding_that_no_array_uses_is_no_obstacle(path):
    """A newer writer may list encodings it never used. Renaming an unused entry gives such a file."""
    table = pa.table({"n": np.arange(5000) % 77})
    data = write_vortex("reference", table, path).read_bytes()
    assert data.count(b"vortex.fsst") == 1, "the reference no longer lists unused encodings"
    assert_same(scan(data.replace(b"vortex.fsst", b"future.text")), table)


# Choosing rows


@every_writer
def test_a_row_range_of_floats_keeps_its_exceptions(writer, tmp_path):
    rng = np.random.default_rng(7)
    values = rng.integers(0, 10_000, 5000) / 100
    values[::97] = rng.random(52) * np.pi
    values[[1023, 1024, 2048]] = [NAN, -0.0, INF]
    table = pa.table({"x": values})
    path = round_trip(writer, table, tmp_path)
    for start, stop in [(300, 2700), (1023, 1025), (1024, 2048), (4999, 5000)]:
        assert_same(scan(path, rows=list(range(start, stop))), table[start:stop])


@both_writers
def test_narrow_row_indices_reach_far_into_fixed_size_lists(writer, tmp_path):
    table = pa.table({"vector": pa.FixedSizeListArray.from_arrays(pa.array(np.arange(250 * 24, dtype=np.int32)), 24)})
    rows = np.array([1, 11, 128, 249], np.uint8)
    assert_same(scan(round_trip(writer, table, tmp_path), rows=rows), table.take(rows))


@both_writers
@pytest.mark.parametrize("threads", [1, 2, 8])
def test_rows_come_in_file_order_at_any_thread_count(writer, threads, path):
    table = pa.table({"n": np.arange(1_200_000)})
    source = stream(table.schema, table.to_batches(50_000))
    if writer == "tailrace":
        tailrace.write(source, path, threads=threads)
    else:
        write_vortex(writer, source, path)
    assert_same(scan(path, threads=threads), table)
    assert_same(scan(path, threads=threads, limit=1), table[:1])
    assert_same(scan(path, threads=threads, where="n >= 700000", limit=3), table[700_000:700_003])


@both_writers
def test_many_vectors_are_taken(writer, path):
    rng = np.random.default_rng(8)
    table = pa.table({"vector": pa.FixedSizeListArray.from_arrays(rng.random(30_000 * 96, np.float32), 96)})
    rows = np.sort(rng.choice(30_000, 7000, replace=False))
    assert_same(scan(write_vortex(writer, table, path), rows=rows), table.take(rows))


@both_writers
def test_rows_then_filter_then_limit_then_columns(writer, path):
    table, rows = orders(), list(range(5, 30_000, 7))
    write_vortex(writer, table, path)
    expected = matching(table.take(rows), "units > 50")[:1500].select(["at", "id"])
    assert_same(scan(path, columns=["at", "id"], rows=rows, where="units > 50", limit=1500), expected)
    assert_same(scan(path, rows=[]), table[:0])
    assert_same(scan(path, limit=0), table[:0])


# Handing a scan on


@both_writers
@pytest.mark.parametrize(
    "strings, text, blob",
    [
        ("offsets", pa.string(), pa.binary()),
        ("large", pa.large_string(), pa.large_binary()),
        ("views", pa.string_view(), pa.binary_view()),
    ],
    ids=["offsets", "large", "views"],
)
def test_the_caller_picks_the_string_layout(writer, strings, text, blob, path):
    words = [*sentences(500, 11), None, ""]
    table = pa.table({"text": words, "blob": pa.array(words, pa.binary()), "nested": [[word] for word in words]})
    result = scan(write_vortex(writer, table, path), strings=strings)
    assert (result["text"].type, result["blob"].type, result["nested"].type.value_type) == (text, blob, text)
    assert_same(result, table)


@both_writers
def test_a_default_scan_works_with_pyarrows_own_functions(writer, path):
    table = orders(500)
    result = scan(write_vortex(writer, table, path))
    assert_same(result.sort_by("ship to"), table.sort_by("ship to"))
    assert pc.utf8_upper(result["ship to"]).to_pylist() == pc.utf8_upper(table["ship to"]).to_pylist()


@both_writers
def test_a_file_opens_from_text_a_path_or_bytes(writer, path):
    table = orders(500)
    write_vortex(writer, table, str(path))
    for source in (str(path), path, path.read_bytes()):
        assert pa.schema(tailrace.open(source)) == batches(source).schema
        assert_same(scan(source), table)


@both_writers
def test_polars_and_duckdb_take_a_scan_directly(writer, path):
    table = orders(500)
    write_vortex(writer, table, path)
    assert pl.DataFrame(tailrace.open(path).scan()).equals(pl.from_arrow(table))
    with duck() as connection:
        connection.register("scanned", tailrace.open(path).scan())
        assert connection.sql("SELECT sum(price) FROM scanned").fetchall() == [(pc.sum(table["price"]).as_py(),)]


@both_writers
def test_a_filtered_scan_becomes_an_arrow_file(writer, path, tmp_path):
    table = orders()
    write_vortex(writer, table, path)
    tailrace.write(tailrace.open(path).scan(where="paid"), tmp_path / "paid.arrow")
    assert_same(pa.ipc.open_file(tmp_path / "paid.arrow").read_all(), matching(table, "paid"))
