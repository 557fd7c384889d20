"""Writing a folder from the tasks of an engine such as Spark, which run in other processes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from . import _core
from ._file import ArrowStream, open_stream
from ._options import to_options
from ._query import Query
from ._stores import resolve
from ._write import Summary


class Receipt(NamedTuple):
    """What one attempt at a task wrote."""

    task: int
    files: list[tuple[bytes, bytes, int, int, bool]]


class Job:
    """Begins on the driver, and is pickled to the tasks. The other arguments are those of `tailrace.write`.

    `schema` is one of pyarrow, and the location is always a folder.
    """

    def __init__(
        self,
        location: str,
        schema: Any,
        *,
        format: str,
        filesystem: Any = None,
        storage_options: Mapping[str, Any] | None = None,
        **output_options: Any,
    ) -> None:
        self._store, (path,) = resolve([location], filesystem, storage_options)
        self._path = os.fsencode(path if self._store else os.path.abspath(path))
        self._schema = schema
        self._format = format
        self._options = to_options(output_options, _core.OUTPUT_OPTIONS, ["format", "filesystem", "storage_options"])
        self._id = b""
        self._id = self._native().begin(self._no_rows())

    def stage(self, data: ArrowStream, task: int) -> Receipt:
        """Writes one task's rows, on one thread. They count only if the receipt is committed."""
        return Receipt(task, self._native().stage(Query(threads=1).plan(open_stream(data)), task))

    def commit(self, receipts: Iterable[Receipt]) -> Summary:
        """Takes the receipt of one attempt at each task that had rows. If it fails, call `abort`."""
        files = [file for receipt in sorted(receipts) for file in receipt.files]
        return Summary(*self._native().commit(self._no_rows(), files))

    def abort(self) -> None:
        self._native().abort()

    def _native(self) -> _core.WriteJob:
        return _core.WriteJob(self._store, self._path, self._format, self._options, self._id)

    def _no_rows(self) -> _core.Scan:
        import pyarrow as pa

        return Query().plan(open_stream(pa.RecordBatchReader.from_batches(self._schema, [])))
