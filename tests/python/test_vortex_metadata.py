"""The Arrow schema that Tailrace keeps in a Vortex file, and the types and dictionaries that it restores."""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from random_tables import assert_same_table
from support import assert_same, read_with_reference

import tailrace
import vortex

DATA = Path(__file__).parents[1] / "data/written"
LEVELS = pa.array(["low", "middle", "high", "never used"])


def ordered(codes, entries=LEVELS):
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), entries, ordered=True)


def declared_table(times=1):
    """Has everything that only the stored Arrow schema can tell. A file in data/written holds it: never change it."""
    tensor = pa.fixed_shape_tensor(pa.float32(), [2])
    columns = {
        "wait": pa.array([1, None, -5], pa.duration("ms")),
        "code": pa.array([b"abc", None, b"\0\0\0"], pa.binary(3)),
        "id": pa.array([uuid.UUID(int=7).bytes, None, b"\xff" * 16], pa.uuid()),
        "json": pa.array(['{"a": 1}', None, "[]"], pa.json_()),
        "tensor": pa.ExtensionArray.from_storage(tensor, pa.array([[1, 2], None, [3, 4]], tensor.storage_type)),
        "level": ordered([2, None, 0]),
        "levels": pa.ListArray.from_arrays([0, 1, 1, 3], ordered([2, None, 0])),
        "price": pa.array([Decimal("1.25"), None, Decimal("-3")], pa.decimal32(6, 2)),
        "parts": pa.array([[1], None, []], pa.large_list(pa.field("part", pa.int16(), metadata={"unit": "kg"}))),
        "tags": pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int32())),
        "stay": pa.array([{"for": dt.timedelta(days=1)}, None, {"for": None}], pa.struct([("for", pa.duration("s"))])),
    }
    return pa.concat_tables([pa.table(columns, metadata={"site": "upper weir"})] * times)


def read(source):
    return pa.table(tailrace.open(source))


def assert_identical(found, expected):
    assert found.schema.equals(expected.schema, check_metadata=True), found.schema
    assert found.to_pylist() == expected.to_pylist()
    assert found["level"].chunk(0).dictionary == LEVELS
    assert found["levels"].chunk(0).values.dictionary == LEVELS


@pytest.mark.parametrize("edition", ["core2025.10.0", "core2026.08.3"])
@pytest.mark.parametrize("times", [1, 3000])
def test_declared_types_and_metadata_are_restored(edition, times, tmp_path):
    table, path = declared_table(times), tmp_path / "table.vortex"
    tailrace.write(table, path, edition=edition)
    assert_identical(read(path), table)
    plain = vortex.open(str(path)).to_arrow().read_all()
    assert plain["wait"].to_pylist() == [1, None, -5] * times
    assert plain["level"].to_pylist() == table["level"].to_pylist()


@pytest.mark.parametrize(
    "column",
    [pa.array([1, None, -5], pa.duration("ms")), pa.array([b"abc", None, b"\0\0\0"], pa.binary(3))],
    ids=["duration", "fixed_size_binary"],
)
def test_a_type_vortex_lacks_is_restored_from_its_storage(column, tmp_path):
    table, path = pa.table({"v": column}), tmp_path / "table.vortex"
    tailrace.write(table, path)
    assert_same(read(path), table)
    assert read_with_reference(path).num_rows == table.num_rows


def test_schema_and_field_metadata_survive(tmp_path):
    path = tmp_path / "table.vortex"
    schema = pa.schema([pa.field("head", pa.float64(), metadata={"unit": "m"})], metadata={"site": "upper weir"})
    tailrace.write(pa.table({"head": [4.5]}, schema), path)
    assert read(path).schema.equals(schema, check_metadata=True)
    assert read_with_reference(path).to_pydict() == {"head": [4.5]}


def test_a_pandas_frame_keeps_its_index_categories_and_nullable_integers(tmp_path):
    path = tmp_path / "table.vortex"
    frame = pd.DataFrame(
        {
            "level": pd.Categorical(["high", None, "low"], ["low", "middle", "high"], ordered=True),
            "serial": pd.array([2**60 + 1, None, 3], "Int64"),
        },
        index=pd.Index([10, 20, 40], name="station"),
    )
    tailrace.write(frame, path)
    pd.testing.assert_frame_equal(read(path).to_pandas(), frame)


def test_a_file_of_the_first_release_keeps_its_declared_types():
    assert_identical(read(DATA / "0.1-declared.vortex"), declared_table(3000))


@pytest.mark.parametrize("name", ["0.1-encodings.vortex", "0.1-encodings-compact.vortex"])
def test_files_of_earlier_releases_open_whole(name):
    table = read(DATA / name)
    assert table.shape == (4096, 18)
    assert_same_table(vortex.open(str(DATA / name)).to_arrow().read_all(), table)


