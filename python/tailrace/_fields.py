"""Changing the fields of pyarrow's schemas, at any depth."""

from collections.abc import Callable, Sequence

import pyarrow as pa

Change = Callable[[pa.Field], pa.Field]


def children_of(kind: pa.DataType) -> list[pa.Field]:
    """A struct's fields, a map's key and item, a list's element, or a dictionary's entries."""
    if pa.types.is_struct(kind):
        return list(kind)
    if pa.types.is_map(kind):
        return [kind.key_field, kind.item_field]
    if pa.types.is_dictionary(kind):
        return [pa.field("entries", kind.value_type)]
    return [kind.value_field] if hasattr(kind, "value_field") else []


def with_children(kind: pa.DataType, children: Sequence[pa.Field]) -> pa.DataType:
    """The same kind of type over other `children_of`."""
    types = pa.types
    if types.is_struct(kind):
        return pa.struct(children)
    if not children:
        return kind
    if types.is_map(kind):
        return pa.map_(*children, keys_sorted=kind.keys_sorted)
    (child,) = children
    if types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, child.type, kind.ordered)
    if types.is_fixed_size_list(kind):
        return pa.list_(child, kind.list_size)
    if types.is_list_view(kind) or types.is_large_list_view(kind):
        return pa.list_view(child) if types.is_list_view(kind) else pa.large_list_view(child)
    return pa.list_(child) if types.is_list(kind) else pa.large_list(child)


def transform_field(field: pa.Field, change: Change) -> pa.Field:
    """Applies `change` to the innermost fields first. It does not look inside an extension type."""
    children = [transform_field(child, change) for child in children_of(field.type)]
    return change(field.with_type(with_children(field.type, children)))


def transform_schema(schema: pa.Schema, change: Change) -> pa.Schema:
    return pa.schema([transform_field(field, change) for field in schema], schema.metadata)
