"""CSV and JSON as people save them give the clean file's table, or an error that says what to do."""

import bz2
import csv
import datetime as dt
import gzip
import io
import json
import lzma
import random
import re
import struct
import warnings
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pytest

import tailrace


def read_and_hear(text, **options):
    """The table, and what was told of it."""
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        scan = tailrace.open(text.encode() if isinstance(text, str) else text, **options).scan()
        table = pa.Table.from_batches(scan, pa.schema(scan))
    table.validate(full=True)
    return table, [str(warning.message) for warning in told]


def read(text, **options):
    return read_and_hear(text, **options)[0]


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
    "note as wide as the table": "# Till 2, Oslo, March, checked\n" + CLEAN,
    "labels above": "Account,4711\nFrom,2026-03-01\nTo,2026-11-30\n\n" + CLEAN,
    "padded labels above": "Exported,2026-12-01,,\n" + CLEAN,
    "labels as wide as the table": "Account,4711,Bank,Nord\nOwner,Ann,Currency,EUR\n\n" + CLEAN,
    "title with a lone quote": '"Sales\n' + CLEAN,
    "title over trailing delimiters": "Sales\n" + CLEAN.replace("\n", ",\n").replace("day,", "day"),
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
    "spaces between thousands": GERMAN.replace("1.234", "1 234"),
    "gzip members": gzip.compress(CLEAN.encode()[:30]) + gzip.compress(CLEAN.encode()[30:]),
    "gzip and zeros": gzip.compress(CLEAN.encode()) + bytes(300_000),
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
        (["2310009E13", "1E5"], pa.string(), None),
        (["912 345 678", "22"], pa.string(), None),
        (["2026-03-25 09:00:00Z", "2026-03-25 09:00-10:00"], pa.string(), None),
        (['"120,000,500"', '"101,102"'], pa.int64(), [120_000_500, 101_102]),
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
        ("tags\na;b\nc;d\n", {}, {"tags": ["a;b", "c;d"]}),
        ("ids\n1|2\n3|4\n", {}, {"ids": ["1|2", "3|4"]}),
        ("sql\ngo;\nstop;\n", {}, {"sql": ["go;", "stop;"]}),
        ("1,a|b,3\n2,c|d,9\n", {}, {"column0": [1, 2], "column1": ["a|b", "c|d"], "column2": [3, 9]}),
        ("a,b\nx,new,\ny,2,\nz,3,\n", {}, {"a": ["x", "y", "z"], "b": ["new", "2", "3"]}),
        ("# x,y\n1,2\n", {}, {"# x": [1], "y": [2]}),
        ("4 Mar 2026,Tea\n", {}, {"column0": [dt.date(2026, 3, 4)], "column1": ["Tea"]}),
        ("id,2020,2021\n1,5,6\n", {}, {"id": [1], "2020": [5], "2021": [6]}),
        ('""\n4.5\n', {"header": False}, {"column0": [None, 4.5]}),
        ('""\n', {}, {}),
        ('a\tb\n1\t"x\n2\ty\n', {}, {"a": [1, 2], "b": ['"x', "y"]}),
        ('a\tb\n1\t"x\n2\ty"\n', {"quote": ""}, {"a": [1, 2], "b": ['"x', 'y"']}),
        ('a\tb\n1\t"x\n2\ty"\n', {"quote": '"'}, {"a": [1], "b": ["x\n2\ty"]}),
        ('at,n\n"High St,\nLeeds",1\n', {}, {"at": ["High St,\nLeeds"], "n": [1]}),
        ("a,b\n'x,''y''',\"\n", {"quote": "'"}, {"a": ["x,'y'"], "b": ['"']}),
        ('a,b\n"x\\"y\\\\",C:\\dir\\,\n', {"escape": "\\"}, {"a": ['x"y\\'], "b": ["C:\\dir,"]}),
        ('// "a\na,b\n// 1,"2\nx//,"\n// y"\n//', {"comment": "//"}, {"a": ["x//"], "b": ["\n// y"]}),
        ('a,b\n"1,10","2,05"\n', {}, {"a": [1.1], "b": [2.05]}),
        ('a\n"1,10"\n', {"decimal": ","}, {"a": [1.1]}),
        ('a\n"1,10"\n', {"decimal": "."}, {"a": ["1,10"]}),
        ("t,n\n1774398600,7\n", {"date_format": "%s"}, {"t": [MORNING], "n": [7]}),
        ('{"t": 1774398600, "n": 7}', {"date_format": "%s"}, {"t": [MORNING], "n": [7]}),
        (
            "t,id\n-0.5,1774398600\n",
            {"date_format": "%s", "types": {"t": "timestamp[ms]"}},
            {"t": [dt.datetime(1969, 12, 31, 23, 59, 59, 500_000)], "id": [1774398600]},
        ),
        ("t\n1774398600000\n", {"types": {"t": "timestamp[ms]"}}, {"t": [MORNING]}),
        ('{"d": "3/4/26", "s": "x"}', {"date_format": "%d/%m/%y"}, {"d": [dt.date(2026, 4, 3)], "s": ["x"]}),
        ("a\nt\nF\nyes\n0\n", {"types": {"a": "bool"}}, {"a": [True, False, True, False]}),
        ("n\nHue".encode("cp1258"), {"encoding": "cp1258"}, {"n": ["Hue"]}),
        ("ip;x\n192.168.100.200;0,5\n", {}, {"ip": ["192.168.100.200"], "x": [0.5]}),
        ("a,b\r\r\n?,?\r\r\n1,2\r\r\n", {}, {"a": ["?", "1"], "b": ["?", "2"]}),
        ('n\n"101,102"\n', {"decimal": "."}, {"n": [101_102]}),
        (",name\n0,Ann\n1,Bob\n", {}, {"column0": [0, 1], "name": ["Ann", "Bob"]}),
        ("name,age\nAnn,5\n\nBob,?\nCy,7\n", {}, {"name": ["Ann", "Bob", "Cy"], "age": ["5", "?", "7"]}),
        (
            "Source,Census,\n\nland,code,1960,1961,\nAruba,ABW,546,558,\nChad,TCD,30,31,\n",
            {"header": True},
            {"land": ["Aruba", "Chad"], "code": ["ABW", "TCD"], "1960": [546, 30], "1961": [558, 31]},
        ),
        ("t\n2026-03-25T00:30+00:00\n", {"types": {"t": "timestamp[s]"}}, {"t": [MORNING]}),
        ('{"s": "Zoë"}'.encode("utf-16"), {"format": "json", "encoding": "utf-16"}, {"s": ["Zoë"]}),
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
        ("d\n25.03.26\n", {}, 'line 2.*"%d.%m.%y"'),
        ("a\tb\n3.645.000\t1.200\n", {}, 'line 2: "1.200".*decimal'),
        ("a\tb\n25.03.2026\t3.645\n", {}, 'line 2: "3.645".*decimal'),
        ('id,members\n1,"101,102,103"\n2,300\n', {}, "line 2.*list.*decimal"),
        ("Ann\t\\N\nBob\t34\nCy\t51\n", {}, "line 1.*header"),
        ("Ann,,Leeds\nBob,34,Paris\nCy,51,Rome\n", {}, "line 1.*header"),
        ("Account;4711\nCurrency;EUR\n\nPayee;Amount\nAnn;1,5\nBob;2,5\n", {}, "line 4.*skip_rows"),
        ("a,b\n1,2\n\nx,y\n3,4\n", {}, "line 4.*skip_rows"),
        ("mass,height\n\nkg,m\n70,1.8\n", {}, "line 3.*skip_rows"),
        ("t\n2026-03-25T10:00:00+02:00\n", {"types": {"t": "timestamp[us]"}}, "line 2.*has an offset"),
        ("\n<!doctype html>\n<title>Not found</title>\n", {}, "HTML"),
        (bz2.compress(CLEAN.encode()), {}, "bzip2"),
        (lzma.compress(CLEAN.encode()), {}, "xz"),
        ("land,2020,2021\nNO,1,2\n", {}, "line 1.*header"),
        ("land,2020\nNO,1\n", {}, "line 1.*header"),
        ("People,\nname,city\nAnn,Oslo\n", {}, "line 1.*skip_rows"),
        ("Our people\na;b;c\nd;e;f\n", {}, "line 1.*skip_rows"),
        ("# by hand, today\na,b\nx,y\n", {}, "line 1.*comment"),
        ("a,b\n1,2\n3,4\na,b,c\n" + "5,6,7\n" * 9, {}, "line 1.*line 4.*skip_rows"),
        ("Who,,Trips,,,\n,Age,Bus,Tram,Boat,Foot\n1,2,3,4,5,9\n", {}, "line 1.*skip_rows"),
        ("shop,1,2,3\nquay,40,7,12\n", {}, "line 1.*header"),
        ("shop,10,25\nquay,4.5,7.5\n", {}, "line 1.*header"),
        ("2026-03-04,1.5,due\n2026-03-05,2.5,7\n", {}, "line 1.*header"),
        ("a;b,c\nd;e,f\n", {}, "line 1.*delimiter"),
        ('id,picks\n1,7\n2,"1,10"\n', {}, 'line 3: "1,10".*list.*decimal'),
        ('a\tb\n1\t"x\n2\ty"\n', {}, "line 2.*quote"),
        ('n,item\n1,"hose\n2,clamp\n3,pipe 3"\n', {}, "line 2.*quote"),
        ('a,b\n1,"say \\"hi\\""\n', {}, "line 2.*escape"),
        ("a\n1\n", {"quote": ","}, "delimiter"),
        ("t\n20260325\n", {"types": {"t": "timestamp[s]"}}, 'line 2: column "t"'),
        ('{"a": 1}', {"comment": "#"}, "does not apply"),
        ('{"a": 1}'.encode("utf-16"), {"encoding": "utf-16"}, "JSON"),
        ('["oak", "elm"]', {}, "line 1: expected an object"),
        ("[1, 2]\n[3, 4]\n", {}, "line 1: expected an object"),
        ('{"a": 1}\n{"a": "\\ud83c"}', {}, "line 2.*surrogate"),
        ('{"a": 1\n{"a": 2}\n', {}, "line 1.*never closed"),
        ('{\n "a": 1,\n "b": x\n}', {}, 'line 3: expected a value, found "x".*line 1'),
        ('{"a": [1]}\n{"a": [1, 2]}', {"types": {"a": "fixed_size_list<int8>[1]"}}, 'line 2: column "a"'),
        ('{"a": {"x": 1, "y": 2}}', {"types": {"a": "struct<x: int8>"}}, 'line 1.*the key "y"'),
        ("a\n[1]\n[1\n", {"types": {"a": "list<int8>"}}, 'line 3: column "a"'),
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


