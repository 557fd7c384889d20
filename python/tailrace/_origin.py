"""Where a table came from, exactly enough for another process to open the same files."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _core
from ._error import Error
from ._options import Options
from ._stores import resolve
from ._urls import without_secrets

if TYPE_CHECKING:
    from ._store import Store

Location: TypeAlias = "str | os.PathLike[str]"

# A file's path, size and version; the byte of its path from which `key=value` folders count; and whether it was named.
Entry: TypeAlias = tuple[bytes, int, str, int, bool]


def check_location(location: Location) -> str:
    path = os.fsdecode(location)
    if "\0" in path:
        raise Error("invalid_argument", f"a path cannot hold a null character, as {without_secrets(path)!r} does")
    return path


class Origin(NamedTuple):
    store: Store | None
    working_folder: bytes
    """Which relative paths start from; empty if there are none."""
    locations: tuple[bytes, ...]
    is_list: bool
    entries: tuple[Entry, ...]
    options: tuple[tuple[str, str], ...]

    @property
    def is_one_file(self) -> bool:
        return not self.is_list and self.locations == (self.entries[0][0],)

    def from_here(self) -> Origin:
        """The same files, for a process that may have another working folder."""
        if not self.working_folder or self.working_folder == os.getcwdb():
            return self

        def absolute(path: bytes, size: int, version: str, partitions_from: int, is_named: bool) -> Entry:
            whole = os.path.join(self.working_folder, path)
            return whole, size, version, partitions_from + len(whole) - len(path), is_named

        return self._replace(
            working_folder=b"",
            locations=tuple(os.path.join(self.working_folder, location) for location in self.locations),
            entries=tuple(absolute(*entry) for entry in self.entries),
        )


def name_of_locations(locations: Sequence[str]) -> str:
    first = without_secrets(locations[0])
    return first if len(locations) == 1 else f"{first} and {len(locations) - 1} more"


def open_locations(
    locations: Sequence[str],
    is_list: bool,
    filesystem: Any,
    storage_options: Mapping[str, Any] | None,
    options: Options,
) -> tuple[_core.File, Origin | None]:
    """A pipe or a device has no origin, since it cannot be opened again."""
    store, names = resolve(locations, filesystem, storage_options)
    paths = tuple(map(os.fsencode, names))
    file, entries = _core.open_locations(store, paths, is_list, options)
    if not entries:
        return file, None
    working_folder = b"" if store or all(map(os.path.isabs, paths)) else os.getcwdb()
    return file, Origin(store, working_folder, paths, is_list, tuple(entries), tuple(options))


def reopen(origin: Origin) -> _core.File:
    """Opens the same files, and refuses any that has changed: a split's row numbers would mean other rows."""
    origin = origin.from_here()
    if origin.store:
        return _core.open_found(origin.store, origin.locations, origin.is_list, origin.entries, origin.options)
    _core.check_unchanged(origin.entries)
    return _open_unchanged(origin)


def forget_reopened() -> None:
    """Lets go of the table that `reopen` keeps for its next call."""
    _open_unchanged.cache_clear()


@functools.lru_cache(maxsize=1)
def _open_unchanged(origin: Origin) -> _core.File:
    """A worker gets one split after another of the same file, and opening a CSV file reads all of it."""
    return _core.open_found(None, origin.locations, origin.is_list, origin.entries, origin.options)
