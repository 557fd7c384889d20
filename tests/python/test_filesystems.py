"""Tables behind the filesystems of pyarrow and fsspec. tests/scale runs the same cases against an S3 server."""

import threading

import fsspec
import pyarrow.fs
import pytest
from counting import CountingFileSystem, sorted_table
from store_cases import *  # noqa: F403
from support import scan

import tailrace


@pytest.fixture(params=["pyarrow", "fsspec", "fsspec in memory"])
def place(request, tmp_path):
    if request.param == "fsspec in memory":
        return CountingFileSystem(), "/bucket"
    return pyarrow.fs.LocalFileSystem() if request.param == "pyarrow" else fsspec.filesystem("file"), str(tmp_path)


@pytest.fixture(scope="module")
def table():
    return sorted_table(200_000)


@pytest.fixture
def filesystem(table):
    filesystem = CountingFileSystem()
    tailrace.write(table, "memory://table.vortex", filesystem=filesystem)
    filesystem.requests.clear()
    return filesystem


def test_opening_takes_two_requests_and_a_column_little_more_than_its_bytes(filesystem, table):
    file = tailrace.open("memory://table.vortex", filesystem=filesystem)
    assert len(filesystem.requests) <= 2
    filesystem.requests.clear()
    assert pyarrow.table(file.scan("noise3")).equals(table.select(["noise3"]))
    assert sum(filesystem.requests) < 1.1 * filesystem.size("table.vortex") / 8


def test_the_ranges_of_a_split_are_fetched_side_by_side(filesystem):
    file = tailrace.open("table.vortex", filesystem=filesystem)
    cat_file, arrivals, together = filesystem.cat_file, [], threading.Event()

    def wait_for_another(*arguments, **options):
        arrivals.append(None)
        if len(arrivals) == 2:
            together.set()
        assert together.wait(timeout=20)
        return cat_file(*arguments, **options)

    filesystem.cat_file = wait_for_another
    assert pyarrow.table(file.scan(["noise1", "noise6"], threads=1)).num_rows == 200_000


def test_an_object_that_shrinks_is_an_error(filesystem):
    file = tailrace.open("table.vortex", filesystem=filesystem)
    filesystem.pipe_file("table.vortex", b"short")
    with pytest.raises(tailrace.Error, match="table.vortex.*changed"):
        list(file.scan())


def test_a_url_names_its_own_filesystem(tmp_path, table):
    url = (tmp_path / "a b.vortex").as_uri()
    tailrace.write(table[:3], url)
    assert scan(url).equals(scan(tmp_path / "a b.vortex"))
    with pytest.raises(tailrace.Error, match="filesystem="):
        tailrace.open("nosuchscheme://bucket/a.vortex")