@pytest.mark.parametrize(
    ("text", "options", "rows", "message"),
    [
        ("Sales\n# today\nn,s\n1,x\n", {}, [1], "line 1: passed over the first of 2 lines of titles.*skip_rows"),
        ("n,s\n1,x\n,\n2,y\n", {}, [1, 2], "line 3: passed over 1 row of bare delimiters.*null_values"),
        ('n,s\n1,x\n2\n3,x,y\n4,"x"y\n5,"x\n6,y\n', {"bad_rows": "skip"}, [1, 6], "line 3.* 4 bad rows"),
        ("n,s\n1,x\nmany,y\n3\n4,z\n", {"bad_rows": "skip", "types": {"n": "int8"}}, [1, 4], "line 3.* 2 bad rows"),
        ('{"n": 1}\n{"m": 2, "n":\n{"n": 3}\noops\n{"n": 4', {"bad_rows": "skip"}, [1, 3], "line 2.* 3 bad rows"),
        ('{\n "n": x,\n "a": [\n  {"n": 9}\n ]\n}\n{"n": 2}', {"bad_rows": "skip"}, [2], "line 1.* 1 bad row"),
        (
            '[{"n": 1}, 2, {"n": 3, "n": 3}, {"n": "x"}, {"n": 5}]',
            {"bad_rows": "skip", "types": {"n": "int8"}},
            [1, 5],
            "line 1.* 3 bad rows",
        ),
    ],
)
def test_what_is_passed_over_is_told_once(text, options, rows, message):
    table, [told] = read_and_hear(text, **options)
    assert table["n"].to_pylist() == rows
    assert "m" not in table.column_names
    assert re.search(message, told)


