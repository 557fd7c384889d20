"""Writing to a store, where a file must appear under its name only when it is complete."""

import posixpath
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from ._error import io_errors
from ._stores import Store, resolve

Result = TypeVar("Result")
Run = Callable[[str, Callable[[bytes], object] | None], Result]
"""Writes the table to a function that takes bytes or, without one, to the local path."""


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
