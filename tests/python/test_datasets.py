"""Folders, globs and lists as one table, and the option `types`."""

import datetime as dt
import json
import pickle
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from shell import run

import tailrace


def save(root, files):
    for name, columns in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        tailrace.write(pa.table(columns), root / name)
    return root


def read(source, scan=None, **options):
    table = pa.table(tailrace.open(source, **options).scan(**(scan or {})))
    table.validate(full=True)
    return table


def contents(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.fixture
def tree(tmp_path):
    names = ["b.vortex", "a.arrows", "sub/c.parquet", "sub/deep/d.csv", "_skip.vortex", ".skip.vortex", "_tmp/e.vortex"]
    save(tmp_path, {name: {"name": [name]} for name in names})
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "locations, names",
    [
        (["."], "a.arrows b.vortex sub/c.parquet sub/deep/d.csv"),
        (["*.vortex"], "b.vortex"),
        (["**/[cd].*"], "sub/c.parquet sub/deep/d.csv"),
        (["s?b/d*"], "sub/deep/d.csv"),
        (["sub/deep", "b.vortex", "_SUCCESS", "a.arrows"], "a.arrows b.vortex sub/deep/d.csv"),
        (["_tmp"], "_tmp/e.vortex"),
    ],
)
def test_files_come_sorted_and_without_hidden_ones(tree, locations, names, monkeypatch):
    monkeypatch.chdir(tree)
    assert read(locations)["name"].to_pylist() == names.split()
    assert read([tree / location for location in locations])["name"].to_pylist() == names.split()


@pytest.mark.parametrize("location, words", [("*.json", "no file matches"), ("", "no file is in")])
def test_finding_no_file_is_an_error(tmp_path, location, words):
    with pytest.raises(tailrace.Error, match=words):
        tailrace.open(tmp_path / location)


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow", "arrows"])
def test_a_file_that_is_cut_short_is_named(format, tmp_path):
    damaged = save(tmp_path, {f"{name}.{format}": {"n": [1]} for name in "ab"}) / f"b.{format}"
    damaged.write_bytes(damaged.read_bytes()[:40])
    with pytest.raises(tailrace.Error, match=f"b.{format}"):
        tailrace.open(tmp_path)


def test_columns_match_by_name_and_missing_ones_are_null(tmp_path):
    first = {"id": [1], "trip": [{"fare": 2, "stops": [1]}]}
    second = {"late": ["x"], "trip": [{"city": "Oslo", "stops": [2.5], "fare": 3}], "id": [2]}
    save(tmp_path, {"1.vortex": first, "2.vortex": second})
    assert read(tmp_path).to_pylist() == [
        {"id": 1, "trip": {"fare": 2, "stops": [1.0], "city": None}, "late": None},
        {"id": 2, "trip": {"fare": 3, "stops": [2.5], "city": "Oslo"}, "late": "x"},
    ]
    found = read(tmp_path, {"columns": ["trip.city"], "where": "late IS NULL OR trip.fare = 3"})
    assert found.column(0).to_pylist() == [None, "Oslo"]


@pytest.mark.parametrize(
    "a, b, widened",
    [
        (pa.array([-5], pa.int8()), pa.array([2**40]), pa.int64()),
        (pa.array([255], pa.uint8()), pa.array([-1], pa.int8()), pa.int16()),
        (pa.array([2**64 - 1], pa.uint64()), pa.array([-1]), pa.decimal128(20, 0)),
        (pa.array([2**53]), pa.array([0.1], pa.float32()), pa.float64()),
        (pa.array([0.1, float("inf")], pa.float32()), pa.array([0.1]), pa.float64()),
        (pa.array([Decimal("1.5")]), pa.array([Decimal("-100.25")]), pa.decimal128(5, 2)),
        (pa.array([Decimal("1.5")]), pa.array([Decimal("-100.2")]), pa.decimal128(4, 1)),
        (
            pa.array([dt.datetime(2026, 1, 1)], pa.timestamp("ms")),
            pa.array([7], pa.timestamp("us")),
            pa.timestamp("us"),
        ),
        (pa.nulls(1), pa.array(["x"]), pa.string()),
        (pa.array([[1, 2], None], pa.list_(pa.int8(), 2)), pa.array([[300]]), pa.list_(pa.int64())),
        (
            pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
            pa.array([[("k", 999)]], pa.map_(pa.string(), pa.int16())),
            pa.map_(pa.string(), pa.int16()),
        ),
    ],
)
def test_types_widen_without_loss(a, b, widened, tmp_path):
    found = read(save(tmp_path, {"a.arrow": {"v": a}, "b.arrow": {"v": b}}))["v"]
    assert found.type == widened
    assert found.to_pylist() == a.to_pylist() + b.to_pylist()


