"""Cube's responses: bytes that Cube wrote, its errors, and its envelopes."""

import io
import json
from pathlib import Path

import pyarrow as pa
import pytest

import tailrace

VECTORS = Path(__file__).parent / "cube_vectors"
SHAPES = ["default", "compact", "columnar"]
FARES = pa.table({"trips__fare": [1.5]})
REQUEST = {"aliasToMemberNameMap": {"trips__fare": "Trips.fare"}, "annotation": {"Trips.fare": {}}, "query": {}}
ENVELOPE = {"query": {}, "annotation": {}, "slowQuery": False}


def compact(document):
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode()


@pytest.mark.parametrize(
    "expected",
    [path for shape in SHAPES for path in sorted(VECTORS.glob(f"*/{shape}.json"))],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_the_bytes_are_cubes(expected):
    data, request = tailrace.open(expected.with_name("input.arrows")), expected.with_name("request.json").read_text()
    assert tailrace.dumps(data, f"cube-{expected.stem}", request=request) == expected.read_bytes()


def test_a_base_without_an_annotation_differs_between_the_formats():
    table = pa.table({"day": ["2031-07-04 00:00:00"]})
    request = {"aliasToMemberNameMap": {"day": "T.at.day"}, "annotation": {"T.at.day": {"type": "time"}}, "query": {}}
    day, members = "2031-07-04T00:00:00.000", ["T.at.day", "T.at"]
    assert [tailrace.dumps(table, f"cube-{shape}", request=request) for shape in SHAPES] == [
        compact([{"T.at.day": day, "T.at": day}]),
        compact({"members": members, "dataset": [[day]]}),
        compact({"members": members, "columns": [[day], [None]]}),
    ]


def test_without_a_request_each_column_is_a_member():
    assert tailrace.dumps(pa.table({"a.b.c": [1]}), "cube-compact") == b'{"members":["a.b.c"],"dataset":[["1"]]}'


def comparing(query):
    return REQUEST | {"queryType": "compareDateRangeQuery", "query": query}


BAD_REQUESTS = [
    (REQUEST | {"aliasToMemberNameMap": {}}, "Member name not found for alias: 'trips__fare'"),
    (REQUEST | {"annotation": {}}, "You requested hidden member: 'Trips.fare'. Please make it visible"),
    (comparing({}), "QueryTimeDimension should be specified for the compare date range query."),
    (comparing({"timeDimensions": []}), "No time dimension provided."),
    (comparing({"timeDimensions": [{"dimension": "T.at"}]}), "configuration: dateRange required."),
    (comparing({"timeDimensions": [{"dimension": "T.at", "dateRange": ["x"]}]}), "compare date range query: x"),
    (REQUEST | {"queryType": "blendingQuery"}, "Failed to generate blending query key"),
    (REQUEST | {"resType": "vanilla"}, 'request.resType: expected one of default, compact, columnar, found "vanilla"'),
    (REQUEST | {"annotation": {"Trips.fare": None}}, "request.annotation.Trips.fare: expected an object, found null"),
    (REQUEST | {"query": {"limit": 2**32}}, "request.query.limit: expected a whole number"),
    (REQUEST | {"query": {"filters": [{"or": [{"member": "a", "operator": "is"}]}]}}, "filters[0].or[0].operator"),
    ({"query": {}}, 'the key "aliasToMemberNameMap" is missing'),
    ('{"query": {"limit": 1.}}', "request: not valid JSON"),
    (json.dumps(REQUEST) + " {}", "request: not valid JSON"),
    ('{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "request: it is nested over"),
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("bad, message", BAD_REQUESTS, ids=range(len(BAD_REQUESTS)))
def test_a_bad_request_is_named_before_the_first_byte(bad, message, shape):
    out = io.BytesIO()
    with pytest.raises(tailrace.Error) as error:
        tailrace.write(FARES, out, format=f"cube-{shape}", request=bad, envelope=ENVELOPE)
    assert message in str(error.value)
    assert out.getvalue() == b""


REFUSED = [
    (pa.binary(), "Binary"),
    (pa.time64("ns"), "Time64(Nanosecond)"),
    (pa.decimal32(5, 2), "Decimal32(5, 2)"),
    (pa.dictionary(pa.int32(), pa.string()), "Dictionary(Int32, Utf8)"),
    (pa.list_(pa.int64()), "List(Field { data_type: Int64, nullable: true })"),
]


@pytest.mark.parametrize("arrow_type, name", REFUSED, ids=str)
def test_a_type_is_refused_only_with_rows_and_then_before_any_member(arrow_type, name):
    table, out = pa.table({"x": pa.array([None], arrow_type)}), io.BytesIO()
    with pytest.raises(tailrace.Error) as error:
        tailrace.write(table, out, format="cube-compact", request=REQUEST)
    assert (str(error.value), out.getvalue()) == (f"Unsupported Arrow data type: {name}", b"")
    assert tailrace.dumps(table[:0], "cube-columnar") == b'{"members":["x"],"columns":[[]]}'
    with pytest.raises(tailrace.Error, match="not found for alias: 'x'"):
        tailrace.dumps(table[:0], "cube-compact", request=REQUEST)


def test_an_envelope_is_rewritten_in_cubes_order():
    filters = [
        {"dimension": "d", "values": [1, 2.5e-7, "x", None], "operator": "gt", "member": "m"},
        {"and": [{"dimension": "d", "values": ["1"], "operator": "in", "member": "m"}]},
    ]
    entry = {"meta": {"z": None, "a": [1.0, 1e-6]}, "granularities": [], "type": "time", "title": "Ä"}
    query = {"filters": filters, "limit": 5, "segments": [], "offset": None}
    given = {"total": 1, "slowQuery": True, "other": 0, "annotation": {"measures": {"m": entry}}, "query": query}
    assert tailrace.dumps(FARES, "cube-default", request=REQUEST, envelope=given).decode() == (
        '{"query":{"segments":[],"limit":5,"filters":['
        '{"member":"m","operator":"gt","values":["1","0.00000025","x",null],"dimension":"d"},'
        '{"and":[{"member":"m","operator":"in","values":["1"]}]}]},'
        '"annotation":{"measures":{"m":{"title":"Ä","type":"time","meta":{"z":null,"a":[1,1e-6]}}}},'
        '"slowQuery":true,"total":1,"data":[{"Trips.fare":"1.5"}]}'
    )


BY_DAY = {"timeDimensions": [{"dimension": "A.at", "granularity": "day"}]}
QUERIES = [{"measures": ["A.n"], "dimensions": [], **BY_DAY, "limit": 1}, {"measures": ["B.n", "A.n"]}]
PIVOTS = {
    "regularQuery": QUERIES[0],
    "compareDateRangeQuery": QUERIES[0] | {"dimensions": ["compareDateRange"]},
    "blendingQuery": {
        "measures": ["A.n", "B.n"],
        "timeDimensions": [{"dimension": "time", "granularity": "day"}],
        "limit": 1,
    },
}


@pytest.mark.parametrize("kind", PIVOTS)
def test_lists_give_the_multi_form(kind):
    results = [ENVELOPE | {"query": query} for query in QUERIES]
    envelope = {"slowQuery": True, "results": results, "queryType": kind}
    data = [{"members": ["Trips.fare"], "columns": [cells]} for cells in (["1.5"], [])]
    assert tailrace.dumps([FARES, FARES[:0]], "cube-columnar", request=[REQUEST] * 2, envelope=envelope) == compact(
        {
            "queryType": kind,
            "results": [result | {"data": part} for result, part in zip(results, data)],
            "pivotQuery": PIVOTS[kind] | {"queryType": kind},
            "slowQuery": True,
        }
    )


def test_the_multi_form_needs_only_its_results():
    whole = json.loads(tailrace.dumps([FARES], "cube-default", request=[REQUEST | {"query": {"limit": 1}}]))
    assert whole["results"] == [ENVELOPE | {"query": {"limit": 1}, "data": [{"Trips.fare": "1.5"}]}]
    with pytest.raises(tailrace.Error, match="Queries list cannot be empty"):
        tailrace.dumps([], "cube-default")
    with pytest.raises(tailrace.Error, match="describes 2 results, but there are 1"):
        tailrace.dumps([FARES], "cube-default", envelope={"results": [ENVELOPE] * 2})
