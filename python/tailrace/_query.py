"""The arguments of a scan, checked and copied so that they can be kept and pickled."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from . import _core
from ._error import Error, wrong_type
from ._options import MAX_COUNT, check_count, check_text

STRING_LAYOUTS = {"offsets": 1, "large": 2, "views": 3}


class Query(NamedTuple):
    columns: list[str] | None = None
    where: str | None = None
    params: tuple[Any, ...] = ()
    rows: array[int] | None = None
    row_range: tuple[int, int] | None = None
    limit: int | None = None
    string_layout: int = STRING_LAYOUTS["offsets"]
    fill_null: tuple[tuple[str, Any], ...] = ()
    dictionaries: tuple[str, ...] = ()
    batch_rows: int | None = None
    threads: int | None = None
    memory_limit: int | None = None

    def plan(self, file: _core.File) -> _core.Scan:
        if not self.params and not self.fill_null:
            return _core.plan_scan(file, self, (), ())
        from ._literals import to_literal  # It imports decimal and datetime, which most scans do without.

        params = [to_literal(value) for value in self.params]
        return _core.plan_scan(file, self, params, [(column, to_literal(value)) for column, value in self.fill_null])

    def within(self, begin: int, end: int) -> Query:
        """The part of this query that falls in a range of the file's rows."""
        first, last = self.row_range or (0, MAX_COUNT)
        rows = self.rows and self.rows[bisect_left(self.rows, begin) : bisect_left(self.rows, end)]
        return self._replace(rows=rows, row_range=(max(begin, first), min(end, last)))


def check_names(name: str, value: str | Iterable[str]) -> list[str]:
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, Iterable):
        raise wrong_type(name, "a list of column names", value)
    return [check_text(f"each of {name}", item) for item in value]


def check_params(params: Iterable[Any], where: str | None) -> tuple[Any, ...]:
    if isinstance(params, str | bytes | Mapping | set) or not isinstance(params, Iterable):
        raise wrong_type("params", "a list with a value for each ?", params)
    values = tuple(_snapshot(value) for value in params)
    if values and where is None:
        raise Error("invalid_argument", "params are given, but no where")
    return values


def check_fill_null(fill_null: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    if not isinstance(fill_null, Mapping):
        raise wrong_type("fill_null", "a dict from columns to values", fill_null)
    return tuple((check_text("a column of fill_null", column), _snapshot(value)) for column, value in fill_null.items())


def _snapshot(value: Any) -> Any:
    """Splits are planned later, so a list that the caller changes, or an iterator, must not be read again."""
    is_scalar = isinstance(value, str | bytes | bytearray | memoryview | Mapping) or getattr(value, "ndim", None) == 0
    return tuple(value) if isinstance(value, Iterable) and not is_scalar else value


def check_rows(rows: Any) -> array[int]:
    # Converting a NumPy array number by number would take longer than decoding the rows.
    kind = getattr(getattr(rows, "dtype", None), "kind", None)
    if kind in ("u", "i") and type(rows).__name__ == "ndarray" and rows.ndim == 1:
        if kind == "i" and len(rows):
            check_count("each of rows", rows.min())
        return array("Q", rows.astype("uint64", copy=False).tobytes())
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise wrong_type("rows", "a sorted list of row numbers", rows)
    return array("Q", [_check_row(row) for row in rows])


def _check_row(row: Any) -> int:
    if isinstance(row, bool):
        raise wrong_type("each of rows", "a row number", row)
    return check_count("each of rows", row)


def check_row_range(row_range: tuple[int, int] | range) -> tuple[int, int]:
    if isinstance(row_range, range) and row_range.step == 1:
        row_range = row_range.start, row_range.stop
    if not isinstance(row_range, tuple | list) or len(row_range) != 2:
        raise wrong_type("row_range", "a pair of the first row and the row after the last", row_range)
    begin = check_count("the start of row_range", row_range[0])
    return begin, check_count("the end of row_range", row_range[1], least=begin)


def check_strings(strings: str) -> int:
    if check_text("strings", strings) not in STRING_LAYOUTS:
        raise Error("invalid_argument", f'strings must be "offsets", "large" or "views", not "{strings}"')
    return STRING_LAYOUTS[strings]
