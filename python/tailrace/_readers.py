"""Binary files of Python, as the library reads and writes them."""

import io
import os
import select
import stat
import threading
from collections.abc import Callable, Iterable
from typing import IO, Any, Protocol


class Reader(Protocol):
    """Bytes that can be read at any offset."""

    def read(self, offset: int, length: int, /) -> Iterable[object]:
        """Buffers that together hold the range. Many threads call it at once."""


def changed() -> OSError:
    return OSError("it has changed or gone since it was opened")


class ForkSafeLock:
    """A lock that a forked child finds free, whichever of its parent's threads held it."""

    def __init__(self) -> None:
        self._by_process: dict[int, threading.RLock] = {}

    def __enter__(self) -> None:
        self._by_process.setdefault(os.getpid(), threading.RLock()).acquire()

    def __exit__(self, *_: object) -> None:
        self._by_process[os.getpid()].release()


class FileReader:
    """A seekable binary file, from its start. It has one position, so reads take turns."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._turn = ForkSafeLock()
        file.seek(0, io.SEEK_END)
        self.size = file.tell()
        self.max_gap = 0 if isinstance(file, io.BytesIO | io.FileIO) else 32 << 10
        """Above 0, reads count as costly. A file of another kind may be making requests."""

    def read(self, offset: int, length: int) -> list[bytes]:
        parts = []
        with self._turn:
            self._file.seek(offset)
            while length > 0 and (part := self._file.read(length)):
                parts.append(part)
                length -= len(part)
        return parts


class DescriptorReader:
    """A file that `open` made. It is read without its position, which a forked child would share."""

    max_gap = 0

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.flush()
        self.size, self._modified = self._status()

    def read(self, offset: int, length: int) -> list[bytes]:
        parts = []
        while length > 0 and (part := os.pread(self._file.fileno(), length, offset)):
            parts.append(part)
            offset, length = offset + len(part), length - len(part)
        if self._status() != (self.size, self._modified):
            raise changed()
        return parts

    def _status(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns


def reader_of(file: IO[bytes]) -> FileReader | DescriptorReader:
    # A subclass may change what a read gives.
    raw = file.raw if type(file) in (io.BufferedReader, io.BufferedRandom) else file  # type: ignore[attr-defined]
    is_plain = type(raw) is io.FileIO and stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    return DescriptorReader(file) if is_plain else FileReader(file)


def _wait(file: Any, event: int) -> None:
    poll = select.poll()
    poll.register(file, event)
    poll.poll()


def _would_block(file: Any) -> bool:
    try:
        return not os.get_blocking(file.fileno())
    except (AttributeError, OSError):
        return False  # It has no descriptor.


def waiting_read(file: Any) -> Callable[[int], bytes]:
    """The file's `read`, which gives nothing only at the end, even if its descriptor does not block."""
    read_once = getattr(file, "read1", file.read)

    def read(size: int) -> bytes:
        data: bytes | None = read_once(size)
        # With nothing to give yet, a raw file returns None, and a buffered one the same as at its end.
        if data == b"" and _would_block(file):
            data = None
        while data is None:
            _wait(file, select.POLLIN)
            data = read_once(size)
        return data

    return read


def waiting_write(file: Any) -> Callable[[bytes], object]:
    """The file's `write`, which takes at least some bytes, even if its descriptor does not block."""

    def write(data: bytes) -> object:
        while True:
            try:
                taken = file.write(data)
                # A home-made file often returns None too, but has then taken everything.
                if taken is not None or not (isinstance(file, io.RawIOBase) and _would_block(file)):
                    return taken
            except BlockingIOError as error:
                if taken := getattr(error, "characters_written", 0):
                    return taken
            _wait(file, select.POLLOUT)

    return write
