"""The Python package's own part: arguments, sources, errors, pickling, threads and signals."""

import ast
import datetime as dt
import gc
import graphlib
import inspect
import io
import multiprocessing
import os
import pickle
import subprocess
import sys
import textwrap
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from counting import CountingFile
from support import assert_same

import tailrace

TABLE = pa.table({"n": np.arange(300_000), "parity": ["even", "odd"] * 150_000})


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("package") / "numbers.vortex"
    tailrace.write(TABLE, path)
    return path


def python(code, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split()


class Pipe(io.RawIOBase):
    """Cannot seek, and moves only a little at a time."""

    def __init__(self, data=b""):
        self.data = io.BytesIO(data)

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[:50_000])

    def write(self, data):
        return self.data.write(data[:1000])


# Sources and destinations


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, pa.py_buffer, io.BytesIO, pa.BufferReader, Pipe])
@pytest.mark.parametrize("format", ["vortex", "arrows"])
def test_a_table_is_read_from_any_bytes_or_binary_file(wrap, format):
    scan = tailrace.open(wrap(tailrace.dumps(TABLE, format))).scan(threads=2)
    gc.collect()
    assert_same(pa.table(scan), TABLE)


def test_an_arrow_stream_can_be_filtered_once():
    scan = tailrace.open(TABLE).scan(where="n < 2")
    assert_same(pa.Table.from_batches(scan), TABLE[:2])
    with pytest.raises(tailrace.Error, match="once"):
        scan.count()


def test_a_binary_file_gets_every_byte_and_names_the_format(tmp_path):
    expected, pipe = tailrace.dumps(TABLE[:5000], "csv"), Pipe()
    assert tailrace.write(TABLE[:5000], pipe, format="csv") == (5000, len(expected))
    assert pipe.data.getvalue() == expected
    with open(tmp_path / "out.csv", "wb") as file:
        tailrace.write(TABLE[:5000], file)
    assert (tmp_path / "out.csv").read_bytes() == expected


def test_what_a_file_object_raises_is_the_cause(path):
    class Failing(io.BytesIO):
        error = None

        def read(self, size=-1):
            return super().read(size) if self.error is None else self.write(b"")

        def write(self, data):
            raise self.error

    source = Failing(path.read_bytes())
    scan = tailrace.open(source).scan(threads=2)
    source.error = ConnectionError("the line went dead")
    for action in (lambda: list(scan), lambda: tailrace.write(TABLE, source, format="csv")):
        with pytest.raises(tailrace.Error, match="the line went dead") as caught:
            action()
        assert (caught.value.code, caught.value.__cause__) == ("io", source.error)
    source.error = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        list(scan)


def test_lists_give_the_multi_form_and_dicts_are_json():
    response = tailrace.dumps([TABLE[:1], TABLE[:2]], "cube-default", envelope={"queryType": "blendingQuery"})
    assert response.count(b'"parity":"even"') == 2


# Arguments

OSLO = dt.timezone(dt.timedelta(hours=1))
VALUES = [
    (pa.array([2**63, 1], pa.uint64()), [2**63, np.uint64(2**63), Decimal(2**63), pa.scalar(2**63, pa.uint64())]),
    (pa.array([True, False]), [True, np.True_]),
    (pa.array([0.5, 1], pa.float32()), [0.5, np.float32(0.5), Decimal("0.5")]),
    (pa.array(["it's", ""]), ["it's", np.str_("it's"), pa.scalar("it's")]),
    (pa.array([b"\xff", b""]), [b"\xff", bytearray(b"\xff")]),
    (pa.array([uuid.UUID(int=7).bytes, bytes(16)], pa.uuid()), [uuid.UUID(int=7)]),
    (pa.array([-1, 0], pa.date32()), [dt.date(1969, 12, 31), np.datetime64("1969-12-31"), pa.scalar(-1, pa.date32())]),
    (
        pa.array([3_600_000_001, 0], pa.time64("us")),
        [dt.time(1, 0, 0, 1), pa.scalar(3_600_000_001_000, pa.time64("ns"))],
    ),
    (pa.array([-1, 0], pa.timestamp("us", "UTC")), [dt.datetime(1970, 1, 1, 0, 59, 59, 999_999, OSLO)]),
    (
        pa.array([-1, 0], pa.timestamp("ns")),
        [pd.Timestamp(-1), np.datetime64(-1, "ns"), pa.scalar(-1, pa.timestamp("ns"))],
    ),
    (pa.array([-1, 0], pa.duration("ns")), [pd.Timedelta(-1), np.timedelta64(-1, "ns")]),
    (pa.array([86_401, 0], pa.duration("s")), [dt.timedelta(1, 1)]),
]


