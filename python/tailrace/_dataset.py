"""A table as a pyarrow dataset, into which columns and filters are pushed."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pyarrow.fs import FileSystemHandler, PyFileSystem

from . import _arrow_filters
from ._conditions import Inexact
from ._pushdown import EngineScan, Pushdown

Columns = list[str] | Mapping[str, pc.Expression] | None


class Scanner:
    """Does what pyarrow's scanner does, which would read all of a foreign source ahead of its consumer, and only once.

    Other libraries take it as an Arrow stream.
    """

    def __init__(self, table: Pushdown, columns: Columns, filter: pc.Expression | None, **options: Any) -> None:
        self.dataset_schema = table.schema
        # This also has pyarrow refuse what it would refuse of any dataset.
        nothing = ds.InMemoryDataset([], schema=self.dataset_schema)
        self.projected_schema = nothing.scanner(columns=columns, filter=filter).projected_schema

        self._pushed, is_exact = ([], True) if filter is None else _arrow_filters.translate(filter, table.filterable)
        self._table = table
        self._columns = columns
        self._unpushed_filter = None if is_exact else filter
        self._threads = None if options.get("use_threads", True) else 1
        self._batch_size = options.get("batch_size")

    def to_reader(self) -> pa.RecordBatchReader:
        if self._is_all_pushed() and self._batch_size is None:
            return pa.RecordBatchReader.from_stream(self._scan())
        return pa.RecordBatchReader.from_batches(self.projected_schema, self.to_batches())

    def to_batches(self) -> Iterator[pa.RecordBatch]:
        is_all_pushed = self._is_all_pushed()
        for batch in self._scan():
            if is_all_pushed:
                table = pa.Table.from_batches([batch])
            else:
                table = ds.dataset(batch).to_table(self._columns, self._unpushed_filter, use_threads=False)
            yield from table.to_batches(self._batch_size)

    def scan_batches(self) -> Iterator[ds.TaggedRecordBatch]:
        fragment = _whole_table_fragment(self._table.scan)
        return (ds.TaggedRecordBatch(batch, fragment) for batch in self.to_batches())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_reader().__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return self.projected_schema.__arrow_c_schema__()

    def to_table(self) -> pa.Table:
        return self.to_reader().read_all()

    def head(self, num_rows: int) -> pa.Table:
        if self._is_all_pushed():
            return self._scan().head(num_rows)
        batches, missing = [], num_rows
        for batch in self.to_batches():
            batches.append(batch[:missing])
            if (missing := missing - len(batch)) <= 0:
                break
        return pa.Table.from_batches(batches, self.projected_schema)

    def take(self, indices: Any) -> pa.Table:
        positions = pa.array(indices).cast(pa.int64())
        return self.head(1 + (pc.max(positions).as_py() or 0)).take(positions)

    def count_rows(self) -> int:
        return self._scan().count() if self._unpushed_filter is None else sum(map(len, self.to_batches()))

    def _scan(self) -> EngineScan:
        columns = self._columns if self._is_all_pushed() and isinstance(self._columns, list) else self._needed()
        return self._table.narrow(columns, self._pushed, threads=self._threads)

    def _is_all_pushed(self) -> bool:
        takes_columns = self._columns is None or self._table.takes_columns
        return self._unpushed_filter is None and takes_columns and self._are_plain(self._columns)

    def _are_plain(self, columns: Columns) -> bool:
        """Whether they are the table's own columns, rather than computed ones or the fields of structs."""
        if columns is None:
            return True
        return isinstance(columns, list) and all(self.dataset_schema.get_field_index(name) >= 0 for name in columns)

    def _needed(self) -> list[str] | None:
        """The columns from which pyarrow can work out the rest; None for all."""
        columns = self._columns
        if isinstance(columns, Mapping):
            expressions = list(columns.values())
        elif columns is not None and self._are_plain(columns):
            expressions = [pc.field(name) for name in columns]
        else:
            return None
        if self._unpushed_filter is not None:
            expressions.append(self._unpushed_filter)
        try:
            names = {name for item in expressions for name in _arrow_filters.columns_in(_arrow_filters.parse(item))}
        except (Inexact, RecursionError):
            return None
        return [name for name in self.dataset_schema.names if name in names]