@pytest.mark.parametrize(
    "a, b",
    [
        ([1], ["x"]),
        ([2**53 + 1], [0.5]),
        ([Decimal("0.1")], [0.5]),
        (pa.array([0], pa.timestamp("s")), pa.array([0], pa.timestamp("s", "UTC"))),
        (pa.array([10**11], pa.timestamp("s")), pa.array([0], pa.timestamp("ns"))),
    ],
)
def test_what_would_be_lost_names_both_files_and_the_way_out(a, b, tmp_path):
    save(tmp_path, {"a.arrow": {"v": a}, "b.arrow": {"v": b}})
    with pytest.raises(tailrace.Error) as raised:
        tailrace.dumps(tailrace.open(tmp_path), "arrow")
    assert all(word in str(raised.value) for word in ('"v"', "a.arrow", "b.arrow", "types"))
    assert read(tmp_path, types={"v": "string"}).num_rows == 2


@pytest.mark.parametrize(
    "values, name, expected",
    [
        (["007", None], "int16", [7, None]),
        ([1.5, None], "string", ["1.5", None]),
        ([2.0], "uint8", [2]),
        ([0.1], "decimal128(10, 2)", [Decimal("0.10")]),
        ([Decimal("0.25")], "float", [0.25]),
        ([True, False], "int8", [1, 0]),
        (["true", "0"], "bool", [True, False]),
        (["2026-02-03"], "date32", [dt.date(2026, 2, 3)]),
        ([dt.date(2026, 2, 3)], "timestamp[ms]", [dt.datetime(2026, 2, 3)]),
        ([60], "timestamp[s, tz=UTC]", [dt.datetime(1970, 1, 1, 0, 1, tzinfo=dt.UTC)]),
        ([b"ab"], "string", ["ab"]),
        (["ab", None], "fixed_size_binary[2]", [b"ab", None]),
    ],
)
def test_types_casts_any_input(values, name, expected):
    file = tailrace.dumps(pa.table({"v": values}), "vortex")
    assert read(file, types={"v": name})["v"].to_pylist() == expected


@pytest.mark.parametrize(
    "values, types, words",
    [
        ([300], {"v": "int8"}, "300 does not fit int8"),
        ([1.5], {"v": "int64"}, "1.5 does not fit int64"),
        (["x"], {"v": "double"}, "'x' is no value of double"),
        ([[1]], {"v": "int64"}, "cannot be read as int64"),
        ([1], {"v": "int46"}, "is no type"),
        ([1], {"w": "int8"}, 'no column "w"'),
    ],
)
def test_types_refuses_what_it_would_change(values, types, words):
    with pytest.raises(tailrace.Error, match=words):
        tailrace.dumps(tailrace.open(tailrace.dumps(pa.table({"v": values}), "vortex"), types=types), "arrow")


# Files whose columns differ


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow", "arrows"])
@pytest.mark.parametrize("values", [["late"], [2**60 + 1], [[1]], [dt.date(2026, 1, 1)]], ids=str)
def test_a_column_of_only_nulls_takes_the_type_of_the_other_files(values, format, tmp_path):
    nulls = pa.array([None, None], pa.float64())
    save(tmp_path, {f"a.{format}": {"v": nulls}, f"b.{format}": {"v": values}, f"c.{format}": {"v": nulls[:0]}})
    assert read(tmp_path)["v"].equals(pa.chunked_array([[None, None, *values]]))
    assert read(tmp_path, {"where": "v IS NULL"}).num_rows == 2
    assert read(tmp_path, schema=pa.table({"v": values}).schema) == read(tmp_path)


