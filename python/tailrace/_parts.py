"""Which of a table's files a range of rows lies in, so that the pickle of a split need name only that one."""

from __future__ import annotations

import os
from bisect import bisect_right

from . import _core
from ._origin import Origin

# A text file is understood with the rest of its table, which may settle its decimal mark or its order of dates.
SELF_DESCRIBING = (b".vortex", b".parquet", b".arrow", b".feather")


class Parts:
    """A table's files from the first on, for as long as their lengths are known."""

    def __init__(self, file: _core.File, origin: Origin) -> None:
        self._origin = origin
        self._paths: list[bytes] = []
        self._starts = [0]
        extensions = {os.path.splitext(entry[0])[1] for entry in origin.entries}
        if len(origin.entries) == 1 or len(extensions) > 1 or extensions.isdisjoint(SELF_DESCRIBING):
            return
        for path, rows in file.rows_of_parts():
            if rows is None:
                break
            self._paths.append(path)
            self._starts.append(self._starts[-1] + rows)
        self._entries = {entry[0]: entry for entry in origin.entries}
        # The table's schema gives each file the columns, types and keys that it has among the others.
        options = [option for option in origin.options if option[0].partition(".")[0] not in ("schema", "types")]
        self._options = (*options, ("schema", _core.schema_option(file.schema())))

    def holding(self, begin: int, end: int) -> tuple[Origin, int] | None:
        """The one file that has all these rows, and the number of its first row in the table."""
        index = bisect_right(self._starts, begin) - 1
        if index >= len(self._paths) or not begin <= end <= self._starts[index + 1]:
            return None
        path = self._paths[index]
        entries = (self._entries[path],)
        part = self._origin._replace(locations=(path,), is_list=True, entries=entries, options=self._options)
        return part, self._starts[index]
