"""A table as a lazy Polars frame, into which columns, filters and limits are pushed."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source
from polars.lazyframe.resolver import FilterExpr, LazyFrameResolver, ResolvedLazyFrameProps

from ._conditions import MIRRORED, Conditions, Inexact, Path, Sql, combine, negate, push_down
from ._fields import transform_schema
from ._pushdown import EngineScan, Pushdown

Node = Any
"""An expression as Polars serialises it to JSON. A form that is not known here is left to Polars."""

COMPARISONS = {"Eq": "=", "NotEq": "<>", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
BETWEEN = {"Both": (">=", "<="), "Left": (">=", "<"), "Right": (">", "<="), "None": (">", "<")}
REGEX_SYNTAX = frozenset(r"\.+*?()|[]{}^$")


class Resolver(LazyFrameResolver):
    """Polars tells a resolver more than a source: which columns only its filters need, and when it needs none."""

    def __init__(self, scan: EngineScan) -> None:
        self._table = Pushdown(scan)

    def schema(self) -> pl.Schema:
        return _polars_schema(self._table.schema)

    def resolve_lazyframe(
        self,
        *,
        projection: list[str] | None,
        limit: int | None,
        filters: list[FilterExpr],
        filter_columns: list[str],
        filter_drop_columns_idx: int | None,
        existing_resolved_version_key: str | None,
    ) -> tuple[pl.LazyFrame, ResolvedLazyFrameProps]:
        # Polars means the first rows of the table, and not the first that pass the filter.
        table = self._table if limit is None else Pushdown(self._table.scan._first(limit))
        pushed, applied = _translate([item.expr for item in filters], table.filterable)
        names = table.schema.names if projection is None else projection[:filter_drop_columns_idx]
        if len(applied) < len(filters):
            names = list(dict.fromkeys([*names, *filter_columns]))
        return _source(table, names, pushed), ResolvedLazyFrameProps(applied_filters=applied)


def _source(table: Pushdown, names: list[str], conditions: list[Sql]) -> pl.LazyFrame:
    """The columns `names` of the rows that meet the conditions."""

    def read(
        columns: list[str] | None, predicate: pl.Expr | None, first_rows: int | None, batch_size: int | None
    ) -> Iterator[pl.DataFrame]:
        wanted = names if columns is None else columns
        scan = table.narrow(wanted, conditions, as_views=True)
        for frame in _frames(scan if first_rows is None else scan._first(first_rows), wanted):
            yield frame if predicate is None else frame.filter(predicate)

    return register_io_source(read, schema=_polars_schema(pa.schema(map(table.schema.field, names))))


def _frames(scan: EngineScan, names: list[str]) -> Iterator[pl.DataFrame]:
    if not names:
        yield pl.DataFrame(height=scan.count())
        return
    for batch in scan._batches_in_layouts(_with_wide_decimals(scan.schema)):
        yield pl.DataFrame(batch.select(names))


def _polars_schema(schema: pa.Schema) -> pl.Schema:
    return pl.DataFrame(pa.Table.from_batches([], _with_wide_decimals(schema))).schema


def _with_wide_decimals(schema: pa.Schema) -> pa.Schema:
    """Before its release 2.2, Polars takes the bytes of a decimal32 or a decimal64 for those of a decimal128."""

    def widen(field: pa.Field) -> pa.Field:
        kind = field.type
        is_narrow = pa.types.is_decimal(kind) and kind.bit_width < 128
        return field.with_type(pa.decimal128(kind.precision, kind.scale)) if is_narrow else field

    return transform_schema(schema, widen)


def _translate(filters: list[pl.Expr], schema: pa.Schema) -> tuple[list[Sql], list[int]]:
    """Conditions that every wanted row meets, and the indices of the filters that those wholly stand for."""
    conditions = Conditions(schema, nan_is_greatest=True)
    pushed, applied = [], []
    for index, expression in enumerate(filters):
        try:
            terms = _operands(json.loads(expression.meta.serialize(format="json")), "And")
        except (pl.exceptions.PolarsError, RecursionError):
            continue
        translated, rest = push_down(terms, lambda term: _to_sql(term, conditions))
        pushed += translated
        if not rest:
            applied.append(index)
    return pushed, applied


def _operands(node: Node, operator: str) -> list[Node]:
    """Of a chain of one operator, which would be too deep a filter if it were translated pair by pair."""
    match node:
        case {"BinaryExpr": {"left": left, "op": op, "right": right}} if op == operator:
            return _operands(left, operator) + _operands(right, operator)
    return [node]


def _to_sql(node: Node, conditions: Conditions) -> Sql:
    match node:
        case {"BinaryExpr": {"op": "And" | "Or" as op}}:
            parts = [_to_sql(operand, conditions) for operand in _operands(node, op)]
            return combine("AND" if op == "And" else "OR", parts)
        case {"BinaryExpr": {"left": {"Literal": _} as left, "op": op, "right": right}} if op in COMPARISONS:
            return conditions.compare(_path(right), MIRRORED[COMPARISONS[op]], _value(left))
        case {"BinaryExpr": {"left": left, "op": op, "right": right}} if op in COMPARISONS:
            return conditions.compare(_path(left), COMPARISONS[op], _value(right))
        case {"Function": {"input": inputs, "function": {"Boolean": function} | {"StringExpr": function}}}:
            return _function_to_sql(function, inputs, conditions)
    return conditions.is_true(_path(node))


def _function_to_sql(function: Any, inputs: list[Node], conditions: Conditions) -> Sql:
    match function, inputs:
        case "Not", [operand]:
            return negate(_to_sql(operand, conditions))
        case "IsNull", [column]:
            return conditions.is_null(_path(column))
        case "IsNotNull", [column]:
            return negate(conditions.is_null(_path(column)))
        case {"IsIn": {"nulls_equal": False}}, [column, values] if isinstance(listed := _value(values), pa.ListScalar):
            return conditions.is_in(_path(column), listed.values or ())
        case {"IsBetween": {"closed": closed}}, [column, low, high] if closed in BETWEEN:
            bounds = zip(BETWEEN[closed], (low, high))
            return combine("AND", [conditions.compare(_path(column), op, _value(bound)) for op, bound in bounds])
        case "StartsWith", [column, text]:
            return conditions.has_text(_path(column), _value(text).as_py(), "start")
        case "EndsWith", [column, text]:
            return conditions.has_text(_path(column), _value(text).as_py(), "end")
        case {"Contains": {"literal": is_literal}}, [column, pattern]:
            text = _value(pattern).as_py()
            if is_literal or (isinstance(text, str) and REGEX_SYNTAX.isdisjoint(text)):
                return conditions.has_text(_path(column), text, "anywhere")
    raise Inexact


def _path(node: Node) -> Path:
    match node:
        case {"Column": str(name)}:
            return [name]
        case {"Function": {"input": [parent], "function": {"StructExpr": {"FieldByName": str(name)}}}}:
            return [*_path(parent), name]
    raise Inexact


def _value(node: Node) -> pa.Scalar:
    """Polars evaluates the literal, so that its type and its spelling need not be known here."""
    match node:
        case {"Literal": {"Scalar": _}}:
            try:
                literal = pl.Expr.deserialize(io.StringIO(json.dumps(node)), format="json")
                return pl.select(literal).to_series().to_arrow()[0]
            except (pl.exceptions.PolarsError, pa.ArrowException):
                pass  # JSON has no NaN or infinity, and Arrow has no 128-bit integer.
    raise Inexact
