"""Damage to a file that Tailrace wrote is an error, and never another value."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_pages import Cursor
from shell import run

import tailrace

DATA = Path(__file__).parents[1] / "data/written"
PAGE_BYTES = 4096
NOISE = pa.table({"n": np.random.default_rng(0).integers(-(2**63), 2**63 - 1, 65_536)})


def read(source, verify_checksums=None, **options):
    file = (
        tailrace.open(source) if verify_checksums is None else tailrace.open(source, verify_checksums=verify_checksums)
    )
    scan = file.scan(**options)
    return pa.Table.from_batches(list(scan), pa.schema(scan))


def flipped(data, position, bit=0):
    damaged = bytearray(data)
    damaged[position] ^= 1 << bit
    return bytes(damaged)


def place_of_row(data, row):
    return data.index(struct.pack("<q", NOISE["n"][row].as_py()))


@pytest.fixture(params=["bytes", "file", "mapped"])
def opened(request, tmp_path):
    """Opens a file's bytes in each of the ways that test pages differently."""

    def open_file(data):
        if request.param == "bytes":
            return tailrace.open(data)
        (tmp_path / "t.vortex").write_bytes(data)
        return tailrace.open(tmp_path / "t.vortex", memory_map=request.param == "mapped")

    return open_file


def test_no_flipped_bit_is_read_as_other_data():
    # Without the Arrow schema the durations would be integers, so hiding our metadata must not go unnoticed either.
    level = pa.DictionaryArray.from_arrays([1, None, 0] * 2734, ["low", "high"], ordered=True)
    table = pa.table({"wait": pa.array([3, None, 900] * 2734, pa.duration("s")), "level": level}).sort_by("wait")
    data = tailrace.dumps(table, "vortex")
    table_start = data.rindex(b"TRCHECK2") - 80
    for position in range(len(data)):
        for bit in range(8) if position >= table_start else [position % 8]:
            try:
                found = read(flipped(data, position, bit))
            except tailrace.Error:
                continue
            # Padding, or a zone map that this scan did not need.
            assert position < table_start and found.equals(table, check_metadata=True), (position, bit)


def test_damage_is_named_by_column_unless_checksums_are_switched_off(tmp_path):
    data = tailrace.dumps(pa.table({"note": ["a stitch in time"]}), "vortex").replace(b"stitch", b"switch", 1)
    with pytest.raises(tailrace.Error, match='column "note".*segment 0 .*checksum'):
        read(data)
    assert read(data, verify_checksums=False)["note"].to_pylist() == ["a switch in time"]

    (path := tmp_path / "t.vortex").write_bytes(data)
    assert b"checksum" in run("cat", path, status=1).stderr
    assert b"a switch in time" in run("cat", path, "--no-verify-checksums").stdout


@pytest.mark.parametrize("row", [0, 30_000, 65_000])
def test_a_few_rows_test_their_own_pages_and_no_others(row, opened):
    data = tailrace.dumps(NOISE, "vortex")
    file = opened(flipped(data, place_of_row(data, row)))
    assert pa.table(file.scan(rows=[10_000, 50_000])) == NOISE.take([10_000, 50_000])
    for options in {"rows": [row]}, {"where": "n > 0"}, {}:
        with pytest.raises(tailrace.Error, match="checksum"):
            list(file.scan(**options))


def test_pages_that_change_places_are_found(opened):
    data = bytearray(tailrace.dumps(NOISE, "vortex"))
    first = place_of_row(data, 0)
    second, end = first + PAGE_BYTES, first + 2 * PAGE_BYTES
    data[first:end] = data[second:end] + data[first:second]
    with pytest.raises(tailrace.Error, match="checksum"):
        list(opened(bytes(data)).scan(rows=[5]))


def test_a_segment_of_another_file_is_found_though_it_brings_its_checksums(opened):
    data, other = tailrace.dumps(NOISE, "vortex"), tailrace.dumps(NOISE[::-1], "vortex")
    # The one large segment and its checksums end before the zone map, which starts with the first zone's maximum.
    end = data.index(struct.pack("<q", max(NOISE["n"][:8192].to_pylist())), NOISE.nbytes)
    with pytest.raises(tailrace.Error, match="the checksums of its pages"):
        list(opened(other[:end] + data[end:]).scan(rows=[5]))


@pytest.mark.parametrize("name", ["0.1-declared.vortex", "0.1-encodings.vortex"])
def test_the_checksums_of_the_first_release_are_tested(name):
    data = (DATA / name).read_bytes()
    assert b"tailrace.checksums.v1" in data
    assert b"checksums match" in run("verify", DATA / name).stdout
    with pytest.raises(tailrace.Error, match="segment 0 .*checksum"):
        read(flipped(data, 20))


@pytest.mark.parametrize("compression", ["none", "snappy", "zstd"])
def test_every_parquet_page_has_its_crc(compression):
    random = np.random.default_rng(0)
    # Long values reach their page without being copied.
    blobs = [random.bytes(size) for size in random.choice([0, 7, 300, 50_000], 60)]
    table = pa.table({"blob": blobs, "n": NOISE["n"][:60], "kind": ["a", None, "b"] * 20})
    data = tailrace.dumps(table, "parquet", compression=compression, page_bytes=200_000)
    assert pq.read_table(io.BytesIO(data), page_checksum_verification=True) == table

    chunks = map(pq.read_metadata(io.BytesIO(data)).row_group(0).column, range(table.num_columns))
    end, cursor = 4 + sum(chunk.total_compressed_size for chunk in chunks), Cursor(data, 4)
    while cursor.position < end:
        header = cursor.struct()
        assert header[4] % 2**32 == zlib.crc32(cursor.take(header[3]))
