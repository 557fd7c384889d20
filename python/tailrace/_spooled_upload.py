"""Writing through pyarrow or fsspec, whose files cannot be abandoned: closing one publishes what it has so far."""

import posixpath
import secrets
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

PIECE_BYTES = 8 << 20


class SpooledUpload:
    """Keeps the bytes on this machine until the commit, which hands them to `upload`."""

    def __init__(self, upload: Callable[[IO[bytes]], None]) -> None:
        self._upload = upload
        self._spool = tempfile.SpooledTemporaryFile(PIECE_BYTES, buffering=0)  # noqa: SIM115

    def write(self, data: bytes) -> int:
        return self._spool.write(data)

    def commit(self) -> None:
        self._upload(self._spool)

    def close(self) -> None:
        self._spool.close()


def copy_all(spool: IO[bytes], file: Any) -> None:
    spool.seek(0)
    shutil.copyfileobj(spool, file, PIECE_BYTES)


def upload_by_draft(
    path: str, upload: Callable[[str], None], move: Callable[[str, str], None], remove: Callable[[str], None]
) -> None:
    """For a filesystem that shows a file while it grows, and can rename it."""
    draft = posixpath.join(posixpath.dirname(path), f".tailrace-{secrets.token_hex(8)}.draft")
    try:
        upload(draft)
        move(draft, path)
    except BaseException as error:
        with suppress(OSError):
            remove(draft)
        if not isinstance(error, NotImplementedError):
            raise
        upload(path)
