"""The Python package, and the guide."""

import doctest
import re

import duckdb
import pytest
from databases import OFFLINE, connect, rows
from guides import ROOT, enter_a_checkout, examples

import tailrace_duckdb


def test_the_guide(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    opened = duckdb.connect
    monkeypatch.setattr(duckdb, "connect", lambda path, read_only, config: opened(path, read_only, config | OFFLINE))
    test = doctest.DocTestParser().get_doctest("".join(examples("duckdb.md", "pycon")), {}, "duckdb.md", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


def test_load_into_a_connection_of_ones_own():
    with duckdb.connect(config={"allow_unsigned_extensions": True, **OFFLINE}) as db:
        tailrace_duckdb.load(db)
        tailrace_duckdb.load(db)
        assert rows(db.cursor(), f"SELECT count(*) FROM '{ROOT}/demo/flights.vortex'") == [(27004,)]


def test_a_connection_that_refuses_unsigned_extensions_is_told_what_to_do():
    with duckdb.connect(config=OFFLINE) as db, pytest.raises(duckdb.Error, match="allow_unsigned_extensions"):
        tailrace_duckdb.load(db)


def test_another_release_of_duckdb_is_refused(monkeypatch):
    monkeypatch.setattr(duckdb, "__version__", "2.1.0")
    with pytest.raises(ImportError, match="built for DuckDB 2.0.1, and cannot be loaded into 2.1.0"):
        connect()


def test_every_file_pins_the_same_release():
    for name in ("pyproject.toml", "cmake/duckdb_source.txt"):
        pins = re.findall(r"duckdb==([\d.]+)", (ROOT / "integrations/duckdb" / name).read_text())
        assert set(pins) == {duckdb.__version__}
