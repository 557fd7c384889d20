"""How each library does a case. A function sets up, untimed, and returns the step that is timed.

A step takes the in-memory table, or None when the case starts from a file. It returns an Arrow
stream, which the runner drains on the clock, or writes the file `out`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from . import data
from .cases import CUBE_FORMATS, Case

Step = Callable[[pa.Table | None], Any]
ZSTD_LEVEL = 1  # The peers' defaults differ (1 or 3), so all get the same.


def tailrace(case: Case, threads: int, out: str) -> Step:
    import tailrace as tr

    path, options = case.path(), dict[str, Any]()
    strings = "offsets" if case.offsets else "views"
    query = dict[str, Any](columns=case.columns, where=case.sql(), rows=case.rows(), strings=strings, threads=threads)
    query = {name: value for name, value in query.items() if value is not None}
    if case.sink in ("table", "drop"):
        return lambda _: tr.open(path, memory_map=case.memory_map and case.sink == "table").scan(**query)
    if case.sink == "vortex":
        options.update(compact=case.compression == "compact")
    if case.sink == "parquet":
        options.update(compression=case.compression)
    if case.encoding:
        options.update(dictionary=False, column_encoding=case.encoding)
    return lambda t: tr.write(
        tr.open(path).scan(threads=threads) if t is None else t, out, format=case.sink, threads=threads, **options
    )


def vortex(case: Case, threads: int, out: str, lean: bool = False) -> Step:
    import vortex as vx

    vx.set_worker_threads(threads - 1)  # The calling thread works too.
    if case.sink == "vortex":
        options = vx.io.VortexWriteOptions
        return lambda t: (options.compact() if case.compression == "compact" else options.default()).write(t, out)
    path, rows, schema = case.path(), case.rows(), data.table(case.table, case.seed).schema

    def literal(name: str, value: Any) -> Any:
        return vx.array(pa.array([value], schema.field(name).type)).scalar_at(0)

    query = dict(expr=case.predicate(vx.expr.column, vx.expr.like, literal), schema=schema if case.offsets else None)
    query.update(indices=None if rows is None else vx.array(pa.array(rows)), concurrency=threads if lean else None)
    return lambda _: vx.open(path, memory_map=not lean, without_segment_cache=True).to_arrow(case.columns, **query)


def feed(case: Case, threads: int) -> Step:
    """The batches a peer's writer consumes: the table itself, or a scan by vortex-data."""
    return (lambda t: t) if case.source == "arrow" else vortex(Case("", case.table, (), seed=case.seed), threads, "")


def twin(case: Case) -> str:
    return str(data.file(case.table, "parquet", case.seed))


def pyarrow(case: Case, threads: int, out: str) -> Step:
    if case.sink == "table":
        path, rows, where, pool = twin(case), case.rows(), case.predicate(pc.field, pc.match_like), threads > 1

        def read(_: None) -> pa.Table:
            if where is not None:
                return pq.read_table(path, columns=case.columns, filters=where, memory_map=True, use_threads=pool)
            file = pq.ParquetFile(path, memory_map=True)
            if rows is None:
                return file.read(case.columns, use_threads=pool)
            groups, within = np.divmod(rows, file.metadata.row_group(0).num_rows)
            parts = (file.read_row_group(g, use_threads=pool).take(within[groups == g]) for g in np.unique(groups))
            return pa.concat_tables(parts)

        return read
    source, options = feed(case, threads), dict[str, Any](compression=case.compression)
    options.update(compression_level=ZSTD_LEVEL if case.compression == "zstd" else None)
    options.update(use_dictionary=not case.encoding, column_encoding=case.encoding.upper() or None)

    def write(t: pa.Table | None) -> None:
        stream = source(t)
        with pq.ParquetWriter(out, stream.schema, store_decimal_as_integer=True, **options) as writer:
            for part in stream if t is None else [t]:
                writer.write(part)

    return write


def arro3(case: Case, threads: int, out: str) -> Step:
    from arro3.io import write_ndjson, write_parquet

    source = feed(case, threads)
    if case.sink == "ndjson":
        return lambda t: write_ndjson(source(t), out, explicit_nulls=True)
    codec = case.codec().replace("zstd", f"zstd({ZSTD_LEVEL})")
    options = dict[str, Any](compression=codec, dictionary_enabled=not case.encoding, encoding=case.encoding or None)
    return lambda t: write_parquet(source(t), out, **options)


