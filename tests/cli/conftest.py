import subprocess

import numpy as np
import pytest


@pytest.fixture
def frit(build_dir, tmp_path, monkeypatch):
    """frit("solve_spd A.npy b.npy -o x.npy", A=A, b=b) saves the arrays and runs the command.

    It runs in an empty folder, which is the test's too, and checks the exit status.
    """
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, run_options=None, **arrays):
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        words = line.split() if isinstance(line, str) else line
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **(run_options or {})}
        result = subprocess.run([build_dir / "frit", *words], **options)
        result.stderr = result.stderr.decode()
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def refusal(frit, tmp_path):
    """Runs a command that must exit with 2, print one line and write nothing. Gives the line."""

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(line, run_options=None, **arrays):
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        before = contents()
        result = frit(line, status=2, run_options=run_options)
        assert contents() == before
        assert not result.stdout
        assert result.stderr.startswith("frit: ") and result.stderr.count("\n") == 1
        return result.stderr

    return run


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def where(request):
    """The option that names each device."""
    return f"--device {request.param}"
