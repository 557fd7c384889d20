"""Arrow's C interfaces and IPC, in both directions, against pyarrow, Polars and DuckDB."""

import datetime as dt
import gc
import io
import random
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import tailrace

ROWS = 70


def sample(values, arrow_type):
    """ROWS values, drawn from `values` and null."""
    rng = random.Random(str(arrow_type))
    return pa.array([rng.choice([*values, None]) for _ in range(ROWS)], arrow_type)


def coded(codes, entries, **options):
    return pa.DictionaryArray.from_arrays(sample(range(len(entries)), codes), entries, **options)


TEXT = ["", "a", "twelve bytes", "thirteen byte", "größer als zwölf Bytes"]
BYTES = [b"", b"\xff\x00", b"\x80" * 40]
LISTS = [[], [1], [2, None, 3]]
DECIMALS = [Decimal("-12345.67"), Decimal("0.01")]
POINT = pa.struct([pa.field("x", pa.int32(), nullable=False), ("name", pa.string())])
LABEL = pa.dictionary(pa.int8(), pa.string())

COLUMNS = {
    "null": pa.nulls(ROWS),
    "bool": sample([True, False], pa.bool_()),
    **{f"int{bits}": sample([-128, 127], f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": sample([0, 2**bits - 1], f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": sample([-1.5, 1024.0], f"float{bits}") for bits in (16, 32, 64)},
    **{f"decimal{bits}": sample(DECIMALS, getattr(pa, f"decimal{bits}")(9, 2)) for bits in (32, 64, 128, 256)},
    "wide decimal": sample([10**76 - 1, -(10**76) + 1], pa.decimal256(76, 0)),
    "negative scale": sample([Decimal("12E+3")], pa.decimal128(5, -3)),
    **{name: sample([dt.date(1969, 7, 20)], name) for name in ("date32", "date64")},
    **{name: sample([0, 86_399], name) for name in ("time32[s]", "time32[ms]", "time64[us]", "time64[ns]")},
    **{f"timestamp[{unit}]": sample([-1, 10**9], pa.timestamp(unit)) for unit in ("s", "ms", "us", "ns")},
    "zoned": sample([0, 10**15], pa.timestamp("us", "Europe/Paris")),
    **{f"duration[{unit}]": sample([-1, 10**9], pa.duration(unit)) for unit in ("s", "ms", "us", "ns")},
    "interval": sample([(1, -2, 3)], pa.month_day_nano_interval()),
    **{name: sample(TEXT, name) for name in ("string", "large_string", "string_view")},
    **{name: sample(BYTES, name) for name in ("binary", "large_binary", "binary_view")},
    "fixed binary": sample([b"abc", b"\0\0\0"], pa.binary(3)),
    "uuid": pa.ExtensionArray.from_storage(pa.uuid(), sample([bytes(range(16))], pa.binary(16))),
    **{kind.__name__: sample(LISTS, kind(pa.int16())) for kind in (pa.list_, pa.large_list)},
    **{kind.__name__: sample(LISTS, kind(pa.int16())) for kind in (pa.list_view, pa.large_list_view)},
    "overlapping views": pa.ListViewArray.from_arrays([3, 0] * (ROWS // 2), [2, 4] * (ROWS // 2), TEXT),
    "fixed list": sample([["a", None], ["", "b"]], pa.list_(pa.string(), 2)),
    "struct": sample([{"x": 1, "name": None}, {"x": 2, "name": "b"}], POINT),
    "empty struct": sample([{}], pa.struct([])),
    "map": sample([[], [("k", 1), ("l", None)]], pa.map_(pa.string(), pa.int8(), keys_sorted=True)),
    "deep": sample([[[{"x": 1, "name": "a"}, None], None, []]], pa.list_(pa.large_list(POINT))),
    "dictionary": coded(pa.int8(), pa.array(TEXT)),
    "ordered dictionary": coded(pa.uint64(), pa.array([3.5, -1.0]), ordered=True),
    "dictionary of structs": coded(pa.int16(), pa.array([{"x": 1}, {"x": 2}], POINT)),
    "list of dictionaries": sample([["a", "b", None], []], pa.list_(LABEL)),
    "dictionary of dictionaries": coded(pa.int32(), pa.array([["a"], ["b", "a"]], pa.list_(LABEL))),
}
TABLE = pa.table(COLUMNS, metadata={"origin": "test"})
SLICED = pa.concat_tables([TABLE.slice(3, 9), TABLE.slice(0, 0), TABLE.slice(13)])


def read(data, **options):
    table = pa.table(tailrace.open(data).scan(**options))
    table.validate(full=True)
    return table


def through_ipc(data, container="arrows"):
    """Writes with Tailrace, and reads with pyarrow."""
    written = tailrace.dumps(data, container)
    table = (pa.ipc.open_file if container == "arrow" else pa.ipc.open_stream)(written).read_all()
    table.validate(full=True)
    return table


def ipc_bytes(table, container="arrows", **options):
    """Writes with pyarrow."""
    sink = io.BytesIO()
    new = pa.ipc.new_file if container == "arrow" else pa.ipc.new_stream
    with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)
    return sink.getvalue()


def values_of(table):
    """Nanoseconds have no Python type, so flat columns are compared as they are."""
    nested = lambda column: pa.types.is_nested(column.type) or pa.types.is_dictionary(column.type)  # noqa: E731
    return {name: c.to_pylist() if nested(c) else c for name, c in zip(table.column_names, table.columns, strict=True)}


def assert_same(found, expected):
    assert found.schema.equals(expected.schema, check_metadata=True)
    assert values_of(found) == values_of(expected)


def read_as_declared(data):
    reader = pa.RecordBatchReader.from_stream(tailrace.open(data), schema=TABLE.schema)
    table = reader.read_all()
    table.validate(full=True)
    return table


@pytest.mark.parametrize("container", ["arrow", "arrows"])
@pytest.mark.parametrize("table", [TABLE, SLICED, TABLE.slice(0, 0)], ids=["whole", "sliced", "empty"])
def test_every_type_goes_from_a_c_stream_to_ipc(table, container):
    assert_same(through_ipc(table, container), table)


@pytest.mark.parametrize("container", ["arrow", "arrows"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lz4"},
        {"compression": "zstd"},
        {"use_legacy_format": True, "metadata_version": pa.ipc.MetadataVersion.V4},
    ],
    ids=["plain", "lz4", "zstd", "old framing"],
)
def test_every_type_goes_from_ipc_to_a_c_stream(container, options):
    assert_same(read_as_declared(ipc_bytes(SLICED, container, **options)), SLICED)


def test_a_sliced_root_and_misaligned_buffers_are_read():
    rows = pa.chunked_array([TABLE.to_batches()[0].to_struct_array().slice(5, 20)])
    assert values_of(through_ipc(rows)) == values_of(TABLE.slice(5, 20))
    odd = pa.py_buffer(b"\0" + (2**40).to_bytes(8, "little"))[1:]
    assert through_ipc(pa.table({"n": pa.Array.from_buffers(pa.int64(), 1, [None, odd])}))["n"].to_pylist() == [2**40]


def test_a_root_that_is_no_struct_is_one_column():
    assert through_ipc(pa.chunked_array([[1], [None]])).to_pydict() == {"value": [1, None]}


@pytest.mark.parametrize("ends", [pa.int16(), pa.int32(), pa.int64()])
def test_run_ends_are_read_flat(ends):
    plain = pa.array(["a", "a", None, None, "b", "c", "c"])
    table = pa.table({"runs": pc.run_end_encode(plain, run_end_type=ends).slice(1, 5)})
    assert through_ipc(table) == read(ipc_bytes(table)) == pa.table({"runs": plain.slice(1, 5)})


@pytest.mark.parametrize("version", [pa.ipc.MetadataVersion.V4, pa.ipc.MetadataVersion.V5])
def test_a_union_fails_only_its_own_column(version):
    ids, members = pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])]
    sparse = pa.UnionArray.from_sparse(ids, members)
    dense = pa.UnionArray.from_dense(ids, pa.array([0, 0], pa.int32()), members)
    data = ipc_bytes(pa.table({"sparse": sparse, "dense": dense, "n": [7, 8]}), metadata_version=version)
    assert read(data, columns=["n"]).to_pydict() == {"n": [7, 8]}
    with pytest.raises(tailrace.Error, match=r"sparse.*union"):
        tailrace.open(data).scan()


