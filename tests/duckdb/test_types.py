"""Every type of DuckDB round-trips or is refused by name, and other writers' types arrive as they do from Arrow."""

import decimal

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from databases import as_text, assert_same, connect, rows, types

import tailrace
import vortex

with connect() as connection:
    ALL_TYPES = types(connection, "FROM test_all_types()")
REFUSED = [name for name, kind in ALL_TYPES.items() if kind.startswith(("UNION", "TUPLE"))]


def assert_round_trips(db, query):
    db.execute(f"CREATE OR REPLACE TABLE own AS {query}; COPY own TO 'a.vortex' (FORMAT tailrace)")
    assert_same(db, "FROM 'a.vortex'", "FROM own")


@pytest.mark.parametrize("name", [name for name in ALL_TYPES if name not in REFUSED])
def test_the_extremes_of_each_type_round_trip(db, name):
    assert_round_trips(db, f"""SELECT v, [v, NULL] AS list, {{'v': v, 'on': true}} AS struct
                               FROM (SELECT "{name}" AS v FROM test_all_types())""")  # fmt: skip
    queries = ["SELECT min(v), max(v), count(v) FROM {t}", "SELECT v FROM {t} ORDER BY v DESC LIMIT 1"]
    for end in ("min", "max"):
        queries += [f"SELECT v FROM {{t}} WHERE v {test} (SELECT {end}(v) FROM own)" for test in ("=", "<", ">=")]
    for query in queries:
        assert_same(db, query.format(t="'a.vortex'"), query.format(t="own"))


@pytest.mark.parametrize(
    "value",
    [
        """'{"a": [1, null]}'::JSON""",
        "{'a': 1, 'b': ['x']}::VARIANT",
        "'a, ''b'' [c]'::ENUM('NULL', '', ' ', 'a, ''b'' [c]', '\\')",
        "MAP {'a'::ENUM('a', 'b'): ['text']}",
        "{'text': 'x', 'mood': 'b'::ENUM('b', 'a'), 'flags': [true, false, NULL]}",
        "TIMESTAMPTZ '2026-03-14 09:30:00.5+01'",
        "to_years(5000) + to_hours(2000000)",
    ],
)
def test_other_values_round_trip(db, value):
    assert_round_trips(db, f"SELECT CASE WHEN i % 3 > 0 THEN {value} END AS v FROM range(5000) AS r(i)")


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("union_value(a := 1)", 'Column "v" has the type UNION'),
        ("[union_value(a := 1)]", 'Column "v" has the type UNION'),
        ("(1, 2)", 'Column "v" has the type TUPLE'),
        ("[to_hours(3000000)]", 'Column "v" has the INTERVAL 3000000:00:00'),
    ],
)
def test_what_would_not_come_back_is_refused(db, tmp_path, value, message):
    with pytest.raises(duckdb.Error, match=message):
        db.execute(f"COPY (SELECT {value} AS v) TO 'a.vortex' (FORMAT tailrace)")
    assert list(tmp_path.iterdir()) == []


def test_files_whose_enums_differ_are_text(db):
    db.execute("COPY (SELECT 'a'::ENUM('a', 'b') AS v) TO '1.vortex'; COPY (SELECT 'c'::ENUM('c') AS v) TO '2.vortex'")
    assert_same(db, "FROM '*.vortex'", "FROM (VALUES ('a'), ('c')) AS t(v)")


def test_other_readers_see_plain_types(db):
    db.execute("SET arrow_large_buffer_size = true; SET TimeZone = 'Asia/Tokyo'")
    query = "SELECT i % 3 = 0 AS flag, [i > 4] AS flags, i::VARCHAR AS text, i::DECIMAL(9, 2) AS d FROM range(20) r(i)"
    db.execute(f"COPY ({query}) TO 'a.vortex'; COPY (SELECT now() AS moment) TO 'now.vortex'")
    assert vortex.open("a.vortex").to_arrow().read_all().to_pylist() == db.sql(query).to_arrow_table().to_pylist()
    assert pa.table(tailrace.open("a.vortex")).schema.types[:3] == [pa.bool_(), pa.list_(pa.bool_()), pa.string()]
    assert pa.table(tailrace.open("now.vortex")).schema.types == [pa.timestamp("us", "UTC")]


