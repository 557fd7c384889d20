"""Seeded tables whose columns have the shapes that compression schemes look for, and the edges between them."""

import numpy as np
import pyarrow as pa

WORDS = ["weir", "sluice", "turbine", "penstock", "шлюз", "水車", "naïve", "", "a", "\x7f", "\U0010ffff"]
INTEGERS = [pa.type_for_alias(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [pa.float16(), pa.float32(), pa.float64()]
TIMESTAMPS = [pa.timestamp("s"), pa.timestamp("ms", "UTC"), pa.timestamp("us", "Europe/Oslo"), pa.timestamp("ns")]
DECIMALS = [pa.decimal128(5, 2), pa.decimal128(18, 0), pa.decimal128(38, 10), pa.decimal256(60, 3)]
FLAT = [*INTEGERS, *FLOATS, pa.float64(), *TIMESTAMPS, *DECIMALS, pa.date32(), pa.time64("us"), pa.bool_()]
FLAT += [pa.string()] * 5 + [pa.binary(), pa.null()]
VIEWS = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}  # The reference gives these.


def choose(rng, options):
    return options[rng.integers(len(options))]


def repeats(rng, rows):
    """For each row, the row whose value it takes."""
    position = np.arange(rows)
    patterns = [
        lambda: position,
        lambda: position,
        lambda: position * 0,
        lambda: rng.integers(0, choose(rng, [2, 17, 300, 5000]), rows),
        lambda: np.cumsum(rng.random(rows) < choose(rng, [0.001, 0.2])),
        lambda: position * (rng.random(rows) < 0.02),
        lambda: position // 200 + rng.integers(0, 12, rows),
    ]
    return choose(rng, patterns)() % max(rows, 1)


def nulls(rng, rows):
    masks = [
        lambda: np.zeros(rows, bool),
        lambda: rng.random(rows) < choose(rng, [0.002, 0.3, 0.97, 1]),
        lambda: rng.random(rows) < 0.1,
        lambda: np.cumsum(rng.random(rows) < 0.002) % 2 == 0,
    ]
    return choose(rng, masks)()


def integers(rng, rows, low, high):
    """Python integers from `low` to `high`, as an array of objects."""
    spread = min(high - low, 1 << int(rng.integers(1, (high - low).bit_length() + 1)))
    base = choose(rng, [low, high - spread, max(low, min(-spread // 2, high - spread)), min(0, high - spread)])
    if rng.random() < 0.2 and rows <= spread:
        values = np.arange(rows).astype(object)[:: choose(rng, [1, -1])] * (spread // max(rows, 1))
    else:
        values = rng.integers(0, 1 << 62, rows).astype(object) * (spread + 1) >> 62
    values += max(base, low)
    outliers = rng.random(rows) < choose(rng, [0, 0, 0.003])
    values[outliers] = choose(rng, [low, high])
    return values


def floats(rng, rows, dtype):
    values = rng.normal(choose(rng, [0, 500]), 100, rows)
    values = (values if rng.random() < 0.4 else values.round(rng.integers(0, 4))).astype(dtype)
    odd = rng.random(rows) < choose(rng, [0, 0.01])
    values[odd] = rng.choice([np.nan, np.inf, -np.inf, -0.0, 1 / 3], odd.sum())
    return values


def strings(rng, rows):
    prefix = choose(rng, ["", "https://example.com/", "é" * 40])
    picks = rng.integers(len(WORDS), size=(rows, choose(rng, [1, 3, 8]))).tolist()
    numbered = rng.random() < 0.7
    return [prefix + " ".join(WORDS[w] for w in row) + (str(i) if numbered else "") for i, row in enumerate(picks)]


def flat_values(rng, kind, rows):
    if pa.types.is_boolean(kind):
        return pa.array(rng.random(rows) < choose(rng, [0.5, 0.002, 0.998]))
    if kind in (pa.string(), pa.binary()):
        return pa.array(strings(rng, rows), pa.string()).cast(kind)
    if pa.types.is_floating(kind):
        return pa.array(floats(rng, rows, kind.to_pandas_dtype()))
    if pa.types.is_integer(kind):
        limits = np.iinfo(kind.to_pandas_dtype())
        return pa.array(integers(rng, rows, limits.min, limits.max).astype(limits.dtype))
    if pa.types.is_decimal(kind):
        values = integers(rng, rows, 1 - 10**kind.precision, 10**kind.precision - 1)
        data = b"".join(value.to_bytes(kind.byte_width, "little", signed=True) for value in values)
        return pa.Array.from_buffers(kind, rows, [None, pa.py_buffer(data)])
    if pa.types.is_timestamp(kind):
        per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[kind.unit]
        step = choose(rng, [1, per_second, 3600 * per_second, 86_400 * per_second])
        reach = 4 * 10**9 * per_second // step
        return pa.array((integers(rng, rows, -reach, reach) * step).astype(np.int64), kind)
    low, high = (-700_000, 2_000_000) if kind == pa.date32() else (0, 86_400 * 10**6 - 1)
    return pa.array(integers(rng, rows, low, high).astype(f"i{kind.byte_width}"), kind)


def random_array(rng, field, rows):
    """Null rows hold values as any others do."""
    kind = field.type
    if pa.types.is_null(kind):
        return pa.nulls(rows)
    valid = pa.py_buffer(np.packbits(~nulls(rng, rows), bitorder="little")) if field.nullable else None
    if pa.types.is_struct(kind):
        return pa.Array.from_buffers(kind, rows, [valid], children=[random_array(rng, f, rows) for f in kind])
    if pa.types.is_fixed_size_list(kind):
        elements = random_array(rng, kind.value_field, rows * kind.list_size)
        return pa.Array.from_buffers(kind, rows, [valid], children=[elements])
    if pa.types.is_list(kind) or pa.types.is_map(kind):
        offsets = np.append(0, rng.poisson(choose(rng, [0.01, 1.2]), rows).cumsum()).astype(np.int32)
        elements = random_array(rng, kind.field(0), int(offsets[-1]))
        return pa.Array.from_buffers(kind, rows, [valid, pa.py_buffer(offsets)], children=[elements])
    values = flat_values(rng, kind, rows).take(repeats(rng, rows))
    return pa.Array.from_buffers(kind, rows, [valid, *values.buffers()[1:]])


def random_field(rng, name, depth):
    def child(child_name):
        return random_field(rng, child_name, depth - 1)

    nested = [
        lambda: pa.struct([child(f"f{i}") for i in range(rng.integers(1, 4))]),
        lambda: pa.list_(child("item")),
        lambda: pa.list_(child("item"), int(rng.integers(1, 3))),
        lambda: pa.map_(pa.string(), child("value")),
    ]
    kind = choose(rng, nested)() if depth > 0 and rng.random() < 0.25 else choose(rng, FLAT)
    return pa.field(name, kind, nullable=pa.types.is_null(kind) or rng.random() < 0.6)


def random_table(seed, rows=None, columns=6):
    rng = np.random.default_rng(seed)
    rows = choose(rng, [1, 70, 1024, 3000, 9000, 17_000]) if rows is None else rows
    schema = pa.schema([random_field(rng, f"c{i}", 2) for i in range(columns)])
    return pa.table([random_array(rng, field, rows) for field in schema], schema)


def assert_same_values(found, expected, where=""):
    """Of two arrays. Floats are compared by their bits, and nothing beneath a null counts."""
    kind = expected.type
    assert len(found) == len(expected), where
    if pa.types.is_null(kind):
        return
    valid = expected.is_valid()
    assert found.is_valid().equals(valid), f"{where}: nulls differ"
    if found.type in VIEWS:
        found = found.cast(VIEWS[found.type])
    if pa.types.is_struct(kind):
        for field, a, b in zip(kind, found.flatten(), expected.flatten()):
            assert_same_values(a, b, f"{where}.{field.name}")
    elif pa.types.is_nested(kind):
        a, b = (as_list(array) for array in (found, expected))
        assert a.value_lengths().equals(b.value_lengths()), f"{where}: lengths differ"
        assert_same_values(a.flatten(), b.flatten(), f"{where}[]")
    else:
        assert found.type == kind, where
        if pa.types.is_floating(kind):
            found, expected = (array.view(pa.type_for_alias(f"uint{kind.bit_width}")) for array in (found, expected))
        same = found.equals(expected)
        assert same, f"{where}: values of {kind} differ"


def as_list(array):
    if not pa.types.is_map(array.type):
        return array
    kind = pa.list_(array.type.field(0))
    return pa.Array.from_buffers(kind, len(array), array.buffers()[:2], offset=array.offset, children=[array.values])


def assert_same_table(found, expected):
    assert found.column_names == expected.column_names
    for name in expected.column_names:
        assert_same_values(found[name].combine_chunks(), expected[name].combine_chunks(), name)
