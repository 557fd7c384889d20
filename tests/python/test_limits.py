"""Input at a stated limit is handled, and input past it is refused by name."""

import pyarrow as pa
import pytest

import tailrace

TYPE_DEPTH = 64  # The table itself is the first level.


def nested(depth, wrap):
    column = pa.array([7])
    for _ in range(depth):
        column = wrap(column)
    return pa.table({"deep": column})


def in_list(column):
    return pa.ListArray.from_arrays([0, 1], column)


def in_struct(column):
    return pa.StructArray.from_arrays([column], ["a"])


def refusal(action):
    with pytest.raises(tailrace.Error) as raised:
        action()
    assert raised.value.code == "limit"
    return str(raised.value)


@pytest.mark.parametrize("wrap", [in_list, in_struct])
@pytest.mark.parametrize("through", ["vortex", "arrow", "arrows", "ndjson"])
def test_the_deepest_type_is_written_and_read(wrap, through):
    table = nested(TYPE_DEPTH - 1, wrap)
    assert tailrace.dumps(tailrace.open(tailrace.dumps(table, through)), "json") == tailrace.dumps(table, "json")


@pytest.mark.parametrize("wrap", [in_list, in_struct])
def test_a_deeper_type_is_refused(wrap):
    assert str(TYPE_DEPTH) in refusal(lambda: tailrace.dumps(nested(TYPE_DEPTH, wrap), "vortex"))


def test_deep_json_and_deep_filters_are_refused():
    assert str(TYPE_DEPTH) in refusal(lambda: tailrace.open(b'{"a":' + b"[" * 10**5 + b"]" * 10**5 + b"}"))
    file = tailrace.open(tailrace.dumps(pa.table({"n": [1, 2]}), "vortex"))
    assert "1000" in refusal(lambda: file.scan(where="(" * 10**5 + "n = 1" + ")" * 10**5))
    assert file.scan(where=" OR ".join(f"n = {2 * i}" for i in range(20_000))).count() == 1


def test_a_value_that_expands_past_its_limit_is_refused_before_it_is_decoded():
    elements = pa.Array.from_buffers(pa.null(), 2**40, [None])
    table = pa.table({"vast": pa.LargeListArray.from_arrays([0, 2**40], elements)})
    for output in ("arrows", "ndjson", "parquet", "vortex"):
        assert "4 GiB" in refusal(lambda output=output: tailrace.dumps(table, output))


def test_a_filter_is_limited_in_bytes_and_conditions():
    file = tailrace.open(pa.table({"a": [True]}))
    assert "67108864" in refusal(lambda: file.scan(where="a" + " " * (64 << 20)))
    assert "1000000 conditions" in refusal(lambda: file.scan(where="a OR " * 1_000_000 + "a"))
