"""Tables behind pyarrow, fsspec, obstore and binary files. tests/scale runs the same cases against an S3 server."""

import os
import pickle
import re
import subprocess
import sys
import tarfile
import threading

import fsspec
import obstore.store
import pyarrow.fs
import pytest
from counting import CountingFile, CountingFileSystem, sorted_table
from fsspec.implementations.local import LocalFileSystem
from shell import NATIVE
from store_cases import *  # noqa: F403
from support import scan

import tailrace


@pytest.fixture(params=["local", "pyarrow", "fsspec", "fsspec in memory", "obstore"])
def place(request, tmp_path):
    (tmp_path / "bucket").mkdir()
    return {
        "local": (pyarrow.fs.LocalFileSystem(), str(tmp_path)),
        "pyarrow": (pyarrow.fs.SubTreeFileSystem(str(tmp_path), pyarrow.fs.LocalFileSystem()), "bucket"),
        "fsspec": (fsspec.filesystem("file", auto_mkdir=True), str(tmp_path)),
        "fsspec in memory": (CountingFileSystem(), "/bucket"),
        "obstore": (obstore.store.LocalStore(tmp_path), "bucket"),
    }[request.param]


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


def test_a_question_mark_in_a_url_is_a_pattern(tmp_path, table):
    for name in ("a", "b", "other"):
        tailrace.write(table[:3], tmp_path / f"{name}.vortex")
    assert tailrace.open(f"file://{tmp_path}/?.vortex").num_rows == 6


def test_a_folder_that_cannot_be_listed_is_an_error(tmp_path):
    class Denying(LocalFileSystem):
        def ls(self, path, *arguments, **options):
            if path.endswith("day=2"):
                raise PermissionError("denied")
            return super().ls(path, *arguments, **options)

    tailrace.write(pyarrow.table({"n": [1, 2], "day": [1, 2]}), tmp_path, format="vortex", partition_by="day")
    for filesystem in (Denying(), pyarrow.fs.PyFileSystem(pyarrow.fs.FSSpecHandler(Denying()))):
        with pytest.raises(tailrace.Error, match="cannot list .*day=2: denied") as caught:
            tailrace.open(tmp_path, filesystem=filesystem)
        assert isinstance(caught.value.__cause__, PermissionError)


def test_the_files_of_an_archive_are_read_in_turn(tmp_path, table):
    tailrace.write(table, tmp_path / "t.vortex")
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(tmp_path / "t.vortex", "t.vortex")
    file = tailrace.open("t.vortex", filesystem=fsspec.filesystem("tar", fo=str(tmp_path / "a.tar")))
    wanted = ["noise0", "noise2", "noise4", "noise6"]
    for _ in range(5):
        assert pyarrow.table(file.scan(wanted)).equals(table.select(wanted))


@pytest.mark.parametrize("protocol", ["filecache", "simplecache"])
def test_writing_through_a_cache(protocol, tmp_path, table):
    target = CountingFileSystem()
    cached = fsspec.filesystem(protocol, fs=target, cache_storage=str(tmp_path))
    tailrace.write(table[:3], "/bucket/t.vortex", filesystem=cached)
    assert target.find("/") == ["/bucket/t.vortex"]
    assert pyarrow.table(tailrace.open("/bucket/t.vortex", filesystem=cached)).equals(table[:3])


def test_a_filesystem_that_cannot_move_is_written_directly(tmp_path, table):
    class Blobs(pyarrow.fs.FSSpecHandler):
        def move(self, source, target):
            raise pyarrow.ArrowNotImplementedError("no moves")

    tailrace.write(table[:3], tmp_path / "t.vortex", filesystem=pyarrow.fs.PyFileSystem(Blobs(LocalFileSystem())))
    assert os.listdir(tmp_path) == ["t.vortex"]
    assert scan(tmp_path).equals(table[:3])


@pytest.mark.parametrize(
    "source, arguments, message",
    [
        ("t.vortex", {"storage_options": {"region": "local"}}, "is for URLs"),
        ("t.vortex", {"storage_options": "region=local"}, "must be a dict"),
        ("t.vortex", {"storage_options": {}, "filesystem": CountingFileSystem()}, "not both"),
        (["memory://a/t.vortex", "memory://b/t.vortex"], {"storage_options": {}}, "one bucket"),
    ],
)
def test_storage_options_that_cannot_apply_are_refused(source, arguments, message):
    with pytest.raises(tailrace.Error, match=message):
        tailrace.open(source, **arguments)


