"""Tailrace as a data source of PySpark, which finds it by itself once the package is installed.

    spark.read.format("tailrace").load("trips/")
    frame.write.format("tailrace").mode("overwrite").save("trips/")

Options are those of `tailrace.open` and `tailrace.write`, with `types.COLUMN` for one column and commas in lists.
"""

from __future__ import annotations

import os
import posixpath
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pyarrow as pa
from pyarrow.fs import LocalFileSystem
from pyspark import TaskContext
from pyspark.sql import datasource as spark
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from . import _core, _file, _write
from ._conditions import Conditions, Inexact, Sql, negate, push_down, scan_arguments
from ._error import Error
from ._options import unknown_option
from ._uploads import Store, resolve
from ._urls import is_url

TASK_ROWS = 1_000_000
COMPARISONS: dict[type, str] = {
    spark.EqualTo: "=",
    spark.LessThan: "<",
    spark.LessThanOrEqual: "<=",
    spark.GreaterThan: ">",
    spark.GreaterThanOrEqual: ">=",
}
TEXT_PLACES: dict[type, Any] = {
    spark.StringStartsWith: "start",
    spark.StringEndsWith: "end",
    spark.StringContains: "anywhere",
}
WIDER_TYPES = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.float16(): pa.float32(),
    pa.date64(): pa.date32(),
}


class TailraceDataSource(spark.DataSource):
    """Reads a file, folder or glob, and writes a folder.

    Besides Tailrace's own options, reading takes `columns`, since Spark does not tell a Python source which it needs,
    and `task_rows`, up to which splits are grouped into one task. Writing takes `format`, which is `vortex` by default.
    """

    @classmethod
    def name(cls) -> str:
        return "tailrace"

    def schema(self) -> StructType:
        columns = self.options.get("columns")
        return _spark_schema(pa.schema(self._open().scan(columns and _split_list(columns))))

    def reader(self, schema: StructType) -> spark.DataSourceReader:
        return _Reader(self._open(), schema, int(self.options.get("task_rows", TASK_ROWS)))

    def writer(self, schema: StructType, overwrite: bool) -> spark.DataSourceArrowWriter:
        options = _keywords(self.options, _core.OUTPUT_OPTIONS, ["path", "format"])
        arrow_schema = to_arrow_schema(schema, timezone="UTC")
        return _Writer(self._path(), arrow_schema, self.options.get("format", "vortex"), options, overwrite)

    def _path(self) -> str:
        if "path" not in self.options:
            raise Error("invalid_argument", "load() and save() need one path")
        path: str = self.options["path"]
        return path if is_url(path) else os.path.abspath(path)

    def _open(self) -> _file.File:
        return _file.open(
            self._path(), **_keywords(self.options, _core.INPUT_OPTIONS, ["path", "columns", "task_rows"])
        )


def _split_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _keywords(options: Mapping[str, str], kinds: Mapping[str, str], own: list[str]) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for key, value in options.items():
        name, _, column = key.partition(".")
        if key in own:
            continue
        if name not in kinds:
            raise unknown_option(name, [*kinds, *own])
        if column:
            keywords.setdefault(name, {})[column] = value
        else:
            keywords[name] = _split_list(value) if kinds[name] == "list" else value
    return keywords


def _spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(pa.schema(map(_field_for_spark, schema)), prefer_timestamp_ntz=True)


