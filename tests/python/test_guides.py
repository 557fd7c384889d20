"""The README and the guides: their examples run as written, their links lead somewhere, and they list every option."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pyarrow.fs
from guides import ROOT, enter_a_checkout, examples, run_python_guide
from shell import NATIVE

import tailrace
from tailrace import _core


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


def test_every_option_is_on_its_page_and_in_its_docstring():
    sections = dict(re.findall(r"(?ms)^## (.*?)$(.*?)(?=^## |\Z)", (ROOT / "docs/options.md").read_text()))
    for heading, options, function in [
        ("Of a scan", _core.SCAN_OPTIONS, tailrace.File.scan),
        ("Of an input", _core.INPUT_OPTIONS, tailrace.open),
        ("Of an output", _core.OUTPUT_OPTIONS, tailrace.write),
    ]:
        first_cells = "".join(re.findall(r"(?m)^\| (`.*?) \|", sections[heading]))
        assert set(re.findall(r"\w+", first_cells)) - {"format", "params"} == set(options) - {"format"}
        assert [name for name in options if not re.search(rf"`{name}`|{name}:", function.__doc__)] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_within_the_project_leads_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
