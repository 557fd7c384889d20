"""Writing to a store, where a file must appear under its name only when it is complete."""

import os
import posixpath
import secrets
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from ._error import Error, io_errors, wrong_type
from ._urls import is_url

Result = TypeVar("Result")
Run = Callable[[str, Callable[[bytes], object] | None], Result]
"""Writes the table to a function that takes bytes or, without one, to the local path."""


class Store(ABC):
    def __init__(self, filesystem: Any) -> None:
        self.filesystem = filesystem

    @abstractmethod
    def path_of(self, location: str) -> str:
        """What the filesystem calls a location, which may be a URL."""

    @abstractmethod
    def walk(self, folder: str) -> dict[str, int]:
        """The path and size of every file below a folder, which need not exist."""

    @abstractmethod
    def create(self, path: str) -> IO[bytes]: ...

    @abstractmethod
    def make_folder(self, folder: str) -> None: ...

    @abstractmethod
    def move(self, source: str, target: str) -> None: ...

    @abstractmethod
    def delete(self, path: str) -> None: ...

    def table_files(self, folder: str) -> list[str]:
        """The files below a folder that reading it as a table would take."""
        return [path for path in self.walk(folder) if not _is_hidden(_names_below(folder, path))]


def _names_below(folder: str, path: str) -> list[str]:
    return path.removeprefix(folder).lstrip("/").split("/")


def _is_hidden(names: Sequence[str]) -> bool:
    """Whether a file, given as the names on the way down to it, is no part of a table."""
    *folders, file = names
    in_hidden_folder = any(name.startswith(".") or (name.startswith("_") and "=" not in name) for name in folders)
    return in_hidden_folder or file.startswith((".", "_"))


class ArrowStore(Store):
    def path_of(self, location: str) -> str:
        path = location.partition("://")[2] if is_url(location) else location
        return os.path.abspath(path) if self.filesystem.type_name == "local" else path

    def walk(self, folder: str) -> dict[str, int]:
        from pyarrow.fs import FileSelector

        infos = self.filesystem.get_file_info(FileSelector(folder, allow_not_found=True, recursive=True))
        return {info.path: info.size for info in infos if info.is_file}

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

    def walk(self, folder: str) -> dict[str, int]:
        infos = self.filesystem.find(folder, detail=True)
        return {path: info["size"] for path, info in infos.items() if not path.endswith("/")}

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


def write_to_store(run: Run[Result], location: str, filesystem: Any, partitioned: bool) -> Result:
    with io_errors(f"cannot write {location}"):
        store, (path,) = resolve([location], filesystem)
        if partitioned:
            return _write_partitions(run, store, path.rstrip("/"))
        with _drafts(store) as create, create(path) as file:
            return run(path, file.write)


@contextmanager
def _drafts(store: Store) -> Iterator[Callable[[str], IO[bytes]]]:
    """Gives a function that creates files under hidden names. They take their own names if the block succeeds.

    An upload cannot simply be abandoned: closing its file, or dropping it, publishes what was written so far.
    """
    drafts: dict[str, str] = {}

    def create(path: str) -> IO[bytes]:
        drafts[path] = posixpath.join(posixpath.dirname(path), f".{secrets.token_hex(8)}.draft")
        return store.create(drafts[path])

    try:
        yield create
        for path in list(drafts):
            store.move(drafts[path], path)
            del drafts[path]
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                store.delete(draft)


def _write_partitions(run: Run[Result], store: Store, folder: str) -> Result:
    """Lays the partitions out on this machine, and then replaces the files of the same names in the store."""
    with tempfile.TemporaryDirectory(prefix="tailrace-") as scratch:
        local = Path(scratch, posixpath.basename(folder))
        result = run(str(local), None)
        files = {f"{folder}/{file.relative_to(local).as_posix()}": file for file in local.rglob("*") if file.is_file()}
        for partition in {posixpath.dirname(path) for path in files}:
            store.make_folder(partition)
        with _drafts(store) as create:
            for path, file in files.items():
                with file.open("rb") as source, create(path) as target:
                    shutil.copyfileobj(source, target, 8 << 20)
    return result