def _field_for_spark(field: pa.Field) -> pa.Field:
    """In a type that Spark has, and that holds all its values."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_field_for_spark, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_field_for_spark(kind.key_field), _field_for_spark(kind.item_field))
    elif hasattr(kind, "value_field"):
        kind = pa.list_(_field_for_spark(kind.value_field))
    elif pa.types.is_dictionary(kind) or isinstance(kind, pa.BaseExtensionType):
        return _field_for_spark(field.with_type(kind.value_type if pa.types.is_dictionary(kind) else kind.storage_type))
    elif pa.types.is_decimal(kind) and kind.precision <= 38:
        kind = pa.decimal128(kind.precision, kind.scale)
    return pa.field(field.name, WIDER_TYPES.get(kind, kind), field.nullable)


class _Reader(spark.DataSourceReader):
    def __init__(self, file: _file.File, schema: StructType, task_rows: int) -> None:
        self._file = file
        self._schema = to_arrow_schema(schema, timezone="UTC")
        self._task_rows = task_rows
        self._pushed: list[Sql] = []
        # Where the user's schema gives a column another type, Spark's filter is about other values than the file's.
        stored = pa.schema(file.scan(schema.names))
        natural = _spark_schema(stored)
        self._filterable = pa.schema(f for f in stored if natural[f.name].dataType == schema[f.name].dataType)

    def pushFilters(self, filters: list[spark.Filter]) -> Iterable[spark.Filter]:
        conditions = Conditions(self._filterable, nan_is_greatest=True)
        self._pushed, rest = push_down(filters, lambda term: _to_sql(term, conditions))
        return rest

    def partitions(self) -> list[spark.InputPartition]:
        """Ranges of rows, each of neighbouring splits that the filters have not ruled out."""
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
        for batch in self._scan(row_range=partition.value):
            yield batch.cast(self._schema)

    def _scan(self, row_range: tuple[int, int] | None = None) -> _file.Scan:
        # Spark runs a task on each core.
        return self._file.scan(self._schema.names, row_range=row_range, threads=1, **scan_arguments(self._pushed))


def _to_sql(term: Any, conditions: Conditions) -> Sql:
    if type(term) in COMPARISONS:
        return conditions.compare(term.attribute, COMPARISONS[type(term)], pa.scalar(term.value))
    if type(term) in TEXT_PLACES:
        return conditions.has_text(term.attribute, term.value, TEXT_PLACES[type(term)])
    match term:
        case spark.Not():
            return negate(_to_sql(term.child, conditions))
        case spark.IsNull():
            return conditions.is_null(term.attribute)
        case spark.IsNotNull():
            return negate(conditions.is_null(term.attribute))
        case spark.In():
            return conditions.is_in(term.attribute, map(pa.scalar, term.value))
    raise Inexact


@dataclass
class _Written(spark.WriterCommitMessage):
    moves: dict[str, str]
    """From each file's place in the staging folder to its place in the table."""


class _Writer(spark.DataSourceArrowWriter):
    """Tasks write into a folder that readers pass over. Only the commit moves their files into the table, so a failed
    job, and the extra attempts of a task, add no rows."""

    def __init__(self, location: str, schema: pa.Schema, format: str, options: dict[str, Any], overwrite: bool) -> None:
        self._store: Store
        self._store, (folder,) = resolve([location], None if is_url(location) else LocalFileSystem())
        self._folder = folder.rstrip("/")
        self._staging = f"{self._folder}/_staging-{uuid.uuid4().hex}"
        self._schema = schema
        self._format = format
        self._options = options
        self._overwrite = overwrite

    def write(self, iterator: Iterator[pa.RecordBatch]) -> _Written:
        first = next(iterator, None)
        if first is None:
            return _Written({})
        return self._stage(pa.RecordBatchReader.from_batches(first.schema, chain([first], iterator)), self._options)

    def commit(self, messages: list[spark.WriterCommitMessage | None]) -> None:
        existing = self._store.table_files(self._folder)
        moves = [move for message in messages if isinstance(message, _Written) for move in message.moves.items()]
        if not moves and (self._overwrite or not existing):
            # A table without rows still needs a file, for its schema.
            moves += self._stage(self._schema.empty_table(), self._options | {"partition_by": None}).moves.items()
        for folder in {posixpath.dirname(target) for _, target in moves}:
            self._store.make_folder(folder)
        for source, target in moves:
            self._store.move(source, target)
        for path in existing if self._overwrite else ():
            self._store.delete(path)
        self._remove_staging()

    def abort(self, messages: list[spark.WriterCommitMessage | None]) -> None:
        self._remove_staging()

    def _stage(self, data: _file.ArrowStream, options: dict[str, Any]) -> _Written:
        task = TaskContext.get()
        name = f"part-{task.partitionId() if task else 0:05}-{uuid.uuid4().hex}"
        attempt = f"{self._staging}/{name}"
        self._store.make_folder(attempt)
        destination = attempt if options.get("partition_by") else f"{attempt}/part.{self._format}"
        filesystem = None if isinstance(self._store.filesystem, LocalFileSystem) else self._store.filesystem
        _write.write(data, destination, format=self._format, filesystem=filesystem, threads=1, **options)
        moves = {}
        for number, path in enumerate(sorted(self._store.walk(attempt))):
            partition = posixpath.dirname(path).removeprefix(attempt)
            moves[path] = f"{self._folder}{partition}/{name}-{number}.{self._format}"
        return _Written(moves)

    def _remove_staging(self) -> None:
        with suppress(FileNotFoundError):
            self._store.filesystem.delete_dir(self._staging)
