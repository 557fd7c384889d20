"""Tables in memory as Arrow streams."""

from __future__ import annotations

import sys
from typing import Any


def is_producer(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")


def is_reader(data: object) -> bool:
    """Whether `data` is a pyarrow reader, all of whose exports share one position."""
    pyarrow = sys.modules.get("pyarrow")
    return pyarrow is not None and isinstance(data, pyarrow.RecordBatchReader)


def export_stream(data: Any, reorders_rows: bool) -> object:
    """The capsule of a stream of `data`. `reorders_rows` says that a row's position will no longer tell its label."""
    if _has_index_to_store(data, reorders_rows):
        import pyarrow

        data = pyarrow.Table.from_pandas(data, preserve_index=True)
    elif not hasattr(data, "__arrow_c_stream__"):
        data = _stream_of_one_batch(data)
    return data.__arrow_c_stream__()


def _has_index_to_store(data: object, reorders_rows: bool) -> bool:
    """pandas makes a column of any index but a range, which it only describes in metadata.

    A range with a name is data, as `set_index("id")` gives for consecutive ids. One without a name is worth a column
    only if the description will not hold, and it is more than the rows' positions.
    """
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(data, pandas.DataFrame) or not isinstance(data.index, pandas.RangeIndex):
        return False
    index = data.index
    return index.name is not None or (reorders_rows and (index.start, index.step) != (0, 1))


class ExportedBatch:
    """The two capsules of a batch, for pyarrow to take."""

    def __init__(self, schema: object, array: object) -> None:
        self._capsules = schema, array

    def __arrow_c_schema__(self) -> object:
        return self._capsules[0]

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules


class ExportedStream:
    """The capsule of a stream, for pyarrow to take."""

    def __init__(self, stream: object) -> None:
        self._capsule = stream

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


def _stream_of_one_batch(data: Any) -> Any:
    import pyarrow

    schema, array = data.__arrow_c_array__()
    field = pyarrow.field(ExportedBatch(schema, array))
    batch = ExportedBatch(field.__arrow_c_schema__(), array)
    if pyarrow.types.is_struct(field.type):
        return pyarrow.Table.from_batches([pyarrow.record_batch(batch)])
    return pyarrow.chunked_array([pyarrow.array(batch)])