def ordered(values, entries):
    return pa.DictionaryArray.from_arrays(pa.array(map(entries.index, values), pa.int8()), entries, ordered=True)


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow"])
def test_ordered_dictionaries_merge_where_they_leave_one_order(format, tmp_path):
    first, second = ordered(["high", "mid"], ["mid", "high"]), ordered(["mid", "low"], ["low", "mid"])
    found = read(save(tmp_path, {f"a.{format}": {"v": first}, f"b.{format}": {"v": second}}))["v"]
    assert found.type.ordered and found.to_pylist() == ["high", "mid", "mid", "low"]
    assert {tuple(chunk.dictionary.to_pylist()) for chunk in found.chunks} == {("low", "mid", "high")}


@pytest.mark.parametrize("entries", [["mid", "low"], ["low", "high"]], ids=["contradiction", "choice"])
def test_ordered_dictionaries_that_leave_no_one_order_are_unordered(entries, tmp_path):
    save(tmp_path, {"a.vortex": {"v": ordered(["mid"], ["low", "mid"])}, "b.vortex": {"v": ordered(["low"], entries)}})
    with pytest.warns(tailrace.InputWarning, match="unordered"):
        found = read(tmp_path)["v"]
    assert not found.type.ordered and found.to_pylist() == ["mid", "low"]


CAST_TYPES = [
    *(pa.int8(), pa.uint16(), pa.int32(), pa.int64(), pa.uint64(), pa.float32(), pa.float64()),
    *(pa.decimal128(9, 2), pa.decimal128(30, 4), pa.decimal256(50, 6), pa.string()),
]


@pytest.mark.parametrize("source", CAST_TYPES, ids=str)
def test_numbers_are_cast_as_pyarrow_casts_them(source):
    rng = np.random.default_rng(0)
    numbers = pa.array(rng.integers(0, 128, 2500).astype(str), mask=rng.random(2500) < 0.2)
    file = tailrace.dumps(pa.table({"v": numbers.cast(source)}), "vortex")
    for wanted in CAST_TYPES[:-1]:
        assert read(file, schema=pa.schema({"v": wanted}))["v"].equals(pa.chunked_array([numbers.cast(wanted)]))


@pytest.mark.parametrize(
    "values, wanted",
    [
        (pa.array([-1, None, 2**31], pa.timestamp("s")), pa.timestamp("ns")),
        (pa.array([-3000, None], pa.timestamp("ms", "UTC")), pa.timestamp("s", "Asia/Tokyo")),
        (pa.array([-1, 20_000], pa.date32()), pa.timestamp("us")),
        (pa.array([86_400], pa.timestamp("s")), pa.date32()),
        (pa.array([5], pa.time32("s")), pa.time64("us")),
        (pa.array([-5], pa.duration("s")), pa.duration("ms")),
        (pa.array([2**64 - 1], pa.uint64()), pa.decimal128(22, 2)),
        (pa.array([0.1, float("inf"), -1e-50]), pa.float32()),
        (pa.array(["2026-02-03 04:05:06.5", None]), pa.timestamp("ms")),
        (pa.array(["-12.5", None]), pa.decimal128(5, 2)),
        (pa.array(["é".encode(), None]), pa.string()),
        (pa.array(["b", "a", "b"]), pa.dictionary(pa.int8(), pa.string())),
        (pa.array([[1.5, 2], None, [3, 4]]), pa.list_(pa.float32(), 2)),
        (pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())), pa.map_(pa.string(), pa.float64())),
    ],
    ids=lambda item: str(getattr(item, "type", item)),
)
def test_a_schema_casts_as_pyarrow_does(values, wanted):
    found = read(tailrace.dumps(pa.table({"v": values}), "arrow"), schema=pa.schema({"v": wanted}))["v"]
    assert found.type == wanted and found.to_pylist() == values.cast(wanted).to_pylist()


