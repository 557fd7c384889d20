"""Parquet as an input: its types, what a scan reads of it, and what survives on the way back to Parquet."""

import datetime as dt
import io
import json
import struct

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from counting import CountingFile
from shell import PACKAGED, run
from support import duck, peak_growth

import tailrace


def read(source, columns=None, **options):
    scan = tailrace.open(source, **options).scan(columns)
    return pa.Table.from_batches(scan, pa.schema(scan))


def parquet(table, **options):
    out = io.BytesIO()
    pq.write_table(table, out, **options)
    return out.getvalue()


def test_columns_are_picked_from_nested_row_groups():
    table = pa.table(
        {
            "trip": [{"fare": n, "stops": [n, None]} if n % 7 else None for n in range(2500)],
            "tags": pa.array([[("k", n)] for n in range(2500)], pa.map_(pa.string(), pa.int32())),
            "trip.fare": [str(n) for n in range(2500)],
            "id": range(2500),
        }
    )
    data = parquet(table, row_group_size=1000)
    assert read(data) == table
    assert read(data, ["id", "trip.fare"]) == table.select(["id", "trip.fare"])
    assert read(data, ["trip.stops"]).column(0) == pc.struct_field(table["trip"], "stops")
    assert read(parquet(table[:0])) == table[:0]


def test_the_native_command_reads_parquet():
    table = pa.table({"city": ["Oslo", None], "stops": [[1], []]})
    result = run("convert", "-", "-", "--to", "arrows", input=parquet(table, compression="brotli"))
    assert pa.ipc.open_stream(result.stdout).read_all() == table


@pytest.mark.parametrize("store_schema", [True, False])
def test_types_and_metadata_are_as_pyarrow_gives_them(store_schema):
    element = pa.field("x", pa.int8(), metadata={"unit": "m", "PARQUET:field_id": "4"})
    kinds = [pa.timestamp("s", "Europe/Oslo"), pa.date64(), pa.time32("s"), pa.duration("ms"), pa.large_string()]
    kinds += [pa.binary_view(), pa.large_list(element), pa.list_view(pa.int8()), pa.list_(pa.float16(), 3)]
    kinds += [pa.dictionary(pa.uint8(), pa.string(), True), pa.dictionary(pa.int8(), pa.int64()), pa.decimal32(5, 2)]
    kinds += [pa.decimal256(5, 2), pa.json_(), pa.uuid(), pa.bool8(), pa.binary(3), pa.null()]
    kinds += [pa.map_(pa.large_string(), pa.int8(), True), pa.struct([element.with_nullable(False)])]
    schema = pa.schema([(f"c{i}", kind) for i, kind in enumerate(kinds)], {"source": b"survey"})
    data = parquet(pa.table([pa.nulls(2, kind) for kind in kinds], schema), store_schema=store_schema)
    expected = pq.ParquetFile(pa.BufferReader(data)).schema_arrow
    found = pa.schema(tailrace.open(data))
    # The layout of strings is chosen by `strings`, whatever the file declares.
    plain = {"c4": pa.string(), "c5": pa.binary(), "c18": pa.map_(pa.string(), pa.int8(), store_schema)}
    assert found == pa.schema([field.with_type(plain.get(field.name, field.type)) for field in expected])
    assert found.metadata == expected.metadata
    assert found.field("c6").type.value_field.metadata == expected.field("c6").type.value_field.metadata
    assert read(data).to_pylist() == [dict.fromkeys(schema.names)] * 2


def test_an_ordered_dictionary_keeps_its_unused_entries():
    sizes = pa.DictionaryArray.from_arrays(
        pa.array([2, None, 0], pa.int8()), ["small", "medium", "large"], ordered=True
    )
    assert read(parquet(pa.table({"size": sizes})))["size"].chunk(0) == sizes


@pytest.mark.parametrize("ids", [range(101, 104), range(7, -2, -3), range(3)])
def test_a_named_range_index_of_pandas_is_a_column(ids, tmp_path):
    frame = pd.DataFrame({"v": [1, 2, 3]}, index=pd.RangeIndex.from_range(ids, name="id"))
    frame.to_parquet(path := tmp_path / "in.parquet", row_group_size=2)
    assert read(path).to_pydict() == {"v": [1, 2, 3], "id": list(ids)}
    assert pa.table(tailrace.open(path).scan(["v"], where=f"id = {ids[2]}"))["v"].to_pylist() == [3]
    tailrace.write(tailrace.open(path).scan(where="v > 1"), tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame.iloc[1:])
    run("verify", path)

    assert read(parquet(pa.table(frame)[:2])).column_names == ["v"]  # The index is that of other rows.
    assert read(parquet(pa.table(frame.rename_axis(None)))).column_names == ["v"]


