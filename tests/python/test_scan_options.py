"""Random combinations of a scan's options, over random tables and every kind of source, against a plain model."""

import io
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from counting import CountingFile, sorted_table
from random_tables import assert_same_table, choose, random_table
from support import logical, write_vortex

import tailrace


def columns_of(table):
    """Every column and struct field by its dotted name."""
    found = {}

    def add(name, array):
        found[name] = array
        if pa.types.is_struct(array.type):
            for field, child in zip(array.type, array.flatten()):
                add(f"{name}.{field.name}", child)

    for name in table.column_names:
        add(name, table[name].combine_chunks())
    return found


def is_comparable(array):
    return array.null_count < len(array) and (pa.types.is_integer(array.type) or array.type == pa.string())


def some_value(rng, array):
    return choose(rng, array.drop_null()).as_py()


def random_filter(rng, columns):
    """The options that ask for it, and which rows it keeps."""
    name = choose(rng, list(columns))
    array = columns[name]
    if is_comparable(array) and rng.random() < 0.8:
        operator, compare = choose(rng, [("=", pc.equal), ("<>", pc.not_equal), ("<", pc.less), (">", pc.greater)])
        value = some_value(rng, array)
        where, params, keep = f"{name} {operator} ?", [value], compare(array, pa.scalar(value, array.type))
    elif rng.random() < 0.5:
        where, params, keep = f"{name} IS NULL", None, array.is_null()
    else:
        where, params, keep = f"{name} IS NOT NULL", None, array.is_valid()
    return {"where": where, "params": params}, keep.fill_null(False).to_numpy(zero_copy_only=False)


