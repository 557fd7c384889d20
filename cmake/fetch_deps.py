"""Installs packages from conda-forge: fetch_deps.py PREFIX SPEC_FILE [PLATFORM].

SPEC_FILE has a package on each line, and comments after "#".
PLATFORM, such as linux-aarch64, is this machine's by default.
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Platform, VirtualPackage, install, solve


async def fetch(prefix: str, spec_file: str, platform_name: str | None = None) -> None:
    platform = Platform(platform_name) if platform_name else Platform.current()
    specs = [spec for line in Path(spec_file).read_text().splitlines() if (spec := line.partition("#")[0].strip())]
    records = await solve(
        ["conda-forge"], specs, platforms=[platform, Platform("noarch")], virtual_packages=VirtualPackage.detect()
    )
    await install(records, prefix, platform=platform, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
    os._exit(0)  # py-rattler 0.30 sometimes crashes while the interpreter shuts down, after its work is done.
