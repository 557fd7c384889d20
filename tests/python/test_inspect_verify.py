"""What `inspect --json` promises, and that `verify` finds each kind of damage and says where it is."""

import json
import re
import struct

import numpy as np
import pyarrow as pa
import pytest
from shell import run
from support import WRITERS, sentences, write_vortex

import tailrace

ROWS = 30_000
ROW = 20_000  # In the third zone.
ZONE = "rows 16384 to 24575"


@pytest.fixture(scope="module")
def table():
    """`big` does not compress, so its values can be found in a file and replaced."""
    random = np.random.default_rng(1)
    big = random.integers(-(2**63) + 1, 2**63 - 1, ROWS)
    trip = pa.StructArray.from_arrays(
        [pa.array(random.integers(0, 100, ROWS)), pa.array(sentences(ROWS, 2))],
        ["fare", "note"],
        mask=pa.array(random.random(ROWS) < 0.1),
    )
    return pa.table({"big": big, "city": random.choice(["Oslo", "Bern", "Lima"], ROWS), "trip": trip})


def inspect(path):
    return json.loads(run("inspect", path, "--json").stdout)


def nodes(layout):
    yield layout
    for child in layout["children"]:
        yield from nodes(child)


def patched(path, old, new, count=1):
    data = path.read_bytes()
    assert data.count(old) >= 1
    path.write_bytes(data.replace(old, new, count))
    return path


def problems(path, *flags):
    return run("verify", path, *flags, status=1).stderr.decode().splitlines()[:-1]


def int64(value):
    return struct.pack("<q", value)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_sound_file_is_accounted_for(writer, table, tmp_path):
    path = write_vortex(writer, table, tmp_path / "t.vortex")
    report = inspect(path)
    assert (report["format"], report["rows"], report["bytes"]) == ("vortex", ROWS, path.stat().st_size)
    assert [(c["name"], c["type"]) for c in report["columns"]] == [(f.name, str(f.type)) for f in table.schema]
    assert sum(column["bytes"] for column in report["columns"]) == report["layout"]["bytes"] > 0.95 * report["bytes"]
    assert 8 * ROWS <= report["columns"][0]["bytes"] < 8.2 * ROWS
    assert all(column["encodings"] for column in report["columns"])
    for node in nodes(report["layout"]):
        assert node.keys() >= {"name", "layout", "rows", "bytes", "encoding", "problem", "children"}
        assert node["encoding"] or node["bytes"] == sum(child["bytes"] for child in node["children"])
    edges = [(split["begin"], split["end"]) for split in report["splits"]]
    assert [begin for begin, _ in edges] + [ROWS] == [0] + [end for _, end in edges]

    summary = run("verify", path, "--threads", 2).stdout.decode()
    assert ("checksums match" if writer.startswith("tailrace") else "no checksums") in summary


@pytest.mark.parametrize("format", ["parquet", "arrow", "arrows", "ndjson", "csv"])
def test_other_formats_have_a_schema_and_decode(format, table, tmp_path):
    tailrace.write(table.select(["big", "city"]), tmp_path / "t", format=format)
    report = inspect(tmp_path / "t")
    assert (report["format"], report["layout"]) == (format, None)
    assert report["rows"] in (ROWS, None)
    city = report["columns"][1]
    assert (city["name"], city["type"], city["nullable"]) == ("city", "string", True)
    has_storage = report["format"] == "parquet"
    assert [city[key] is not None for key in ("bytes", "encodings", "codecs")] == [has_storage] * 3
    assert b"30,000 rows, 2 columns" in run("verify", tmp_path / "t").stdout


@pytest.mark.parametrize("writer", ["reference", "tailrace"])
def test_uuids_with_nulls_are_sound(writer, tmp_path):
    random = np.random.default_rng(1)
    ids = pa.array([random.bytes(16) if row % 7 else None for row in range(ROWS)], pa.binary(16)).cast(pa.uuid())
    assert b"is sound" in run("verify", write_vortex(writer, pa.table({"id": ids}), tmp_path / "t.vortex")).stdout


def test_an_empty_table_is_sound(table, tmp_path):
    for writer in "reference", "tailrace":
        path = write_vortex(writer, table.slice(0, 0), tmp_path / "t.vortex")
        assert (inspect(path)["rows"], inspect(path)["splits"]) == (0, [])
        assert b"is sound: 0 rows" in run("verify", path).stdout


@pytest.mark.parametrize(("value", "bound"), [(2**63 - 1, "maximum"), (-(2**63), "minimum")])
def test_a_value_outside_its_bounds_is_found_without_checksums(value, bound, table, tmp_path):
    path = write_vortex("reference", table, tmp_path / "t.vortex")
    in_zone, in_file = problems(patched(path, int64(table["big"][ROW].as_py()), int64(value)))
    assert re.fullmatch(rf'column "big", {ZONE}: the zone map gives -?\d+ as the {bound}, but {value} occurs', in_zone)
    assert in_file.startswith('column "big", rows 0 to 29999: the footer gives')


