"""Threads that share a stream, forks, the interpreter's exit, Ctrl-C, and memory that no option seems to govern."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from shell import NATIVE
from support import assert_same

import tailrace

ROWS = 600_000


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("process") / "numbers.vortex"
    tailrace.write(pa.table({"id": np.arange(ROWS), "n": np.random.default_rng(0).integers(2**40, size=ROWS)}), path)
    return path


@pytest.fixture(autouse=True)
def work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(code, *arguments):
    """The words that it prints. It must end well, and say nothing on standard error."""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(code), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split()


# Threads


@pytest.mark.parametrize("start", [iter, pa.RecordBatchReader.from_stream], ids=["iterator", "stream"])
def test_threads_that_share_a_reader_get_each_row_once(start, path):
    with open(path, "rb") as source, ThreadPoolExecutor(6) as pool:
        reader = start(tailrace.open(source).scan("id", batch_rows=500, threads=3))
        shares = list(pool.map(lambda _: [batch["id"].to_numpy() for batch in reader], range(6)))
    assert np.array_equal(np.sort(np.concatenate([ids for share in shares for ids in share])), np.arange(ROWS))


# The exit


@pytest.mark.parametrize("start", ["iter", "pa.RecordBatchReader.from_stream"])
def test_the_interpreter_exits_while_our_threads_read_a_file_object(start, path):
    code = f"""
        import io, sys, threading, time, pyarrow as pa, tailrace

        class Slow(io.FileIO):
            def read(self, size):
                if threading.current_thread() is not threading.main_thread():
                    time.sleep(0.02)
                return super().read(size)

        class Lingering:  # Gives the other threads time to wake up in a dying interpreter.
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        lingering = Lingering()
        reader = {start}(tailrace.open(Slow(sys.argv[1])).scan(where="n > 5", threads=4))
        print(len(next(reader)) > 0)
    """
    assert python(code, path) == ["True"]


def test_the_interpreter_exits_while_daemon_threads_work(path):
    code = """
        import io, sys, threading, time, pyarrow as pa, tailrace
        scan = tailrace.open(sys.argv[1]).scan(where="n > 5", limit=9000, threads=2)
        batch = pa.record_batch({"n": [1]})
        generated = lambda: pa.RecordBatchReader.from_batches(batch.schema, (time.sleep(0.01) or batch for _ in "ab"))
        jobs = [
            scan.count,
            lambda: list(scan),
            lambda: tailrace.write(scan, io.BytesIO(), format="csv"),
            lambda: tailrace.open(open(sys.argv[1], "rb")).scan(where="id < 9").count(),
            lambda: tailrace.dumps(generated(), "csv"),
        ]
        started = threading.Barrier(len(jobs) + 1)

        def repeat(job):
            job()
            started.wait()
            while True:
                job()

        class Lingering:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        sys.lingering = Lingering()
        for job in jobs:
            threading.Thread(target=repeat, args=[job], daemon=True).start()
        started.wait()
        time.sleep(0.02)
        print("ended")
    """
    assert python(code, path) == ["ended"]


def test_a_table_can_be_written_by_an_exit_handler(path):
    code = """
        import atexit, io, sys
        atexit.register(lambda: print(tailrace.write(scan, io.BytesIO(), format="arrow").rows))
        import tailrace
        scan = tailrace.open(open(sys.argv[1], "rb")).scan(threads=3)
    """
    assert python(code, path) == [str(ROWS)]


# Forks


@pytest.mark.parametrize(
    "start, error_type", [("iter", "tailrace.Error"), ("pa.RecordBatchReader.from_stream", "pa.ArrowInvalid")]
)
def test_a_forked_child_can_scan_anew_but_not_go_on_with_its_parents_batches(start, error_type, path):
    code = f"""
        import os, signal, sys, pyarrow as pa, tailrace
        scan = tailrace.open(sys.argv[1]).scan(batch_rows=1000, threads=4)
        begun, fresh = {start}(scan), {start}(scan)
        rows = len(next(begun))
        if os.fork() == 0:
            signal.alarm(60)
            try:
                next(begun)
            except {error_type} as error:
                print("forked" in str(error))
            del begun
            print(sum(map(len, fresh)), sum(map(len, scan)))
            sys.exit(0)
        print(os.wait()[1], rows + sum(map(len, begun)))
    """
    assert python(code, path) == ["True", str(ROWS), str(ROWS), "0", str(ROWS)]


def test_a_child_that_is_forked_within_a_write_can_leave_it(path):
    code = """
        import os, signal, sys, pyarrow as pa, tailrace
        table, parent = pa.table(tailrace.open(sys.argv[1])), os.getpid()

        def batches():
            yield from table.to_batches()
            if os.fork() == 0:
                signal.alarm(60)
                sys.exit(0)
            print(os.wait()[1])

        try:
            reader = pa.RecordBatchReader.from_batches(table.schema, batches())
            print(tailrace.write(reader, "out.vortex", threads=4).rows)
        except tailrace.Error:
            assert os.getpid() != parent
    """
    assert python(code, path) == ["0", str(ROWS)]
    assert_same(pa.table(tailrace.open("out.vortex")), pa.table(tailrace.open(path)))


# Ctrl-C


def test_ctrl_c_in_code_that_we_call_is_never_swallowed(path):
    code = """
        import io, os, signal, sys, time, pyarrow as pa, tailrace
        signal.signal(signal.SIGINT, signal.default_int_handler)
        batch = pa.record_batch({"n": [1]})

        def press():
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(5)

        def raise_it():  # As a program's own handler may.
            raise KeyboardInterrupt

        def generated(interrupt):
            return pa.RecordBatchReader.from_batches(batch.schema, (step() or batch for step in [int, interrupt]))

        class Interrupted(io.FileIO):
            interrupt = int

            def read(self, size):
                self.interrupt()
                return super().read(size)

        source = Interrupted(sys.argv[1])
        scan = tailrace.open(source).scan(threads=1)
        source.interrupt = press
        for work in [
            lambda: tailrace.write(generated(press), "out.vortex"),
            lambda: tailrace.write(generated(raise_it), "out.vortex"),
            lambda: list(tailrace.open(generated(press)).scan()),
            lambda: pa.table(tailrace.open(generated(press))),
            lambda: pa.table(scan),
        ]:
            try:
                try:
                    work()
                except Exception:
                    time.sleep(0.01)
                print("swallowed")
            except KeyboardInterrupt:
                print("interrupted")
        print(*os.listdir())
    """
    assert python(code, path) == ["interrupted"] * 5


# Memory


@pytest.mark.parametrize(
    "output",
    [["out.vortex"], ["out.parquet"], ["out.arrow"], ["out.csv"], ["out", "--to", "vortex", "--partition-by", "key"]],
    ids=lambda output: output[0],
)
def test_tiny_batches_stay_within_the_memory_limit(output):
    count = 20_000
    batch = pa.record_batch(
        {"key": [1], "text": ["hello"], "tags": [["a"]], "kind": pa.array(["x"]).dictionary_encode()}
    )
    with pa.ipc.new_stream("in.arrows", batch.schema) as writer:
        for _ in range(count):
            writer.write(batch)
    # A small process starts the command, so that our own memory does not count.
    code = """
        import resource, subprocess, sys
        subprocess.run(sys.argv[1:], check=True)
        print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
    """
    (peak,) = python(code, *NATIVE, "convert", "in.arrows", *output, "--memory-limit", "16MiB", "--quiet")
    assert int(peak) < 48
    assert tailrace.open(output[0]).scan(where="text = 'hello' AND kind = 'x'").count() == count
