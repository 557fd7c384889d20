"""Takes DuckDB's headers from its source package, since its wheels have none: fetch_headers.py REQUIREMENTS FOLDER."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HEADERS = "/external/duckdb/src/include/"


def fetch(requirements: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
        subprocess.run([*pip, "--requirement", requirements, "--dest", scratch], check=True)
        draft = Path(scratch, "include")
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            for member in archive:
                if HEADERS in member.name and (contents := archive.extractfile(member)):
                    header = draft / member.name.partition(HEADERS)[2]
                    header.parent.mkdir(parents=True, exist_ok=True)
                    header.write_bytes(contents.read())
        shutil.move(draft, folder)


if __name__ == "__main__":
    fetch(sys.argv[1], Path(sys.argv[2]))
