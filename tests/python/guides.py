"""Running the examples of the docs."""

import doctest
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text())
    assert found, f"{page} has no examples in {language}"
    return found


def enter_a_checkout(folder, monkeypatch):
    shutil.copytree(ROOT / "demo", folder / "demo")
    monkeypatch.chdir(folder)


def run_python_guide(s3):
    """`s3` is a filesystem that has a folder called `bucket`."""
    test = doctest.DocTestParser().get_doctest(
        "".join(examples("python.md", "pycon")), {"s3": s3}, "python.md", None, 0
    )
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0
