"""Compares an output with the true table, row by row and in order."""

import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.json as pjson
import pyarrow.parquet as pq

from . import data
from .cases import Case


class Wrong(Exception):
    """The output is not what the case asked for."""


def plain(kind: pa.DataType) -> bool:
    """False for types that leave decoding to the consumer."""
    lazy = pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind)
    return not lazy and all(plain(kind.field(i).type) for i in range(kind.num_fields))


def check_batches(case: Case, batches: Iterable[pa.RecordBatch]) -> None:
    truth, at = data.table(case.table, case.seed), 0
    if case.where:
        truth = ds.dataset(truth).to_table(case.columns, case.predicate(pc.field, pc.match_like))
    if (rows := case.rows()) is not None:
        truth = truth.filter(pc.is_in(pa.arange(0, truth.num_rows), pa.array(rows, pa.int64())))
    truth = truth.select(case.columns or truth.column_names)
    for batch in batches:
        if batch.schema.names != truth.column_names:
            raise Wrong(f"columns are {batch.schema.names}")
        for got, field in zip(batch.columns, truth.schema):
            if not plain(got.type) or (case.offsets and got.type != field.type):
                raise Wrong(f"{field.name} has type {got.type}")
            if not pa.chunked_array([got.cast(field.type)]).equals(truth[field.name].slice(at, len(got))):
                raise Wrong(f"{field.name} differs within rows {at} to {at + len(got)}")
        at += batch.num_rows
    if at != truth.num_rows:
        raise Wrong(f"{at} rows, not {truth.num_rows}")


def read_json(case: Case, path: str) -> pa.Table:
    """Decimals may be numbers or strings, and times any ISO 8601 spelling; the values must be exact."""
    if case.table.startswith("decimal"):  # pyarrow's parser refuses numbers this long.
        with open(path) as lines:
            return pa.Table.from_pylist([json.loads(line, parse_int=str, parse_float=str) for line in lines])
    if case.sink == "ndjson":
        schema = data.table(case.table, case.seed).schema
        loose = pa.schema((f.name, pa.string() if pa.types.is_temporal(f.type) else f.type) for f in schema)
        return pjson.read_json(path, parse_options=pjson.ParseOptions(loose, unexpected_field_behavior="error"))
    doc = json.loads(Path(path).read_bytes())
    if case.sink == "cube-default":
        return pa.Table.from_pylist(doc)
    return pa.table(doc["columns"] if case.sink == "cube-columnar" else list(zip(*doc["dataset"])), doc["members"])


def check_file(case: Case, path: str) -> str:
    """Returns why a correct file still cannot be ranked, or an empty string."""
    if case.sink == "vortex":
        import vortex

        check_batches(case, vortex.open(path).to_arrow())
    elif case.sink != "parquet":
        check_batches(case, read_json(case, path).to_batches())
    else:
        file = pq.ParquetFile(path, memory_map=True)
        check_batches(case, file.iter_batches(8 if case.encoding else data.BATCH))
        for chunk in map(file.metadata.row_group(0).column, range(file.metadata.num_columns)):
            if chunk.compression.lower() != case.codec():
                raise Wrong(f"compressed with {chunk.compression}")
            # pyarrow computes the bounds of the large values, and then leaves them out.
            if not chunk.is_stats_set or not (case.encoding or chunk.statistics.has_min_max):
                return "no statistics"
            if case.encoding and case.encoding.upper() not in chunk.encodings:
                return f"wrote {'+'.join(e for e in chunk.encodings if e != 'RLE')}"
    return ""
