"""JSON and CSV, from real files and as other programs read them. tests/text compares every byte with an oracle."""

import base64
import csv
import datetime as dt
import gzip
import io
import json
import struct
import uuid
import zlib
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from support import INF, NAN, TICKS_PER_SECOND, duck, parse_timestamp, read_json, sentences, write_vortex

import tailrace
import vortex

FORMATS = ["json", "ndjson", "csv", "cube-default", "cube-compact", "cube-columnar"]


@pytest.fixture(scope="module")
def orders():
    rng, rows = np.random.default_rng(1), 12_000
    cities = pa.array(["Oslo", 'Bern, "CH"', "東京", "", None]).take(rng.integers(5, size=rows))
    return pa.table(
        {
            "id": np.arange(rows) // 7,
            "city": cities,
            "note": [f"order {n} was\n{'late' * (n % 9)}" for n in rng.integers(10**6, size=rows)],
            "price": pa.array(rng.integers(10**6, size=rows) / 100, mask=rng.random(rows) < 0.1),
            "tax": pa.array([Decimal(int(n)) / 100 for n in rng.integers(9, size=rows)], pa.decimal128(15, 2)),
            "day": pa.array(rng.integers(9000, 9900, size=rows, dtype=np.int32)).cast(pa.date32()),
            "at": pa.array(rng.integers(2**30, size=rows) * 10**6, pa.timestamp("us")),
            "open": np.ones(rows, bool),
        }
    )


@pytest.mark.parametrize("writer", ["default", "compact"])
def test_compressed_vortex_gives_the_bytes_that_arrow_gives(orders, writer, tmp_path):
    getattr(vortex.io.VortexWriteOptions, writer)().write(orders, str(tmp_path / "orders.vortex"))
    file = tailrace.open(tmp_path / "orders.vortex")
    for format in FORMATS:
        assert tailrace.dumps(file, format, threads=3) == tailrace.dumps(orders, format, threads=1)
        few = file.scan(where="price < 100", batch_rows=50)
        assert tailrace.dumps(few, format) == tailrace.dumps(pa.table(few), format)


@pytest.mark.parametrize("columns", [64, 65, 128, 200])
def test_a_wide_row_is_its_columns_side_by_side(orders, columns):
    """Wide rows are printed in groups of columns, and columns of one type share a printer."""
    rng, rows = np.random.default_rng(columns), 300
    kinds = rng.integers(orders.num_columns, size=columns)
    table = pa.table({f"c{i}": orders.column(int(kind)).slice(i, rows) for i, kind in enumerate(kinds)})
    file = tailrace.open(pa.py_buffer(tailrace.dumps(table, "vortex")))
    alone = [tailrace.dumps(table.select([name]), "ndjson").splitlines() for name in table.column_names]
    expected = [b"{" + b",".join(member[1:-1] for member in row) + b"}" for row in zip(*alone)]
    for source in (table, file):
        assert tailrace.dumps(source, "ndjson").splitlines() == expected
        assert tailrace.dumps(source, "json").count(b"},") == rows - 1


def test_other_programs_read_the_same_values(orders):
    rows = orders.to_pylist()
    for row in rows:
        row.update(day=row["day"].isoformat(), at=row["at"].isoformat())
    assert json.loads(tailrace.dumps(orders, "json")) == [row | {"tax": float(row["tax"])} for row in rows]
    text = io.StringIO(tailrace.dumps(orders, "csv").decode(), newline="")
    assert list(csv.DictReader(text, strict=True)) == [
        {name: "" if value is None else str(value) for name, value in row.items()} | {"open": "true"} for row in rows
    ]


@pytest.fixture(params=[".json", ".ndjson"])
def path(request, tmp_path):
    """A file of each kind of JSON."""
    return tmp_path / f"table{request.param}"


def exported(column, path):
    """The column's values after a trip through JSON."""
    tailrace.write(pa.table({"v": column}), path)
    return [row["v"] for row in read_json(path)]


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


