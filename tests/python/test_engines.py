"""DuckDB, Polars and pyarrow over `to_dataset()` and `to_polars()`: the engine's own answer, from fewer bytes."""

import datetime as dt
import pickle
from decimal import Decimal

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pytest
from counting import ROWS, CountingFile, sorted_table
from polars.testing import assert_frame_equal
from support import INF, NAN, assert_same, duck

import tailrace
from tailrace import _arrow_filters, _polars

HOSTILE = "x' OR '1'='1"
TABLE = pa.table(
    {
        "row": range(6),
        "n": pa.array([1, 2, None, -3, 2**53 + 1, 2**53]),
        "x": [1.5, NAN, None, -0.0, 0.0, INF],
        "f": pa.array([0.1, 0.5, None, NAN, 2, 3], pa.float32()),
        "s": ["a%b", "axb", None, "", HOSTILE, "Äb"],
        'o"dd. name': [True, False, None, True, False, True],
        "day": pa.array([0, 1, None, -1, 5, 6], pa.date32()),
        "at": pa.array([0, 1, None, -1, 1000, 1001], pa.timestamp("ns")),
        "money": pa.array([Decimal("1.25"), Decimal("1.30"), None, 0, -1, 9], pa.decimal128(5, 2)),
        "trip": [{"fare": 1}, {"fare": None}, None, {"fare": 7}, {"fare": 9}, {"fare": 1}],
    }
)
ODD = 'o"dd. name'


@pytest.fixture(scope="module")
def file():
    return tailrace.open(tailrace.dumps(TABLE, "vortex"))


field = pc.field
ARROW_PUSHED = [
    field("n") > 1,
    pc.scalar(2) >= field("n"),
    ~(field("n") == 2) | field("s").is_null(),
    field("n").isin([1, 2**53 + 1]),
    ~field("n").isin([1, 2]),
    field("x") > 1,
    ~(field("x") >= 0),
    field("x") != 0,
    field("f") <= 0.5,
    field("s") == HOSTILE,
    pc.starts_with(field("s"), "a") & pc.match_substring(field("s"), "x"),
    field(ODD),
    field("day") < dt.date(1970, 1, 2),
    field("at") > pa.scalar(1000, pa.timestamp("ns")),
    field("money") > Decimal("1.25"),
    field("trip", "fare").is_valid() & (field("trip", "fare") < 8),
]
ARROW_LEFT = [
    field("f") == 0.1,
    field("x") == NAN,
    field("x").isin([0.0]),
    field("x").is_null(nan_is_null=True),
    field("n").isin([1, None]),
    field("n") == pa.scalar(None, pa.int64()),
    field("n") > field("row"),
    (field("row") > 0) & (field("row") + 1 < 4),
    pc.starts_with(field("s"), "a%"),
    pc.starts_with(field("s"), "ä", ignore_case=True),
    field(0) > 2,
]


@pytest.mark.parametrize(
    "filter, is_pushed", [(f, True) for f in ARROW_PUSHED] + [(f, False) for f in ARROW_LEFT], ids=str
)
def test_a_dataset_filters_as_pyarrow_does(filter, is_pushed, file):
    expected = ds.dataset(TABLE).to_table(["row"], filter)
    assert_same(file.to_dataset().to_table(["row"], filter), expected)
    assert file.to_dataset().count_rows(filter) == len(expected)
    assert _arrow_filters.translate(filter, TABLE.schema)[1] == is_pushed


def test_a_dataset_compares_with_a_decimal_of_a_finer_scale(file):
    """pyarrow 21 is no second opinion here, since it finds no rows."""
    filter = field("money") > Decimal("1.255")
    assert file.to_dataset().to_table(["row"], filter)["row"].to_pylist() == [1, 5]
    assert _arrow_filters.translate(filter, TABLE.schema)[1]


