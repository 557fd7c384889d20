"""These tests build and install things, so each file has its own make target."""

import subprocess
from pathlib import Path

import pyarrow as pa
import pytest

ROOT = Path(__file__).parents[2]
ROWS = 200_000


def run(*command, **options):
    """The command's output. It must succeed."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="session")
def table():
    cities = ["Oslo", "Bern", None, "São Paulo"]
    return pa.table({"id": pa.array(range(ROWS), pa.int32()), "city": cities * (ROWS // len(cities))})


@pytest.fixture(scope="session")
def vortex_file(table, tmp_path_factory):
    """Written by the reference implementation."""
    import vortex

    path = tmp_path_factory.mktemp("data") / "trips.vortex"
    vortex.io.write(table, str(path))
    return path


def check_engine(engine, vortex_file, table, folder):
    import pyarrow.parquet as pq

    output = run(engine, vortex_file, "id >= 150000", folder / "late.parquet")
    assert output.startswith("matched 50000 rows")
    assert pq.read_table(folder / "late.parquet").equals(table.slice(150_000))