def variants(*values, names=()):
    offsets = np.cumsum([0, *map(len, names)]).tolist()
    metadata = bytes([1, len(names), *offsets]) + b"".join(names)
    storage = pa.struct([pa.field("metadata", pa.binary(), nullable=False), pa.field("value", pa.binary())])
    field = pa.field("v", storage, metadata={"ARROW:extension:name": "arrow.parquet.variant"})
    return pa.table([pa.array([{"metadata": metadata, "value": v} for v in values], storage)], pa.schema([field]))


SPELLINGS = [
    (pa.array([np.float16(0.1)]), "0.1"),
    (pa.array([uuid.UUID(int=255).bytes], pa.uuid()), '"00000000-0000-0000-0000-0000000000ff"'),
    (pa.array([dt.timedelta(days=-1, microseconds=5)]), '"-PT86399.999995S"'),
    (pa.array([(1, 2, 3)], pa.month_day_nano_interval()), '"P1M2DT0.000000003S"'),
    (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())), '{"a":1}'),
    (pa.array([[(1, "a")]], pa.map_(pa.int8(), pa.string())), '[{"key":1,"value":"a"}]'),
    (pa.array(["x"]).dictionary_encode(), '"x"'),
    (pa.array(['{"not": closed'], pa.json_()), r'"{\"not\": closed"'),
]


@pytest.mark.parametrize("column, text", SPELLINGS, ids=[str(column.type) for column, _ in SPELLINGS])
def test_rarer_types_have_a_spelling(column, text):
    assert tailrace.dumps(pa.table({"v": column}), "ndjson").decode() == f'{{"v":{text}}}\n'


def test_a_variant_is_the_json_that_it_stands_for():
    array = bytes([3, 2, 0, 1, 4, 1 << 2, 2 << 2 | 1]) + b'a"'
    double = bytes([7 << 2]) + struct.pack("<d", 1.5)
    record = bytes([2, 2, 1, 0, 0, len(array), len(array) + len(double)]) + array + double
    table = variants(record, bytes([8 << 2, 2]) + struct.pack("<i", -5), None, names=[b"x", b"list"])
    assert tailrace.dumps(table, "json") == b'[{"v":{"list":[true,"a\\""],"x":1.5}},{"v":-0.05},{"v":null}]\n'


def test_a_variant_that_refers_to_its_members_twice_is_refused():
    value = bytes([0])
    for _ in range(40):
        value = bytes([3, 2, 0, 0, len(value)]) + value
    with pytest.raises(tailrace.Error, match='column "v": the members of a variant overlap'):
        tailrace.dumps(variants(value), "ndjson")


def test_a_spreadsheet_gets_no_formula_and_otherwise_text_is_exact():
    table = pa.table({"@name": ["=1+1", "-a,b", "", None], "n": [-1.0, float("nan"), float("-inf"), None]})
    assert (
        tailrace.dumps(table, "csv", spreadsheet=False)
        == b'@name,n\r\n=1+1,-1.0\r\n"-a,b",NaN\r\n"",-Infinity\r\n,\r\n'
    )
    assert tailrace.dumps(table[:2], "csv", spreadsheet=True).decode() == (
        "\ufeff'@name,n\r\n'=1+1,-1.0\r\n\"'-a,b\",NaN\r\n"
    )


FORMULAS = [
    "=1+1",
    "=A1",
    "=сумма",
    '=HYPERLINK("x",A1)',
    "@SUM(A1:A9)",
    "-2+IF(A1,1,0)",
    "+LOG10(2)",
    "+hyperlink (A1)",
]
FORMULAS += ["+cmd|' /c calc'!A0", "-1+[book.xlsx]Sheet1!A1", "+'file:///a.ods'#$Sheet1.A1"]
PROSE = [
    "",
    "=",
    "=)",
    "==>",
    "=🙂",
    "-",
    "-5 degrees (cold)",
    "+1 (555) 010-0000",
    "+1(555)010",
    "@ann | thanks!",
    "a=b(1)",
]


