"""Writing tables."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._error import Error, wrong_type
from ._file import ArrowStream, File, Scan, name_of, open_stream
from ._options import check_memory_limit, check_text, check_threads, to_options
from ._origin import Location, check_location
from ._producers import is_producer
from ._query import Query
from ._readers import waiting_write
from ._stores import resolve

if TYPE_CHECKING:
    from ._store import Store

# These spread the rows over the files of a folder.
FOLDER_OPTIONS = ("partition_by", "file_rows", "file_bytes")


class Summary(NamedTuple):
    """What `write` wrote."""

    rows: int
    bytes: int


Summary.__module__ = "tailrace"


def write(
    data: ArrowStream | Sequence[ArrowStream],
    destination: Location | IO[bytes],
    *,
    format: str | None = None,
    filesystem: Any = None,
    storage_options: Mapping[str, Any] | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    **output_options: Any,
) -> Summary:
    """Writes a table. A file that exists is replaced, and only by a complete one.

    Args:
        data: A `File` or `Scan`, which stays compressed on the way; any Arrow stream; or a pandas frame. For Cube's
            multi form, a list of them.
        destination: A path, a URL, or a binary file, which is left open.
        format: `vortex`, `parquet`, `arrow`, `arrows`, `json`, `ndjson`, `csv`, `cube-default`, `cube-compact` or
            `cube-columnar`. By default the destination's extension tells.
        filesystem: The filesystem of pyarrow or fsspec, or the store of obstore, that holds the destination.
        storage_options: Opens a URL with obstore, and takes its option names.
        threads: For scanning and writing together. By default the scan's own, or the cores that the process may use.
        memory_limit: Bounds the work in flight, in bytes or as in `"256MiB"`. By default the scan's own.
        **output_options: For a folder, `partition_by`, `file_rows`, `file_bytes` and `mode`, which is `append`,
            `overwrite` or `overwrite_partitions`; without it, a write may only add partitions.
            For Vortex, `compact` and `edition`. For Parquet,
            `compression`, `compression_level`, `dictionary`, `column_encoding`, `page_bytes`, `row_group_rows` and
            `timestamp_unit`. For CSV, `spreadsheet`. For JSON, `big_numbers`. For Cube, `request` and `envelope`.

    Raises:
        Error: If the data cannot be read, the format cannot hold it, or an option is wrong.
    """
    own_options = ["format", "filesystem", "storage_options", "threads", "memory_limit"]
    options = to_options(output_options, _core.OUTPUT_OPTIONS, own_options)
    format = "" if format is None else check_text("format", format)
    threads, memory_limit = check_threads(threads), check_memory_limit(memory_limit)

    def run(store: Store | None, path: str, write_bytes: Callable[[bytes], object] | None) -> Summary:
        scans = _to_scans(data, threads, reorders_rows=any(name in FOLDER_OPTIONS for name, _ in options))
        written = _core.write(scans, store, os.fsencode(path), write_bytes, format, options, threads, memory_limit)
        return Summary(*written)

    if isinstance(destination, str | os.PathLike):
        location = check_location(destination)
        store, (path,) = resolve([location], filesystem, storage_options)
        if location.endswith("/") and not path.endswith("/"):
            path += "/"  # It says that the destination is a folder, and some filesystems drop it.
        return run(store, path, None)
    needs_path = filesystem is not None or storage_options is not None
    if needs_path or not hasattr(destination, "write"):
        raise wrong_type("destination", "a path" if needs_path else "a path or a binary file", destination)
    if isinstance(destination, io.TextIOBase):
        raise Error("invalid_argument", 'the file is open as text; open it with "wb"')
    return run(None, name_of(destination), waiting_write(destination))


def dumps(
    data: ArrowStream | Sequence[ArrowStream],
    format: str,
    *,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    **output_options: Any,
) -> bytes:
    """The bytes that `write` would write, with the same arguments."""
    options = to_options(output_options, _core.OUTPUT_OPTIONS, ["threads", "memory_limit"])
    threads, memory_limit = check_threads(threads), check_memory_limit(memory_limit)
    return _core.dumps(_to_scans(data, threads), check_text("format", format), options, threads, memory_limit)


def _to_scans(data: Any, threads: int | None, reorders_rows: bool = False) -> _core.Scan | list[_core.Scan]:
    if isinstance(data, list | tuple):
        return [_to_scan(item, threads, reorders_rows) for item in data]
    return _to_scan(data, threads, reorders_rows)


def _to_scan(data: Any, threads: int | None, reorders_rows: bool) -> _core.Scan:
    if isinstance(data, Scan):
        return data._native
    if not is_producer(data):
        raise wrong_type("data", "a File, a Scan, an Arrow stream or a data frame", data)
    return Query(threads=threads).plan(data._native if isinstance(data, File) else open_stream(data, reorders_rows))
