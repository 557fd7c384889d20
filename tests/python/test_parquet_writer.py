"""Parquet output, as pyarrow, DuckDB and Polars read it, and as its own pages and indexes show it."""

import datetime as dt
import io
import itertools
import math
import struct
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import parquet_pages
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from parquet_indexes import chunks, footer
from parquet_pages import DELTA_BINARY_PACKED, DELTA_BYTE_ARRAY, data_pages, first_delta_value
from random_tables import as_list, assert_same_values, choose, random_table
from support import MIB, NAN, assert_same, duck, matching, sentences, write_vortex
from support import noise as printable_noise

import tailrace

ENCODINGS = ["plain", "rle", "delta_binary_packed", "delta_length_byte_array", "delta_byte_array", "byte_stream_split"]


def dumps(data, **options):
    return tailrace.dumps(data, "parquet", **options)


def read(data):
    return pq.read_table(io.BytesIO(data), use_threads=False)


def rebatched(table, rows):
    return pa.RecordBatchReader.from_batches(table.schema, table.to_batches(rows))


def noise(size, seed):
    return np.random.default_rng(seed).bytes(size)


def random_options(seed):
    rng = np.random.default_rng(seed)
    return {
        "compression": choose(rng, ["zstd", "snappy", "none"]),
        "dictionary": choose(rng, [True, True, False]),
        "column_encoding": choose(rng, [None] * 6 + ENCODINGS),
        "page_bytes": choose(rng, [None, None, 300, 5000]),
        "row_group_rows": choose(rng, [None, 2500]),
    }


def read_with_duckdb(path):
    with duck() as connection:
        return connection.read_parquet(str(path)).to_arrow_table()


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


def parts(array):
    """The nulls, the lengths of the lists and the leaves, which do not depend on the layout that a reader picks."""
    if pa.types.is_struct(array.type):
        return [array.is_valid(), *(part for field in array.flatten() for part in parts(field))]
    if pa.types.is_nested(array.type):
        return [as_list(array).value_lengths(), *parts(as_list(array).flatten())]
    return [array]


def assert_same_parts(found, expected):
    assert found.column_names == expected.column_names
    for name in expected.column_names:
        for ours, theirs in zip(*(parts(table[name].combine_chunks()) for table in (expected, found)), strict=True):
            if pa.types.is_null(ours.type):
                assert theirs.null_count == len(theirs) == len(ours)
            else:
                assert_same_values(theirs.cast(ours.type), ours, name)


# Values and types


@pytest.mark.parametrize("seed", range(24))
def test_random_tables_read_back_equal_in_three_readers(seed, tmp_path):
    table, path = random_table(seed, rows=[1, 70, 3000, 6000][seed % 4]), tmp_path / "table.parquet"
    tailrace.write(table, path, **random_options(seed))
    assert_same_parts(pq.read_table(path), table)

    # Neither of the others has such wide decimals, and Polars drops a map's repeated keys.
    table = table.select([field.name for field in table.schema if "decimal256" not in str(field.type)])
    tailrace.write(table, path, **random_options(seed))
    assert_same_parts(read_with_duckdb(path), table)
    names = [field.name for field in table.schema if "map<" not in str(field.type)]
    assert_same_parts(pl.read_parquet(path, columns=names).to_arrow(), table.select(names))


@pytest.mark.parametrize("seed", range(100, 110))
def test_bytes_depend_on_neither_batches_nor_threads_nor_encodings_of_the_input(seed):
    table, options = random_table(seed, rows=[5000, 24_000][seed % 5 == 0], columns=4), random_options(seed)
    whole = dumps(table, threads=1, **options)
    assert dumps(rebatched(table, 777), threads=3, **options) == whole
    assert dumps(tailrace.open(tailrace.dumps(table, "vortex")), **options) == whole