@pytest.mark.parametrize("cell", FORMULAS)
def test_a_formula_needs_the_option_spreadsheet(cell):
    with pytest.raises(tailrace.Error, match=r'^column "note": row 1 is .*spreadsheet'):
        tailrace.dumps(pa.table({"note": ["fine", cell]}), "csv")
    with pytest.raises(tailrace.Error, match=r"name of a column.*spreadsheet"):
        tailrace.dumps(pa.table({cell: [1]}), "csv")


def test_prose_that_starts_with_a_sign_needs_no_option():
    table = pa.table({"-5": PROSE})
    assert tailrace.dumps(table, "csv") == tailrace.dumps(table, "csv", spreadsheet=False)


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())], ids=str)
def test_the_first_formula_is_named_by_its_row(kind):
    table = pa.table({"note": pa.array(["fine"] * 123_456 + ["=1", "fine"] * 50_000, kind)})
    with pytest.raises(tailrace.Error, match="row 123456 is =1"):
        tailrace.dumps(table.to_reader(50_000), "csv", threads=2)


def test_a_formula_that_no_row_shows_is_no_error():
    unused = pa.DictionaryArray.from_arrays([1, None], ["=1", "fine"])
    hidden = pa.Array.from_buffers(pa.string(), 2, [pa.py_buffer(b"\x01"), *pa.array(["fine", "=1"]).buffers()[1:]])
    assert tailrace.dumps(pa.table({"a": unused, "b": hidden}), "csv") == b"a,b\r\nfine,fine\r\n,\r\n"


def test_bool8_is_written_as_booleans():
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([0, -2, None], pa.int8()))
    assert tailrace.dumps(pa.table({"b": flags}), "json") == b'[{"b":false},{"b":true},{"b":null}]\n'


@pytest.mark.parametrize("format", FORMATS)
def test_text_that_is_not_utf8_names_its_column_and_leaves_no_file(format, tmp_path):
    halves = pa.array([b"fine"] * 100_000 + [b"\xc3", b"\xa9"]).view(pa.string())
    with pytest.raises(tailrace.Error, match='column "word".*UTF-8'):
        tailrace.write(pa.table({"word": halves}), tmp_path / "out", format=format)
    assert list(tmp_path.iterdir()) == []


def test_csv_quotes_what_needs_quoting(tmp_path):
    notes = ["plain", "a, b", 'say "hi"', "two\nlines", " padded ", "水車"]
    table = pa.table({"note, free": pa.array(notes, pa.string_view()), "n": [1, None, -3, 4, 5, 2**63 - 1]})
    tailrace.write(table, tmp_path / "table.csv")
    with open(tmp_path / "table.csv", newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, strict=True)
    assert header == table.column_names
    assert rows == [[note, "" if n is None else str(n)] for note, n in zip(notes, table["n"].to_pylist())]


@pytest.mark.parametrize("delimiter", ["\t", ";", "|", " ", "/"])
@pytest.mark.parametrize("strings", ["offsets", "views"])
def test_quoting_follows_the_delimiter(delimiter, strings):
    texts = ["a,b", f"a{delimiter}b", "x" * 70 + delimiter, 'say"hi"', "plain"]
    table = pa.table({f"te{delimiter}xt": texts, "list": [[text] for text in texts], "n": [-1.5] * 5})
    expected = io.StringIO()
    rows = [[text, json.dumps([text]), -1.5] for text in texts]
    csv.writer(expected, delimiter=delimiter).writerows([table.column_names, *rows])
    written = tailrace.dumps(tailrace.open(table).scan(strings=strings), "csv", output_delimiter=delimiter)
    assert written.decode() == expected.getvalue()


@pytest.mark.parametrize("name", ["a|b", "a;b", "a\tb", " a "])
def test_a_name_that_could_suggest_another_dialect_is_quoted(name):
    assert tailrace.dumps(pa.table({name: ["x|y"]}), "csv") == f'"{name}"\r\nx|y\r\n'.encode()