@pytest.mark.parametrize("column, spellings", VALUES, ids=[str(column.type) for column, _ in VALUES])
def test_a_value_of_any_library_is_a_parameter(column, spellings):
    file = tailrace.open(tailrace.dumps(pa.table({"v": column, "row": [0, 1]}), "arrow"))
    for value in spellings:
        scan = file.scan("row", where="v = ? AND v IN ?", params=[value, [value]])
        assert pa.table(scan)["row"].to_pylist() == [0], repr(value)


def test_any_collection_is_a_list_and_any_missing_value_is_null(path):
    file = tailrace.open(path)
    for listed in ([1, 2], {1, 2}, range(1, 3), iter([1, 2]), np.array([1, 2]), pa.array([1, 2]), pd.Series([1, 2])):
        assert sum(split.count() for split in file.scan(where="n IN ?", params=[listed]).splits()) == 2
    for missing in (None, pd.NA, pd.NaT, np.datetime64("NaT", "ns"), pa.scalar(None, pa.int64())):
        assert file.scan(where="n <> ?", params=[missing]).count() == 0


@pytest.mark.parametrize(
    "rows", [[3, 7], range(3, 8, 4), np.array([3, 0, 7], np.int8)[::2], pa.array([3, 7])], ids=type
)
def test_rows_are_any_integers(rows, path):
    assert pa.table(tailrace.open(path).scan(rows=rows))["n"].to_pylist() == [3, 7]


def test_either_end_of_a_row_range_may_be_left_open(path):
    file = tailrace.open(path)
    assert file.scan("n", row_range=(None, 2)).to_arrow()["n"].to_pylist() == [0, 1]
    rest = file.scan("n", row_range=(299_997, None), offset=1)
    for scans in ([rest], rest.splits(), [pickle.loads(pickle.dumps(rest))]):
        assert [n for scan in scans for n in scan.to_arrow()["n"].to_pylist()] == [299_998, 299_999]
    assert "rows from 299,997," in repr(rest)
    assert file.scan(row_range=(300_001, None)).count() == 0