@pytest.mark.parametrize(
    "values, wanted, words",
    [
        (pa.array([1, -1]), pa.uint64(), "-1 does not fit"),
        (pa.array([2**63], pa.uint64()), pa.int64(), "does not fit"),
        (pa.array([2**24 + 1]), pa.float32(), "does not fit"),
        (pa.array([1e300]), pa.float32(), "does not fit"),
        (pa.array([float("nan")]), pa.int64(), "does not fit"),
        (pa.array([Decimal("1.25")]), pa.decimal128(9, 1), "does not fit"),
        (pa.array([1000]), pa.decimal128(5, 2), "does not fit"),
        (pa.array([1500], pa.timestamp("ms")), pa.timestamp("s"), "does not fit"),
        (pa.array([[1], [2, 3]]), pa.list_(pa.int64(), 1), "a list of 2 values"),
        (pa.array([1]), pa.list_(pa.int64()), "cannot be read as"),
        (pa.array([b"\xff"]), pa.string(), "UTF-8"),
    ],
    ids=lambda item: str(getattr(item, "type", item)),
)
def test_a_schema_refuses_what_it_would_change(values, wanted, words):
    file = tailrace.dumps(pa.table({"v": values}), "arrow")
    with pytest.raises(tailrace.Error, match=words):
        tailrace.dumps(tailrace.open(file, schema=pa.schema({"v": wanted})), "arrow")


# A schema


def test_a_schema_gives_just_its_columns_at_any_depth(tmp_path):
    trips = [{"fare": 2, "stops": [{"at": 1, "why": "x"}], "secret": 1}, None]
    save(tmp_path, {"k=01/a.vortex": {"id": [1, 2], "trip": trips, "extra": [1, 2]}, "k=02/b.csv": {"id": [3]}})
    stop = pa.struct({"at": pa.float64(), "new": pa.bool_()})
    trip = pa.struct({"city": pa.string(), "stops": pa.list_(stop), "fare": pa.int8()})
    schema = pa.schema([("k", pa.int16()), ("trip", trip), pa.field("id", pa.int32(), False), ("late", pa.date32())])
    rows = {"k": [1, 1, 2], "trip": [{"stops": [{"at": 1}], "fare": 2}, None, None], "id": [1, 2, 3]}
    expected = pa.table(rows | {"late": [None] * 3}, schema=schema)
    file = tailrace.open(tmp_path, schema=schema)
    assert pa.table(pickle.loads(pickle.dumps(file))) == expected
    assert pa.table(file) == expected
    assert pa.concat_tables(pa.table(pickle.loads(pickle.dumps(split))) for split in file.scan().splits()) == expected
    found = pa.table(file.scan(["trip.fare", "trip.city"], where="trip.fare = 2 OR k = 2"))
    assert [column.to_pylist() for column in found.columns] == [[2, None], [None, None]]


@pytest.mark.parametrize("strings, kind", [("offsets", pa.string()), ("views", pa.string_view())])
def test_a_scan_chooses_the_layout_of_a_schemas_strings(strings, kind):
    file = tailrace.open(tailrace.dumps(pa.table({"v": [7]}), "arrow"), schema=pa.schema({"v": pa.large_string()}))
    assert pa.table(file.scan(strings=strings)) == pa.table({"v": pa.array(["7"], kind)})


@pytest.mark.parametrize("format", ["vortex", "parquet"])
@pytest.mark.parametrize("where", [None, "n = 5"])
def test_damage_anywhere_in_a_folder_is_blamed_on_its_file(format, where, tmp_path):
    table = pa.table({"k": [1] * 300 + [2] * 300, "n": [i * 7919 % 101 for i in range(600)]})
    tailrace.write(table, tmp_path, format=format, partition_by="k")
    path = tmp_path / "k=2" / f"part-0.{format}"
    whole, messages = path.read_bytes(), []
    for at in range(0, len(whole), 13):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :])
        try:
            tailrace.dumps(tailrace.open(tmp_path).scan(where=where), "arrow")
        except tailrace.Error as error:
            messages.append(str(error))
    assert len(messages) > 20
    assert [message for message in messages if str(path) not in message] == []


