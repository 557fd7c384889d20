"""Between Spark's columns and ours. Spark has fewer types, marks a variant in its own way, and ignores letter case."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema, is_variant, to_arrow_schema
from pyspark.sql.types import StructType

from ._fields import children_of, transform_schema, with_children
from ._producers import ExportedBatch

EXTENSION_NAME = b"ARROW:extension:name"
VARIANT = "arrow.parquet.variant"
SPARKS_VARIANT = pa.struct(
    [pa.field("value", pa.binary(), False), pa.field("metadata", pa.binary(), False, {"variant": "true"})]
)
WIDER_TYPES = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.float16(): pa.float32(),
    pa.date64(): pa.date32(),
}


def spelt_as_among(name: str, names: Iterable[str]) -> str:
    """The one of `names` that differs from `name` only in case. If there is none or several, `name` itself."""
    matches = [other for other in names if other.lower() == name.lower()]
    return matches[0] if len(matches) == 1 else name


def column_paths(fields: Iterable[pa.Field]) -> Iterator[str]:
    """Every name that selects a column, such as `trip` and `trip.fare`."""
    for field in fields:
        yield field.name
        if pa.types.is_struct(field.type):
            yield from (f"{field.name}.{path}" for path in column_paths(field.type))


def _relabelled(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """The same buffers under a schema of the same layout. A cast would match the fields of structs by name."""
    return pa.record_batch(ExportedBatch(schema.__arrow_c_schema__(), batch.__arrow_c_array__()[1]))


def _is_sparks_variant(kind: pa.DataType) -> bool:
    return bool(pa.types.is_struct(kind) and is_variant(kind))


# Reading


def to_spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(transform_schema(schema, _in_a_type_of_spark), prefer_timestamp_ntz=True)


def _in_a_type_of_spark(field: pa.Field) -> pa.Field:
    """One that holds all its values. The fields within it already have such types."""
    kind = field.type
    extension = (field.metadata or {}).get(EXTENSION_NAME, b"").decode()
    if isinstance(kind, pa.BaseExtensionType):
        (stored,) = transform_schema(pa.schema([field.with_type(kind.storage_type)]), _in_a_type_of_spark)
        extension, kind = kind.extension_name, stored.type
    if extension == VARIANT and {child.name for child in children_of(kind)} == {"metadata", "value"}:
        kind = SPARKS_VARIANT
    elif pa.types.is_dictionary(kind):
        kind = kind.value_type
    elif hasattr(kind, "value_field") and not pa.types.is_map(kind):
        kind = pa.list_(kind.value_field)
    elif pa.types.is_decimal(kind) and kind.precision <= 38:
        kind = pa.decimal128(kind.precision, kind.scale)
    return field.with_type(WIDER_TYPES.get(kind, kind))


class ToSpark:
    """Gives our batches exactly the schema that Spark expects, which the user may have written in any case."""

    def __init__(self, wanted: StructType, stored: pa.Schema) -> None:
        """`stored` has the same columns, in the same order."""
        self._wanted = to_arrow_schema(wanted, timezone="UTC")
        self._respelt = pa.schema(map(_with_stored_names, self._wanted, stored))

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return _relabelled(batch.cast(self._respelt), self._wanted)


def _with_stored_names(wanted: pa.Field, stored: pa.Field) -> pa.Field:
    """What to cast `stored` to. Where a name of a struct's field differed, the cast would give nulls."""
    kind = stored.type
    while pa.types.is_dictionary(kind) or isinstance(kind, pa.BaseExtensionType):
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind.storage_type
    children, stored_children = children_of(wanted.type), children_of(kind)
    if _is_sparks_variant(wanted.type):
        children = [child.with_nullable(True) for child in children]  # Both are null in a null row.
    elif pa.types.is_struct(wanted.type):
        by_name = {child.name: child for child in stored_children}
        children = [_with_stored_names(c, by_name.get(spelt_as_among(c.name, by_name), c)) for c in children]
    elif len(children) == len(stored_children):
        children = list(map(_with_stored_names, children, stored_children))
    return wanted.with_name(stored.name).with_type(with_children(wanted.type, children))


# Writing


def from_spark_schema(schema: StructType) -> pa.Schema:
    return transform_schema(to_arrow_schema(schema, timezone="UTC"), _as_arrow_has_it)


def from_spark_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    schema = None
    for batch in batches:
        schema = schema or transform_schema(batch.schema, _as_arrow_has_it)
        yield _relabelled(batch, schema)


def _as_arrow_has_it(field: pa.Field) -> pa.Field:
    kind = field.type
    if pa.types.is_timestamp(kind) and kind.tz:
        # The zone is only that of the session, under a name such as GMT+08:00 that may be Java's alone.
        return field.with_type(pa.timestamp(kind.unit, "UTC"))
    if _is_sparks_variant(kind):
        parts = pa.struct(part.remove_metadata() for part in kind)
        return field.with_type(parts).with_metadata({EXTENSION_NAME: VARIANT, b"ARROW:extension:metadata": b""})
    return field
