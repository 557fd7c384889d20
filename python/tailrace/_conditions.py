"""Other engines' filters as our SQL. Values travel as parameters, and what could differ in one row is refused."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import pyarrow as pa

Path = Sequence[str]
"""A column's name, and then those of the struct fields on the way down."""
Term = TypeVar("Term")

MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Inexact(Exception):
    """The filter has no exact translation, so it is left to its engine."""


class Sql(NamedTuple):
    text: str
    params: tuple[Any, ...] = ()


def combine(operator: Literal["AND", "OR"], parts: Sequence[Sql]) -> Sql:
    text = f" {operator} ".join(part.text for part in parts)
    return Sql(f"({text})", tuple(value for part in parts for value in part.params))


def negate(condition: Sql) -> Sql:
    return Sql(f"(NOT {condition.text})", condition.params)


def push_down(terms: Iterable[Term], translate: Callable[[Term], Sql]) -> tuple[list[Sql], list[Term]]:
    """Sorts the terms of a conjunction into those that could be translated, and the rest."""
    pushed, rest = [], []
    for term in terms:
        try:
            pushed.append(translate(term))
        except (Inexact, RecursionError):
            rest.append(term)
    return pushed, rest


def _family(kind: pa.DataType) -> str | None:
    """Within a family, every engine compares values by what they mean."""
    types = pa.types
    if types.is_integer(kind) or types.is_decimal(kind):
        return "exact number"
    if types.is_float32(kind) or types.is_float64(kind):
        return "float"
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return "text"
    if types.is_binary(kind) or types.is_large_binary(kind) or types.is_binary_view(kind):
        return "binary"
    if types.is_timestamp(kind):
        return "instant" if kind.tz else "clock"
    simple = {"boolean": types.is_boolean, "date": types.is_date32, "time": types.is_time, "span": types.is_duration}
    return next((family for family, holds in simple.items() if holds(kind)), None)


class Conditions:
    """Makes conditions on the columns of a schema, in three-valued logic. Each method may raise Inexact."""

    def __init__(self, schema: pa.Schema, *, nan_is_greatest: bool) -> None:
        """Unless `nan_is_greatest`, as it is for us, NaN is unordered, as in IEEE 754."""
        self._schema = schema
        self._nan_is_greatest = nan_is_greatest

    def compare(self, path: Path, operator: str, value: pa.Scalar) -> Sql:
        name, kind = self._column(path, ordered=operator not in ("=", "<>"))
        condition = Sql(f"{name} {operator} ?", (self._param(kind, value),))
        if _family(kind) == "float" and not self._nan_is_greatest and operator in (">", ">="):
            return combine("AND", [condition, Sql(f"{name} <> ?", (math.nan,))])
        return condition

    def is_in(self, path: Path, values: Iterable[pa.Scalar]) -> Sql:
        """Null for a null row."""
        name, kind = self._column(path)
        params = tuple(self._param(kind, value) for value in values)
        # Engines look floats up by their bits, or not, so they disagree on zeros.
        if not params or _family(kind) == "float":
            raise Inexact
        return Sql(f"{name} IN ?", (params,))

    def is_null(self, path: Path) -> Sql:
        return Sql(f"{self._column(path)[0]} IS NULL")

    def is_true(self, path: Path) -> Sql:
        return self.compare(path, "=", pa.scalar(True))

    def has_text(self, path: Path, text: object, place: Literal["start", "end", "anywhere"]) -> Sql:
        name, kind = self._column(path)
        if _family(kind) != "text" or not isinstance(text, str) or any(wildcard in text for wildcard in "%_\\"):
            raise Inexact
        pattern = f"{'' if place == 'start' else '%'}{text}{'' if place == 'end' else '%'}"
        return Sql(f"{name} LIKE ?", (pattern,))

    def _column(self, path: Path, ordered: bool = False) -> tuple[str, pa.DataType]:
        kind = self._schema
        for name in path:
            if not isinstance(kind, pa.Schema | pa.StructType) or kind.get_field_index(name) < 0:
                raise Inexact
            kind = kind.field(name).type
        if pa.types.is_dictionary(kind):
            if ordered:  # An engine may order categories by their place in the dictionary.
                raise Inexact
            kind = kind.value_type
        return ".".join('"' + name.replace('"', '""') + '"' for name in path), kind

    def _param(self, kind: pa.DataType, value: pa.Scalar) -> Any:
        family = _family(kind)
        if family is None or not value.is_valid:
            raise Inexact
        if family != "float":
            if _family(value.type) != family:
                raise Inexact
            return value
        # We round a literal to the column's type, where other engines widen the column.
        if not (pa.types.is_floating(value.type) or pa.types.is_integer(value.type)):
            raise Inexact
        number = float(value.as_py())
        if number != value.as_py() or pa.scalar(number, kind).as_py() != number:
            raise Inexact
        return number
