"""The command built for Arm writes the same bytes as the one built for x86-64. See `make test-arm`."""

import os

import pyarrow as pa
import pytest
from conftest import ROOT, run
from random_tables import random_table

ON_X86 = [ROOT / "build/release/cli/tailrace"]
ON_ARM = os.environ["TAILRACE_ON_ARM"].split()
FLIGHTS = ROOT / "demo/flights.vortex"
OUTPUTS = ["vortex", "vortex --compact", "parquet", "parquet --compression snappy", "arrow", "ndjson", "csv"]


def assert_same_bytes(source, output, folder):
    suffix, *options = output.split()
    for name, command in {"x86": ON_X86, "arm": ON_ARM}.items():
        run(*command, "convert", source, folder / f"{name}.{suffix}", *options)
    assert (folder / f"arm.{suffix}").read_bytes() == (folder / f"x86.{suffix}").read_bytes()


@pytest.mark.parametrize("output", OUTPUTS)
def test_writes_the_demo_file_alike(output, tmp_path):
    assert_same_bytes(FLIGHTS, output, tmp_path)


@pytest.mark.parametrize("output", OUTPUTS)
def test_reads_each_format_alike(output, tmp_path):
    suffix, *options = output.split()
    source = tmp_path / f"source.{suffix}"
    run(*ON_X86, "convert", FLIGHTS, source, *options)
    assert_same_bytes(source, "arrow", tmp_path)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("output", ["vortex", "vortex --compact", "parquet", "ndjson"])
def test_writes_random_tables_alike(output, seed, tmp_path):
    table = random_table(seed)
    source = tmp_path / "source.arrow"
    with pa.ipc.new_file(source, table.schema) as writer:
        writer.write_table(table)
    assert_same_bytes(source, output, tmp_path)
