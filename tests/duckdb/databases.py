"""Opening DuckDB for a test, and comparing what two queries give."""

import tailrace_duckdb

OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def connect(**config):
    return tailrace_duckdb.connect(config={"threads": 2, **OFFLINE, **config})


def rows(db, query):
    return db.sql(query).fetchall()


def types(db, query):
    return {name: kind for name, kind, *_ in rows(db, f"DESCRIBE {query}")}


def as_text(db, query):
    """Rows in DuckDB's own spelling, which every type has, and in which NaN equals NaN."""
    return rows(db, f"SELECT COLUMNS(*)::VARCHAR FROM ({query})")


def assert_same(db, query, expected):
    assert types(db, query) == types(db, expected)
    assert as_text(db, query) == as_text(db, expected)
