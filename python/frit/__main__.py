"""The frit command, which is a C program inside the package."""

import os
import signal
import sys

from ._files import COMMAND


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    os.execv(COMMAND, ["frit", *sys.argv[1:]])


if __name__ == "__main__":
    main()
