"""Bloom filters in Vortex and Parquet: they never change a result, and they save reading."""

import datetime as dt
import decimal
import subprocess
import uuid
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from counting import CountingFile
from random_tables import FLAT, assert_same_table, random_array
from shell import NATIVE
from support import NAN, assert_same, read_with_reference

import tailrace

STORED = Path(__file__).parents[1] / "data/written/bloom-filters.v1.vortex"
FORMATS = ["vortex", "parquet"]
KINDS = list(dict.fromkeys(kind for kind in FLAT if kind not in (pa.bool_(), pa.null())))
ROWS = 100_000


def written(table, format, columns, **options):
    groups = {"row_group_rows": 8192} if format == "parquet" else {}
    return tailrace.dumps(table, format, bloom_filters=columns, **groups, **options)


def numbered(**columns):
    return pa.table({"row": np.arange(len(next(iter(columns.values())))), **columns})


def rows_where(file, where, *params):
    return pa.table(file.scan("row", where=where, params=params))["row"].to_pylist()


def literal(value):
    """Python has no nanoseconds, so a timestamp is given as text."""
    if not pa.types.is_timestamp(value.type):
        return value.as_py()
    text = str(np.datetime64(value.value, value.type.unit))
    return text + "Z" if value.type.tz else text


@pytest.fixture(scope="module")
def log():
    ids = np.random.default_rng(0).integers(1 << 62, size=ROWS)
    return numbered(id=ids, request=pa.array([f"{number:x}" for number in ids]))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_search_agrees_with_a_scan_without_filters(format, kind):
    rng = np.random.default_rng(KINDS.index(kind))
    # Parts with values of their own let a wrong filter lose rows.
    parts = [random_array(rng, pa.field("key", kind), 4500) for _ in range(4)]
    table = numbered(key=pa.concat_arrays(parts))
    filtered = tailrace.open(written(table, format, ["key"]))
    plain = tailrace.open(tailrace.dumps(table, "arrow"))
    assert_same_table(pa.table(filtered.scan(["row"])), table.select(["row"]))

    present = table["key"].drop_null()
    absent = random_array(rng, pa.field("key", kind, nullable=False), 3)
    values = [literal(value) for value in [*present.take(rng.integers(len(present), size=8)), *absent]]
    for value in values:
        assert rows_where(filtered, "key = ?", value) == rows_where(plain, "key = ?", value)
    assert rows_where(filtered, "key = ?", values[0])
    for where in ("key IN ?", "key NOT IN ?", "key IN ? OR row = 17000", "key IN ? AND row > 3000"):
        assert rows_where(filtered, where, values[4:]) == rows_where(plain, where, values[4:])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_both_zeros_and_every_nan_are_found(format, dtype):
    values = np.resize(np.array([-2.5, 7], dtype), 40_000)
    values[[5, 9000, 17_000, 25_000]] = [0.0, -0.0, NAN, -NAN]
    values.view(f"u{values.itemsize}")[25_000] |= 1
    file = tailrace.open(written(numbered(x=values), format, ["x"]))
    assert rows_where(file, "x = 0") == rows_where(file, "x = ?", -0.0) == [5, 9000]
    assert rows_where(file, "x = ?", NAN) == [17_000, 25_000]
    assert rows_where(file, "x IN ?", [NAN, 0.0, 1.0]) == [5, 9000, 17_000, 25_000]


def every_kind(rows=8300):
    """data/written holds this with a filter on every column but `row`: never change it."""
    number = np.arange(rows) * 7919 % 101 * 2 - 100 + (np.arange(rows) >= 8192)  # Even in one zone, odd in the next.
    texts = pa.array([f"ключ {n}" for n in number])
    return numbered(
        small=pa.array(number, pa.int8()),
        unsigned=pa.array((number + 155).astype(np.uint8)),
        real=pa.array(number / 4, pa.float32()),
        price=pa.array([decimal.Decimal(int(n)) / 100 for n in number], pa.decimal128(30, 2)),
        day=pa.array(number.astype(np.int32), pa.date32()),
        wait=pa.array(number, pa.duration("s")),
        text=texts,
        tag=texts.dictionary_encode(),
        uuid=pa.array([uuid.UUID(int=int(n) + 100).bytes for n in number], pa.binary(16)),
        trip=pa.StructArray.from_arrays([pa.array(number)], ["id"], mask=pa.array(np.arange(rows) % 5 == 0)),
    )


EVERY_KIND = ["small", "unsigned", "real", "price", "day", "wait", "text", "tag", "uuid", "trip.id"]


def check_every_kind(data):
    file, flat = tailrace.open(data), every_kind().flatten()
    for name in EVERY_KIND:
        values = flat[name].to_pylist()
        for wanted in (values[1], values[8192], values[8299]):
            assert rows_where(file, f"{name} = ?", wanted) == [row for row, v in enumerate(values) if v == wanted]


@pytest.mark.parametrize("format", FORMATS)
def test_every_kind_of_column(format):
    check_every_kind(written(every_kind(), format, EVERY_KIND))


def test_the_stored_form_is_still_read():
    check_every_kind(STORED.read_bytes())


