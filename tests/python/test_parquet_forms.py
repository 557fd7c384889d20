"""What the format allows or old writers did, and installed ones do not: files made by hand."""

import gzip
import struct
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_by_hand import (
    BYTE_ARRAY,
    DOUBLE,
    FIXED,
    INT32,
    OPTIONAL,
    REPEATED,
    REQUIRED,
    Chunk,
    chunk,
    dictionary_page,
    group,
    leaf,
    levels,
    page,
    parquet_file,
    plain,
    varint,
)
from support import duck

import tailrace

TEXT, MAP, MAP_KEY_VALUE, LIST, ENUM, DECIMAL, UINT32, INT8, BSON = ({6: n} for n in (0, 1, 2, 3, 4, 5, 13, 15, 20))
NUMBERS = [leaf("n", REQUIRED, INT32)]
TYPE_ORDER = {7: [{1: {}}]}


def values(data, **options):
    table = pa.table(tailrace.open(data).scan(**options))
    table.validate(full=True)
    return table.column(0).to_pylist()


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (leaf("a", REPEATED, INT32), [[1, 2], [], [3]]),
        (group("a", REQUIRED, [leaf("item", REPEATED, INT32)], LIST), [[1, 2], [], [3]]),
        (group("a", REQUIRED, [group("bag", REPEATED, [leaf("x", REQUIRED, INT32)])], LIST), [[1, 2], [], [3]]),
        (group("a", REQUIRED, [group("map", REPEATED, [leaf("key", REQUIRED, INT32)])], MAP), [[1, 2], [], [3]]),
        *(
            (
                group("a", REQUIRED, [group(name, REPEATED, [leaf("x", REQUIRED, INT32)])], LIST),
                [[{"x": 1}, {"x": 2}], [], [{"x": 3}]],
            )
            for name in ("array", "a_tuple")
        ),
    ],
    ids=["bare", "two levels", "other names", "map without values", "array", "tuple"],
)
def test_old_forms_of_lists(column, expected):
    data = parquet_file(3, [column], [chunk([0, 1, 0, 0], [1, 1, 0, 1], [1, 2, 3])])
    assert values(data) == pq.read_table(pa.BufferReader(data))["a"].to_pylist() == expected


@pytest.mark.parametrize("annotation", [MAP, MAP_KEY_VALUE])
def test_a_map_whose_key_is_declared_optional(annotation):
    def with_keys(definitions, keys):
        entry = group("key_value", REPEATED, [leaf("key", OPTIONAL, BYTE_ARRAY, TEXT), leaf("value", OPTIONAL, INT32)])
        chunks = [chunk([0, 1, 0], definitions, keys), chunk([0, 1, 0], [3, 2, 3], [1, 3])]
        return parquet_file(2, [group("tags", OPTIONAL, [entry], annotation)], chunks)

    assert values(with_keys([3, 3, 3], [b"a", b"b", b"c"])) == [[("a", 1), ("b", None)], [("c", 3)]]
    with pytest.raises(tailrace.Error, match='found a null in "key"'):
        list(tailrace.open(with_keys([3, 2, 3], [b"a", b"c"])).scan())


@pytest.mark.parametrize("rows", [None, [0], [1], [2], [3], [0, 2], [1, 3]])
def test_rows_may_span_pages(rows):
    lists = [[[1, 2], [3]], [[4], [], [5, 6, 7]], [], [[8]]]
    entries = [(0, 2, 1), (2, 2, 2), (1, 2, 3), (0, 2, 4), (1, 1, None), (1, 2, 5), (2, 2, 6), (2, 2, 7)]
    entries += [(0, 0, None), (0, 2, 8)]
    column = group("a", REQUIRED, [group("array", REPEATED, [leaf("array", REPEATED, INT32)], LIST)], LIST)
    for step in range(1, 6):
        pages = b""
        for start in range(0, len(entries), step):
            repetitions, definitions, numbers = zip(*entries[start : start + step])
            pages += chunk(repetitions, definitions, [n for n in numbers if n]).pages + page(0, b"")
        found = values(parquet_file(4, [column], [Chunk(len(entries), pages)]), rows=rows)
        assert found == [lists[row] for row in rows or range(4)]


def test_levels_that_are_packed_with_the_highest_bit_first():
    column = group("s", OPTIONAL, [leaf("n", OPTIONAL, INT32)])
    body = bytes([0b10_01_00_10, 0b10_000000]) + plain([1, 2, 3])
    data = parquet_file(5, [column], [Chunk(5, page(5, body, level_encoding=4))])
    assert values(data) == [{"n": 1}, {"n": None}, None, {"n": 2}, {"n": 3}]


