"""Appends the 512 bytes by which DuckDB knows an extension: append_footer.py FILE VERSION DUCKDB_VERSION."""

import sys

import duckdb


def footer(version: str, duckdb_version: str) -> bytes:
    ((platform,),) = duckdb.execute("PRAGMA platform").fetchall()
    # Three unused fields, the ABI, both versions, the platform, and a magic number. No signature follows.
    fields = ["", "", "", "CPP", version, f"v{duckdb_version}", platform, "4"]
    return b"".join(field.encode().ljust(32, b"\0") for field in fields) + bytes(256)


if __name__ == "__main__":
    with open(sys.argv[1], "ab") as extension:
        extension.write(footer(*sys.argv[2:]))
