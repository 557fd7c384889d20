"""Opening tables and scanning them."""

from __future__ import annotations

import contextlib
import io
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, Literal, Never, Protocol, Self, final
from weakref import WeakKeyDictionary, WeakSet

from . import _core
from ._display import SHOWN_COLUMNS, SHOWN_ROWS, as_html, as_text, counted, row_span
from ._error import Error, io_errors, wrong_type
from ._options import Options, check_count, to_options, unknown_option
from ._origin import Location, Origin, check_location, forget_reopened, name_of_locations, open_locations, reopen
from ._parts import Parts
from ._producers import ExportedBatch, ExportedStream, export_stream, is_producer, is_reader
from ._query import Query, take
from ._readers import reader_of, waiting_read

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow
    import pyarrow.dataset


class ArrowStream(Protocol):
    """Such as a table or reader of pyarrow, a frame of pandas or Polars, or a relation of DuckDB."""

    def __arrow_c_stream__(self) -> object: ...


def open(
    source: Location | Sequence[Location] | bytes | bytearray | memoryview | IO[bytes] | ArrowStream,
    *,
    format: str | None = None,
    filesystem: Any = None,
    storage_options: Mapping[str, Any] | None = None,
    **input_options: Any,
) -> File:
    """Opens a table. Of Vortex, Parquet and Arrow only the footer is read; text is read once, to find its types.

    Args:
        source: A path, URL, folder or glob, or a list of them; the bytes of a file; a binary file, which must stay
            open; or any Arrow stream, which can be scanned once. Many files are one table, in sorted order.
        format: `vortex`, `parquet`, `arrow`, `arrows`, `json`, `ndjson` or `csv`. By default the content tells.
        filesystem: The filesystem of pyarrow or fsspec, or the store of obstore, that holds the paths.
        storage_options: Opens a URL with obstore, whose options they are. `{}` means the environment's settings.
        **input_options: For any input, `schema` (the table's columns, so that no file is opened early), `types` (a dict
            from columns to types such as `"int64"`), `filename_column`, `memory_map` and `cache_bytes` (what lookups
            may keep between them). For Vortex and Parquet, `verify_checksums`. For CSV and JSON, `date_format`,
            `bad_rows` and `encoding`. For CSV, `delimiter`, `quote`, `escape`, `comment`, `header`, `skip_rows`,
            `null_values` and `decimal`.

    Raises:
        Error: If the input cannot be read, or an option is wrong.
    """
    options = to_options({"format": format, **input_options}, _core.INPUT_OPTIONS, ["filesystem", "storage_options"])
    if isinstance(source, str | os.PathLike):
        locations = [check_location(source)]
    elif isinstance(source, list | tuple):
        locations = _check_locations(source)
    elif filesystem is not None or storage_options:
        raise wrong_type("with a filesystem, source", "a path or a list of paths", source)
    else:
        return _open_object(source, options)
    native, origin = open_locations(locations, isinstance(source, list | tuple), filesystem, storage_options, options)
    return File(native, name_of_locations(locations), origin)


def _check_locations(locations: Sequence[Any]) -> list[str]:
    if not locations:
        raise Error("invalid_argument", "the list of files to open is empty")
    for location in locations:
        if not isinstance(location, str | os.PathLike):
            raise wrong_type("each item of source", "a path", location)
    return [check_location(location) for location in locations]


def _open_object(source: Any, options: Options) -> File:
    if is_producer(source):
        if options:
            raise Error("invalid_argument", f"{options[0][0]} does not apply to an Arrow stream")
        return File(open_stream(source), type(source).__name__, None)
    if not isinstance(source, bytes) and hasattr(source, "read"):
        return _open_binary_file(source, options)
    try:
        buffer = memoryview(source)
    except TypeError:
        raise wrong_type("source", "a path, a list of paths, bytes, a binary file or an Arrow stream", source) from None
    return File(_core.open_buffer(buffer, b"<bytes>", options), "<bytes>", None)


def _open_binary_file(file: Any, options: Options) -> File:
    if isinstance(file, io.TextIOBase):
        raise Error("invalid_argument", 'the file is open as text; open it with "rb"')
    name = name_of(file) or "<file>"
    with io_errors(f"cannot read {name}"):
        if hasattr(file, "seekable") and file.seekable():
            return File(_core.open_reader(reader_of(file), os.fsencode(name), options), name, None)
        return File(_core.open_pipe(waiting_read(file), os.fsencode(name), options), name, None)