def folder_of(path, files):
    for name, text in files.items():
        (path / name).write_text(text)
    return path


@pytest.mark.parametrize(
    ("files", "values"),
    [
        ({"a.tsv": "k\tx\nk\t2.500\n", "b.tsv": "k\tx\nk\t1,5\n"}, [2500.0, 1.5]),
        ({"a.csv": "k;x\nk;1,5\n", "b.csv": "k,x\nk,2.5\n"}, [1.5, 2.5]),
        ({"a.csv": "x\n3/4/2026\n", "b.csv": "x\n3/25/2026\n"}, [dt.date(2026, 3, 4), dt.date(2026, 3, 25)]),
        ({"a.csv": "x\nNA\n", "b.csv": "x\n1\n", "c.csv": "x\n", "d.csv": '""\n'}, [None, 1]),
        ({"a.csv": "x\n1.50\nNA\n", "b.csv": "x\nmany\n"}, ["1.50", "NA", "many"]),
        ({"a.csv": "x\n10001\n", "b.csv": "x\n00501\n"}, ["10001", "00501"]),
        ({"a.csv": "x\nNA\n", "b.jsonl": '{"x": true}'}, [None, True]),
        ({"a.jsonl": '{"x": {}}', "b.jsonl": '{"x": {"n": 1}}'}, [{"n": None}, {"n": 1}]),
        ({"a.jsonl": '{"x": [1.50]}', "b.jsonl": '{"x": ["n/a"]}'}, [["1.50"], ["n/a"]]),
    ],
)
def test_the_files_of_a_table_are_understood_together(tmp_path, files, values):
    assert read(folder_of(tmp_path, files))["x"].to_pylist() == values


