"""Writing folders: partitions, rolled files, modes, and what a commit keeps. tests/publish fails its every step."""

import datetime as dt
import os
import resource
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from random_tables import assert_same_table, random_table
from shell import run
from support import peak_growth

import tailrace

DAYS = pa.table({"id": [1, 2, 3], "day": ["d1", "d1", "d2"], "city": ["x", "y", "x"]})
LATE = pa.table({"id": [4], "day": ["d1"], "city": ["x"]})


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(source):
    table = pa.table(tailrace.open(source))
    table.validate(full=True)
    return table


def contents(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in Path(root).rglob("*")}


def keep(data, keys="day", **options):
    return tailrace.write(data, "lake", partition_by=keys, **{"format": "vortex", **options})


def ids():
    return read("lake")["id"].to_pylist()


def refused(words, write, *arguments, **options):
    before = contents(".")
    with pytest.raises(tailrace.Error, match=words):
        write(*arguments, **options)
    assert contents(".") == before


# Partitions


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
    assert os.listdir(tmp_path) == ["k=NaN"]
    assert read(tmp_path)["n"].to_pylist() == [0, 1, 2, 3]


def test_partitions_that_span_rounds_or_miss_the_last_are_complete(tmp_path):
    n = np.arange(2_500_000)
    table = pa.table({"n": n, "k": n // 600_000})
    tailrace.write(table, tmp_path, format="arrow", partition_by="k", memory_limit="32MiB")
    assert read(tmp_path) == table


def test_empty_text_and_the_mark_for_null_stay_text(tmp_path):
    table = pa.table({"n": [1, 2, 3], ".k": ["", "__HIVE_DEFAULT_PARTITION__", None]})
    tailrace.write(table, tmp_path, format="vortex", partition_by=".k")
    assert read(tmp_path).sort_by("n") == table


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

    with pytest.raises(tailrace.Error):
        stream = pa.RecordBatchReader.from_batches(batch.schema, batches())
        tailrace.write(stream, tmp_path / folder, format="vortex", partition_by="k", mode="overwrite")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "columns, words",
    [
        (["day(n)"], "needs a timestamp or a date"),
        (["kk"], "kk"),
        (["k", "k"], "twice"),
        (["tags"], "cannot name folders"),
        (["k", "n"], "no column"),
    ],
)
def test_partition_by_is_checked_before_anything_is_written(columns, words, tmp_path):
    table = pa.table({"k": [1], "n": [1]} | ({"tags": [[1]]} if "tags" in columns else {}))
    with pytest.raises(tailrace.Error, match=words):
        tailrace.write(table, tmp_path / "out", format="csv", partition_by=columns)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("seed", range(3))
def test_rows_of_any_type_come_back_from_the_spill(seed):
    table = random_table(seed, rows=600)
    padding = pa.array([bytes([n % 251]) * 40_000 for n in range(600)])
    ranks = pa.DictionaryArray.from_arrays(np.arange(600, dtype=np.int8) % 2, ["low", "high", "unused"], ordered=True)
    keys = np.where(np.arange(600) < 300, np.arange(600) % 20, 20)
    table = table.append_column("padding", padding).append_column("rank", ranks)
    keep(table.append_column("key", [keys]), "key", format="arrows", memory_limit="32MiB")
    for key in (0, 7, 20):
        found = pa.ipc.open_stream(f"lake/key={key}/part-0.arrows").read_all()
        assert found["rank"].chunk(0).dictionary.to_pylist() == ["low", "high", "unused"]
        assert_same_table(found, pa.concat_tables(table.slice(row, 1) for row in np.flatnonzero(keys == key)))


def test_mixed_rows_make_whole_row_groups_whatever_the_batches_and_threads():
    n = np.arange(1_500_000)
    table, found = pa.table({"k": n % 50, "a": n, "b": n // 7}), []
    for threads, rows in [(1, 1_500_000), (3, 9999)]:
        batches = pa.Table.from_batches(table.to_batches(rows))
        keep(batches, "k", format="parquet", memory_limit="32MiB", threads=threads, mode="overwrite")
        found.append(contents("lake"))
    assert found[0] == found[1]
    assert pq.read_metadata("lake/k=7/part-0.parquet").num_row_groups == 1
    assert pq.read_table("lake/k=7/part-0.parquet")["a"].to_pylist() == list(range(7, 1_500_000, 50))


def test_more_large_partitions_than_stay_open_keep_their_order():
    n = np.arange(27 * 22)
    table = pa.table({"n": n, "blob": pa.array([b"x" * 100_000] * len(n)), "k": n // 22 % 25})
    keep(table, "k", format="arrow", memory_limit="32MiB")
    assert read("lake").sort_by("k").select(["n", "k"]) == table.select(["n", "k"]).sort_by("k")


def test_memory_does_not_grow_with_the_rows():
    code = """
def batches(count):
    n = np.arange(5000)
    batch = pa.record_batch({"k": n % 200, **{f"c{i}": n for i in range(50)}})
    return pa.RecordBatchReader.from_batches(batch.schema, [batch] * count)
options = {"format": "parquet", "partition_by": "k", "memory_limit": "32MiB", "threads": 1}
tailrace.write(batches(int(sys.argv[1])), sys.argv[1], **options)
"""
    few, many = (peak_growth(code, count)[0] for count in ("10", "50"))
    assert many - few < 16 << 20


def test_many_partitions_need_few_descriptors():
    tailrace.write(pa.table({"k": range(300), "id": range(300)}), "in.vortex")
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))}
    run("convert", "in.vortex", "lake", "--to", "csv", "--partition-by", "k", "--threads", "2", **few)
    assert len(os.listdir("lake")) == 300


@pytest.mark.parametrize(
    "period, spelling", [("year", "%Y"), ("month", "%Y-%m"), ("day", "%Y-%m-%d"), ("hour", "%Y-%m-%d-%H")]
)
@pytest.mark.parametrize("kind", [pa.timestamp("s"), pa.timestamp("ns", "Asia/Tokyo")], ids=str)
def test_periods_are_those_of_utc(period, spelling, kind):
    seconds = [-1, 0, 3599, 3600, 1_772_323_199, 1_772_323_200, None]
    at = pa.array(seconds, pa.timestamp("s")).cast(kind)
    keep(pa.table({"id": range(7), "at": at}), f"{period}(at)", format="arrow")
    names = pc.strftime(pa.array(seconds, pa.timestamp("s")), spelling).fill_null("__HIVE_DEFAULT_PARTITION__")
    found = {n: path.parent.name for path in Path("lake").glob("*/*") for n in read(path)["id"].to_pylist()}
    assert found == {n: f"at_{period}={name}" for n, name in enumerate(names.to_pylist())}
    assert read("lake").sort_by("id")["at"].combine_chunks() == at


def test_a_table_by_day_is_rewritten_from_itself():
    keep(pa.table({"id": [1, 2], "on": [dt.date(2026, 3, 14), dt.date(2026, 3, 15)]}), "day(on)")
    before = read("lake")
    assert before["on_day"] == before["on"]
    keep(tailrace.open("lake"), "day(on)", mode="overwrite")
    assert read("lake") == before
    refused("other values", keep, before.set_column(2, "on_day", [[7, 8]]), "day(on)", mode="overwrite")


# Rolled files


@pytest.mark.parametrize("keys", [None, "k"])
def test_files_of_so_many_rows_read_back_in_order_also_after_an_append(keys):
    table = pa.table({"id": range(125), "k": ["a"] * 125})
    keep(table[:115], keys, format="parquet", file_rows=10)
    keep(table[115:], keys, format="parquet", file_rows=10, mode="append")
    assert [pq.read_metadata(path).num_rows for path in sorted(Path("lake").rglob("*.parquet"))] == [10] * 11 + [5, 10]
    assert ids() == ds.dataset("lake").to_table()["id"].to_pylist() == list(range(125))


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow", "csv", "ndjson"])
def test_files_end_soon_after_their_size(format):
    table, found = pa.table({"id": np.random.default_rng(0).integers(1 << 20, size=300_000)}), []
    for rows in (300_000, 777):
        keep(pa.Table.from_batches(table.to_batches(rows)), None, format=format, file_bytes="100kB", mode="overwrite")
        found.append([path.stat().st_size for path in sorted(Path("lake").iterdir())])
        assert read("lake") == table
    for sizes in found:
        assert len(sizes) > 3 and all(100_000 <= size < 125_000 for size in sizes[:-1])
    if format != "arrow":  # Whose batches are the input's.
        assert found[0] == found[1]


# Modes


@pytest.mark.parametrize("mode, kept", [("append", [1, 2, 4, 3]), ("overwrite", [4]), ("overwrite_partitions", [4, 3])])
def test_modes_touch_only_the_table_s_data(mode, kept):
    keep(DAYS, file_rows=1)
    others = [Path("lake", name) for name in ("README.md", "day=d1/_SUCCESS", "day=d1/.keep")]
    for path in others:
        path.write_text("Daily drops. Ask Ann.\n")
    keep(LATE, mode=mode)
    for path in others:
        path.unlink()
    assert ids() == kept
    assert os.path.exists("lake/day=d2") == (mode != "overwrite")


def test_without_a_mode_a_write_may_only_add_partitions():
    keep(DAYS[:2])
    keep(DAYS[2:])
    refused("day=d1 already has files; give mode=append", keep, LATE)
    refused("partitioned by day, but this write is partitioned by city", keep, LATE, "city")
    assert ids() == [1, 2, 3]


@pytest.mark.parametrize("mode", ["append", "overwrite_partitions"])
def test_only_an_overwrite_changes_the_keys(mode):
    keep(DAYS)
    refused("lake is partitioned by day, but this write is not partitioned", keep, LATE, None, mode=mode)
    refused("but this write is partitioned by day, city", keep, LATE, ["day", "city"], mode=mode)


def test_a_file_beside_the_partitions_is_named_but_does_not_stop_an_append():
    keep(DAYS)
    tailrace.write(LATE, "lake/loose.vortex")
    refused("lake/loose.vortex is not partitioned", keep, LATE, mode="overwrite_partitions")
    keep(LATE, mode="append")
    assert ids() == [1, 2, 4, 3, 4]


def test_a_key_of_only_nulls_leaves_the_text_null_alone():
    keep(pa.table({"day": ["NULL", "a"], "id": [1, 2]}))
    keep(pa.table({"day": [None], "id": [3]}), mode="overwrite_partitions")
    assert read("lake").to_pydict() == {"id": [1, 3, 2], "day": ["NULL", None, "a"]}


def test_a_quiet_day_of_csv_adds_nothing():
    keep(pa.table({"id": [1], "at": [dt.datetime(2026, 3, 1)]}), "day(at)")
    Path("quiet.csv").write_text("id,at\n")
    before = contents("lake")
    assert keep(tailrace.open("quiet.csv"), "day(at)", mode="append").rows == 0
    assert contents("lake") == before


def test_a_reader_that_a_refused_write_has_used_cannot_empty_the_table():
    keep(DAYS)
    reader = DAYS.to_reader()
    refused("partitioned by day", keep, reader, "city")  # Before any row is read.
    refused("mode=overwrite", keep, reader)
    refused("only once", keep, reader, mode="overwrite")


def test_an_unfinished_commit_is_told_and_undone_before_a_write_to_a_partition():
    keep(DAYS)
    os.mkdir("lake/.tailrace_undo")
    os.rename("lake/day=d2/part-0.vortex", "lake/.tailrace_undo/0")
    tailrace.write(pa.table({"id": [7]}), "lake/day=d2/part-0.vortex")
    Path("lake/.tailrace_undo/journal").write_bytes(b"Rday=d2/part-0.vortex\0")
    with pytest.warns(tailrace.InputWarning, match="a write to lake is under way or was killed"):
        assert ids() == [1, 2, 7]
    tailrace.write(pa.table({"id": [8]}), "lake/day=d2/", format="vortex", mode="overwrite")
    keep(LATE, mode="append")
    assert ids() == [1, 2, 4, 8]


def test_a_folder_without_keys_takes_modes_and_a_file_does_not():
    for mode in ("overwrite", "append"):
        tailrace.write(DAYS, "lake", format="csv", mode=mode)
    assert ids() == [1, 2, 3] * 2
    refused("lake already has files", tailrace.write, DAYS, "lake/", format="csv")
    tailrace.write(DAYS, "one.csv", mode="overwrite")
    refused("one.csv is one file", tailrace.write, DAYS, "one.csv", mode="append")


@pytest.mark.parametrize("mode", [None, "append", "overwrite_partitions"])
def test_columns_must_be_readable_with_those_that_stay(mode):
    keep(pa.table({"day": ["d1"], "at": [dt.datetime(2026, 1, 1)], "id": pa.array([1], pa.int8())}))
    refused("could not be read with", keep, pa.table({"day": ["d2"], "at": ["noon"]}), mode=mode)
    keep(pa.table({"day": ["d2"], "id": [2**40], "more": [1]}), mode=mode)
    assert ids() == [1, 2**40]


def test_an_overwrite_removes_another_format_but_not_what_may_be_no_data():
    keep(DAYS, format="csv")
    Path("lake/settings.json").write_text('{"owner": "Ann"}')
    refused("settings.json would be removed", keep, LATE, mode="overwrite")
    os.remove("lake/settings.json")
    keep(LATE, mode="overwrite")
    assert list(contents("lake")) == ["day=d1", "day=d1/part-0.vortex"]


def test_a_table_without_rows_keeps_its_schema():
    keep(DAYS)
    keep(DAYS[:0], mode="overwrite_partitions")
    assert ids() == [1, 2, 3]
    keep(DAYS[:0], mode="overwrite")
    assert read("lake").column_names == ["id", "city", "day"] and ids() == []
    keep(LATE)
    assert ids() == [4] and os.listdir("lake") == ["day=d1"]


def test_a_lone_partition_of_null_keys_stays_if_it_has_rows():
    keep(pa.table({"id": [1], "day": pa.nulls(1, pa.string())}))
    keep(LATE, mode="append")
    assert ids() == [1, 4]


@pytest.mark.parametrize(
    "folder, key",
    [
        ("k=Z%C3%BCrich", "Zürich"),
        ("k=01", 1),
        ("k=2.50", 2.5),
        ("k=NULL", pa.scalar(None, pa.int64())),
        ("k=2031-05-01 00%3A00%3A00", dt.datetime(2031, 5, 1)),
    ],
)
def test_two_spellings_are_one_partition(folder, key):
    Path("lake", folder).mkdir(parents=True)
    pq.write_table(pa.table({"id": [1]}), f"lake/{folder}/data.parquet")
    new = pa.table({"id": [2], "k": [key]})
    refused("already has files", keep, new, "k", format="parquet")
    keep(new, "k", format="parquet", mode="overwrite_partitions")
    assert list(contents("lake")) == [folder, f"{folder}/part-0.parquet"]
    assert ids() == [2]


# A write and its own input


def test_a_folder_is_rewritten_in_place_only_with_a_mode():
    keep(DAYS)
    os.symlink("lake", "alias")
    refused("also the input", keep, tailrace.open("alias").scan(where="id <> 3"))
    keep(tailrace.open("lake").scan(where="id <> 3"), "city", mode="overwrite")
    assert ids() == [1, 2] and sorted(os.listdir("lake")) == ["city=x", "city=y"]


@pytest.mark.parametrize("mode", [None, "overwrite"])
@pytest.mark.parametrize("source", ["in", "in/**/*.csv"])
def test_a_rerun_does_not_read_its_own_output(source, mode):
    os.mkdir("in")
    tailrace.write(DAYS, "in/a.csv")
    options = {"format": "csv", "mode": mode}
    refused("within the input", tailrace.write, tailrace.open(source), "in/out", partition_by="day", **options)
    tailrace.write(tailrace.open(source), "in/all.csv", **options)
    refused("among the inputs", tailrace.write, tailrace.open(source), "./in/all.csv", **options)


def test_rewriting_in_place_does_not_lose_a_rival_s_rows():
    keep(DAYS)
    opened = tailrace.open("lake")
    keep(LATE, mode="append")
    refused("has changed", keep, opened, mode="overwrite")


# The commit on a disk


def test_rivals_take_turns():
    def append(writer):
        for turn in range(3):
            keep(pa.table({"day": ["a", "b"], "id": [writer * 10 + turn] * 2}), format="arrow", mode="append")

    writers = [threading.Thread(target=append, args=(writer,)) for writer in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert sorted(ids()) == sorted([writer * 10 + turn for writer in range(4) for turn in range(3)] * 2)


def test_modes_and_links_are_kept():
    keep(DAYS)
    os.chmod("lake/day=d2/part-0.vortex", 0o600)
    os.rename("lake/day=d1/part-0.vortex", "elsewhere.vortex")
    os.symlink("../../elsewhere.vortex", "lake/day=d1/part-0.vortex")
    keep(pa.table({"id": [4, 5, 6], "day": ["d1", "d2", "d2"]}), mode="overwrite", file_rows=1)
    assert [stat.S_IMODE(path.stat().st_mode) for path in Path("lake/day=d2").iterdir()] == [0o600] * 2
    assert os.path.islink("lake/day=d1/part-0.vortex") and read("elsewhere.vortex")["id"].to_pylist() == [4]


def test_a_killed_writer_s_drafts_are_cleared_by_the_next():
    code = """
import os, signal, numpy as np, pyarrow as pa, tailrace
batch = pa.record_batch({"id": np.arange(1000)})
def batches():
    yield from [batch] * 100
    os.kill(os.getpid(), signal.SIGKILL)
rows = pa.RecordBatchReader.from_batches(batch.schema, batches())
tailrace.write(rows, "lake", format="csv", file_rows=1000, threads=1)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert [name[0] for name in os.listdir("lake")] == ["."]
    keep(LATE)
    assert os.listdir("lake") == ["day=d1"]
