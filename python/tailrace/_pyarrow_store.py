"""A filesystem of pyarrow, as a store."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import datetime
from typing import IO, Any

from pyarrow import fs

from ._readers import ForkSafeLock, changed
from ._spooled_upload import SpooledUpload, copy_all, upload_by_draft
from ._store import CheckedReader, Info, Store
from ._urls import is_url

# These list a whole tree at once, need no folders, and show an upload only when it is complete.
OBJECT_STORES = ("s3", "gcs", "abfs")


class PyarrowStore(Store):
    max_gap = 256 << 10

    def __init__(self, filesystem: Any) -> None:
        self.filesystem = base = filesystem
        while isinstance(base, fs.SubTreeFileSystem):
            base = base.base_fs
        self.kind: str = base.type_name
        self._handler = getattr(base, "handler", None)

    def turn(self) -> AbstractContextManager[None]:
        if not isinstance(self._handler, fs.FSSpecHandler):
            return nullcontext()
        from ._fsspec_store import turn_at

        return turn_at(self._handler.fs)

    def path_of(self, location: str) -> str:
        path = location.partition("://")[2] if is_url(location) else location
        return os.path.abspath(path) if self.filesystem.type_name == "local" else path

    def info(self, path: str) -> Info | None:
        with self.turn():
            found = self.filesystem.get_file_info(path)
        return None if found.type == fs.FileType.NotFound else self._to_info(found)

    def list(self, folder: str) -> Iterable[Info]:
        return self._select(folder, recursive=False)

    def list_recursively(self, folder: str) -> Iterable[Info] | None:
        return self._select(folder, recursive=True) if self.kind in OBJECT_STORES else None

    def _select(self, folder: str, recursive: bool) -> Iterable[Info]:
        try:
            with self.turn():
                found = self.filesystem.get_file_info(fs.FileSelector(folder, True, recursive))
        except NotADirectoryError:
            return []
        return [self._to_info(info) for info in found]

    def _to_info(self, found: Any) -> Info:
        if found.type == fs.FileType.Directory:
            return Info(found.path, is_folder=True)
        if (modified := found.mtime_ns) is None:
            return Info(found.path, found.size or 0)
        # S3 may give milliseconds in a listing, but gives only seconds for one object.
        return Info(found.path, found.size or 0, f"mtime={modified // 10**9 if self.kind == 's3' else modified}")

    def describe_s3_file(self, path: str, file: Any) -> Info:
        """Opening a file of S3 has fetched its ETag, which tells apart what is written within one second."""
        headers = {name: value.decode() for name, value in file.metadata().items() if name in ("ETag", "Last-Modified")}
        words = [f"etag={headers['ETag']}"] if "ETag" in headers else []
        if "Last-Modified" in headers:
            words.append(f"mtime={int(datetime.fromisoformat(headers['Last-Modified']).timestamp())}")
        return Info(path, file.size(), " ".join(words))

    def open(self, path: str, size: int, version: str) -> "PyarrowReader":
        return PyarrowReader(self, Info(path, size, version))

    def open_if_file(self, path: str) -> "tuple[Info, PyarrowReader] | None":
        opened = None
        if self.kind == "s3" and "/" in path.strip("/"):
            try:
                opened = self.filesystem.open_input_file(path)
            except FileNotFoundError:
                return None
            file: Info | None = self.describe_s3_file(path, opened)
        else:
            file = self.info(path)
        if file is None or file.is_folder:
            return None
        reader = PyarrowReader(self, file, opened)
        reader.is_just_checked = True
        return file._replace(path=path), reader

    def create(self, path: str) -> SpooledUpload:
        def publish(spool: IO[bytes]) -> None:
            def upload(name: str) -> None:
                with self.filesystem.open_output_stream(name, compression=None) as file:
                    copy_all(spool, file)

            with self.turn():
                if self.kind in OBJECT_STORES:
                    upload(path)
                else:
                    upload_by_draft(path, upload, self.filesystem.move, self.filesystem.delete_file)

        return SpooledUpload(publish)

    def remove(self, path: str) -> None:
        with self.turn(), suppress(FileNotFoundError):
            self.filesystem.delete_file(path)

    def make_folders(self, folder: str) -> None:
        if self.kind not in OBJECT_STORES:
            with self.turn():
                self.filesystem.create_dir(folder)


class PyarrowReader(CheckedReader):
    def __init__(self, store: PyarrowStore, file: Info, opened: Any = None) -> None:
        super().__init__(file)
        self._store = store
        self._opened = opened
        self._opening = ForkSafeLock()

    def read_unchecked(self, offset: int, length: int) -> object:
        with self._opening, self._store.turn():
            if self._opened is None:
                self._open()
        with self._store.turn():
            return self._opened.read_at(length, offset)

    def _open(self) -> None:
        opened = self._store.filesystem.open_input_file(self.file.path)
        if self._store.kind == "s3":
            found = self._store.describe_s3_file(self.file.path, opened)
            if not self.file.agrees_with(found):
                raise changed()
            self.file, self.is_just_checked = found, True
        self._opened = opened

    def current_info(self) -> Info | None:
        if self._store.kind != "s3":
            return self._store.info(self.file.path)
        try:
            return self._store.describe_s3_file(self.file.path, self._store.filesystem.open_input_file(self.file.path))
        except FileNotFoundError:
            return None