def test_a_dataset_does_all_that_pyarrows_do(file, tmp_path):
    simple = ["row", "n"]
    actions = [
        lambda d: d.head(2, simple, field("n") > 1),
        lambda d: d.head(1, simple, field("n") > field("row")),
        lambda d: d.take([3, 0], simple),
        lambda d: d.to_table({"twice": field("row") * 2}, field("s") != ""),
        lambda d: d.to_table(["trip.fare"]),
        lambda d: pa.Table.from_batches(d.to_batches(simple, batch_size=4)),
        lambda d: d.scanner().to_table().select(simple),
        lambda d: d.filter(field("n") > 0).filter(field("row") < 5).scanner(simple).to_reader().read_all(),
        lambda d: d.filter(field("n") > 0).sort_by("s").to_table(simple),
        lambda d: ds.Scanner.from_dataset(d, columns=simple).to_table(),
    ]
    for action in actions:
        assert_same(action(file.to_dataset()), action(ds.dataset(TABLE)))
    ds.write_dataset(file.to_dataset(), tmp_path, format="arrow")
    dataset = pickle.loads(pickle.dumps(tailrace.open(tmp_path).to_dataset().filter(field("n") > 1)))
    assert dataset.count_rows() == 3


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_threads": False},
        {"columns": ["n"], "filter": field("n") > 1},
        {"columns": {"twice": field("row") * 2}},
    ],
    ids=str,
)
def test_a_scanner_does_all_that_pyarrows_does_and_more_than_once(options, tmp_path):
    table = TABLE.select(["row", "n"])

    def written(scanner):
        ds.write_dataset(scanner, tmp_path, format="parquet", existing_data_behavior="delete_matching")
        return ds.dataset(tmp_path).to_table()

    def queried(scanner):
        with duck() as connection:
            return connection.from_arrow(scanner).limit(2).fetchall()

    actions = [
        lambda s: (s.count_rows(), s.projected_schema, s.dataset_schema),
        lambda s: s.to_table(),
        lambda s: s.head(1),
        lambda s: (s.take([1, 0]), s.take(pa.array([1], pa.uint8())), s.take(pa.array([], pa.int64()))),
        lambda s: pa.Table.from_batches(tagged.record_batch for tagged in s.scan_batches()),
        written,
        queried,
    ]
    ours = tailrace.open(tailrace.dumps(table, "vortex")).to_dataset().scanner(**options)
    for action in actions:
        assert action(ours) == action(ds.dataset(table).scanner(**options))


@pytest.mark.parametrize(
    "where",
    [
        "n IN (1, 2, 7)",
        "n NOT IN (1, 7)",
        "n = 1 OR n = -3",
        "x > 1",
        "s LIKE 'a%'",
        "s > 'b' AND day > '1970-01-01'",
        "trip.fare = 1",
        "money <= 1.25",
    ],
)
def test_duckdb_gives_its_own_answer(where, file):
    with duck() as connection:
        connection.register("dataset", file.to_dataset())
        connection.from_arrow(TABLE).create("own")
        got, expected = (
            connection.sql(f"SELECT row FROM {name} WHERE {where}").fetchall() for name in ("dataset", "own")
        )
    assert got == expected


col = pl.col
POLARS_PUSHED = [
    col("n") > 1,
    pl.lit(2) >= col("n"),
    (col("n") != 2) | col("s").is_null(),
    ~col("n").is_in([1, 2**53 + 1]),
    col("n").is_between(1, 2**53, closed="left"),
    col("x") > 1,
    col("x") == 0,
    col("f") == 0.1,
    col("s") == HOSTILE,
    col("s").str.contains("b"),
    col("s").str.ends_with("b") & ~col("s").str.contains("x", literal=True),
    col(ODD),
    col("day") < dt.date(1970, 1, 2),
    col("at") >= dt.datetime(1970, 1, 1, microsecond=1),
    col("money") > Decimal("1.25"),
    col("trip").struct.field("fare") < 8,
]
POLARS_LEFT = [
    col("x") == NAN,
    col("x") < INF,
    col("n").is_in([1, None], nulls_equal=True),
    col("n").eq_missing(None) | (col("n") > col("row")),
    (col("row") > 0) & (col("row") % 2 == 0),
    col("s").str.contains("^a.b"),
    col("s").str.contains("a|b"),
    col("s").str.starts_with("a%"),
]


@pytest.mark.parametrize(
    "filter, is_pushed", [(f, True) for f in POLARS_PUSHED] + [(f, False) for f in POLARS_LEFT], ids=str
)
def test_polars_gives_its_own_answer(filter, is_pushed, file, monkeypatch):
    translate, translations = _polars._translate, []

    def recording(filters, schema):
        pushed, applied = translate(filters, schema)
        translations.append((pushed, len(applied) == len(filters)))
        return pushed, applied

    monkeypatch.setattr(_polars, "_translate", recording)
    for query in (lambda f: f.filter(filter), lambda f: f.head(4).filter(filter).select("row").head(2)):
        assert_frame_equal(query(file.to_polars()).collect(), query(pl.LazyFrame(TABLE)).collect())
    pushed, is_exact = translations[0]
    assert is_exact == is_pushed
    assert not any("'" in condition.text for condition in pushed)


SCANS = {
    "columns": {"columns": ["s", "n", "row", "trip.fare"]},
    "exclude": {"exclude": ["x", "f"]},
    "where": {"where": "row = ? OR row > ?", "params": [0, 1]},
    "rows": {"rows": [0, 2, 3]},
    "limit": {"limit": 3},
    "offset": {"offset": 2},
    "rename": {"rename": {"n": "row", "row": "n"}},
    "fill_null": {"fill_null": {"n": 7}},
    "row_index_column": {"exclude": "row", "row_index_column": "row"},
    "dictionaries": {"dictionaries": "s"},
}


