"""COPY to and from Vortex files."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
from databases import assert_same, rows

import tailrace


@pytest.fixture
def own(db):
    db.execute("CREATE TABLE own AS SELECT i AS id, 'name ' || hash(i) % 5000 AS name FROM range(300000) AS r(i)")


@pytest.mark.parametrize("query", ["FROM own", "FROM own ORDER BY name, id", "FROM range(200000)"])
def test_rows_keep_their_order_and_the_bytes_do_not_depend_on_threads(db, own, query):
    for threads in (1, 4):
        db.execute(f"SET threads = {threads}; COPY ({query}) TO '{threads}.vortex' (FORMAT tailrace)")
    assert Path("1.vortex").read_bytes() == Path("4.vortex").read_bytes()
    assert pa.table(tailrace.open("4.vortex")) == db.sql(query).to_arrow_table()


@pytest.mark.parametrize(
    "options", ["FILE_SIZE_BYTES '100KB'", "PER_THREAD_OUTPUT true", "PARTITION_BY part", "ROW_GROUPS_PER_FILE 2"]
)
def test_duckdbs_ways_of_making_many_files(db, own, options):
    query = "SELECT *, hash(id) AS noise, (id % 3)::VARCHAR AS part FROM own"
    db.execute(f"SET threads = 4; COPY ({query}) TO 'out' (FORMAT tailrace, {options})")
    assert len(list(Path("out").rglob("*.vortex"))) > (0 if "THREAD" in options else 1)
    result = db.sql("FROM read_tailrace('out') ORDER BY id").to_arrow_table()
    assert result == db.sql(query).to_arrow_table()


@pytest.mark.parametrize(
    "keys",
    [
        "['007', '7', 'a/b=c %', NULL, 'NULL', '']",
        "[-1, NULL, 127]::TINYINT[]",
        "[1.50, -2]::DECIMAL(5, 2)[]",
        "[0.1, 1e100, 'NaN', '-Infinity']::DOUBLE[]",
        "[true, false]",
        "['2026-03-14', NULL]::DATE[]",
        "['2026-03-14 09:30:00.5']::TIMESTAMP[]",
    ],
)
def test_partition_keys_come_back(db, keys):
    db.execute(f"CREATE TABLE keyed AS SELECT id, key FROM unnest({keys}) WITH ORDINALITY AS t(key, id)")
    db.execute("COPY keyed TO 'lake' (FORMAT tailrace, PARTITION_BY key)")
    assert_same(db, "FROM read_tailrace('lake') ORDER BY id", "FROM keyed")


def test_the_writers_options(db, own):
    db.execute("COPY own TO 'plain.vortex'; COPY own TO 'compact.vortex' (FORMAT vortex, COMPACT)")
    tailrace.write(tailrace.open("plain.vortex"), "expected.vortex", compact=True)
    plain, compact, expected = (Path(f"{name}.vortex").stat().st_size for name in ("plain", "compact", "expected"))
    assert compact < plain and compact == pytest.approx(expected, rel=0.01)
    with pytest.raises(duckdb.NotImplementedException, match="Unrecognized option .*compcat"):
        db.execute("COPY own TO 'a.vortex' (compcat true)")


@pytest.mark.parametrize("columns", ["(id, name)", "['id', 'name']"])
def test_bloom_filters(db, own, columns):
    db.execute(f"COPY own TO 'plain.vortex'; COPY own TO 'indexed.vortex' (bloom_filters {columns})")
    assert Path("indexed.vortex").stat().st_size > Path("plain.vortex").stat().st_size + 300_000
    assert_same(db, "FROM 'indexed.vortex' WHERE id = 777", "FROM own WHERE id = 777")


def test_a_wrong_option_is_refused_before_a_folder_is_cleared(db):
    db.execute("COPY (SELECT 1 AS a, 2 AS b) TO 'lake' (FORMAT tailrace, PARTITION_BY a)")
    with pytest.raises(duckdb.InvalidInputException, match="edition"):
        db.execute("COPY (SELECT 3 AS a, 4 AS b) TO 'lake' (FORMAT tailrace, PARTITION_BY a, OVERWRITE, edition 'x')")
    assert rows(db, "FROM read_tailrace('lake')") == [(2, 1)]


@pytest.mark.parametrize("threads", [1, 4])
def test_a_failed_copy_leaves_the_old_file_and_no_other(db, own, tmp_path, threads):
    db.execute(f"SET threads = {threads}; COPY (SELECT 1 AS a) TO 'old.vortex'")
    for path in ("old.vortex", "new.vortex"):
        with pytest.raises(duckdb.InvalidInputException, match="too late"):
            db.execute(f"COPY (SELECT if(id < 290000, name, error('too late')) FROM own) TO '{path}'")
    assert [path.name for path in tmp_path.iterdir()] == ["old.vortex"]
    assert rows(db, "FROM 'old.vortex'") == [(1,)]


def test_a_file_can_be_rewritten_from_itself(db, own):
    db.execute("COPY own TO 'a.vortex'; COPY (FROM 'a.vortex' WHERE id % 2 = 0) TO 'a.vortex'")
    assert rows(db, "SELECT count(*), max(id) FROM 'a.vortex'") == [(150000, 299998)]


@pytest.mark.parametrize(
    "destination",
    [
        "'lake' (FORMAT tailrace, PARTITION_BY p, OVERWRITE)",
        "'./lake/' (FORMAT parquet, PARTITION_BY p, OVERWRITE)",
        "'link' (FORMAT tailrace, PARTITION_BY p, OVERWRITE_OR_IGNORE)",
        "'.' (FORMAT tailrace, PER_THREAD_OUTPUT, OVERWRITE)",
        "'lake/p=1' (FORMAT tailrace, FILE_SIZE_BYTES '1MB', OVERWRITE)",
        "'lake/p=1/data_0.vortex' (USE_TMP_FILE false)",
    ],
)
def test_a_copy_that_would_destroy_its_own_input_is_refused(db, destination):
    db.execute("COPY (SELECT i, i % 40 AS p FROM range(80) AS r(i)) TO 'lake' (FORMAT tailrace, PARTITION_BY p)")
    Path("link").symlink_to("lake")
    with pytest.raises(duckdb.InvalidInputException, match="since the query reads lake/p=.*would be lost"):
        db.execute(f"COPY (WITH old AS MATERIALIZED (FROM read_tailrace('lake')) FROM old) TO {destination}")
    assert rows(db, "SELECT sum(i) FROM read_tailrace('lake')") == [(3160,)]


def test_a_folder_can_be_appended_to_itself_or_overwrite_another(db):
    db.execute("COPY (SELECT 1 AS i, 2 AS p) TO 'lake2' (FORMAT tailrace, PARTITION_BY p)")
    db.execute("COPY (FROM read_tailrace('lake2')) TO 'lake2' (FORMAT tailrace, PARTITION_BY p, APPEND)")
    db.execute("COPY (FROM read_tailrace('lake2')) TO 'lake' (FORMAT tailrace, PARTITION_BY p, OVERWRITE)")
    assert rows(db, "FROM read_tailrace('lake')") == [(1, 2), (1, 2)]


def test_return_stats(db, own):
    ((name, count, size, *_),) = db.execute("COPY own TO 'a.vortex' (RETURN_STATS)").fetchall()
    assert (name, count, size) == ("a.vortex", 300000, Path("a.vortex").stat().st_size)


def test_copy_from_casts_by_position(db):
    db.execute("COPY (SELECT '5' AS a, 2 AS b) TO 'a.vortex'; CREATE TABLE pairs (x INTEGER, y VARCHAR)")
    assert rows(db.execute("COPY pairs FROM 'a.vortex'"), "FROM pairs") == [(5, "2")]
    with pytest.raises(duckdb.InvalidInputException, match="a.vortex has 2 columns, but 1 are to be filled"):
        db.execute("COPY pairs (x) FROM 'a.vortex'")


def test_export_and_import_a_database(db, own):
    db.execute("EXPORT DATABASE 'dump' (FORMAT tailrace); ALTER TABLE own RENAME TO before; IMPORT DATABASE 'dump'")
    assert db.sql("FROM own").to_arrow_table() == db.sql("FROM before").to_arrow_table()
