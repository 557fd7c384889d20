"""Bytes that the library reads at any offset through Python."""

import io
import threading
from collections.abc import Callable, Sequence
from typing import IO, Protocol

CONCURRENT_REQUESTS = 16


class Reader(Protocol):
    size: int

    def read(self, ranges: list[tuple[int, int]], /) -> Sequence[object]:
        """A buffer for each offset and length. Many threads call it at once."""


class FileReader:
    """A seekable binary file, from its start. It has one position, so reads take turns."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._lock = threading.Lock()
        file.seek(0, io.SEEK_END)
        self.size = file.tell()

    def read(self, ranges: list[tuple[int, int]]) -> list[bytes]:
        with self._lock:
            return [self._read_range(offset, length) for offset, length in ranges]

    def _read_range(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        parts = []
        while length > 0 and (part := self._file.read(length)):
            parts.append(part)
            length -= len(part)
        return b"".join(parts)


class ObjectReader:
    """An object in a store, where each request waits for the network and so runs beside the others."""

    def __init__(self, size: int, read_range: Callable[[int, int], object]) -> None:
        self.size = size
        self._read_range = read_range

    def read(self, ranges: list[tuple[int, int]]) -> list[object]:
        if len(ranges) == 1:
            return [self._read_range(*ranges[0])]
        from concurrent.futures import ThreadPoolExecutor

        # Starting threads costs little beside a request, and leaves none that a fork could lose.
        with ThreadPoolExecutor(CONCURRENT_REQUESTS) as pool:
            return list(pool.map(self._read_range, *zip(*ranges)))
