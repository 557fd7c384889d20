"""Filters give DuckDB's rows, whether or not statistics prune."""

import datetime as dt
import random
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from support import INF, NAN, assert_filters_like_duckdb, both_writers, orders, write_vortex

import tailrace

ROWS = 25_000
WORDS = ["", "a", "ab", "abc", "a%c", "b_", "Zoë", "zoo", "日本語", "it's", "a long phrase that no view holds inline"]
PATTERNS = [
    "%",
    "",
    "a%",
    "%a",
    "%b%",
    "a_c",
    "_",
    "__%",
    "%o_",
    "Zo_",
    "_本%",
    "%a%c",
    "a%b%c",
    "%1_3%",
    "%phrase%view%",
]


def make_table():
    """Most columns rise with the row number, so that zones can be skipped, and have one stretch of nulls."""
    rng = np.random.default_rng(5)

    def rising(low, high):
        return np.clip(np.linspace(low, high, ROWS) + rng.normal(0, (high - low) / 50, ROWS), low, high)

    def column(values, data_type=None):
        nulls = rng.random(ROWS) < 0.05
        start = rng.choice([0, 8192, ROWS])
        nulls[start : start + 8300] = True
        return pa.array(values, data_type, mask=nulls)

    floats = rising(-50, 50).round(1)
    floats[rng.choice(9000, 400)] = rng.choice([NAN, -NAN, INF, -INF, -0.0, 0.0], 400)
    fields = [column(rising(-50, 50).astype("i4")), column(rng.choice(WORDS, ROWS).tolist())]
    return pa.table(
        {
            "row": np.arange(ROWS),
            "tiny": column(rising(-128, 127).astype("i1")),
            "whole": column(rising(-90, 90).astype("i8")),
            "runs": pa.array(np.arange(ROWS) // 700, pa.uint16()),
            "huge": column(rng.choice(np.array([0, 7, 2**63, 2**64 - 1], "u8"), ROWS)),
            "price": column([Decimal(int(x)) / 100 for x in rising(-5000, 5000)], pa.decimal128(9, 2)),
            "wide": column([Decimal(int(x)) / 2 for x in rising(-99, 99)], pa.decimal128(30, 3)),
            "real": column(floats),
            "single": column(floats.astype("f4")),
            "word": column(sorted(rng.choice(WORDS, ROWS).tolist())),
            "text": column([f"{word}{i % 977}" for i, word in enumerate(rng.choice(WORDS, ROWS))]),
            "day": column(rising(-20, 20).astype("i4"), pa.date32()),
            "moment": column(rising(-480, 480).astype("i8") * 3_600_000, pa.timestamp("ms")),
            "paid": column(rising(0, 1) > 0.4),
            "trip": pa.StructArray.from_arrays(fields, ["fare", "city"], mask=pa.array(rng.random(ROWS) < 0.2)),
        }
    )


class Predicates:
    EXACT = ("tiny", "whole", "runs", "huge", "price", "wide", "trip.fare")
    FLOATS = ("real", "single")
    TEXTS = ("word", "text", "trip.city")
    TIMES = ("day", "moment")

    def __init__(self, seed):
        self.random = random.Random(seed)

    def value(self, column):
        pick, between = self.random.choice, self.random.randint
        if between(0, 30) == 0:
            return "NULL"
        if column in self.TEXTS:
            return "'" + pick(WORDS).replace("'", "''") + pick(["", "", "12"]) + "'"
        if column in self.TIMES:
            moment = dt.datetime(1970, 1, 1) + dt.timedelta(hours=between(-500, 500), milliseconds=pick([0, 0, 0.5]))
            return pick([f"DATE '{moment.date()}'", f"TIMESTAMP '{moment}'"])
        if column in self.FLOATS:
            return pick([f"{between(-500, 500) / 10}"] * 4 + ["0", "-0.0", "'NaN'", "'Infinity'", "'-Infinity'"])
        return str(pick([between(-60, 60)] * 4 + [between(-600, 600) / 8, -128, 127, 300, 2**63, 2**64 - 1]))

    def leaf(self):
        pick = self.random.choice
        family = pick([self.EXACT, self.EXACT, self.FLOATS, self.TEXTS, self.TIMES])
        column, negation, operator = pick(family), pick(["", "NOT "]), pick(["=", "<>", "<", "<=", ">", ">="])
        # DuckDB gives a list one type, which text cannot share with numbers.
        values = [self.value(column) for _ in range(self.random.randint(2, 7))]
        values = [v for v in values if family is not self.FLOATS or "'" not in v] + ["NULL"] * 2
        forms = [
            f"{column} {operator} {self.value(column)}",
            f"{self.value(column)} {operator} {column}",
            f"{column} {operator} {pick(family)}",
            f"{column} {negation}BETWEEN {values[0]} AND {values[1]}",
            f"{column} {negation}IN ({', '.join(values[:-2] or values)})",
            f"{pick([column, 'trip'])} IS {negation}NULL",
            f"{pick(self.TEXTS)} {negation}LIKE '{pick(PATTERNS)}'",
            pick(["paid", "paid = FALSE", "paid <> TRUE", "TRUE", "1 > 2", "NULL", "real < price", "whole >= real"]),
        ]
        return self.random.choices(forms, [5, 2, 1, 2, 3, 1, 2, 1])[0]

    def tree(self, depth):
        if depth == 0:
            return self.leaf()
        parts = [self.tree(self.random.randrange(depth)) for _ in range(self.random.randint(2, 3))]
        return self.random.choice(["", "", "NOT "]) + "(" + self.random.choice([" AND ", " OR "]).join(parts) + ")"


@pytest.fixture(scope="module")
def sources():
    """The same rows in DuckDB, in files with zones and encodings, and in a stream with neither."""
    table = make_table()
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("arrow_rows", table)
        database.execute("CREATE TABLE source AS FROM arrow_rows")
        stored = {
            "vortex": tailrace.dumps(table, "vortex"),
            "compact": tailrace.dumps(table, "vortex", compact=True),
            "arrows": tailrace.dumps(table, "arrows"),
        }
        yield database, {name: tailrace.open(data) for name, data in stored.items()}


@pytest.mark.parametrize("depth", [0, 1, 3])
def test_random_predicates_agree_with_duckdb(sources, depth):
    database, files = sources
    predicates = Predicates(seed=depth)
    for _ in range(150):
        where = predicates.tree(depth)
        expected = np.flatnonzero(database.sql(f"SELECT ({where}) IS TRUE AS keep FROM source").fetchnumpy()["keep"])
        for name, file in files.items():
            found = pa.table(file.scan(["row"], where=where))["row"].to_numpy()
            assert np.array_equal(found, expected), f"{name}: {where}"


def test_statistics_leave_out_the_splits_that_cannot_match():
    file = tailrace.open(tailrace.dumps(pa.table({"n": np.arange(1_000_000)}), "vortex"))
    assert len(file.scan().splits()) > 2
    assert len(file.scan(where="n IN (5, 999999)").splits()) == 2
    assert file.scan(where="NOT (n >= 0)").splits() == []


def matches(values, data_type, where, *params):
    table = pa.table({"x": pa.array(values, data_type), "row": range(len(values))})
    scan = tailrace.open(tailrace.dumps(table, "arrows")).scan(["row"], where=where, params=list(params))
    return pa.table(scan)["row"].to_pylist()


ID = uuid.UUID("123e4567-e89b-12d3-a456-426614174000")
NOON = dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC)


