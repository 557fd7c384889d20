"""Running the command, in both of its forms."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

NATIVE = [str(Path(__file__).parents[2] / "build/release/cli/tailrace")]
PACKAGED = [sys.executable, "-m", "tailrace"]


def run(*arguments, command=NATIVE, status=0, **options):
    result = subprocess.run([*command, *map(str, arguments)], capture_output=True, timeout=60, **options)
    assert result.returncode == status, result.stderr.decode()
    return result


def start(*arguments, command=NATIVE, **options):
    return subprocess.Popen([*command, *map(str, arguments)], **options)


class Terminal:
    """A pseudo-terminal. Give its `screen` to a process, and then read what was shown."""

    def __init__(self, width):
        self._reader, self.screen = pty.openpty()
        fcntl.ioctl(self.screen, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))

    def has_output(self, seconds):
        return bool(select.select([self._reader], [], [], seconds)[0])

    def read_all(self):
        os.close(self.screen)
        shown = b""
        with suppress(OSError):  # Which is how a terminal ends.
            while part := os.read(self._reader, 1 << 16):
                shown += part
        os.close(self._reader)
        return shown.decode().replace("\r\n", "\n")


def run_on_terminal(*arguments, width=80, status=0):
    terminal = Terminal(width)
    with start(*arguments, stdout=terminal.screen, stderr=terminal.screen) as process:
        shown = terminal.read_all()
    assert process.returncode == status, shown
    return shown
