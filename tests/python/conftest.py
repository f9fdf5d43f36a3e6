"""The package is imported from the build. Frameworks are `full` on the CPU, and `gpu` on a GPU."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from frameworks import Framework, open_framework

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(os.environ.get("FRIT_BUILD_DIR", ROOT / "build")).resolve() / "python"
sys.path.insert(0, str(PACKAGES))
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
os.environ.setdefault("XLA_FLAGS", "--xla_gpu_autotune_level=0")  # which takes seconds a product


def on_both_devices(*names):
    marks = {"cpu": pytest.mark.full, "cuda": pytest.mark.gpu}
    return [pytest.param(f"{name}-{to}", marks=marks[to]) for name in names for to in marks]


@pytest.fixture(
    params=[
        "numpy-cpu",
        *on_both_devices("torch", "jax"),
        pytest.param("cupy-cuda", marks=pytest.mark.gpu),
    ]
)
def framework(request) -> Framework:
    return open_framework(request.param)


@pytest.fixture(params=on_both_devices("torch", "jax"))
def autodiff(request) -> Framework:
    return open_framework(request.param)


@pytest.fixture(params=on_both_devices("torch"))
def with_torch(request) -> Framework:
    return open_framework(request.param)


@pytest.fixture(params=on_both_devices("jax"))
def with_jax(request) -> Framework:
    return open_framework(request.param)


@pytest.fixture
def python():
    """Runs a file, or some source, in a new interpreter that can import frit. Gives its output."""

    def run(program, *arguments, **environment):
        words = [program] if isinstance(program, Path) else ["-c", textwrap.dedent(program)]
        helpers = [folder for folder in sys.path if Path(folder).parent == ROOT / "tests"]
        folders = [str(PACKAGES), os.environ.get("PYTHONPATH"), *helpers]
        path = os.pathsep.join(filter(None, folders))
        environment = {**os.environ, "PYTHONPATH": path, **environment}
        command = [sys.executable, *words, *arguments]
        result = subprocess.run(command, env=environment, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout.decode()

    return run
