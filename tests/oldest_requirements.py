"""Prints the requirements of `make test-oldest`: the oldest release of each dependency that pyproject.toml allows, and
the usual releases of what only the tests need."""

import re
import tomllib
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).parents[1]


def name_of(requirement):
    return re.match(r"[\w.-]+", requirement)[0]


project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
allowed = chain(project["dependencies"], *project["optional-dependencies"].values())
oldest = {name_of(requirement): requirement.replace(">=", "==") for requirement in allowed}
for line in (ROOT / "requirements" / "test.txt").read_text().splitlines():
    if line[:1].isalpha():
        oldest.setdefault(name_of(line), line)
print(*oldest.values(), sep="\n")
