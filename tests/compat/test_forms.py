"""Every form of GLASS's: instantiated by nvcc, and run in the emulator and on a GPU."""

import ctypes
import subprocess
import sys
import zlib

import numpy as np
import pytest
from glass_run import (
    FORMS,
    HEADERS,
    HERE,
    INCLUDES,
    TYPES,
    check,
    compiled,
    gpu_architecture,
    on_a_gpu,
    outcomes,
    source,
)
from harness import cpu, gpu
from harness.call import ROOT

EMULATED = ["-DFRIT_EMULATE", "-fPIC", "-Wall", "-Wextra", "-Werror", "-fno-exceptions", *INCLUDES]
EMULATED += ["-g1", "-Wno-restrict"]
EMULATED += [f"-DHEADERS={zlib.crc32(''.join(HEADERS).encode())}"]  # for the cache's sake
SHARDS = 16

# Each form in one precision, and under `full` in the other too.
HALVES = [0, pytest.param(1, marks=pytest.mark.full)]


def half_of(half):
    """The precisions alternate, but with a slip, so that no namespace keeps to one."""
    return [
        (form, kind)
        for k, form in enumerate(FORMS)
        for parity, kind in enumerate(TYPES)
        if (k + k // 7 + half) % 2 == parity or form.in_both
    ]


def emulated(text, *link):
    """The program or library of a C++ text, in the emulator and under races.c."""
    plain = ["-O2", "-fPIC", "-D_GNU_SOURCE", "-DFRIT_EMULATE", *INCLUDES, "-c"]
    objects = [cpu.gcc([*plain, str(path)]) for path in sorted(ROOT.glob("src/emulator/*.c"))]
    objects += [cpu.gcc([*plain, "-xc", "-"], (HERE / "races.c").read_text())]
    hooks = ["-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"]
    objects += [cpu.gcc([*EMULATED, "-std=c++17", *hooks, "-c", "-xc++", "-"], text)]
    wrapped = "friti_warp_barrier", "friti_block_barrier", "friti_block_vote", "frit_emulate"
    return cpu.gcc([*link, *map(str, objects), *(f"-Wl,--wrap={f}" for f in wrapped), "-lm"])


def test_nvcc_instantiates_every_form():
    text = source([(form, kind) for form in FORMS for kind in TYPES])
    text += (HERE / "queries.cu").read_text()
    assert compiled(text, "-arch=sm_90", "-ptx", "-fdevice-syntax-only").exists()


def test_nvrtc_compiles_a_form():
    if gpu.nvrtc() is None:
        pytest.skip("needs NVRTC")
    text = """#include <glass-defaults.cuh>
        extern "C" __global__ void factor(float *A) { glass::warp::potrf<float, 4>(A); }"""
    assert b"factor" in gpu.compile_cubin(text, "sm_90", [*INCLUDES, "-std=c++17"])


@pytest.mark.full
@pytest.mark.parametrize("half", [0, 1])
@pytest.mark.parametrize("index", range(SHARDS))
def test_nvcc_generates_every_form(index, half):
    cases = half_of(half)[index::SHARDS]
    cubin = compiled(source(cases), "-arch=sm_90", "-cubin").read_bytes()
    assert all(f"form_{k}3run".encode() in cubin for k in range(len(cases)))


@pytest.mark.parametrize("half", HALVES)
def test_every_form_in_the_emulator(half):
    cases = [(form, kind) for form, kind in half_of(half) if not form.needs_cuda]
    library = ctypes.CDLL(emulated(source(cases), "-shared"))

    def launch(jobs, memory, block, shared_bytes):
        after = np.zeros_like(memory)
        library.emulate(jobs.ctypes, memory.ctypes, after.ctypes, len(jobs), *block, shared_bytes)
        return after

    check(cases, outcomes(cases, launch, [(1,), (32,), (33,), (256 if half else 72,)]))


@pytest.mark.parametrize(
    "between, is_race",
    [
        ("frit_sync(t)", False),
        ("frit_any(t, true)", True),
        ("friti_warp_shuffle(~0u, 0, 0, 32)", True),
    ],
)
def test_only_a_barrier_orders_memory(between, is_race):
    text = """#include <frit/core/base.h>
        int main() {
            auto kernel = [](void *) {
                frit_team t = frit_warp();
                int *x = (int *)frit_emulated_shared(), next = x[frit_rank(t) ^ 1];
                BETWEEN;
                x[frit_rank(t)] = next;
            };
            frit_emulate(kernel, nullptr, 1, 32, 128, 1);
        }""".replace("BETWEEN", between)
    done = subprocess.run([emulated(text)], capture_output=True, text=True, check=False)
    assert (done.returncode != 0) == ("race in block 0" in done.stderr) == is_race


@pytest.mark.gpu
@pytest.mark.parametrize("half", [pytest.param(0, marks=pytest.mark.sanitize), HALVES[1]])
@pytest.mark.parametrize("index", range(SHARDS))
def test_every_form_on_a_gpu(index, half):
    cases = half_of(half)[index::SHARDS]
    cubin = compiled(source(cases), f"-arch={gpu_architecture()}", "-cubin")
    check(cases, outcomes(cases, on_a_gpu(cubin)))


def test_a_vendor_routine_serves_blocks_of_its_own_size():
    program = emulated((HERE / "routes.cpp").read_text())
    assert subprocess.check_output([program], text=True).splitlines() == [
        "0 calls: 6 8 12 16, 2 1 99 2, 1 2",
        "2 calls: 6 8 12 16, 2 1 99 2, 1 2",
        "4 calls: NaN 1 1",
        "glass::nvidia::gemm<double, 2, 2, 1>: cuBLASDx in blocks of 64 threads, else frit",
        "glass::nvidia::gemm<float, 2, 2, 1>: frit",
        "glass::nvidia::gemv_strided<float, 4, 5>: frit",
    ]


def test_dispatch_body_names_the_body_that_runs():
    subprocess.run([emulated((HERE / "bodies.cpp").read_text())], check=True)


def test_the_includers_macros_neither_harm_nor_are_harmed():
    names = ["N", "M", "NX", "NU", "IN", "MAT", "VEC", "TEAM", "GROUP", "FIXED"]
    text = "".join(f"#define {name} 7\n" for name in names) + "#include <glass-nvidia.cuh>\n"
    text += f"static_assert({' + '.join(names)} == {7 * len(names)});\n"
    command = ["g++", "-std=c++17", *INCLUDES, "-fsyntax-only", "-xc++", "-"]
    subprocess.run(command, input=text, text=True, check=True)


@pytest.mark.parametrize("header", ["glass-dispatch.cuh", "glass.cuh"])
def test_the_dispatch_names_need_no_advisor(header):
    text = f"""#include <{header}>
        static_assert(glass::dispatch_body(glass::op::gemm, 7, false) == glass::body::block);
        static_assert(SMS == 870 && GLASS_TARGET_SM == 870);"""
    command = ["g++", "-std=c++17", "-DSMS=870", *INCLUDES, "-fsyntax-only", "-xc++", "-"]
    subprocess.run(command, input=text, text=True, check=True)


@pytest.mark.parametrize(
    "headers", [["glass.cuh"], ["glass.cuh", "frit/device.h"], ["frit/device.h", "glass.cuh"]]
)
def test_only_device_h_adds_the_specialized_routines(headers):
    text = "".join(f"#include <{header}>\n" for header in headers)
    text += "using ::frit_lqr, ::frit_kalman_update;\n"
    if "frit/device.h" in headers:
        text += "using ::frit_solve_qp, ::frit_forward_dynamics;\n"
    else:  # the names are still free
        text += "int frit_solve_qp, frit_forward_dynamics;\n"
    command = ["g++", "-std=c++17", *INCLUDES, "-fsyntax-only", "-xc++", "-"]
    subprocess.run(command, input=text, text=True, check=True)


def test_calls_inline_only_the_bodies_that_they_can_take():
    """Compile time goes by the code that is inlined, which unoptimised PTX shows. With every body
    of every routine, this file has over twice as many lines as the budget."""
    text = (ROOT / "bench" / "glass" / "products_and_solves.cu").read_text()
    ptx = compiled(text, "-arch=sm_90", "-ptx", "-Xcicc=-O0").read_text()
    assert ptx.count(".entry ") == 3 and ptx.count("\n") < 175_000


def test_the_advisor_follows_the_tuning_tables():
    subprocess.run([sys.executable, ROOT / "tools" / "advisor.py", "--check"], check=True)