@pytest.mark.parametrize("offset", [{}, {11: (0,)}, {11: (4,)}])
def test_a_dictionary_whose_offset_is_missing_and_then_plain_pages(offset):
    pages = dictionary_page([7, 9]) + page(3, bytes([1, 3, 0b101]), encoding=2) + page(1, plain([4]))
    assert values(parquet_file(4, NUMBERS, [Chunk(4, pages, offset)])) == [9, 7, 9, 4]


def hadoop_frame(parts):
    blocks = [pa.compress(part, "lz4_raw", asbytes=True) for part in parts]
    return struct.pack(">I", sum(map(len, parts))) + b"".join(struct.pack(">I", len(b)) + b for b in blocks)


@pytest.mark.parametrize(
    ("codec", "compress"),
    [
        (2, lambda body: gzip.compress(body[:99]) + gzip.compress(body[99:])),
        (5, lambda body: pa.compress(body, "lz4_raw", asbytes=True)),
        (5, lambda body: hadoop_frame([body[:99]]) + hadoop_frame([body[99:150], body[150:]])),
    ],
    ids=["gzip members", "bare LZ4", "Hadoop's LZ4"],
)
def test_framings_of_codecs(codec, compress):
    pages = page(100, compress(plain(range(100))), inflated_bytes=400)
    assert values(parquet_file(100, NUMBERS, [Chunk(100, pages, {4: codec})])) == list(range(100))


def test_decimals_of_any_length():
    column = leaf("d", REQUIRED, BYTE_ARRAY, DECIMAL | {7: 1, 8: 4})
    stored = [b"\x05", b"\xff\x85", b"\x00\x80", b"\xff" * 40]
    assert values(parquet_file(4, [column], [chunk([], [], stored)])) == list(
        map(Decimal, ["0.5", "-12.3", "12.8", "-0.1"])
    )


@pytest.mark.parametrize("annotation", [ENUM, BSON])
def test_enums_and_bson_stay_so_through_parquet(annotation, tmp_path):
    data = parquet_file(1, [leaf("e", REQUIRED, BYTE_ARRAY, annotation)], [chunk([], [], [b"north"])])
    tailrace.write(tailrace.open(data), path := tmp_path / "out.parquet")
    assert pq.ParquetFile(path).schema[0].logical_type.type == ("ENUM" if annotation is ENUM else "BSON")
    assert values(data) == values(path) == ["north" if annotation is ENUM else b"north"]


def test_an_unknown_logical_type_is_read_as_stored_and_not_written_as_something_else(tmp_path):
    bounds = {12: {5: b"z", 6: b"y"}}
    column = leaf("u", REQUIRED, BYTE_ARRAY, {10: {99: {1: 5}}})
    data = parquet_file(1, [column], [chunk([], [], [b"a"], metadata=bounds)], TYPE_ORDER)
    assert values(data, where="u = ?", params=[b"a"]) == [b"a"]
    with pytest.raises(tailrace.Error, match='column "u".*logical type 99'):
        tailrace.write(tailrace.open(data), tmp_path / "out.parquet")


@pytest.mark.parametrize(
    ("column", "stored", "bounds", "footer", "where"),
    [
        (leaf("c", REQUIRED, BYTE_ARRAY, TEXT), plain([b"a", "é".encode()]), {1: "a", 2: "é"}, {}, "c = 'é'"),
        (leaf("c", REQUIRED, INT32, UINT32), plain([-1, -2]), {1: plain([-2]), 2: plain([-2])}, {}, "c = 4294967295"),
        (leaf("c", REQUIRED, INT32), plain([1, 2]), {5: plain([1]), 6: plain([1])}, {7: [{9: {}}]}, "c = 2"),
        (leaf("c", REQUIRED, INT32), plain([1, 2]), {5: b"\1", 6: b"\1"}, TYPE_ORDER, "c = 2"),
        (
            leaf("c", REQUIRED, FIXED, DECIMAL | {2: 2, 7: 0, 8: 4}),
            b"\x00\x01\x00\xff",
            {5: b"\x00\x01", 6: b"\x00\x01"},
            TYPE_ORDER | {6: "parquet-cpp version 1.5.1-SNAPSHOT"},
            "c = 255",
        ),
        (
            leaf("c", REQUIRED, DOUBLE),
            struct.pack("<2d", 1, 5),
            {5: struct.pack("<d", float("nan")), 6: struct.pack("<d", 5)},
            TYPE_ORDER,
            "c = 1",
        ),
    ],
    ids=["signed bytes", "signed for unsigned", "unknown order", "too short", "old decimals", "NaN"],
)
def test_unsafe_bounds_lose_no_rows(column, stored, bounds, footer, where):
    data = parquet_file(2, [column], [Chunk(2, page(2, stored), {12: bounds})], footer)
    assert len(values(data, where=where)) == 1