MISTAKES = {
    'did you mean "memory_map"': lambda file: tailrace.open(b"", memorymap=True),
    'did you mean "limit"': lambda file: file.scan(limt=1),
    'did you mean "threads"': lambda file: tailrace.dumps(file, "csv", thread=1),
    'unknown option "filesystem"(?!.*"filesystem")': lambda file: tailrace.dumps(file, "csv", filesystem=None),
    'did you mean "output_delimiter"': lambda file: tailrace.dumps(file, "csv", delimiter=";"),
    "an output takes output_header": lambda file: tailrace.open(tailrace.dumps(file.head(), "arrow"), header=False),
    r"an option of scan\(\)": lambda file: tailrace.open(b"", columns=["n"]),
    r"an option of open\(\)": lambda file: file.scan(types={"n": "int8"}),
    r"an option of write\(\)": lambda file: file.scan(compact=True),
    'have the format "ndjson"': lambda file: tailrace.dumps(file, "jsonl"),
    'have the format "csv".*output_delimiter': lambda file: tailrace.dumps(file, "tsv"),
    "not a path.*tailrace.open": lambda file: tailrace.dumps(Path("trips.csv"), "json"),
    "source must be": lambda file: tailrace.open(7),
    "empty": lambda file: tailrace.open([]),
    "null character": lambda file: tailrace.open("a\0.vortex"),
    '"rb"': lambda file: tailrace.open(io.StringIO()),
    '"wb"': lambda file: tailrace.write(file, io.StringIO(), format="csv"),
    "data must be": lambda file: tailrace.dumps({"n": [1]}, "csv"),
    "cannot take the DataFrame": lambda file: tailrace.dumps(pd.DataFrame({"mixed": [1, "a"]}), "csv"),
    "each of columns": lambda file: file.scan([0]),
    "not valid Unicode": lambda file: file.scan(where="parity = '\udc80'"),
    "params must be": lambda file: file.scan(where="parity = ?", params="odd"),
    "no where": lambda file: file.scan(params=[1]),
    "type object": lambda file: file.scan(where="n = ?", params=[object()]),
    "at least 0, not -1": lambda file: file.scan(rows=np.array([-1])),
    "a row number, not bool": lambda file: file.scan(rows=[False, True]),
    "an integer, not float": lambda file: file.scan(limit=1.5),
    "the end of row_range": lambda file: file.scan(row_range=(5, 4)),
    "threads must be at least 1": lambda file: file.scan(threads=0),
    "strings must be": lambda file: file.scan(strings="view"),
    "memory_limit must be": lambda file: file.scan(memory_limit="lots"),
    "request is not JSON": lambda file: tailrace.dumps(file, "cube-default", request={"at": dt.date.min}),
    "cannot pickle": lambda file: pickle.dumps(tailrace.open(TABLE)),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_wrong_argument_is_named(message, path):
    with pytest.raises(tailrace.Error, match=message) as caught:
        MISTAKES[message](tailrace.open(path))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, str(copy)) == ("invalid_argument", str(caught.value))


def test_a_requested_schema_picks_the_layouts(path):
    schema = pa.schema({"n": pa.int64(), "parity": pa.binary_view()})
    assert pa.RecordBatchReader.from_stream(tailrace.open(path), schema).read_next_batch().schema == schema


# Showing