def random_scan(rng, columns, length):
    """Options, and the table that they should give."""
    names = [str(name) for name in rng.permutation(list(columns))[: rng.integers(1, 5)]]
    options = {
        "columns": names,
        "strings": choose(rng, ["offsets", "large", "views"]),
        "dictionaries": [name for name in names if is_comparable(columns[name]) and rng.random() < 0.3],
        "batch_rows": choose(rng, [None, None, max(1, length // 40), 1000]),
        "threads": choose(rng, [1, 3]),
        "memory_limit": choose(rng, [None, 1, 1 << 20]),
    }
    keep = np.ones(length, bool)
    if rng.random() < 0.4:
        keep = rng.random(length) < choose(rng, [3 / length, 0.02, 0.9])
        options["rows"] = np.flatnonzero(keep).tolist()
    if rng.random() < 0.4:
        begin, end = options["row_range"] = tuple(sorted(rng.integers(0, length + 2, 2).tolist()))
        keep[:begin] = keep[end:] = False
    if rng.random() < 0.6:
        more, passes = random_filter(rng, columns)
        options |= more
        keep &= passes
    if rng.random() < 0.3:
        options["limit"] = int(rng.integers(0, keep.sum() + 2))
    if rng.random() < 0.4:
        options["offset"] = int(rng.integers(0, keep.sum() + 2))
    rows = np.flatnonzero(keep)[options.get("offset") :][: options.get("limit")]
    if rng.random() < 0.2 and not any(
        name.startswith(f"{names[-1]}.") or names[-1].startswith(f"{name}.") for name in names
    ):
        options["exclude"], names = names[-1:], names[:-1]
        options["dictionaries"] = [name for name in options["dictionaries"] if name in names]

    expected = {name: columns[name].take(rows) for name in names}
    filled = [name for name in names if is_comparable(columns[name]) and rng.random() < 0.3]
    options["fill_null"] = {name: some_value(rng, columns[name]) for name in filled}
    for name, value in options["fill_null"].items():
        expected[name] = expected[name].fill_null(pa.scalar(value, expected[name].type))
    if rng.random() < 0.3 or not names:
        options["row_index_column"], expected["row"] = "row", pa.array(rows, pa.uint64())
    if rng.random() < 0.3:
        options["rename"] = dict(zip(expected, [*list(expected)[1:], "last"]))
        expected = {options["rename"][name]: values for name, values in expected.items()}
    return options, pa.table(expected)


def cast(column, kind):
    if pa.types.is_dictionary(column.type):  # pyarrow cannot look codes up in views.
        column = column.cast(pa.dictionary(column.type.index_type, kind))
    return column.cast(kind)


def assert_gives(batches, schema, expected):
    for batch in batches:
        batch.validate(full=True)
    found = pa.Table.from_batches(batches, schema)
    assert [logical(kind) for kind in found.schema.types] == [logical(kind) for kind in expected.schema.types]
    plain = {name: cast(found[name], expected[name].type) for name in expected.column_names}
    assert_same_table(pa.table(plain), expected)


def check_random_scans(rng, files, table, count):
    columns = columns_of(table)
    for _ in range(count):
        options, expected = random_scan(rng, columns, table.num_rows)
        scan = choose(rng, files).scan(**options)
        try:
            batches = list(scan)
            assert_gives(batches, pa.schema(scan), expected)
            assert scan.count() == expected.num_rows
            if options["batch_rows"] and not options["memory_limit"]:
                assert {len(batch) for batch in batches[:-1]} <= {options["batch_rows"]}
            assert_gives([batch for split in scan.splits() for batch in split], pa.schema(scan), expected)
        except (AssertionError, tailrace.Error) as error:
            raise AssertionError(f"{str(options)[:1000]}: {error}") from error


def each_way_to_open(path):
    data = path.read_bytes()
    return [
        tailrace.open(path),
        tailrace.open(path, memory_map=True),
        tailrace.open(data),
        tailrace.open(io.BytesIO(data)),
    ]


def write_arrow(table, path):
    with pa.ipc.new_file(path, table.schema) as file:
        file.write_table(table, max_chunksize=3001)


WRITERS = {
    "reference": lambda table, path: write_vortex("reference", table, path),
    "compact": lambda table, path: write_vortex("tailrace-compact", table, path),
    "older zone maps": lambda table, path: tailrace.write(table, path, format="vortex", edition="core2025.10.0"),
    "arrow": write_arrow,
}


@pytest.mark.parametrize(("seed", "writer"), list(enumerate(WRITERS)))
def test_random_scans_agree_with_the_model(seed, writer, tmp_path):
    table = random_table(seed, rows=20_000, columns=8)
    WRITERS[writer](table, tmp_path / "table.vortex")
    check_random_scans(np.random.default_rng(seed), each_way_to_open(tmp_path / "table.vortex"), table, 40)


def test_fill_null_takes_a_field_only_as_a_column_of_its_own():
    file = tailrace.open(tailrace.dumps(pa.table({"trip": [{"fare": 1}, None, {"fare": None}]}), "vortex"))
    assert pa.table(file.scan(["trip.fare"], fill_null={"trip.fare": 0})).to_pydict() == {"trip.fare": [1, 0, 0]}
    with pytest.raises(tailrace.Error, match='add "trip.fare" to columns'):
        file.scan(fill_null={"trip.fare": 0})


@pytest.mark.parametrize("format", ["vortex", "parquet", "arrow"])
def test_an_offset_without_a_filter_reads_no_more_than_a_range(format):
    source = CountingFile(tailrace.dumps(sorted_table(300_000), format))

    def page(**options):
        file = tailrace.open(source)
        source.bytes_read = 0
        return file.scan(**options).to_arrow()["id"].to_pylist(), source.bytes_read

    ids, bytes_read = page(offset=299_000, limit=3)
    assert (ids, bytes_read) == page(row_range=(299_000, 299_003))
    assert ids == [299_000, 299_001, 299_002]


@pytest.mark.parametrize("format", ["vortex", "arrows", "csv"])
@pytest.mark.parametrize("where", [None, "n <> 3"])
@pytest.mark.parametrize("file_rows", [None, 10])
def test_an_offset_and_row_numbers_span_files_and_survive_pickling(format, where, file_rows, tmp_path):
    path = tmp_path / f"table.{format}"
    tailrace.write(pa.table({"n": range(35)}), path, file_rows=file_rows)
    expected = list(range(12 if where is None else 13, 35))
    for numbers in ({}, {"row_index_column": "row"}):
        scan = tailrace.open(path).scan(where=where, offset=12, **numbers)
        parts = [pickle.loads(pickle.dumps(split)).to_arrow() for split in scan.splits()]
        for table in (scan.to_arrow(), pa.concat_tables(parts)):
            assert [column.to_pylist() for column in table.columns] == [expected] * (1 + len(numbers))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"exclude": "nn"}, 'exclude: there is no column "nn"'),
        ({"exclude": "trip.fare"}, "out of its struct"),
        ({"rename": {"nn": "m"}}, 'there is no column "nn"'),
        ({"rename": {"n": "m"}, "exclude": "n"}, 'there is no column "n"'),
        ({"rename": {"trip.fare": "fare"}}, 'add "trip.fare" to columns'),
        ({"rename": {"n": "trip"}}, 'two columns the name "trip"'),
        ({"rename": ["n"]}, "a dict from old names to new"),
        ({"offset": -1}, "at least 0"),
    ],
    ids=str,
)
def test_a_wrong_name_or_offset_is_refused(options, message):
    with pytest.raises(tailrace.Error, match=message):
        tailrace.open(pa.table({"n": [1], "trip": [{"fare": 1}]})).scan(**options)


def test_pandas_index_and_types_follow_new_names():
    frame = pd.DataFrame(
        {0: pd.array([1, None], "Int32"), 1: np.array([3, 4], "int32")}, pd.Index(["a", "b"], name="key")
    )
    file = tailrace.open(tailrace.dumps(frame, "parquet"))
    expected = frame.set_axis(["1", "first"], axis=1).rename_axis("id")
    renamed = file.scan(rename={"0": "1", "1": "first", "key": "id"})
    pd.testing.assert_frame_equal(renamed.to_pandas(), expected, check_column_type=False)
