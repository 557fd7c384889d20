"""CSV and JSON as people save them give the clean file's table, or an error that says what to do."""

import csv
import datetime as dt
import gzip
import io
import json
import random
from decimal import Decimal

import pyarrow as pa
import pytest

import tailrace


def read(text, **options):
    scan = tailrace.open(text.encode() if isinstance(text, str) else text, **options).scan()
    table = pa.Table.from_batches(scan, pa.schema(scan))
    table.validate(full=True)
    return table


CLEAN = 'id,name,price,day\n1,"Zoë, A",1234.5,2026-03-04\n2,Bob,,2026-03-25\n3,Cy,0.25,2026-11-02\n'
TABLE = pa.table(
    {
        "id": [1, 2, 3],
        "name": ["Zoë, A", "Bob", "Cy"],
        "price": [1234.5, None, 0.25],
        "day": [dt.date(2026, 3, 4), dt.date(2026, 3, 25), dt.date(2026, 11, 2)],
    }
)
GERMAN = "id;name;price;day\n1;Zoë, A;1.234,5;04.03.2026\n2;Bob;;25.03.2026\n3;Cy;0,25;02.11.2026\n"
SAVED = {
    "clean": CLEAN,
    "crlf and bom": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n2", "\n\n  \n,,,\n2") + ",,,\n\n",
    "title": "Sales, by day\n\n" + CLEAN,
    "padded title": "Sales,,,\n,,,\n" + CLEAN,
    "notes": "# Exported: today\n# Source: till\n" + CLEAN,
    "sep line": "sep=;\n" + GERMAN,
    "decimal commas": GERMAN,
    "title over decimal commas": "Umsatz, März\n" + GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "pipes": GERMAN.replace(";", "|"),
    "spaces": CLEAN.replace(",", ", ").replace(",  A", ", A"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "all quoted": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()),
    "month first": CLEAN.replace("2026-03-04", "3/4/2026").replace("2026-03-25", "3/25/2026"),
    "day first": CLEAN.replace("2026-03-04", "04/03/2026").replace("2026-03-25", "25/03/2026"),
    "month names": CLEAN.replace("2026-03-04", "4 Mar 2026").replace("2026-03-25", '"March 25, 2026"'),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "gzip members": gzip.compress(CLEAN.encode()[:30]) + gzip.compress(CLEAN.encode()[30:]),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_saved_file_gives_the_clean_table(text):
    assert read(text) == TABLE


MORNING = dt.datetime(2026, 3, 25, 0, 30)


@pytest.mark.parametrize(
    ("cells", "data_type", "values"),
    [
        (["00501", "10001"], pa.string(), None),
        (["+4712345678", "0"], pa.string(), None),
        (["0x1F", "12"], pa.string(), None),
        (["1.2.10", "1.10.11"], pa.string(), None),
        (["1e999", "1"], pa.string(), None),
        (["2026-02-30", "2026-02-03"], pa.string(), None),
        (["2026-03-25 00:30Z", "2026-03-25 00:30"], pa.string(), None),
        (["3:16", "1:10"], pa.string(), None),
        (["NA", "Oslo", " x "], pa.string(), None),
        (['""', "", '"say ""hi"""', '5" pipe'], pa.string(), ["", None, 'say "hi"', '5" pipe']),
        (["NA", "-7", " +8 ", '""'], pa.int64(), [None, -7, 8, None]),
        ([str(2**64 - 1), "1"], pa.uint64(), [2**64 - 1, 1]),
        ([str(2**63), "-1"], pa.decimal128(38, 0), [2**63, -1]),
        ([str(10**50)], pa.decimal256(76, 0), [10**50]),
        ([str(2**53 + 1), "0.5"], pa.decimal128(38, 1), [2**53 + 1, Decimal("0.5")]),
        (["0.30000000000000004", "1.000000000000000056e-01", "-inf"], pa.float64(), [0.1 + 0.2, 0.1, float("-inf")]),
        (["−7", "8"], pa.int64(), [-7, 8]),
        (["−0.5", '"−1,234.5"'], pa.float64(), [-0.5, -1234.5]),
        (["−", "−-1"], pa.string(), None),
        (["1.234", "2"], pa.float64(), [1.234, 2]),
        (["TRUE", "false", "null"], pa.bool_(), [True, False, None]),
        (["3/25/2026 12:30 AM", "2026-03-25"], pa.timestamp("us"), [MORNING, MORNING.replace(minute=0)]),
        (["2026-03-25T01:30:00+01:00"], pa.timestamp("us", "UTC"), [MORNING]),
        (["1970-01-01 00:00:00.000000001"], pa.timestamp("ns"), [1]),
        (["18:30:05", "7:00"], pa.time64("us"), [dt.time(18, 30, 5), dt.time(7)]),
        (["", ""], pa.null(), [None, None]),
    ],
)
def test_a_column_takes_the_type_that_changes_no_value(cells, data_type, values):
    table = read("key,x\n" + "".join(f"k,{cell}\n" for cell in cells))
    assert table["x"] == pa.chunked_array([values or cells], data_type)


@pytest.mark.parametrize(
    ("text", "options", "columns"),
    [
        ("a,1.5\nb,2\n", {}, {"column0": ["a", "b"], "column1": [1.5, 2]}),
        ("id,id,\n1,2,3\n", {}, {"id": [1], "id_1": [2], "column2": [3]}),
        ("n\n1\n\n2\n", {}, {"n": [1, None, 2]}),
        ("# Source: till\na,b\nx,y\n", {}, {"a": ["x"], "b": ["y"]}),
        ("tags\na|b\nc\nd|e|f\ng|h\ni|j\n", {}, {"tags": ["a|b", "c", "d|e|f", "g|h", "i|j"]}),
        ("a;b\n", {}, {"a": [], "b": []}),
        ('a\tb\n"Up" and away\t1\n', {}, {"a": ['"Up" and away'], "b": [1]}),
        ('ids,x\n"1,2",0.5\n', {}, {"ids": ["1,2"], "x": [0.5]}),
        ("a;b\n1,234;0,5\n", {}, {"a": [1.234], "b": [0.5]}),
        ("a;b\nx;1.234\n", {"decimal": ","}, {"a": ["x"], "b": [1234]}),
        ("land,2020,2021\nNO,1,2\n", {"header": True}, {"land": ["NO"], "2020": [1], "2021": [2]}),
        ('"junk\nmore\na b\n1 2\n', {"skip_rows": 2, "delimiter": " "}, {"a": [1], "b": [2]}),
        ("a,b\n-,NA\n,\n", {"null_values": ["-", ""]}, {"a": [None, None], "b": ["NA", None]}),
        ("d\n03/04/26\n", {"date_format": "%d/%m/%y"}, {"d": [dt.date(2026, 4, 3)]}),
        ("d,n\n20260403,202611\n", {"date_format": "%Y%m%d"}, {"d": [dt.date(2026, 4, 3)], "n": [202611]}),
        ("a,b\n007,7\n", {"types": {"a": "int8", "b": "string"}}, {"a": [7], "b": ["7"]}),
        ("a\n03/04/2026\n", {"types": {"a": "string"}}, {"a": ["03/04/2026"]}),
        ("name\nZoë €\n".encode("cp1252"), {"encoding": "windows-1252"}, {"name": ["Zoë €"]}),
        ("name\nZoë\n".encode("utf-16"), {"encoding": "utf-16"}, {"name": ["Zoë"]}),
    ],
)
def test_shapes_and_options(text, options, columns):
    assert read(text, **options).to_pydict() == columns


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,d\n1,01/01/2026\n2,03/04/2026\n", {}, 'line 3: "03/04/2026" in column "d".*date_format'),
        ("a,d\n1,3/25/26\n", {}, "line 2.*date_format"),
        ("a;n\nx;1\ny;1.234\n", {}, "line 3.*decimal"),
        ("land,2020,2021\nNO,1,2\n", {}, "line 1.*header"),
        ("land,2020\nNO,1\n", {}, "line 1.*header"),
        ("People,\nname,city\nAnn,Oslo\n", {}, "line 1.*skip_rows"),
        ("tags\na;b\nc;d\n", {}, "line 1.*skip_rows"),
        ("a,b\n1,2\n3,Zoë\n".encode("cp1252"), {}, "line 3.*encoding"),
        ("a,b\n1,2\n".encode("utf-16"), {}, "line 1.*encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), {"format": "csv"}, "line 1.*encoding"),
        ('a,b\n"two\nlines",2\n3,4,5\n6,7\n', {}, "line 4: expected 2 fields, found 3"),
        ("a,b\n1,2,3\n", {}, "line 2: expected 2 fields, found 3"),
        ("a,b,c\n1,2,3\n4,5", {}, "line 3.*cut short"),
        ('a,b\n1,2\n3,"tex', {}, "line 3.*never closed"),
        (gzip.compress(CLEAN.encode())[:-9], {}, "cut short"),
        (SAVED["zstd"][:-2], {}, "cut short"),
        ("a\n1\n300\n", {"types": {"a": "int8"}}, 'line 3: column "a" has "300"'),
        ('{"d": "2026-03-04"}\n{"d": "03/04/2026"}', {"types": {"d": "date32"}}, 'line 2: .*"d" has either its day'),
        ('{"n": "1,234.5"}\n{"n": "1,234"}', {"types": {"n": "double"}}, 'line 2: .*"n" has either a decimal mark'),
        ('{"a": 1}\n{"a": tru}\n', {}, "line 2"),
        ('[{"a": ["x": 1]}, {}]', {}, "line 1"),
        ('{"a": 1}\n{"a": [1,]}\n', {}, "line 2"),
        ('{"a": 1}\n{"a": 1, "a": 2}\n', {}, "line 2.*twice"),
        ('{"a": 1}\n{"a": "cu', {}, "line 2.*cut short"),
        ('[{"a": 1},\n{"a": 2}', {}, "line 2.*cut short"),
        ('[{"a": 1},\n]', {}, "line 2: a comma follows the last object"),
        ('[{"a": 1}, 2]', {}, "line 1: expected an object"),
        ('{"a": ' + "[" * 100 + "]" * 100 + "}", {}, "deeper than 64"),
    ],
)
def test_an_error_says_where_and_what_to_do(text, options, message):
    with pytest.raises(tailrace.Error, match=message):
        read(text, **options)


