"""Writing tables."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _core
from ._error import Error, wrong_type
from ._file import ArrowStream, name_of
from ._options import Options, check_memory_limit, check_text, check_threads, to_options
from ._origin import Location, check_location
from ._readers import waiting_write
from ._stores import resolve
from ._write_data import plan_data

if TYPE_CHECKING:
    import polars
    import pyarrow.dataset

    from ._store import Store

    Table: TypeAlias = ArrowStream | polars.LazyFrame | pyarrow.dataset.Dataset | pyarrow.dataset.Scanner
    Data: TypeAlias = Table | Iterable[Table]

# These spread the rows over the files of a folder.
FOLDER_OPTIONS = ("partition_by", "file_rows", "file_bytes")


class Summary(NamedTuple):
    """What `write` wrote."""

    rows: int
    bytes: int


Summary.__module__ = "tailrace"


def write(
    data: Data,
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
        data: A `File` or `Scan`, which stays compressed on the way; any Arrow stream or batch; a frame of pandas
            or Polars, lazy or not; or a dataset of pyarrow. An iterable of them, with the same columns in each, is one
            table, but for Cube's formats a list is the multi form.
        destination: A path, a URL, or a binary file, which is left open.
        format: `vortex`, `parquet`, `arrow`, `arrows`, `json`, `ndjson`, `csv`, `cube-default`, `cube-compact` or
            `cube-columnar`. By default the destination's extension tells.
        filesystem: The filesystem of pyarrow or fsspec, or the store of obstore, that holds the destination.
        storage_options: Opens a URL with obstore, and takes its option names.
        threads: For scanning and writing together. By default the scan's own, or the cores that the process may use.
        memory_limit: Bounds the work in flight, in bytes or as in `"256MiB"`. By default the scan's own.
        **output_options: For a folder, `partition_by`, `file_rows`, `file_bytes` and `mode`, which is `append`,
            `overwrite` or `overwrite_partitions`; without it, a write may only add partitions.
            For Vortex and Parquet, `bloom_filters` (a list of columns that will be searched by value).
            For Vortex, `compact` and `edition`. For all others, `compression` and `compression_level`.
            For Parquet, `dictionary`, `column_encoding`, `page_bytes`, `row_group_rows` and `timestamp_unit`.
            For CSV, `spreadsheet`, `output_delimiter` and `output_header`. For JSON, `big_numbers`.
            For Cube, `request` and `envelope`.

    Raises:
        Error: If the data cannot be read, the format cannot hold it, or an option is wrong.
    """
    own_options = ["format", "filesystem", "storage_options", "threads", "memory_limit"]
    options = to_options(output_options, _core.OUTPUT_OPTIONS, own_options)
    format = "" if format is None else check_text("format", format)
    threads, memory_limit = check_threads(threads), check_memory_limit(memory_limit)

    def run(store: Store | None, path: str, write_bytes: Callable[[bytes], object] | None) -> Summary:
        scans = plan_data(data, format, threads, reorders_rows=any(name in FOLDER_OPTIONS for name, _ in options))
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
    return run(None, _name_as_output(destination), waiting_write(destination))


def dumps(
    data: Data,
    format: str,
    *,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    **output_options: Any,
) -> bytes:
    """The bytes that `write` would write, with the same arguments."""
    return _core.dumps(*_check_arguments(data, format, threads, memory_limit, output_options))


def iter_bytes(
    data: Data,
    format: str,
    *,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    **output_options: Any,
) -> Generator[bytes, None, None]:
    """The bytes of `dumps`, in chunks of at most 1 MiB, such as a web framework streams.

    Rows are read only as the chunks are taken, and closing or dropping the iterator stops the work.

    Raises:
        Error: At once for a wrong format, option or type, and from the iterator for data that cannot be read.
    """
    return _pull(_core.Chunks(*_check_arguments(data, format, threads, memory_limit, output_options)))


def _pull(chunks: _core.Chunks) -> Generator[bytes, None, None]:
    while (chunk := chunks.next()) is not None:
        yield chunk


def _check_arguments(
    data: Data, format: str, threads: int | None, memory_limit: int | str | None, output_options: Mapping[str, Any]
) -> tuple[_core._Data, str, Options, int | None, int | None]:
    options = to_options(output_options, _core.OUTPUT_OPTIONS, ["threads", "memory_limit"])
    format = check_text("format", format)
    threads, memory_limit = check_threads(threads), check_memory_limit(memory_limit)
    return plan_data(data, format, threads), format, options, threads, memory_limit


def _name_as_output(file: IO[bytes]) -> str:
    """A file such as `gzip.open` gives compresses by itself, so its `.gz` must not ask us to."""
    name = name_of(file)
    is_plain = isinstance(getattr(file, "raw", file), io.FileIO)
    return name if is_plain else os.fsdecode(_core.without_compressor_extension(os.fsencode(name)))
