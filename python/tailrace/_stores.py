"""The filesystems of pyarrow and fsspec, behind one small interface."""

from __future__ import annotations

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from typing import IO, Any

from ._error import Error, wrong_type
from ._origin import Entry, is_url
from ._readers import CONCURRENT_REQUESTS, ObjectReader, Reader

WILDCARD = re.compile(r"[*?[]")


class Store(ABC):
    def __init__(self, filesystem: Any) -> None:
        self.filesystem = filesystem

    @abstractmethod
    def path_of(self, location: str) -> str:
        """What the filesystem calls a location, which may be a URL."""

    @abstractmethod
    def size(self, path: str) -> int | None:
        """None if there is no such file."""

    @abstractmethod
    def walk(self, folder: str) -> dict[str, int]:
        """The path and size of every file below a folder, which need not exist."""

    @abstractmethod
    def reader(self, path: str, size: int | None = None) -> Reader:
        """Raises FileNotFoundError or IsADirectoryError for what is no file. A known size may save a request."""

    @abstractmethod
    def create(self, path: str) -> IO[bytes]: ...

    @abstractmethod
    def make_folder(self, folder: str) -> None: ...

    @abstractmethod
    def move(self, source: str, target: str) -> None: ...

    @abstractmethod
    def delete(self, path: str) -> None: ...

    def reader_if_file(self, path: str) -> Reader | None:
        try:
            return None if path.endswith("/") else self.reader(path)
        except (OSError, ValueError):
            # Filesystems differ in what they raise for a folder, a pattern or a bare bucket.
            if self.size(path) is None:
                return None
            raise

    def listed_readers(self, entries: Iterable[Entry]) -> Callable[[bytes], Reader]:
        sizes = {entry.path: entry.version[0] for entry in entries if entry.version}
        return lambda path: self.reader(os.fsdecode(path), sizes[path])

    def versions(self, paths: Iterable[str]) -> list[tuple[int, ...] | None]:
        with ThreadPoolExecutor(CONCURRENT_REQUESTS) as pool:
            return [None if size is None else (size,) for size in pool.map(self.size, paths)]

    def table_files(self, folder: str) -> list[str]:
        """The files below a folder that reading it as a table would take."""
        return [path for path in self.walk(folder) if not _is_hidden(_names_below(folder, path))]

    def list_files(self, locations: Sequence[str]) -> tuple[Entry, ...]:
        """By the rules for local files, which src/dataset/listing.h gives."""
        found = [entry for location in locations for entry in self._list_location(location, len(locations) == 1)]
        return tuple(sorted(found))

    def _list_location(self, location: str, is_alone: bool) -> list[Entry]:
        if not location.endswith("/") and (size := self.size(location)) is not None:
            return [] if _is_hidden([posixpath.basename(location)]) else [Entry(os.fsencode(location), 0, (size,))]
        parts = location.rstrip("/").split("/")
        fixed = next((i for i, part in enumerate(parts) if WILDCARD.search(part)), len(parts))
        folder, pattern = "/".join(parts[:fixed]), parts[fixed:]
        partitions_from = len(os.fsencode(folder)) if is_alone and not pattern else 0
        entries = []
        for path, size in self.walk(folder).items():
            below = _names_below(folder, path)
            if not _is_hidden(below) and _matches(below, pattern):
                entries.append(Entry(os.fsencode(path), partitions_from, (size,)))
        if not entries:
            raise Error("io", f"cannot open {location}: there is no such file, and none below it or matching it")
        return entries


def _names_below(folder: str, path: str) -> list[str]:
    return path.removeprefix(folder).lstrip("/").split("/")


def _is_hidden(names: Sequence[str]) -> bool:
    """Whether a file, given as the names on the way down to it, is no part of a table."""
    *folders, file = names
    in_hidden_folder = any(name.startswith(".") or (name.startswith("_") and "=" not in name) for name in folders)
    return in_hidden_folder or file.startswith((".", "_"))


