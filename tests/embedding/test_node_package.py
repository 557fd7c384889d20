"""Each way to get the Node package, installed in a new project outside the checkout. Each compiles it anew."""

import json
import shutil

import pytest
from conftest import ROOT, run

PROGRAM = """
import { convert } from "tailrace";
process.stdout.write(await convert(process.argv[1], "json", { where: "id < ?", params: [3] }));
"""


def fresh_checkout(folder):
    """Without what has been built or fetched in this one."""
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.mark.parametrize("kind", ["folder", "tarball"])
def test_converts_a_file(kind, vortex_file, table, tmp_path):
    checkout = fresh_checkout(tmp_path / "checkout")
    package = checkout / "integrations/node"
    if kind == "tarball":
        package = tmp_path / run("npm", "pack", "--silent", package, cwd=tmp_path).strip()
        shutil.rmtree(checkout)

    project = tmp_path / "project"
    project.mkdir()
    (project / "package.json").write_text("{}")
    run("npm", "install", "--no-audit", "--no-fund", package, cwd=project)

    rows = run("node", "--input-type=module", "--eval", PROGRAM, vortex_file, cwd=project)
    assert json.loads(rows) == table[:3].to_pylist()
    assert "bigNumbers" in (project / "node_modules/tailrace/native/options.d.ts").read_text()
