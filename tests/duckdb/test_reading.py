"""read_tailrace: which files, what it leaves unread, and what it does about bad input."""

import json
import threading
from pathlib import Path

import duckdb
import fsspec
import pyarrow as pa
import pytest
from databases import assert_same, connect, rows, types

import tailrace

LOG = """SELECT i AS id, md5(i::VARCHAR) AS text, {'near': i % 10, 'far': md5((-i)::VARCHAR)} AS trip
         FROM range(400000) AS r(i)"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "log.vortex"
    with connect() as db:
        db.execute(f"COPY ({LOG}) TO '{path}'")
    return path


@pytest.fixture
def lake(db):
    db.execute("CREATE TABLE own AS SELECT i AS id, (i // 2)::SMALLINT AS day FROM range(6) AS r(i)")
    db.execute("COPY own TO 'lake' (FORMAT tailrace, PARTITION_BY day)")


@pytest.mark.parametrize(
    "source",
    [
        "read_tailrace('lake')",
        "read_tailrace('lake/*/*.vortex', union_by_name = true)",
        "read_tailrace(['lake/day=2', 'lake/day=0/data_0.vortex', 'lake/day=1/*'])",
        "read_vortex('lake/')",
        "'lake/**/*.vortex'",
    ],
)
def test_folders_globs_and_lists(db, lake, source):
    assert_same(db, f"FROM {source}", "FROM own")


def test_the_arguments_for_folders(db, lake):
    assert rows(db, "FROM 'lake/day=1/data_0.vortex'") == [(2, 1), (3, 1)]
    assert types(db, "FROM read_tailrace('lake', hive_partitioning = false)") == {"id": "BIGINT"}
    assert types(db, "FROM read_tailrace('lake', hive_types = {'day': 'VARCHAR'})")["day"] == "VARCHAR"


def test_generated_columns(db, lake):
    last = ("lake/day=2/data_0.vortex", 2, 1, 5)
    query = "SELECT filename, file_index, file_row_number, rowid FROM read_tailrace('lake') WHERE "
    for condition in ("id = 5", "rowid IN (-1, 5, 99)", "rowid > 4", "filename LIKE '%=2/%' AND file_row_number = 1"):
        assert rows(db, query + condition) == [last]
    added = "FROM read_tailrace('lake', filename = 'path', file_row_number = true) ORDER BY id DESC LIMIT 1"
    assert rows(db, added) == [(5, 2, 1, last[0])]
    with pytest.raises(duckdb.BinderException, match='Cannot add the column "id"'):
        rows(db, "FROM read_tailrace('lake', filename = 'id')")


def test_names_that_differ_in_case_between_files_are_refused(db):
    db.execute("COPY (SELECT 1 AS id, 5 AS v) TO '1.vortex'; COPY (SELECT 2 AS ID, 6 AS v) TO '2.vortex'")
    assert rows(db, "SELECT v FROM '*.vortex'") == [(5,), (6,)]
    for query in ("SELECT id FROM '*.vortex'", "SELECT count(id), max(id) FROM '*.vortex'", "FROM '*.vortex'"):
        with pytest.raises(duckdb.NotImplementedException, match='"id" and "ID", which differ only in case'):
            rows(db, query)
    assert rows(db, "FROM '1.vortex' UNION ALL BY NAME FROM '2.vortex'") == [(1, 5), (2, 6)]


def test_keys_that_differ_in_case_are_refused(db):
    db.execute("COPY (SELECT 1 AS v, 2024 AS Year) TO 'lake' (FORMAT tailrace, PARTITION_BY year)")
    db.execute("COPY (SELECT 2 AS v, 2025 AS year) TO 'lake' (FORMAT tailrace, PARTITION_BY year, APPEND)")
    with pytest.raises(duckdb.NotImplementedException, match="differ only in case"):
        rows(db, "SELECT v FROM 'lake/*/*.vortex' WHERE year = 2025")


def test_a_stray_file_is_a_warning(db, lake):
    Path("lake/README.md").write_text("notes")
    db.execute("CALL enable_logging(level = 'warning')")
    assert rows(db, "SELECT count(*) FROM read_tailrace('lake')") == [(6,)]
    assert rows(db, "SELECT count(*) > 0 FROM duckdb_logs WHERE message LIKE '%README.md%'") == [(True,)]


def test_an_empty_table(db):
    db.execute("COPY (SELECT 1 AS a, 'x' AS b WHERE false) TO 'a.vortex'")
    assert rows(db, "SELECT count(*), min(a), max(b) FROM 'a.vortex'") == [(0, None, None)]
    assert rows(db, "FROM 'a.vortex' ORDER BY a LIMIT 3") == []


def test_other_formats(db):
    db.execute("CREATE TABLE own AS SELECT i AS id, 'n' || i % 7 AS name FROM range(5000) AS r(i)")
    for path in ("a.parquet", "a.csv"):
        db.execute(f"COPY own TO '{path}'")
        query = "FROM {} WHERE name > 'n3' ORDER BY id DESC LIMIT 5"
        assert_same(db, query.format(f"read_tailrace('{path}')"), query.format("own"))


def test_a_prepared_statement_reads_the_file_as_it_is_now(db):
    db.execute("COPY (SELECT 1 AS a) TO 'a.vortex'; PREPARE greatest AS SELECT max(a) FROM 'a.vortex'")
    assert db.execute("EXECUTE greatest").fetchall() == [(1,)]
    db.execute("COPY (SELECT 2 AS a) TO 'a.vortex'")
    assert db.execute("EXECUTE greatest").fetchall() == [(2,)]


def test_a_cast_of_a_field_fails_only_for_wanted_rows(db):
    db.execute("COPY (SELECT i, {'v': if(i = 0, 'x', (i % 2)::VARCHAR)} AS s FROM range(9000) r(i)) TO 'a.vortex'")
    assert rows(db, "SELECT sum(s.v::INTEGER) FROM 'a.vortex' WHERE i > 0") == [(4500,)]
    assert rows(db, "SELECT count(TRY_CAST(s.v AS INTEGER)) FROM 'a.vortex'") == [(8999,)]
    assert rows(db, "SELECT count(*) FROM 'a.vortex' WHERE i > 0 AND s.v::INTEGER = 1") == [(4500,)]
    with pytest.raises(duckdb.ConversionException):
        rows(db, "SELECT sum(s.v::INTEGER) FROM 'a.vortex'")


def bytes_read(db, query):
    db.execute("SET enable_profiling = 'no_output'").execute(query).fetchall()
    return json.loads(db.get_profiling_information("json"))["io"]["total_bytes_read"]


@pytest.mark.parametrize(
    ("query", "share"),
    [
        ("SELECT count(*), count(id), min(id), max(id), max(trip.near) FROM log", 0.02),
        ("SELECT sum(trip.near) FROM log", 0.05),
        ("SELECT max(text), max(trip) FROM log WHERE id BETWEEN 100 AND 200", 0.25),
        ("SELECT max(text), max(trip) FROM log WHERE md5(id::VARCHAR) = md5('7')", 0.05),
        ("SELECT max(text), max(trip) FROM log JOIN (VALUES (5), (399000)) AS v(id) USING (id)", 0.05),
        ("FROM log ORDER BY id DESC LIMIT 3", 0.05),
        ("SELECT id, text FROM log WHERE text > '1' ORDER BY id DESC LIMIT 3", 0.25),
        ("FROM log LIMIT 3 OFFSET 300000", 0.05),
        ("FROM log LIMIT 3", 0.25),
    ],
)
def test_a_query_reads_only_what_it_needs(db, log, query, share):
    db.execute(f"SET threads = 1; CREATE VIEW log AS FROM '{log}'")
    size = log.stat().st_size
    assert bytes_read(db, "SELECT max(hash(id, text, trip)) FROM log") > 0.95 * size
    assert bytes_read(db, query) < share * size


def test_exact_statistics_answer_without_a_scan(db, log):
    query = f"SELECT count(*), min(id), max(id) FROM '{log}'"
    assert rows(db, query) == [(400000, 0, 399999)]
    assert "tailrace" not in rows(db, f"EXPLAIN {query}")[0][1].lower()


def test_the_planner_learns_the_length_of_a_small_dictionarys_strings(db):
    db.execute("COPY (SELECT ['a', 'éé', NULL][1 + (hash(i) % 3)::INT] AS v FROM range(200000) r(i)) TO 'a.vortex'")
    assert rows(db, "SELECT stats(v).max_string_length FROM 'a.vortex' LIMIT 1") == [(4,)]


def test_a_folder_that_a_filter_rules_out_is_not_read(db, log):
    for day in (1, 2):
        Path(f"lake/day={day}").mkdir(parents=True)
        Path(f"lake/day={day}/a.vortex").write_bytes(log.read_bytes())
    assert bytes_read(db, "SELECT max(text || '') FROM read_tailrace('lake') WHERE day = 2") < 0.6 * log.stat().st_size


@pytest.mark.parametrize("threads", [1, 4])
def test_a_damaged_file_is_an_error_and_the_connection_lives_on(db, threads):
    db.execute(f"SET threads = {threads}; COPY (FROM ({LOG}) LIMIT 3000) TO 'a.vortex'")
    whole, query = Path("a.vortex").read_bytes(), "SELECT sum(hash(id, text, trip)) FROM 'a.vortex'"
    expected, failures = rows(db, query), 0
    for at in [*range(0, len(whole), len(whole) // 40), *range(len(whole) - 900, len(whole), 23)]:
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :]):
            Path("a.vortex").write_bytes(damaged)
            try:
                assert rows(db, query) == expected
            except (duckdb.InvalidInputException, duckdb.NotImplementedException) as error:
                assert "a.vortex" in str(error)
                failures += 1
    assert failures > 100
    Path("a.vortex").write_bytes(whole)
    assert rows(db, query) == expected


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ("'absent.vortex'", duckdb.IOException, "absent.vortex: No such file"),
        ("'absent/*.vortex'", duckdb.IOException, r"no file matches absent/\*.vortex"),
        ("[]::VARCHAR[]", duckdb.InvalidInputException, "the list of files to read is empty"),
        ("['lake', NULL]", duckdb.BinderException, "cannot take NULL as a path"),
        ("'lake', types = 5", duckdb.BinderException, "types must be a struct"),
        ("'lake', types = {'idd': 'INTEGER'}", duckdb.InvalidInputException, "idd"),
    ],
)
def test_wrong_arguments(db, lake, arguments, error, message):
    with pytest.raises(error, match=message):
        rows(db, f"FROM read_tailrace({arguments})")


def test_duckdbs_limits_on_access_apply(db, lake, tmp_path):
    db.execute(f"SET allowed_directories = ['{tmp_path}/lake/day=1']; SET enable_external_access = false")
    assert rows(db, f"SELECT id FROM read_tailrace('{tmp_path}/lake/day=1')") == [(2,), (3,)]
    for statement in (f"FROM '{tmp_path}/lake/day=0/data_0.vortex'", f"COPY own TO '{tmp_path}/a.vortex'"):
        with pytest.raises(duckdb.PermissionException):
            db.execute(statement)


def test_duckdbs_memory_limit_applies(db):
    tailrace.write(pa.table({"v": pa.array([bytes(50_000_000)])}), "a.vortex", compact=True)
    db.execute("SET memory_limit = '20MB'")
    with pytest.raises(duckdb.OutOfMemoryException):
        rows(db, "SELECT hash(v) FROM 'a.vortex'")
    db.execute("SET memory_limit = '500MB'")
    assert rows(db, "SELECT octet_length(v) FROM 'a.vortex'") == [(50_000_000,)]
    assert rows(db, "SELECT sum(memory_usage_bytes) < 1000000 FROM duckdb_memory()") == [(True,)]


@pytest.fixture
def store(db):
    files = fsspec.filesystem("memory")
    db.register_filesystem(files)
    yield files
    files.rm("/bucket", recursive=True)


def test_a_store(db, lake, store, log):
    store.pipe("/bucket/log.vortex", log.read_bytes())
    db.execute("COPY own TO 'memory://bucket/lake' (FORMAT tailrace, PARTITION_BY day)")
    for path in ("lake", "lake/", "lake/*/*.vortex", "lake/day=[0-2]/*"):
        assert_same(db, f"FROM read_tailrace('memory://bucket/{path}')", "FROM own")
    query = "SELECT count(*), max(text), max(trip) FROM '{}' WHERE trip.near = 3 AND id % 3 = 0"
    assert_same(db, query.format("memory://bucket/log.vortex"), query.format(log))


def test_progress(db, log):
    db.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true; SET progress_bar_time = 0")
    db.execute(f"SET threads = 1; SET streaming_buffer_size = '100KB'; SELECT id FROM '{log}'")
    seen = [db.query_progress() for _ in iter(lambda: db.fetchmany(50_000), [])][:-1]
    assert seen == sorted(seen) and 0 < seen[0] < 50 < seen[-1]


def test_a_scan_that_finds_nothing_can_be_interrupted(db, log):
    timer = threading.Timer(0.3, db.interrupt)
    timer.start()
    with pytest.raises(duckdb.InterruptException):
        db.execute(f"FROM read_tailrace({[str(log)] * 2000}) WHERE text LIKE '%x_y%'").fetchall()
    timer.join()
    assert rows(db, f"SELECT count(*) FROM '{log}' WHERE id < 5") == [(5,)]
