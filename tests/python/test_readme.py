"""The README's examples run as written."""

import doctest
import shlex
import subprocess
import sys

from guides import enter_a_checkout, examples


def test_the_python_example(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    example = doctest.DocTestParser().get_doctest("".join(examples("../README.md", "pycon")), {}, "README", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_the_commands(tmp_path, monkeypatch):
    enter_a_checkout(tmp_path, monkeypatch)
    for line in "".join(examples("../README.md", "sh")).splitlines():
        if line.startswith("tailrace "):
            subprocess.run([sys.executable, "-m", *shlex.split(line)], check=True, capture_output=True)
    assert (tmp_path / "flights.vortex").exists()
