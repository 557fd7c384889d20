"""What an array holds under its nulls has no effect on the bytes of a Vortex or Parquet file."""

import numpy as np
import pyarrow as pa
import pytest

import tailrace

ROWS = 3000


def with_nulls(array, is_null):
    """The same buffers under another validity."""
    validity = pa.array(~is_null).buffers()[1]
    if pa.types.is_dictionary(array.type):
        codes = with_nulls(array.indices, is_null)
        return pa.DictionaryArray.from_arrays(codes, array.dictionary, ordered=array.type.ordered)
    if pa.types.is_struct(array.type):
        return pa.StructArray.from_arrays(array.flatten(), fields=list(array.type), mask=pa.array(is_null))
    is_list = array.type.num_fields > 0
    buffers = array.buffers()[1 : array.type.num_buffers if is_list else None]
    return pa.Array.from_buffers(
        array.type, len(array), [validity, *buffers], children=[array.values] if is_list else None
    )


def columns_of(numbers):
    """Columns of many types, in which each row depends only on its number."""
    text = [f"secret number {n}" * (1 + n % 3) for n in numbers.tolist()]
    lists = [list(range(n, n + n % 4)) for n in numbers.tolist()]
    flat = {
        "bool": pa.array(numbers % 2 == 0),
        "int": pa.array(numbers),
        "float": pa.array(numbers / 7),
        "half": pa.array((numbers % 999).astype(np.float16)),
        "timestamp": pa.array(numbers, pa.timestamp("s")),
        "decimal": pa.array(numbers).cast(pa.decimal128(25, 2)),
        "wide decimal": pa.array(numbers).cast(pa.decimal256(70, 45)),
        "string": pa.array(text),
        "view": pa.array(text, pa.string_view()),
        "repeats": pa.array([f"kind {n % 5}" if n < 10**6 else str(n) for n in numbers.tolist()]),
        "fixed": pa.array([n.tobytes() for n in numbers], pa.binary(8)),
        "ordered": pa.DictionaryArray.from_arrays(numbers % 3, ["low", "middle", "high"], ordered=True),
        "list": pa.array(lists, pa.list_(pa.int64())),
        "list view": pa.array(lists, pa.list_view(pa.int64())),
        "pair": pa.array([[word, word] for word in text], pa.list_(pa.string(), 2)),
        "map": pa.array([[(word, 1)] for word in text], pa.map_(pa.string(), pa.int8())),
    }
    required = [pa.field(name, array.type, nullable=False) for name, array in flat.items()]
    struct = pa.StructArray.from_arrays(list(flat.values()), fields=required)
    return flat | {
        "struct": struct,
        "struct of nullables": pa.StructArray.from_arrays(list(flat.values()), list(flat)),
        "fixed list of structs": pa.FixedSizeListArray.from_arrays(struct, 1),
    }


def table_over(hidden, is_null):
    numbers = np.where(is_null, hidden, np.random.default_rng(0).integers(10**6, size=ROWS))
    columns = columns_of(numbers)
    masked = {name: with_nulls(array, is_null) for name, array in columns.items()}
    return pa.table(masked | {"list of structs": pa.ListArray.from_arrays(range(ROWS + 1), masked["struct"])})


@pytest.fixture(scope="module", params=[0.3, 0.98, 1], ids=["some", "most", "all"])
def twins(request):
    """Two tables of equal values, with different ones under their nulls."""
    random = np.random.default_rng(1)
    is_null = random.random(ROWS) < request.param
    return [table_over(random.integers(10**6, 10**9, ROWS), is_null) for _ in range(2)]


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("vortex", {}),
        ("vortex", {"compact": True}),
        ("parquet", {"compression": "none"}),
        ("parquet", {"compression": "none", "dictionary": False}),
    ],
)
def test_values_under_nulls_leave_no_trace(twins, format, options):
    def bytes_of(table, name):
        return tailrace.dumps(table.select([name]), format, **options)

    first, second = twins
    assert [name for name in first.column_names if bytes_of(first, name) != bytes_of(second, name)] == []
