"""What a second thread gains in long scans and writes, beside what the machine's second core can give at all.

The ceiling comes from two processes that do the whole job at once, on a core each. They share nothing but the machine,
so what they lose goes to memory bandwidth, the last cache, or a neighbour on the same physical core.
"""

import os
import statistics
import tempfile
import time
from multiprocessing.connection import Connection

import pyarrow as pa
from yardstick.cases import Case
from yardstick.contenders import CONTENDERS
from yardstick.runner import PROCESSES, keep_freed_memory, make_inputs

JOBS = {
    "lineitem to Arrow, kept": Case("", "lineitem", ()),
    "lineitem to Arrow, streamed": Case("", "lineitem-x3", (), sink="drop"),
    "nested to Arrow, streamed": Case("", "nested", (), sink="drop"),
    "lineitem to Parquet": Case("", "lineitem", (), sink="parquet", compression="zstd"),
    "orders to NDJSON": Case("", "orders", (), sink="ndjson"),
    "lineitem to Vortex": Case("", "lineitem", (), "arrow", "vortex"),
    "orders to compact Vortex": Case("", "orders", (), "arrow", "vortex", compression="compact"),
}
ROUNDS = 7


def work(pipe: Connection, case: Case, out: str) -> None:
    """Answers each set of cores with the seconds of one run on those."""
    keep_freed_memory()
    table = pa.ipc.open_file(pa.OSFile(case.path())).read_all() if case.source == "arrow" else None
    while cores := pipe.recv():
        os.sched_setaffinity(0, cores)
        step = CONTENDERS["tailrace"].prepare(case, len(cores), out)
        start = time.perf_counter()
        output = step(table)
        if case.sink == "table":
            output = pa.RecordBatchReader.from_stream(output).read_all()
        elif case.sink == "drop":
            output = sum(map(len, pa.RecordBatchReader.from_stream(output)))
        seconds = time.perf_counter() - start
        del output
        if os.path.exists(out):
            os.remove(out)
        pipe.send(seconds)


def measure(case: Case, folder: str) -> list[float]:
    """The seconds on one thread, on two, and in two processes at once."""
    first, second = sorted(os.sched_getaffinity(0))[:2]
    pipes = []
    for name in ("a", "b"):
        pipe, theirs = PROCESSES.Pipe()
        PROCESSES.Process(target=work, args=(theirs, case, f"{folder}/{name}"), daemon=True).start()
        pipes.append(pipe)

    def at_once(*cores: set[int]) -> float:
        for pipe, its_cores in zip(pipes, cores):
            pipe.send(its_cores)
        return statistics.fmean(pipe.recv() for pipe in pipes[: len(cores)])

    rounds = [(at_once({first}), at_once({first, second}), at_once({first}, {second})) for _ in range(ROUNDS)]
    for pipe in pipes:
        pipe.send(None)
    return [statistics.median(times) for times in zip(*rounds)]


def main() -> None:
    print(f"{'job':<32}{'one, ms':>9}{'two, ms':>9}{'gain':>7}{'ceiling':>9}")
    for name, case in JOBS.items():
        make_inputs(case)
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            one, two, apart = measure(case, folder)
        print(f"{name:<32}{one * 1000:9.0f}{two * 1000:9.0f}{one / two:7.2f}{2 * one / apart:9.2f}", flush=True)


if __name__ == "__main__":
    main()
