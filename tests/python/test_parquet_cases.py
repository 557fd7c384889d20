"""Parquet output, judged by three other readers and by its own page headers."""

import math
import struct

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_pages import DELTA_BINARY_PACKED, DELTA_BYTE_ARRAY, chunks, data_pages, first_delta_value
from support import MIB, NAN, assert_same, duck, matching, noise, sentences, write_vortex

import tailrace


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.parquet"


def export(table, path, **options):
    tailrace.write(table, path, **options)
    assert_readers_agree(path, table)


def assert_readers_agree(path, table):
    assert_same(pq.read_table(path), table)
    with duck() as connection:
        assert_same(connection.read_parquet(str(path)).to_arrow_table().cast(table.schema), table)
    assert_same(pl.read_parquet(path).to_arrow().cast(table.schema), table)


def count_in_duckdb(path, where):
    with duck() as connection:
        return connection.read_parquet(str(path)).filter(where).count("*").fetchall()[0][0]


def required(name, values):
    column = pa.array(values)
    return pa.table([column], pa.schema([pa.field(name, column.type, nullable=False)]))


# Options


@pytest.mark.parametrize("compression, codec", [("none", "UNCOMPRESSED"), ("snappy", "SNAPPY"), ("zstd", "ZSTD")])
def test_a_filtered_scan_becomes_parquet(compression, codec, path, tmp_path):
    table = pa.table({"n": np.arange(20_000), "text": sentences(20_000, 1), "x": np.arange(20_000) / 8})
    source = tailrace.open(write_vortex("reference", table, tmp_path / "table.vortex"))
    tailrace.write(source.scan(columns=["text", "x"], where="n >= 1234"), path, compression=compression)
    assert_readers_agree(path, table[1234:].select(["text", "x"]))
    assert pq.read_metadata(path).row_group(0).column(0).compression == codec


def test_row_groups_have_the_size_asked_for_whatever_the_batches(path):
    table = pa.Table.from_batches(pa.table({"n": np.arange(2500)}).to_batches(333))
    export(table, path, row_group_rows=1000, threads=4)
    metadata = pq.read_metadata(path)
    assert [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)] == [1000, 1000, 500]


def test_logical_types_reach_other_readers(path):
    columns = {
        "small": pa.array([-128, None, 127], pa.int8()),
        "flag": [True, None, False],
        "money": pa.array([-5, None, 10**6], pa.decimal128(9, 2)),
        "huge": pa.array([1 - 10**38, None, 1], pa.decimal128(38, 0)),
        "day": pa.array([-1, None, 20_000], pa.date32()),
        "clock": pa.array([0, None, 86_399_999_999], pa.time64("us")),
        "moment": pa.array([-1, None, 1_700_000_000_000_001], pa.timestamp("us", "UTC")),
        "blob": [b"\xff\x00", None, b""],
    }
    export(pa.table(columns), path)


# Statistics


def test_a_chunk_with_nan_has_no_bounds_for_readers_to_prune_by(path):
    """DuckDB also prunes by the column index, so that must not hide the NaN either."""
    table = pa.table({"x": [4.0, None, NAN, 4.0, 1.0, 2.0, 3.0, None]})
    export(table, path, row_group_rows=4)
    with_nan, without = chunks(path)
    assert (with_nan.bounds.min, with_nan.bounds.max) == (None, None)
    assert (without.bounds.min, without.bounds.max) == (struct.pack("<d", 1), struct.pack("<d", 3))
    for where in ("x <> 4", "x > 4", "x = 'NaN'"):
        assert count_in_duckdb(path, where) == matching(table, where).num_rows, where


@pytest.mark.parametrize("values", [[NAN, 2.0, -3.0] * 2000, [NAN] * 3000 + [1.0] * 3000], ids=["first", "only"])
def test_nan_is_never_a_bound(values, path):
    export(pa.table({"x": values}), path, dictionary=False, page_bytes=4096)
    for chunk in chunks(path):
        assert len(chunk.data_pages) > 1
        raw = [bound for bounds in chunk.all_bounds for bound in (bounds.min, bounds.max) if bound is not None]
        assert not any(math.isnan(struct.unpack("<d", bound)[0]) for bound in raw)


@pytest.mark.parametrize("bits", [32, 64])
def test_unsigned_bounds_use_unsigned_order(bits, path):
    values = [2 ** (bits - 1) + 9, 3, 2**bits - 2]
    export(pa.table({"n": pa.array(values, f"uint{bits}")}), path)
    statistics = pq.read_metadata(path).row_group(0).column(0).statistics
    assert (statistics.min, statistics.max) == (3, 2**bits - 2)
    assert count_in_duckdb(path, f"n = {values[0]}") == 1


