"""The `tailrace` command."""

import os
import signal
import sys

from . import _core


def main() -> int:
    # As in the native command, Ctrl-C ends the process and prints no traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_cli([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
