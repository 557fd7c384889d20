"""Where a table came from, exactly enough for another process to open the same files."""

from __future__ import annotations

import functools
import os
import stat
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _core
from ._error import Error, io_errors
from ._options import Options

if TYPE_CHECKING:
    from ._stores import Store

Location: TypeAlias = "str | os.PathLike[str]"


def is_url(location: str) -> bool:
    scheme, separator, _ = location.partition("://")
    return bool(separator) and scheme.replace("+", "").isalnum()


def check_location(location: Location) -> str:
    path = os.fsdecode(location)
    if "\0" in path:
        raise Error("invalid_argument", f"a path cannot hold a null character, as {path!r} does")
    return path


class Entry(NamedTuple):
    path: bytes
    partitions_from: int
    """`key=value` folders count from this byte of the path on."""
    version: tuple[int, ...] | None
    """Differs once the file is replaced. None for a pipe or a device, which cannot be opened again."""


def _local_version(path: bytes) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None  # Opening the file will say why.
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


class Origin(NamedTuple):
    name: str
    entries: tuple[Entry, ...]
    many: bool
    """Whether a folder, glob or list was named, even one of a single file."""
    store: Store | None
    working_folder: bytes
    """Which relative paths start from; empty if there are none."""
    options: tuple[tuple[str, str], ...]

    def open(self) -> _core.File:
        name = os.fsencode(self.name)
        if self.many:
            files = [(entry.path, entry.partitions_from) for entry in self.entries]
            open_reader = self.store.listed_readers(self.entries) if self.store else None
            return _core.open_files(files, open_reader, name, self.options)
        if self.store:
            return _core.open_reader(self.store.reader(os.fsdecode(self.entries[0].path)), name, self.options)
        return _core.open_path(self.entries[0].path, self.options)

    def can_reopen(self) -> bool:
        return all(entry.version is not None for entry in self.entries)

    def from_here(self) -> Origin:
        """The same files, for a process that may have another working folder."""
        if not self.working_folder or self.working_folder == os.getcwdb():
            return self

        def absolute(entry: Entry) -> Entry:
            path = os.path.join(self.working_folder, entry.path)
            return Entry(path, entry.partitions_from + len(path) - len(entry.path), entry.version)

        return self._replace(entries=tuple(map(absolute, self.entries)), working_folder=b"")


def open_locations(
    locations: Sequence[str], many: bool, filesystem: Any, options: Options
) -> tuple[_core.File, Origin]:
    """`many` tells a list of one location from that location."""
    name = locations[0] if len(locations) == 1 else f"{locations[0]} and {len(locations) - 1} more"
    if filesystem is not None or any(map(is_url, locations)):
        return _open_in_store(locations, many, filesystem, name, options)
    paths = [os.fsencode(location) for location in locations]
    many = many or _core.names_many_files(paths[0])
    files = _core.list_files(paths) if many else [(paths[0], 0)]
    entries = tuple([Entry(path, partitions_from, _local_version(path)) for path, partitions_from in files])
    working_folder = b"" if all(map(os.path.isabs, paths)) else os.getcwdb()
    origin = Origin(name, entries, many, None, working_folder, tuple(options))
    return origin.open(), origin


def _open_in_store(
    locations: Sequence[str], many: bool, filesystem: Any, name: str, options: Options
) -> tuple[_core.File, Origin]:
    from ._stores import resolve

    with io_errors(f"cannot open {name}"):
        store, paths = resolve(locations, filesystem)
        # Opening first, and listing only what is no file, saves a request in the common case.
        if not many and (reader := store.reader_if_file(paths[0])):
            entry = Entry(os.fsencode(paths[0]), 0, (reader.size,))
            origin = Origin(name, (entry,), False, store, b"", tuple(options))
            return _core.open_reader(reader, os.fsencode(name), options), origin
        origin = Origin(name, store.list_files(paths), True, store, b"", tuple(options))
    return origin.open(), origin


def reopen(origin: Origin) -> _core.File:
    """Opens the same files, and refuses any that has changed: a split's row numbers would mean other rows."""
    origin = origin.from_here()
    with io_errors(f"cannot open {origin.name}"):
        if origin.store:
            versions = origin.store.versions([os.fsdecode(entry.path) for entry in origin.entries])
        else:
            versions = [_local_version(entry.path) for entry in origin.entries]
        for entry, version in zip(origin.entries, versions):
            if version != entry.version:
                raise Error("io", f"{os.fsdecode(entry.path)} has changed or gone since it was opened")
        return origin.open() if origin.store else _open_unchanged(origin)


@functools.lru_cache(maxsize=1)
def _open_unchanged(origin: Origin) -> _core.File:
    """A worker gets one split after another of the same table, and opening a folder or a CSV file reads all of it."""
    return origin.open()