def test_files_whose_extension_types_differ_are_no_table(tmp_path):
    for unit in "MD":
        pd.DataFrame({"c": pd.period_range("2026-01", periods=1, freq=unit)}).to_parquet(tmp_path / f"{unit}.parquet")
    with pytest.raises(tailrace.Error, match=r'"c" is the extension pandas.period.*D.parquet.*M.parquet.*types'):
        read(tmp_path)
    assert read(tmp_path, types={"c": "int64"})["c"].to_pylist() == [20454, 672]


def test_an_integer_of_128_bits_does_not_keep_other_columns_from_being_read(tmp_path):
    frame = pl.DataFrame({"wide": pl.Series([1, None], dtype=pl.Int128), "id": [7, 8]})
    frame.write_parquet(tmp_path / "t.parquet")
    frame.write_ipc(tmp_path / "t.arrow")
    for name in ("t.parquet", "t.arrow"):
        assert read(tmp_path / name, ["id"])["id"].to_pylist() == [7, 8]
    assert read(tmp_path / "t.parquet").schema.field("wide").type == pa.binary(16)


def test_pyarrow_reads_our_fixed_size_lists_within_null_structs(tmp_path):
    rows = [{"b": {"a": [1]}}, None]
    inner = pa.struct([pa.field("a", pa.list_(pa.int8(), 1), nullable=False)])
    column = pa.array(rows, pa.struct([pa.field("b", inner, nullable=False)]))
    tailrace.write(pa.table({"c": column}), path := tmp_path / "t.parquet")
    assert pq.read_table(path)["c"].to_pylist() == read(path)["c"].to_pylist() == rows


def int96(moments, metadata=None):
    out = io.BytesIO()
    table = pa.table({"at": moments})
    with pq.ParquetWriter(out, table.schema, use_deprecated_int96_timestamps=True, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(metadata or {})
    return out.getvalue()


@pytest.mark.parametrize(("year", "unit"), [(2026, "ns"), (9999, "us"), (1, "us")])
def test_int96_timestamps_do_not_wrap(year, unit):
    moments = [dt.datetime(2000, 1, 1), None, dt.datetime(year, 12, 31, 3, 0, 0, 1)]
    found = read(int96([moments]))["at"]
    assert found.type.value_type == pa.timestamp(unit)
    assert found.cast(pa.list_(pa.timestamp("us"))).to_pylist() == [moments]


@pytest.mark.parametrize("far_file", range(3))
def test_int96_has_one_unit_in_a_table_of_many_files(far_file, tmp_path):
    moments = [dt.datetime(9999 if i == far_file else 2024, 6, 30) for i in range(3)]
    for i, moment in enumerate(moments):
        (tmp_path / f"{i}.parquet").write_bytes(int96([moment]))
    assert read(tmp_path)["at"].to_pylist() == moments

    (tmp_path / "3.parquet").write_bytes(int96(pa.array([1001], pa.timestamp("ns"))))
    with pytest.raises(tailrace.Error, match="types"):
        read(tmp_path)
    assert read(tmp_path, types={"at": "timestamp[us]"})["at"].to_pylist() == [
        *moments,
        dt.datetime(1970, 1, 1, 0, 0, 0, 1),
    ]


def test_sparks_int96_is_in_microseconds_unless_types_says_otherwise():
    data = int96(pa.array([1001], pa.timestamp("ns")), {"org.apache.spark.version": "4.0.0"})
    assert pa.schema(tailrace.open(data)).field("at").type == pa.timestamp("us")
    with pytest.raises(tailrace.Error, match="finer digits than microseconds.*types"):
        read(data)
    assert read(data, types={"at": "timestamp[ns]"})["at"][0].value == 1001
    with pytest.raises(tailrace.Error, match="outside the years.*types"):
        read(int96([dt.datetime(9999, 1, 1)]), types={"at": "timestamp[ns]"})


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ("{'a': i, 'b': [i::VARCHAR]}::VARIANT", ""),
        ("CASE WHEN i = 1 THEN 'x'::VARIANT WHEN i = 2 THEN i::VARIANT END", ""),
        ("'POINT(1 2)'::GEOMETRY", "(GEOPARQUET_VERSION 'NONE')"),
        ("'POINT(1 2)'::GEOMETRY('OGC:CRS83')", "(GEOPARQUET_VERSION 'NONE')"),
        ("'01:02:03+00'::TIMETZ", ""),
        ("'{}'::JSON", ""),
        ("'00112233-4455-6677-8899-aabbccddeeff'::UUID", ""),
    ],
    ids=["shredded variant", "mixed variant", "geometry", "geometry with a CRS", "time in UTC", "JSON", "UUID"],
)
def test_logical_types_survive_from_parquet_to_parquet(values, options, tmp_path):
    db = duck()
    db.execute(f"COPY (SELECT {values} AS v FROM range(4) t(i)) TO '{tmp_path}/in.parquet' {options}")
    tailrace.write(tailrace.open(tmp_path / "in.parquet"), tmp_path / "out.parquet")
    before, after = (
        db.sql(f"SELECT typeof(v), v::VARCHAR FROM '{tmp_path}/{name}.parquet'").fetchall() for name in ("in", "out")
    )
    assert after == before


