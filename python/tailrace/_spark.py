"""Tailrace as a data source of PySpark, which finds it by itself once the package is installed.

    spark.read.format("tailrace").load("trips/")
    frame.write.format("tailrace").mode("overwrite").save("trips/")

Options are those of `tailrace.open` and `tailrace.write`, spelt as in the shell: `a,b` and `COLUMN=VALUE`.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import datasource as spark
from pyspark.sql.types import StructType

from . import _core, _file
from ._error import Error
from ._job import Job, Receipt
from ._options import unknown_option
from ._spark_types import ToSpark, column_paths, from_spark_batches, from_spark_schema, spelt_as_among, to_spark_schema
from ._urls import is_url

TASK_ROWS = 1_000_000
# Spark hands over the names of options in lower case.
OWN_READ_OPTIONS = ["path", "paths", "columns", "where", "task_rows"]
OWN_WRITE_OPTIONS = ["path", "format", "partitionoverwritemode"]


class TailraceDataSource(spark.DataSource):
    """Reads files, folders or globs, and writes a folder.

    Besides Tailrace's own options, reading takes `columns`, `where`, and `task_rows`, up to which splits are grouped
    into one task. Writing takes `format`, which is `vortex` by default, and Spark's `partitionOverwriteMode`.
    """

    @classmethod
    def name(cls) -> str:
        return "tailrace"

    def schema(self) -> StructType:
        file = self._open()
        columns = _core.split_list(self.options["columns"], "columns") if "columns" in self.options else None
        scan = file.scan(columns and _in_stored_case(columns, file), where=self.options.get("where"))
        return to_spark_schema(pa.schema(scan))

    def reader(self, schema: StructType) -> spark.DataSourceReader:
        return _Reader(self._open(), schema, self.options.get("where"), int(self.options.get("task_rows", TASK_ROWS)))

    def writer(self, schema: StructType, overwrite: bool) -> spark.DataSourceArrowWriter:
        if "path" not in self.options:
            raise Error("invalid_argument", "save() needs a path")
        arrow_schema = from_spark_schema(schema)
        paths = list(column_paths(arrow_schema))
        kinds = {name: kind for name, kind in _core.OUTPUT_OPTIONS.items() if name != "mode"}
        keywords = _keywords(self.options, kinds, OWN_WRITE_OPTIONS, lambda: paths)
        if "partition_by" in keywords:
            keywords["partition_by"] = [spelt_as_among(key, paths) for key in keywords["partition_by"]]
        keywords["mode"] = self._overwrite_mode() if overwrite else "append"
        keywords["format"] = self.options.get("format", "vortex")
        return _Writer(Job(_location(self.options["path"]), arrow_schema, **keywords))

    def _overwrite_mode(self) -> str:
        mode = self.options.get("partitionOverwriteMode", "static").lower()
        if mode not in ("static", "dynamic"):
            raise Error("invalid_argument", f'partitionOverwriteMode must be "static" or "dynamic", not "{mode}"')
        return "overwrite_partitions" if mode == "dynamic" and "partition_by" in self.options else "overwrite"

    def _open(self) -> _file.File:
        given = json.loads(self.options.get("paths", "[]")) + ([self.options["path"]] if "path" in self.options else [])
        if not given:
            raise Error("invalid_argument", "load() needs a path")
        locations = [_location(path) for path in given]

        def stored_paths() -> list[str]:
            plain = {key: value for key, value in self.options.items() if key.partition(".")[0] != "types"}
            # If only `types` can reconcile the files, the opening with it tells which name is wrong.
            with suppress(Error):
                file = _file.open(locations, **_keywords(plain, _core.INPUT_OPTIONS, OWN_READ_OPTIONS, list))
                return list(column_paths(pa.schema(file)))
            return []

        return _file.open(locations, **_keywords(self.options, _core.INPUT_OPTIONS, OWN_READ_OPTIONS, stored_paths))


def _location(path: str) -> str:
    """Hadoop spells a local path as file:/a/b or file:///a/b, and escapes nothing in it."""
    path = re.sub(r"^file:(//)?(?=/(?!/))", "", path)
    return path if is_url(path) else os.path.abspath(path)


def _in_stored_case(names: Iterable[str], file: _file.File) -> list[str]:
    paths: dict[str, list[str]] = {}
    for path in column_paths(pa.schema(file)):
        paths.setdefault(path.lower(), []).append(path)
    return [spelt_as_among(name, paths.get(name.lower(), ())) for name in names]


def _keywords(
    options: Mapping[str, str], kinds: Mapping[str, str], own: list[str], find_columns: Callable[[], list[str]]
) -> dict[str, Any]:
    """In `types.ZipCode` the column has lost its capitals, which `find_columns` is then asked for."""
    keywords: dict[str, Any] = {}
    columns: list[str] | None = None
    for key, value in options.items():
        name, _, part = key.partition(".")
        if key in own:
            continue
        if name == "storage_options" and part:
            keywords.setdefault(name, {})[part] = value
        elif name not in kinds:
            raise unknown_option(name, [*kinds, *own])
        elif part:
            columns = find_columns() if columns is None else columns
            keywords.setdefault(name, {})[spelt_as_among(part, columns)] = value
        elif kinds[name] == "per column" and "=" in value:
            keywords.setdefault(name, {}).update(item.partition("=")[::2] for item in _core.split_list(value, name))
        else:
            keywords[name] = _core.split_list(value, name) if kinds[name] == "list" else value
    return keywords


class _Reader(spark.DataSourceReader):
    """It has no pushFilters(). Spark keeps the reader that it last pushed filters into, and uses it for every other
    query of the same frame, which then loses rows. By default it also refuses a reader that has that method."""

    def __init__(self, file: _file.File, schema: StructType, where: str | None, task_rows: int) -> None:
        self._file = file
        self._columns = _in_stored_case(schema.names, file)
        self._where = where
        self._task_rows = task_rows
        self._to_spark = ToSpark(schema, pa.schema(self._scan()))

    def partitions(self) -> list[spark.InputPartition]:
        """Ranges of rows, each of neighbouring splits that `where` has not ruled out."""
        groups: list[tuple[int, int]] = []
        rows = 0
        for begin, end in self._scan()._native.splits():
            if groups and rows + end - begin <= self._task_rows:
                groups[-1], rows = (groups[-1][0], end), rows + end - begin
            else:
                groups.append((begin, end))
                rows = end - begin
        return [spark.InputPartition(group) for group in groups or [(0, 0)]]

    def read(self, partition: spark.InputPartition) -> Iterator[pa.RecordBatch]:
        return map(self._to_spark, self._scan(row_range=partition.value))

    def _scan(self, row_range: tuple[int, int] | None = None) -> _file.Scan:
        # Spark runs a task on each core.
        return self._file.scan(self._columns, where=self._where, row_range=row_range, threads=1)


@dataclass
class _Staged(spark.WriterCommitMessage):
    receipt: Receipt | None
    """None for a task without rows."""


class _Writer(spark.DataSourceArrowWriter):
    """Only the commit adds files to the table, so a failed job, and the extra attempts of a task, add no rows."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def write(self, iterator: Iterator[pa.RecordBatch]) -> _Staged:
        batches = from_spark_batches(iterator)
        if (first := next(batches, None)) is None:
            return _Staged(None)
        stream = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
        return _Staged(self._job.stage(stream, task=TaskContext.get().partitionId()))

    def commit(self, messages: list[_Staged]) -> None:
        self._job.commit([message.receipt for message in messages if message.receipt is not None])

    def abort(self, messages: list[_Staged | None]) -> None:
        self._job.abort()
