"""Parquet files put together from their Thrift structs, for what no installed writer makes."""

import struct
from dataclasses import dataclass, field

BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTE_ARRAY, FIXED = range(8)
REQUIRED, OPTIONAL, REPEATED = range(3)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def zigzag(number):
    return varint(2 * number if number >= 0 else -2 * number - 1)


def thrift(value):
    """The compact protocol's type and bytes. A dict is a struct, an int an i32, and a tuple of one int an i64."""
    match value:
        case bool():
            return 2 - value, b""
        case int():
            return 5, zigzag(value)
        case tuple():
            return 6, zigzag(value[0])
        case str():
            return thrift(value.encode())
        case bytes():
            return 8, varint(len(value)) + value
        case list():
            items = [(1, bytes([2 - item])) if isinstance(item, bool) else thrift(item) for item in value]
            kind = items[0][0] if items else 12
            return 9, bytes([0xF0 | kind]) + varint(len(items)) + b"".join(body for _, body in items)
    fields = b""
    for number, item in sorted(value.items()):
        kind, body = thrift(item)
        fields += bytes([kind]) + zigzag(number) + body
    return 12, fields + b"\0"


def group(name, repetition, children, annotations=None):
    """Schema elements, depth first."""
    return [{3: repetition, 4: name, 5: len(children)} | (annotations or {}), *(e for c in children for e in c)]


def leaf(name, repetition, physical, annotations=None):
    return [{1: physical, 3: repetition, 4: name} | (annotations or {})]


def levels(values):
    runs = b"".join(bytes([2, level]) for level in values)
    return struct.pack("<I", len(runs)) + runs if values else b""


def plain(values):
    """Of integers as INT32, and of bytes as BYTE_ARRAY."""
    return b"".join(struct.pack("<i", v) if isinstance(v, int) else struct.pack("<I", len(v)) + v for v in values)


def page(entries, body, *, encoding=0, level_encoding=3, inflated_bytes=None):
    details = {1: entries, 2: encoding, 3: level_encoding, 4: level_encoding}
    return (
        thrift({1: 0, 2: len(body) if inflated_bytes is None else inflated_bytes, 3: len(body), 5: details})[1] + body
    )


def dictionary_page(values):
    body = plain(values)
    return thrift({1: 2, 2: len(body), 3: len(body), 7: {1: len(values), 2: 0}})[1] + body


@dataclass
class Chunk:
    entries: int
    pages: bytes
    metadata: dict = field(default_factory=dict)
    outer: dict = field(default_factory=dict)


def chunk(repetitions, definitions, values, **options):
    """One plain page."""
    entries = len(definitions) or len(values)
    return Chunk(entries, page(entries, levels(repetitions) + levels(definitions) + plain(values)), **options)


def parquet_file(rows, columns, chunks, footer=None):
    """One row group. `columns` are made by group() and leaf()."""
    schema = [{4: "root", 5: len(columns)}, *(element for column in columns for element in column)]
    data, described = b"PAR1", []
    for element, part in zip((element for element in schema if 1 in element), chunks, strict=True):
        size, start = (len(part.pages),), (len(data),)
        metadata = {1: element[1], 2: [0, 3], 3: [element[4]], 4: 0, 5: (part.entries,), 6: size, 7: size, 9: start}
        described.append({2: start, 3: metadata | part.metadata} | part.outer)
        data += part.pages
    groups = [{1: described, 2: (len(data),), 3: (rows,)}]
    tail = thrift({1: 1, 2: schema, 3: (rows,), 4: groups} | (footer or {}))[1]
    return data + tail + struct.pack("<I", len(tail)) + b"PAR1"
