"""Which store holds a location. Each kind is imported only when it is used."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from ._error import Error, io_errors, wrong_type
from ._urls import Url, is_url, without_secrets

if TYPE_CHECKING:
    from ._store import Store


def resolve(
    locations: Sequence[str], filesystem: Any = None, storage_options: Mapping[str, Any] | None = None
) -> tuple[Store | None, list[str]]:
    """The store, which is None for this machine's files, and its paths for the locations."""
    if storage_options is not None and not isinstance(storage_options, Mapping):
        raise wrong_type("storage_options", "a dict", storage_options)
    if filesystem is not None and storage_options is not None:
        raise Error("invalid_argument", "give either filesystem or storage_options, not both")
    if filesystem is None and not any(map(is_url, locations)):
        if storage_options:
            raise Error("invalid_argument", f"storage_options is for URLs such as s3://, and {locations[0]} is none")
        return None, list(locations)

    with io_errors(f"cannot reach {without_secrets(locations[0])}"):
        if filesystem is not None:
            return _in_filesystem(locations, filesystem)
        if all(location.startswith("file://") or not is_url(location) for location in locations):
            return None, [unquote(Url.parse(place).path) if is_url(place) else place for place in locations]
        if storage_options is not None:
            return _in_obstore(locations, storage_options)
        return _in_pyarrow(locations)


def _class_name(instance: object) -> str:
    return f"{type(instance).__module__}.{type(instance).__name__}"


def _in_filesystem(locations: Sequence[str], filesystem: Any) -> tuple[Store | None, list[str]]:
    if _class_name(getattr(filesystem, "handler", None)) == "pyarrow.fs.FSSpecHandler":
        filesystem = filesystem.handler.fs  # pyarrow's wrapper hides versions, and folders that cannot be listed.
    store: Store
    if hasattr(filesystem, "cat_file"):
        from ._fsspec_store import FsspecStore

        store = FsspecStore(filesystem)
    elif hasattr(filesystem, "open_input_file"):
        from ._pyarrow_store import PyarrowStore

        store = PyarrowStore(filesystem)
    elif hasattr(filesystem, "get_range"):
        from ._obstore_store import ObstoreStore

        store = ObstoreStore(filesystem)
    else:
        raise wrong_type("filesystem", "a filesystem of pyarrow or fsspec, or a store of obstore", filesystem)

    # The library's own way to local files is faster, and its writes are synced, take turns and can be undone.
    local = ("pyarrow._fs.LocalFileSystem", "fsspec.implementations.local.LocalFileSystem")
    is_local = _class_name(filesystem) in local and not getattr(filesystem, "auto_mkdir", False)
    return None if is_local else store, [store.path_of(location) for location in locations]


def _in_obstore(urls: Sequence[str], options: Mapping[str, Any]) -> tuple[Store, list[str]]:
    try:
        from ._obstore_store import ObstoreUrlStore
    except ImportError as error:
        raise Error("unsupported", "storage options need obstore: pip install 'tailrace[cloud]'") from error

    if not all(map(is_url, urls)) or len(set(map(ObstoreUrlStore.bucket_url, urls))) > 1:
        raise Error("invalid_argument", "the files of one table must lie in one bucket")
    try:
        store = ObstoreUrlStore(urls[0], options)
    except OSError as error:
        raise Error("invalid_argument", f"cannot make a store for {without_secrets(urls[0])}: {error}") from None
    return store, [store.path_of(url) for url in urls]


def _in_pyarrow(urls: Sequence[str]) -> tuple[Store, list[str]]:
    from pyarrow.fs import FileSystem

    from ._pyarrow_store import PyarrowStore

    filesystems, paths = [], []
    for location in urls:
        url = Url.parse(location)
        escaped = f"{url.scheme}://{url.authority}{quote(os.fsencode(url.path), safe='/%')}{url.query}"
        try:
            filesystem, path = FileSystem.from_uri(escaped if is_url(location) else location)
        except ValueError as error:
            reason = str(error).replace(escaped, without_secrets(location))
            raise Error("unsupported", f"{reason}; give storage_options, or a filesystem as filesystem=") from None
        filesystems.append(filesystem)
        paths.append(path)
    if any(filesystem != filesystems[0] for filesystem in filesystems):
        raise Error("invalid_argument", "the files of one table must lie in one filesystem")
    return PyarrowStore(filesystems[0]), paths


def resolve_for_command(urls: Sequence[bytes], options: Sequence[tuple[str, str]]) -> tuple[Store | None, list[bytes]]:
    store, paths = resolve([os.fsdecode(url) for url in urls], None, dict(options) or None)
    return store, [os.fsencode(path) for path in paths]