def name_of(file: object) -> str:
    name = getattr(file, "name", None)
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else ""


_opened_readers: WeakKeyDictionary[object, _core.File] = WeakKeyDictionary()


def open_stream(data: ArrowStream, reorders_rows: bool = False) -> _core.File:
    """A reader always opens as the same file, which refuses a second reading. Otherwise the retry of a failed write
    would take what is left of the reader for all of its rows."""
    if not is_reader(data):
        return _open_new_stream(data, reorders_rows)
    if data not in _opened_readers:
        _opened_readers[data] = _open_new_stream(data, reorders_rows)
    return _opened_readers[data]


def _open_new_stream(data: ArrowStream, reorders_rows: bool) -> _core.File:
    try:
        stream = export_stream(data, reorders_rows)
    except Error:
        raise
    except Exception as error:
        raise Error("invalid_argument", f"cannot take the {type(data).__name__} as Arrow: {error}") from error
    return _core.open_stream(stream)


class _Table(ABC):
    """What a file and a scan can both do."""

    __slots__ = ()

    @property
    def schema(self) -> pyarrow.Schema:
        """The columns, with the types that `to_arrow()` gives them."""
        import pyarrow

        return pyarrow.schema(self)

    def to_arrow(self) -> pyarrow.Table:
        """Reads all the rows into a pyarrow table."""
        import pyarrow

        scan = self._as_scan()
        return pyarrow.Table.from_batches(scan, scan.schema)

    def to_pandas(self, **options: Any) -> pandas.DataFrame:
        """Reads all the rows into a pandas frame. `options` are those of `pyarrow.Table.to_pandas`.

        pandas makes floats of integers that have nulls. Where that would round one, they become Python's integers.
        """
        from ._pandas import to_frame

        return to_frame(self.to_arrow(), options)

    def to_dataset(self) -> pyarrow.dataset.Dataset:
        """A lazy pyarrow dataset, into which DuckDB and others push their columns and filters."""
        from ._dataset import Dataset

        return Dataset(self._as_scan())

    def to_polars(self) -> polars.LazyFrame:
        """A lazy Polars frame, into which Polars pushes its columns, filters and limits."""
        from ._polars import Resolver

        return Resolver(self._as_scan()).lazy()

    def head(self, rows: int = 5) -> pyarrow.Table:
        """The first rows, as a pyarrow table. The others are not read."""
        return self._as_scan()._first(check_count("rows", rows)).to_arrow()

    def __repr__(self) -> str:
        if self._file._is_closed:
            return f"<tailrace.{type(self).__name__} {self._file._name!r}, closed>"
        return as_text(self._heading(), self._native.columns())

    def _repr_html_(self) -> str | None:
        """What a notebook shows. A stream has only its columns there, since its rows can be read just once."""
        if self._file._is_closed:
            return None
        values, note = None, ""
        try:
            scan = self._as_scan()
            if scan._file._native.can_be_read_again():
                values = scan._first(SHOWN_ROWS + 1)._native.texts(SHOWN_COLUMNS)
        except Error as error:
            note = f"The rows cannot be shown: {error}"
        return as_html(self._heading(), self._native.columns(), values, note)

    @property
    @abstractmethod
    def _native(self) -> _core.File | _core.Scan: ...

    @property
    @abstractmethod
    def _file(self) -> File: ...

    @abstractmethod
    def _as_scan(self) -> Scan: ...

    @abstractmethod
    def _heading(self) -> str: ...


