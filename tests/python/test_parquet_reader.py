"""Seeded random tables that other programs write as Parquet, read whole, by rows and under filters."""

import io

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from random_tables import assert_same_table, choose, random_table
from support import duck

import tailrace

T = pa.types


def encoding_for(rng, column):
    return choose(
        rng,
        {
            "BOOLEAN": ["PLAIN", "RLE"],
            "INT32": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
            "INT64": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
            "BYTE_ARRAY": ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
            "FIXED_LEN_BYTE_ARRAY": ["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
        }.get(column.physical_type, ["PLAIN", "BYTE_STREAM_SPLIT"]),
    )


def write_with_pyarrow(rng, table, path):
    options = {
        "compression": choose(rng, ["none", "snappy", "snappy", "gzip", "zstd", "lz4", "brotli"]),
        "data_page_version": choose(rng, ["1.0", "2.0"]),
        "data_page_size": choose(rng, [200, 5000, 1 << 20]),
        "write_batch_size": choose(rng, [37, 1024]),
        "dictionary_pagesize_limit": choose(rng, [500, 1 << 20]),
        "row_group_size": choose(rng, [1000, 1 << 20]),
        "write_page_index": rng.random() < 0.5,
        "write_page_checksum": rng.random() < 0.5,
        "store_decimal_as_integer": rng.random() < 0.5,
        "store_schema": rng.random() < 0.7,
    }
    if options["compression"] == "brotli":
        options["compression_level"] = 1
    if rng.random() < 0.5:
        pq.write_table(table[:0], path, **options)
        encodings = {column.path: encoding_for(rng, column) for column in pq.ParquetFile(path).schema}
        options |= {"use_dictionary": False, "column_encoding": encodings}
    pq.write_table(table, path, **options)


def write_with_duckdb(rng, table, path):
    options = [
        f"COMPRESSION {choose(rng, ['uncompressed', 'snappy', 'zstd', 'gzip', 'lz4_raw'])}",
        f"PARQUET_VERSION {choose(rng, ['V1', 'V2'])}",
        f"ROW_GROUP_SIZE {choose(rng, [2048, 122_880])}",
        f"DICTIONARY_SIZE_LIMIT {choose(rng, [20, 100_000])}",
    ]
    db = duck()
    db.register("source", table.select([field.name for field in table.schema if is_usual(field.type)]))
    db.execute(f"COPY source TO '{path}' (FORMAT parquet, {', '.join(options)})")


def write_with_polars(rng, table, path):
    names = [field.name for field in table.schema if is_usual(field.type) and not has_inner_map(field.type)]
    pl.from_arrow(table.select(names)).write_parquet(
        path,
        compression=choose(rng, ["uncompressed", "snappy", "zstd", "lz4"]),
        row_group_size=choose(rng, [1000, None]),
        data_page_size=choose(rng, [500, None]),
    )


def write_with_tailrace(rng, table, path):
    options = {"page_bytes": choose(rng, [500, 1 << 20]), "row_group_rows": choose(rng, [1000, 1 << 20])}
    if rng.random() < 0.5:
        options["column_encoding"] = choose(rng, ["delta_binary_packed", "delta_byte_array", "byte_stream_split"])
    tailrace.write(table, path, compression=choose(rng, ["none", "snappy", "zstd"]), **options)


WRITERS = [write_with_pyarrow, write_with_duckdb, write_with_polars, write_with_tailrace]


def is_usual(kind):
    """Whether DuckDB and Polars have the type."""
    rare = T.is_float16(kind) or T.is_decimal256(kind) or T.is_null(kind)
    return not rare and all(is_usual(kind.field(i).type) for i in range(kind.num_fields))


def has_inner_map(kind):
    """Polars cannot write a map that lies under a null."""
    children = [kind.field(i).type for i in range(kind.num_fields)]
    return any(T.is_map(child) or has_inner_map(child) for child in children)


def with_plain_strings(kind):
    """We give strings the layout that `strings` asks for, and Polars declares large ones."""
    fields = [kind.field(i).with_type(with_plain_strings(kind.field(i).type)) for i in range(kind.num_fields)]
    if T.is_struct(kind):
        return pa.struct(fields)
    if T.is_map(kind):
        return pa.map_(*fields[0].type)
    if T.is_fixed_size_list(kind):
        return pa.list_(fields[0], kind.list_size)
    if fields:
        return (pa.large_list if T.is_large_list(kind) else pa.list_)(fields[0])
    return {pa.large_string(): pa.string(), pa.large_binary(): pa.binary()}.get(kind, kind)


def read_with_others(path):
    try:
        table = pq.ParquetFile(path).read()
    except OSError as error:
        if "InitBlock EOF" not in str(error):  # pyarrow fails on DuckDB's pages of deltas that have only nulls.
            raise
        table = duck().sql(f"FROM '{path}'").to_arrow_table().cast(pq.read_schema(path))
    plain = pa.schema([field.with_type(with_plain_strings(field.type)) for field in table.schema])
    return table if plain == table.schema else table.cast(plain)


def filters_on(rng, table):
    """Each as our text with its parameters, and the rows that it keeps."""
    for name, column in zip(table.column_names, table.columns):
        yield f"{name} IS NULL", [], column.is_null()
        if T.is_nested(column.type) or T.is_float16(column.type) or column.null_count == len(column):
            continue
        value = choose(rng, column.drop_null())
        if T.is_floating(column.type):
            if not np.isfinite(value.as_py()):
                continue
            yield f"{name} < ?", [value.as_py()], pc.less(column, value)
        elif T.is_timestamp(column.type) and column.type.unit == "ns":
            continue  # Python's times have no such digits.
        else:
            yield f"{name} >= ?", [value.as_py()], pc.greater_equal(column, value)
            yield f"{name} <> ?", [value.as_py()], pc.not_equal(column, value)
        yield f"{name} = ?", [value.as_py()], pc.equal(column, value)


def read(file, **options):
    table = pa.table(file.scan(**options))
    table.validate(full=True)
    return table


@pytest.mark.parametrize("write", WRITERS, ids=lambda write: write.__name__.removeprefix("write_with_"))
@pytest.mark.parametrize("seed", range(12))
def test_random_tables_read_as_in_pyarrow(seed, write, tmp_path):
    rng = np.random.default_rng([seed, WRITERS.index(write)])
    table = random_table(rng.integers(1 << 32), rows=choose(rng, [1, 70, 3000, 9000]))
    write(rng, table.append_column("id", pa.arange(0, len(table))), path := tmp_path / "t.parquet")
    expected = read_with_others(path)
    file = tailrace.open(choose(rng, [path, path.read_bytes(), io.BytesIO(path.read_bytes())]))

    assert pa.schema(file) == expected.schema
    assert_same_table(read(file), expected)
    assert_same_table(read(file, strings="views", threads=2, memory_limit="1MiB"), expected)
    for share in (0.002, 0.5):
        rows = np.flatnonzero(rng.random(len(table)) < share)
        assert_same_table(read(file, rows=rows.tolist()), expected.take(rows))
    for where, params, keep in filters_on(rng, expected):
        found = read(file, columns=["id"], where=where, params=params)["id"]
        assert found == expected["id"].filter(keep), f"{where} {params}"
