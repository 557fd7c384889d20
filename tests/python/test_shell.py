"""The command, as people and scripts use it."""

import json
import os
import re
import resource
import signal
import subprocess
import time
import unicodedata
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from shell import NATIVE, PACKAGED, Terminal, run, run_on_terminal, start
from support import assert_same, read_with_reference

import tailrace

both_commands = pytest.mark.parametrize("command", [NATIVE, PACKAGED], ids=["native", "packaged"])


@pytest.fixture(autouse=True)
def work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def table(flights):
    table = read_with_reference(flights)
    return table.cast(pa.schema(f.with_type(pa.string()) if f.type == pa.string_view() else f for f in table.schema))


def rows(*arguments, **options):
    return [json.loads(line) for line in run("cat", *arguments, **options).stdout.splitlines()]


def width_of(line):
    return sum(2 if unicodedata.east_asian_width(c) == "W" else 0 if unicodedata.combining(c) else 1 for c in line)


# Converting


@both_commands
def test_a_table_survives_a_chain_of_formats(command, flights, table):
    chain = [flights, "a.parquet", "b.arrows", "c.vortex", "d.arrow"]
    for source, target in pairwise(chain):
        closing_line = run("convert", source, target, command=command).stderr.decode()
        assert re.fullmatch(rf"{target}: 27,004 rows, [\d.]+ .iB → [\d.]+ .iB in [\d.]+ m?s\n", closing_line)
    assert_same(pa.ipc.open_file("d.arrow").read_all(), table)


@both_commands
@pytest.mark.parametrize("format", ["vortex", "parquet", "arrows", "csv", "ndjson"])
def test_every_format_goes_through_pipes(command, format, flights, table):
    written = run("convert", flights, "-", "--to", format, "--columns", "dest,dep_delay", "--quiet", command=command)
    assert written.stderr == b""
    run("convert", "-", "back.arrow", input=written.stdout, command=command)
    assert_same(pa.ipc.open_file("back.arrow").read_all(), table.select(["dest", "dep_delay"]))


def test_each_kind_of_option_has_its_spelling(tmp_path):
    (tmp_path / "in.txt").write_text("007;1.5;?\n12;2.25;x\n")
    input_flags = ["--from", "csv", "--header", "false", "--delimiter=;", "--null-values", "?,-"]
    names = list(rows("in.txt", *input_flags)[0])
    types = f"{names[0]}=int32,{names[1]}=decimal128(10, 2)"
    run("convert", "in.txt", "out.parquet", *input_flags, "--type", types, "--no-dictionary", "--compression", "snappy")
    assert pq.read_schema("out.parquet").types == [pa.int32(), pa.decimal128(10, 2), pa.string()]
    assert pq.read_table("out.parquet").column(2).to_pylist() == [None, "x"]
    chunk = pq.read_metadata("out.parquet").row_group(0).column(2)
    assert (chunk.compression, chunk.has_dictionary_page) == ("SNAPPY", False)


def test_json_is_taken_from_a_file_or_from_the_flag(tmp_path):
    tailrace.write(pa.table({"n": [1]}), "in.arrow")
    text = '{"query": {}, "annotation": {}, "slowQuery": true}'
    (tmp_path / "envelope.json").write_text(text, encoding="utf-8-sig")
    for envelope in ("envelope.json", text):
        response = run("convert", "in.arrow", "-", "--to", "cube-default", "--envelope", envelope).stdout
        assert json.loads(response)["slowQuery"] is True


def test_odd_names_of_files_and_columns_can_be_given():
    name = os.fsdecode(b"-caf\xe9.vortex")
    tailrace.write(pa.table({"a,b": [1], "sum(x,y)": [2], 'say "hi"': [3], "c": [4]}), name)
    assert rows("--columns", '"a,b", sum(x,y),"say ""hi"""', "--", name) == [{"a,b": 1, "sum(x,y)": 2, 'say "hi"': 3}]


@pytest.mark.parametrize(
    "words",
    [
        "a.csv b.csv c.csv",
        "a.csv b.csv c.ndjson",
        "drops/mon.csv drops/tue.csv",
        "feb/x.csv jan/y.csv mar/z.csv",
        "b.csv x/part.csv ./x/../c.csv",
        "x/part.csv y/part.csv z/part.csv",
        "a.csv --to parquet b.csv",
        "a.csv --to parquet x/part.csv",
        "a.txt --from csv --to vortex b.txt",
    ],
)
def test_a_file_that_may_be_an_input_is_replaced_only_on_request(words, tmp_path):
    for name in re.findall(r"\S+\.\w+", words):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("letter,n\na,1\n")
    output = tmp_path / words.split()[-1]
    assert b"--mode overwrite" in run("convert", *words.split(), status=2).stderr
    assert output.read_text() == "letter,n\na,1\n"
    run("convert", *words.split(), "--mode", "overwrite")
    assert output.read_bytes() != b"letter,n\na,1\n"


