"""What is installed beside the code."""

from pathlib import Path

COMMAND = Path(__file__).parent / "bin" / "frit"


def include_dir() -> str:
    """The folder that a compiler needs on its path for `#include <frit/device.h>`."""
    return str(Path(__file__).parent / "include")
