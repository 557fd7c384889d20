"""Vortex to Arrow, Parquet and JSON, with nothing in between.

file = tailrace.open("trips.vortex")
scan = file.scan(["id", "fare"], where="fare > ?", params=[10])
table = pyarrow.table(scan)
tailrace.write(scan, "dear.parquet")
"""

from . import _core
from ._error import Error, InputWarning
from ._file import File, Scan, open
from ._write import Summary, dumps, iter_bytes, write

__all__ = ["Error", "File", "InputWarning", "Scan", "Summary", "dumps", "iter_bytes", "open", "write"]
__version__: str = _core.VERSION
