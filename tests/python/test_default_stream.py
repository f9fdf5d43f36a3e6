"""Arrays on a GPU whose library frit does not know. It runs on the default stream, and waits."""

from pathlib import Path


def test_an_unknown_library_on_the_emulated_gpu(emulated, python):
    python(Path(__file__).with_name("unknown_library.py"))
