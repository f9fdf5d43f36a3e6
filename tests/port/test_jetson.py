"""What a Jetson would compile, through the NVRTC of its CUDA. Nothing here is run on a GPU."""

import ctypes
import os
import re
import subprocess
import sys

import library
import pytest
from harness import gpu

pytestmark = [pytest.mark.full, pytest.mark.timeout(1800)]

# JetPack 5 has CUDA 11.4, of which there is no wheel, and JetPack 6 starts at 12.2.
JETSONS = {
    "xavier": ("sm_72", "nvidia-cuda-nvrtc-cu11==11.7.99"),
    "orin": ("sm_87", "nvidia-cuda-nvrtc-cu12==12.2.140"),
}

OVERLOAD = re.compile(r"^FRIT_FN (.+?) ?(frit_\w+)\((.*)\) \{ return (\w+)(\(.*\)); \}$", re.M)


@pytest.fixture(params=JETSONS)
def jetson(request, wheels):
    """Its architecture, and the path of its NVRTC."""
    arch, wheel = JETSONS[request.param]
    (nvrtc,) = wheels(request.param, wheel).glob("nvidia/*/lib/libnvrtc.so.*")
    return arch, nvrtc


@pytest.fixture
def compile_source(jetson, monkeypatch):
    arch, nvrtc = jetson
    ctypes.CDLL(*nvrtc.parent.glob("libnvrtc-builtins.so.*"))
    monkeypatch.setattr(gpu, "nvrtc", lambda: ctypes.CDLL(nvrtc))
    return lambda source, *flags: gpu.compile_cubin(source, arch, ["-std=c++17", *flags])


@pytest.fixture
def compile_workloads(jetson, build_dir, tmp_path):
    arch, nvrtc = jetson

    def run(*workloads):
        command = [build_dir / "frit", "compile", "--arch", arch, "-o", tmp_path / "bundle"]
        subprocess.run([*command, *workloads], env=os.environ | {"FRIT_NVRTC": nvrtc}, check=True)
        assert (tmp_path / "bundle").read_bytes().count(b"\x7fELF") >= len(workloads)

    return run


@pytest.mark.parametrize(
    ("jetson", "suffix"), [("xavier", "_f32"), ("orin", "_f64")], indirect=["jetson"]
)
def test_every_routine(compile_source, source_dir, suffix):
    """Each gets a kernel that passes its arguments on, so it has run-time sizes."""
    kernels = {}
    for found in OVERLOAD.finditer((source_dir / "include/frit/names.h").read_text()):
        result, name, parameters, routine, arguments = found.groups()
        if routine.endswith(suffix):
            keep = ("", "") if result == "void" else (f", {result} *kept", "*kept = ")
            team = "t = frit_block();" if "frit_team t" in parameters else ""
            body = f"{team} {keep[1]}{name}{arguments};"
            kernels[f"{routine}_kernel"] = f"({parameters}{keep[0]}) {{ {body} }}"
    assert {f"frit_{name}{suffix}_kernel" for name in ("gemm", "so3_exp", "pcg")} <= kernels.keys()

    source = "#define FRITI_WITH_FAST_BODIES 0\n#include <frit/device.h>\n"
    source += "".join(f'extern "C" __global__ void {k}{rest}\n' for k, rest in kernels.items())
    cubin = compile_source(source)
    assert [kernel for kernel in kernels if kernel.encode() not in cubin] == []


@pytest.mark.parametrize(
    ("jetson", "precision"), [("xavier", "f64"), ("orin", "f32")], indirect=["jetson"]
)
def test_every_operation(compile_workloads, cpu, precision):
    """With constant sizes, and so the fast bodies, in the other precision."""
    workloads = []
    for row in cpu.rows():
        if library.has_constants(row):
            continue  # a workload cannot name a tree; test_every_routine compiles their routines
        sizes = {size for x in library.named(row.inputs) for size in x.sizes}
        fields = "".join(f":{size}=4" for size in sorted(sizes) if re.fullmatch("[A-Za-z]", size))
        workloads.append(f"{row.name.decode()}{fields}:{precision}:batch=1024")
    compile_workloads(*workloads)


def test_larger_problems(compile_workloads):
    compile_workloads(
        "gemm:n=32:f64:batch=1024",
        "gemm:n=128:f32:batch=64",
        "gemv:n=64:f32:batch=1024",
        "posv:n=16:f64:batch=8192",
        "potrf:n=64:f32:batch=64",
        "trsv:n=32:f64:batch=1024",
        "solve_spd:n=7:f64:exact:batch=64",
        "matmul:m=32:k=32:n=32:f32:precision=tf32:batch=1024",
        "solve:n=70:r=3:f64:batch=1024",
        "solve_spd:n=50:r=n:f64:batch=1024",
        "lstsq:m=90:n=40:f32:batch=1024",
        "svd:n=40:f32:batch=1024",
    )


def test_the_operators_kernels(compile_source, jetson, source_dir, tmp_path):
    """All that their own tests generate on the emulated GPU."""
    machine = {"EMULATED_ARCH": jetson[0][3:], "EMULATED_KEEP": "1", "TMPDIR": tmp_path}
    tests = [source_dir / "tests/structured/test_op_kernels.py", "-k", "emulated and not f32"]
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        env=os.environ | machine | {"FRIT_CACHE_DIR": tmp_path / "cache"},
        check=True,
    )
    sources = list(tmp_path.glob("frit-program-*/kernel.c"))
    assert len(sources) > 10
    for source in sources:
        assert b"frit_kernel" in compile_source(
            source.read_text(), "-default-device", f"-I{source.parent}"
        )