@pytest.mark.parametrize(
    ("values", "data_type", "where", "params", "rows"),
    [
        ([2**63 - 1, 2**63 - 2], pa.int64(), "x > 9223372036854775806.5", [], [0]),
        ([2**62, 2**62 + 1], pa.int64(), "x = ?", [float(2**62)], [0]),
        ([1, None], pa.int8(), "x < 1e300 AND x > ? AND x < ?", [-INF, NAN], [0]),
        ([-(2**63), 5, 6, 2**63 - 1], pa.int64(), "x IN ?", [[-(2**63), 6, 2**63 - 1]], [0, 2, 3]),
        ([Decimal("0.05"), Decimal("0.06")], pa.decimal128(4, 2), "x = ?", [0.05], [0]),
        ([10**60, 10**60 + 1, 3], pa.decimal256(70, 0), "x IN (1e60, 3, 9)", [], [0, 2]),
        ([0.1, 0.2], pa.float32(), "x = ?", [0.1], [0]),
        (np.array([0.1, 0.2], "f2"), pa.float16(), "x = 0.1", [], [0]),
        ([3e38, INF], pa.float32(), "x > 1e300", [], [1]),
        ([1, None], pa.int8(), "x IN ?", [[]], []),
        ([1, None], pa.int8(), "? IS NULL OR x = ?", [None, None], [0, 1]),
        (["x' OR TRUE OR '", "y"], pa.string(), "x = ?", ["x' OR TRUE OR '"], [0]),
        (["50%", "500"], pa.string_view(), "x LIKE '%0!%' ESCAPE '!'", [], [0]),
        ([b"\xff\x00", b"\xff", b"a"], pa.binary(), "x > ?", [b"\xff"], [0]),
        ([b"ab", b"cd"], pa.binary(2), "x <> 'ab'", [], [1]),
        ([bytes(16), ID.bytes], pa.uuid(), f"x = '{ID}'", [], [1]),
        ([NOON], pa.timestamp("s", "Asia/Tokyo"), "x = TIMESTAMP '2024-06-01 14:00:00+02:00' AND x = ?", [NOON], [0]),
        ([0, None], pa.timestamp("ns"), "x < DATE '9999-12-31'", [], [0]),
        ([dt.time(1), dt.time(1, 0, 1)], pa.time32("s"), "x > TIME '01:00:00.5'", [], [1]),
        ([1, 2], pa.duration("s"), "x >= ?", [dt.timedelta(seconds=1.5)], [1]),
        ([[1], None], pa.list_(pa.int8()), "x IS NULL", [], [1]),
        ([None], pa.null(), "x = 1 OR NOT x = 'a'", [], []),
    ],
)
def test_literals_keep_their_exact_value(values, data_type, where, params, rows):
    assert matches(values, data_type, where, *params) == rows