def test_an_exact_bound_that_no_row_has_is_found(table, tmp_path):
    least, second = sorted(table["big"].to_pylist())[:2]
    path = patched(write_vortex("reference", table, tmp_path / "t.vortex"), int64(least), int64(second))
    assert f"the footer gives {least} as the exact minimum, but no row has it" in problems(path)[-1]


def test_a_uuid_outside_its_bounds_is_found(tmp_path):
    ids = [np.random.default_rng(row).bytes(16) for row in range(ROWS)]
    path = write_vortex("reference", pa.table({"id": pa.array(ids, pa.uuid())}), tmp_path / "t.vortex")
    found = problems(patched(path, ids[ROW], b"\xff" * 16))
    assert re.fullmatch(f'column "id", {ZONE}: the zone map gives .* as the maximum, but .* occurs', found[0])


def test_a_nan_that_was_not_counted_is_found(tmp_path):
    values = np.random.default_rng(1).integers(0, 2**64, ROWS, dtype=np.uint64).view(np.float64)
    values[np.isnan(values)] = 1
    path = write_vortex("reference", pa.table({"ratio": values}), tmp_path / "t.vortex")
    found = problems(patched(path, values[ROW].tobytes(), struct.pack("<d", np.nan)))
    assert found[0] == f'column "ratio", {ZONE}: the zone map counts 0 NaNs, but there are 1'


def test_a_checksum_finds_what_statistics_cannot(table, tmp_path):
    value = table["big"][ROW].as_py()
    path = patched(write_vortex("tailrace", table, tmp_path / "t.vortex"), int64(value), int64(value ^ 1))
    (found,) = problems(path)
    first, last = re.match(r'column "big", rows (\d+) to (\d+): segment .* expected the checksum', found).groups()
    assert int(first) <= ROW <= int(last)


def test_damage_in_a_folder_names_its_file(table, tmp_path):
    for name in "a", "b":
        path = write_vortex("tailrace", table, tmp_path / f"{name}.vortex")
    assert b"60,000 rows, 3 columns, checksums match" in run("verify", tmp_path).stdout
    (found,) = problems(patched(path, b"Lima", b"Lime").parent)
    assert found.startswith(f'{path}: column "city", rows 0 to 29999')


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow"])
@pytest.mark.parametrize("with_schema", [False, True])
def test_files_that_do_not_open_are_reported_with_the_rest(format, with_schema, tmp_path):
    table, folder = pa.table({"city": ["Lima"]}), tmp_path / "lake"
    folder.mkdir()
    cut, sound, flipped, empty = [folder / name for name in (f"a.{format}", "b.csv", "c.vortex", f"d.{format}")]
    cut.write_bytes(tailrace.dumps(table, format)[:-9])
    tailrace.write(table, sound)
    tailrace.write(table, flipped)
    flipped.write_bytes(flipped.read_bytes().replace(b"Lima", b"Lime", 1))
    empty.touch()
    flags = ["--schema", sound] if with_schema else []
    assert {line.split(":")[0].split()[0] for line in problems(folder, *flags)} == {str(cut), str(flipped), str(empty)}

    sound.unlink()
    flipped.unlink()
    told = run("verify", folder, status=1).stderr.decode()
    assert (told.count(str(cut)), told.count(str(empty))) == (1, 1)


def test_an_unknown_layout_spoils_only_its_column(table, tmp_path):
    path = write_vortex("reference", table.select(["big", "city"]), tmp_path / "t.vortex")
    patched(path, b"vortex.dict", b"vortex.next", -1)
    report = inspect(path)
    assert report["columns"][0]["encodings"] == ["vortex.primitive"]
    assert [node["problem"] for node in nodes(report["layout"]) if node["problem"]] == [
        "the layout vortex.next is unknown"
    ]
    (found,) = problems(path)
    assert re.fullmatch('column "city": .*the layout vortex.next is unknown', found)


def test_text_that_is_not_utf8_is_found_in_every_column(tmp_path):
    table = pa.table({"a": ["fine", "MARK"], "b": ["fine", "fine"], "c": [["MARK"], []]})
    tailrace.write(table, tmp_path / "t.arrow")
    found = problems(patched(tmp_path / "t.arrow", b"MARK", b"\xffARK", -1))
    assert [line.split(":")[0] for line in found] == ['column "a", rows 0 to 1', 'column "c", rows 0 to 1']


def test_a_stream_that_is_cut_says_how_far_it_is_sound(tmp_path):
    batch = pa.record_batch({"n": range(1000)})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write(batch)
        writer.write(batch)
    result = run("verify", "-", input=sink.getvalue().to_pybytes()[:-100], status=1)
    assert result.stderr.startswith(b"from row 1000 on: ")