def test_repr_shows_the_table(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    file = tailrace.open(path.name)
    assert repr(file).splitlines() == [
        "<tailrace.File 'numbers.vortex', vortex, 300,000 rows, 2 columns>",
        "  n       int64",
        "  parity  string",
    ]
    heading = repr(file.scan("n", where="n > 1", limit=0)).splitlines()[0]
    assert heading == "<tailrace.Scan of 'numbers.vortex', where n > 1, limit 0, 1 column>"


def test_a_file_and_a_scan_give_tables_and_frames(path):
    file = tailrace.open(path)
    odd = TABLE[1::2]
    for source, expected in [(file, TABLE), (file.scan(where="parity = 'odd'"), odd), (file.scan(limit=0), TABLE[:0])]:
        assert (source.schema, source.to_arrow()) == (expected.schema, expected)
        assert (source.head(), source.head(2), source.head(0)) == (expected[:5], expected[:2], expected[:0])
        pd.testing.assert_frame_equal(source.to_pandas(), expected.to_pandas())
    assert file.scan(offset=7, limit=2).head() == TABLE[7:9]
    assert file.to_pandas(types_mapper=pd.ArrowDtype)["n"].dtype == "int64[pyarrow]"


@pytest.mark.parametrize(
    "wrap, unwrap",
    [(lambda n: n, lambda n: n), (lambda n: [n], lambda n: n[0]), (lambda n: {"a": n}, lambda n: n["a"])],
    ids=["plain", "list", "struct"],
)
def test_to_pandas_rounds_no_integer(wrap, unwrap):
    frame = tailrace.open(pa.table({"id": [wrap(2**53 + 1), wrap(None)]})).to_pandas()
    assert int(unwrap(frame["id"][0])) == 2**53 + 1


def shown_rows(table):
    page = ElementTree.fromstring(table._repr_html_())
    assert {element.tag for element in page.iter()} <= {"div", "p", "table", "thead", "tbody", "tr", "th", "td", "i"}
    return [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]


def test_a_notebook_shows_the_first_rows_and_text_stays_text(path):
    name, texts = "<b>&amp;", ["<b>bold</b>", "a\x1b\u202e", "x" * 500, None]
    file = tailrace.open(tailrace.dumps(pa.table({name: texts}), "vortex"))
    expected = [name, "string", "<b>bold</b>", r"'a\x1b\u202e'", "x" * 79 + "…", "null"]
    assert shown_rows(file) == [[text] for text in expected]
    assert shown_rows(file.scan(where=f"\"{name}\" = '<b>bold</b>'"))[2:] == [["<b>bold</b>"]]
    assert shown_rows(tailrace.open(path).scan("n"))[2:] == [[str(n)] for n in range(10)] + [["…"]]


def test_a_notebook_leaves_a_stream_unread():
    for source in (TABLE, Pipe(tailrace.dumps(TABLE, "arrows"))):
        file = tailrace.open(source)
        assert shown_rows(file) == [["n", "parity"], ["int64", "string"]]
        assert file.to_arrow() == TABLE


def test_only_these_names_are_public():
    def public(names):
        return sorted(name for name in names if not name.startswith("_"))

    names = ["Error", "File", "InputWarning", "Scan", "Summary", "dumps", "iter_bytes", "open", "write"]
    assert public(dir(tailrace)) == tailrace.__all__ == names
    assert public(module.name for module in Path(tailrace.__file__).resolve().parent.glob("*.py")) == []
    shared = ["head", "schema", "to_arrow", "to_dataset", "to_pandas", "to_polars"]
    assert public(dir(tailrace.File)) == sorted([*shared, "close", "num_rows", "scan", "take"])
    assert public(dir(tailrace.Scan)) == sorted([*shared, "count", "splits"])


def test_the_modules_import_each_other_without_a_circle():
    """Imports within functions and for type checkers count too."""
    imported = {}
    for module in Path(tailrace.__file__).parent.glob("*.py"):
        nodes = [node for node in ast.walk(ast.parse(module.read_text())) if isinstance(node, ast.ImportFrom)]
        imported[module.stem] = {node.module or alias.name for node in nodes if node.level for alias in node.names}
    order = list(graphlib.TopologicalSorter(imported).static_order())
    assert order.index("_pushdown") < order.index("_file")


def test_everything_public_is_documented():
    members = [getattr(tailrace, name) for name in tailrace.__all__]
    members += [m for kind in (tailrace.File, tailrace.Scan) for name, m in inspect.getmembers(kind) if name[0] != "_"]
    assert all(map(inspect.getdoc, members))
    assert [name for name in tailrace._core.INPUT_OPTIONS if name not in tailrace.open.__doc__] == []
    assert [name for name in tailrace._core.SCAN_OPTIONS if f"{name}: " not in tailrace.File.scan.__doc__] == []
    assert [name for name in tailrace._core.OUTPUT_OPTIONS if name not in tailrace.write.__doc__] == []


def test_converting_imports_no_other_library(path):
    code = "import sys, tailrace; tailrace.dumps(tailrace.open(sys.argv[1]), 'csv'); print(*sys.modules)"
    assert not {"pyarrow", "numpy", "decimal", "json"} & set(python(code, path))


# Splits, threads and processes


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"where": "n > 250000"},
        {"rows": range(5, 300_000, 999)},
        {"row_range": (9, 200_000)},
        {"limit": 150_000},
        {"rows": []},
    ],
    ids=str,
)
def test_pickled_splits_give_the_rows_of_their_scan(options, path):
    scan = tailrace.open(path).scan(**options)
    parts = [batch for split in scan.splits() for batch in pickle.loads(pickle.dumps(split))]
    assert_same(pa.Table.from_batches(parts, pa.schema(scan)), pa.table(scan))