def test_long_lists_and_chains():
    wanted = range(0, 30_000, 3)
    assert matches([str(n) for n in range(7)], pa.string(), "x IN ?", [str(n) for n in wanted]) == [0, 3, 6]
    assert matches(list(range(7)), pa.int32(), " OR ".join(f"x = {n}" for n in wanted)) == [0, 3, 6]


def test_like_finds_text_that_is_cut_between_tokens(tmp_path):
    rng = random.Random(4)
    words = ["".join(rng.choices("abcdeé", k=rng.randint(1, 12))) for _ in range(300)]
    texts = [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(30_000)]
    path = tmp_path / "texts.vortex"
    tailrace.write(pa.table({"text": [text or None for text in texts]}), path)
    assert b"vortex.onpair" in path.read_bytes()
    file = tailrace.open(path)
    for _ in range(100):
        text = rng.choice(texts) or "x"
        run = text[rng.randrange(len(text)) :][: rng.randint(1, 24)]
        assert file.scan(where="text LIKE ?", params=[f"%{run}%"]).count() == sum(run in text for text in texts), run


@both_writers
def test_filters_follow_three_valued_logic(writer, tmp_path):
    path = tmp_path / "table.vortex"
    table = orders()
    filters = [
        "units <> 7",
        "NOT (units > 50)",
        "units = NULL",
        "units > 90 OR paid",
        "NOT (units > 90 AND paid = TRUE)",
        "units IS NULL AND paid IS NOT NULL",
        "units IN (1, 2, NULL)",
        "units NOT IN (1, 2, NULL)",
        "\"ship to\" NOT IN ('north', '')",
        "\"ship to\" = 'ship''s hold' OR paid = FALSE AND id BETWEEN 8191 AND 8193",
    ]
    assert_filters_like_duckdb(write_vortex(writer, table, path), table, filters)


@both_writers
def test_a_literal_need_not_have_its_columns_type(writer, tmp_path):
    path = tmp_path / "table.vortex"
    table = orders()
    filters = [
        "units > 60.5",
        "units < 1000",
        "units = 263",
        "price >= 20",
        "price <= 19.995",
        "\"at\" >= DATE '2023-11-20'",
        "\"at\" < TIMESTAMP '2023-11-14 22:14:20.0004'",
        "\"at\" = '2023-11-14 22:15:20'",
    ]
    assert_filters_like_duckdb(write_vortex(writer, table, path), table, filters)


@both_writers
@pytest.mark.parametrize("date_type", [pa.date32(), pa.date64()], ids=["days", "milliseconds"])
def test_dates_compare_with_a_timestamp_that_has_a_time_of_day(writer, date_type, tmp_path):
    path = tmp_path / "table.vortex"
    days = [dt.date(2021, 5, 9), dt.date(2021, 5, 10), None, dt.date(2021, 5, 11), dt.date(1960, 1, 1)]
    table = pa.table({"d": pa.array(days, date_type)})
    moments = ["2021-05-10 09:30:00", "2021-05-11 00:00:00", "1960-01-01 18:00:00"]
    filters = [f"d {op} TIMESTAMP '{moment}'" for op in ("<", "=", ">=") for moment in moments]
    assert_filters_like_duckdb(write_vortex(writer, table, path), table, filters)


@both_writers
def test_pruning_keeps_nan_rows(writer, tmp_path):
    path = tmp_path / "table.vortex"
    values = np.linspace(1, 5, 40_000)
    values[[3, 20_000]] = NAN
    values[24_576:32_768] = NAN
    table = pa.table({"x": values})
    filters = ["x >= 'NaN'", "x = 'NaN'", "x < 'NaN'", "x > 100", "x > 'Infinity'", "NOT (x <= 5)", "x <> 1"]
    assert_filters_like_duckdb(write_vortex(writer, table, path), table, filters)


@both_writers
def test_both_zeros_are_equal_in_filters(writer, tmp_path):
    path = tmp_path / "table.vortex"
    table = pa.table({"x": np.repeat([-0.0, 0.0, -1.0], 10_000)})
    filters = ["x = 0", "x < 0", "x >= 0", "x != 0", "x IN (0, 7)"]
    assert_filters_like_duckdb(write_vortex(writer, table, path), table, filters)


@both_writers
@pytest.mark.parametrize("options", [{"columns": ["flwo"]}, {"where": "flwo > 1"}], ids=["columns", "where"])
def test_a_misspelt_column_is_named_in_the_error(writer, options, tmp_path):
    path = tmp_path / "table.vortex"
    write_vortex(writer, pa.table({"flow": [1]}), path)
    with pytest.raises(tailrace.Error, match="flwo"):
        tailrace.open(path).scan(**options)