def test_with_a_schema_no_file_is_opened_before_a_scan_needs_it(tmp_path):
    save(tmp_path, {"k=1/a.vortex": {"n": [1]}, "k=2/a.vortex": {"n": [2]}})
    (tmp_path / "k=2/a.vortex").write_text("damaged")
    file = tailrace.open(tmp_path, schema=pa.schema({"n": pa.int64(), "k": pa.int64()}))
    assert file.num_rows is None
    assert pa.table(file.scan(where="k = 1")).to_pydict() == {"n": [1], "k": [1]}
    with pytest.raises(tailrace.Error, match="k=2"):
        file.scan().count()


@pytest.mark.parametrize(
    "columns, words",
    [
        ({"s": [{"x": 1}]}, 'no column "n"'),
        ({"n": [1, None], "s": [{"x": 1}] * 2}, "not nullable"),
        ({"n": [1], "s": [{"y": 1}]}, "cannot be read as"),
        ({"n": [1, 2], "s": [{"x": 1}, {"x": None}]}, "not nullable"),
    ],
)
def test_what_a_schema_says_is_not_nullable_must_have_values(columns, words, tmp_path):
    schema = pa.schema([pa.field("n", pa.int64(), False), ("s", pa.struct([pa.field("x", pa.int64(), False)]))])
    good = save(tmp_path / "good", {"a.vortex": {"n": [1, 2], "s": [{"x": 1}, None]}})
    assert read(good, schema=schema)["s"].to_pylist() == [{"x": 1}, None]
    with pytest.raises(tailrace.Error, match=f"a.vortex.*{words}"):
        tailrace.dumps(tailrace.open(save(tmp_path / "bad", {"a.vortex": columns}), schema=schema), "arrow")


def test_the_shell_takes_a_schema_from_any_table(tmp_path):
    save(tmp_path, {"lake/a.csv": {"zip": [501], "other": [1]}, "like.parquet": {"zip": ["x"], "late": [1.5]}})
    printed = run("cat", tmp_path / "lake", "--schema", tmp_path / "like.parquet").stdout
    assert json.loads(printed) == {"zip": "501", "late": None}


# Strays


def test_strays_are_passed_over_and_told_once(tmp_path):
    save(tmp_path, {"a.vortex": {"n": [1]}, "b.parquet": {"n": [2]}})
    (tmp_path / "b.parquet").rename(tmp_path / "000000_0")
    for name, text in [("README.md", "n\n7\n"), ("done", ""), ("notes.txt", "n\n8\n")]:
        (tmp_path / name).write_text(text)
    with pytest.warns(tailrace.InputWarning, match="3 files.*README.md") as told:
        assert read(tmp_path)["n"].to_pylist() == [2, 1]
    assert len(told) == 1
    assert read(tmp_path / "*.txt")["n"].to_pylist() == [8]
    assert read([tmp_path / "a.vortex", tmp_path / "README.md"])["n"].to_pylist() == [7, 1]


def test_a_folder_of_text_without_extensions_needs_its_format(tmp_path):
    (tmp_path / "part-00000").write_text("n\n1\n")
    with pytest.raises(tailrace.Error, match="option format"):
        tailrace.open(tmp_path)
    assert read(tmp_path, format="csv")["n"].to_pylist() == [1]


@pytest.mark.parametrize("name, content", [("state.json", b'{"split": 1}'), ("b.orc", b"ORC\0\1\2")])
@pytest.mark.parametrize("schema", [None, pa.schema({"n": pa.int64()})], ids=["found", "given"])
def test_a_file_that_may_hold_rows_is_never_passed_over(name, content, schema, tmp_path):
    (save(tmp_path, {"a.vortex": {"n": [1]}}) / name).write_bytes(content)
    with pytest.raises(tailrace.Error, match=name):
        tailrace.dumps(tailrace.open(tmp_path, schema=schema), "arrow")


