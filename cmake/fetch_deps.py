"""Installs packages from conda-forge: fetch_deps.py PREFIX SPEC_FILE [PLATFORM].

SPEC_FILE has a package on each line, and comments after "#".
PLATFORM, such as linux-aarch64, is this machine's by default.
"""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from rattler import Platform, PrefixRecord, VirtualPackage, install, solve


def gather_licenses(prefix: Path, names: set[str]) -> None:
    """Into share/licenses/NAME, from where they are installed with Tailrace. Conda leaves them in its cache."""
    for path in prefix.glob("conda-meta/*.json"):
        record = PrefixRecord.from_path(path)
        licenses = Path(record.extracted_package_dir or prefix, "info/licenses")
        if record.name.normalized in names and licenses.is_dir():
            shutil.copytree(licenses, prefix / "share/licenses" / record.name.normalized, dirs_exist_ok=True)


async def fetch(folder: str, spec_file: str, platform_name: str | None = None) -> None:
    prefix = Path(folder).absolute()  # It is written into some of the files.
    platform = Platform(platform_name) if platform_name else Platform.current()
    specs = [spec for line in Path(spec_file).read_text().splitlines() if (spec := line.partition("#")[0].strip())]
    records = await solve(
        ["conda-forge"], specs, platforms=[platform, Platform("noarch")], virtual_packages=VirtualPackage.detect()
    )
    await install(records, prefix, platform=platform, show_progress=False)
    gather_licenses(prefix, {spec.partition("=")[0] for spec in specs})


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
    os._exit(0)  # py-rattler 0.30 sometimes crashes while the interpreter shuts down, after its work is done.
