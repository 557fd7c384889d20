"""Outputs whose rows come a piece at a time, and those whose bytes are pulled."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener
from wsgiref.simple_server import make_server

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pytest
from guides import ROOT, examples
from support import MIB, assert_same, peak_growth

import tailrace

FORMATS = [
    "vortex",
    "parquet",
    "arrow",
    "arrows",
    "json",
    "ndjson",
    "csv",
    "cube-default",
    "cube-compact",
    "cube-columnar",
]
TABLE = pa.table({"n": np.arange(100_000), "parity": ["even", "odd"] * 50_000})


@pytest.fixture(scope="module")
def file():
    return tailrace.open(tailrace.dumps(TABLE, "vortex"))


# What is written

SOURCES = {
    "a list of batches": lambda file: TABLE.to_batches(30_000),
    "a generator of tables": lambda file: (TABLE[start : start + 30_000] for start in range(0, 120_001, 30_000)),
    "every kind of item": lambda file: iter(
        [
            TABLE[:10],
            TABLE[10:20].to_pandas(),
            pl.from_arrow(TABLE[20:30]),
            pl.from_arrow(TABLE[30:40]).lazy(),
            ds.dataset(TABLE[40:50]),
            file.scan(offset=50, dictionaries="parity"),
        ]
    ),
    "a lazy frame": lambda file: pl.from_arrow(TABLE).lazy().reverse().sort("n"),
    "a lazy frame of ours": lambda file: file.to_polars(),
    "a dataset": lambda file: ds.dataset(TABLE),
    "a scanner": lambda file: ds.dataset(TABLE).scanner(),
    "a dataset of ours": lambda file: file.to_dataset(),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", ["out.vortex", "out.parquet", "out.arrow", "out.csv"])
def test_any_source_is_written_as_one_table(source, name, file, tmp_path):
    assert tailrace.write(SOURCES[source](file), tmp_path / name).rows == TABLE.num_rows
    assert_same(tailrace.open(tmp_path / name).to_arrow(), TABLE)


def test_a_lazy_source_keeps_its_filter_and_even_without_rows_its_columns(file):
    for most in (0, 3):
        for source in (
            pl.from_arrow(TABLE).lazy().filter(pl.col("n") < most),
            ds.dataset(TABLE).filter(pc.field("n") < most),
            file.to_dataset().filter(pc.field("n") < most),
        ):
            assert tailrace.dumps(source, "csv") == tailrace.dumps(TABLE[:most], "csv")


def test_frames_in_pieces_fill_a_folder_with_their_own_categories(tmp_path):
    frames = [
        pd.DataFrame({"key": [1, 2], "kind": pd.Categorical(kinds)}, range(2 * i, 2 * i + 2))
        for i, kinds in enumerate([["a", "b"], ["c", "a"]])
    ]
    tailrace.write(frames, tmp_path, format="vortex", partition_by="key")
    assert tailrace.open(tmp_path).to_arrow().to_pydict() == {"key": [1, 1, 2, 2], "kind": ["a", "c", "b", "a"]}


def test_filtered_items_leave_out_the_entries_of_other_rows():
    file = tailrace.open(
        tailrace.dumps(pa.table({"who": pa.array(["ann", "hidden", "bob"]).dictionary_encode()}), "arrow")
    )
    assert b"hidden" not in tailrace.dumps((file.scan(rows=[row]) for row in (0, 2)), "arrows")


@pytest.mark.parametrize(
    "items, message",
    [
        ([], "no items"),
        ([7], "each item of data must be"),
        ([TABLE, {"n": [1]}], "each item of data must be"),
        ([TABLE, TABLE, TABLE.select(["n"])], "item 2 has 1 columns"),
        ([TABLE, TABLE.select(["parity", "n"])], 'column 0 of item 1 is "parity"'),
        ([pa.table({"n": [1]}), pa.table({"n": [1.5]})], '"n" of double, but .* expects "n" of int64'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_item_is_named_and_leaves_no_file(items, message, tmp_path):
    with pytest.raises(tailrace.Error, match=message) as caught:
        tailrace.write(iter(items), tmp_path / "out.vortex")
    assert (caught.value.code, list(tmp_path.iterdir())) == ("invalid_argument", [])


@pytest.mark.parametrize("good_items", [0, 2])
def test_what_an_iterable_raises_is_the_cause_and_the_old_file_stays(good_items, tmp_path):
    failure = ConnectionError("the line went dead")

    def items():
        yield from [TABLE] * good_items
        raise failure

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(tailrace.Error, match="the line went dead") as caught:
        tailrace.write(items(), tmp_path / "out.csv")
    assert caught.value.__cause__ is failure
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_lazy_frame_that_cannot_be_planned_is_named():
    with pytest.raises(tailrace.Error, match='cannot run the LazyFrame.*"fair"') as caught:
        tailrace.dumps(pl.LazyFrame({"fare": [1]}).select("fair"), "csv")
    assert isinstance(caught.value.__cause__, pl.exceptions.ColumnNotFoundError)


# What is pulled


@pytest.mark.parametrize("format", FORMATS)
def test_the_chunks_are_the_bytes_of_dumps(format, file):
    for scan in (file.scan(batch_rows=30_000, threads=3), file.scan(limit=0)):
        chunks = list(tailrace.iter_bytes(scan, format))
        assert b"".join(chunks) == tailrace.dumps(scan, format)
        assert all(0 < len(chunk) <= MIB for chunk in chunks)


def test_the_multi_form_is_pulled_too():
    results = [TABLE[:2], TABLE[:0], TABLE[2:3]]
    response = json.loads(b"".join(tailrace.iter_bytes(results, "cube-columnar")))
    assert [result["data"]["columns"][0] for result in response["results"]] == [["0", "1"], [], ["2"]]


@pytest.mark.parametrize("format, compression", [("ndjson", None), ("csv", "gzip"), ("arrows", "lz4")])
def test_rows_are_taken_only_as_chunks_are_and_closing_lets_go(format, compression):
    taken, ended = count(), []

    def endless():
        try:
            while next(taken) < 1000:
                yield TABLE
        finally:
            ended.append(True)

    chunks = tailrace.iter_bytes(endless(), format, threads=2, compression=compression)
    assert len(list(islice(chunks, 3))) == 3
    chunks.close()
    assert next(taken) < 20 and ended


def test_each_chunk_may_be_pulled_by_another_thread(file):
    chunks, found = tailrace.iter_bytes(file, "json", threads=3), []
    while True:
        with ThreadPoolExecutor(1) as pool:
            if (chunk := pool.submit(next, chunks, None).result()) is None:
                break
        found.append(chunk)
    assert b"".join(found) == tailrace.dumps(file, "json")


def test_a_wrong_argument_raises_at_the_call_and_bad_data_from_the_iterator(file):
    for format, options in [("jsn", {}), ("json", {"compact": True}), ("csv", {"partition_by": "n"})]:
        with pytest.raises(tailrace.Error):
            tailrace.iter_bytes(file, format, **options)
    chunks = tailrace.iter_bytes(pa.table({"cell": ["=A1"]}), "csv")
    with pytest.raises(tailrace.Error, match="formula"):
        next(chunks)


@pytest.mark.parametrize("format", ["json", "cube-columnar"])
def test_memory_does_not_grow_with_the_response(format, tmp_path):
    word = pa.array(["x" * 1000]).dictionary_encode()
    tailrace.write(pa.table({"word": word.take(np.zeros(300_000, "int32")).cast(pa.string())}), tmp_path / "in.vortex")
    code = "print(sum(map(len, tailrace.iter_bytes(tailrace.open(sys.argv[1]), sys.argv[2], threads=2))))"
    growth, (size,) = peak_growth(code, tmp_path / "in.vortex", format)
    assert int(size) > 280 * MIB and growth < 64 * MIB


def test_the_endpoint_of_the_guide_serves_pages(flights, monkeypatch):
    monkeypatch.chdir(ROOT)
    (source,) = [example for example in examples("python.md", "python") if "start_response" in example]
    exec(source, guide := {})
    rows = tailrace.open(flights).to_arrow().to_pylist()
    expected = [
        {"flight": row["flight"], "dest": row["dest"], "row": number}
        for number, row in enumerate(rows)
        if row["origin"] == "JFK"
    ]

    def get(query):
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{server.server_port}/?{query}") as response:
            return json.load(response)

    with make_server("127.0.0.1", 0, guide["application"]) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            pages = [get(f"origin=JFK&limit=4000&offset={offset}") for offset in range(0, 16_000, 4000)]
            assert [row for page in pages for row in page] == expected and pages[-1] == []
            assert [row["row"] for row in get("offset=27002")] == [27_002, 27_003]
            with pytest.raises(HTTPError, match="400") as refusal:
                get("offset=-1")
            refusal.value.close()
        finally:
            server.shutdown()