@pytest.mark.parametrize(("bounds", "footer"), [((5, 6), TYPE_ORDER), ((1, 2), {})], ids=["ordered", "signed"])
def test_safe_bounds_spare_the_pages(bounds, footer):
    statistics = dict(zip(bounds, [plain([5]), plain([-5])]))
    assert values(parquet_file(2, NUMBERS, [Chunk(2, b"\xff" * 9, {12: statistics})], footer), where="n > 5") == []


def nested_thrift(depth):
    return {1: nested_thrift(depth - 1)} if depth else {}


def nested_groups(depth):
    return group("g", OPTIONAL, [nested_groups(depth - 1)]) if depth else leaf("n", REQUIRED, INT32)


def one_page(pages, columns=NUMBERS, **options):
    return parquet_file(2, columns, [Chunk(2, pages, **options)])


SOUND = page(2, plain([1, 2]))
PLACE = r'column "\w": .*row group 0, page 0: .*'
REFUSALS = {
    "encrypted footer": (b"PARE" + bytes(20) + b"PARE", "unsupported", "encrypted"),
    "encrypted column": (one_page(SOUND, outer={8: {1: {}}}), "unsupported", 'column "n".*encrypted'),
    "summary": (one_page(SOUND, outer={1: "other.parquet"}), "unsupported", "in another file"),
    "ALP": (one_page(page(2, bytes(8), encoding=10)), "unsupported", PLACE + "ALP"),
    "LZO": (one_page(SOUND, metadata={4: 3}), "unsupported", PLACE + "lzo"),
    "deep Thrift": (parquet_file(2, NUMBERS, [Chunk(2, SOUND)], {20: nested_thrift(70)}), "limit", "64 levels"),
    "deep schema": (one_page(SOUND, [nested_groups(70)]), "limit", "64 levels"),
    "few values": (one_page(page(2, plain([1]))), "corrupt", PLACE + "4 bytes for 2 values"),
    "few rows": (one_page(page(1, plain([1]))), "corrupt", "end before its 2 rows"),
    "many rows": (one_page(page(3, plain([1, 2, 3]))), "corrupt", PLACE + "past the row group's 2 rows"),
    "no dictionary": (one_page(page(2, b"\1\4\0", encoding=8)), "corrupt", "dictionary page: there is none"),
    "wrong code": (one_page(dictionary_page([7]) + page(2, b"\1\4\1", encoding=8)), "corrupt", PLACE + "code 1"),
    "bomb": (
        one_page(page(2, varint(2**31 - 1) + bytes(9), inflated_bytes=2**31 - 1), metadata={4: 1}),
        "corrupt",
        PLACE + "cannot hold",
    ),
    "high level": (
        one_page(page(2, levels([3, 0])), [group("s", OPTIONAL, [leaf("n", OPTIONAL, INT32)])]),
        "corrupt",
        PLACE + "definition level",
    ),
    "wide integer": (one_page(page(2, plain([1, 300])), [leaf("n", REQUIRED, INT32, INT8)]), "corrupt", PLACE + "300"),
    "split character": (
        one_page(page(2, plain([b"\xc3", b"a" * 0xA9])), [leaf("s", REQUIRED, BYTE_ARRAY, TEXT)]),
        "corrupt",
        PLACE + "UTF-8",
    ),
}


@pytest.mark.parametrize(("data", "code", "message"), REFUSALS.values(), ids=REFUSALS)
def test_refusals_name_the_cause_and_the_place(data, code, message):
    with pytest.raises(tailrace.Error, match=message) as raised:
        list(tailrace.open(data).scan(strings="views"))
    assert raised.value.code == code


def test_intervals_are_months_days_and_nanoseconds(tmp_path):
    duck().execute(f"COPY (FROM VALUES (INTERVAL '14 months 3 days 90 minutes'), (NULL)) TO '{tmp_path}/t.parquet'")
    assert values(tmp_path / "t.parquet") == [pa.MonthDayNano([14, 3, 5400 * 10**9]), None]


def test_only_duckdb_may_give_a_null_list_more_entries(tmp_path):
    rows = "VALUES ([1, 2]::INT[2]), (NULL), ([3, 4]::INT[2]), (NULL)"
    duck().execute(f"COPY (FROM ({rows})) TO '{tmp_path}/t.parquet'")
    data = (tmp_path / "t.parquet").read_bytes()
    assert values(data) == [[1, 2], None, [3, 4], None]
    assert values(data, rows=[1, 2]) == [None, [3, 4]]

    damaged = parquet_file(1, [leaf("a", REPEATED, INT32)], [chunk([0, 1], [1, 0], [1])])
    with pytest.raises(tailrace.Error, match="defined as no element"):
        list(tailrace.open(damaged).scan())
