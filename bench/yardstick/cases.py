"""The workloads. A new case is a new row."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np

from . import data

Term = tuple[str, str, Any]  # Column, SQL operator, value. A LIKE pattern is always %text%.
OPERATORS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">=": operator.ge}
LITERALS = {date: "DATE '{}'", str: "'{}'", Decimal: "{}"}


@dataclass(frozen=True)
class Case:
    name: str
    table: str
    contenders: tuple[str, ...]
    source: str = "vortex"  # The cached file's kind; "arrow" is loaded into memory before timing.
    sink: str = "table"  # "table" keeps the batches, "drop" drops them, anything else is a file format.
    columns: list[str] | None = None
    where: tuple[Term, ...] = ()
    take: int = 0
    offsets: bool = False  # Strings must come out with 32-bit offsets; otherwise views do as well.
    encoding: str = ""  # What a Vortex input holds, or what a Parquet output must use.
    compression: str = ""  # Parquet's codec, or "compact" for Vortex.
    seed: int = 0
    memory_map: bool = True  # Whether Tailrace maps the file of a scan that keeps its batches.

    def path(self) -> str:
        return str(data.file(self.table, self.source, self.seed, self.encoding))

    def codec(self) -> str:
        return self.compression.replace("none", "uncompressed")

    def rows(self) -> np.ndarray | None:
        if not self.take:
            return None
        count = data.table(self.table, self.seed).num_rows
        return np.sort(np.random.default_rng(self.seed).choice(count, self.take, replace=False)).astype(np.uint64)

    def sql(self) -> str | None:
        return " AND ".join(f"{name} {op} {LITERALS[type(v)].format(v)}" for name, op, v in self.where) or None

    def predicate(self, column: Callable[[str], Any], like: Callable[[Any, str], Any], literal: Any = None) -> Any:
        """The filter in a library's own expressions, or None."""
        terms = [
            like(column(name), v) if op == "LIKE" else OPERATORS[op](column(name), literal(name, v) if literal else v)
            for name, op, v in self.where
        ]
        return reduce(operator.and_, terms) if terms else None


Q6: tuple[Term, ...] = (
    ("l_shipdate", ">=", date(1994, 1, 1)),
    ("l_shipdate", "<", date(1995, 1, 1)),
    ("l_discount", ">=", Decimal("0.05")),
    ("l_discount", "<=", Decimal("0.07")),
    ("l_quantity", "<", Decimal("24.00")),
)
SCANS: list[tuple[str, str, dict[str, Any]]] = [
    ("lineitem", "full", {}),
    ("lineitem", "project", dict(columns=["l_orderkey", "l_extendedprice", "l_shipdate"])),
    ("lineitem", "q6", dict(columns=["l_extendedprice", "l_discount"], where=Q6)),
    ("lineitem", "take10", dict(take=10)),
    ("lineitem", "take10000", dict(take=10_000)),
    ("orders", "full", {}),
    ("orders", "equal", dict(columns=["o_orderkey", "o_totalprice"], where=(("o_clerk", "=", "Clerk#000000123"),))),
    ("orders", "like", dict(columns=["o_orderkey", "o_comment"], where=(("o_comment", "LIKE", "%special requests%"),))),
    ("flights", "full", {}),
    ("flights", "equal", dict(where=(("dest", "=", "SEA"),))),
    ("flights", "take10", dict(take=10)),
    ("wide", "open", dict(columns=["c1234"])),
]
STRINGS = [("fsst", "urls", "2025.vortex"), ("onpair", "urls", "vortex"), ("zstd", "urls", "compact.vortex")]
STRINGS += [("dict", "repeats", "vortex")]
STRINGS += [(encoding, f"{table}-nullable", source) for encoding, table, source in STRINGS]
STRINGS += [("fsst", "text", "2025.vortex"), ("onpair", "text", "vortex")]
REAL = ("lineitem-small", "flights")
OTHER = ("customer", "part", "partsupp", "scripts", "logs")
VORTEX = ("tailrace", "vortex-data")
JSON = ("tailrace", "arro3", "polars", "duckdb")
PARQUET = (*JSON, "pyarrow")
DELTA = ("tailrace", "arro3", "pyarrow")  # The others cannot write DELTA_BYTE_ARRAY, which one case shows.
CUBE_FORMATS = ("cube-compact", "cube-columnar", "cube-default")
CUBE = (*JSON, *(f"tailrace:{sink}" for sink in CUBE_FORMATS))


def every_job(table: str) -> list[Case]:
    return [
        Case(f"other/{table}-scan", table, (*VORTEX, "polars")),
        Case(f"other/{table}-parquet", table, PARQUET, "arrow", "parquet", compression="zstd"),
        Case(f"other/{table}-ndjson", table, JSON, "arrow", "ndjson"),
        Case(f"other/{table}-vortex", table, VORTEX, "arrow", "vortex", compression="default"),
    ]


def all_cases(seed: int, memory_map: bool = True) -> list[Case]:
    large = [t for t in data.FIXED if t.startswith(("large", "medium"))]
    cases = [
        *(Case(f"strings/{e}-{t}", t, (*VORTEX, "copy"), s, offsets=True, encoding=e) for e, t, s in STRINGS),
        *(Case(f"scan/{t}-{n}", t, (*VORTEX, "pyarrow", "polars", "duckdb"), **query) for t, n, query in SCANS),
        *(Case(f"export/{t}-parquet", t, PARQUET, sink="parquet", compression="zstd") for t in REAL),
        *(Case(f"export/{t}-ndjson", t, JSON, sink="ndjson") for t in REAL),
        *(
            Case(
                f"parquet/{t}",
                t,
                PARQUET if t.endswith("dense") else DELTA,
                "arrow",
                "parquet",
                encoding="delta_byte_array",
                compression="none",
            )
            for t in large
        ),
        *(
            Case(f"parquet/{t}-{c}", t, PARQUET, "arrow", "parquet", compression=c)
            for t in REAL
            for c in ("snappy", "zstd")
        ),
        *(Case(f"json/{t}", t, CUBE, "arrow", "ndjson") for t in ("cube-float", "cube-decimal")),
        *(Case(f"json/{t}", t, JSON, "arrow", "ndjson") for t in ("decimal128", "decimal256", *REAL)),
        *(
            Case(f"write/{t}-{c}", t, (*VORTEX, "pyarrow:zstd-parquet"), "arrow", "vortex", compression=c)
            for t in (*REAL, "urls", "tiny")
            for c in ("default", "compact")
        ),
        *(
            Case(f"memory/{t}", t, (*(("tailrace",) if "x3" in t else VORTEX), "vortex-data:lean"), sink="drop")
            for t in ("nested", "nested-x3", "lineitem", "lineitem-x3")
        ),
        *(case for t in OTHER for case in every_job(t)),
    ]
    return [replace(case, seed=seed, memory_map=memory_map) for case in cases]
