"""What every filesystem must do. The fixture `place` gives one, and an empty folder in it."""

import pickle
import time
import uuid

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.fs
import pytest
from counting import CountingFileSystem
from support import assert_same, stream

import tailrace
from tailrace._job import Job

SALES = pa.table({"n": [1, 2, 3, 4], "city": ["Bern", "Bern", "Oslo/Vest", "Oslo/Vest"]})


def files_in(place):
    filesystem, folder = place
    if isinstance(filesystem, pyarrow.fs.FileSystem):
        infos = filesystem.get_file_info(pyarrow.fs.FileSelector(folder, recursive=True))
        paths = [info.path for info in infos if info.is_file]
    elif isinstance(filesystem, fsspec.AbstractFileSystem):
        paths = filesystem.find(folder)
    else:
        paths = [meta["path"] for meta in filesystem.list(folder).collect()]
    return sorted(path.removeprefix(f"{folder}/") for path in paths)


def shared_by_pickles(place):
    """The pickle of a CountingFileSystem would hold a copy of its files."""
    return (fsspec.filesystem("memory"), f"/{uuid.uuid4()}") if isinstance(place[0], CountingFileSystem) else place


@pytest.mark.parametrize("name", ["t.vortex", "t.parquet", "t.arrow", "odd [1].csv"])
def test_a_file_is_written_and_read_back(name, place):
    filesystem, folder = place
    assert tailrace.write(SALES, f"{folder}/{name}", filesystem=filesystem).rows == 4
    assert files_in(place) == [name]
    assert_same(pa.table(tailrace.open(f"{folder}/{name}", filesystem=filesystem)), SALES)


def test_a_failed_write_leaves_the_old_object(place):
    def batches():
        yield pa.record_batch({"n": range(500_000)})
        raise OSError("the source went away")

    filesystem, folder = place
    tailrace.write(SALES, f"{folder}/t.csv", filesystem=filesystem)
    with pytest.raises(tailrace.Error, match="the source went away"):
        tailrace.write(stream(pa.schema({"n": pa.int64()}), batches()), f"{folder}/t.csv", filesystem=filesystem)
    assert files_in(place) == ["t.csv"]
    assert_same(pa.table(tailrace.open(f"{folder}/t.csv", filesystem=filesystem)), SALES)


def test_partitions_are_replaced_and_read_as_a_folder_glob_or_list(place):
    filesystem, folder = place
    options = dict(format="vortex", partition_by="city", mode="overwrite_partitions", filesystem=filesystem)
    tailrace.write(SALES.set_column(0, "n", [[0, 0, 3, 4]]), folder, **options)
    tailrace.write(SALES, f"{folder}/_hidden.vortex", filesystem=filesystem)
    tailrace.write(SALES[:2], folder, **options)
    visible = [f"{folder}/{name}" for name in files_in(place) if name != "_hidden.vortex"]
    assert len(visible) == 2
    for source in (folder, f"{folder}/", f"{folder}/city=*/*.vortex", f"{folder}/**/*.vortex", visible[::-1]):
        assert_same(pa.table(tailrace.open(source, filesystem=filesystem).scan(["n", "city"])), SALES)


def test_a_folder_takes_each_mode(place):
    filesystem, folder = place

    def numbers_after(rows, mode):
        tailrace.write(rows, folder, format="vortex", partition_by="city", mode=mode, filesystem=filesystem)
        return pa.table(tailrace.open(folder, filesystem=filesystem))["n"].to_pylist()

    assert numbers_after(SALES[:2], None) == [1, 2]
    with pytest.raises(tailrace.Error, match="already has files"):
        numbers_after(SALES[:1], None)
    assert numbers_after(SALES, "append") == [1, 2, 1, 2, 3, 4]
    assert numbers_after(SALES[:1], "overwrite_partitions") == [1, 3, 4]
    assert numbers_after(SALES[3:], "overwrite") == [4]
    assert len(files_in(place)) == 1


def test_a_job_commits_one_attempt_at_each_task(place):
    filesystem, folder = place = shared_by_pickles(place)
    options = dict(format="vortex", partition_by="city", mode="overwrite", filesystem=filesystem)
    job = pickle.loads(pickle.dumps(Job(folder, SALES.schema, **options)))
    receipts = [job.stage(SALES[1:], task=1), job.stage(SALES[:1], task=0)]
    job.stage(SALES[1:], task=1)
    assert job.commit(pickle.loads(pickle.dumps(receipts))).rows == 4
    files = files_in(place)

    failed = Job(folder, SALES.schema, **options)
    failed.stage(SALES, task=0)
    failed.abort()
    assert files_in(place) == files
    assert_same(pa.table(tailrace.open(folder, filesystem=filesystem)), SALES)


def test_a_list_of_folders_keeps_their_columns_and_drops_markers(place):
    filesystem, folder = place
    tailrace.write(SALES, folder, format="vortex", partition_by="city", filesystem=filesystem)
    tailrace.write(SALES, f"{folder}/_SUCCESS", format="csv", filesystem=filesystem)
    listed = [f"{folder}/{name}" for name in ("city=Oslo%2FVest", "_SUCCESS", "city=Bern")]
    assert_same(pa.table(tailrace.open(listed, filesystem=filesystem).scan(["n", "city"])), SALES)


@pytest.mark.parametrize("name", ["missing.vortex", "missing/", "*.vortex"])
def test_what_is_missing_is_named(name, place):
    with pytest.raises(tailrace.Error) as caught:
        tailrace.open(f"{place[1]}/{name}", filesystem=place[0])
    assert caught.value.code == "io" and name.rstrip("/") in str(caught.value)


def test_a_scan_pickles_with_its_filesystem(place):
    filesystem, folder = place
    tailrace.write(SALES, f"{folder}/t.vortex", filesystem=filesystem)
    (split,) = tailrace.open(folder, filesystem=filesystem).scan(where="n > 2").splits()
    assert_same(pa.table(pickle.loads(pickle.dumps(split))), SALES[2:])


def noise(seed):
    return pa.table({"n": np.random.default_rng(seed).integers(-(2**63), 2**63 - 1, 30_000)})


@pytest.mark.parametrize("name", ["t.vortex", ""])
def test_a_file_replaced_by_one_of_its_size_is_refused_by_a_pickle(name, place):
    filesystem, folder = shared_by_pickles(place)
    tailrace.write(noise(1), f"{folder}/t.vortex", filesystem=filesystem)
    pickled = pickle.dumps(tailrace.open(f"{folder}/{name}", filesystem=filesystem).scan())
    if getattr(filesystem, "type_name", "") == "s3":
        time.sleep(1)  # pyarrow lists no ETags, and S3's times are whole seconds.
    tailrace.write(noise(2), f"{folder}/t.vortex", filesystem=filesystem)
    with pytest.raises(tailrace.Error, match="t.vortex.*changed"):
        list(pickle.loads(pickled))
