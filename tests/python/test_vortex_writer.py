"""What the Vortex writer makes, judged by reading it back with Tailrace and with two releases of the reference."""

import operator
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from random_tables import assert_same_table, random_table, strings
from shell import run
from support import assert_same, duck, orders

import tailrace
import vortex

SEEDS = range(int(os.environ.get("TAILRACE_TEST_SEEDS", "16")))
OLDEST_READER = Path(__file__).parents[2] / "build/oldest-reader/bin/python"
OPERATORS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">=": operator.ge}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.vortex"


def read(source, **options):
    return pa.table(tailrace.open(source).scan(**options))


def read_with_reference(path, **options):
    return vortex.open(str(path)).to_arrow(**options).read_all()


def round_trip(table, path, **options):
    tailrace.write(table, path, **options)
    assert_same_table(read(path), table)
    assert_same_table(read_with_reference(path), table)
    return path.read_bytes()


def stream(table, rows):
    return pa.RecordBatchReader.from_batches(table.schema, table.to_batches(rows))


def assert_filters_alike(path, table, name, row):
    """Compares a column with its own value in `row`. The readers differ on NaN and on the zeros, by design."""
    column, value = table[name], table[name][row]
    if not value.is_valid or pa.types.is_nested(column.type) or column.type == pa.float16():
        return
    if pa.types.is_floating(column.type) and (pc.any(pc.is_nan(column)).as_py() or value.as_py() == 0):
        return
    literal = vortex.array(pa.array([value])).scalar_at(0)
    for symbol, compare in OPERATORS.items():
        expected = table.select([name]).filter(compare(pc.field(name), value))
        found = read_with_reference(path, projection=[name], expr=compare(vortex.expr.column(name), literal))
        assert_same_table(found, expected)
        if getattr(column.type, "unit", None) != "ns":  # Python's datetime has no nanoseconds.
            assert_same_table(read(path, columns=[name], where=f"{name} {symbol} ?", params=[value.as_py()]), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_tables_read_back_and_filter_alike(seed, path):
    table = random_table(seed)
    round_trip(table, path, compact=seed % 3 == 0)
    for name in table.column_names:
        assert_filters_alike(path, table, name, seed * 7919 % table.num_rows)


def test_columns_may_change_their_nature_between_chunks_and_windows(path):
    parts = [random_table(seed, 1000, 40) for seed in range(5)]
    kinds = {"text": pa.string(), "whole": pa.int64(), "real": pa.float64()}
    columns = {}
    for name, kind in kinds.items():
        pieces = [column for part in parts for column in part.columns if column.type == kind][:6]
        columns[name] = pa.chunked_array([piece.chunk(0) for piece in pieces for _ in range(70)])
    rows = min(len(column) for column in columns.values())
    table = pa.table({name: column[:rows] for name, column in columns.items()})
    assert rows > 262_144
    for compact in (False, True):
        round_trip(table, path, compact=compact)


RNG = np.random.default_rng(0)
ROWS = 20_000
NOISE = RNG.integers(0, 1000, ROWS)
TEXT = [f"order {i} of {word}" for i, word in enumerate(strings(np.random.default_rng(3), ROWS))]

# Values, the encoding that suits them, and the most bits that a row may then take in the file.
SCHEMES = [
    ("vortex.constant", np.full(ROWS, 7), 0.6),
    ("vortex.sequence", np.arange(ROWS) * -3, 0.6),
    ("fastlanes.bitpacked", NOISE, 11),
    ("fastlanes.for", NOISE + 10**15, 11),
    ("fastlanes.for", np.where(NOISE < 2, 10**12, NOISE % 200 + 10**9), 9.5),
    ("vortex.zigzag", RNG.integers(-128, 128, ROWS) * np.where(NOISE < 3, 1000, 1), 9.5),
    ("vortex.runend", np.repeat(RNG.integers(0, 2**60, ROWS // 100), 100), 1.5),
    ("fastlanes.rle", (np.arange(ROWS) // 100 + NOISE % 20) * 10**7, 7.5),
    ("vortex.sparse", np.where(NOISE < 10, RNG.random(ROWS), 0.5), 1.6),
    ("vortex.sparse", pa.array(TEXT, mask=NOISE > 5), 4),
    ("vortex.sparse", NOISE < 3, 0.7),
    ("vortex.dict", NOISE % 16 * 123, 5),
    ("vortex.dict", RNG.random(16)[NOISE % 16], 5),
    ("vortex.dict", pa.array(TEXT).take(NOISE % 16), 6),
    ("vortex.alp", NOISE / 100, 11.5),
    ("vortex.alprd", RNG.random(ROWS), 58),
    ("vortex.decimal_byte_parts", pa.array(NOISE).cast(pa.decimal128(38, 0)), 11),
    ("vortex.datetimeparts", pa.array(RNG.integers(0, 10**8, ROWS) * 10**9, pa.timestamp("ns")), 30),
    ("vortex.fsst", TEXT[:100], 400),
    ("vortex.onpair", TEXT, 140),
]


@pytest.mark.parametrize("encoding, values, bits", SCHEMES, ids=[f"{i}-{row[0]}" for i, row in enumerate(SCHEMES)])
def test_values_get_the_encoding_that_suits_them(encoding, values, bits, path):
    data = round_trip(pa.table({"x": values}), path)
    assert encoding.encode() in data
    assert 8 * len(data) / len(values) <= bits


@pytest.mark.parametrize("bulk, outlier", [(10**4, -9999), (120, -128), (-128, 127)])
def test_the_reference_orders_outliers_rightly(bulk, outlier, path):
    """It would not if a frame of reference lay above them, or so far below that they wrapped around."""
    values = np.where(NOISE < 2, outlier, bulk + NOISE % 8)
    table = pa.table({"x": values.astype(np.int8 if bulk < 128 else np.int64)})
    round_trip(table, path)
    for row in (0, int(NOISE.argmin())):
        assert_filters_alike(path, table, "x", row)


def test_compact_adds_pco_and_zstd(path):
    table = pa.table(
        {"walk": RNG.integers(-3, 4, ROWS).cumsum(), "url": [f"https://a.example/{i}" for i in range(ROWS)]}
    )
    default, compact = round_trip(table, path), round_trip(table, path, compact=True)
    assert [(name in default, name in compact) for name in (b"vortex.pco", b"vortex.zstd")] == [(False, True)] * 2
    assert len(compact) < len(default) / 2


def test_windows_share_a_dictionary(path):
    entries = pa.array([RNG.bytes(40).hex() for _ in range(4000)])
    data = round_trip(pa.table({"key": entries.take(RNG.integers(0, 4000, 600_000))}), path)
    assert len(data) < 600_000 * 12 / 8 + 1.1 * entries.nbytes


@pytest.mark.parametrize("tail", ["a", "é", "\x7f", "¿", "\U0010ffff"])
def test_long_strings_are_bounded_so_that_no_reader_skips_them(tail, path):
    table = pa.table({"x": ["A"] * 9000 + [tail * 70, "z" + tail * 70] + ["B"] * 9000})
    round_trip(table, path)
    for row in (9000, 9001):
        assert_filters_alike(path, table, "x", row)


def test_zone_maps_spare_a_filter_most_of_the_file(path):
    tailrace.write(pa.table({"trip": pa.StructArray.from_arrays([np.arange(500_000)], ["id"])}), path)
    assert len(tailrace.open(path).scan(where="trip.id = 400000").splits()) == 1


@pytest.mark.parametrize("compact", [False, True])
def test_bytes_depend_on_the_values_alone(compact, path):
    table = pa.concat_tables([random_table(1, 4000, 24)] * 20)
    expected = tailrace.dumps(table, "vortex", compact=compact)
    # Reading it back changes the encodings that the writer meets, and what the null rows hold.
    for data, threads in [(stream(table.combine_chunks(), 777), 3), (tailrace.open(expected), 2), (read(expected), 1)]:
        tailrace.write(data, path, compact=compact, threads=threads)
        same = path.read_bytes() == expected
        assert same

    program = f"import sys, tailrace; tailrace.write(tailrace.open(sys.argv[1]), sys.argv[1], compact={compact})"
    for level in ("avx2", "baseline"):
        environment = os.environ | {"TAILRACE_SIMD": level}
        subprocess.run([sys.executable, "-c", program, path], env=environment, check=True)
        same = path.read_bytes() == expected
        assert same, level


def test_a_tight_memory_limit_gives_windows_that_straddle_zones(path):
    table = random_table(2, 20_000, 8)
    round_trip(table, path, memory_limit=1 << 20)
    for name in table.column_names:
        assert_filters_alike(path, table, name, 8192)


@pytest.mark.parametrize(
    "edition, absent",
    [
        ("core2025.05.0", ["vortex.sequence", "vortex.pco", "vortex.zstd"]),
        ("core2025.06.0", ["fastlanes.rle"]),
        ("core2025.10.0", ["vortex.zoned", "vortex.onpair"]),
        ("core2026.08.0", ["vortex.onpair"]),
    ],
)
def test_an_edition_leaves_out_what_came_after_it(edition, absent, path):
    table = pa.table({str(i): values for i, (_, values, _) in enumerate(SCHEMES) if len(values) == ROWS})
    for compact in (False, True):
        data = round_trip(table, path, edition=edition, compact=compact)
        assert [name for name in absent if name.encode() in data] == []


@pytest.mark.skipif(not OLDEST_READER.exists(), reason="`make test` installs release 0.64 of vortex-data")
def test_release_0_64_reads_its_edition(tmp_path):
    tables = [random_table(seed) for seed in SEEDS]
    tables.append(pa.table({str(i): values for i, (_, values, _) in enumerate(SCHEMES) if len(values) == ROWS}))
    for index, table in enumerate(tables):
        tailrace.write(table, tmp_path / f"{index}.vortex", edition="core2025.10.0", compact=index % 3 == 1)
    program = """if True:
        import pathlib, sys, pyarrow as pa, vortex
        for path in pathlib.Path(sys.argv[1]).glob("*.vortex"):
            table = vortex.open(str(path)).to_arrow().read_all()
            with pa.ipc.new_stream(path.with_suffix(".arrows"), table.schema) as writer:
                writer.write(table)
    """
    subprocess.run([OLDEST_READER, "-I", "-c", program, tmp_path], check=True)
    for index, table in enumerate(tables):
        assert_same_table(pa.ipc.open_stream(tmp_path / f"{index}.arrows").read_all(), table)


UNION = pa.UnionArray.from_sparse(pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])])


@pytest.mark.parametrize(
    "table, options, message",
    [
        (pa.table({"gap": pa.array([(1, 2, 3)], pa.month_day_nano_interval())}), {}, 'column "gap".*no type'),
        (pa.table({"either": UNION}), {}, 'column "either".*union'),
        (pa.table([[1], [2]], ["twin", "twin"]), {}, 'column "twin".*one name'),
        (pa.table({"pair": pa.array([[1, 2]], pa.list_(pa.int8(), 2))}), {"edition": "core2025.06.0"}, "core2025.10.0"),
        (pa.table({"n": [1]}), {"edition": "2025"}, 'edition "2025".*core2025.05.0'),
    ],
)
def test_what_cannot_be_written_is_refused_before_a_file_appears(table, options, message, path):
    with pytest.raises(tailrace.Error, match=message):
        tailrace.write(table, path, **options)
    assert list(path.parent.iterdir()) == []


def test_one_row_batches_are_merged(tmp_path):
    table = orders(1500)
    tailrace.write(table, tmp_path / "whole.vortex")
    tailrace.write(stream(table, 1), tmp_path / "dripped.vortex")
    assert_same(read_with_reference(tmp_path / "dripped.vortex"), table)
    assert (tmp_path / "dripped.vortex").stat().st_size < 1.25 * (tmp_path / "whole.vortex").stat().st_size


def test_null_and_empty_lists_of_structs_from_duckdb_round_trip(path):
    query = """
        SELECT {'total': i / 4, 'parts': CASE i % 3 WHEN 0 THEN NULL WHEN 1 THEN []
                ELSE [{'label': 'part ' || i, 'share': i / 8}, NULL] END} AS bill
        FROM range(50) numbers(i)
    """
    with duck() as connection:
        tailrace.write(connection.sql(query), path)
        expected = connection.sql(query).to_arrow_table()
    assert_same(read(path), expected)
    assert_same(read_with_reference(path), expected)


def test_long_nested_lists_take_about_as_much_room_as_in_parquet(path, tmp_path):
    rng = np.random.default_rng(9)
    offsets = np.concatenate([[0], np.cumsum(rng.integers(2000, 6000, 600))])
    tokens = pa.ListArray.from_arrays(offsets, rng.integers(0, 50_000, offsets[-1]))
    table = pa.table({"doc": pa.StructArray.from_arrays([pa.StructArray.from_arrays([tokens], ["tokens"])], ["body"])})
    pq.write_table(table, tmp_path / "table.parquet", compression="snappy")
    round_trip(table, path)
    assert tailrace.open(path).num_rows == table.num_rows
    assert path.stat().st_size < 1.25 * (tmp_path / "table.parquet").stat().st_size


def test_a_file_names_only_the_encodings_it_uses(path):
    tailrace.write(pa.table({"n": np.arange(5000) % 77}), path)
    unrelated = [b"vortex.fsst", b"vortex.alp", b"vortex.onpair", b"vortex.datetimeparts", b"vortex.listview"]
    assert [name for name in unrelated if name in path.read_bytes()] == []


def test_a_failed_write_leaves_the_old_file_alone(path):
    table = orders(100)

    def interrupted():
        yield from table.to_batches(10)
        raise OSError("the source went away")

    tailrace.write(table, path)
    before = path.read_bytes()
    with pytest.raises(tailrace.Error, match="the source went away"):
        tailrace.write(pa.RecordBatchReader.from_batches(table.schema, interrupted()), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def test_a_data_frame_is_written_as_it_is(frame_type, path):
    columns = {"n": [3, 1, 2], "name": ["c", None, "b"]}
    tailrace.write(frame_type(columns), path)
    assert read_with_reference(path).to_pydict() == columns


def test_a_tiny_memory_limit_does_not_swell_the_file():
    table = pa.table({f"c{i}": np.arange(20_000) * (i + 1) % 977 for i in range(10)})
    assert len(tailrace.dumps(table, "vortex", memory_limit=256)) < 1.5 * len(tailrace.dumps(table, "vortex"))


def test_decimals_with_few_values_share_one_dictionary(path):
    units = pa.array(np.random.default_rng(0).integers(1, 51, 150_000, np.int32))
    table = pa.table({"quantity": units.cast(pa.decimal128(15, 2))})
    content = round_trip(table, path)
    assert len(content) < table.num_rows * 6.3 / 8
    assert b"values: flat, 50 rows" in run("inspect", path).stdout
