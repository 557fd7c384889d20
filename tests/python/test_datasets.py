"""Folders, globs and lists as one table, the option `types`, and partitioned output."""

import datetime as dt
import os
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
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


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow", "csv", "ndjson"])
def test_partitions_read_back_with_each_one_s_rows_in_order(format, tmp_path):
    rng = np.random.default_rng(1)
    columns = {"n": np.arange(5000), "flag": rng.random(5000) < 0.5}
    table = pa.table(columns | {"k": pa.array(rng.integers(5, size=5000), mask=rng.random(5000) < 0.1)})
    stream = pa.RecordBatchReader.from_batches(table.schema, table.to_batches(700))
    summary = tailrace.write(stream, tmp_path, format=format, partition_by=["flag", "k"], threads=2)
    assert (summary.rows, summary.bytes) == (5000, sum(len(data or "") for data in contents(tmp_path).values()))
    assert (tmp_path / f"flag=true/k=3/part-0.{format}").exists()
    assert read(tmp_path) == table.sort_by([("flag", "ascending"), ("k", "ascending")])


def test_no_partition_value_leaves_the_folder_and_other_readers_agree(tmp_path):
    keys = ["../../out", "/etc", ".", "a=b", "50%", "%41", "a b+c", "x\ny", "Åland", None]
    table, root = pa.table({"n": range(len(keys)), "k": keys}), tmp_path / "a" / "b"
    tailrace.write(table, root, format="parquet", partition_by="k")
    assert [path.parent.parent for path in tmp_path.rglob("*.parquet")] == [root] * len(keys)
    found = [read(root), ds.dataset(root, partitioning="hive").to_table(), pl.read_parquet(root).to_arrow()]
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        found.append(connection.read_parquet(f"{root}/*/*", hive_partitioning=True).to_arrow_table())
    assert [other.sort_by("n")["k"].to_pylist() for other in found] == [keys] * 4


@pytest.mark.parametrize("kind", [pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")], ids=str)
def test_dates_and_timestamps_come_back_from_their_folders(kind, tmp_path):
    table = pa.table({"n": [1, 2, 3], "k": pa.array([-1, 0, 20_000], kind)})
    tailrace.write(table, tmp_path, format="arrow", partition_by="k")
    assert read(tmp_path).sort_by("n") == table


def test_all_nans_are_one_partition_with_its_rows_in_order(tmp_path):
    nans = np.array([0x7FF8 << 48, 0xFFF8 << 48, 0x7FF8 << 48, 0x7FF9 << 48], np.uint64).view(np.float64)
    tailrace.write(pa.table({"n": range(4), "k": nans}), tmp_path, format="vortex", partition_by="k")
    assert read(tmp_path).to_pydict() == {"n": [0, 1, 2, 3], "k": ["NaN"] * 4}


def test_partitions_that_span_rounds_or_miss_the_last_are_complete(tmp_path):
    n = np.arange(2_500_000)
    table = pa.table({"n": n, "k": n // 600_000})
    tailrace.write(table, tmp_path, format="arrow", partition_by="k", memory_limit="32MiB")
    assert read(tmp_path) == table


def test_empty_text_and_the_mark_for_null_stay_text(tmp_path):
    table = pa.table({"n": [1, 2, 3], ".k": ["", "__HIVE_DEFAULT_PARTITION__", None]})
    tailrace.write(table, tmp_path, format="vortex", partition_by=".k")
    assert read(tmp_path).sort_by("n") == table


def test_writing_again_replaces_only_the_partitions_that_have_rows(tmp_path):
    tailrace.write(pa.table({"k": [1, 2], "n": [1, 2]}), tmp_path, format="parquet", partition_by="k")
    tailrace.write(pa.table({"k": [2, 3], "n": [20, 30]}), tmp_path, format="parquet", partition_by="k")
    assert pq.read_table(tmp_path)["n"].to_pylist() == [1, 20, 30]
    assert sorted(os.listdir(tmp_path)) == ["k=1", "k=2", "k=3"]


@pytest.mark.parametrize("failure", ["source", "long name", "file in the way"])
@pytest.mark.parametrize("folder", ["old", "new/deeper"])
def test_a_failed_partitioned_write_changes_nothing(failure, folder, tmp_path):
    tailrace.write(pa.table({"k": ["a"], "n": [1]}), tmp_path / "old", format="vortex", partition_by="k")
    if failure == "file in the way":
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "k=z").write_text("mine")
    before = contents(tmp_path)
    batch = pa.record_batch({"k": ["a", "b", "z" * (300 if failure == "long name" else 1)], "n": [7, 8, 9]})

    def batches():
        yield batch
        if failure == "source":
            raise OSError("the source is gone")

    with pytest.raises((tailrace.Error, OSError)):
        stream = pa.RecordBatchReader.from_batches(batch.schema, batches())
        tailrace.write(stream, tmp_path / folder, format="vortex", partition_by="k")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "columns, words",
    [(["kk"], "kk"), (["k", "k"], "twice"), (["tags"], "cannot name folders"), (["k", "n"], "no column")],
)
def test_partition_by_is_checked_before_anything_is_written(columns, words, tmp_path):
    table = pa.table({"k": [1], "n": [1]} | ({"tags": [[1]]} if "tags" in columns else {}))
    with pytest.raises(tailrace.Error, match=words):
        tailrace.write(table, tmp_path / "out", format="csv", partition_by=columns)
    assert contents(tmp_path) == {}
