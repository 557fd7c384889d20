"""Parquet through both adapters, pyarrow's in the package and Arrow C++'s in the native command."""

import datetime as dt
import io
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tailrace

NATIVE_COMMAND = Path(tailrace.__file__).parents[2] / "cli" / "tailrace"


def read_in_python(data, columns=None):
    scan = tailrace.open(data).scan(columns)
    return pa.Table.from_batches(scan, pa.schema(scan))


def read_natively(data, columns=None):
    selection = ["--columns", ",".join(columns)] if columns else []
    command = [NATIVE_COMMAND, "convert", "-", "-", "--to", "arrows", *selection]
    result = subprocess.run(command, input=data, capture_output=True, check=False)
    if result.returncode == 1:
        raise tailrace.Error("corrupt", result.stderr.decode())
    return pa.ipc.open_stream(result.stdout).read_all()


both_adapters = pytest.mark.parametrize("read", [read_in_python, read_natively], ids=["pyarrow", "native"])


def parquet(table, **options):
    out = io.BytesIO()
    pq.write_table(table, out, **options)
    return out.getvalue()


@both_adapters
def test_columns_are_picked_from_nested_row_groups(read):
    table = pa.table(
        {
            "trip": [{"fare": n, "stops": [n, None]} for n in range(2500)],
            "tags": pa.array([[("k", n)] for n in range(2500)], pa.map_(pa.string(), pa.int32())),
            "trip.fare": [str(n) for n in range(2500)],
            "id": range(2500),
        }
    )
    data = parquet(table, row_group_size=1000)
    assert read(data) == table
    assert read(data, ["id", "trip.fare"]) == table.select(["id", "trip.fare"])
    assert read(parquet(table[:0])) == table[:0]


@both_adapters
@pytest.mark.parametrize(("year", "unit"), [(2026, "ns"), (9999, "us"), (1, "us")])
def test_int96_timestamps_do_not_wrap(read, year, unit):
    moments = [dt.datetime(2000, 1, 1), None, dt.datetime(year, 12, 31, 3, 0, 0, 1)]
    table = pa.table({"n": [1], "moments": [moments]})
    found = read(parquet(table, use_deprecated_int96_timestamps=True, store_schema=False))["moments"]
    assert found.type.value_type == pa.timestamp(unit)
    assert found.cast(table["moments"].type).to_pylist() == [moments]


@both_adapters
def test_damage_is_an_error_that_says_where(read):
    data = parquet(pa.table({"n": range(1000)}))
    with pytest.raises(tailrace.Error, match="magic bytes"):
        read(data[:-100])
    with pytest.raises(tailrace.Error, match="row group 0"):
        read(data[:4] + b"\xff" * 40 + data[44:])


class WatchedFile(io.BytesIO):
    bytes_read = 0
    is_broken = False

    def read(self, size=-1):
        if self.is_broken:
            raise OSError("the disk is gone")
        data = super().read(size)
        self.bytes_read += len(data)
        return data


def test_only_the_wanted_columns_are_read():
    rng = np.random.default_rng(1)
    source = WatchedFile(parquet(pa.table({f"c{i}": rng.random(20_000) for i in range(20)})))
    file = tailrace.open(source)
    assert file.scan().count() == file.num_rows == pa.table(file.scan(["c7"])).num_rows == 20_000
    assert 0 < source.bytes_read < len(source.getvalue()) / 5

    source.is_broken = True
    with pytest.raises(tailrace.Error, match="the disk is gone") as raised:
        tailrace.dumps(file, "json")
    assert raised.value.code == "io"
