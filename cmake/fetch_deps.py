"""Installs the C++ dependencies from conda-forge: fetch_deps.py PREFIX SPEC_FILE."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def fetch(prefix: str, spec_file: str) -> None:
    specs = Path(spec_file).read_text().split()
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
    os._exit(0)  # py-rattler 0.30 sometimes crashes while the interpreter shuts down, after its work is done.