class _ArrowFileHandler:
    """As much of a filesystem as a dataset needs: one Arrow file of the whole table, made in memory if it is opened."""

    def __init__(self, scan: EngineScan) -> None:
        self._scan = scan

    def get_type_name(self) -> str:
        return "tailrace"

    def open_input_file(self, path: str) -> pa.NativeFile:
        file = pa.BufferOutputStream()
        with pa.ipc.new_file(
            file, self._scan.schema, options=pa.ipc.IpcWriteOptions(unify_dictionaries=True)
        ) as writer:
            writer.write_table(self._scan.to_arrow())
        return pa.BufferReader(file.getvalue())


FileSystemHandler.register(_ArrowFileHandler)


def _whole_table_fragment(scan: EngineScan) -> ds.FileFragment:
    return ds.IpcFileFormat().make_fragment("table.arrow", PyFileSystem(_ArrowFileHandler(scan)))


class Dataset(ds.FileSystemDataset):
    """Engines come in through `scanner()`. Arrow's own C++, as in a join, goes round it to the base class, which
    therefore is a real dataset of the same rows."""

    _filter: pc.Expression | None = None

    def __init__(self, scan: EngineScan) -> None:
        fragment = _whole_table_fragment(scan)
        super().__init__([fragment], scan.schema, fragment.format, fragment.filesystem)
        self._table = Pushdown(scan)

    def scanner(self, columns: Columns = None, filter: pc.Expression | None = None, **options: Any) -> Any:
        scanner = self._scanner(columns, filter, **options)
        # write_dataset() asks a dataset for a scanner, and takes only pyarrow's own type, which can be used just once.
        if (caller := sys._getframe().f_back) and caller.f_globals is vars(ds):
            return ds.Scanner.from_batches(scanner.to_reader(), **options)
        return scanner

    def to_batches(
        self, columns: Columns = None, filter: pc.Expression | None = None, **options: Any
    ) -> Iterator[pa.RecordBatch]:
        return self._scanner(columns, filter, **options).to_batches()

    def to_table(self, columns: Columns = None, filter: pc.Expression | None = None, **options: Any) -> pa.Table:
        return self._scanner(columns, filter, **options).to_table()

    def head(
        self, num_rows: int, columns: Columns = None, filter: pc.Expression | None = None, **options: Any
    ) -> pa.Table:
        return self._scanner(columns, filter, **options).head(num_rows)

    def take(
        self, indices: Iterable[int], columns: Columns = None, filter: pc.Expression | None = None, **options: Any
    ) -> pa.Table:
        return self._scanner(columns, filter, **options).take(indices)

    def count_rows(self, filter: pc.Expression | None = None, **options: Any) -> int:
        return self._scanner([], filter, **options).count_rows()

    def filter(self, expression: pc.Expression) -> Dataset:
        filtered: Dataset = super().filter(expression)
        filtered._table, filtered._filter = self._table, self._with_own_filter(expression)
        return filtered

    def __reduce__(self) -> tuple[Any, ...]:
        return _filtered_dataset, (self._table.scan, self._filter)

    def _with_own_filter(self, filter: pc.Expression | None) -> pc.Expression | None:
        if self._filter is None or filter is None:
            return filter if self._filter is None else self._filter
        return self._filter & filter

    def _scanner(self, columns: Columns, filter: pc.Expression | None, **options: Any) -> Scanner:
        return Scanner(self._table, columns, self._with_own_filter(filter), **options)


def _filtered_dataset(scan: EngineScan, filter: pc.Expression | None) -> Dataset:
    return Dataset(scan) if filter is None else Dataset(scan).filter(filter)