def test_with_a_schema_text_is_read_as_its_types(tmp_path):
    folder_of(tmp_path, {"a.csv": "x,n,day\n1.50,007,3/4/26\n", "b.jsonl": '{"x": 2.50, "n": "8"}'})
    schema = pa.schema({"n": pa.int8(), "x": pa.string()})
    assert read(tmp_path, schema=schema).to_pydict() == {"n": [7, 8], "x": ["1.50", "2.50"]}


def test_a_file_with_another_delimiter_settles_no_mark(tmp_path):
    with pytest.raises(tailrace.Error, match=r'a\.csv: line 2: "2.500".*decimal'):
        read(folder_of(tmp_path, {"a.csv": "k,x\nk,2.500\n", "b.csv": "k;x\nk;1,5\n"}))


def test_text_without_values_takes_the_types_of_other_formats(tmp_path):
    tailrace.write(pa.table({"x": [1.5], "o": [{"n": 1}]}), tmp_path / "a.vortex")
    folder_of(tmp_path, {"b.csv": "x\nNA\n", "c.jsonl": '{"o": {}}'})
    assert read(tmp_path).to_pydict() == {"x": [1.5, None, None], "o": [{"n": 1}, None, {"n": None}]}


@pytest.mark.parametrize("format_name", ["csv", "ndjson"])
@pytest.mark.parametrize(
    ("data_type", "values"),
    [
        (pa.list_(pa.float32(), 2), [[0.5, None], None, [1, 2]]),
        (pa.list_(pa.list_(pa.date32())), [[[dt.date(2026, 3, 4)], None, []], None]),
        (pa.struct({"a b": pa.int8(), "at": pa.timestamp("s", "+01:00")}), [{"a b": 1, "at": MORNING}, None]),
        (pa.map_(pa.string(), pa.list_(pa.string())), [[("k", ['"v"']), ("é", None)], None, []]),
        (pa.map_(pa.int16(), pa.decimal128(5, 2)), [[(1, Decimal("2.50"))], None, []]),
    ],
    ids=str,
)
def test_nested_types_can_be_given(format_name, data_type, values):
    table = pa.table({"n": range(len(values)), "x": pa.array(values, data_type)})
    assert read(tailrace.dumps(table, format_name), types={"x": str(data_type)}) == table


