"""Writes pco_vectors.bin: chunks that the `pcodec` package compressed, in every mode with every delta encoding.

The file is a sequence of fields, each a 32-bit length and that many bytes. For each series there are its type, its
values and how many chunks follow; for each chunk, its metadata and its two pages, the second of which has two values.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pcodec import ChunkConfig, DeltaSpec, ModeSpec, PagingSpec
from pcodec.wrapped import FileCompressor

TYPES = {"uint16": 1, "int32": 6, "int64": 7, "float16": 8, "float32": 9, "float64": 10}
VALUES = 301


def series(name: str) -> np.ndarray:
    """A walk that repeats itself, with the type's extremes in it."""
    rng = np.random.default_rng(0)
    walk = np.resize(rng.integers(-4, 5, 23).cumsum(), VALUES) + np.arange(VALUES) // 60
    if name.startswith("float"):
        values = (walk * 0.1).astype(name)
        values[[5, 50, 99, 200, 280]] = [np.nan, np.inf, -0.0, np.finfo(name).min, np.finfo(name).smallest_subnormal]
    else:
        values = (walk * 10).astype(name)
        values[[5, 200]] = [np.iinfo(name).min, np.iinfo(name).max]
    return values


def configs(values: np.ndarray) -> Iterator[ChunkConfig]:
    modes = [ModeSpec.classic(), ModeSpec.try_dict()]
    if values.dtype.kind == "f":
        modes += [ModeSpec.try_float_mult(0.1), ModeSpec.try_float_quant(5)]
    else:
        modes += [ModeSpec.try_int_mult(10)]
    deltas = [DeltaSpec.no_op(), DeltaSpec.try_consecutive(3), DeltaSpec.try_lookback()]
    if values.itemsize < 8:
        deltas += [DeltaSpec.try_conv1(2)]
    paging = PagingSpec.exact_page_sizes([VALUES - 2, 2])
    return (ChunkConfig(mode_spec=mode, delta_spec=delta, paging_spec=paging) for mode in modes for delta in deltas)


def fields() -> Iterator[bytes]:
    for name, number in TYPES.items():
        values = series(name)
        chunks = [FileCompressor().chunk_compressor(values, config) for config in configs(values)]
        yield from (bytes([number]), values.tobytes(), bytes([len(chunks)]))
        for chunk in chunks:
            yield from (chunk.write_meta(), chunk.write_page(0), chunk.write_page(1))


if __name__ == "__main__":
    content = b"".join(len(field).to_bytes(4, "little") + field for field in fields())
    Path(__file__).with_name("pco_vectors.bin").write_bytes(content)