def labels(*chunks):
    """A table of one dictionary column, from pairs of codes and entries."""
    arrays = [pa.DictionaryArray.from_arrays(pa.array(c, pa.int8()), pa.array(e, pa.string())) for c, e in chunks]
    return pa.table({"label": pa.chunked_array(arrays)})


@pytest.mark.parametrize(("container", "deltas"), [("arrows", False), ("arrows", True), ("arrow", True)])
def test_dictionaries_grow_by_deltas_or_are_replaced(container, deltas):
    table = labels(([0, None], ["a"]), ([1, 0], ["a", "b"]), ([2], ["a", "b", "c"]))
    assert_same(read(ipc_bytes(table, container, emit_dictionary_deltas=deltas)), table)


@pytest.mark.parametrize("container", ["arrow", "arrows"])
@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_compressed_ipc_opens_elsewhere(codec, container):
    def read_back(data):
        return (pa.ipc.open_file if container == "arrow" else pa.ipc.open_stream)(data).read_all()

    packed = tailrace.dumps(SLICED, container, compression=codec, threads=3)
    assert_same(read_back(packed), read_back(tailrace.dumps(SLICED, container)))

    # Each batch brings another dictionary, which must not overtake the batches that are still being compressed.
    words = [[f"word {batch}"] * 20_000 for batch in range(8)]
    table = pa.table({"word": pa.chunked_array(pa.array(part).dictionary_encode() for part in words)})
    packed = tailrace.dumps(table, container, compression=codec, threads=3)
    assert len(packed) < len(tailrace.dumps(table, container)) / 10
    in_polars = (pl.read_ipc if container == "arrow" else pl.read_ipc_stream)(packed)
    for found in (read_back(packed), read(packed), in_polars.cast(pl.String).to_arrow()):
        assert found["word"].cast(pa.string()) == table["word"].cast(pa.string())


