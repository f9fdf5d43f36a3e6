"""Generated kernels through the real NVRTC, which needs no GPU."""

import shutil
import subprocess

import pytest
from any_operation import each_operation, letters_of

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit")

SWEEP = "dot,gemv,gemm,potrf,trsv,posv"


@pytest.fixture
def compiles(compile_bundle):
    def run(arch, *workloads, **variables):
        done, bundle = compile_bundle("--arch", arch, *workloads, **variables)
        assert done.returncode == 0, done.stderr
        assert bundle.read_bytes().count(b"\x7fELF") >= len(workloads)

    return run


def test_a_few_operations(compiles):
    compiles(
        "sm_90",
        "gemm:n=16:f64:batch=1024",
        "posv:n=7:f32:batch=1024",
        "solve_spd:n=5:f64:exact:batch=64",
    )


@pytest.mark.full
@pytest.mark.parametrize("operation, stages", [("lqr", 1), ("lqr_constrained", 5)])
def test_subroutines_are_compiled_apart(compiles, tmp_path, operation, stages):
    """Units that failed to link would go unnoticed, since the source is then compiled whole."""
    compiles("sm_90", f"{operation}:K=4:n=3:m=2:f32:batch=64", FRIT_CACHE_DIR=tmp_path)
    records = [path.read_bytes() for path in tmp_path.glob("*.kernel")]
    (whole,) = (record for record in records if b"#define FRITI_LINKED_STAGES" not in record)
    assert len(records) == stages + 2
    assert b"_f32_stage\0" in whole  # a symbol with C's linkage, as only a linked stage has


def test_a_kernel_does_not_grow_with_its_stacks(compiles):
    compiles("sm_90", "cholesky_block_tridiagonal:K=1000000:d=2:f32:batch=2")


@pytest.mark.full
@each_operation
def test_every_operation(compiles, cpu, operation):
    fields = "".join(f":{letter}=6" for letter in letters_of(cpu.row(operation)))
    compiles("sm_90", f"{operation}{fields}:batch=1024")


@pytest.mark.full
@pytest.mark.parametrize("arch", ["sm_75", "sm_80", "sm_87", "sm_100", "sm_120"])
def test_every_generation_of_gpu(compiles, arch):
    compiles(arch, f"{SWEEP}:n=16:batch=1024")


@pytest.mark.full
def test_cuda_12(compiles, cuda_12):
    """From a wheel, whose builtins the dynamic linker cannot find by itself."""
    (nvrtc,) = cuda_12.glob("nvidia/*/lib/libnvrtc.so.12")
    compiles("sm_90", f"{SWEEP}:n=16:batch=1024", FRIT_NVRTC=nvrtc)


@pytest.mark.full
def test_compiling_with_nvrtc_12_9_does_not_look_for_the_driver(compile_bundle, wheels, tmp_path):
    (nvrtc,) = wheels("nvrtc-12.9", "nvidia-cuda-nvrtc-cu12==12.9.*").glob("**/libnvrtc.so.12")
    traced = {"FRIT_NVRTC": nvrtc, "FRIT_CACHE_DIR": tmp_path, "LD_DEBUG": "libs"}
    done, _ = compile_bundle("--arch", "sm_90", "dot:n=4:f32:batch=64", **traced)
    assert done.returncode == 0 and "libnvrtc-builtins" in done.stderr
    assert "libcuda.so" not in done.stderr


@pytest.mark.parametrize(
    "workload", ["solve_spd:n=14:r=n", pytest.param("lstsq:m=24:n=12", marks=pytest.mark.full)]
)
def test_a_kernel_inlines_no_more_than_its_budget(compiles, source_dir, tmp_path, workload):
    """Compile time goes by the code that is inlined, which the lines of unoptimised PTX show."""
    source, ptx = tmp_path / "kernel.cu", tmp_path / "kernel.ptx"
    compiles("sm_90", f"{workload}:f32:batch=1024", FRIT_CACHE_DIR=tmp_path)
    (cached,) = tmp_path.glob("*.kernel")
    record = cached.read_bytes()
    source.write_bytes(record[record.index(b"#define") : record.index(b"\x7fELF")].rstrip(b"\0"))
    flags = ["-std=c++17", "-w", "-arch=sm_90", "-ptx", "-Xcicc=-O0"]
    folders = [f"-I{source_dir / name}" for name in ("include", "src")]
    subprocess.run(["nvcc", *flags, *folders, source, "-o", ptx], check=True)
    assert ptx.read_text().count("\n") < 65_000
