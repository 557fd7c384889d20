"""Writes the Vortex, Parquet and Arrow IPC files in seeds/, which are kept in the repository."""

import datetime as dt
import random
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import tailrace

SEEDS = Path(__file__).parent / "seeds"
WORDS = ["north", "river", "ember", "quarry", "cedar", "größer", "upland", "inlet"]


def flat_table(rows: int) -> pa.Table:
    """Columns of many types and distributions, so that the writer picks many encodings."""
    rng = random.Random(1)
    numbers = range(rows)
    start = dt.datetime(1999, 12, 1)
    return pa.table(
        {
            "id": numbers,
            "small": pa.array([rng.randrange(-4, 4) if i % 97 else 30_000 for i in numbers], pa.int16()),
            "runs": pa.array([i // 70 * 1001 for i in numbers], pa.uint32()),
            "rare": [i if i % 50 == 0 else None for i in numbers],
            "flag": [None if i % 11 == 0 else i % 3 == 0 for i in numbers],
            "fare": [rng.randrange(5000) / 100 if i % 60 else float("nan") for i in numbers],
            "ratio": pa.array([rng.random() for _ in numbers], pa.float32()),
            "price": pa.array([Decimal(rng.randrange(900)) / 100 for _ in numbers], pa.decimal128(12, 2)),
            "at": [start + dt.timedelta(minutes=rng.randrange(90_000)) for _ in numbers],
            "day": [start.date() + dt.timedelta(i // 20) for i in numbers],
            "city": [rng.choice([*WORDS, None]) for _ in numbers],
            "note": [" ".join(rng.choices(WORDS, k=4)) for _ in numbers],
            "same": ["one value"] * rows,
        }
    )


def nested_table(rows: int) -> pa.Table:
    numbers = range(rows)
    return pa.table(
        {
            "tags": [WORDS[: i % 4] if i % 7 else None for i in numbers],
            "trip": [{"stops": [[i], []], "to": {"name": WORDS[i % 8]}} if i % 5 else None for i in numbers],
            "pairs": pa.array([[(WORDS[i % 8], i)] for i in numbers], pa.map_(pa.string(), pa.int8())),
            "point": pa.array([[i, -i] for i in numbers], pa.list_(pa.float64(), 2)),
            "key": pa.array([bytes([i]) * 3 for i in numbers], pa.binary(3)),
            "huge": pa.array([Decimal(10**60 * i) for i in numbers], pa.decimal256(70, 0)),
            "label": pa.array([WORDS[i % 3] for i in numbers]).dictionary_encode(),
            "nothing": pa.nulls(rows),
        }
    )


def arrow_layouts() -> pa.Table:
    """What only Arrow has. The second batch adds to the dictionary."""
    batches = [
        pa.record_batch(
            {
                "views": pa.array(["short", "longer than twelve bytes", None], pa.string_view()),
                "ranges": pa.ListViewArray.from_arrays([1, 0, 1], [2, 3, 0], [1, 2, 3]),
                "runs": pc.run_end_encode(pa.array(["a", "a", None])),
                "label": pa.DictionaryArray.from_arrays(pa.array([0, None, size - 1], pa.int8()), WORDS[:size]),
                "gap": pa.array([(1, 2, 3)] * 3, pa.month_day_nano_interval()),
            }
        )
        for size in (2, 4)
    ]
    return pa.Table.from_batches(batches)


def write_with_pyarrow(table: pa.Table, name: str, *, file: bool = False, **options: object) -> None:
    new = pa.ipc.new_file if file else pa.ipc.new_stream
    with new(SEEDS / name, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)


def write_parquet_seeds() -> None:
    """Most are not compressed, so that a change reaches the encodings."""

    def write(table: pa.Table, name: str, **options: object) -> None:
        pq.write_table(table, SEEDS / f"{name}.parquet", **({"compression": "none", "store_schema": False} | options))

    flat, nested = flat_table(80), nested_table(30)
    write(flat, "dictionaries", max_rows_per_page=40, write_page_index=True, bloom_filter_options={"city": {"ndv": 8}})
    write(flat, "plain", use_dictionary=False, row_group_size=50, use_deprecated_int96_timestamps=True)
    encodings = dict.fromkeys(["id", "small", "rare"], "DELTA_BINARY_PACKED") | {"flag": "RLE"}
    encodings |= dict.fromkeys(["fare", "ratio", "day"], "BYTE_STREAM_SPLIT")
    encodings |= {"city": "DELTA_LENGTH_BYTE_ARRAY", "note": "DELTA_BYTE_ARRAY", "price": "DELTA_BYTE_ARRAY"}
    write(flat, "deltas", use_dictionary=False, column_encoding=encodings, data_page_version="2.0")
    codecs = {"id": "snappy", "note": "gzip", "city": "brotli", "at": "lz4", "fare": "zstd"}
    write(flat.select(list(codecs)), "codecs", compression=codecs, write_page_checksum=True)
    write(nested, "nested", store_schema=True, max_rows_per_page=8)
    # A chunk is found by its offset index only if it is large.
    lists = pa.table({"n": [[i, None, -i] for i in range(4500)]})
    write(lists, "indexed", use_dictionary=False, max_rows_per_page=500, write_page_index=True)
    with duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}) as db:
        rows = "SELECT {'a': i, 'b': [i::VARCHAR]}::VARIANT AS v, INTERVAL (i % 3) DAY AS gap FROM range(20) t(i)"
        db.execute(f"COPY ({rows}) TO '{SEEDS}/variant.parquet' (COMPRESSION uncompressed)")
        rows = (
            "SELECT CASE WHEN i % 3 > 0 THEN [[i, i], NULL]::INT[2][2] END AS pairs, i::TEXT AS n FROM range(20) t(i)"
        )
        db.execute(f"COPY ({rows}) TO '{SEEDS}/arrays.parquet' (COMPRESSION uncompressed, PARQUET_VERSION V2)")
    index = '{"index_columns":[{"kind":"range","name":"row","start":5,"stop":165,"step":2}],"columns":[]}'
    write(flat.select(["id"]).replace_schema_metadata({"pandas": index}), "range-index", store_schema=True)


def main() -> None:
    write_parquet_seeds()
    tailrace.write(flat_table(1100), SEEDS / "table.vortex")
    tailrace.write(flat_table(600), SEEDS / "compact.vortex", compact=True)
    tailrace.write(flat_table(100), SEEDS / "old-edition.vortex", edition="core2025.05.0")
    tailrace.write(nested_table(60), SEEDS / "nested.vortex")
    tailrace.write(pa.table({"n": [i // 3000 for i in range(19_000)]}), SEEDS / "zones.vortex")
    tailrace.write(flat_table(9), SEEDS / "table.arrow")
    tailrace.write(nested_table(9), SEEDS / "nested.arrow", format="arrows")
    write_with_pyarrow(arrow_layouts(), "deltas.arrow", emit_dictionary_deltas=True, use_legacy_format=True)
    write_with_pyarrow(arrow_layouts(), "lz4.arrow", compression="lz4")
    write_with_pyarrow(arrow_layouts(), "zstd.arrow", file=True, compression="zstd", emit_dictionary_deltas=True)


if __name__ == "__main__":
    main()