@pytest.mark.parametrize(
    "words",
    ["a.csv out.csv", "a.csv b.csv out/all.csv", "a.csv --to parquet out.pq", "a.csv --to cube-default out.json"],
)
def test_any_other_output_is_replaced(words, tmp_path):
    (tmp_path / "out").mkdir()
    for name in re.findall(r"\S+\.\w+", words):
        (tmp_path / name).write_text("letter,n\na,1\n")
    (output := tmp_path / words.split()[-1]).write_text("old")
    run("convert", *words.split())
    assert output.read_bytes() != b"old"


@pytest.mark.parametrize("words", ["in.csv out.csv --where n>0", "in.csv out.parquet", "in.csv copy.csv"])
def test_an_ordinary_conversion_can_be_repeated(words, tmp_path):
    (tmp_path / "in.csv").write_text("letter,n\na,1\n")
    run("convert", *words.split())
    (tmp_path / "in.csv").write_text("letter,n\nb,2\n")
    run("convert", *words.split())
    assert pa.table(tailrace.open(tmp_path / words.split()[1])).to_pydict() == {"letter": ["b"], "n": [2]}


def test_binary_is_kept_off_a_terminal(flights):
    assert "binary" in run_on_terminal("convert", flights, "-", "--to", "parquet", status=2)
    assert "binary" in run_on_terminal("convert", flights, "-", "--to", "csv", "--compression", "gzip", status=2)


def test_the_last_use_of_a_switch_counts(flights):
    def first_line(*flags):
        return run("convert", flights, "-", "--to", "csv", "--columns", "day", *flags).stdout.split()[0]

    assert first_line("--no-output-header", "--output-header") == b"day"
    assert first_line("--output-header", "--no-output-header") == first_line("--output-header", "false") == b"1"


# Choosing rows


def test_the_selection_flags_apply_in_order(flights, table):
    flags = ["--row-range", "800:", "--where", "origin = ? AND (dep_delay > ? OR dep_delay IS NULL)"]
    flags += [
        "--param",
        "JFK",
        "--param",
        "100",
        "--limit",
        "7",
        "--columns",
        "flight,dep_delay",
        "--fill-null",
        "dep_delay=-1",
    ]
    late = (pc.field("dep_delay") > 100) | pc.field("dep_delay").is_null()
    expected = table[800:].filter((pc.field("origin") == "JFK") & late)[:7]
    expected = pa.table({"flight": expected["flight"], "dep_delay": expected["dep_delay"].fill_null(-1)})
    assert rows(flights, *flags) == expected.to_pylist()
    assert rows(flights, "--rows", "0,27003", "--columns", "dest") == [
        {"dest": table["dest"][i].as_py()} for i in (0, -1)
    ]


def test_columns_are_left_out_numbered_and_renamed(flights, table):
    flags = ["--columns", "day,dest,flight", "--exclude", "day", "--where", "dest = 'SEA'", "--offset", 251]
    found = rows(flights, *flags, "--row-index-column", "row", "--rename", "dest=flight,flight=a=b")
    last = pc.indices_nonzero(pc.equal(table["dest"], "SEA")).to_pylist()[251:]
    assert found == [{"flight": "SEA", "a=b": table["flight"][row].as_py(), "row": row} for row in last]


@pytest.mark.parametrize("format", ["vortex", "arrows", "csv"])
@pytest.mark.parametrize(
    "flags, selected",
    [
        ([], range(100)),
        (["--where", "n < 50", "--offset", 10], range(10, 50)),
        (["--offset", 10, "--limit", 20], range(10, 30)),
        (["--rows", "1,5,9,70"], [1, 5, 9, 70]),
    ],
    ids=str,
)
def test_a_tail_is_the_end_of_the_selection(format, flags, selected):
    data = tailrace.dumps(pa.table({"n": range(100)}).to_batches(7), format)
    for count in (0, 9, 1000):
        found = rows("-", *flags, "--rename", "n=m", "--tail", count, input=data)
        assert [row["m"] for row in found] == list(selected[max(0, len(selected) - count) :])


