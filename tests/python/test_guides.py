"""The examples of the guides to the shell and to Python run as written."""

import os
import subprocess
from pathlib import Path

import pyarrow.fs
from guides import enter_a_checkout, examples, run_python_guide
from shell import NATIVE


def test_the_shell_guide(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    monkeypatch.setenv("PATH", str(Path(NATIVE[0]).parent), prepend=os.pathsep)
    result = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", "".join(examples("shell.md", "sh"))], capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()
    assert b'{"carrier":"HA","dest":"HNL","dep_delay":1301}' in result.stdout


def test_the_python_guide(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    (tmp_path / "bucket").mkdir()
    run_python_guide(s3=pyarrow.fs.LocalFileSystem())
