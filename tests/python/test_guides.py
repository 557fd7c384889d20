"""The examples of the README and the guides run as written."""

import doctest
import os
import shlex
import subprocess
import sys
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


def test_the_json_guide():
    guide = doctest.DocTestParser().get_doctest("".join(examples("json.md", "pycon")), {}, "json.md", None, 0)
    assert doctest.DocTestRunner().run(guide).failed == 0


def test_the_python_example_of_the_readme(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    example = doctest.DocTestParser().get_doctest("".join(examples("../README.md", "pycon")), {}, "README", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_the_commands_of_the_readme(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    for line in "".join(examples("../README.md", "sh")).splitlines():
        if line.startswith("tailrace "):
            subprocess.run([sys.executable, "-m", *shlex.split(line)], check=True, capture_output=True)
    assert (tmp_path / "flights.vortex").exists()