def test_an_input_may_be_named_like_a_command(flights):
    os.symlink(flights, "count")
    assert run("count", "count").stdout == b"27004\n"


# The terminal


@pytest.mark.parametrize("width", [1, 30, 80, 400])
def test_a_table_fits_its_terminal(width, flights):
    *lines, footer = run_on_terminal("cat", flights, width=width).splitlines()
    assert len(lines) == 2 + 40
    assert max(map(width_of, [*lines, footer])) <= width
    if width >= 80:
        assert footer.startswith("40 of 27,004 rows")
        assert ("of 19 columns" in footer) == (width == 80)


def test_a_table_is_aligned_and_escapes_control_characters():
    text = ["水車", "e\u0301", "a\nb\x1b[2J\x9b\u202e", None, "long " * 100]
    tailrace.write(pa.table({"te\txt": text, "n": [1, 22, 333, None, 5]}), "in.vortex")
    assert run_on_terminal("cat", "in.vortex", width=32).splitlines() == [
        "te\\txt                         n",
        "──────────────────────────  ────",
        "水車                           1",
        "e\u0301                             22",
        "a\\nb\\x1b[2J\\u009b\\u202e      333",
        "null                        null",
        "long long long long long …     5",
        "5 rows, 2 columns",
    ]


def test_a_limit_shows_that_many_rows(flights):
    assert len(run_on_terminal("cat", flights, "--limit", "2500", "--quiet").splitlines()) == 2 + 2500


def test_vertical_rows_are_whole_and_escaped(flights):
    tailrace.write(pa.table({"n": [1, 2], "te\txt": ["long " * 30 + "\x1b", None]}), "in.vortex")
    expected = f"n       1\nte\\txt  {'long ' * 30}\\x1b\n\nn       2\nte\\txt  null\n"
    assert run("cat", "in.vortex", "--vertical").stdout.decode() == expected
    assert run_on_terminal("cat", "in.vortex", "--vertical") == expected + "\n2 rows, 2 columns\n"
    assert len(run("cat", flights, "--vertical", "--columns", "day").stdout.split(b"\n\n")) == 27_004


@pytest.mark.parametrize("command", ["inspect", "schema", "stats"])
@pytest.mark.parametrize("name", ["in.vortex", "in.parquet"])
def test_one_long_name_or_type_pads_no_other_line(command, name):
    wide = {f"field_{i}": i for i in range(30)}
    tailrace.write(pa.table({"x" * 300: [1], "nested": [wide], "short": [1]}), name)
    text = run(command, name).stdout.decode()
    assert "x" * 300 in text
    assert " " * 40 not in text


def test_inspect_shows_where_the_bytes_go(flights, table):
    text = run("inspect", flights).stdout.decode()
    assert "27,004 rows, 19 columns" in text.splitlines()[0]
    assert [line.split()[0] for line in text.splitlines()[-19:]] == table.column_names
    assert "█" * 12 in text
    assert [
        column["name"] for column in json.loads(run("inspect", flights, "--json").stdout)["columns"]
    ] == table.column_names
    assert max(map(width_of, run_on_terminal("inspect", flights, width=60).splitlines())) <= 60


def test_verify_tells_a_sound_file_from_a_damaged_one(flights, tmp_path):
    run("convert", flights, "ours.vortex")
    assert b"is sound: 27,004 rows, 19 columns, checksums match" in run("verify", "ours.vortex").stdout
    assert run("verify", "ours.vortex", "--quiet").stdout == b""
    data = bytearray((tmp_path / "ours.vortex").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "ours.vortex").write_bytes(data)
    assert b"is damaged" in run("verify", "ours.vortex", status=1).stderr


def start_converting_a_pipe(command=NATIVE, **options):
    """The process, and the writer that feeds it, once the draft of its output exists."""
    process = start("convert", "-", "out.ndjson", command=command, stdin=subprocess.PIPE, bufsize=0, **options)
    batch = pa.record_batch({"n": range(1000)})
    writer = pa.ipc.new_stream(process.stdin, batch.schema)
    writer.write(batch)
    while not os.listdir():
        assert process.poll() is None
        time.sleep(0.01)
    return process, writer


def test_long_work_shows_its_progress_on_a_terminal():
    terminal = Terminal(80)
    process, writer = start_converting_a_pipe(stderr=terminal.screen)
    with process:
        while not terminal.has_output(seconds=0.05):
            writer.write(pa.record_batch({"n": range(100_000)}))
        writer.close()
        process.stdin.close()
        *bars, closing_line = terminal.read_all().split("\r\x1b[K")
    assert "rows/s" in bars[-1]
    assert closing_line.startswith("out.ndjson: ")


