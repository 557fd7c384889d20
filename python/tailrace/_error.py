from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Code = Literal["corrupt", "unsupported", "invalid_argument", "io", "limit", "cancelled"]


class Error(Exception):
    """Every failure that Tailrace detects. The message says where, what was expected and what was found."""

    __module__ = "tailrace"

    code: Code
    """The kind of failure: `corrupt`, `unsupported`, `invalid_argument`, `io`, `limit` or `cancelled`."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


def wrong_type(name: str, expected: str, found: object) -> Error:
    return Error("invalid_argument", f"{name} must be {expected}, not {type(found).__name__}")


@contextmanager
def io_errors(place: str) -> Iterator[None]:
    """Turns what a file or a filesystem raises into an Error, of which it is the cause."""
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise Error("io", f"{place}: {str(error) or type(error).__name__}") from error
