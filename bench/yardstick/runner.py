"""Runs one case: a process for each contender, timed in turns."""

import ctypes
import multiprocessing
import os
import re
import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pyarrow as pa

from . import check, data
from .cases import Case
from .contenders import CONTENDERS

POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "VORTEX_MAX_THREADS")
MIN_RUNS, MAX_RUNS, SECONDS = 3, 25, 0.2  # Past the minimum, a contender runs until it has used SECONDS.
OUTCLASSED = 2.0  # A slow peer this many times behind the fastest is timed only twice.
TIMEOUT = 300
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__, "pandas"])  # pyarrow would import pandas on the clock.


@dataclass
class Result:
    case: str
    contender: str
    status: str = "ok"  # Or "skipped", "failed", "wrong"; only "ok" has times.
    note: str = ""  # An "ok" result with a note did different work, and is not ranked.
    median_ms: float | None = None
    ratio: float | None = None
    cpu_ms: float | None = None
    first_ms: float | None = None
    peak_bytes: int | None = None
    output_bytes: int | None = None
    runs_ms: list[float] = field(default_factory=list)


def memory(key: str) -> int:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024


def keep_freed_memory() -> None:
    """Makes glibc reuse pages, as jemalloc and mimalloc do. Otherwise heap luck swings a time fourfold."""
    ctypes.CDLL(None).mallopt(-1, 2**31 - 1)  # M_TRIM_THRESHOLD
    ctypes.CDLL(None).mallopt(-4, 0)  # M_MMAP_MAX


def work(pipe: Connection, case: Case, name: str, threads: int, out: str) -> None:
    """Sends the facts of a first, checked run; then times one run for each request."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-threads:])
    pa.set_cpu_count(threads)
    pa.set_io_thread_count(threads)

    def run() -> tuple[float, float, Any]:
        Path(out).unlink(missing_ok=True)
        wall, cpu = time.perf_counter(), time.process_time()
        output = step(table)
        if case.sink == "table":
            output = pa.RecordBatchReader.from_stream(output).read_all()
        elif case.sink == "drop":
            output = sum(map(pa.RecordBatch.get_total_buffer_size, pa.RecordBatchReader.from_stream(output)))
        return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000, output

    try:
        table = pa.ipc.open_file(pa.OSFile(case.path())).read_all() if case.source == "arrow" else None
        step = CONTENDERS[name].prepare(case, threads, out)
        Path("/proc/self/clear_refs").write_text("5")  # Restarts the high-water mark.
        baseline = memory("VmRSS")
        first_ms, cpu_ms, output = run()
        facts: dict[str, Any] = {"first_ms": first_ms, "cpu_ms": cpu_ms, "peak_bytes": memory("VmHWM") - baseline}
        try:
            if case.sink == "table":
                check.check_batches(case, output.to_batches())
                facts["output_bytes"] = output.nbytes
            elif case.sink == "drop":
                check.check_batches(case, pa.RecordBatchReader.from_stream(step(table)))
                facts["output_bytes"] = output
            else:
                facts |= {"note": check.check_file(case, out), "output_bytes": os.path.getsize(out)}
        except (ValueError, KeyError) as unreadable:
            raise check.Wrong(unreadable) from unreadable
        keep_freed_memory()
        del output
        pipe.send(facts)
        times = []
        while pipe.recv():
            times.append(run()[:2])
            pipe.send({"runs_ms": [t[0] for t in times], "cpu_ms": statistics.median_low(t[1] for t in times)})
    except BaseException as error:  # A Rust panic is not an Exception.
        status = "wrong" if isinstance(error, check.Wrong) else "failed"
        pipe.send({"status": status, "note": f"{error}\n".splitlines()[0][:100] or type(error).__name__})


def receive(pipe: Connection, result: Result) -> None:
    try:
        facts = pipe.recv() if pipe.poll(TIMEOUT) else {"status": "failed", "note": "timed out"}
    except EOFError:
        facts = {"status": "failed", "note": "the process died"}
    vars(result).update(facts)


def ranked(results: list[Result]) -> list[Result]:
    """The peers that did the same work, and did it right."""
    return [r for r in results if r.status == "ok" and r.runs_ms and not r.note and CONTENDERS[r.contender].peer]


def fastest(results: list[Result]) -> float | None:
    return min((statistics.median_low(r.runs_ms) for r in ranked(results)), default=None)


def wants_more(result: Result, best: float | None) -> bool:
    runs = result.runs_ms
    if result.status != "ok" or len(runs) >= MAX_RUNS:
        return False
    if len(runs) < 2 or sum(runs) < SECONDS * 1000:
        return True
    outclassed = best is not None and min(runs) > OUTCLASSED * best
    return len(runs) < MIN_RUNS and (result.contender.startswith("tailrace") or not outclassed)


def make_inputs(case: Case) -> None:
    """Here, so that no contender's process pays for them."""
    data.table(case.table, case.seed)
    case.path()
    if case.sink == "table" and "polars" in case.contenders:
        data.file(case.table, "parquet", case.seed)


def start(stack: ExitStack, case: Case, threads: int, result: Result) -> Connection | None:
    """Starts a contender's process, which ends with `stack`, and waits for its first run."""
    contender = CONTENDERS[result.contender]
    if find_spec(contender.module) is None:
        result.status, result.note = "skipped", "not installed"
        return None
    os.environ.update(dict.fromkeys(POOLS, str(threads)), RUST_BACKTRACE="0")
    folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))
    pipe, theirs = PROCESSES.Pipe()
    args = (theirs, replace(case, **contender.changes), result.contender, threads, f"{folder}/out")
    process = PROCESSES.Process(target=work, args=args)
    process.start()
    stack.enter_context(pipe)
    stack.callback(process.join)
    stack.callback(process.kill)
    theirs.close()
    receive(pipe, result)
    return pipe


def with_ratios(results: list[Result]) -> list[Result]:
    best = fastest(results)
    for result in results:
        if result.status == "ok":
            result.median_ms = statistics.median_low(result.runs_ms)
            result.ratio = result.median_ms / best if best else None
    return results


def measure(case: Case, threads: int) -> list[Result]:
    """Times warm processes."""
    make_inputs(case)
    results = [Result(case.name, name) for name in case.contenders]
    with ExitStack() as stack:
        running = [(pipe, result) for result in results if (pipe := start(stack, case, threads, result))]
        while running := [(p, r) for p, r in reversed(running) if wants_more(r, fastest(results))]:
            for pipe, result in running:
                pipe.send(True)
                receive(pipe, result)
    return with_ratios(results)


def measure_first_runs(case: Case, threads: int) -> list[Result]:
    """Gives each run a fresh process, which pays for its page faults."""
    make_inputs(case)
    results = [Result(case.name, name) for name in case.contenders]
    for _ in range(MIN_RUNS):
        for result in (r for r in results if r.status == "ok"):
            with ExitStack() as stack:
                start(stack, case, threads, result)
            if result.first_ms is not None:
                result.runs_ms.append(result.first_ms)
    return with_ratios(results)
