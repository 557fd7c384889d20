"""Tailrace's extension for DuckDB, which reads and writes Vortex files.

>>> db = tailrace_duckdb.connect()
>>> db.sql("FROM read_tailrace('lake/**/*.vortex') WHERE day = '2026-03-14'")
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

__all__ = ["connect", "load"]

# The extension uses DuckDB's C++ classes, which change with every release.
_DUCKDB_VERSION = "2.0.1"
_EXTENSION = Path(__file__).with_name("tailrace.duckdb_extension")


def connect(
    database: str | os.PathLike[str] = ":memory:", read_only: bool = False, config: Mapping[str, Any] | None = None
) -> duckdb.DuckDBPyConnection:
    """Opens a database as `duckdb.connect` does, allows unsigned extensions in it, and loads this one."""
    _check_version()
    connection = duckdb.connect(os.fspath(database), read_only, {"allow_unsigned_extensions": True, **(config or {})})
    try:
        load(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def load(connection: duckdb.DuckDBPyConnection) -> None:
    """Loads the extension into a database that was opened with `allow_unsigned_extensions`."""
    _check_version()
    if connection.execute("SELECT current_setting('allow_unsigned_extensions')").fetchall() != [(True,)]:
        raise duckdb.InvalidInputException(
            "Tailrace's extension is not signed, and DuckDB allows that only from the start. Open the database with "
            "tailrace_duckdb.connect(), or with duckdb.connect(config={'allow_unsigned_extensions': True})."
        )
    connection.load_extension(str(_EXTENSION))


def _check_version() -> None:
    if duckdb.__version__ != _DUCKDB_VERSION:
        raise ImportError(
            f"tailrace_duckdb was built for DuckDB {_DUCKDB_VERSION}, and cannot be loaded into {duckdb.__version__}. "
            f"Run: pip install duckdb=={_DUCKDB_VERSION}"
        )
