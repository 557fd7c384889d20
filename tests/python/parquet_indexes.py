"""A Parquet file's footer and page indexes, checked against its pages.

Thrift structs come back as {field id: value}, with the ids of parquet.thrift.
"""

from types import SimpleNamespace

from parquet_pages import Cursor

ENCODINGS = {0: "plain", 3: "rle", 5: "delta_binary_packed", 6: "delta_length_byte_array", 7: "delta_byte_array"}
ENCODINGS |= {8: "dictionary", 9: "byte_stream_split"}


def struct_at(data, offset):
    cursor = Cursor(data, offset)
    return cursor.struct(), cursor.position - offset


def footer(data):
    return struct_at(data, len(data) - 8 - int.from_bytes(data[-8:-4], "little"))[0]


def read_chunk(data, chunk):
    """Finds the pages by the offset index, which must agree with their headers and with the footer."""
    metadata, pages, position = chunk[3], [], chunk[3][9]
    for location in struct_at(data, chunk[4])[0][1]:
        header, header_bytes = struct_at(data, location[1])
        assert (location[1], location[2]) == (position, header_bytes + header[3])
        position += location[2]
        encoding = ENCODINGS[header[5][2]]
        pages.append(SimpleNamespace(first_row=location[3], entries=header[5][1], bytes=header[2], encoding=encoding))
    assert position == metadata.get(11, metadata[9]) + metadata[7]
    assert sum(page.entries for page in pages) == metadata[5]
    index = struct_at(data, chunk[6])[0] if 6 in chunk else None
    encodings = {page.encoding for page in pages}
    return SimpleNamespace(pages=pages, encodings=encodings, statistics=metadata[12], index=index)


def chunks(data, leaf=0):
    """One leaf's chunk in each row group."""
    return [read_chunk(data, group[1][leaf]) for group in footer(data)[4]]
