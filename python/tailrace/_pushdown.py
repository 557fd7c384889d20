"""A scan as an engine's table: what can be pushed into it without changing the engine's answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol, Self

import pyarrow as pa

from ._conditions import Sql, combine
from ._query import Query

RESHAPING_OPTIONS = ("rename", "fill_null", "row_index_column", "dictionaries")
"""With these, the result's columns are no longer simply the file's."""


class _HasSchema(Protocol):
    @property
    def schema(self) -> pa.Schema: ...


class EngineScan(_HasSchema, Protocol):
    """All that the adapters for engines use of a `Scan`. It makes them, so they do not import it."""

    @property
    def _file(self) -> _HasSchema: ...
    @property
    def _query(self) -> Query: ...
    def _with(self, query: Query) -> Self: ...
    def _first(self, rows: int) -> Self: ...
    def _batches_in_layouts(self, requested: pa.Schema) -> Iterator[pa.RecordBatch]: ...
    def __iter__(self) -> Iterator[pa.RecordBatch]: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...
    def count(self) -> int: ...
    def head(self, rows: int) -> pa.Table: ...
    def to_arrow(self) -> pa.Table: ...


class Pushdown:
    def __init__(self, scan: EngineScan) -> None:
        options = scan._query.options
        self.scan = scan
        self.schema = scan.schema
        self.takes_columns = not any(options.get(name) for name in RESHAPING_OPTIONS)
        # A scan filters before it counts off its offset and limit, but an engine means to filter what those leave.
        takes_filters = self.takes_columns and "limit" not in options and not options.get("offset")
        stored = set(scan._file.schema.names) if takes_filters else set()
        self.filterable = pa.schema([field for field in self.schema if field.name in stored])
        """The columns that a pushed condition may test."""

    def narrow(
        self,
        columns: Sequence[str] | None,
        conditions: Sequence[Sql],
        *,
        as_views: bool = False,
        threads: int | None = None,
    ) -> EngineScan:
        """The rows that meet the conditions. Unless `takes_columns`, they keep all their columns."""
        query = self.scan._query
        options, params = dict(query.options), query.params
        if columns is not None and self.takes_columns:
            options["columns"] = list(columns)
            options.pop("exclude", None)
        if conditions:
            own = [Sql(f"({options['where']})", params)] if "where" in options else []
            options["where"], params = combine("AND", [*own, *conditions])
        if as_views:
            options["strings"] = "views"
        return self.scan._with(query._replace(options=options, params=params, threads=threads or query.threads))
