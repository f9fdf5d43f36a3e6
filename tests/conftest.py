"""Fixtures for all tests. FRIT_BUILD_DIR names the build, and FRIT_TEST_DATA the reference data."""

import ctypes
import fcntl
import functools
import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent
BUILD = Path(os.environ.get("FRIT_BUILD_DIR", ROOT / "build")).resolve()

# Any test may import the helper modules of any folder. Kernels stay out of the user's cache.
sys.path += [str(folder) for folder in sorted(TESTS.iterdir()) if folder.is_dir()]
os.environ.setdefault("FRIT_CACHE_DIR", str(BUILD / "test-cache"))

# The workers share the cores. They inherit this, and so have it before they import NumPy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@functools.cache
def has_gpu():
    """Asks the driver itself, so that a fault in frit cannot turn into skipped tests."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return not failed and count.value > 0


def pytest_addoption(parser):
    parser.addini("figures", "a CSV file for the errors that the tests with MuJoCo measure")
    parser.addoption("--require-gpu", action="store_true", help="fail at once without a GPU")
    parser.addoption(
        "--emulate-gpu", action="store_true", help="give every `device` test the emulated GPU too"
    )
    parser.addoption(
        "--share", nargs=2, type=int, default=(1, 1), help="I N: run every Nth test from the Ith"
    )


def pytest_configure(config):
    if config.getoption("--require-gpu") and not has_gpu():
        raise pytest.UsageError("no GPU was found")


@pytest.hookimpl(trylast=True)  # after -m, so that the shares are even
def pytest_collection_modifyitems(config, items):
    """The emulated GPU is slow, so `device` is that only for tests marked `emulate`."""

    def is_wanted(item):
        emulated = hasattr(item, "callspec") and item.callspec.params.get("device") == "emulated"
        return not emulated or item.get_closest_marker("emulate")

    if not config.getoption("--emulate-gpu"):
        items[:] = filter(is_wanted, items)
    share, shares = config.getoption("--share")
    items[:] = items[share - 1 :: shares]


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def source_dir():
    return ROOT


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def wheels(build_dir):
    """wheels(folder, *requirements) installs NVIDIA's wheels under the build, once."""

    def install(folder, *requirements):
        target = build_dir / "wheels" / folder
        target.parent.mkdir(exist_ok=True)
        with open(f"{target}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # other workers wait until it is whole
            if not target.exists():
                pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
                subprocess.run([*pip, target, *requirements], check=True)
        return target

    return install


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("FRIT_TEST_DATA"):
        pytest.skip("FRIT_TEST_DATA does not name the reference data")
    return Path(os.environ["FRIT_TEST_DATA"])


@pytest.fixture(scope="session")
def data(data_dir):
    """data("talos_M") loads an array of the reference data."""
    return lambda name: np.load(data_dir / f"{name}.npy")


@pytest.fixture(params=[np.float32, np.float64], ids=["f32", "f64"])
def dtype(request):
    return request.param


@pytest.fixture
def rng(request):
    """Random numbers that depend on the test's name alone."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(scope="session")
def open_device():
    """open_device(name) gives this process's one library.Device of that name."""
    import library

    return functools.cache(lambda name: library.open_device(BUILD, name))


@pytest.fixture(params=["cpu", "emulated", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, open_device):
    """Each device that the batch library runs on."""
    return open_device(request.param)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def native_device(request, open_device):
    """Each device that is fast enough for large batches."""
    return open_device(request.param)


@pytest.fixture
def cpu(open_device):
    return open_device("cpu")


@pytest.fixture
def emulated(build_dir, monkeypatch):
    """Programs that the test starts see the emulated GPU."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(build_dir / "emulated"))
    monkeypatch.setenv("FRIT_NVRTC", str(build_dir / "emulated" / "libnvrtc.so"))
    monkeypatch.setenv("FRIT_CACHE_DIR", str(build_dir / "emulated" / "tuning-cache"))


@pytest.fixture(params=["emulated", pytest.param("cuda", marks=pytest.mark.gpu)])
def any_gpu(request):
    if request.param == "emulated":
        request.getfixturevalue("emulated")
