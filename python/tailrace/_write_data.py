"""Whatever `write` is given, as scans."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._error import Error, io_errors, wrong_type
from ._file import File, Scan, open_stream
from ._producers import is_producer
from ._query import Query

_KINDS = "a File, a Scan, an Arrow stream, a data frame or a dataset"


def plan_data(data: Any, format: str, threads: int | None, reorders_rows: bool = False) -> _core._Data:
    """`reorders_rows` says that a row's position will no longer tell its label in a pandas frame."""
    if isinstance(data, list | tuple) and format.startswith("cube-"):
        return [_plan_table(result, threads) for result in data]
    if _is_table(data):
        return _plan_table(data, threads, reorders_rows)
    if isinstance(data, str | os.PathLike):
        raise Error("invalid_argument", "data must be a table, not a path; to convert a file, give tailrace.open(path)")
    if isinstance(data, bytes | Mapping) or not isinstance(data, Iterable):
        raise wrong_type("data", f"{_KINDS}, or an iterable of them", data)

    scans = (_plan_table(item, threads) for item in data)
    with io_errors("the data"):
        first = next(scans, None)
    if first is None:
        raise Error("invalid_argument", "data has no items, so its columns are unknown; give at least an empty table")
    return first, lambda: next(scans, None)


def _is_table(data: object) -> bool:
    return is_producer(data) or _is_lazy_frame(data) or _is_arrow_dataset(data)


def _is_instance(data: object, module_name: str, *class_names: str) -> bool:
    """Imports nothing, since an object's module has been imported already."""
    module = sys.modules.get(module_name)
    return module is not None and isinstance(data, tuple(getattr(module, name) for name in class_names))


def _is_lazy_frame(data: object) -> bool:
    return _is_instance(data, "polars", "LazyFrame")


def _is_arrow_dataset(data: object) -> bool:
    return _is_instance(data, "pyarrow.dataset", "Dataset", "Scanner")


def _plan_table(table: Any, threads: int | None, reorders_rows: bool = False) -> _core.Scan:
    if isinstance(table, Scan):
        return table._native
    if not _is_table(table):
        raise wrong_type("each item of data", _KINDS, table)
    if not is_producer(table):
        with io_errors(f"cannot run the {type(table).__name__}"):
            table = _stream_of_lazy_frame(table) if _is_lazy_frame(table) else _stream_of_dataset(table)
    return Query(threads=threads).plan(table._native if isinstance(table, File) else open_stream(table, reorders_rows))


def _stream_of_lazy_frame(frame: Any) -> Any:
    frame.collect_schema()  # A query that cannot be planned fails here, where the error can name the frame.
    return frame.collect_batches(lazy=True)


def _stream_of_dataset(data: Any) -> Any:
    return (data.scanner() if hasattr(data, "scanner") else data).to_reader()
