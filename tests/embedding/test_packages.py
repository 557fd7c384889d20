"""Each way to get the Python package, installed in a new environment outside the checkout."""

import os
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from conftest import ROOT, ROWS, run


def package_of(kind, folder):
    """`make wheel` has compiled the manylinux one. The others are compiled anew."""
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    if kind == "manylinux":
        (package,) = (ROOT / "dist").glob(f"*-cp3{sys.version_info.minor}-manylinux_2_28_x86_64.whl")
        return package
    run(sys.executable, "-m", "build", f"--{kind}", "--outdir", folder / "dist", ROOT, cwd=folder)
    (package,) = (folder / "dist").iterdir()
    return package


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git", "manylinux"])
def test_runs_the_main_job(kind, vortex_file, table, tmp_path):
    package = package_of(kind, tmp_path)
    away = {"cwd": tmp_path, "env": {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}}
    programs = tmp_path / "venv/bin"
    if kind == "manylinux":
        away["env"]["PATH"] = str(programs)  # No compiler can be found.
    run(sys.executable, "-m", "venv", tmp_path / "venv", **away)
    run(programs / "pip", "install", "--no-compile", package, **away)

    assert "city" in run(programs / "tailrace", "inspect", vortex_file, **away)
    run(programs / "tailrace", "convert", vortex_file, "trips.parquet", **away)
    assert pq.read_table(tmp_path / "trips.parquet").equals(table)

    script = "import tailrace; print(tailrace.open('trips.parquet').scan().count(), tailrace.__file__)"
    rows, location = run(programs / "python", "-c", script, **away).strip().split(" ", 1)
    assert int(rows) == ROWS
    assert location.startswith(str(tmp_path))
    licensed = {folder.name for folder in Path(location).with_name("licenses").iterdir()}
    assert licensed >= {"brotli", "libhwy", "nanobind", "snappy", "zstd-static"}
