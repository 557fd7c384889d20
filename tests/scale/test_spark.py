"""The data source in a local Spark, on loopback."""

import datetime as dt
import os
import sys
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from guides import enter_a_checkout, examples
from pyspark.sql import SparkSession, functions
from support import NAN, scan

import tailrace


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session


def read(spark, path, **options):
    return spark.read.format("tailrace").options(**options).load(str(path))


def test_the_option_where_leaves_fewer_tasks(spark, tmp_path):
    tailrace.write(pa.table({"id": np.arange(2_000_000), "n": np.arange(2_000_000) % 7}), tmp_path / "t.vortex")
    frame = read(spark, tmp_path / "t.vortex", task_rows=600_000)
    assert frame.rdd.getNumPartitions() >= 4
    assert frame.agg(functions.count("id"), functions.sum("id")).first() == (2_000_000, 1_999_999_000_000)
    last = read(spark, tmp_path / "t.vortex", task_rows=600_000, where="id >= 1999990 AND n <> 0", columns="ID")
    assert last.rdd.getNumPartitions() == 1
    assert [row.id for row in last.collect()] == [i for i in range(1_999_990, 2_000_000) if i % 7 != 0]
    assert read(spark, tmp_path / "t.vortex", where="id < 0").count() == 0


def test_a_filter_stays_within_its_query_even_where_spark_may_push_it(spark, tmp_path):
    tailrace.write(pa.table({"id": range(100)}), tmp_path / "t.vortex")
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    try:
        frame = read(spark, tmp_path / "t.vortex")
        both = frame.filter("id < 3").union(frame.filter("id >= 98"))
        assert sorted(row.id for row in both.collect()) == [0, 1, 2, 98, 99]
        assert frame.count() == 100
    finally:
        spark.conf.unset("spark.sql.python.filterPushdown.enabled")


def test_columns_are_matched_in_any_case_and_at_any_depth(spark, tmp_path):
    table = pa.table({"ZipCode": [501], "Year": [2026], "Trips": [[{"Fare": 1, "Tip": 2}]]})
    for name in "ab":
        tailrace.write(table, tmp_path / f"{name}.vortex")
    options = {"types.ZipCode": "string", "types": "Year=int16"}
    frame = spark.read.format("tailrace").options(**options).load([f"file:{tmp_path}/{name}.vortex" for name in "ab"])
    assert frame.dtypes[:2] == [("ZipCode", "string"), ("Year", "smallint")]
    assert [row.ZipCode for row in frame.collect()] == ["501", "501"]
    reader = spark.read.format("tailrace").schema("trips array<struct<TIP long, fare double>>, ZIPCODE long")
    assert reader.load(str(tmp_path / "a.vortex")).first() == ([(2, 1.0)], 501)


def test_every_type_is_read_as_one_of_sparks(spark, tmp_path):
    table = pa.table(
        {
            "big": pa.array([2**64 - 1, 1, None], pa.uint64()),
            "x": [NAN, 1.5, None],
            "word": pa.array(["it's", "a%", None]).dictionary_encode(),
            "money": pa.array([Decimal("1.25"), 2, None], pa.decimal32(5, 2)),
            "day": [dt.date(2024, 2, 29), dt.date(1969, 1, 1), None],
            "at": pa.array([1000, 0, None], pa.timestamp("ns", "Europe/Oslo")),
            "clock": pa.array([1, 0, None], pa.timestamp("s")),
            "trip": pa.array(
                [{"stops": [255]}, {"stops": None}, None], pa.struct({"stops": pa.large_list(pa.uint8())})
            ),
        }
    )
    tailrace.write(table, tmp_path / "t.vortex")
    rows = read(spark, tmp_path / "t.vortex").selectExpr(
        "big", "isnan(x)", "word", "money", "day", "unix_micros(at)", "string(clock)", "trip.stops"
    )
    assert rows.collect() == [
        (2**64 - 1, True, "it's", Decimal("1.25"), dt.date(2024, 2, 29), 1, "1970-01-01 00:00:01", [255]),
        (1, False, "a%", 2, dt.date(1969, 1, 1), 0, "1970-01-01 00:00:00", None),
        (None, False, None, None, None, None, None, None),
    ]


def test_variants_and_the_instants_of_a_java_zone_survive_a_trip(spark, tmp_path):
    spark.conf.set("spark.sql.session.timeZone", "GMT+08:00")
    try:
        frame = spark.sql("""
            SELECT n, parse_json(text) AS v, array(parse_json(text)) AS listed,
                struct(TIMESTAMP '1970-01-01' AS at) AS s
            FROM VALUES (1, '{"a":1}'), (2, NULL) AS t(n, text)
        """)
        frame.coalesce(1).write.format("tailrace").mode("overwrite").save(f"file:{tmp_path}/out")
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert tailrace.dumps(tailrace.open(tmp_path / "out").scan(["v", "listed"]), "ndjson").split() == [
        b'{"v":{"a":1},"listed":[{"a":1}]}',
        b'{"v":null,"listed":[null]}',
    ]
    assert scan(tmp_path / "out").schema.field("s").type.field("at").type == pa.timestamp("us", "UTC")
    back = read(spark, tmp_path / "out").selectExpr("to_json(v)", "to_json(listed[0])", "unix_seconds(s.at)")
    assert back.collect() == [('{"a":1}', '{"a":1}', -8 * 3600), (None, None, -8 * 3600)]


def test_a_dynamic_overwrite_keeps_the_partitions_that_get_no_rows(spark, tmp_path):
    def overwrite(rows, mode):
        writer = spark.sql(f"SELECT * FROM VALUES {rows} AS t(n, Day)").write.format("tailrace").mode("overwrite")
        writer.options(partition_by="day", partitionOverwriteMode=mode).save(str(tmp_path))
        return sorted(scan(tmp_path)["n"].to_pylist())

    assert overwrite("(1, 'mon'), (2, 'tue')", "dynamic") == [1, 2]
    assert overwrite("(3, 'tue'), (4, 'tue')", "DYNAMIC") == [1, 3, 4]
    assert overwrite("(5, 'tue')", "static") == [5]


def test_files_join_the_table_only_when_the_job_commits(spark, tmp_path):
    def write(frame, mode):
        frame.write.format("tailrace").option("compact", "true").mode(mode).save(str(tmp_path))

    def ids():
        return sorted(scan(tmp_path)["id"].to_pylist())

    write(spark.range(0, 10, numPartitions=2), "append")
    write(spark.range(10, 12, numPartitions=3), "append")
    assert ids() == list(range(12))
    before = sorted(tmp_path.iterdir())
    with pytest.raises(Exception, match="on purpose"):
        write(
            spark.range(100, numPartitions=2).selectExpr("if(id < 99, id, raise_error('on purpose')) AS id"),
            "overwrite",
        )
    assert sorted(tmp_path.iterdir()) == before
    write(spark.range(3), "overwrite")
    assert ids() == [0, 1, 2]
    write(spark.range(0), "overwrite")
    assert ids() == []


def test_the_guide(spark, tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    (example,) = (code for code in examples("python.md", "python") if "spark.read" in code)
    exec(example.replace('load("', f'load("{tmp_path}/').replace('save("', f'save("{tmp_path}/'), {"spark": spark})
    assert sorted(scan("late")["origin"].to_pylist()) == ["EWR", "JFK", "JFK"]
