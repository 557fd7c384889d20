"""Tailrace's own user metadata in Vortex files: the Arrow schema and the checksums."""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from random_tables import assert_same_table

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
    return pa.table(tailrace.open(source, verify_checksums=True))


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


def test_no_flipped_bit_is_read_as_other_data():
    table = pa.table({"n": [3, None, 900] * 3000, "level": ordered([2, None, 0] * 3000)}, metadata={"site": "weir"})
    table = table.slice(0, 8200).sort_by("n")
    data, unnoticed = tailrace.dumps(table, "vortex"), 0
    for position in range(len(data)):
        damaged = bytearray(data)
        damaged[position] ^= 1 << position % 8
        try:
            found = read(bytes(damaged))
        except (tailrace.Error, pa.ArrowException, OSError):
            continue
        # Padding, and zone maps that this scan did not need.
        unnoticed += 1
        assert found.equals(table, check_metadata=True), position
    assert unnoticed < len(data) / 2


def test_damage_is_named_by_column_and_goes_untested_unless_asked_for():
    data = tailrace.dumps(pa.table({"note": ["a stitch in time"]}), "vortex").replace(b"stitch", b"switch", 1)
    assert pa.table(tailrace.open(data))["note"].to_pylist() == ["a switch in time"]
    with pytest.raises((tailrace.Error, pa.ArrowException, OSError), match='column "note".*segment 0 .*checksum'):
        read(data)
