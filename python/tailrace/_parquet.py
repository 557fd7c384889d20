"""pyarrow's Parquet reader, in the shape that the native module asks for (see src/import/parquet_reader.h)."""

import io
import itertools
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

ReadAt = Callable[[int, int], bytes]


class _File(io.RawIOBase):
    """A binary file over a function that reads a length at an offset."""

    def __init__(self, read_at: ReadAt, size: int) -> None:
        self._read_at = read_at
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        self._position = min(max(origin + offset, 0), self._size)
        return self._position

    def read(self, size: int = -1) -> bytes:
        left = self._size - self._position
        data = self._read_at(self._position, left if size < 0 else min(size, left))
        self._position += len(data)
        return data


def _count_leaves(data_type: pa.DataType) -> int:
    """How many of Parquet's columns hold a value of this type."""
    if isinstance(data_type, pa.BaseExtensionType):
        return _count_leaves(data_type.storage_type)
    return sum(_count_leaves(data_type.field(i).type) for i in range(data_type.num_fields)) or 1


class Reader:
    def __init__(self, read_at: ReadAt, size: int, int96_unit: str, buffer_bytes: int) -> None:
        self._file = pq.ParquetFile(
            pa.PythonFile(_File(read_at, size), mode="r"),
            coerce_int96_timestamp_unit=int96_unit,
            buffer_size=buffer_bytes,
            pre_buffer=False,
        )
        # Columns are asked for by their leaves, since names may repeat or hold dots.
        counts = (_count_leaves(field.type) for field in self._file.schema_arrow)
        self._first_leaves = list(itertools.accumulate(counts, initial=0))
        self._batches: Iterator[pa.RecordBatch] = iter(())

    def schema(self) -> object:
        return self._file.schema_arrow.__arrow_c_schema__()

    def row_groups(self) -> list[tuple[int, int]]:
        groups = map(self._file.metadata.row_group, range(self._file.num_row_groups))
        return [(group.num_rows, group.total_byte_size) for group in groups]

    def has_int96(self) -> bool:
        return any(column.physical_type == "INT96" for column in self._file.schema)

    def start(self, row_group: int, columns: list[int], batch_rows: int) -> None:
        leaves = [leaf for i in columns for leaf in range(self._first_leaves[i], self._first_leaves[i + 1])]
        self._batches = self._file.reader.iter_batches(batch_rows, [row_group], leaves, use_threads=False)

    def next(self) -> object:
        batch = next(self._batches, None)
        return None if batch is None else batch.__arrow_c_array__()