def test_damage_is_an_error_that_says_where():
    data = parquet(pa.table({"n": range(1000)}))
    with pytest.raises(tailrace.Error, match="magic bytes"):
        read(data[:-100])
    with pytest.raises(tailrace.Error, match='column "n": row group 0, page 0'):
        read(data[:4] + b"\xff" * 40 + data[44:])


def changed(table, old, new, **options):
    """A file in which a number is another wherever it is stored first."""
    data = parquet(table, compression="none", use_dictionary=False, **options)
    return data.replace(struct.pack("<q", old), struct.pack("<q", new), 1)


def test_every_read_tests_the_checksums_of_pages(tmp_path):
    data = changed(pa.table({"n": [1, 0x1122334455, 2**62]}), 0x1122334455, 7, write_page_checksum=True)
    with pytest.raises(tailrace.Error, match='column "n": row group 0, page 0.*checksum'):
        read(data)
    assert read(data, verify_checksums=False)["n"].to_pylist() == [1, 7, 2**62]
    result = run("verify", "-", command=PACKAGED, input=data, status=1)
    assert b'column "n", row group 0, page 0' in result.stdout + result.stderr


@pytest.mark.parametrize("write_page_index", [False, True])
def test_verify_tests_the_bounds_of_row_groups_and_pages(write_page_index):
    table = pa.table({"n": np.arange(4000) + (1 << 40)})
    options = {"row_group_size": 2000, "max_rows_per_page": 500, "write_page_index": write_page_index}
    run("verify", "-", command=PACKAGED, input=parquet(table, **options))
    data = changed(table, (1 << 40) + 100, (1 << 40) + (700 if write_page_index else 2700), **options)
    result = run("verify", "-", command=PACKAGED, input=data, status=1)
    assert (b"rows 0 to 499" if write_page_index else b"rows 0 to 1999") in result.stdout + result.stderr


def test_inspect_shows_row_groups_and_each_columns_storage():
    table = pa.table({"n": range(300), "trip": [{"to": "Oslo", "fare": 1.5}] * 300})
    data = parquet(table, row_group_size=200, compression={"n": "zstd", "trip.to": "snappy", "trip.fare": "none"})
    groups = list(map(pq.ParquetFile(pa.BufferReader(data)).metadata.row_group, range(2)))
    found = json.loads(run("inspect", "-", "--json", command=PACKAGED, input=data).stdout)
    assert [group["rows"] for group in found["row_groups"]] == [200, 100]
    assert [column["codecs"] for column in found["columns"]] == [["zstd"], ["none", "snappy"]]
    assert found["columns"][0]["bytes"] == sum(group.column(0).total_compressed_size for group in groups)
    assert found["columns"][0]["encodings"] == list(groups[0].column(0).encodings)
    text = run("inspect", "-", command=PACKAGED, input=data).stdout.decode()
    assert "2 row groups" in text and "zstd" in text


ROWS = 400_000


