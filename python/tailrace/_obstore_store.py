"""A store of obstore, whose reads name the version that they want and whose uploads appear whole."""

import os
import queue
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, unquote

import obstore
from obstore.exceptions import BaseError, PreconditionError
from obstore.store import HTTPStore, LocalStore, MemoryStore

from ._obstore_options import SETTINGS_IN_ENVIRONMENT, connect, secrets_in
from ._readers import changed
from ._store import Info, Store
from ._urls import Url, is_url, without_secrets

# Enough for the footer of nearly any file, and often for the zone maps or page indexes before it. That saves a filter a
# request, and costs about a tenth of one.
TAIL_BYTES = 256 << 10

# A long reply is taken in pieces that stay in the CPU's cache, which saves a third of the time that joining it takes.
PIECE_BYTES = 256 << 10

# S3 takes 10,000 parts, so an object can have 156 GiB.
PART_BYTES = 16 << 20
PARTS_IN_FLIGHT = 3

# At these hosts, the first name of a URL's path is the bucket.
BUCKET_IN_PATH = re.compile(r"s3\..*amazonaws\.com|.*\.(windows\.net|fabric\.microsoft\.com|cloudflarestorage\.com)")

_first_process: int | None = None


def _check_not_forked() -> None:
    global _first_process
    _first_process = _first_process or os.getpid()
    if _first_process != os.getpid():
        # Its threads are gone, and a request would wait for them for ever.
        raise OSError('obstore cannot work in a process that was forked after its first use; use "spawn" to start it')


def _to_info(path: str, meta: Mapping[str, Any]) -> Info:
    if tag := meta["e_tag"]:
        return Info(path, meta["size"], "etag=" + tag.strip('"'))  # Azure quotes it, except in a listing.
    return Info(path, meta["size"], f"mtime={int(meta['last_modified'].timestamp())}")


class ObstoreStore(Store):
    """A store that the user made. Paths are its keys."""

    max_gap = 256 << 10

    def __init__(self, store: Any) -> None:
        self.store = store
        self._root = ""

    def path_of(self, location: str) -> str:
        if not is_url(location):
            return location.lstrip("/")
        prefix = getattr(self.store, "prefix", None)
        return Url.parse(location).path.removeprefix(f"/{prefix}/" if prefix else "/")

    def key_of(self, path: str) -> str:
        return path[len(self._root) :]

    def secrets(self) -> Sequence[str]:
        environment = {name: value for name, value in os.environ.items() if name.startswith(SETTINGS_IN_ENVIRONMENT)}
        return secrets_in(environment) + secrets_in(getattr(self.store, "config", {}))

    def plain_error(self, error: Exception) -> OSError:
        """Without Rust's dump of the error, and without the keys that a server's reply or a URL may repeat."""
        message = str(error).partition("\n\nDebug source:")[0]
        message = re.sub(r"\w+://[^\s\"<]+", lambda url: without_secrets(url[0]), message)
        for secret in self.secrets():
            message = message.replace(secret, "***")
        return FileNotFoundError(message) if isinstance(error, FileNotFoundError) else OSError(message)

    @contextmanager
    def request(self) -> Iterator[None]:
        _check_not_forked()
        try:
            yield
        except PreconditionError:
            raise changed() from None
        except (BaseError, FileNotFoundError) as error:
            raise self.plain_error(error) from None

    def info(self, path: str) -> Info | None:
        with suppress(FileNotFoundError), self.request():
            if key := self.key_of(path):
                return _to_info(path, obstore.head(self.store, key))
        return None

    def list(self, folder: str) -> Iterable[Info]:
        with self.request():
            found = obstore.list_with_delimiter(self.store, self.key_of(folder) or None)
        folders = [Info(self._root + key, is_folder=True) for key in found["common_prefixes"]]
        return folders + [_to_info(self._root + meta["path"], meta) for meta in found["objects"]]

    def list_recursively(self, folder: str) -> Iterable[Info] | None:
        if isinstance(self.store, HTTPStore):
            return None  # Few web servers can list, so the path is tried as a file first.
        with self.request():
            found = obstore.list(self.store, self.key_of(folder) or None).collect()
        return [_to_info(self._root + meta["path"], meta) for meta in found]

    def open(self, path: str, size: int, version: str) -> "ObstoreReader":
        return ObstoreReader(self, Info(path, size, version))

    def open_if_file(self, path: str) -> "tuple[Info, ObstoreReader] | None":
        if not (key := self.key_of(path)):
            return None
        with suppress(FileNotFoundError), self.request():
            try:
                reply = obstore.get(self.store, key, options={"range": {"suffix": TAIL_BYTES}})
                file, tail = _to_info(path, reply.meta), bytes(reply.bytes())
            except (BaseError, NotImplementedError) as error:
                # Azure has no ranges that count from the end, and an empty object has none at all.
                if not re.search("range|416", str(error), re.IGNORECASE):
                    raise
                file, tail = _to_info(path, obstore.head(self.store, key)), b""
            return file, ObstoreReader(self, file, tail)
        return None

    def create(self, path: str) -> "ObstoreUpload":
        return ObstoreUpload(self, self.key_of(path))

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError), self.request():
            obstore.delete(self.store, self.key_of(path))

    def make_folders(self, folder: str) -> None:
        pass


