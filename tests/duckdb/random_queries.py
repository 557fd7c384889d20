"""A seeded table with many types and shapes, and queries on it whose results are fully determined."""

import random

ROWS = 150_000  # Three splits of one file.

# An expression of `i`, the row's number, and of `h`, a hash that differs for each column.
COLUMNS = {
    "id": "i",
    "sorted": "(i // 7 - 5000)::INTEGER",
    "runs": "(hash(i // 500) % 90)::SMALLINT",
    "tiny": "(h % 256)::INTEGER - 128",
    "sparse": "CASE WHEN h % 97 = 0 THEN (h % 1000)::BIGINT ELSE 0 END",
    "wide": "h",
    "constant": "7::TINYINT",
    "huge": "(h % 5000)::HUGEINT * 100000000000000000000",
    "flag": "h % 5 = 0",
    "ratio": "[(h % 20000)::DOUBLE / 100 - 50, 'NaN', 'inf', '-inf', 0, '-0.0'][greatest(1, (h % 90)::INT - 83)]",
    "single": "((h % 2000)::INTEGER / 10 - 20)::FLOAT",
    "cents": "((h % 1999)::INTEGER / 100 - 9.99)::DECIMAL(4, 2)",
    "price": "((h % 10000000)::BIGINT / 100)::DECIMAL(15, 2)",
    "precise": "((h % 3000)::HUGEINT * 1000000000000000007)::DECIMAL(38, 3)",
    "day": "DATE '1969-01-01' + (i // 200)::INTEGER",
    "moment": "CASE WHEN h % 999 = 0 THEN 'infinity' ELSE make_timestamp(i * 1000003 - 50000000000) END",
    "instant": "to_timestamp((h % 100000)::BIGINT)",
    "nanos": "make_timestamp_ns((h % 1000000000000)::BIGINT - 5000000000)",
    "clock": "TIME '00:00:00' + to_seconds((h % 86400)::BIGINT)",
    "span": "to_days((h % 60)::INTEGER) + to_hours((h % 50)::INTEGER)",
    "city": "['Oslo', 'oslo', 'Bern', '', 'Zürich', '50%_off', 'a\\b', 'Llanfairpwllgwyn', '水車'][1 + (h % 9)::INT]",
    "url": "'https://site' || h % 40 || '.example/' || md5((h % 30000)::VARCHAR)[:(h % 30000 % 20)::INTEGER]",
    "word": "md5(h::VARCHAR)[:(h % 19)::INTEGER]",
    "bytes": "unhex(md5((h % 300)::VARCHAR)[:2 * (h % 300 % 16)::INTEGER])",
    "key": "md5((h % 4000)::VARCHAR)::UUID",
    "mood": "['sad', 'fine', 'glad'][1 + (h % 3)::INTEGER]::ENUM('sad', 'fine', 'glad')",
    "tags": "range((h % 4)::BIGINT)",
    "trip": "{'fare': nullif((h % 50)::INTEGER, 3), 'to': {'zone': 'z' || h % 11, 'far': nullif(h % 3, 0) = 1}}",
    "part": "(i // 40000)::INTEGER",
}
NEVER_NULL = {"id", "sorted", "constant", "single", "url", "part"}
FIELDS = ["trip.fare", "trip.to.zone", "trip.to.far", "trip.to"]
TEXT = ["city", "url", "word", "trip.to.zone"]
INTEGERS = ["id", "sorted", "runs", "tiny", "sparse", "constant", "trip.fare", "part"]
ALL = [*COLUMNS, *FIELDS]


def table_query(seed):
    def column(name, value):
        value = value.replace("h %", f"hash(i, {seed}, '{name}') %").replace("h::", f"hash(i, {seed})::")
        value = f"hash(i, {seed})" if value == "h" else value
        nulls = f"hash(i, '{name}') % 11 = 0 OR hash(i // 9000, '{name}') % 9 = 0"
        return f"{value} AS {name}" if name in NEVER_NULL else f"CASE WHEN {nulls} THEN NULL ELSE {value} END AS {name}"

    return f"SELECT {', '.join(column(*entry) for entry in COLUMNS.items())} FROM range({ROWS}) AS r(i)"


def sample_literals(db, table):
    """For each column, values that it has, and its least and greatest, as SQL."""
    literals = {}
    for name in ALL:
        picked = f"""SELECT {name} AS v FROM {table} WHERE id % 3001 = 0
                     UNION ALL SELECT unnest([min({name}), max({name})]) FROM {table}"""
        found = db.sql(f"SELECT v::VARCHAR, typeof(v) FROM ({picked}) ORDER BY 1").fetchall()
        literals[name] = [f"{'NULL' if text is None else quote(text)}::{kind}" for text, kind in found]
    return literals


def quote(text):
    return "'" + text.replace("'", "''") + "'"


