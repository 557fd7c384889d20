"""Keyword arguments, checked and spelt as the library's options."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import _core
from ._error import Error, wrong_type

Options = list[tuple[str, str]]
MAX_COUNT = 2**64 - 1


def unknown_option(name: str, known: Iterable[str]) -> Error:
    return Error("invalid_argument", f'unknown option "{name}"{_hint(name, list(known))}')


def _hint(name: str, known: list[str]) -> str:
    """Where an option belongs if it was given to the wrong call, and otherwise the nearest of those that are known."""
    if f"output_{name}" in known:
        return f'; did you mean "output_{name}"?'
    owners: dict[str, Mapping[str, object]] = {
        "open": _core.INPUT_OPTIONS,
        "scan": _core.SCAN_OPTIONS,
        "write": _core.OUTPUT_OPTIONS,
    }
    for call, options in owners.items():
        if name in options:
            return f"; it is an option of {call}()"
    return _core.suggest_nearest(name, known)


def check_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a str", value)
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise Error("invalid_argument", f"{name} is not valid Unicode: {error}") from None
    return value


def check_count(name: str, value: Any, least: int = 0, most: int = MAX_COUNT) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an integer", value) from None
    if not least <= count <= most:
        bound = f"at least {least}" if count < least else f"at most {most}"
        raise Error("invalid_argument", f"{name} must be {bound}, not {count}")
    return count


def check_threads(threads: int | None) -> int | None:
    return None if threads is None else check_count("threads", threads, 1, _core.MOST_THREADS)


def check_memory_limit(limit: int | str | None) -> int | None:
    if isinstance(limit, str):
        return _core.parse_bytes(limit, "memory_limit")
    return None if limit is None else check_count("memory_limit", limit)


def to_options(keywords: Mapping[str, Any], kinds: Mapping[str, str], other_keywords: Iterable[str]) -> Options:
    """`kinds` are the library's options, and `other_keywords` those of the caller's own, which may have been meant."""
    options: Options = []
    for name, value in keywords.items():
        if name not in kinds:
            raise unknown_option(name, [*kinds, *other_keywords])
        if value is not None:
            options += _spell_option(name, kinds[name], value)
    return options


def _spell_option(name: str, kind: str, value: Any) -> Iterator[tuple[str, str]]:
    if kind == "json":
        for document in value if isinstance(value, list | tuple) else [value]:
            yield name, _spell_json(name, document)
    elif kind == "schema":
        if not hasattr(value, "__arrow_c_schema__"):
            raise wrong_type(name, "an Arrow schema", value)
        yield name, _core.schema_option(value.__arrow_c_schema__())
    elif kind == "per column" and isinstance(value, Mapping):
        for column, item in value.items():
            yield f"{name}.{check_text(f'a column of {name}', column)}", _spell_value(name, item)
    elif kind == "list" and isinstance(value, bool):
        raise wrong_type(name, "a list", value)
    elif kind == "list" and isinstance(value, Iterable) and not isinstance(value, str):
        items = [_spell_value(name, item) for item in value]
        # An option that is absent has its default, so "no spelling of null" is said as "only the empty cell".
        for item in items or ([""] if name == "null_values" else []):
            yield name, item
    else:
        yield name, _spell_value(name, value)


def _spell_value(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple | set | dict | bytes):
        raise wrong_type(name, "a single value", value)
    return check_text(name, str(value))


def _spell_json(name: str, document: object) -> str:
    try:
        if isinstance(document, bytes):
            return document.decode("utf-8-sig")
        if isinstance(document, str):
            return check_text(name, document)
        import json

        return check_text(name, json.dumps(document, allow_nan=False, ensure_ascii=False, separators=(",", ":")))
    except (TypeError, ValueError) as error:
        raise Error("invalid_argument", f"{name} is not JSON: {error}") from None