def test_plain_values_are_those_that_python_reads():
    rng = random.Random(5)

    def digits(count):
        return str(rng.randrange(10 ** (count - 1), 10**count))

    def moment():
        return dt.datetime(1, 1, 1) + dt.timedelta(microseconds=rng.randrange(3_652_058 * 86_400 * 10**6))

    rows = [
        [
            rng.choice(["", "-"]) + digits(rng.randint(1, 18)),
            rng.choice(["", "-"]) + rng.choice(["0", digits(rng.randint(1, 7))]) + "." + digits(rng.randint(2, 9))[1:],
            repr(rng.random() * 10 ** rng.randint(-6, 17)),
            moment().date().isoformat(),
            moment().isoformat(rng.choice(" T"), rng.choice(["seconds", "milliseconds", "microseconds"])),
        ]
        for _ in range(3000)
    ]
    text = "a,b,c,d,e\n" + "".join(",".join(row) + "\n" for row in rows)
    readers = [int, float, float, dt.date.fromisoformat, dt.datetime.fromisoformat]
    for column, cells, reader in zip(read(text).columns, zip(*rows, strict=True), readers, strict=True):
        assert column.to_pylist() == list(map(reader, cells))
    assert read(text, types={"b": "decimal128(20, 8)"})["b"].to_pylist() == [Decimal(row[1]) for row in rows]
    singles = [struct.unpack("f", struct.pack("f", float(row[1])))[0] for row in rows]
    assert read(text, types={"b": "float"})["b"].to_pylist() == singles


@pytest.mark.parametrize("last", ["0.1234567890123456789", "12345678901234567.5", "9007199254740993"])
def test_one_number_that_a_double_would_change_makes_a_decimal(last):
    cells = ["0.5", "0.1000000000000000056", "12345678901234568.0", "9007199254740992", last]
    assert read("x\n" + "\n".join(cells))["x"].to_pylist() == list(map(Decimal, cells))


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("7", "0.5", [7.0, 0.5]),
        ("-0", "0.5", [-0.0, 0.5]),
        ("", "true", [None, True]),
        ("NA", "1", [None, 1]),
        ("1.50", "x", ["1.50", "x"]),
        ("1.250", "1,5", [1250.0, 1.5]),
        ("03/04/2026", "03/25/2026", [dt.date(2026, 3, 4), dt.date(2026, 3, 25)]),
        ("2026-03-25", "2026-03-25 00:30", [MORNING.replace(minute=0), MORNING]),
    ],
)
def test_the_last_block_corrects_what_was_guessed_of_the_first(first, last, expected):
    padding = "p" * 2000
    file = tailrace.open(("k;x\n" + f"{padding};{first}\n" * 1200 + f"{padding};{last}\n").encode())
    for _ in ("from what the survey kept", "from the text"):
        assert repr(pa.table(file)["x"].to_pylist()) == repr([expected[0]] * 1200 + [expected[1]])


def test_a_stray_quote_far_down_makes_the_quotes_of_tab_separated_text_text():
    table = read("n\ts\n" + "1\tx\n" * 500 + '2\t"Night\n3\ty\n')
    assert table["s"].to_pylist()[-2:] == ['"Night', "y"]


