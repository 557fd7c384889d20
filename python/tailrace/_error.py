import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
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


class InputWarning(UserWarning):
    """Input was passed over, such as a stray file in a folder. The message names the option that settles it."""

    __module__ = "tailrace"


def warn(message: str) -> None:
    """Raises an InputWarning at the line that called into this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)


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