@pytest.mark.parametrize("lead", ["", "a"], ids=["even", "odd"])
def test_a_shortened_text_bound_is_valid_tight_and_marked_inexact(lead, path):
    value = lead + "\u00ff" * 5000
    export(pa.table({"s": [value]}), path)
    bounds = chunks(path)[0].bounds
    assert bounds.min and bounds.max and max(len(bounds.min), len(bounds.max)) <= 4096
    low, high = bounds.min.decode(), bounds.max.decode()
    assert value.startswith(low)
    assert value.startswith(high[:-1]) and high[-1] == "\u0100"
    assert (bounds.min_is_exact, bounds.max_is_exact) == (False, False)


@pytest.mark.parametrize("value", [b"\xff" * 6000, "\U0010ffff" * 1500], ids=["binary", "text"])
def test_a_maximum_that_cannot_be_raised_is_kept_whole_or_left_out(value, path):
    export(pa.table({"v": [value]}), path)
    raw = value if isinstance(value, bytes) else value.encode()
    assert all(bounds.max in (None, raw) for bounds in chunks(path)[0].all_bounds)


def test_megabyte_strings_do_not_bloat_the_statistics(path):
    values = [noise(MIB, seed).decode() for seed in range(5)]
    export(pa.table({"s": values}), path, compression="none", dictionary=False)
    assert path.stat().st_size < 5 * MIB + 64 * 1024
    (chunk,) = chunks(path)
    assert chunk.bounds.min and chunk.bounds.max
    assert chunk.bounds.min <= min(values).encode() and chunk.bounds.max >= max(values).encode()


# Pages


@pytest.mark.parametrize("value_bytes", [3000, 50_000])
def test_pages_are_cut_by_bytes_down_to_one_row(value_bytes, path):
    values = [noise(value_bytes, seed) for seed in range(90)]
    export(pa.table({"blob": values}), path, dictionary=False, page_bytes=20_000)
    pages = data_pages(path)
    assert sum(page.values for page in pages) == 90
    assert max(page.uncompressed_bytes for page in pages) <= 20_000 + value_bytes + 64
    assert value_bytes < 20_000 or len(pages) == 90


def test_each_delta_page_starts_without_a_shared_prefix(path):
    table = required("key", [f"reservoir/north/gauge/{i:07}/level" for i in range(0, 60_000, 3)])
    export(table, path, column_encoding="delta_byte_array", dictionary=False, compression="none", page_bytes=4096)
    pages = data_pages(path)
    assert len(pages) > 3
    assert {(page.encoding, first_delta_value(page)) for page in pages} == {(DELTA_BYTE_ARRAY, 0)}
    assert path.stat().st_size < table.nbytes / 2


@pytest.mark.parametrize("encoding", [None, "delta_binary_packed"])
def test_int32_values_that_swing_across_the_range_stay_readable(encoding, path):
    values = np.tile([-2_000_000_000, 2_100_000_000, -(2**31), 2**31 - 1, 0], 300).astype(np.int32)
    export(pa.table({"n": values}), path, dictionary=False, **({"column_encoding": encoding} if encoding else {}))
    assert not encoding or {page.encoding for page in data_pages(path)} == {DELTA_BINARY_PACKED}


@pytest.mark.parametrize("arrow_type", [pa.string(), pa.int64()], ids=str)
def test_an_all_null_column_has_no_empty_dictionary_page(arrow_type, path):
    export(pa.table({"nothing": pa.nulls(300, arrow_type)}), path, compression="none")
    assert [page for page in chunks(path)[0].pages if page.is_dictionary and page.values == 0] == []
    assert pq.read_metadata(path).row_group(0).column(0).statistics.null_count == 300


# Nesting


def test_lists_inside_structs_inside_lists_keep_their_shape(path):
    rows = [
        [{"marks": [1, 2]}, {"marks": [3, 4, 5, 6]}],
        [{"marks": [7]}],
        [],
        None,
        [None, {"marks": None}, {"marks": []}, {"marks": [None, 8]}],
    ]
    export(pa.table({"runs": rows}), path)


@pytest.mark.parametrize("rows", [[None], [[1, 2, 3], None, [None, 5, 6]]], ids=["alone", "between"])
def test_a_null_fixed_size_list_can_be_read_back(rows, path):
    tailrace.write(pa.table({"triple": pa.array(rows, pa.list_(pa.int16(), 3))}), path)
    assert pq.read_table(path)["triple"].to_pylist() == rows
    assert pl.read_parquet(path)["triple"].to_list() == rows