@pytest.mark.parametrize("format", ["arrow", "parquet", "csv", "ndjson"])
def test_a_split_does_not_read_the_rows_before_it(format):
    table = pa.table({"n": np.random.default_rng(1).integers(1 << 62, size=400_000), "parity": ["a", "b"] * 200_000})
    scan = tailrace.open(table).scan(batch_rows=40_000, dictionaries=["parity"] if format == "arrow" else [])
    data = tailrace.dumps(scan, format, **({"row_group_rows": 40_000} if format == "parquet" else {}))
    source = CountingFile(data)
    file = tailrace.open(source)
    splits = file.scan().splits()
    source.bytes_read = 0
    assert pa.concat_tables(map(pa.table, splits)).cast(table.schema) == table
    assert len(splits) > 5 and source.bytes_read < 3 * len(data)
    rows = [0, 39_999, 40_000, 250_000, 399_999]
    assert pa.table(file.scan(rows=rows)).cast(table.schema) == table.take(rows)


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor(2), ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))], ids=type
)
def test_splits_run_in_a_pool(pool, path):
    with pool:
        assert sum(pool.map(tailrace.Scan.count, tailrace.open(path).scan(where="parity = 'odd'").splits())) == 150_000


def test_a_pickle_is_pinned_to_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.makedirs("drops/day=2")
    tailrace.write(TABLE[:2], "drops/day=2/b.vortex")
    pickled = pickle.dumps(tailrace.open("drops").scan(["day", "n"]))
    tailrace.write(TABLE[:9], "drops/day=2/a.vortex")
    monkeypatch.chdir("drops")
    assert pa.table(pickle.loads(pickled)).to_pydict() == {"day": [2, 2], "n": [0, 1]}
    tailrace.write(TABLE[:900], "day=2/b.vortex")
    with pytest.raises(tailrace.Error, match="b.vortex has changed"):
        pickle.loads(pickled).count()


def test_streams_that_call_python_can_be_dropped_or_left_at_exit(path):
    code = """
        import sys, pyarrow as pa, tailrace
        scan = tailrace.open(open(sys.argv[1], "rb")).scan(threads=4, batch_rows=100)
        for _ in range(20):
            reader, batches = pa.RecordBatchReader.from_stream(scan), iter(scan)
            rows = len(reader.read_next_batch()) + len(next(batches))
        print(rows)
    """
    assert python(code, path) == ["200"]


@pytest.mark.parametrize("work", ["pa.table(scan)", "scan.count()", "list(scan)", "tailrace.write(scan, 'out.csv')"])
def test_ctrl_c_stops_a_scan_that_would_never_end(work, tmp_path, monkeypatch):
    """No Python code runs and no batch is delivered, so only the library can notice the signal."""
    code = f"""
        import contextlib, os, signal, threading, pyarrow as pa, tailrace
        signal.signal(signal.SIGINT, signal.default_int_handler)
        batch, (read_end, write_end) = pa.record_batch({{"n": range(100_000)}}), os.pipe()

        def feed():
            writer = pa.ipc.new_stream(open(write_end, "wb", buffering=0), batch.schema)
            for count in range(10**9):
                writer.write(batch)
                if count == 20:
                    os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=feed, daemon=True).start()
        scan = tailrace.open(f"/dev/fd/{{read_end}}").scan(where="n < 0")
        try:
            with contextlib.suppress(OSError):  # A consumer raises an error of its own first.
                {work}
        except KeyboardInterrupt:
            print("interrupted", *os.listdir(), flush=True)
        os._exit(0)
    """
    monkeypatch.chdir(tmp_path)
    assert python(code) == ["interrupted"]


@pytest.mark.parametrize("row", ["1,2", '{"a": 1}'])
def test_ctrl_c_stops_the_opening_of_text(row, tmp_path):
    """The file holds 300 GB of text."""
    frame = pa.compress(f"{row}\n".encode() * ((16 << 20) // (len(row) + 1)), "zstd", asbytes=True)
    (tmp_path / "rows").write_bytes(frame * 20_000)
    code = """
        import signal, sys, tailrace, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
            tailrace.open(sys.argv[1])
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert python(code, tmp_path / "rows") == ["interrupted"]