class ObstoreUrlStore(ObstoreStore):
    """The bucket of a URL. Paths are URLs without secrets."""

    def __init__(self, location: str, options: Mapping[str, Any]) -> None:
        self._bucket_url = self.bucket_url(location)
        self._options = dict(options)
        self.store = None
        try:
            self.store = connect(self._bucket_url, self._options)
        except Exception as error:
            raise self.plain_error(error) from None
        self._root = without_secrets(self._bucket_url) + "/"

    @staticmethod
    def bucket_url(location: str) -> str:
        url = Url.parse(location)
        has_bucket = url.scheme == "https" and BUCKET_IN_PATH.fullmatch(url.authority)
        bucket = "/".join(url.path.split("/")[:2]) if has_bucket else ""
        return f"{url.scheme}://{url.authority}{bucket}{url.query}"

    def path_of(self, location: str) -> str:
        path = without_secrets(location)
        return unquote(path) if path.startswith(("http://", "https://")) else path

    def secrets(self) -> Sequence[str]:
        query = dict(parse_qsl(Url.parse(self._bucket_url).query[1:]))
        return [*super().secrets(), *secrets_in(self._options), *secrets_in(query, is_secret=True)]

    def __reduce__(self) -> tuple[Any, ...]:
        return ObstoreUrlStore, (self._bucket_url, self._options)


class ObstoreReader:
    def __init__(self, store: ObstoreStore, file: Info, tail: bytes = b"") -> None:
        self._store = store
        self._file = file
        self._key = store.key_of(file.path)
        self._tail = tail
        kind, _, tag = file.version.partition("=")
        # A weak ETag never matches, and only HTTP quotes one. Every reply's version is compared in any case, since a
        # server may ignore the condition.
        self._condition: Any = {}
        if kind == "etag" and not tag.startswith("W/") and not isinstance(store.store, LocalStore | MemoryStore):
            self._condition = {"if_match": f'"{tag}"'}

    def read(self, offset: int, length: int) -> Iterator[object]:
        tail_start = self._file.size - len(self._tail)
        if offset >= tail_start:
            yield memoryview(self._tail)[offset - tail_start :][:length]
            return
        options = self._condition | {"range": (offset, offset + length)}
        try:
            with self._store.request():
                reply = obstore.get(self._store.store, self._key, options=options)
                if not self._file.agrees_with(_to_info("", reply.meta)):
                    raise changed()
                if length <= PIECE_BYTES:
                    yield reply.bytes()
                else:
                    yield from reply.stream(PIECE_BYTES)
        except FileNotFoundError:
            raise changed() from None


class ObstoreUpload:
    """A small file is one request, at its commit. A larger one goes up in parts while it is written.

    obstore's own writer cannot be aborted. Its `put` can, by an error from the iterator that it reads on a thread.
    """

    def __init__(self, store: ObstoreStore, key: str) -> None:
        self._store = store
        self._key = key
        self._gathered: list[bytes] = []
        self._gathered_bytes = 0
        self._parts: queue.Queue[list[bytes] | bool] = queue.Queue(1)  # True ends the upload, and False aborts it.
        self._thread: threading.Thread | None = None
        self._failure: BaseException | None = None

    def write(self, data: bytes) -> int:
        self._gathered.append(data)
        self._gathered_bytes += len(data)
        if self._gathered_bytes >= PART_BYTES:
            if self._thread is None:
                self._thread = threading.Thread(target=self._upload_parts, name="tailrace-upload", daemon=True)
                self._thread.start()
            self._hand_over(self._gathered)
            self._gathered, self._gathered_bytes = [], 0
            if self._failure:
                raise self._failure
        return len(data)

    def commit(self) -> None:
        if self._thread is None:
            with self._store.request():
                obstore.put(self._store.store, self._key, b"".join(self._gathered), use_multipart=False)
            return
        self._hand_over(self._gathered)
        self._hand_over(True)
        self._thread.join()
        if self._failure:
            raise self._failure

    def close(self) -> None:
        if self._thread is not None:
            self._hand_over(False)
            self._thread.join()

    def _hand_over(self, item: list[bytes] | bool) -> None:
        while self._thread is not None and self._thread.is_alive():
            with suppress(queue.Full):
                return self._parts.put(item, timeout=0.1)

    def _pieces(self) -> Iterator[bytes]:
        while isinstance(item := self._parts.get(), list):
            yield from item
        if not item:
            raise OSError("the upload was aborted")

    def _upload_parts(self) -> None:
        try:
            with self._store.request():
                pieces = self._pieces()
                obstore.put(
                    self._store.store, self._key, pieces, chunk_size=PART_BYTES, max_concurrency=PARTS_IN_FLIGHT
                )
        except BaseException as error:  # A panic of Rust's is no Exception, and must not pass for success.
            self._failure = error
