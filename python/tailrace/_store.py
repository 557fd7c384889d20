"""What the library asks of a store. Each method has the contract of its namesake in tailrace/file_system.h."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from ._readers import ForkSafeLock, Reader, changed


class Info(NamedTuple):
    path: str
    size: int = 0
    version: str = ""
    """Words such as `etag=1f mtime=17`. A listing may know fewer of them than a read does."""
    is_folder: bool = False

    def agrees_with(self, other: "Info | None") -> bool:
        """Whether nothing that both know says that the contents differ."""
        if other is None or other.size != self.size:
            return False
        if other.version == self.version:
            return True
        known = dict(word.partition("=")[::2] for word in self.version.split())
        words = (word.partition("=") for word in other.version.split())
        return all(known.get(name, value) == value for name, _, value in words)


class Upload(Protocol):
    def write(self, data: bytes, /) -> object: ...

    def commit(self) -> None: ...

    def close(self) -> None:
        """Is always called last. Without a commit, it leaves nothing."""


class Store(ABC):
    """Its methods block, and many threads call them at once."""

    max_gap = 32 << 10
    """Unwanted bytes that are worth reading to save a request."""

    @abstractmethod
    def path_of(self, location: str) -> str:
        """What the store calls a location, which may be a URL."""

    @abstractmethod
    def info(self, path: str) -> Info | None: ...

    @abstractmethod
    def list(self, folder: str) -> Iterable[Info]: ...

    @abstractmethod
    def list_recursively(self, folder: str) -> Iterable[Info] | None: ...

    @abstractmethod
    def open(self, path: str, size: int, version: str) -> Reader:
        """Makes no request."""

    @abstractmethod
    def open_if_file(self, path: str) -> tuple[Info, Reader] | None: ...

    @abstractmethod
    def create(self, path: str) -> Upload: ...

    @abstractmethod
    def remove(self, path: str) -> None: ...

    @abstractmethod
    def make_folders(self, folder: str) -> None: ...


class CheckedReader(ABC):
    """For a store that cannot make a read depend on a version. The version is asked for after the read instead: if it
    is still the old one, so were the bytes. One such check serves all the reads that ended before it began."""

    def __init__(self, file: Info) -> None:
        self.file = file
        self.is_just_checked = False
        self._checking = ForkSafeLock()
        self._checks_begun = 0
        self._last_check_passed = 0

    @abstractmethod
    def read_unchecked(self, offset: int, length: int) -> object: ...

    @abstractmethod
    def current_info(self) -> Info | None: ...

    def read(self, offset: int, length: int) -> tuple[object]:
        try:
            data = self.read_unchecked(offset, length)
        except Exception:
            self._check()  # If the file has changed, that is the better message.
            raise
        # A footer is read straight after the opening, and whatever is read by its offsets is checked in its turn.
        is_footer = self.is_just_checked and offset > 0 and offset + length == self.file.size
        self.is_just_checked = False
        if not is_footer:
            self._check()
        return (data,)

    def _check(self) -> None:
        too_early = self._checks_begun
        with self._checking:
            if self._last_check_passed > too_early:
                return
            self._checks_begun += 1
            if not self.file.agrees_with(self.current_info()):
                raise changed()
            self._last_check_passed = self._checks_begun