def test_a_dictionary_keeps_its_unused_entries_in_order():
    table = labels(([2, 2], ["z", "unused", "a"]))
    for found in (read(ipc_bytes(table)), through_ipc(table, "arrow"), through_ipc(table, "arrows")):
        assert found["label"].chunk(0).dictionary.to_pylist() == ["z", "unused", "a"]


def test_null_and_repeated_entries_are_merged_away():
    found = read(ipc_bytes(labels(([0, 1, 2, 3], ["a", None, "b", "a"]))))["label"].chunk(0)
    assert (found.indices.to_pylist(), found.dictionary.to_pylist()) == ([0, None, 1, 0], ["a", "b"])


@pytest.mark.parametrize("container", ["arrow", "arrows"])
def test_changing_dictionaries_open_in_polars(container):
    table = labels(([None], []), ([0, 1], ["a", "b"]), ([1, None, 0], ["c", "a"]))
    written = io.BytesIO(tailrace.dumps(table, container))
    frame = pl.read_ipc(written) if container == "arrow" else pl.read_ipc_stream(written)
    assert frame["label"].to_list() == table["label"].to_pylist()


def test_a_file_refuses_more_entries_than_its_codes_can_index():
    table = labels(*((range(100), [f"{chunk}-{i}" for i in range(100)]) for chunk in range(2)))
    assert_same(through_ipc(table, "arrows"), table)
    with pytest.raises(tailrace.Error, match="200 entries need wider codes than int8"):
        tailrace.dumps(table, "arrow")


def test_a_batch_is_halved_until_its_dictionary_fits():
    table = pa.table({"label": [str(i) for i in range(1000)]})
    found = pa.RecordBatchReader.from_stream(tailrace.open(ipc_bytes(table)), schema=pa.schema({"label": LABEL}))
    column = found.read_all()["label"]
    assert (column.type, column.num_chunks, column.to_pylist()) == (LABEL, 8, table["label"].to_pylist())


