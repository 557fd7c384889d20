"""Rows by number, the cache that keeps what they read, and closing a table."""

import gc
import multiprocessing
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from counting import CountingFile, CountingFileSystem
from guides import enter_a_checkout, examples
from random_tables import assert_same_table, random_table
from support import MIB, sentences, write_vortex

import tailrace

ROWS = 150_000


@pytest.fixture(scope="module")
def log():
    rng = np.random.default_rng(0)
    notes = pa.array(sentences(5000, 0) * (ROWS // 5000))
    return pa.table({"id": np.arange(ROWS), "noise": rng.integers(1 << 60, size=ROWS), "note": notes})


@pytest.fixture(scope="module")
def log_path(log, tmp_path_factory):
    return write_vortex("tailrace", log, tmp_path_factory.mktemp("take") / "log.vortex")


def rows_of(table, rows):
    """Unlike pyarrow's take, this has a way for every type."""
    return pa.concat_tables([table.slice(0, 0), *(table.slice(row, 1) for row in rows)])


def check_against_a_scan(file, seed):
    rng = np.random.default_rng(seed)
    whole = pa.table(file.scan())
    count = whole.num_rows
    start = int(rng.integers(count))
    requests = [rng.integers(count, size=size).tolist() for size in (1, 1, 3, 40, 300)]
    for rows in [*requests, [count - 1, 0, count - 1], range(start, min(count, start + 50)), requests[3]]:
        taken = file.take(rows)
        taken.validate(full=True)
        assert taken.schema == whole.schema
        assert_same_table(taken, rows_of(whole, rows))
    for strings in ("offsets", "large", "views"):
        rows = sorted(set(requests[3]))
        found = pa.table(file.scan(rows=rows, strings=strings))
        found.validate(full=True)
        assert_same_table(found.cast(whole.schema) if strings == "large" else found, rows_of(whole, rows))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("cache_bytes", ["20KiB", "64MiB"])
def test_take_agrees_with_a_scan_of_vortex(seed, cache_bytes, tmp_path):
    tailrace.write(random_table(seed), tmp_path / "t.vortex", compact=seed % 3 == 2)
    check_against_a_scan(tailrace.open(tmp_path / "t.vortex", cache_bytes=cache_bytes, memory_map=seed % 4 == 3), seed)


@pytest.mark.parametrize("seed", range(20, 23))
@pytest.mark.parametrize("name", ["t.parquet", "t.arrow", "t.arrows"])
def test_take_agrees_with_a_scan_of_other_columnar_formats(seed, name, tmp_path):
    options = {"row_group_rows": 700} if name == "t.parquet" else {}
    tailrace.write(tailrace.open(random_table(seed, 2000)).scan(batch_rows=300), tmp_path / name, **options)
    check_against_a_scan(tailrace.open(tmp_path / name), seed)


@pytest.mark.parametrize("name", ["t.csv", "t.ndjson", "t.json"])
def test_take_agrees_with_a_scan_of_text(name, log, tmp_path):
    tailrace.write(log[:3000], tmp_path / name)
    check_against_a_scan(tailrace.open(tmp_path / name), 0)


@pytest.mark.parametrize("writer", ["reference", "tailrace"])
@pytest.mark.parametrize("cache_bytes", [0, "200KiB", None])
def test_take_across_chunks(writer, cache_bytes, log, tmp_path):
    file = tailrace.open(write_vortex(writer, log, tmp_path / "t.vortex"), cache_bytes=cache_bytes)
    for size in (1, 30, 2000, 60_000):
        rows = np.random.default_rng(size).integers(ROWS, size=size)
        assert file.take(rows).equals(log.take(rows))


def test_take_numbers_rows_across_the_files_of_a_folder(log, tmp_path):
    for part, extension in enumerate(["vortex", "parquet", "arrows", "vortex"]):
        (tmp_path / f"part={part}").mkdir()
        tailrace.write(log.slice(1000 * part, 1000), tmp_path / f"part={part}" / f"t.{extension}")
    file = tailrace.open(tmp_path)
    for _ in range(2):
        taken = file.take([3999, 0, 2500, 1000, 0], ["part", "id"])
        assert taken.to_pydict() == {"part": [3, 0, 2, 1, 0], "id": [3999, 0, 2500, 1000, 0]}
    with pytest.raises(tailrace.Error, match="rows has 4000"):
        file.take([4000, 1])


def test_the_arguments_of_take(log, log_path):
    file = tailrace.open(log_path)
    for rows in ([7, 2], (7, 2), range(7, 1, -5), np.array([7, 2], np.uint8), np.array([7, 0, 2])[::2], iter([7, 2])):
        assert file.take(rows, "id").to_pydict() == {"id": [7, 2]}
    assert file.take([]).equals(log.slice(0, 0))
    assert file.take([5, 5, 1], []).shape == (3, 0)
    assert tailrace.open(log.to_reader(100)).take([250, 3]).equals(log.take([250, 3]))
    for rows, columns, message in [
        ([3, ROWS + 5, 0], None, f"rows has {ROWS + 5}, but there are only {ROWS} rows"),
        ([-1], None, "at least 0, not -1"),
        (np.array([True]), None, "an integer"),
        (7, None, "a list of row numbers"),
        (np.array(3), None, "one dimension, not 0"),
        (np.eye(2, dtype=int), None, "one dimension, not 2"),
        (pa.array([3, None]), None, "an integer, not None"),
        ([0], ["nose"], 'did you mean "n'),
    ]:
        with pytest.raises(tailrace.Error, match=message):
            file.take(rows, columns)


@pytest.mark.parametrize("name", ["t.vortex", "t.parquet", "t.arrow"])
def test_only_an_ordered_dictionary_keeps_its_unused_entries(name, tmp_path):
    def coded(ordered):
        codes = pa.array([2, None, 0, 1] * 20_000, pa.int8())
        return pa.DictionaryArray.from_arrays(codes, ["low", "mid", "high"], ordered=ordered)

    lists = pa.ListArray.from_arrays(np.arange(80_001, dtype=np.int32), coded(True))
    table = pa.table({"level": coded(True), "tag": coded(False), "levels": lists})
    tailrace.write(table, tmp_path / name)
    file, rows = tailrace.open(tmp_path / name), [79_998, 1, 4, 2]
    for _ in range(2):
        taken = file.take(rows)
        assert taken.schema == pa.schema(file)
        assert taken.to_pylist() == table.take(rows).to_pylist()
        assert taken["level"].chunk(0).dictionary.to_pylist() == ["low", "mid", "high"]
        assert taken["levels"].chunk(0).values.dictionary.to_pylist() == ["low", "mid", "high"]
        assert sorted(taken["tag"].chunk(0).dictionary.to_pylist()) == ["high", "low"]


def test_rows_that_overflow_their_codes_come_in_several_chunks(tmp_path):
    kind = pa.dictionary(pa.int8(), pa.string())
    parts = [pa.table({"tag": pa.array([f"{part}-{i}" for i in range(100)]).cast(kind)}) for part in range(3)]
    tailrace.write(pa.concat_tables(parts), tmp_path / "t.arrows")
    taken = tailrace.open(tmp_path / "t.arrows").take(range(299, -1, -1))
    assert taken["tag"].type == kind
    assert taken["tag"].to_pylist() == pa.concat_tables(parts)["tag"].to_pylist()[::-1]


def test_a_repeated_take_reads_nothing_unless_the_cache_is_off(log_path):
    for cache_bytes, is_kept in [(None, True), (0, False)]:
        source = CountingFile(log_path.read_bytes())
        file = tailrace.open(source, cache_bytes=cache_bytes)
        file.take([70_000, 5])
        before = source.bytes_read
        assert before < len(source.getvalue()) // 4
        file.take([5, 70_000])
        assert (source.bytes_read == before) == is_kept


def test_a_repeated_lookup_makes_no_request_to_a_store(log):
    store = CountingFileSystem()
    tailrace.write(log, "/log.vortex", filesystem=store, bloom_filters=["noise"])
    file = tailrace.open("/log.vortex", filesystem=store)

    def look_up():
        assert file.take([70_000, 5]).equals(log.take([70_000, 5]))
        assert pa.table(file.scan(where="noise = ?", params=[log["noise"][140_000].as_py()])).equals(
            log[140_000:140_001]
        )

    look_up()
    store.requests.clear()
    look_up()
    assert store.requests == []


def test_a_changed_file_gives_its_old_rows_or_an_error(log, tmp_path):
    path = write_vortex("tailrace", log, tmp_path / "t.vortex")
    file = tailrace.open(path)
    old = file.take([5])
    with path.open("r+b") as changed:
        changed.write(tailrace.dumps(log.take(np.arange(ROWS)[::-1]), "vortex"))
    os.utime(path, (1, 1))
    assert file.take([5]).equals(old)
    for rows in ([5, 30_000], [140_000]):
        with pytest.raises(tailrace.Error, match="has changed"):
            file.take(rows)


def test_damage_is_found_by_every_take_that_meets_it():
    values = pa.array(np.random.default_rng(1).integers(-(1 << 63), 1 << 63, size=20_000))
    data = bytearray(tailrace.dumps(pa.table({"x": values}), "vortex"))
    data[data.index(values.buffers()[1][8 * 9000 : 8 * 9001].to_pybytes())] ^= 1
    file = tailrace.open(CountingFile(data))
    for _ in range(2):
        with pytest.raises(tailrace.Error, match=r'column "x": segment 0 .*damage in'):
            file.take([9000])
        assert file.take([0])["x"][0] == values[0]


def resident_bytes():
    with open("/proc/self/statm") as figures:
        return int(figures.read().split()[1]) * os.sysconf("SC_PAGESIZE")


def open_descriptors(path):
    return sum(os.path.realpath(f"/proc/self/fd/{number}") == str(path) for number in os.listdir("/proc/self/fd"))


def test_close_lets_go_of_the_descriptor_and_the_cache(tmp_path):
    count = 3_000_000
    path = tmp_path / "t.vortex"
    tailrace.write(pa.table({"x": np.random.default_rng(0).integers(-(1 << 63), 1 << 63, size=count)}), path)
    with tailrace.open(path) as file:
        scan = file.scan(rows=[1])
        taken = [file.take(range(first, count, 8192)) for first in range(0, 8192, 512)]
        assert open_descriptors(path) == 1
        gc.collect()
        held = resident_bytes()
    assert open_descriptors(path) == 0
    assert held - resident_bytes() > 16 * MIB
    assert taken[0].equals(tailrace.open(path).take(range(0, count, 8192)))

    for use in (lambda: file.take([0]), file.scan, scan.count, file.__enter__, lambda: pickle.dumps(scan)):
        with pytest.raises(tailrace.Error, match=r"t\.vortex has been closed"):
            use()
    assert repr(file).endswith("closed>")
    assert repr(scan).endswith("closed>")
    file.close()


def test_a_stream_outlives_its_closed_table(log, log_path):
    with tailrace.open(log_path) as file:
        reader = pa.RecordBatchReader.from_stream(file.scan())
    assert reader.read_all().equals(log)


def take_ids(file, seed):
    rows = np.random.default_rng(seed).integers(ROWS, size=20)
    return file.take(rows)["id"].to_pylist() == rows.tolist()


def test_take_in_threads_and_in_spawned_workers(log_path):
    file = tailrace.open(log_path, cache_bytes="300KiB")
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(take_ids, [file] * 60, range(60)))
    with multiprocessing.get_context("spawn").Pool(1) as workers:
        assert all(workers.starmap(take_ids, [(file, 0), (file, 1)]))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_take_in_workers_that_are_forked_while_threads_take(log_path):
    file, is_done = tailrace.open([log_path], cache_bytes="300KiB"), threading.Event()

    def keep_taking():
        while not is_done.is_set():
            assert take_ids(file, 0)

    with ThreadPoolExecutor(2) as threads:
        takers = [threads.submit(keep_taking) for _ in range(2)]
        try:
            for _ in range(10):
                worker = multiprocessing.get_context("fork").Process(target=lambda: os._exit(not take_ids(file, 0)))
                worker.start()
                worker.join(60)
                worker.kill()
                assert worker.exitcode == 0
        finally:
            is_done.set()
    for taker in takers:
        taker.result()


def test_the_guide(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    names = {}
    exec("".join(examples("lookups.md", "python")), names)

    vectors = np.random.default_rng(0).standard_normal((1000, 8), np.float32)
    table = pa.table({"id": np.arange(1000), "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), 8)})
    file = tailrace.open(tailrace.dumps(table, "vortex"))
    shares = [names["shuffled_batches"](file, ["id", "vector"], 64, 0, worker, 3) for worker in range(3)]
    batches = [batch for share in shares for batch in share]
    ids = np.concatenate([batch["id"] for batch in batches]).tolist()
    assert ids != sorted(ids) == list(range(1000))
    assert all(np.array_equal(batch["vector"], vectors[batch["id"]]) for batch in batches)
    with pytest.raises(ValueError, match="no nulls"):
        names["to_numpy"](pa.array([[1.0], None], pa.list_(pa.float32(), 1)))
