"""A filesystem in memory that records what is asked of it, and a table that shows what was read."""

import io

import numpy as np
import pyarrow as pa
from fsspec.implementations.memory import MemoryFileSystem

ROWS = 600_000


def sorted_table(rows=ROWS):
    """`id` ascends, so that a filter on it can skip the rest, and the other columns do not compress."""
    rng = np.random.default_rng(1)
    return pa.table({"id": np.arange(rows)} | {f"noise{i}": rng.integers(1 << 40, size=rows) for i in range(8)})


class CountingFile(io.BytesIO):
    bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


class CountingFileSystem(MemoryFileSystem):
    cachable = False

    def __init__(self):
        super().__init__()
        self.store, self.pseudo_dirs = {}, [""]
        self.requests = []

    def info(self, path, **options):
        self.requests.append(0)
        return super().info(path, **options)

    def cat_file(self, path, start=None, end=None, **options):
        data = super().cat_file(path, start, end, **options)
        self.requests.append(len(data))
        return data

    def __reduce__(self):
        return CountingFileSystem, (), {"store": self.store}