@pytest.mark.parametrize(
    ("column", "requested", "granted"),
    [
        ("string", pa.string_view(), True),
        ("string_view", pa.large_binary(), True),
        ("dictionary", pa.large_string(), True),
        ("int32", pa.dictionary(pa.uint8(), pa.int32()), True),
        ("bool", pa.dictionary(pa.int8(), pa.bool_()), True),
        ("fixed list", pa.dictionary(pa.int8(), pa.list_(pa.string(), 2)), True),
        ("list_", pa.large_list_view(pa.int16()), True),
        ("decimal256", pa.decimal32(9, 2), True),
        ("binary", pa.string(), False),
        ("int32", pa.int64(), False),
    ],
)
def test_a_requested_schema_picks_layouts_but_not_values(column, requested, granted):
    scan = tailrace.open(ipc_bytes(TABLE)).scan([column])
    found = pa.RecordBatchReader.from_stream(scan, schema=pa.schema({column: requested})).read_all()
    found.validate(full=True)
    assert found[column].type == (requested if granted else TABLE[column].type)
    expected = TABLE[column].cast(requested) if requested == pa.large_binary() else TABLE[column]
    assert found[column].to_pylist() == expected.to_pylist()


def test_buffers_in_memory_are_borrowed_and_outlive_the_file():
    data = ipc_bytes(pa.table({"n": range(1000), "text": ["some text"] * 1000}))
    whole = pa.py_buffer(data)
    table = read(data)
    gc.collect()
    for column in table.columns:
        assert whole.address <= column.chunk(0).buffers()[-1].address < whole.address + whole.size
    assert table["n"].to_pylist() == list(range(1000))


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view"])
def test_ipc_holds_nothing_of_rows_that_were_left_out(kind):
    table = pa.table({"text": pa.array(["a secret of some length", "public text of some length"], kind)})
    assert b"secret" not in tailrace.dumps(table.slice(1), "arrows")


def test_a_large_file_is_read_by_column_and_row(tmp_path):
    table = pa.table({"n": range(200_000), "text": pc.cast(pa.array(range(200_000)), pa.string())})
    (path := tmp_path / "large.arrow").write_bytes(ipc_bytes(table, "arrow"))
    assert tailrace.open(path).num_rows == len(table)
    assert read(path, threads=2) == table
    assert read(path, columns=["text"], rows=[5, 199_999])["text"].to_pylist() == ["5", "199999"]


def test_polars_and_duckdb_produce_and_consume():
    frame = pl.DataFrame({"n": [1, None], "text": TEXT[-2:], "items": LISTS[1:], "nothing": [None, None]})
    for write in (frame.write_ipc, frame.write_ipc_stream):
        written = io.BytesIO()
        write(written, compression="lz4")
        assert pl.DataFrame(tailrace.open(written.getvalue()).scan(strings="views")).equals(frame)
    assert through_ipc(frame).to_pylist() == frame.to_dicts()
    scan = tailrace.open(tailrace.dumps(duckdb.sql("SELECT 1.5 AS d, 'é' AS s, {'a': [1]} AS o"), "arrow")).scan()
    assert duckdb.from_arrow(scan).fetchall() == [(Decimal("1.5"), "é", {"a": [1]})]


@pytest.mark.parametrize("failure", [OSError, ValueError, KeyError, RuntimeError])
def test_the_failure_of_a_stream_comes_back_and_is_not_taken_for_damage(failure):
    def batches():
        yield pa.record_batch({"n": [1]})
        raise failure("the line went dead")

    with pytest.raises(tailrace.Error, match="the line went dead") as caught:
        tailrace.dumps(pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches()), "arrows")
    assert caught.value.code == "io"


def strings(offsets, data):
    return pa.Array.from_buffers(pa.string(), 2, [None, pa.array(offsets, pa.int32()).buffers()[1], pa.py_buffer(data)])