def test_keys_that_few_rows_have():
    rng = random.Random(6)
    makers = {"n": lambda: rng.randrange(9), "s": lambda: rng.choice(["x", "é\n", None]), "l": lambda: [{"a": 1}, {}]}
    rows = [
        {f"{kind}{i}": makers[kind]() for kind in makers for i in range(5) if rng.random() < 0.1} | {"row": row}
        for row in range(2000)
    ]
    file = tailrace.open("\n".join(map(json.dumps, rows)).encode())
    expected = pa.Table.from_pylist(rows, pa.schema(file.scan()))
    assert pa.table(file) == expected
    assert pa.table(file.scan(where="n1 = 3")) == expected.filter(pc.field("n1") == 3)


@pytest.mark.parametrize(
    "rows",
    [[{"a": [{f"k{i % 1000}": 1} for i in range(20_000)]}], [{f"k{i}": 1} for i in range(15_000)]],
    ids=["in one list", "in many rows"],
)
def test_objects_with_too_many_different_keys_are_a_limit(rows):
    with pytest.raises(tailrace.Error, match="different keys") as raised:
        tailrace.open(json.dumps(rows).encode())
    assert raised.value.code == "limit"


def test_a_long_zstd_history_is_read():
    text = b"a,b\n1,2\n"
    frame = b"\x28\xb5\x2f\xfd\x00" + bytes([19 << 3]) + (len(text) << 3 | 1).to_bytes(3, "little") + text
    assert read(frame).to_pydict() == {"a": [1], "b": [2]}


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


PIECES = [
    "a",
    "Zoë",
    " ",
    ",",
    ";",
    "|",
    "\t",
    '"',
    "'",
    "\\",
    "\n",
    "\r\n",
    "\r",
    "#",
    "1",
    "0.5",
    "NA",
    "{",
    "[",
    "日",
]


def random_table(rng):
    """Its text always has a letter, so that only its spelling, and no type, is in question."""

    def pieces():
        return "".join(rng.choices(PIECES, k=rng.randrange(4)))

    makers = [
        lambda: rng.randrange(-(10**18), 10**18) // 10 ** rng.randrange(18),
        lambda: rng.random() * 10 ** rng.randint(-20, 20),
        lambda: rng.random() < 0.5,
        lambda: rng.randrange(-(10**7), 10**7) / 1000,
        lambda: rng.choice(";|\t,").join("q" * rng.randint(1, 3)),
        lambda: pieces() + "q" + pieces(),
    ]
    count = rng.randint(1, 12)
    columns = {}
    for i in range(rng.randint(1, 4)):
        make = rng.choice(makers)
        name = rng.choice(["x", "Zoë", "a b", "a,b", 'a"b', "a\nb"]) + str(i)
        columns[name] = [make() if i == 0 or row == 0 or rng.random() < 0.8 else None for row in range(count)]
    return pa.table(columns)


@pytest.mark.parametrize("format_name", ["csv", "json", "ndjson"])
def test_random_tables_that_we_write_read_back(format_name):
    for seed in range(400):
        table = random_table(random.Random(seed))
        text = tailrace.dumps(table, format_name)
        assert read_and_hear(text) == (table, []), (seed, text)


@pytest.mark.parametrize("dialect", [{}, {"quoting": csv.QUOTE_ALL}, {"doublequote": False, "escapechar": "\\"}])
def test_blocks_are_cut_between_the_records_that_python_writes(dialect):
    rng = random.Random(7)
    cells = ["".join(rng.choices(PIECES, k=rng.randrange(1, 300))) + "q" for _ in range(100)] + ['"', '""', "\n"]
    rows = [rng.choices(cells, k=2) for _ in range(5000)]
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([["a", "b"], *rows])
    table = read(out.getvalue(), **({"escape": "\\"} if "escapechar" in dialect else {}))
    assert [list(row.values()) for row in table.to_pylist()] == rows


def test_a_file_that_changes_after_it_was_opened_is_an_error(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b\n1,2\n3,4\n")
    file = tailrace.open(path)
    path.write_text("a,b\n1,23456\n")
    with pytest.raises(tailrace.Error, match="changed"):
        tailrace.dumps(file, "json")
