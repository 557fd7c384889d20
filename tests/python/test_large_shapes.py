"""Large but valid shapes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from parquet_pages import data_pages
from support import (
    GIB,
    MIB,
    assert_same,
    assert_windows,
    batches,
    noise,
    peak_growth,
    read_json,
    read_with_reference,
    round_trip,
    scan,
    sentences,
    stream,
    windows,
    write_vortex,
)

import tailrace
import vortex

every_format = pytest.mark.parametrize("suffix", [".vortex", ".parquet", ".ndjson"])
both_writers = pytest.mark.parametrize("writer", ["reference", "tailrace"])


@pytest.fixture(autouse=True)
def remove_large_files(tmp_path):
    yield
    for file in tmp_path.iterdir():
        file.unlink()


def assert_file_holds(path, table):
    if path.suffix == ".vortex":
        assert_same(scan(path), table)
        assert_same(read_with_reference(path), table)
    elif path.suffix == ".parquet":
        assert_same(pq.read_table(path), table)
    else:
        same = read_json(path) == table.to_pylist()
        assert same, "the rows differ"


def wide_table():
    kinds = [lambda i: [i, None, -i], lambda i: [f"cell {i}", "", None]]
    return pa.table({f"sensor_{i:05}": kinds[i % 2](i) for i in range(14_000)})


@every_format
def test_14000_columns_are_written(suffix, tmp_path):
    table = wide_table()
    tailrace.write(table, tmp_path / f"wide{suffix}")
    assert_file_holds(tmp_path / f"wide{suffix}", table)


def test_14000_columns_from_the_reference_are_read(tmp_path):
    table, columns = wide_table(), ["sensor_13999", "sensor_00000"]
    path = round_trip("reference", table, tmp_path)
    assert_same(scan(path, columns=columns, where="sensor_07000 < 0"), table.select(columns)[2:])


@every_format
def test_one_value_of_100_mb(suffix, tmp_path):
    table = pa.table({"text": ["before", noise(100_000, 1).decode() * 1000, None, "after"]})
    tailrace.write(table, tmp_path / f"long{suffix}")
    assert_file_holds(tmp_path / f"long{suffix}", table)


@every_format
def test_100000_one_row_batches_make_an_ordinary_file(suffix, tmp_path):
    table = pa.table({"n": np.arange(100_000), "text": sentences(100_000, 2, words=2)})
    whole, dripped = tmp_path / f"whole{suffix}", tmp_path / f"dripped{suffix}"
    tailrace.write(table, whole)
    (batch,) = table.to_batches()
    tailrace.write(stream(table.schema, (batch.slice(i, 1) for i in range(100_000))), dripped)
    assert_file_holds(dripped, table)
    assert dripped.stat().st_size < 1.25 * whole.stat().st_size


@every_format
def test_30_levels_of_nesting(suffix, tmp_path):
    value = 7
    for _ in range(15):
        value = {"inner": [value, None]}
    table = pa.table({"deep": [value, None, {"inner": []}, {"inner": None}]})
    tailrace.write(table, tmp_path / f"deep{suffix}")
    assert_file_holds(tmp_path / f"deep{suffix}", table)


@both_writers
@pytest.mark.parametrize("operator", ["IN", "NOT IN"])
def test_an_in_list_of_50000_values(writer, operator, tmp_path):
    rng = np.random.default_rng(3)
    table = pa.table({"n": pa.array(rng.integers(0, 200_000, 60_000), mask=rng.random(60_000) < 0.1)})
    wanted = rng.choice(200_000, 50_000, replace=False)
    path = write_vortex(writer, table, tmp_path / "table.vortex")
    listed = pc.is_in(table["n"], pa.array(wanted))
    expected = table.filter(listed if operator == "IN" else pc.invert(listed)).drop_null()
    assert_same(scan(path, where=f"n {operator} ({', '.join(map(str, wanted))})"), expected)


def lists_of_nulls(rows):
    return pa.table(
        {"gaps": pa.ListArray.from_arrays(np.arange(rows + 1) * 110_000, pa.nulls(rows * 110_000, pa.int8()))}
    )


@every_format
def test_lists_of_110000_nulls(suffix, tmp_path):
    table = lists_of_nulls(12)
    tailrace.write(table, tmp_path / f"gaps{suffix}")
    assert_file_holds(tmp_path / f"gaps{suffix}", table)


@pytest.mark.big
def test_parquet_pages_are_cut_before_their_value_count_overflows(tmp_path):
    (batch,), path = lists_of_nulls(100).to_batches(), tmp_path / "gaps.parquet"
    tailrace.write(stream(batch.schema, [batch] * 200), path)
    counts = [page.values for page in data_pages(path)]
    assert all(0 < count < 2**31 for count in counts)
    assert sum(counts) == 20_000 * 110_000
    rows = 0
    for part in pq.ParquetFile(path).iter_batches(100):
        assert pc.list_value_length(part["gaps"]).to_pylist() == [110_000] * len(part)
        assert part["gaps"].flatten().null_count == 110_000 * len(part)
        rows += len(part)
    assert rows == 20_000


@both_writers
def test_a_wide_struct_with_uneven_fields_scans_within_the_memory_limit(writer, tmp_path):
    """Fields of different widths end their chunks at different rows. The whole is about 400 MB when decoded."""
    rng = np.random.default_rng(4)
    pool = pa.array(sentences(4000, 4, words=20))
    fields = [pc.utf8_slice_codeunits(pool, 0, 8 + 2 * i).take(rng.integers(0, 4000, 10_000)) for i in range(40)]
    batch = pa.record_batch({"record": pa.StructArray.from_arrays(fields, [f"f{i}" for i in range(40)])})
    path = write_vortex(writer, stream(batch.schema, [batch] * 20), tmp_path / "table.vortex")
    code = """
        scan = tailrace.open(sys.argv[1]).scan(strings="offsets", threads=2, memory_limit=96 << 20)
        parts = (field for batch in pa.RecordBatchReader.from_stream(scan) for field in batch["record"].flatten())
        print(sum(pc.sum(pc.binary_length(part)).as_py() or 0 for part in parts))
    """
    growth, (text_bytes,) = peak_growth(code, path)
    assert int(text_bytes) == 20 * sum(pc.sum(pc.binary_length(field)).as_py() for field in fields)
    assert growth < 96 * MIB + path.stat().st_size + 64 * MIB


@pytest.mark.big
def test_a_string_column_over_2_gib_in_total_is_read_with_32_bit_offsets(tmp_path):
    pool, path = " ".join(sentences(200_000, 5)).encode(), tmp_path / "text.vortex"
    starts = np.random.default_rng(5).integers(0, len(pool) - 8000, 280_000).tolist()
    assert len(starts) * 8000 > 2 * GIB
    parts = (windows(pool, starts[i : i + 4000], 8000, pa.string_view()) for i in range(0, len(starts), 4000))
    tailrace.write(stream(pa.schema({"text": pa.string_view()}), (pa.record_batch({"text": p}) for p in parts)), path)
    reader = batches(path, strings="offsets", memory_limit=GIB)
    assert reader.schema.field("text").type == pa.string()
    assert_windows(reader, pool, starts, 8000)


@pytest.mark.big
def test_one_batch_of_text_that_stays_over_2_gib_when_compressed(tmp_path):
    pool, path = noise(256 * MIB, 6), tmp_path / "text.vortex"
    starts = np.random.default_rng(6).integers(0, len(pool) - 340_000, 8000).tolist()
    tailrace.write(pa.table({"text": windows(pool, starts, 340_000, pa.string_view())}), path)
    assert_windows(batches(path, strings="offsets", memory_limit=2 * GIB), pool, starts, 340_000)


@pytest.mark.big
def test_one_compact_batch_that_expands_past_2_gib(tmp_path):
    pool, path = " ".join(sentences(100, 7)).encode() * 100, tmp_path / "text.vortex"
    starts = list(range(7500))
    tailrace.write(pa.table({"text": windows(pool, starts, 300_000, pa.string_view())}), path, compact=True)
    assert path.stat().st_size < 256 * MIB
    assert_windows(batches(path, strings="views"), pool, starts, 300_000)
    assert_windows(vortex.open(str(path)).to_arrow(concurrency=1), pool, starts, 300_000)


@pytest.mark.big
def test_one_batch_of_blobs_over_2_gib_gets_small_parquet_pages(tmp_path):
    pool, path = noise(16 * MIB, 8), tmp_path / "blobs.parquet"
    starts = list(range(0, 700 * 9973, 9973))
    table = pa.table({"blob": windows(pool, starts, 3 * MIB, pa.binary_view())})
    tailrace.write(table, path, compression="none", dictionary=False)
    assert all(0 < page.uncompressed_bytes <= 64 * MIB for page in data_pages(path))
    assert_windows(pq.ParquetFile(path, buffer_size=MIB, pre_buffer=False).iter_batches(20), pool, starts, 3 * MIB)