def _matches(names: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether the pattern matches the file, or a folder above it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(names[skipped:], pattern[1:]) for skipped in range(len(names)))
    return bool(names) and fnmatchcase(names[0], pattern[0]) and _matches(names[1:], pattern[1:])


class ArrowStore(Store):
    def path_of(self, location: str) -> str:
        path = location.partition("://")[2] if is_url(location) else location
        return os.path.abspath(path) if self.filesystem.type_name == "local" else path

    def size(self, path: str) -> int | None:
        info = self.filesystem.get_file_info(path)
        return int(info.size) if info.is_file else None

    def walk(self, folder: str) -> dict[str, int]:
        from pyarrow.fs import FileSelector

        infos = self.filesystem.get_file_info(FileSelector(folder, allow_not_found=True, recursive=True))
        return {info.path: info.size for info in infos if info.is_file}

    def reader(self, path: str, size: int | None = None) -> Reader:
        file = self.filesystem.open_input_file(path)
        return ObjectReader(file.size(), lambda offset, length: file.read_at(length, offset))

    def create(self, path: str) -> IO[bytes]:
        file: IO[bytes] = self.filesystem.open_output_stream(path, compression=None)
        return file

    def make_folder(self, folder: str) -> None:
        self.filesystem.create_dir(folder)

    def move(self, source: str, target: str) -> None:
        self.filesystem.move(source, target)

    def delete(self, path: str) -> None:
        self.filesystem.delete_file(path)


class FsspecStore(Store):
    """Reads by `cat_file`, since fsspec's files read far ahead and have one position."""

    def path_of(self, location: str) -> str:
        return str(self.filesystem._strip_protocol(location))

    def size(self, path: str) -> int | None:
        try:
            info = self.filesystem.info(path)
        except FileNotFoundError:
            return None
        return int(info["size"]) if info["type"] == "file" else None

    def walk(self, folder: str) -> dict[str, int]:
        infos = self.filesystem.find(folder, detail=True)
        return {path: info["size"] for path, info in infos.items() if not path.endswith("/")}

    def reader(self, path: str, size: int | None = None) -> Reader:
        if size is None and (size := self.size(path)) is None:
            raise FileNotFoundError(path)
        return ObjectReader(
            size, lambda offset, length: self.filesystem.cat_file(path, start=offset, end=offset + length)
        )

    def create(self, path: str) -> IO[bytes]:
        file: IO[bytes] = self.filesystem.open(path, "wb")
        return file

    def make_folder(self, folder: str) -> None:
        self.filesystem.makedirs(folder, exist_ok=True)

    def move(self, source: str, target: str) -> None:
        # Unlike mv() and rm(), these never take a name for a pattern.
        if "file" in self.filesystem.protocol:
            os.replace(source, target)
        else:
            self.filesystem.cp_file(source, target)
            self.filesystem.rm_file(source)

    def delete(self, path: str) -> None:
        self.filesystem.rm_file(path)


def resolve(locations: Sequence[str], filesystem: Any) -> tuple[Store, list[str]]:
    """The store that holds the locations, and its paths for them. Without a filesystem, they are URLs."""
    if hasattr(filesystem, "cat_file"):
        store: Store = FsspecStore(filesystem)
    elif hasattr(filesystem, "open_input_file"):
        store = ArrowStore(filesystem)
    elif filesystem is not None:
        raise wrong_type("filesystem", "a filesystem of pyarrow or fsspec", filesystem)
    else:
        return _resolve_urls(locations)
    return store, [store.path_of(location) for location in locations]


def _resolve_urls(urls: Sequence[str]) -> tuple[Store, list[str]]:
    from pyarrow.fs import FileSystem

    try:
        filesystems, paths = zip(*map(FileSystem.from_uri, urls))
    except ValueError as error:
        raise Error("unsupported", f"{error}; give a pyarrow or fsspec filesystem as filesystem=") from None
    if any(filesystem != filesystems[0] for filesystem in filesystems):
        raise Error("invalid_argument", "the files of one table must lie in one filesystem")
    return ArrowStore(filesystems[0]), list(paths)