def test_a_schema_that_the_dtype_tells_in_full_is_not_stored_again():
    data = tailrace.dumps(pa.table({"n": [1], "words": [["a"]], "at": [dt.datetime(2020, 1, 1)]}), "vortex")
    assert b"tailrace.arrow_schema" not in data


def test_categories_keep_their_order_through_windows_and_filters():
    codes = [3, 1] * 150_000
    frame = pd.DataFrame({"size": pd.Categorical.from_codes(codes, [40, 10, 30, 20]), "n": range(len(codes))})
    file = tailrace.open(tailrace.dumps(frame, "vortex"))
    pd.testing.assert_frame_equal(pa.table(file).to_pandas(), frame)
    assert pa.table(file.scan(where="n = 299999"))["size"].chunk(0).dictionary.to_pylist() == [40, 10, 30, 20]


def test_dictionaries_that_together_outgrow_their_codes_read_back():
    chunks = [ordered(range(100), pa.array([f"{part} {i}" for i in range(100)])) for part in "abc"]
    table = pa.table({"x": pa.chunked_array(chunks)})
    assert read(tailrace.dumps(table, "vortex")).to_pylist() == table.to_pylist()


@pytest.mark.parametrize(
    "entries",
    [pa.array([False, True]), pa.array([b"aa", b"zz"], pa.binary(2)), pa.array([b"a" * 16, b"z" * 16], pa.binary(16))],
    ids=["bool", "fixed binary", "wide fixed binary"],
)
def test_ordered_categories_of_any_flat_type_keep_their_order(entries, tmp_path):
    column = ordered([1, None, 0] * 3000, entries)
    table = pa.table({"c": column, "within": pa.ListArray.from_arrays(range(len(column) + 1), column)})
    tailrace.write(table, tmp_path / "t.vortex")
    found = read(tmp_path / "t.vortex")
    assert found.to_pylist() == table.to_pylist()
    assert found["c"].chunk(0).dictionary == entries
    assert found["within"].chunk(0).values.dictionary == entries
    assert vortex.open(str(tmp_path / "t.vortex")).to_arrow().read_all().num_rows == len(column)


def test_a_dictionary_is_stored_once_even_if_it_outgrows_the_memory_limit():
    random, count = np.random.default_rng(0), 50_000
    names = [random.bytes(8).hex() for _ in range(count)]
    codes = pa.array(random.integers(0, count, 300_000), pa.int32(), mask=random.random(300_000) < 0.1)
    column = pa.DictionaryArray.from_arrays(codes, pa.array(names))
    data = tailrace.dumps(pa.table({"d": column}), "vortex", memory_limit="4MiB")
    assert len(data) < 20 * count + 2.3 * len(codes)
    assert read(data)["d"].cast(pa.string()) == pa.chunked_array([column.cast(pa.string())])
    wanted = column[299_999].as_py() or column[299_998].as_py()
    assert tailrace.open(data).scan(where=f"d = '{wanted}'").count() == column.to_pylist().count(wanted)

    # Batches that each have a copy of the dictionary make the same file.
    copies = [pa.DictionaryArray.from_arrays(codes[i : i + 65_536], pa.array(names)) for i in range(0, 300_000, 65_536)]
    assert tailrace.dumps(pa.table({"d": pa.chunked_array(copies)}), "vortex", memory_limit="4MiB") == data


def test_dictionaries_that_grow_or_change_between_windows_read_back():
    def window(entries):
        return pa.DictionaryArray.from_arrays(np.arange(262_144, dtype=np.int32) % len(entries), pa.array(entries))

    column = pa.chunked_array(map(window, [[5, 3], [5, 3, 9], [5], [3, 5], [3, 5, *range(10, 70_000)]]))
    assert read(tailrace.dumps(pa.table({"d": column}), "vortex"))["d"].cast(pa.int64()) == column.cast(pa.int64())


@pytest.mark.parametrize(
    ("zone", "stored"),
    [
        ("Z", "UTC"),
        ("GMT+08:00", "+08:00"),
        ("GMT-8", "-08:00"),
        ("UTC+0530", "+05:30"),
        ("UT+01:00", "+01:00"),
        ("+05:30:15", "UTC"),
        ("+05:30", "+05:30"),
        ("Etc/GMT-8", "Etc/GMT-8"),
    ],
)
def test_a_zone_is_stored_as_other_readers_know_it(zone, stored, tmp_path):
    at = pa.array([0, 1], pa.timestamp("us", zone))
    table = pa.table({"at": at, "within": pa.ListArray.from_arrays([0, 1, 2], at)})
    tailrace.write(table, tmp_path / "t.vortex")
    assert read(tmp_path / "t.vortex").equals(table)
    plain = vortex.open(str(tmp_path / "t.vortex")).to_arrow().read_all()
    assert plain["at"].type == plain["within"].type.value_type == pa.timestamp("us", stored)
    assert plain["at"].cast(pa.int64()).to_pylist() == [0, 1]