def test_the_splits_of_a_folder_each_pickle_only_their_own_file(tmp_path):
    table = pyarrow.table({"n": range(40), "key": pyarrow.array(range(10, 50), pyarrow.int8())})
    tailrace.write(table, tmp_path, format="vortex", partition_by="key")
    whole = tailrace.open(tmp_path, filename_column="file").scan(where="n <> 7", rows=range(3, 38, 2))
    pickles = [pickle.dumps(split) for split in whole.splits()]
    named = [set(map(int, re.findall(rb"key=(\d+)", pickled))) for pickled in pickles]
    assert named == [{key} for key in range(13, 48, 2) if key != 17]
    parts = [pyarrow.table(pickle.loads(pickled)) for pickled in pickles]
    assert pyarrow.concat_tables(parts).equals(pyarrow.table(whole))


def test_a_few_rows_of_a_file_in_memory_read_only_their_pages(table):
    file = CountingFile(tailrace.dumps(table, "vortex"))
    opened = tailrace.open(file, verify_checksums=False)
    file.bytes_read = 0
    assert pyarrow.table(opened.scan("noise1", rows=[5])).num_rows == 1
    assert file.bytes_read < 100_000


def test_an_open_file_that_is_rewritten_is_an_error(tmp_path, table):
    path = tmp_path / "t.vortex"
    tailrace.write(table, path)
    os.utime(path, (1e9, 1e9))
    with path.open("rb") as file:
        opened = tailrace.open(file)
        path.write_bytes(path.read_bytes())
        with pytest.raises(tailrace.Error, match="t.vortex.*changed"):
            list(opened.scan())


@pytest.mark.parametrize("buffering", [0, -1])
def test_files_that_would_block_are_waited_for(buffering, table):
    source, sink = os.pipe()
    os.set_blocking(source, False)
    os.set_blocking(sink, False)

    def send():
        with open(sink, "wb", buffering) as file:
            tailrace.write(table[:20_000], file, format="arrows")
            os.set_blocking(sink, True)

    sender = threading.Timer(0.05, send)
    sender.start()
    with open(source, "rb", buffering) as file:
        assert pyarrow.table(tailrace.open(file)).equals(table[:20_000])
    sender.join()


STALLED_STORE = """
import os, signal, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in a shell's background starts with it ignored.
import pyarrow, tailrace
from counting import CountingFileSystem, sorted_table

store, parent, asked = CountingFileSystem(), os.getpid(), threading.Event()
tailrace.write(sorted_table(50_000), "t.vortex", filesystem=store)
file, cat_file = tailrace.open("t.vortex", filesystem=store), store.cat_file

def stall(*arguments, **options):
    asked.set()
    while os.getpid() == parent:
        time.sleep(0.001)
    return cat_file(*arguments, **options)

store.cat_file = stall
def in_background(action):
    threading.Thread(target=action, daemon=True).start()
"""
ENDINGS = {
    "exit": """
in_background(lambda: list(file.scan()))
asked.wait()
print("fine")
""",
    "fork": """
in_background(lambda: list(file.scan()))
asked.wait()
if os.fork() == 0:
    print("fine" if pyarrow.table(file).num_rows == 50_000 else "wrong", flush=True)
    os._exit(0)
os.wait()
""",
    "Ctrl-C": """
in_background(lambda: (asked.wait(), os.kill(parent, signal.SIGINT)))
try:
    list(file.scan(threads=2))
except KeyboardInterrupt:
    print("fine")
""",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_requests_in_flight_do_not_hold_up_or_crash_the_process(ending):
    command = [sys.executable, "-W", "ignore", "-c", STALLED_STORE + ENDINGS[ending]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout, result.stderr) == (0, "fine\n", "")


def test_only_the_packaged_command_has_stores(tmp_path, table):
    tailrace.write(table[:1].select(["id"]), tmp_path / "t.vortex")
    words = ["cat", (tmp_path / "t.vortex").as_uri()]
    assert subprocess.check_output([sys.executable, "-m", "tailrace", *words]) == b'{"id":0}\n'
    native = subprocess.run([*NATIVE, *words], capture_output=True, text=True)
    assert native.returncode == 1 and "no store for file://" in native.stderr