@pytest.fixture(scope="module")
def log():
    """`id` ascends, `key` is even and in no order, and `noise` does not compress."""
    rng = np.random.default_rng(0)
    return pa.table({"id": np.arange(ROWS), "key": rng.permutation(ROWS) * 2, "noise": rng.random(ROWS)})


def share_read(data, action):
    source = CountingFile(data)
    action(tailrace.open(source))
    return source.bytes_read / len(data)


def test_opening_and_planning_read_only_the_tail(log):
    assert share_read(parquet(log), lambda file: (file.scan().splits(), file.scan().count())) < 0.02


@pytest.mark.parametrize("write_page_index", [False, True])
def test_splits_together_cost_about_one_scan(log, write_page_index):
    def read_splits(file):
        assert pa.concat_tables(map(pa.table, file.scan().splits())) == log

    assert share_read(parquet(log, write_page_index=write_page_index, use_dictionary=False), read_splits) < 1.5


@pytest.mark.parametrize(
    ("layout", "query", "count"),
    [
        ({}, {"columns": ["id"]}, ROWS),
        ({"row_group_size": 20_000}, {"where": "id BETWEEN 250000 AND 250009"}, 10),
        ({"write_page_index": True}, {"where": "id BETWEEN 250000 AND 250009"}, 10),
        ({"write_page_index": True}, {"rows": [5, 399_000]}, 2),
        ({"bloom_filter_options": {"key": {"ndv": ROWS, "fpp": 0.01}}}, {"where": "key IN (5001, 7777)"}, 0),
    ],
    ids=["columns", "row groups", "page index", "rows", "Bloom filter"],
)
def test_a_scan_reads_only_what_it_needs(log, layout, query, count):
    def scan(file):
        assert pa.table(file.scan(**query)).num_rows == count

    assert share_read(parquet(log, use_dictionary=False, **layout), scan) < (0.3 if count == ROWS else 0.2)


def test_a_dictionary_rules_out_its_row_group():
    def scan(file):
        assert file.scan(where="city = 'city 13'").count() == 0

    cities = pa.array([f"city {2 * i}" for i in range(200)]).take(
        np.random.default_rng(0).integers(200, size=2_000_000)
    )
    assert share_read(parquet(pa.table({"city": cities})), scan) < 0.1


def test_a_source_that_fails_is_an_io_error(log):
    class Failing(io.BytesIO):
        is_broken = False

        def read(self, size=-1):
            if self.is_broken:
                raise OSError("the disk is gone")
            return super().read(size)

    file = tailrace.open(source := Failing(parquet(log[:50_000])))
    source.is_broken = True
    with pytest.raises(tailrace.Error, match="the disk is gone") as raised:
        tailrace.dumps(file, "json")
    assert raised.value.code == "io"


@pytest.mark.parametrize("encoding", [None, "delta_byte_array"])
def test_a_small_file_of_long_repeats_is_read_within_the_memory_limit(encoding, tmp_path):
    text = pa.array(["a" * 20_000])
    column = pa.RunEndEncodedArray.from_arrays([15_000], text)
    tailrace.write(
        pa.table({"s": column}), tmp_path / "t.parquet", **({"column_encoding": encoding} if encoding else {})
    )
    assert (tmp_path / "t.parquet").stat().st_size < 20_000
    code = "print(sum(len(batch) for batch in tailrace.open(sys.argv[1]).scan(memory_limit='32MiB')))"
    growth, printed = peak_growth(code, tmp_path / "t.parquet")
    assert printed == ["15000"]
    assert growth < 100 << 20


def test_memory_does_not_grow_with_a_row_group_or_a_file(tmp_path):
    code = "print(sum(len(batch) for batch in tailrace.open(sys.argv[1]).scan(threads=1)))"

    def growth(rows, row_group_size):
        ids = pa.arange(0, rows)
        table = pa.table({"id": ids, "twice": pc.multiply(ids, 2), "text": ids.cast(pa.string())})
        pq.write_table(table, path := tmp_path / "t.parquet", row_group_size=row_group_size, use_dictionary=False)
        grown, printed = peak_growth(code, path)
        assert printed == [str(rows)]
        return grown

    small = growth(500_000, 500_000)
    assert growth(5_000_000, 5_000_000) < small + (24 << 20)
    assert growth(5_000_000, 500_000) < small + (24 << 20)
