"""Taking URLs apart. Unlike on the web, `?` and `#` are usually part of a name or a pattern."""

import re
from typing import NamedTuple

_SETTINGS = re.compile(r"\?(?=\w{3,}=)")
_PASSWORD = re.compile(r"(?<=://)[^/:@]*:[^@]*@")


def is_url(location: str) -> bool:
    scheme, separator, _ = location.partition("://")
    return bool(separator) and scheme.replace("+", "").isalnum()


class Url(NamedTuple):
    scheme: str
    authority: str
    path: str
    """Empty, or starts with a slash."""
    query: str
    """Empty, or starts with a question mark."""

    @staticmethod
    def parse(url: str) -> "Url":
        scheme, _, rest = url.partition("://")
        # Elsewhere than on the web, only settings such as `?region=` make a query.
        mark = re.search(r"\?", rest) if scheme in ("http", "https") else _SETTINGS.search(rest)
        end = mark.start() if mark else len(rest)
        authority, slash, path = rest[:end].partition("/")
        return Url(scheme, authority, slash + path, rest[end:])


def without_secrets(location: str) -> str:
    """A location as messages show it: without a URL's password, or its query, which may hold a signature."""
    if not is_url(location):
        return location
    url = Url.parse(_PASSWORD.sub("", location, count=1))
    return f"{url.scheme}://{url.authority}{url.path}"
