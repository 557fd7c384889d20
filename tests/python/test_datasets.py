"""Folders, globs and lists as one table, and the option `types`."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pytest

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