ARROW_COLUMNS = [
    pa.array([-1, None, 86_400], pa.timestamp("s", "Europe/Oslo")),
    pa.array([-1, None, 1001], pa.timestamp("ms", "UTC")),
    pa.array([-1, None, 1001], pa.timestamp("ns", "UTC")),
    pa.array([-86_400_000, None, 86_400_000], pa.date64()),
    pa.array([0, None, 86_399], pa.time32("s")),
    pa.array([1, None, 999], pa.time64("ns")),
    pa.array([-5, None, 7], pa.duration("ms")),
    pa.array([b"ab", None, b"cd"], pa.binary(2)),
    pa.array(["b", None, "a long string, not inlined"]).dictionary_encode(),
    pa.array([5, None, 7]).dictionary_encode(),
    pa.array([[1], None, []], pa.list_view(pa.int8())),
    pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int8())),
    pa.array([decimal.Decimal("-1.5"), None, 2], pa.decimal32(3, 1)),
    pa.nulls(3),
]


@pytest.mark.parametrize("column", ARROW_COLUMNS, ids=lambda column: str(column.type))
def test_arrow_types_arrive_and_compare_as_in_duckdb(db, column):
    table = pa.table({"v": column})
    tailrace.write(table, "a.vortex")
    db.register("source", table).execute("CREATE TABLE own AS FROM source")
    queries = ["SELECT v FROM {t}", "SELECT min(v), max(v) FROM {t}", "SELECT v FROM {t} WHERE v IS NULL"]
    queries += [f"SELECT v FROM {{t}} WHERE v {test} (SELECT min(v) FROM own)" for test in ("=", ">")]
    for query in queries:
        assert as_text(db, query.format(t="'a.vortex'")) == as_text(db, query.format(t="own"))


def test_half_floats_are_floats(db):
    halves = pa.array(np.array([0.1, -2, np.nan], np.float16))
    tailrace.write(pa.table({"v": halves, "vector": pa.FixedSizeListArray.from_arrays(halves, 1)}), "a.vortex")
    assert types(db, "FROM 'a.vortex'") == {"v": "FLOAT", "vector": "FLOAT[1]"}
    assert rows(db, "SELECT vector FROM 'a.vortex' WHERE v < 0.1::FLOAT") == [((0.0999755859375,),), ((-2.0,),)]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pa.array([decimal.Decimal(5)], pa.decimal256(50, 0)), r"decimal\(50, 0\)"),
        (pa.array([[]], pa.list_(pa.int8(), 0)), "an array of 0 values"),
        (pa.array([{"a": 1, "A": 2}]), 'a struct with two fields named "A"'),
    ],
)
def test_a_type_that_duckdb_lacks_fails_only_the_queries_that_read_it(db, column, message):
    tailrace.write(pa.table({"id": [1], "v": column}), "a.vortex")
    db.execute("CREATE VIEW a AS FROM 'a.vortex'")
    assert rows(db, "SELECT id FROM a JOIN a AS b USING (id)") == [(1,)]
    with pytest.raises(duckdb.NotImplementedException, match=f'Column "v" has {message}'):
        rows(db, "FROM 'a.vortex'")


def test_types_converts_a_column(db):
    tailrace.write(pa.table({"v": pa.array([decimal.Decimal(5)], pa.decimal256(50, 0))}), "a.vortex")
    assert_same(db, "FROM read_tailrace('a.vortex', types = {'v': 'DOUBLE'})", "SELECT 5::DOUBLE AS v")


def test_columns_that_share_a_name_stay_apart(db):
    tailrace.write(pa.table([[1, 2], [3, 4], [5, 6], [7, 8]], names=["a", "A", "", "a.b"]), "a.vortex")
    assert rows(db, """FROM 'a.vortex' WHERE A_1 = 4 AND C2 > 0 AND "a.b" > 0""") == [(2, 4, 6, 8)]