def test_an_option_that_suits_none_of_the_files_is_refused(tmp_path):
    with pytest.raises(tailrace.Error, match="delimiter does not apply"):
        tailrace.open(save(tmp_path, {"a.vortex": {"n": [1]}}), delimiter=";")


def test_inspect_shows_files_bytes_and_partitions(tmp_path):
    save(tmp_path, {"k=1.0/a.vortex": {"n": [1]}, "k=1/b.parquet": {"n": [2, 3]}, "k=2.5/a.vortex": {"n": [4]}})
    sizes = {str(path): path.stat().st_size for path in tmp_path.rglob("*/*.*")}
    found = json.loads(run("inspect", tmp_path, "--json").stdout)
    assert found["bytes"] == sum(sizes.values())
    assert {file["path"]: file["bytes"] for file in found["files"]} == sizes
    assert [(p["keys"], p["files"], p["rows"]) for p in found["partitions"]] == [
        ({"k": "1.0"}, 2, 3),
        ({"k": "2.5"}, 1, 1),
    ]
    text = run("inspect", tmp_path).stdout.decode()
    assert "3 files" in text and "2 partitions" in text and "k=2.5" in text


# Partitions


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow"])
@pytest.mark.parametrize(
    "keys",
    [
        pa.array(["10001", "NULL", None]),
        pa.array([-3, 4], pa.int8()),
        pa.array([0.1, 10], pa.float32()),
        pa.array([Decimal("1.50")]),
        pa.array([-1500, 1], pa.duration("ms")),
        pa.array([1], pa.time32("s")),
        pa.array([1], pa.timestamp("ns", "Asia/Tokyo")),
        pa.array(["7", "7", "8"]).dictionary_encode(),
    ],
    ids=lambda keys: str(keys.type),
)
def test_our_keys_come_back_in_their_type_and_their_record_goes_no_further(keys, format, tmp_path):
    table = pa.table({"n": range(len(keys)), "k": keys})
    tailrace.write(table, tmp_path, format=format, partition_by="k")
    found = read(tmp_path).sort_by("n")
    assert found.schema.equals(table.schema, check_metadata=True) and found.to_pydict() == table.to_pydict()
    assert not read(next(tmp_path.glob(f"*/*.{format}"))).schema.metadata


def test_folders_become_typed_columns(tmp_path):
    root = tmp_path / "above=1"
    save(root, {"year=2025/day=2025-12-31/zip=00501/x.vortex": {"n": [1]}, "year=-1/zip=a%2Fb/y.vortex": {"n": [2]}})
    assert read(root, filename_column="file").to_pydict() == {
        "n": [2, 1],
        "year": [-1, 2025],
        "zip": ["a/b", "00501"],
        "day": [None, dt.date(2025, 12, 31)],
        "file": sorted(map(str, root.rglob("*.vortex"))),
    }
    assert read(root, types={"year": "string"})["year"].to_pylist() == ["-1", "2025"]


def test_rows_are_numbered_across_files_and_a_filter_skips_files_unread(tmp_path):
    """There are more files than are kept open, so one that a scan reached would be missed."""
    save(tmp_path, {f"k={k}/x.arrows": {"n": [2 * k, 2 * k + 1]} for k in range(100, 240)})
    file = tailrace.open(tmp_path)
    assert pa.table(file.scan(["n"], rows=[0, 3, 279]))["n"].to_pylist() == [200, 203, 479]
    (tmp_path / "k=238/x.arrows").unlink()
    assert pa.table(file.scan(["n"], where="k IN (101, 239) AND n > 202"))["n"].to_pylist() == [203, 478, 479]
    with pytest.raises(tailrace.Error, match="k=238"):
        tailrace.dumps(file, "csv")