@pytest.mark.parametrize(
    "values, stored",
    [
        (pa.array([uuid.UUID(int=7).bytes, None], pa.uuid()), None),
        (pa.array(['{"a": 1}', None], pa.json_()), None),
        (pa.array([b"abc", None, b"\0\0\xff"], pa.binary(3)), None),
        (pa.array([5, None, -7], pa.duration("s")), None),
        (pa.array(["a", None], pa.large_string()), None),
        (pa.array(["a", None, "longer than twelve bytes"], pa.string_view()), pa.string()),
        (pa.array([[1], None, []], pa.list_view(pa.int8())), pa.list_(pa.int8())),
        (pa.array([Decimal("-1.5"), None], pa.decimal32(4, 1)), pa.decimal128(4, 1)),
        (pa.array([dt.date(1969, 12, 31), None], pa.date64()), pa.date32()),
        (pa.array([86_399, None], pa.time32("s")), pa.time32("ms")),
        (pa.array([-1, None], pa.timestamp("s", "Asia/Tokyo")), pa.timestamp("ms", "Asia/Tokyo")),
        (pc.run_end_encode(pa.array([4, 4, None, 5])), pa.int64()),
        (pa.array([9, None, 9]).dictionary_encode(), pa.int64()),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_types_come_back_as_themselves_or_as_what_is_stored(values, stored):
    found = read(dumps(pa.table({"v": values})))["v"]
    assert found.type == (stored or values.type)
    assert found.to_pylist() == values.to_pylist()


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


def test_a_pandas_frame_keeps_its_index_and_its_categories_in_order():
    sizes = pd.Categorical(["large", None, "small", "large"], ["small", "medium", "large"], ordered=True)
    frame = pd.DataFrame({"size": sizes}, index=pd.Index([4, 2, 9, 1], name="id"))
    pd.testing.assert_frame_equal(read(dumps(frame)).to_pandas(), frame)
    pd.testing.assert_frame_equal(read(dumps(rebatched(pa.table(frame), 1))).to_pandas(), frame)


def test_metadata_and_field_ids_are_kept():
    field = pa.field("n", pa.int8(), metadata={"PARQUET:field_id": "12"})
    data = dumps(pa.table([[1]], pa.schema([field], {b"owner": b"mill", b"raw": b"\xff"})))
    assert read(data).schema.metadata == {b"owner": b"mill", b"raw": b"\xff"}
    assert [entry[1] for entry in footer(data)[5]] == [b"owner", b"ARROW:schema"]
    assert footer(data)[2][1][9] == 12


def test_variants_are_stored_whole_and_must_have_a_value(tmp_path):
    kind = pa.struct([pa.field("metadata", pa.binary(), nullable=False), ("value", pa.binary())])
    schema = pa.schema([pa.field("v", kind, metadata={"ARROW:extension:name": "arrow.parquet.variant"})])
    no_keys, path = b"\x01\x00\x00", tmp_path / "variant.parquet"
    tailrace.write(pa.table([[{"metadata": no_keys, "value": b"\x0c\x07"}, None]], schema), path)
    assert duckdb.read_parquet(str(path)).fetchall() == [(7,), (None,)]
    assert [element[3] for element in footer(path.read_bytes())[2][1:]] == [1, 0, 0]  # Optional, with required parts.
    with pytest.raises(tailrace.Error, match="has no value"):
        dumps(pa.table([[{"metadata": no_keys, "value": None}, None]], schema))


def test_a_table_without_rows_has_its_schema_and_no_row_group():
    table = pa.table({"n": pa.array([], pa.int16())})
    assert read(dumps(table)) == table
    assert footer(dumps(table))[4] == []


@pytest.mark.parametrize(
    "values, options, code, words",
    [
        (pa.array([(1, 2, 3)], pa.month_day_nano_interval()), {}, "unsupported", "interval"),
        (pa.array([[{}]], pa.list_(pa.struct([]))), {}, "unsupported", "must have a field"),
        (pa.array([b""], pa.binary(0)), {}, "unsupported", "at least 1"),
        (pa.array([Decimal(100)], pa.decimal128(5, -2)), {}, "unsupported", "scale"),
        (pa.array([2**62], pa.timestamp("s")), {}, "unsupported", "out of range"),
        (pa.array([1001], pa.timestamp("ns")), {"timestamp_unit": "us"}, "unsupported", "1001 would lose precision"),
        (pa.array([1], pa.int64()).view(pa.date64()), {}, "unsupported", "would lose precision"),
        (pa.array([1.5]), {"column_encoding": {"odd": "delta_binary_packed"}}, "invalid_argument", "does not suit"),
        (pa.array([b"\xc3\xa9", b"\xc3a"]).view(pa.string()), {}, "corrupt", "UTF-8"),
        (
            pa.array([b"\xc3\xa9", b"\xc3"]).view(pa.string()),
            {"column_encoding": "delta_byte_array"},
            "corrupt",
            "UTF-8",
        ),
    ],
)
def test_what_parquet_cannot_hold_names_the_column_and_spares_the_old_file(values, options, code, words, tmp_path):
    path = tmp_path / "old.parquet"
    path.write_text("old")
    with pytest.raises(tailrace.Error, match=words) as raised:
        tailrace.write(pa.table({"odd": values}), path, **options)
    assert (raised.value.code, '"odd"' in str(raised.value)) == (code, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


# Options


@pytest.mark.parametrize("compression, codec", [("none", "UNCOMPRESSED"), ("snappy", "SNAPPY"), ("zstd", "ZSTD")])
def test_a_filtered_scan_becomes_parquet(compression, codec, path, tmp_path):
    table = pa.table({"n": np.arange(20_000), "text": sentences(20_000, 1), "x": np.arange(20_000) / 8})
    source = tailrace.open(write_vortex("reference", table, tmp_path / "table.vortex"))
    tailrace.write(source.scan(columns=["text", "x"], where="n >= 1234"), path, compression=compression)
    assert_readers_agree(path, table[1234:].select(["text", "x"]))
    assert pq.read_metadata(path).row_group(0).column(0).compression == codec


@pytest.mark.parametrize(
    "options, words",
    [
        ({"compression": "brotli"}, "zstd, snappy, none"),
        ({"compression": "snappy", "compression_level": 3}, "only to zstd"),
        ({"compression_level": 23}, "at most 22"),
        ({"page_bytes": 0}, "page_bytes"),
        ({"timestamp_unit": "s"}, "ms, us, ns"),
        ({"column_encoding": {"fair": "plain"}}, 'did you mean "fare"'),
    ],
)
def test_wrong_options_are_refused(options, words):
    with pytest.raises(tailrace.Error, match=words):
        dumps(pa.table({"fare": [1]}), **options)


def test_timestamps_change_their_unit_at_any_depth_whatever_lies_under_a_null():
    ticks = pa.array(np.array([3000, 1, -2000]), pa.timestamp("ns"), mask=np.array([False, True, False]))
    found = read(dumps(pa.table({"at": pa.ListArray.from_arrays([0, 3], ticks)}), timestamp_unit="us"))["at"]
    assert found.cast(pa.list_(pa.int64())).to_pylist() == [[3, None, -2]]


# Encodings


@pytest.mark.parametrize("encoding", [None, "delta_binary_packed"])
def test_int32_values_that_swing_across_the_range_stay_readable(encoding, path):
    values = np.tile([-2_000_000_000, 2_100_000_000, -(2**31), 2**31 - 1, 0], 300).astype(np.int32)
    export(pa.table({"n": values}), path, dictionary=False, **({"column_encoding": encoding} if encoding else {}))
    assert not encoding or {page.encoding for page in data_pages(path)} == {DELTA_BINARY_PACKED}


def test_each_delta_page_starts_without_a_shared_prefix(path):
    table = required("key", [f"reservoir/north/gauge/{i:07}/level" for i in range(0, 60_000, 3)])
    export(table, path, column_encoding="delta_byte_array", dictionary=False, compression="none", page_bytes=4096)
    pages = data_pages(path)
    assert len(pages) > 3
    assert {(page.encoding, first_delta_value(page)) for page in pages} == {(DELTA_BYTE_ARRAY, 0)}
    assert path.stat().st_size < table.nbytes / 2


@pytest.mark.parametrize("arrow_type", [pa.string(), pa.int64()], ids=str)
def test_an_all_null_column_has_no_empty_dictionary_page(arrow_type, path):
    export(pa.table({"nothing": pa.nulls(300, arrow_type)}), path, compression="none")
    assert [page for page in parquet_pages.chunks(path)[0].pages if page.is_dictionary and page.values == 0] == []
    assert pq.read_metadata(path).row_group(0).column(0).statistics.null_count == 300


def test_an_encoding_goes_to_the_columns_that_it_suits_or_to_those_it_names():
    table = pa.table({"n": [1] * 99, "trip": [{"city": "Oslo", "id": b"ab"}] * 99})
    table = table.append_column("cost", pa.array([Decimal(-3)] * 99, pa.decimal128(30, 0)))
    for choice, expected in [
        ("delta_byte_array", ["dictionary", "delta_byte_array", "delta_byte_array", "dictionary"]),
        ({"trip": "delta_byte_array", "trip.id": "plain"}, ["dictionary", "delta_byte_array", "plain", "dictionary"]),
        ({"cost": "byte_stream_split"}, ["dictionary", "dictionary", "dictionary", "byte_stream_split"]),
        ({"cost": "delta_byte_array", "n": "plain"}, ["plain", "dictionary", "dictionary", "delta_byte_array"]),
    ]:
        data = dumps(table, column_encoding=choice)
        assert [chunks(data, leaf)[0].pages[0].encoding for leaf in range(4)] == expected
        assert read(data) == table


def test_a_dictionary_is_used_while_it_pays(tmp_path):
    rows, path = 60_000, tmp_path / "table.parquet"
    number = np.arange(rows)
    columns = {
        "few": (number % 100, {"dictionary"}),
        "rising": (number, {"delta_binary_packed"}),
        "outliers": (np.where(number % 19 == 0, -1, number + 10**12), {"plain"}),
        "random": (np.frombuffer(noise(8 * rows, 1), np.int64), {"plain"}),
        "late": ([f"{i * (i > 20_000):040}" for i in range(rows)], {"dictionary", "plain"}),
        "after_nulls": (pa.array(number % 3, mask=number < 25_000), {"plain", "dictionary"}),
    }
    table = pa.table({name: values for name, (values, _) in columns.items()})
    tailrace.write(table, path)
    for leaf, (name, (_, encodings)) in enumerate(columns.items()):
        assert chunks(path.read_bytes(), leaf)[0].encodings == encodings, name
    assert dumps(rebatched(table, 999)) == path.read_bytes()
    for found in (pq.read_table(path), read_with_duckdb(path), pl.read_parquet(path).to_arrow()):
        assert found.cast(table.schema) == table


def test_a_dictionary_that_fills_up_within_a_row_leaves_that_row_whole():
    lists = [[7] * 5] * 17_000 + [list(range(i, i + 50_000)) for i in range(0, 200_000, 50_000)]
    table = pa.table({"ids": lists})
    data = dumps(table)
    assert [(page.first_row, page.encoding) for page in chunks(data)[0].pages][-1] == (17_002, "delta_binary_packed")
    assert read(data) == table


# Pages and row groups


@pytest.mark.parametrize("value_bytes", [3000, 50_000])
def test_pages_are_cut_by_bytes_down_to_one_row(value_bytes, path):
    values = [printable_noise(value_bytes, seed) for seed in range(90)]
    export(pa.table({"blob": values}), path, dictionary=False, page_bytes=20_000)
    pages = data_pages(path)
    assert sum(page.values for page in pages) == 90
    assert max(page.uncompressed_bytes for page in pages) <= 20_000 + value_bytes + 64
    assert value_bytes < 20_000 or len(pages) == 90


def test_pages_end_before_the_row_that_would_overfill_them():
    values = [None if i % 3 == 0 else noise(size, i) for i, size in enumerate([96, 96, 296, 96, 5000, 96] * 40)]
    (chunk,) = chunks(dumps(pa.table({"blob": values}), dictionary=False, page_bytes=1000))
    sizes = [0 if value is None else 4 + len(value) for value in values]
    for begin, end in itertools.pairwise([*(page.first_row for page in chunk.pages), len(values)]):
        assert sum(sizes[begin:end]) <= 1000 or np.count_nonzero(sizes[begin:end]) == 1
        assert end == len(values) or sum(sizes[begin : end + 1]) > 1000


@pytest.mark.parametrize("size", [MIB - 20, 2 * MIB])
def test_long_values_share_their_prefix_even_across_batches(size):
    prefix = noise(size, 2)
    batches = (pa.record_batch({"v": [prefix + bytes([i]), None]}) for i in range(40))
    stream = pa.RecordBatchReader.from_batches(pa.schema({"v": pa.binary()}), batches)
    data = dumps(stream, column_encoding="delta_byte_array", compression="none")
    assert len(data) < size + 2000
    assert [value.as_buffer()[-1] % 256 for value in read(data)["v"].drop_null()] == list(range(40))


def test_row_groups_have_the_size_asked_for_whatever_the_batches(path):
    table = pa.Table.from_batches(pa.table({"n": np.arange(2500)}).to_batches(333))
    export(table, path, row_group_rows=1000, threads=4)
    metadata = pq.read_metadata(path)
    assert [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)] == [1000, 1000, 500]


def test_row_groups_are_bounded_in_bytes():
    table = pa.table({"v": pa.concat_arrays([pa.array([bytes(MIB)], pa.binary_view())] * 40)})
    assert [group[3] for group in footer(dumps(table, memory_limit="32MiB"))[4]] == [15, 15, 10]


# Statistics


def test_a_chunk_with_nan_has_no_bounds_for_readers_to_prune_by(path):
    """DuckDB also prunes by the column index, so that must not hide the NaN either."""
    table = pa.table({"x": [4.0, None, NAN, 4.0, 1.0, 2.0, 3.0, None]})
    export(table, path, row_group_rows=4)
    with_nan, without = parquet_pages.chunks(path)
    assert (with_nan.bounds.min, with_nan.bounds.max) == (None, None)
    assert (without.bounds.min, without.bounds.max) == (struct.pack("<d", 1), struct.pack("<d", 3))
    for where in ("x <> 4", "x > 4", "x = 'NaN'"):
        assert count_in_duckdb(path, where) == matching(table, where).num_rows, where


@pytest.mark.parametrize("values", [[NAN, 2.0, -3.0] * 2000, [NAN] * 3000 + [1.0] * 3000], ids=["first", "only"])
def test_nan_is_never_a_bound(values, path):
    export(pa.table({"x": values}), path, dictionary=False, page_bytes=4096)
    for chunk in parquet_pages.chunks(path):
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
    bounds = parquet_pages.chunks(path)[0].bounds
    assert bounds.min and bounds.max and max(len(bounds.min), len(bounds.max)) <= 4096
    low, high = bounds.min.decode(), bounds.max.decode()
    assert value.startswith(low)
    assert value.startswith(high[:-1]) and high[-1] == "\u0100"
    assert (bounds.min_is_exact, bounds.max_is_exact) == (False, False)


@pytest.mark.parametrize("value", [b"\xff" * 6000, "\U0010ffff" * 1500], ids=["binary", "text"])
def test_a_maximum_that_cannot_be_raised_is_left_out(value, path):
    export(pa.table({"v": [value]}), path)
    assert {bounds.max for bounds in parquet_pages.chunks(path)[0].all_bounds} == {None}


def test_megabyte_strings_do_not_bloat_the_statistics(path):
    values = [printable_noise(MIB, seed).decode() for seed in range(5)]
    export(pa.table({"s": values}), path, compression="none", dictionary=False)
    assert path.stat().st_size < 5 * MIB + 64 * 1024
    (chunk,) = parquet_pages.chunks(path)
    assert chunk.bounds.min and chunk.bounds.max
    assert chunk.bounds.min <= min(values).encode() and chunk.bounds.max >= max(values).encode()


@pytest.mark.parametrize("dictionary", [True, False])
@pytest.mark.parametrize(
    "kind, code", [(pa.int16(), "<i"), (pa.uint32(), "<I"), (pa.int64(), "<q"), (pa.float32(), "<f"), (pa.string(), "")]
)
def test_the_page_index_has_each_page_s_own_bounds_and_nulls(kind, code, dictionary):
    rng = np.random.default_rng(3)
    ticks = rng.integers(-300, 300, 5000) + np.arange(5000) // 10
    values = pa.array(ticks, mask=(rng.random(5000) < 0.2) | (abs(np.arange(5000) - 2000) < 900))
    values = values.cast(kind, safe=False)
    (chunk,) = chunks(dumps(pa.table({"v": values}), dictionary=dictionary, page_bytes=800))
    starts = [*(page.first_row for page in chunk.pages), len(values)]
    assert any(chunk.index[1]) and not all(chunk.index[1])
    for page, (begin, end) in enumerate(itertools.pairwise(starts)):
        rows = values[begin:end]
        assert (chunk.index[1][page], chunk.index[5][page]) == (rows.null_count == len(rows), rows.null_count)
        raw = [chunk.index[2][page], chunk.index[3][page]]
        found = [None if not bound else struct.unpack(code, bound)[0] if code else bound.decode() for bound in raw]
        assert found == list(pc.min_max(rows).as_py().values())


@pytest.mark.parametrize("values, order", [(range(900), 1), (range(900, 0, -1), 2), ([1, 9] * 200 + [5] * 500, 0)])
def test_the_page_index_tells_whether_pages_are_sorted(values, order):
    assert chunks(dumps(pa.table({"n": list(values)}), page_bytes=800))[0].index[4] == order


@pytest.mark.parametrize("dictionary", [True, False])
@pytest.mark.parametrize("kind", ["<e", "<f", "<d"])
def test_floats_count_their_nans_and_give_zeros_both_signs(kind, dictionary):
    values = np.array([0.0] * 100 + [np.nan, 1.0] * 50, kind)
    zeros, nans = chunks(dumps(pa.table({"x": values}), dictionary=dictionary, row_group_rows=100))
    assert [zeros.statistics[field] for field in (6, 5, 9)] == [struct.pack(kind, -0.0), struct.pack(kind, 0.0), 0]
    assert (nans.statistics, nans.index) == ({3: 0, 9: 50}, None)


@pytest.mark.parametrize("kind", [pa.decimal128(20, 0), pa.decimal128(38, 0), pa.decimal256(50, 0)], ids=str)
@pytest.mark.parametrize("numbers", [(-1, -(10**19), 255, 10**19, 0), (128, 127, 2**63, 2**63 - 1), (-128, -129, -1)])
def test_wide_decimals_are_bounded_by_value(kind, numbers):
    values = [Decimal(number) for number in numbers]
    data = dumps(pa.table({"d": pa.array(values, kind)}))
    found = pq.read_metadata(io.BytesIO(data)).row_group(0).column(0).statistics
    assert (found.min, found.max) == (min(values), max(values))


@pytest.mark.parametrize("width", [1, 2, 3, 8, 12, 16, 32, 64, 100])
@pytest.mark.parametrize("encoding", [None, "plain", "byte_stream_split", "delta_byte_array"])
def test_fixed_size_binaries_of_any_width_and_alignment_keep_their_values_and_bounds(width, encoding):
    values = [noise(width, seed % 50) for seed in range(2000)]
    unaligned = pa.py_buffer(b"?" + b"".join(values)).slice(1)
    table = pa.table({"x": pa.Array.from_buffers(pa.binary(width), len(values), [None, unaligned])})
    data = dumps(table, column_encoding=encoding and {"x": encoding}, page_bytes=3000)
    assert read(data)["x"].to_pylist() == values
    chunk = pq.read_metadata(io.BytesIO(data)).row_group(0).column(0)
    assert chunk.has_dictionary_page == (encoding is None)
    assert (chunk.statistics.min, chunk.statistics.max) == ((min(values), max(values)) if width <= 64 else (None, None))
