"""The commands that answer a small question about a table."""

import json
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from random_tables import random_table
from shell import run
from support import parse_json, write_vortex

import tailrace

TRIPS = pa.table(
    {"id": [3, 1, 2], "city": ["Oslo", None, ""], "tags": [["a"], None, None]},
    pa.schema([pa.field("id", pa.int32(), nullable=False), ("city", pa.string()), ("tags", pa.list_(pa.string()))]),
)


@pytest.fixture(autouse=True)
def work_in_a_folder_with_trips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tailrace.write(TRIPS, "trips.vortex")


def lines(*arguments, **options):
    return run(*arguments, **options).stdout.decode().splitlines()


def stats(*arguments, **options):
    report = parse_json(run("stats", *arguments, "--json", **options).stdout)
    return report["rows"], [(column["min"], column["max"], column["null_count"]) for column in report["columns"]]


def test_count_prints_a_bare_number(flights):
    assert lines("count", flights) == ["27004"]
    assert lines("count", flights, "--limit", 5) == ["5"]
    assert lines("count", flights, "--where", "dest = ?", "--param", "SEA", "--offset", 3) == ["250"]
    assert lines("count", "-", input=tailrace.dumps(TRIPS, "arrows")) == ["3"]


def test_schema_has_names_and_types():
    assert lines("schema", "trips.vortex") == ["id    int32 not null", "city  string", "tags  list<item: string>"]
    columns = [{"name": field.name, "type": str(field.type), "nullable": field.nullable} for field in TRIPS.schema]
    assert json.loads(run("schema", "trips.vortex", "--json").stdout) == {"columns": columns}


def test_stats_are_a_table_for_people():
    assert lines("stats", "trips.vortex") == [
        "column  type                nulls  min  max",
        "id      int32                   0  1    3",
        'city    string                  1  ""   Oslo',
        "tags    list<item: string>      2",
        "3 rows",
    ]


@pytest.mark.parametrize(
    "flags, expected",
    [
        (["--where", "id < 3"], (2, [(1, 2, 0), ("", "", 1), (None, None, 2)])),
        (["--limit", 0, "--columns", "id"], (0, [(None, None, 0)])),
        (["--columns", "city", "--fill-null", "city=Zug"], (3, [("", "Zug", 0)])),
        (["--columns", "id,id"], (3, [(1, 3, 0)] * 2)),
        (["--exclude", "city,tags", "--row-index-column", "row", "--rename", "id=city"], (3, [(1, 3, 0), (0, 2, 0)])),
    ],
    ids=str,
)
def test_stats_are_those_of_the_selection(flags, expected):
    assert stats("trips.vortex", *flags) == expected


def extremes(column):
    """Found by sorting in pyarrow, and spelt as a JSON output spells them."""
    values = column.drop_null()
    if pa.types.is_floating(values.type):
        values = values.filter(pc.invert(pc.is_nan(values.cast(pa.float64()))))
    if pa.types.is_nested(values.type) or len(values) == 0:
        return None, None
    order = pc.sort_indices(values.cast(pa.float64()) if pa.types.is_floating(values.type) else values)
    ends = parse_json(tailrace.dumps(pa.table({"value": values.take([order[0].as_py(), order[-1].as_py()])}), "json"))
    return ends[0]["value"], ends[1]["value"]


WRITERS = {
    "vortex": lambda table: tailrace.write(table, "table", format="vortex"),
    "reference": lambda table: write_vortex("reference", table, "table"),
    "parquet": lambda table: tailrace.write(table, "table", format="parquet", row_group_rows=700),
    "pyarrow": lambda table: pq.write_table(table, "table", row_group_size=700),
    "arrows": lambda table: tailrace.write(table, "table", format="arrows"),
    "folder": lambda table: tailrace.write(table, "table", format="vortex", file_rows=700),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("seed", range(3))
def test_stats_agree_with_the_values(seed, writer):
    table = random_table(seed, rows=2000, columns=20)
    table = table.append_column("long", pa.array("x" * 100 + str(n) for n in range(2000)))
    table = table.append_column("nan", pa.array(np.full(2000, np.nan)))
    WRITERS[writer](table)
    stored = tailrace.open("table").to_arrow()
    assert stats("table") == (2000, [(*extremes(column), column.null_count) for column in stored.columns])


def test_stats_spell_extensions_and_dictionaries_as_their_values():
    ids = [uuid.UUID(int=7), uuid.UUID(int=1 << 127)]
    kinds = pa.DictionaryArray.from_arrays([2, 1], ["a", "b", "c", "d"])
    tailrace.write(pa.table({"id": pa.array([id.bytes for id in ids], pa.uuid()), "kind": kinds}), "in.vortex")
    assert stats("in.vortex") == (2, [(str(ids[0]), str(ids[1]), 0), ("b", "c", 0)])


@pytest.mark.parametrize("format", ["vortex", "parquet"])
def test_exact_footers_answer_without_the_values(format, tmp_path):
    """The values are damaged, so any command that read them would fail."""
    values = np.random.default_rng(1).integers(1 << 40, size=400_000)
    tailrace.write(pa.table({"n": values}), "table", format=format, file_rows=200_000)
    first = min((tmp_path / "table").iterdir())
    data = bytearray(first.read_bytes())
    data[5000] ^= 1
    first.write_bytes(data)
    run("cat", "table", status=1)
    assert stats("table") == (400_000, [(values.min(), values.max(), 0)])
    assert lines("count", "table") == ["400000"]
    assert lines("cat", "table", "--tail", 1) == [f'{{"n":{values[-1]}}}']
