"""An output holds nothing of the rows, columns and nulls that it does not show."""

import base64
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tailrace

FORMATS = ["vortex", "parquet", "arrow", "arrows"]
ROWS = 3000
TENANTS = pa.array(["a", "b", "a"] * (ROWS // 3))


def emails(ordered=False):
    """Tenant b's entry comes first, and tenant a's are first used in the reverse of their order."""
    codes = pa.array([2, 0, 1] * (ROWS // 3), pa.int16())
    return pa.DictionaryArray.from_arrays(codes, ["secret@b", "ann@a", "zoe@a"], ordered=ordered)


def in_lists(values):
    return pa.ListArray.from_arrays(pa.array(range(len(values) + 1), pa.int32()), values)


NESTINGS = {
    "column": lambda values: values,
    "struct": lambda values: pa.StructArray.from_arrays([values], ["e"]),
    "list": in_lists,
    "fixed list": lambda values: pa.FixedSizeListArray.from_arrays(values, 1),
    "map": lambda values: pa.MapArray.from_arrays(range(ROWS + 1), ["k"] * ROWS, values),
    "list of structs": lambda values: in_lists(pa.StructArray.from_arrays([values], ["e"])),
}


def read(source):
    return pa.table(tailrace.open(source))


def plain_bytes(data, format, **options):
    """Without a codec, so that any entry shows."""
    return tailrace.dumps(data, format, **options, **({"compression": "none"} if format == "parquet" else {}))


def entries_in(array):
    if isinstance(array, pa.ChunkedArray):
        return [entry for chunk in array.chunks for entry in entries_in(chunk)]
    if pa.types.is_dictionary(array.type):
        return array.dictionary.to_pylist()
    if pa.types.is_struct(array.type):
        return [entry for i in range(array.type.num_fields) for entry in entries_in(array.field(i))]
    return entries_in(array.values) if pa.types.is_nested(array.type) else []


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("nesting", NESTINGS)
def test_a_filter_drops_the_entries_of_other_rows(nesting, format):
    table = pa.table({"tenant": TENANTS, "email": NESTINGS[nesting](emails())})
    written = plain_bytes(tailrace.open(table).scan(where="tenant = 'a'"), format)
    assert b"secret" not in written
    found = read(written)["email"]
    assert set(entries_in(found)) == {"ann@a", "zoe@a"}
    assert found.to_pylist() == [row["email"] for row in table.to_pylist() if row["tenant"] == "a"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("choice", [{"rows": [0, 3]}, {"row_range": (0, 1)}, {"limit": 1}], ids=str)
def test_any_choice_of_rows_drops_entries(choice, format):
    source = tailrace.open(tailrace.dumps(pa.table({"email": emails()}), "vortex"))
    assert entries_in(read(tailrace.dumps(source.scan(**choice), format))["email"]) == ["zoe@a"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("nesting", ["column", "list"])
def test_a_partition_has_only_its_own_entries(nesting, format, tmp_path):
    table = pa.table({"tenant": TENANTS, "email": NESTINGS[nesting](emails())})
    tailrace.write(table, tmp_path / "lake", format=format, partition_by="tenant")
    (path,) = (tmp_path / "lake" / "tenant=a").iterdir()
    assert set(entries_in(read(path)["email"])) == {"ann@a", "zoe@a"}


@pytest.mark.parametrize("format", FORMATS)
def test_an_entry_under_a_null_parent_is_not_in_use(format):
    hidden = pa.StructArray.from_arrays([emails()], ["e"], mask=pa.array([False, True, False] * (ROWS // 3)))
    assert b"secret" not in plain_bytes(tailrace.open(pa.table({"s": hidden})).scan(limit=10), format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("nest", [NESTINGS["column"], in_lists], ids=["struct", "list"])
def test_an_ordered_dictionary_keeps_its_entries_beside_one_that_does_not(nest, format):
    both = pa.StructArray.from_arrays([emails(ordered=True), emails()], ["ordered", "unordered"])
    written = tailrace.dumps(tailrace.open(pa.table({"both": nest(both)})).scan(limit=1), format)
    assert entries_in(read(written)["both"]) == ["secret@b", "ann@a", "zoe@a", "zoe@a"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("options", [{}, {"dictionaries": "email"}, {"strings": "views"}], ids=str)
def test_a_dictionary_that_only_the_file_chose_stays_behind(options, format):
    table = pa.table({"tenant": TENANTS, "email": ["ann@a.example", "secret@b.example", "zoe@a.example"] * (ROWS // 3)})
    scan = tailrace.open(tailrace.dumps(table, "vortex")).scan(where="tenant = 'a'", **options)
    assert b"secret" not in plain_bytes(scan, format)


@pytest.mark.parametrize("format", ["vortex", "parquet"])
def test_the_kept_entries_depend_on_neither_batches_nor_threads(format):
    random = np.random.default_rng(0)
    codes = pa.array(random.integers(500, size=ROWS), mask=random.random(ROWS) < 0.1)
    column = pa.DictionaryArray.from_arrays(codes, [f"entry {i}" for i in range(500)])
    table = pa.table({"tenant": TENANTS, "d": column, "l": in_lists(column)})
    written = {
        tailrace.dumps(tailrace.open(table.to_reader(rows)).scan(where="tenant = 'a'", threads=threads), format)
        for rows, threads in [(ROWS, 1), (7, 1), (501, 3)]
    }
    assert len(written) == 1


def masked(array):
    """The same buffers, with the second row null."""
    validity = pa.py_buffer(bytes([0b101]))
    children = None
    if pa.types.is_struct(array.type):
        children = [array.field(i) for i in range(array.type.num_fields)]
    elif pa.types.is_nested(array.type):
        children = [array.values]
    own = array.buffers()[1 : array.type.num_buffers] if children else array.buffers()[1:]
    return pa.Array.from_buffers(array.type, 3, [validity, *own], children=children)


SECRET = b"SECRET!!"
WORDS = ["open", SECRET.decode() * 2, "open to all readers"]
NUMBERS = [1, int.from_bytes(SECRET, "little"), 3]
REQUIRED = [pa.field("s", pa.string(), False), pa.field("n", pa.int64(), False)]


@pytest.mark.parametrize("format", ["arrow", "arrows"])
@pytest.mark.parametrize(
    "array",
    [
        pa.array(WORDS),
        pa.array(WORDS, pa.large_binary()),
        pa.array(WORDS, pa.string_view()),
        pa.array(["a", SECRET, "b"], pa.binary_view()),
        pa.array(NUMBERS),
        pa.array([b"12345678", SECRET, b"12345678"], pa.binary(8)),
        pa.array([[word] for word in WORDS]),
        pa.array([[word] for word in WORDS], pa.list_view(pa.string())),
        pa.array([[number] for number in NUMBERS], pa.list_(pa.int64(), 1)),
        pa.array([[[word]] for word in WORDS], pa.list_(pa.list_(pa.string()), 1)),
        pa.StructArray.from_arrays([WORDS, NUMBERS], ["s", "n"]),
        pa.StructArray.from_arrays([WORDS, NUMBERS], fields=REQUIRED),
    ],
    ids=lambda array: str(array.type),
)
def test_ipc_holds_no_bytes_from_under_a_null(array, format):
    table = pa.table({"c": masked(array)})
    written = tailrace.dumps(table, format)
    assert SECRET not in written
    found = (pa.ipc.open_file if format == "arrow" else pa.ipc.open_stream)(written).read_all()
    found.validate(full=True)
    assert found.to_pylist() == table.to_pylist()


def test_ipc_holds_no_boolean_from_under_a_null():
    written = {tailrace.dumps(pa.table({"b": masked(pa.array([True, bit, False]))}), "arrows") for bit in (False, True)}
    assert len(written) == 1


def test_views_that_repeat_do_not_pass_for_the_whole_buffer():
    _, views, data = pa.array(["open to everyone", SECRET * 2], pa.binary_view()).buffers()
    twice = pa.Array.from_buffers(pa.binary_view(), 2, [None, pa.py_buffer(views.to_pybytes()[:16] * 2), data[:32]])
    assert SECRET not in tailrace.dumps(pa.table({"v": twice}), "arrows")


FRAME = pd.DataFrame({"id": pd.array([1, None, 3], "Int8"), "layoff": [4, 5, 6]}, index=pd.RangeIndex(100, 103))


def scan_of(frame, *columns, **options):
    return tailrace.open(tailrace.dumps(frame, "vortex")).scan(*columns, **options)


@pytest.mark.parametrize("format", FORMATS)
def test_pandas_metadata_keeps_just_what_is_true_of_some_columns(format):
    table = read(tailrace.dumps(scan_of(FRAME, ["id"]), format))
    assert b"layoff" not in table.schema.metadata[b"pandas"]
    pd.testing.assert_frame_equal(table.to_pandas(), FRAME[["id"]])


def test_pandas_metadata_that_pyarrow_left_stale_is_corrected():
    stale = pa.table(FRAME).select(["id"]).set_column(0, "id", pa.array([1000, None, 3]))
    table = read(tailrace.dumps(stale, "arrows"))
    assert b"layoff" not in table.schema.metadata[b"pandas"]
    assert table.to_pandas()["id"].to_dict() == {100: 1000, 101: None, 102: 3}


def test_pandas_metadata_that_is_true_keeps_its_bytes():
    assert pa.schema(scan_of(FRAME)).metadata == pa.table(FRAME).schema.metadata


def test_an_index_that_is_left_out_is_not_named():
    schema = pa.schema(scan_of(FRAME.set_index(pd.Index(list("abc"), name="badge")), ["id"]))
    assert b"badge" not in schema.metadata[b"pandas"]


def test_a_range_does_not_label_other_rows():
    assert pa.schema(scan_of(FRAME, where="layoff > 4")).pandas_metadata["index_columns"] == []


def test_a_widened_column_keeps_its_values_and_its_nulls_in_pandas(tmp_path):
    tailrace.write(FRAME, tmp_path / "a.vortex")
    tailrace.write(pd.DataFrame({"id": pd.array([2**62 + 1], "Int64")}), tmp_path / "b.vortex")
    assert read(tmp_path).to_pandas()["id"].tolist() == [1, pd.NA, 3, 2**62 + 1]


def test_a_cast_keeps_the_index_and_is_not_undone():
    frame = FRAME.set_index(pd.Index([7, 9, 8], name="badge"))
    found = pa.table(tailrace.open(tailrace.dumps(frame, "vortex"), types={"id": "string", "badge": "int8"}))
    assert found.to_pandas()["id"].dropna().to_dict() == {7: "1", 8: "3"}


def test_a_named_range_is_written_as_a_column():
    frame = FRAME.rename_axis("key")
    assert tailrace.dumps(frame[["layoff"]], "csv") == b"layoff,key\r\n4,100\r\n5,101\r\n6,102\r\n"
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(tailrace.dumps(frame, "parquet"))), frame)


@pytest.mark.parametrize(("first", "columns"), [(0, ["n", "day"]), (100, ["n", "__index_level_0__", "day"])])
def test_partitioned_rows_keep_labels_that_are_more_than_positions(first, columns, tmp_path):
    frame = pd.DataFrame({"day": list("aab"), "n": [1, 2, 3]}, index=pd.RangeIndex(first, first + 3))
    tailrace.write(frame, tmp_path / "lake", format="parquet", partition_by="day")
    assert read(tmp_path / "lake").column_names == columns
    assert read(tmp_path / "lake").to_pandas()["n"].to_dict() == frame["n"].to_dict()
    (path,) = (tmp_path / "lake" / "day=b").iterdir()
    assert b'"day"' not in pq.read_schema(path).metadata[b"pandas"]


def test_a_copy_of_the_schema_goes_with_any_column_and_other_metadata_stays():
    metadata = {b"org.apache.spark.sql.parquet.row.metadata": json.dumps(["id", "layoff"]).encode(), b"owner": b"ann"}
    table = pa.table({"id": [1], "layoff": [2]}, metadata=metadata)
    assert pa.schema(tailrace.open(table).scan(limit=1)).metadata == metadata
    assert pa.schema(tailrace.open(table).scan(["id"])).metadata == {b"owner": b"ann"}


def test_the_record_of_a_key_does_not_list_the_other_partitions(tmp_path):
    frame = pl.DataFrame({"tenant": pl.Series(["acme", "globex"], dtype=pl.Enum(["acme", "globex"])), "n": [1, 2]})
    tailrace.write(frame, tmp_path, format="parquet", partition_by="tenant")
    metadata = pq.read_metadata(tmp_path / "tenant=acme" / "part-0.parquet").metadata
    assert b"globex" not in base64.b64decode(metadata[b"tailrace.partition_keys.v1"])
    assert pa.table(tailrace.open(tmp_path))["tenant"].to_pylist() == ["acme", "globex"]