def test_records_span_blocks_and_types_change_late():
    rng = random.Random(2)
    texts = ["".join(rng.choices('aé日",\r\n {}\\', k=rng.randrange(1, 60))) + "." for _ in range(500)]
    rows = [{"n": i, "code": str(i), "text": rng.choice(texts)} for i in range(40_000)]
    rows[-1] |= {"n": 0.5, "code": "x", "text": "é" * 1_500_000}
    out = io.StringIO()
    writer = csv.DictWriter(out, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    expected = pa.Table.from_pylist(rows)
    assert read(out.getvalue()) == expected
    assert read(gzip.compress(out.getvalue().encode("utf-16"), 1), encoding="utf-16") == expected
    assert read(json.dumps(rows, ensure_ascii=False)) == expected

    file = tailrace.open("\n".join(map(json.dumps, [*rows, {"late": True}])).encode())
    assert file.num_rows == 40_001
    assert pa.table(file.scan(["code", "late"], where="late OR n = 39000")).to_pydict() == {
        "code": ["39000", None],
        "late": [None, True],
    }


@pytest.mark.parametrize(
    ("values", "data_type", "expected"),
    [
        (["1", "2.5", "null"], pa.float64(), [1, 2.5, None]),
        ([str(10**20), "1"], pa.decimal128(38, 0), [10**20, 1]),
        (["1.50", '"n/a"', '{"k": [1]}', "true"], pa.string(), ["1.50", "n/a", '{"k": [1]}', "true"]),
        (['"\\u00e9\\n"', '"2026-03-04"'], pa.string(), ["é\n", "2026-03-04"]),
        (["[]", "null", "[[1, null], null]"], pa.list_(pa.list_(pa.int64())), [[], None, [[1, None], None]]),
        (["{}", "{}"], pa.string(), ["{}", "{}"]),
        (
            ['{"a": 1}', "null", '{"\\u0062": [true], "a": 2}', "{}"],
            pa.struct({"a": pa.int64(), "b": pa.list_(pa.bool_())}),
            [{"a": 1}, None, {"a": 2, "b": [True]}, {}],
        ),
    ],
)
def test_json_values(values, data_type, expected):
    table = read("".join(f'{{"x": {value} }}\r\n' for value in values))
    assert table["x"] == pa.chunked_array([expected], data_type)


def test_an_object_that_is_a_map_stays_text():
    maps = [{f"user{i}": i} for i in range(1500)]
    table = read("\n".join(json.dumps({"scores": scores}) for scores in maps))
    assert [json.loads(text) for text in table["scores"].to_pylist()] == maps


@pytest.mark.parametrize("format_name", ["csv", "json", "ndjson"])
def test_what_we_write_reads_back(format_name):
    table = TABLE.append_column("note", [["", None, 'a "b",\nc']])
    assert read(tailrace.dumps(table, format_name), types={"day": "date32"}) == table


def test_a_file_that_changes_after_it_was_opened_is_an_error(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b\n1,2\n3,4\n")
    file = tailrace.open(path)
    path.write_text("a,b\n1,23456\n")
    with pytest.raises(tailrace.Error, match="changed"):
        tailrace.dumps(file, "json")
