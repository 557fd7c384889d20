"""The arguments of a scan, checked and copied so that they can be kept and pickled."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from . import _core
from ._error import Error, wrong_type
from ._options import MAX_COUNT, check_count, check_memory_limit, check_text, check_threads

_WITH_LITERALS = frozenset(name for name, (takes, _) in _core.SCAN_OPTIONS.items() if takes == "column values")


class Query(NamedTuple):
    options: Mapping[str, Any] = {}
    """Those of the library's table that were given."""
    params: tuple[Any, ...] = ()
    threads: int | None = None
    memory_limit: int | None = None

    @staticmethod
    def check(arguments: Mapping[str, Any]) -> Query:
        """`arguments` has every keyword of `File.scan`."""
        options = {
            name: _check_option(name, takes, least, arguments[name])
            for name, (takes, least) in _core.SCAN_OPTIONS.items()
            if arguments[name] is not None
        }
        params = () if arguments["params"] is None else _check_params(arguments["params"], options.get("where"))
        return Query(
            options, params, check_threads(arguments["threads"]), check_memory_limit(arguments["memory_limit"])
        )

    def plan(self, file: _core.File) -> _core.Scan:
        options = dict(self.options)
        for name in _WITH_LITERALS & options.keys():
            options[name] = [(column, _to_literal(value)) for column, value in options[name]]
        return _core.plan_scan(file, options, list(map(_to_literal, self.params)), self.threads, self.memory_limit)

    def within(self, begin: int, end: int) -> Query:
        """The part of this query that falls in a range of the file's rows."""
        first, last = self.options.get("row_range", (0, MAX_COUNT))
        options = {**self.options, "row_range": (max(begin, first), min(end, last))}
        if rows := options.get("rows"):
            options["rows"] = rows[bisect_left(rows, begin) : bisect_left(rows, end)]
        return self._replace(options=options)

    def split(self, begin: int, end: int) -> Query:
        """One of the ranges that the plan has as its splits. Without a filter, they already start after the offset."""
        options = dict(self.within(begin, end).options)
        if "where" not in options:
            options.pop("offset", None)
        return self._replace(options=options)

    def first(self, rows: int) -> Query:
        """At most this many of this query's rows."""
        return self._replace(options={**self.options, "limit": min(rows, self.options.get("limit", rows))})

    def counted_from(self, first_row: int) -> Query:
        """The same rows, which have a range, in a table that starts with what was `first_row`."""
        begin, end = self.options["row_range"]
        options = {**self.within(begin, end).options, "row_range": (begin - first_row, end - first_row)}
        if rows := options.get("rows"):
            options["rows"] = array(rows.typecode, (row - first_row for row in rows))
        return self._replace(options=options)


def take(file: _core.File, rows: Iterable[int], columns: str | Iterable[str] | None) -> object:
    """The capsule of a stream of the rows."""
    names = None if columns is None else _check_names("columns", columns)
    return file.take(_check_rows("rows", rows).tobytes(), names)


def _to_literal(value: Any) -> _core.Literal:
    from ._literals import to_literal  # It imports decimal and datetime, which most scans do without.

    return to_literal(value)


def _check_option(name: str, takes: str, least: int, value: Any) -> Any:
    match takes:
        case "names":
            return _check_names(name, value)
        case "count":
            return check_count(name, value, least)
        case "rows":
            return _check_rows(name, value)
        case "row range":
            return _check_row_range(name, value)
        case "new names":
            return _check_new_names(name, value)
        case "column values":
            return _check_column_values(name, value)
    return check_text(name, value)


def _check_names(name: str, value: str | Iterable[str]) -> list[str]:
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, Iterable):
        raise wrong_type(name, "a list of column names", value)
    return [check_text(f"each of {name}", item) for item in value]


def _check_params(params: Iterable[Any], where: str | None) -> tuple[Any, ...]:
    if isinstance(params, str | bytes | Mapping | set) or not isinstance(params, Iterable):
        raise wrong_type("params", "a list with a value for each ?", params)
    values = tuple(_snapshot(value) for value in params)
    if values and where is None:
        raise Error("invalid_argument", "params are given, but no where")
    return values


def _check_column_values(name: str, values: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    if not isinstance(values, Mapping):
        raise wrong_type(name, "a dict from columns to values", values)
    return tuple((check_text(f"a column of {name}", column), _snapshot(value)) for column, value in values.items())


def _check_new_names(name: str, names: Mapping[str, str]) -> list[tuple[str, str]]:
    if not isinstance(names, Mapping):
        raise wrong_type(name, "a dict from old names to new", names)
    each = f"each name in {name}"
    return [(check_text(each, old), check_text(each, new)) for old, new in names.items()]


def _snapshot(value: Any) -> Any:
    """Splits are planned later, so a list that the caller changes, or an iterator, must not be read again."""
    is_scalar = isinstance(value, str | bytes | bytearray | memoryview | Mapping) or getattr(value, "ndim", None) == 0
    return tuple(value) if isinstance(value, Iterable) and not is_scalar else value


def _check_rows(name: str, rows: Any) -> array[int]:
    # Converting a NumPy array number by number would take longer than decoding the rows.
    kind = getattr(getattr(rows, "dtype", None), "kind", None)
    if kind in ("u", "i") and type(rows).__name__ == "ndarray" and rows.ndim == 1:
        if kind == "i" and len(rows):
            check_count(f"each of {name}", rows.min())
        return array("Q", rows.astype("uint64", copy=False).tobytes())
    if (dimensions := getattr(rows, "ndim", 1)) != 1:
        raise Error("invalid_argument", f"{name} must have one dimension, not {dimensions}")
    if hasattr(rows, "null_count") and hasattr(rows, "to_pylist"):
        rows = rows.to_pylist()
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise wrong_type(name, "a list of row numbers", rows)
    each = f"each of {name}"
    return array("Q", [_check_row(each, row) for row in rows])


def _check_row(name: str, row: Any) -> int:
    if isinstance(row, bool):
        raise wrong_type(name, "a row number", row)
    return check_count(name, row)


def _check_row_range(name: str, row_range: tuple[int | None, int | None] | range) -> tuple[int, int]:
    if isinstance(row_range, range) and row_range.step == 1:
        row_range = row_range.start, row_range.stop
    if not isinstance(row_range, tuple | list) or len(row_range) != 2:
        raise wrong_type(name, "a pair of the first row and the row after the last", row_range)
    start, stop = row_range
    begin = 0 if start is None else check_count(f"the start of {name}", start)
    return begin, MAX_COUNT if stop is None else check_count(f"the end of {name}", stop, least=begin)
