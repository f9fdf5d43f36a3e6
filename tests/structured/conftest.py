"""The operators are tested through frit.op, which adds no mathematics to frit/op.h."""

import functools
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FRIT_BUILD_DIR", ROOT / "build")).resolve()
sys.path.insert(0, str(BUILD / "python"))


@functools.cache
def open_device(name):
    from frit.op import _library

    if name == "emulated":
        return _library.Device("cuda", BUILD / "emulated" / "libfrit.so")
    return _library.open_device(name)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def where(request):
    """Each device that has all the libraries."""
    return open_device(request.param)


@pytest.fixture(params=["emulated", pytest.param("cuda", marks=pytest.mark.gpu)])
def any_gpu(request):
    """The emulated one runs the operators' own kernels, and none of NVIDIA's libraries."""
    return open_device(request.param)