@pytest.mark.parametrize(
    ("column", "nullable", "cause"),
    [
        (strings([0, 1, 2], b"\xc3\xa9"), True, "UTF-8"),
        (strings([0, 3, 2], b"abc"), True, "offsets"),
        (pa.DictionaryArray.from_arrays([0, 5], ["a"], safe=False), True, "code"),
        (pa.array([1, None]), False, "not nullable"),
    ],
)
def test_invalid_contents_name_the_column(column, nullable, cause):
    table = pa.Table.from_arrays([column], schema=pa.schema([pa.field("bad", column.type, nullable)]))
    for data in (table, tailrace.open(ipc_bytes(table))):
        with pytest.raises(tailrace.Error, match=f"bad.*{cause}") as raised:
            tailrace.dumps(data, "arrows")
        assert raised.value.code == "corrupt"


class Pipe:
    def __init__(self, data):
        self.read = io.BytesIO(data).read


def copied(source):
    return read(tailrace.dumps(tailrace.open(source), "arrows"))


@pytest.mark.parametrize("source", [bytes, Pipe])
def test_a_stream_may_end_only_between_messages(source):
    batch = pa.record_batch({"n": [1, 2]})
    data = ipc_bytes(pa.Table.from_batches([batch, batch]))
    schema_end, batch_size = batch.schema.serialize().size, batch.serialize().size
    rows_by_end = {schema_end: 0, schema_end + batch_size: 2, len(data) - 8: 4, len(data): 4}
    for end in range(schema_end, len(data) + 1):
        if end in rows_by_end:
            assert len(copied(source(data[:end]))) == rows_by_end[end]
        else:
            with pytest.raises(tailrace.Error, match="cut short"):
                copied(source(data[:end]))


@pytest.mark.parametrize("source", [bytes, Pipe])
@pytest.mark.parametrize("extra", [b"\n", b"\0" * 4, b"\0" * 8, b"\xff" * 4, b"trailing bytes"])
def test_other_bytes_after_a_stream_are_an_error(extra, source):
    with pytest.raises(tailrace.Error, match="after the end") as raised:
        copied(source(ipc_bytes(pa.table({"n": [1]})) + extra))
    assert raised.value.code == "corrupt"


@pytest.mark.parametrize("source", [bytes, Pipe])
def test_streams_end_to_end_are_one_table(source):
    first, second = ipc_bytes(labels(([0, 1], ["a", "b"]))), ipc_bytes(labels(([0], ["c"])), compression="lz4")
    plain = ipc_bytes(pa.table({"label": pa.array(["d"], pa.large_string())}))
    assert copied(source(first + second[:-8] + plain + first))["label"].to_pylist() == list("abcdab")
    with pytest.raises(tailrace.Error, match=r"other columns.*label: int64"):
        copied(source(first + ipc_bytes(pa.table({"label": [1]}))))


def test_a_file_that_is_cut_or_followed_by_another_is_an_error():
    first, second = (ipc_bytes(pa.table({"n": [n]}), "arrow") for n in (1, 2))
    with pytest.raises(tailrace.Error, match="cut short"):
        tailrace.open(first[:-1])
    with pytest.raises(tailrace.Error, match="end to end"):
        tailrace.open(first + second)


def test_the_stream_inside_a_file_has_its_entries_in_time():
    table = labels(([None], []), ([0, 1], ["a", "b"]), ([0], ["b"]), ([1, None, 0], ["c", "a"]))
    written = tailrace.dumps(table, "arrow")
    for reader in (pa.ipc.open_stream(written[8:]), pa.ipc.open_file(written)):
        assert reader.read_all().to_pylist() == table.to_pylist()


def test_a_file_stores_a_dictionary_that_does_not_grow_once():
    assert tailrace.dumps(labels(([0], ["first", "second"]), ([0], ["second"])), "arrow").count(b"second") == 1


def test_every_slice_of_run_ends_is_read():
    plain = pa.array([1, 1, None, None, 2, 3, 3])
    runs = pc.run_end_encode(plain)
    for begin in range(len(plain)):
        for size in range(len(plain) - begin + 1):
            assert (
                through_ipc(pa.table({"c": runs.slice(begin, size)}))["c"].to_pylist()
                == plain[begin:][:size].to_pylist()
            )


EXTENSIONS = [pa.array([b"a" * 16, b"b" * 16], pa.uuid()), pa.array(["1", "[2]"], pa.json_())]