# Ending


@both_commands
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_leaves_no_file_even_while_the_input_is_silent(command, number):
    def heed_ctrl_c():  # A job in the background of a script inherits that it is ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process, _ = start_converting_a_pipe(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c)
    with process:
        process.send_signal(number)
        assert process.wait(timeout=30) == -number
        assert process.stderr.read() == b""
    assert os.listdir() == []


@both_commands
def test_a_closed_pipe_ends_the_command_quietly(command, flights):
    with start("cat", flights, command=command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["year"] == 2013
        process.stdout.close()
        assert (process.wait(timeout=30), process.stderr.read()) == (0, b"")


def test_a_failed_write_leaves_the_old_file(flights, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    result = run(
        "convert",
        flights,
        "out.csv",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)),
    )
    assert b"out.csv" in result.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


MISTAKES = [
    ([], 2, "no command"),
    (["convret"], 2, 'did you mean "convert"'),
    (["convert", "FILE"], 2, "an input and an output"),
    (["convert", "FILE", "-"], 2, "--to"),
    (["convert", "FILE", "out.xyz"], 2, "out.xyz"),
    (["convert", "FILE", "out", "--to", "parqet"], 2, 'did you mean "parquet"'),
    (["convert", "FILE", "out.csv", "--compact"], 2, "compact"),
    (["convert", "FILE", "out.parquet", "--compresion=zstd"], 2, 'did you mean "--compression"'),
    (["cat", "FILE", "--colums", "dest"], 2, 'did you mean "--columns"'),
    (["cat", "FILE", "--columns", "dset"], 2, 'did you mean "dest"'),
    (["cat", "FILE", "--columns", '"dest'], 2, "quotes"),
    (["cat", "FILE", "--where", 'dest = "SEA"'], 2, "single quotes, as in 'SEA'"),
    (["count", "FILE", "--where", "dest IN ('LAX', SEA)"], 2, "single quotes, as in 'SEA'"),
    (["cat", "FILE", "--rename", "dest"], 2, "--rename takes"),
    (["cat", "FILE", "--tail", "few"], 2, "--tail"),
    (["schema", "FILE", "--limit", "1"], 2, "schema has no option --limit"),
    (["--quiet", "cat", "FILE"], 2, '"--quiet" is not a command'),
    (["cat", "FILE", "--where", "dest ="], 2, "dest ="),
    (["cat", "FILE", "--where", "day = 1", "--where", "day = 2"], 2, "twice"),
    (["cat", "FILE", "--param", "1"], 2, "no --where"),
    (["cat", "FILE", "--limit", "-1"], 2, "--limit"),
    (["cat", "FILE", "--limit"], 2, "--limit"),
    (["cat", "FILE", "--threads", "0"], 2, "--threads"),
    (["cat", "FILE", "--memory-limit", "lots"], 2, "--memory-limit"),
    (["cat", "FILE", "--row-range", "5"], 2, "BEGIN:END"),
    (["cat", "FILE", "-"], 2, "standard input"),
    (["cat", "missing\x1b.vortex"], 1, "missing\\x1b.vortex"),
    (["inspect", "cut.vortex"], 1, "cut.vortex"),
]


@pytest.mark.parametrize("words, status, message", MISTAKES, ids=[ascii(" ".join(words)) for words, *_ in MISTAKES])
def test_a_mistake_is_named(words, status, message, flights, tmp_path):
    (tmp_path / "cut.vortex").write_bytes(flights.read_bytes()[:5000])
    result = run(*(flights if word == "FILE" else word for word in words), status=status)
    assert result.stdout == b""
    assert result.stderr.startswith(b"tailrace: ") and message in result.stderr.decode()
    assert os.listdir() == ["cut.vortex"]


@both_commands
def test_help_has_examples_and_the_version_names_the_vector_code(command):
    for words in ([], ["convert"], ["cat"], ["count"], ["schema"], ["stats"], ["inspect"], ["verify"]):
        assert f"Examples:\n  tailrace {' '.join(words)}".encode() in run(*words, "--help", command=command).stdout
    forced = run("--version", command=command, env=os.environ | {"TAILRACE_SIMD": "baseline"})
    assert forced.stdout.decode() == f"tailrace {tailrace.__version__} (baseline)\n"
