"""The package as users get it: installed, typed, and in the examples."""

import os
import subprocess
import sys

import frit
import pytest

USER = """
import sys, numpy as np, frit
assert frit.__file__.startswith(sys.prefix)
M, tau, qdd = (np.load(f"{sys.argv[1]}/panda_{name}.npy") for name in ("M", "tau", "qdd"))
assert abs(frit.solve_spd(M, tau, vector=True) - qdd).max() <= 1e-12 * abs(qdd).max()

robot = frit.Robot.from_urdf(f"{sys.argv[1]}/panda.urdf", locked={"panda_finger_joint1": 0.02})
q = np.array([0, -0.5, 0, -2, 0, 1.5, 0])
target = robot.pose(q + 0.3, "panda_hand")
found = robot.inverse_kinematics(target, "panda_hand")
assert abs(robot.pose(found, "panda_hand")[:3] - target[:3]).max() < 1e-3

mpc = frit.MPC(robot, "panda_hand", dt=0.01, device="cpu")
mpc.set(position_targets=target[:3])
tau = mpc.step(q, np.zeros(7), check=True)
assert tau.shape == (7,) and np.isfinite(tau).all() and tau.any()

rng = np.random.default_rng(0)
T = frit.op.toeplitz(0.5 ** np.arange(300), device="cpu")
for A in T, T + frit.op.dense(0.01 * rng.normal(size=(300, 300)), device="cpu"):
    b = rng.normal(size=300)
    assert np.allclose(A.solve(b), np.linalg.solve(A.materialize(), b))
    assert np.allclose(A.slogdet(), np.linalg.slogdet(A.materialize()))
assert "scipy_openblas32" in open("/proc/self/maps").read()
print(frit.include_dir())
"""


def run(*words, **options):
    result = subprocess.run(words, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def check_installation(requirements, source_dir, build_dir, folder):
    """Needs a package index. The system's FFTW is hidden."""
    programs = folder / "venv/bin"
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(sys.executable, "-m", "venv", folder / "venv")
    run(programs / "pip", "install", *requirements, env=clean)

    hidden = {"LD_PRELOAD": str(build_dir / "tests/system/libmishap.so"), "MISHAP_HIDDEN": "fftw"}
    user = programs / "python", "-I", "-c", USER, source_dir / "data"
    include = folder / run(*user, cwd=folder, env=clean | hidden).strip()
    assert (include / "frit/device.h").is_file() and (include.parent / "__init__.pyi").is_file()
    assert run(programs / "frit", "--version", env=clean) == f"frit {frit.__version__}\n"


@pytest.mark.full
@pytest.mark.timeout(1800)
def test_install_the_wheel(source_dir, build_dir, tmp_path):
    """With the oldest NumPy, where that has wheels."""
    run(source_dir / "tools/wheel.sh", build_dir / "wheel", tmp_path)
    (wheel,) = tmp_path.glob("frit-*-cp310-abi3-manylinux_2_28_*.whl")
    numpy = "numpy==1.26.*; python_version < '3.13'"
    check_installation([f"{wheel}[op]", numpy], source_dir, build_dir, tmp_path)
    for example in "contact_forces", "convex_mpc", "ekf", "pose_filters":
        run(tmp_path / "venv/bin/python", "-I", source_dir / f"examples/python/{example}.py")


@pytest.mark.full
@pytest.mark.timeout(1800)
def test_install_from_git(source_dir, build_dir, tmp_path):
    if not (source_dir / ".git").exists():
        pytest.skip("this is no git checkout")
    url = source_dir.as_uri().replace("//", "//localhost", 1)  # older pips ask for a host
    check_installation([f"frit[op] @ git+{url}"], source_dir, build_dir, tmp_path)


def test_the_command_comes_with_it(python):
    said = python("import sys, frit.__main__ as m; sys.argv[1:] = ['--version']; m.main()")
    assert said == f"frit {frit.__version__}\n"


@pytest.mark.full
def test_the_stub_types_a_program(build_dir, tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text("""
from typing import Any
from typing_extensions import assert_type
import frit, numpy as np
from numpy.typing import NDArray

def f(A: NDArray[np.float32]) -> None:
    assert_type(frit.solve_spd(A, [1, 2], triangle="upper"), NDArray[np.float32])
    U, s, Vh, info = frit.svd(A, info=True)
    assert_type(frit.inv([[1]]), Any)
    frit.cholesky(A, triangle="left")  # type: ignore[call-overload]
    frit.invert(A)  # type: ignore[attr-defined]
""")
    environment = {**os.environ, "PYTHONPATH": str(build_dir / "python")}
    run(sys.executable, "-m", "mypy", "--strict", "user.py", cwd=tmp_path, env=environment)


@pytest.mark.full
def test_shard_map_example(python, source_dir):
    pytest.importorskip("jax")
    example = source_dir / "examples/python/shard_map.py"
    assert "on 4 devices" in python(example, JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="4")


def test_convex_mpc_example(python, source_dir):
    assert "errors at the end" in python(source_dir / "examples/python/convex_mpc.py")


def test_pose_filters_example(python, source_dir):
    assert "NEES" in python(source_dir / "examples/python/pose_filters.py")


def test_mpc_example(python, source_dir):
    assert "of each target" in python(source_dir / "examples/python/mpc.py", "cpu")


@pytest.mark.full
def test_mpc_example_plots(python, source_dir, tmp_path):
    pytest.importorskip("matplotlib")
    python(source_dir / "examples/python/mpc.py", "--plot", tmp_path / "mpc.svg")
    assert "tracking error" in (tmp_path / "mpc.svg").read_text()


@pytest.mark.full
def test_mppi_example(python, source_dir):
    assert "of upright" in python(source_dir / "examples/python/mppi.py", "cpu")


@pytest.mark.full
def test_dask_example(python, source_dir):
    pytest.importorskip("distributed")
    assert "solved 20000" in python(source_dir / "examples/python/dask_cluster.py")


@pytest.mark.gpu
@pytest.mark.parametrize("name, module", [("raw_kernel", "cupy"), ("shard_map", "jax")])
def test_examples_on_a_gpu(python, source_dir, name, module):
    pytest.importorskip(module)
    assert python(source_dir / f"examples/python/{name}.py")


@pytest.mark.gpu
def test_the_pytorch_extension(python, source_dir, tmp_path):
    if not pytest.importorskip("torch.utils.cpp_extension").is_ninja_available():
        pytest.skip("needs ninja")
    example = source_dir / "examples/python/torch_extension.py"
    assert "stepped 1000" in python(example, TORCH_EXTENSIONS_DIR=str(tmp_path))