@pytest.mark.parametrize("name", SCANS)
def test_an_engine_queries_a_scan_as_it_would_the_scans_result(name, file):
    scan = file.scan(**SCANS[name])
    for query in (
        lambda frame: frame.filter(col("n") > 1).select("row", "s"),
        lambda frame: frame.filter(col("n") > 1, col("row") % 2 == 0).select(pl.len()),
        lambda frame: frame.head(2).filter(col("row") > 0).select(pl.last()),
        lambda frame: frame.select(pl.len()),
    ):
        assert_frame_equal(query(scan.to_polars()).collect(), query(pl.LazyFrame(scan.to_arrow())).collect())

    ours, theirs = scan.to_dataset(), ds.dataset(scan.to_arrow())
    for columns in (["row", "s"], [scan.schema.names[-1], "n"]):
        assert ours.to_table(columns, pc.field("n") > 1) == theirs.to_table(columns, pc.field("n") > 1)
        assert ours.head(1, columns) == theirs.head(1, columns)
    assert ours.count_rows(pc.field("n") > 1) == theirs.count_rows(pc.field("n") > 1)


def test_categories_keep_the_order_that_polars_gives_them():
    frame = pl.DataFrame({"level": pl.Series(["low", "high", "middle"], dtype=pl.Enum(["low", "middle", "high"]))})
    lazy = tailrace.open(tailrace.dumps(frame, "vortex")).to_polars()
    for filter in (col("level") > "low", col("level") == "high"):
        assert_frame_equal(lazy.filter(filter).collect(), frame.filter(filter))


def test_polars_filters_by_a_function_of_numpy(file):
    assert file.to_polars().filter(np.sqrt(col("row")) > 2).collect()["row"].to_list() == [5]


@pytest.mark.parametrize("kind", [pa.decimal32(5, 2), pa.decimal64(12, 2)], ids=str)
def test_polars_reads_narrow_decimals_at_any_depth(kind):
    values = pa.array([1, Decimal("-2.5"), None, 3], kind)
    table = pa.table(
        {
            "plain": values,
            "listed": pa.ListArray.from_arrays([0, 1, 1, 3, 4], values),
            "trip": pa.StructArray.from_arrays([values], ["fare"]),
        }
    )
    lazy = tailrace.open(tailrace.dumps(table, "vortex")).to_polars()
    assert lazy.collect().to_dicts() == table.to_pylist()
    assert lazy.filter(col("plain") > 1).select("plain").collect().item() == 3


@pytest.mark.filterwarnings("ignore::tailrace.InputWarning")
def test_polars_reads_every_value_of_files_whose_enums_differ(tmp_path):
    frames = []
    for name, values in (("a", ["x", "y"]), ("b", ["z", "y"])):
        frame = pl.DataFrame({"e": pl.Series(values, dtype=pl.Enum(values))})
        frames.append(frame.with_columns(listed=pl.concat_list("e"), nested=pl.struct("e")))
        tailrace.write(frames[-1], tmp_path / f"{name}.arrow")
    expected = [row for frame in frames for row in frame.to_dicts()]
    assert tailrace.open(tmp_path).to_polars().collect().to_dicts() == expected
    assert pl.DataFrame(tailrace.open(tmp_path)).to_dicts() == expected


@pytest.fixture(scope="module")
def large():
    return tailrace.dumps(sorted_table(), "vortex")


def in_duckdb(query):
    def run(file):
        with duck() as connection:
            return len(connection.register("t", file.to_dataset()).sql(query).fetchall())

    return run


NARROW_QUERIES = {
    "duckdb columns": (in_duckdb("SELECT max(noise3) FROM t"), 1),
    "duckdb filter": (in_duckdb("SELECT * FROM t WHERE id IN (7, 9, 4000)"), 3),
    "pyarrow limit": (lambda file: len(file.to_dataset().head(5)), 5),
    "polars columns": (lambda file: len(file.to_polars().select("noise3").collect()), ROWS),
    "polars filter": (lambda file: len(file.to_polars().filter(col("id") < 10, col("id") % 2 == 0).collect()), 5),
    "polars count": (lambda file: file.to_polars().select(pl.len()).collect().item(), ROWS),
    "polars on a scan": (lambda file: len(file.scan(where="id > 3").to_polars().filter(col("id") < 10).collect()), 6),
    "polars limit": (lambda file: len(file.to_polars().head(5).collect()), 5),
}


@pytest.mark.parametrize("name", NARROW_QUERIES)
def test_a_narrow_query_reads_a_small_part(name, large):
    source, (query, rows) = CountingFile(large), NARROW_QUERIES[name]
    assert query(tailrace.open(source)) == rows
    assert source.bytes_read < len(large) / 3