def test_a_header_can_be_left_out():
    assert tailrace.dumps(pa.table({"=a": [1], "b": [2]}), "csv", output_header=False) == b"1,2\r\n"


def one_gzip_member(data):
    decoder = zlib.decompressobj(wbits=31)
    plain = decoder.decompress(data)
    assert decoder.eof and not decoder.unused_data
    return plain


@pytest.mark.parametrize("format", ["csv", "ndjson", "cube-columnar"])
@pytest.mark.parametrize("rows", [0, 12_000])
def test_compressed_text_is_one_stream_whatever_the_batches(format, rows, orders):
    table = orders[:rows]
    plain = tailrace.dumps(table, format)
    for codec in ("gzip", "zstd"):
        packed = tailrace.dumps(table, format, compression=codec, threads=3)
        assert packed == tailrace.dumps(tailrace.open(table).scan(batch_rows=999, threads=1), format, compression=codec)
        assert pa.input_stream(pa.py_buffer(packed), compression=codec).read() == plain
        if codec == "gzip":
            assert one_gzip_member(packed) == plain
        if rows:
            assert len(packed) < len(plain) / 2
            assert packed != tailrace.dumps(table, format, compression=codec, compression_level=1)


@pytest.mark.parametrize("name", ["a.tsv", "a.csv.gz", "a.tsv.zst", "a.jsonl.gz", "a.json.zst"])
def test_a_name_says_how_text_is_written(name, orders, tmp_path):
    table, path = orders.select(["id", "note"]), tmp_path / name
    tailrace.write(table, path)
    magic = {".gz": b"\x1f\x8b", ".zst": b"\x28\xb5\x2f\xfd", ".tsv": b"id\tnote\r\n"}[path.suffix]
    assert path.read_bytes().startswith(magic)
    assert duckdb.sql(f"FROM '{path}'").fetchall() == list(zip(*table.to_pydict().values()))
    assert tailrace.open(path).to_arrow() == table


def test_the_files_of_a_folder_are_named_for_what_they_hold(orders, tmp_path):
    table = orders.select(["id", "note"])
    options = {"format": "csv", "output_delimiter": "tab", "compression": "gzip"}
    tailrace.write(table[:8000], tmp_path, file_bytes=20_000, **options)
    tailrace.write(table[8000:], tmp_path, mode="append", **options)
    assert {"".join(path.suffixes) for path in tmp_path.iterdir()} == {".tsv.gz"}
    assert all(one_gzip_member(path.read_bytes()).startswith(b"id\tnote") for path in tmp_path.iterdir())
    assert tailrace.open(tmp_path).to_arrow() == table


@pytest.mark.parametrize("open_file", [open, gzip.open])
def test_a_file_object_is_compressed_exactly_once(open_file, tmp_path):
    with open_file(tmp_path / "a.csv.gz", "wb") as file:
        tailrace.write(pa.table({"n": [1]}), file)
    assert one_gzip_member((tmp_path / "a.csv.gz").read_bytes()) == b"n\r\n1\r\n"


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("a.csv.bz2", {}, "not as .bz2"),
        ("a.parquet.gz", {}, "compressed from within"),
        ("a.csv", {"compression": "snappy"}, "gzip, zstd or none"),
        ("a.arrow", {"compression": "gzip"}, "lz4, zstd or none"),
        ("a.csv", {"compression_level": 3}, "only to zstd and gzip"),
        ("a.csv.gz", {"compression_level": 10}, "from 0 to 9"),
        ("a.csv", {"output_delimiter": "."}, "cannot be '.'"),
        ("a.csv", {"output_delimiter": "é"}, "one ASCII character"),
        ("a.json", {"output_delimiter": ";"}, "does not apply"),
    ],
    ids=str,
)
def test_a_name_or_option_that_cannot_be_honoured_is_refused(name, options, message, tmp_path):
    with pytest.raises(tailrace.Error, match=message):
        tailrace.write(pa.table({"n": [1]}), tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