def offset_of_text_filters(data):
    """They are all that a search reads for a value which zone maps allow, and which is absent."""

    class Recorder(CountingFile):
        def read(self, size=-1):
            offsets.append(self.tell())
            return super().read(size)

    offsets = []
    assert rows_where(tailrace.open(Recorder(data)), "text = 'ключ 5x'") == []
    return offsets[-1]


def test_damage_in_a_filter_fails_only_the_searches_that_probe_it():
    data = bytearray(STORED.read_bytes())
    data[offset_of_text_filters(data)] ^= 1
    file = tailrace.open(data)
    with pytest.raises(tailrace.Error, match=r'column "text": the Bloom filters in segment \d+: damage in'):
        file.scan(where="text = 'ключ 5'").count()
    assert pa.table(file)["text"].equals(every_kind()["text"])


@pytest.mark.parametrize("format", FORMATS)
def test_filters_save_reading_and_are_read_only_when_probed(format, log):
    def bytes_read(data, where, *params):
        source = CountingFile(data)
        file = tailrace.open(source)
        source.bytes_read = 0
        rows_where(file, where, *params)
        return source.bytes_read

    filtered, plain = written(log, format, ["request"]), written(log, format, [])
    assert 1.3 * ROWS < len(filtered) - len(plain) < 2.8 * ROWS
    key = log["request"][90_000].as_py()
    assert bytes_read(filtered, "request = ?", key) < bytes_read(plain, "request = ?", key) / 2
    assert bytes_read(filtered, "request = '2x'") < 20_000
    assert bytes_read(filtered, "request > ?", key) == pytest.approx(bytes_read(plain, "request > ?", key), abs=1000)


@pytest.mark.parametrize("format", FORMATS)
def test_the_bytes_depend_on_neither_batches_nor_threads(format, log):
    table = log[:20_000]
    assert written(table, format, ["id"], threads=1) == written(table.to_reader(777), format, ["id"], threads=3)


@pytest.mark.parametrize("format", FORMATS)
def test_tables_without_values(format):
    for keys in (pa.array([], pa.string()), pa.nulls(10, pa.string())):
        assert rows_where(tailrace.open(written(numbered(key=keys), format, ["key"])), "key = ''") == []


@pytest.mark.parametrize("format", FORMATS)
def test_a_column_that_cannot_have_a_filter_is_refused(format):
    table = pa.table({"key": [1], "flag": [True], "items": [[1]], "trip": [{"id": 1}]})
    for name, message in [
        ("kye", 'did you mean "key"'),
        ("flag", "is bool"),
        ("items", "is list"),
        ("trip", "is struct"),
    ]:
        with pytest.raises(tailrace.Error, match=f"bloom_filters: .*{message}"):
            written(table, format, [name])
    with pytest.raises(tailrace.Error, match="bloom_filters must be a list"):
        written(table, format, True)


def test_the_reference_ignores_the_filters(log, tmp_path):
    tailrace.write(log, tmp_path / "t.vortex", bloom_filters=["id", "request"])
    assert_same(read_with_reference(tmp_path / "t.vortex"), log)


def test_verify_finds_damage_in_the_filters_and_their_directory(tmp_path):
    data, path = STORED.read_bytes(), tmp_path / "t.vortex"

    def verify_with_damage_at(at):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        result = subprocess.run([*NATIVE, "verify", path], capture_output=True, text=True)
        assert result.returncode != 0
        return result.stdout + result.stderr

    assert 'column "text", rows 0 to 8299: the Bloom filters' in verify_with_damage_at(offset_of_text_filters(data))
    # The directory's first column: the path [1], and 8,192 rows to a filter.
    assert "the directory of Bloom filters" in verify_with_damage_at(data.rindex(b"\x0a\x01\x01\x10\x80\x40"))
    check_every_kind(path.read_bytes())


def test_duckdb_uses_our_filters_and_finds_every_row(log, tmp_path):
    path, db = str(tmp_path / "t.parquet"), duckdb.connect()
    tailrace.write(log, path, bloom_filters=["id", "request"], row_group_rows=10_000)
    assert pq.read_table(path).equals(log)
    for name in ("id", "request"):
        probe = "SELECT row_group_id FROM parquet_bloom_probe(?, ?, ?) WHERE NOT bloom_filter_excludes"
        assert db.execute(probe, [path, name, log[name][55_555].as_py()]).fetchall() == [(5,)]

    table = every_kind().append_column("at", pa.array(np.arange(8300) * 7 % 8300, pa.timestamp("ms")))
    zeros = np.resize([-1.0, 1.0], 8300)
    zeros[[5, 8200]] = [-0.0, -NAN]
    tailrace.write(table.append_column("x", [zeros]), path, bloom_filters=[*EVERY_KIND, "at", "x"], row_group_rows=8192)

    def search(name, value):
        return [row for (row,) in db.execute(f"SELECT row FROM '{path}' WHERE \"{name}\" = ?", [value]).fetchall()]

    for name in ("small", "unsigned", "real", "price", "day", "text", "tag", "uuid"):
        values = table[name].to_pylist()
        assert search(name, values[8299]) == [row for row, value in enumerate(values) if value == values[8299]]
    assert search("at", dt.datetime(1970, 1, 1, 0, 0, 0, 7000)) == [1]
    assert search("x", 0.0) == [5]
