"""Seeded random queries give just what DuckDB gives on its own copy of the table."""

import os

import pytest
from databases import as_text, connect, types
from random_queries import Queries, sample_literals, table_query

import tailrace

SEED = int(os.environ.get("TAILRACE_SEED", "1"))
QUERIES = 80


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    with connect() as db:
        db.execute(f"CREATE TABLE own AS {table_query(SEED)}")
        db.execute(f"COPY own TO '{folder}/file.vortex' (FORMAT tailrace)")
        tailrace.write(tailrace.open(folder / "file.vortex"), folder / "folder", format="vortex", partition_by="part")
        db.execute(f"CREATE VIEW file AS FROM read_tailrace('{folder}/file.vortex')")
        db.execute(f"CREATE VIEW folder AS FROM read_tailrace('{folder}/folder')")
        yield db, sample_literals(db, "own")


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("table", ["file", "folder"])
def test_random_queries(tables, table, threads):
    db, literals = tables
    assert types(db, f"FROM {table}") == types(db, "FROM own")
    db.execute(f"SET threads = {threads}")
    queries = Queries(f"{SEED} {table} {threads}", literals)
    for _ in range(QUERIES):
        query = queries.query()
        assert as_text(db, query.replace("{t}", table)) == as_text(db, query.replace("{t}", "own")), query
