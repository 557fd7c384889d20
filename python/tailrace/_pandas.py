"""Tables as pandas frames."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

if TYPE_CHECKING:
    import pandas

GREATEST_EXACT_FLOAT = 2**53


def to_frame(table: pa.Table, options: Mapping[str, Any]) -> pandas.DataFrame:
    defaults = {"integer_object_nulls": any(map(_would_be_rounded, table.columns))}
    return table.to_pandas(**(defaults | dict(options)))


def _would_be_rounded(column: pa.ChunkedArray) -> bool:
    """Whether it has, at any depth, integers among nulls of which a float could not hold each."""
    kind = column.type
    if pa.types.is_struct(kind):
        return any(map(_would_be_rounded, column.flatten()))
    if kind.num_fields == 1:  # A list or a map.
        return _would_be_rounded(pa.chunked_array([chunk.values for chunk in column.chunks], kind.field(0).type))
    if kind not in (pa.int64(), pa.uint64()) or column.null_count in (0, len(column)):
        return False
    return any(abs(extreme) > GREATEST_EXACT_FLOAT for extreme in pc.min_max(column).as_py().values())
