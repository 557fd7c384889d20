"""A filesystem of fsspec, as a store."""

import posixpath
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import datetime
from typing import IO, Any

from fsspec import AbstractFileSystem
from fsspec.implementations.cached import CachingFileSystem
from fsspec.implementations.dirfs import DirFileSystem

from ._readers import ForkSafeLock
from ._spooled_upload import SpooledUpload, copy_all, upload_by_draft
from ._store import CheckedReader, Info, Store

# These list a whole tree at once, need no folders, and rename only by a copy. The `find` of others passes over the
# folders that it cannot list.
OBJECT_STORES = frozenset({"s3", "gs", "abfs", "memory"})

# What the implementations call the facts that change with a file's contents.
VERSION_KEYS = ("ETag", "etag", "generation", "ino", "mtime", "modify", "modificationTime", "blob_id", "sha")

_ONE_AT_A_TIME = ForkSafeLock()


def _innermost(filesystem: Any) -> Any:
    while isinstance(filesystem, DirFileSystem):
        filesystem = filesystem.fs
    return filesystem


def _protocols(filesystem: Any) -> set[str]:
    return {filesystem.protocol} if isinstance(filesystem.protocol, str) else set(filesystem.protocol)


def turn_at(filesystem: Any) -> AbstractContextManager[None]:
    """Lets threads take turns, unless the filesystem reads each range by a request of its own. The files of an archive
    share one position, those of FTP one connection, and those of a cache its index."""
    inner = _innermost(filesystem)
    if isinstance(inner, CachingFileSystem) or "ftp" in _protocols(inner):
        return _ONE_AT_A_TIME
    has_own_ranges = inner.async_impl or type(inner).cat_file is not AbstractFileSystem.cat_file
    return nullcontext() if has_own_ranges or _protocols(inner) & {"file", "hdfs", "webhdfs"} else _ONE_AT_A_TIME


def _version(facts: Mapping[str, Any]) -> str:
    words = []
    for key in [key for key in VERSION_KEYS if facts.get(key) is not None] or ["created"]:
        if (value := facts.get(key)) is not None:
            text = str(value.timestamp() if isinstance(value, datetime) else value)
            words.append(key.lower() + "=" + "".join(text.replace('"', "").split()))
    return " ".join(words)


class FsspecStore(Store):
    def __init__(self, filesystem: Any) -> None:
        self.filesystem = filesystem
        self._is_object_store = bool(_protocols(_innermost(filesystem)) & OBJECT_STORES)

    def path_of(self, location: str) -> str:
        return str(self.filesystem._strip_protocol(location))

    def info(self, path: str) -> Info | None:
        try:
            with turn_at(self.filesystem):
                self.filesystem.invalidate_cache(path)
                facts = self.filesystem.info(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if facts["type"] == "directory":
            return Info(path, is_folder=True)
        if facts.get("size") is None:
            raise OSError("the filesystem does not tell its size")
        return Info(path, int(facts["size"]), _version(facts))

    def list(self, folder: str) -> Iterable[Info]:
        try:
            with turn_at(self.filesystem):
                self.filesystem.invalidate_cache(folder)
                listed = self.filesystem.ls(folder, detail=True)
        except (FileNotFoundError, NotADirectoryError):
            return []
        # The listing of a file, and in some stores of a folder, includes itself.
        names = ((facts["name"].rstrip("/"), facts) for facts in listed)
        children = [(name, facts) for name, facts in names if name.lstrip("/") != folder.strip("/")]
        return [self._to_info(posixpath.join(folder, posixpath.basename(name)), facts) for name, facts in children]

    def list_recursively(self, folder: str) -> Iterable[Info] | None:
        if not self._is_object_store:
            return None
        with turn_at(self.filesystem):
            self.filesystem.invalidate_cache(folder)
            found = self.filesystem.find(folder, detail=True)
        return [self._to_info(path, facts) for path, facts in found.items()]

    def _to_info(self, path: str, facts: Mapping[str, Any]) -> Info:
        if facts.get("type") == "directory":
            return Info(path, is_folder=True)
        if facts.get("type") == "file" and facts.get("size") is not None and not facts.get("islink"):
            return Info(path, int(facts["size"]), _version(facts))
        return self.info(path) or Info(path)  # Reading a link that leads nowhere says what is wrong.

    def open(self, path: str, size: int, version: str) -> "FsspecReader":
        return FsspecReader(self, Info(path, size, version))

    def open_if_file(self, path: str) -> "tuple[Info, FsspecReader] | None":
        file = self.info(path)
        if file is None or file.is_folder:
            return None
        reader = FsspecReader(self, file)
        reader.is_just_checked = True
        return file, reader

    def create(self, path: str) -> SpooledUpload:
        def publish(spool: IO[bytes]) -> None:
            def upload(name: str) -> None:
                with self.filesystem.open(name, "wb") as file:
                    copy_all(spool, file)

            # The base class moves by a copy, and takes names for patterns.
            can_rename = type(_innermost(self.filesystem)).mv is not AbstractFileSystem.mv
            with turn_at(self.filesystem):
                if can_rename and not self._is_object_store:
                    upload_by_draft(path, upload, self.filesystem.mv, self.filesystem.rm_file)
                else:
                    self._upload_deferred(spool, path)

        return SpooledUpload(publish)

    def _upload_deferred(self, spool: IO[bytes], path: str) -> None:
        """Uses the two steps of fsspec's transactions, for one file. Some filesystems commit at the close anyway."""
        file = self.filesystem.open(path, "wb", autocommit=False)
        with suppress(ValueError):
            _innermost(self.filesystem).transaction.files.remove(file)
        is_deferred = hasattr(file, "commit") and not getattr(file, "autocommit", False)
        try:
            with file:
                copy_all(spool, file)
            if is_deferred:
                file.commit()
        except BaseException:
            if is_deferred:
                with suppress(Exception):
                    file.discard()
            raise

    def remove(self, path: str) -> None:
        with turn_at(self.filesystem), suppress(FileNotFoundError):
            self.filesystem.rm_file(path)  # Unlike rm(), it never takes a name for a pattern.

    def make_folders(self, folder: str) -> None:
        if not self._is_object_store:
            with turn_at(self.filesystem):
                self.filesystem.makedirs(folder, exist_ok=True)


class FsspecReader(CheckedReader):
    """Reads by `cat_file`, since fsspec's files read far ahead and have one position."""

    def __init__(self, store: FsspecStore, file: Info) -> None:
        super().__init__(file)
        self._store = store

    def read_unchecked(self, offset: int, length: int) -> object:
        with turn_at(self._store.filesystem):
            return self._store.filesystem.cat_file(self.file.path, start=offset, end=offset + length)

    def current_info(self) -> Info | None:
        return self._store.info(self.file.path)
