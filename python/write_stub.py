"""write_stub.py PACKAGE: writes a built package's __init__.pyi, from its operation table."""

import importlib
import sys
import types
from pathlib import Path

OPERATIONS = "\n# The operations"


def main(folder: Path) -> None:
    # The package's __init__.py is passed by, because it needs NumPy and a build does not.
    package = sys.modules["frit"] = types.ModuleType("frit")
    package.__path__ = [str(folder)]
    source = importlib.import_module("frit._source")
    head = (folder / "__init__.py").read_text().partition(OPERATIONS)[0]
    (folder / "__init__.pyi").write_text(head + source.stubs())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