@final
class File(_Table):
    """An open table, made by `tailrace.open`. It is immutable, and any number of threads may scan it.

    It is also an Arrow stream of all its rows, as in `pyarrow.table(file)`. One that was opened by path can be pickled.
    """

    __module__ = "tailrace"
    __slots__ = ("__weakref__", "_is_closed", "_name", "_opened", "_origin", "_parts", "_scans")

    def __init__(self, native: _core.File | None, name: str, origin: Origin | None, /) -> None:
        self._opened = native
        self._name = name
        self._origin = origin
        self._parts: Parts | None = None
        self._scans: WeakSet[Scan] = WeakSet()
        self._is_closed = False

    @property
    def _native(self) -> _core.File:
        # An unpickled file opens at its first use, since a pool of processes cannot report a failure to unpickle.
        native = self._opened
        self._check_open()
        if native is None:
            assert self._origin is not None
            self._opened = native = reopen(self._origin)
        return native

    @property
    def _file(self) -> File:
        return self

    def _check_open(self) -> None:
        if self._is_closed:
            raise Error("invalid_argument", f"{self._name} has been closed")

    def close(self) -> None:
        """Lets go of the table's descriptors and its cache. From then on, using it or any of its scans is an error.

        Results stay valid. A stream that is being read goes on, and holds what it needs until it is dropped.
        """
        self._is_closed = True
        self._opened = self._parts = None
        with contextlib.suppress(KeyError):
            while True:
                self._scans.pop()._planned = None
        forget_reopened()

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def num_rows(self) -> int | None:
        """The number of rows, or None where only a scan could tell."""
        return self._native.num_rows()

    def scan(
        self,
        columns: str | Iterable[str] | None = None,
        *,
        exclude: str | Iterable[str] | None = None,
        where: str | None = None,
        params: Iterable[Any] | None = None,
        rows: Iterable[int] | None = None,
        row_range: tuple[int | None, int | None] | range | None = None,
        offset: int | None = None,
        limit: int | None = None,
        row_index_column: str | None = None,
        rename: Mapping[str, str] | None = None,
        strings: Literal["offsets", "large", "views"] = "offsets",
        fill_null: Mapping[str, Any] | None = None,
        dictionaries: str | Iterable[str] = (),
        batch_rows: int | None = None,
        threads: int | None = None,
        memory_limit: int | str | None = None,
        **unknown: Never,
    ) -> Scan:
        """Plans a scan, and reads nothing yet. `rows` and `row_range` apply first, then `where`, `offset`, `limit`.

        Args:
            columns: The columns wanted, by default all. A name may reach into a struct, as in `trip.fare`.
            exclude: Columns to leave out of those.
            where: An SQL condition, such as `fare > ? AND city IN ?`.
            params: A value for each `?`, which is never read as SQL. `IN ?` takes a list.
            rows: Only these row numbers, in ascending order.
            row_range: Only the rows from the first number up to, but not including, the second. Either may be None.
            offset: How many rows to pass over. Without `where`, they are not read.
            limit: At most this many rows.
            row_index_column: The name of a last column that holds each row's number in the table.
            rename: A dict from columns of the result to their new names. All other arguments use the old ones.
            strings: How text and binary values are laid out: with 32-bit `offsets`, `large` ones, or as `views`.
            fill_null: For a column of the result, the value that replaces its nulls, after the filter.
            dictionaries: Columns to give as Arrow dictionaries, besides those that were written as such.
            batch_rows: The rows in each batch. By default batches are cut by their bytes.
            threads: By default, the cores that the process may use.
            memory_limit: Bounds the work in flight, in bytes or as in `"256MiB"`. A tight one only slows the scan.

        Raises:
            Error: If a column, the filter or an option is wrong.
        """
        for name in unknown:
            raise unknown_option(name, ["columns", *(File.scan.__kwdefaults__ or ())])
        query = Query.check(locals())
        return Scan(self, query, query.plan(self._native))

    def take(self, rows: Iterable[int], columns: str | Iterable[str] | None = None) -> pyarrow.Table:
        """The rows with these numbers, counted from 0, in this order and with any repeats.

        Args:
            rows: A list, a range or a NumPy array of integers.
            columns: The columns wanted, by default all. A name may reach into a struct, as in `trip.fare`.

        Raises:
            Error: If a row is past the end, or a column is wrong.
        """
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(ExportedStream(take(self._native, rows, columns))).read_all()

    def __arrow_c_schema__(self) -> object:
        """The schema, for `pyarrow.schema(file)`."""
        return self._native.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Starts a scan of everything, for any consumer of Arrow."""
        return self.scan().__arrow_c_stream__(requested_schema)

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_open()
        if self._origin is None:
            raise Error("invalid_argument", f"cannot pickle {self._name}: only tables in files opened by path can be")
        return File, (None, self._name, self._origin)

    def _as_scan(self) -> Scan:
        return self.scan()

    def _heading(self) -> str:
        many = self._origin is not None and not self._origin.is_one_file
        kind = counted(len(self._origin.entries), "file") if self._origin and many else self._native.format()
        rows = "" if self.num_rows is None else counted(self.num_rows, "row")
        return ", ".join(filter(None, [f"File {self._name!r}", kind, rows]))


@final
class Scan(_Table):
    """A plan to read part of a table, made by `File.scan`. It is immutable, and each use runs it from its start.

    It is an Arrow stream, as in `pyarrow.table(scan)` or `polars.DataFrame(scan)`, and it iterates over pyarrow record
    batches. Rows come in the file's order. It can be pickled if its file can.
    """

    __module__ = "tailrace"
    __slots__ = ("__weakref__", "_file", "_planned", "_process", "_query")
    _file: File

    def __init__(self, file: File, query: Query, native: _core.Scan | None = None, /) -> None:
        self._file = file
        self._query = query
        self._planned = native
        self._process = os.getpid()
        file._scans.add(self)

    @property
    def _native(self) -> _core.Scan:
        # A split is planned at its first use, which is often in another process. A forked child plans again, since a
        # plan's caches may have been locked by threads that it does not have.
        native = self._planned
        self._file._check_open()
        if native is None or self._process != os.getpid():
            self._planned = native = self._query.plan(self._file._native)
            self._process = os.getpid()
        return native

    def count(self) -> int:
        """The number of rows in the result. Reads only what the filter needs."""
        return self._native.count()

    def splits(self) -> list[Scan]:
        """Scans that together give this one's rows, in order, for other threads, processes or machines to run.

        What statistics rule out is left out. There is at most one split with a limit, with both a filter and an
        offset, or of a stream.
        """
        return [self._with(self._query.split(begin, end)) for begin, end in self._native.splits()]

    def __iter__(self) -> Iterator[pyarrow.RecordBatch]:
        """Runs the scan. Leaving the loop early stops the work. Several threads may share the iterator."""
        return _Batches(self._native)

    def __arrow_c_schema__(self) -> object:
        """The schema, for `pyarrow.schema(scan)`."""
        return self._native.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Starts the scan, for any consumer of Arrow. `requested_schema` picks the layouts of strings and lists."""
        return (self._native if requested_schema is None else self._native.with_layouts(requested_schema)).stream()

    def __reduce__(self) -> tuple[Any, ...]:
        file, row_range = self._file, self._query.options.get("row_range")
        # One file by itself would number its rows from 0.
        shows_numbers = "row_index_column" in self._query.options
        if row_range and not shows_numbers and file._origin and file._opened is not None:
            file._parts = file._parts or Parts(file._opened, file._origin)
            if part := file._parts.holding(*row_range):
                origin, first_row = part
                return Scan, (File(None, os.fsdecode(origin.locations[0]), origin), self._query.counted_from(first_row))
        return Scan, (file, self._query)

    def _as_scan(self) -> Scan:
        return self

    def _with(self, query: Query) -> Scan:
        return Scan(self._file, query)

    def _first(self, rows: int) -> Scan:
        return self._with(self._query.first(rows))

    def _batches_in_layouts(self, requested: pyarrow.Schema) -> Iterator[pyarrow.RecordBatch]:
        """As `iter(self)`, in the layouts that `requested` has for strings, lists, decimals and dictionaries."""
        return _Batches(self._native.with_layouts(requested.__arrow_c_schema__()))

    def _heading(self) -> str:
        names = ["row_range", "rows", "where", "offset", "limit"]
        row_range, rows, where, offset, limit = map(self._query.options.get, names)
        parts = [
            f"Scan of {self._file._name!r}",
            row_range and row_span(*row_range),
            rows is not None and counted(len(rows), "chosen row"),
            where and f"where {where if len(where) <= 200 else where[:200] + '...'}",
            offset and f"offset {offset:,}",
            limit is not None and f"limit {limit:,}",
        ]
        return ", ".join(part for part in parts if part)


class _Batches:
    """No generator, because that refuses a second thread."""

    def __init__(self, scan: _core.Scan) -> None:
        self._scan = scan
        self._batches = _core.Batches(scan)

    def __iter__(self) -> Iterator[pyarrow.RecordBatch]:
        return self

    def __next__(self) -> pyarrow.RecordBatch:
        import pyarrow

        if (batch := self._batches.next()) is None:
            raise StopIteration
        return pyarrow.record_batch(ExportedBatch(self._scan.schema(), batch))
