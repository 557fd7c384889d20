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
        "spark.sql.python.filterPushdown.enabled": "true",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session


def read(spark, path, **options):
    return spark.read.format("tailrace").options(**options).load(str(path))


def test_a_filter_leaves_fewer_tasks(spark, tmp_path):
    tailrace.write(pa.table({"id": np.arange(2_000_000), "n": np.arange(2_000_000) % 7}), tmp_path / "t.vortex")
    frame = read(spark, tmp_path / "t.vortex", task_rows=600_000)
    assert frame.rdd.getNumPartitions() >= 4
    assert frame.agg(functions.count("id"), functions.sum("id")).first() == (2_000_000, 1_999_999_000_000)
    last = frame.filter("id >= 1999990 AND n % 2 = 0")
    assert last.rdd.getNumPartitions() == 1
    assert [row.id for row in last.collect()] == [i for i in range(1_999_990, 2_000_000) if i % 7 % 2 == 0]
    assert frame.filter("id < 0").count() == 0


def test_types_and_filters_give_sparks_own_answer(spark, tmp_path):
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
    frame = read(spark, tmp_path / "t.vortex")
    own = spark.createDataFrame(frame.toArrow(), frame.schema)
    assert own.select("big", "word", "trip.stops").first() == (2**64 - 1, "it's", [255])
    filters = [
        "big > 1 AND x > 100 AND word IN ('it''s', 'b') AND money < 1.3 AND trip.stops IS NOT NULL",
        "day <> DATE '2024-02-29' AND at < TIMESTAMP '1970-01-01 00:00:00.000001' AND startswith(word, 'a%')",
        "clock >= TIMESTAMP_NTZ '1970-01-01 00:00:01' AND NOT endswith(word, 'x')",
        "x IS NULL",
    ]
    for where in filters:
        expected = own.filter(where).select("big").collect()
        assert len(expected) == 1 and frame.filter(where).select("big").collect() == expected, where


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
    (example,) = examples("python.md", "python")
    exec(example.replace('load("', f'load("{tmp_path}/').replace('save("', f'save("{tmp_path}/'), {"spark": spark})
    assert sorted(scan("late")["origin"].to_pylist()) == ["EWR", "JFK", "JFK"]