class Queries:
    """Each query reads the table `{t}`."""

    def __init__(self, seed, literals):
        self.random, self.literals = random.Random(seed), literals

    def pick(self, *options):
        return self.random.choice(options)

    def value(self, column):
        return self.pick(*self.literals[column])

    def test_of(self, column):
        values = [self.value(column) for _ in range(self.pick(1, 2, 4, 9))]
        tests = [
            f"{column} {self.pick('=', '<>', '<', '<=', '>', '>=')} {values[0]}",
            f"{values[0]} {self.pick('<', '>=')} {column}",
            f"{column} {self.pick('', 'NOT')} BETWEEN {values[0]} AND {values[-1]}",
            f"{column} {self.pick('', 'NOT')} IN ({', '.join(values)})",
            f"{column} IS {self.pick('', 'NOT')} NULL",
            f"{column} IS {self.pick('', 'NOT')} DISTINCT FROM {values[0]}",
            f"coalesce({column}, {values[0]}) >= {values[-1]}",
            f"length({column}::VARCHAR) % 2 = 0",
        ]
        if column in TEXT:
            part = self.pick("o", "slo", "site1", "%", "_", "\\", "ü", "a", "", "z1", "https://site2")
            tests += [
                f"{column} {self.pick('', 'NOT')} LIKE '{self.pick('', '%', '_')}{part}{self.pick('', '%', '%1_%')}'",
                f"{self.pick('contains', 'starts_with', 'ends_with')}({column}, '{part}')",
                f"{column} COLLATE NOCASE {self.pick('=', '>')} 'OSLO'",
                f"regexp_matches({column}, '[0-4]$')",
            ] * 2
        if column in INTEGERS:
            tests += [f"{column} % 3 = 1", f"{column} > 20.5", f"{column}::DOUBLE < 1e3"]
        return self.pick(*tests)

    def condition(self):
        column = self.pick(*ALL)
        return self.pick(
            self.test_of(column),
            self.test_of(column),
            self.test_of(self.pick(*TEXT)),
            f"({self.test_of(column)} OR {self.test_of(column)})",
            f"NOT ({self.test_of(column)} AND {self.test_of(column)})",
            f"({self.test_of(column)} OR {self.test_of(self.pick(*ALL))})",
            f"{self.pick(*INTEGERS)} {self.pick('<', '=', '<>', '>=')} {self.pick(*INTEGERS)}",
        )

    def where(self):
        return " AND ".join(self.condition() for _ in range(self.pick(0, 1, 1, 1, 2, 3))) or "true"

    def columns(self):
        return ", ".join(self.random.sample(ALL, self.pick(1, 2, 5)))

    def checksum(self):
        return f"SELECT count(*), sum(hash(id, {self.columns()})) FROM {{t}} WHERE {self.where()}"

    def extremes(self):
        column = self.pick(*(name for name in ALL if name not in ("ratio", "span")))  # Those have equals that differ.
        where = self.pick("true", self.where())
        return f"SELECT count(*), count({column}), min({column}), max({column}) FROM {{t}} WHERE {where}"

    def groups(self):
        keys = ", ".join(self.random.sample(["city", "runs", "flag", "mood", "part", "constant", "trip.to.zone"], 2))
        keys = self.pick(keys, keys, "city", "url")
        return f"SELECT {keys}, count(*), sum(price) FROM {{t}} WHERE {self.where()} GROUP BY ALL ORDER BY ALL LIMIT 99"

    def limit(self):
        return f"LIMIT {self.pick(1, 7, 60, 2500)} OFFSET {self.pick(0, 0, 0, 3, 70_000, ROWS)}"

    def first_rows(self):
        return f"SELECT id, {self.columns()} FROM {{t}} WHERE {self.pick('true', self.where())} {self.limit()}"

    def top(self):
        order = (
            f"{self.pick(*ALL, 'id', 'day', 'sorted')} {self.pick('ASC', 'DESC')} NULLS {self.pick('FIRST', 'LAST')}"
        )
        return f"SELECT id, {self.columns()} FROM {{t}} WHERE {self.where()} ORDER BY {order}, id {self.limit()}"

    def top_of_first_rows(self):
        order = f"{self.pick('id', 'day', 'price')} {self.pick('ASC', 'DESC')}"
        return f"SELECT id FROM (FROM {{t}} WHERE {self.where()} LIMIT 70000) ORDER BY {order}, id LIMIT 5"

    def join(self):
        key = self.pick(*ALL)
        other = self.pick(*INTEGERS) if key in INTEGERS else key
        keys = f"SELECT DISTINCT {other} AS k FROM {{t}} WHERE id % {self.pick(17, 997, 20011, ROWS)} = 5"
        kind, equals = self.pick("", "SEMI", "ANTI", "RIGHT"), self.pick("=", "=", "IS NOT DISTINCT FROM")
        rows = f"SELECT id, {key} AS j, hash({self.columns()}) AS v FROM {{t}} WHERE {self.where()}"
        return f"SELECT count(*), sum(hash(id, v)) FROM ({rows}) {kind} JOIN ({keys}) ON j {equals} k"

    def twice(self):
        """DuckDB shares the work of two plans that it takes to be the same."""
        total = f"SELECT part, sum(hash({self.columns()})) AS total FROM {{t}} WHERE"
        first, second = (f"({total} {self.condition()} GROUP BY ALL)" for _ in range(2))
        return f"FROM {first} FULL JOIN {second} USING (part) ORDER BY part"

    def query(self):
        kinds = self.checksum, self.checksum, self.extremes, self.groups, self.first_rows, self.top, self.top
        return self.pick(*kinds, self.top_of_first_rows, self.join, self.join, self.twice)()