def polars(case: Case, threads: int, out: str) -> Step:
    import polars as pl
    from polars.io.plugins import register_io_source

    if case.sink == "table":
        path, rows = twin(case), case.rows()
        where = case.predicate(pl.col, lambda column, pattern: column.str.contains(pattern.strip("%"), literal=True))
        where = where if rows is None else pl.col("row").is_in(pl.Series(rows, dtype=pl.UInt32).implode())

        def read(_: None) -> pa.Table:
            frame = pl.scan_parquet(path, row_index_name=None if rows is None else "row")
            frame = (frame if where is None else frame.filter(where)).select(case.columns or pl.exclude("row"))
            return frame.collect().to_arrow(compat_level=pl.CompatLevel.newest())

        return read
    source, codec = feed(case, threads), case.codec()
    options: dict[str, Any] = dict(compression=codec, compression_level=ZSTD_LEVEL if codec == "zstd" else None)

    def write(t: pa.Table | None) -> None:
        if t is None:
            stream = source(t)
            frame = register_io_source(lambda *_: map(pl.DataFrame, stream), schema=pl.Schema(stream.schema))
        else:
            frame = pl.DataFrame(pl.from_arrow(t, rechunk=False)).lazy()
        frame.sink_ndjson(out) if case.sink == "ndjson" else frame.sink_parquet(out, **options)

    return write


def duckdb(case: Case, threads: int, out: str) -> Step:
    import duckdb as dd

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    db = dd.connect(config={"threads": threads, "enable_external_file_cache": False, **offline})
    db.execute("SET enable_progress_bar = false")
    if case.sink == "table":
        rows = case.rows()
        where = case.sql() if rows is None else f"file_row_number IN ({','.join(map(str, rows))})"
        query = f"SELECT {','.join(case.columns or '*')} FROM read_parquet('{twin(case)}') WHERE {where or 'true'}"
        query += "" if rows is None else " ORDER BY file_row_number"  # A long IN list is a join, which keeps no order.
        return lambda _: db.sql(query).to_arrow_table()
    source, options = feed(case, threads), "FORMAT json"
    if case.sink == "parquet":
        options = f"FORMAT parquet, WRITE_BLOOM_FILTER false, COMPRESSION {case.codec()}"
        options += f", COMPRESSION_LEVEL {ZSTD_LEVEL}" if case.codec() == "zstd" else ""
        options += ", DICTIONARY_SIZE_LIMIT 0, PARQUET_VERSION v2" if case.encoding else ""
    return lambda t: db.register("input", source(t)).execute(f"COPY input TO '{out}' ({options})")


def copy(case: Case, threads: int, out: str) -> Step:
    """The floor: the finished output, copied once."""
    return lambda t: pa.Table.from_batches(b.copy_to(pa.default_cpu_memory_manager()) for b in pa.table(t).to_batches())


@dataclass(frozen=True)
class Contender:
    module: str
    prepare: Callable[[Case, int, str], Step]
    peer: bool = True  # Whether it can be the fastest peer that ratios refer to.
    changes: dict[str, Any] = field(default_factory=dict)  # Fields of the case that differ for this contender.


CONTENDERS = {
    "tailrace": Contender("tailrace", tailrace, False),
    **{f"tailrace:{sink}": Contender("tailrace", tailrace, False, {"sink": sink}) for sink in CUBE_FORMATS},
    "vortex-data": Contender("vortex", vortex),
    "vortex-data:lean": Contender("vortex", partial(vortex, lean=True)),
    "pyarrow": Contender("pyarrow", pyarrow),
    "pyarrow:zstd-parquet": Contender("pyarrow", pyarrow, False, {"sink": "parquet", "compression": "zstd"}),
    "arro3": Contender("arro3", arro3),
    "polars": Contender("polars", polars),
    "duckdb": Contender("duckdb", duckdb),
    "copy": Contender("pyarrow", copy, False, {"source": "arrow"}),
}
