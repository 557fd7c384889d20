"""A result may share the bytes of the segment that it came from, but a few rows must not keep all of it alive."""

import numpy as np
import pyarrow as pa
import pytest
from support import write_vortex

import tailrace

ROWS = 200


@pytest.fixture(scope="module")
def table():
    """Nothing in it compresses, so every column could be lent as it is stored."""
    random = np.random.default_rng(0)
    images = pa.array([random.bytes(size) for size in random.integers(1000, 4000, ROWS)])
    numbers = pa.array(random.integers(-(2**63), 2**63 - 1, 256 * ROWS))
    return pa.table(
        {
            "image": images,
            "frames": pa.ListArray.from_arrays(range(ROWS + 1), images),
            "photo": pa.StructArray.from_arrays([images], ["bytes"]),
            "tensor": pa.FixedSizeListArray.from_arrays(numbers, 256),
            "samples": pa.ListArray.from_arrays(range(0, len(numbers) + 1, 256), numbers),
            "key": numbers[:ROWS],
        }
    )


def columns_within(result, data):
    def is_within(buffer):
        return buffer is not None and data.address <= buffer.address < data.address + data.size

    return [name for name in result.column_names if any(map(is_within, result[name].chunk(0).buffers()))]


@pytest.mark.parametrize("strings", ["offsets", "large", "views"])
@pytest.mark.parametrize("writer", ["tailrace", "reference"])
def test_a_few_rows_are_copied_out_of_their_segment(writer, strings, table, tmp_path):
    data = pa.py_buffer(write_vortex(writer, table, tmp_path / "t.vortex").read_bytes())
    file = tailrace.open(data)
    for rows in [0], [ROWS - 1], [70, 71, 72], [70, 73]:
        result = pa.table(file.scan(rows=rows, strings=strings))
        assert result.to_pylist() == table.take(rows).to_pylist()
        assert columns_within(result, data) == []
    assert "tensor" in columns_within(pa.table(file.scan(strings=strings)), data)


@pytest.mark.parametrize(("longest", "has_data"), [(12, False), (13, True)])
def test_views_that_hold_their_strings_keep_no_other_bytes(longest, has_data):
    """Only the last row can be too long for a view, so the blocks before it leave nothing in the buffer."""
    words = [f"word-{n}" for n in np.random.default_rng(0).permutation(20_000)] + ["x" * longest]
    file = tailrace.open(pa.py_buffer(tailrace.dumps(pa.table({"word": words}), "vortex")))
    result = pa.table(file.scan(strings="views"))["word"]
    result.validate(full=True)
    assert result.to_pylist() == words
    data_bytes = sum(buffer.size for chunk in result.chunks for buffer in chunk.buffers()[2:])
    assert (data_bytes > 0) == has_data
    assert data_bytes < 1024 * longest