@pytest.mark.parametrize("values", EXTENSIONS, ids=["uuid", "json"])
def test_an_extension_survives_under_a_dictionary_and_run_ends(values):
    coded = pa.DictionaryArray.from_arrays(pa.array([0, 1, 1], pa.int32()), values)
    table = pa.table({"coded": coded, "runs": pa.RunEndEncodedArray.from_arrays([1, 3], values)})
    flat = pa.table(dict.fromkeys(table.column_names, values.take([0, 1, 1])))
    expected = flat.set_column(0, "coded", coded)
    assert_same(pa.table(tailrace.open(table)), expected)
    assert_same(pa.table(tailrace.open(flat).scan(dictionaries="coded")), expected)
    assert pa.table(tailrace.open(tailrace.dumps(table, "vortex"))).schema == expected.schema
    # In an IPC schema, pyarrow would refuse the dictionary.
    assert_same(through_ipc(table), flat)
    assert pq.read_table(io.BytesIO(tailrace.dumps(table, "parquet"))) == flat


def test_an_extension_whose_storage_is_a_dictionary_stays_one():
    field = pa.field("c", LABEL, metadata={"ARROW:extension:name": "shop.label", "ARROW:extension:metadata": ""})
    table = labels(([0], ["a"])).rename_columns(["c"]).cast(pa.schema([field]))
    assert_same(through_ipc(table), table)
    assert_same(pa.table(tailrace.open(tailrace.dumps(table, "vortex"))), table)


@pytest.mark.parametrize("format", ["arrows", "vortex", "parquet"])
@pytest.mark.parametrize("nullable", [False, True])
@pytest.mark.parametrize("names", [["metadata", "value"], ["value", "metadata"]], ids=str)
def test_every_storage_of_an_unshredded_variant_is_a_variant(names, nullable, format):
    parts = {"metadata": pa.array([b"\x01\x00\x00"]), "value": pa.array([b"\x0c\x2a"], pa.large_binary())}
    fields = [pa.field(name, parts[name].type, nullable) for name in names]
    column = pa.StructArray.from_arrays([parts[name] for name in names], fields=fields)
    extension = {"ARROW:extension:name": "arrow.parquet.variant", "ARROW:extension:metadata": ""}
    table = pa.table([column], schema=pa.schema([pa.field("v", column.type, metadata=extension)]))
    assert tailrace.dumps(tailrace.open(tailrace.dumps(table, format)), "ndjson") == b'{"v":42}\n'


def test_a_producer_of_one_batch_is_taken():
    class Producer:
        def __init__(self, data):
            self.__arrow_c_array__ = data.__arrow_c_array__

    batch = pa.record_batch({"n": [1]}, metadata={"owner": "ann"})
    assert_same(pa.table(tailrace.open(Producer(batch))), pa.table(batch))
    assert tailrace.dumps(Producer(pa.array([1])), "ndjson") == b'{"value":1}\n'


def test_a_name_with_a_nul_is_refused_only_by_the_c_interface():
    text = b'{"s":{"a\\u0000b":1,"a\\u0000c":2}}\n'
    file = tailrace.open(tailrace.dumps(tailrace.open(text), "arrows"))
    assert tailrace.dumps(file, "ndjson") == text
    assert "\0" not in repr(file)
    with pytest.raises(tailrace.Error, match=r'"a\\0b" holds a NUL'):
        pa.schema(file)


def test_bad_text_that_a_filter_keeps_names_its_column(tmp_path):
    table = pa.table({"word": pa.array([b"ok"] * 99 + [b"\xff"]).view(pa.string())})
    with pa.ipc.new_file(tmp_path / "words.arrow", table.schema) as writer:
        writer.write_table(table)
    scan = tailrace.open(tmp_path / "words.arrow").scan(where="word <> 'ok'")
    with pytest.raises(pa.ArrowInvalid, match='column "word".*UTF-8'):
        pa.table(scan)
    with pytest.raises(tailrace.Error, match='^column "word": a string'):
        tailrace.dumps(scan, "ndjson")
