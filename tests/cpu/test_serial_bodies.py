import subprocess

import pytest


@pytest.mark.parametrize("bits", [32, 64])
def test_every_mark_and_layout_gives_the_textbook_bits(build_dir, bits):
    subprocess.run([build_dir / "tests" / "cpu" / f"cpu_serial_f{bits}"], check=True)
