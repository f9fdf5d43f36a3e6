"""The headers under every compiler, whole kernels, and what must not compile."""

import ctypes
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import Failure, cpu, gpu
from harness.call import ROOT, cache_path

KERNELS = Path(__file__).parent / "kernels"
INCLUDE = f"-I{ROOT / 'include'}"
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]
LANGUAGES = {
    "gcc": ["-xc", "-std=c11"],
    "clang": ["-xc", "-std=c11"],
    "g++": ["-xc++", "-std=c++17"],
    "clang++": ["-xc++", "-std=c++17"],
}
ARCHITECTURES = [
    "sm_90",
    *(pytest.param(f"sm_{n}", marks=pytest.mark.full) for n in (75, 80, 86, 87, 89, 100, 120)),
]


def tool(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/local/cuda/bin")
    return found or pytest.skip(f"needs {name}")


def errors(compiler, source, *flags):
    """What a compiler has against the source; nothing if it is content."""
    command = [tool(compiler), *LANGUAGES[compiler], INCLUDE, "-fsyntax-only", *flags, "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert bool(done.returncode) == bool(done.stderr), done.stderr
    return done.stderr


def nvcc(architecture):
    """All the kernels in one cubin."""
    sources = [KERNELS / "step.cu", KERNELS / "groups.cu"]
    path = cache_path("nvcc", architecture, *(source.read_text() for source in sources))
    if not path.exists():
        flags = [f"-arch={architecture}", "-std=c++17", "-Werror=all-warnings", INCLUDE, "-cubin"]
        command = [tool("nvcc"), *flags, "-include", *sources, "-o", path]
        subprocess.run(command, check=True)
    return path


def nvrtc(architecture):
    if gpu.nvrtc() is None:
        pytest.skip("needs NVRTC")
    return gpu.cubin((KERNELS / "step.cu").read_text(), architecture, [])


@pytest.mark.parametrize("compiler", LANGUAGES)
@pytest.mark.parametrize("target", ["-DNDEBUG", "-DFRIT_EMULATE"])
def test_the_headers_compile_without_a_warning(compiler, target):
    source = (KERNELS / "step_on_cpu.c").read_text()
    assert errors(compiler, source, target, f"-I{KERNELS}", *STRICT) == ""


def test_the_headers_are_clean_cxx20_as_pytorchs_extensions_need():
    assert errors("g++", "#include <frit/device.h>", "-std=c++20", *STRICT) == ""


def test_every_operation_is_strict_cxx17_as_nvrtc_needs():
    source = """#include <frit/device.h>
#define FRITI_BODY "operations/items.inc"
#include <frit/core/both_precisions.inc>
"""
    assert errors("g++", source, f"-I{ROOT / 'src'}", "-pedantic-errors") == ""


def test_the_includers_macros_neither_harm_nor_are_harmed():
    names = ["N", "M", "K", "T", "I", "NX", "NU", "Real", "View", "FN", "EPSILON"]
    defines = "".join(f"#define {name} 7\n" for name in names)
    check = f'_Static_assert({" + ".join(names)} == {7 * len(names)}, "");\n'
    assert errors("gcc", f"{defines}#include <frit/device.h>\n{check}") == ""


@pytest.mark.parametrize("standard", ["c++20", pytest.param("c++17", marks=pytest.mark.full)])
def test_the_standard_librarys_names_do_no_harm(tmp_path, standard):
    """In the head of a loop, nvcc takes `t.rank <` and `s.index <` for the start of templates."""
    headers = "".join(f"#include <{name}>\n" for name in ("algorithm", "iterator", "strings.h"))
    source = tmp_path / "user.cu"
    source.write_text(f"{headers}using namespace std;\n#include <frit/device.h>\n")
    command = [tool("nvcc"), f"-std={standard}", INCLUDE, "-c", source, "-o", tmp_path / "user.o"]
    subprocess.run(command, check=True)


MISTAKES = [
    "frit_tile(3)",
    "frit_tile(0)",
    "frit_tile(64)",
    "frit_tile(n)",
    "frit_block_of(48)",
    "FRIT_MAT(x, n, 2)",
    "FRIT_MAT_RM(x, 2, n)",
    "FRIT_VEC(x, n)",
    "FRIT_VEC(x, -1)",
    "FRIT_VEC(&n, 1)",
    "frit_copy(frit_thread(), FRIT_VEC(x, 2), FRIT_VEC(y, 2))",
]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("g++", marks=pytest.mark.full)])
def test_mistakes_do_not_compile(compiler):
    for expression in ["frit_tile(4), FRIT_VEC(x, 2)", *MISTAKES]:
        function = f"void f(float *x, double *y, int n) {{ (void)({expression}); }}"
        refused = errors(compiler, f"#include <frit/device.h>\n{function}") != ""
        assert refused == (expression in MISTAKES), expression


@pytest.mark.parametrize("compiler", LANGUAGES)
def test_run_time_sizes_are_sent_to_frit_mat(compiler):
    source = "#include <frit/device.h>\nvoid f(float *x, int n) { (void)FRIT_MAT(x, n, n); }"
    (error,) = re.findall(r"error: .*", errors(compiler, source, "-O2"))
    assert "use frit_mat" in error


def test_run_time_sizes_are_sent_to_frit_mat_by_nvrtc():
    if gpu.nvrtc() is None:
        pytest.skip("needs NVRTC")
    source = "#include <frit/device.h>\n__global__ void f(float *x, int n) { FRIT_MAT(x, n, n); }"
    with pytest.raises(Failure, match="use_frit_mat") as raised:
        gpu.compile_cubin(source, "sm_90", [])
    assert str(raised.value).count("\n") < 20


SHAPED = "solve", "corner", "mark"


@pytest.mark.parametrize(
    ("compiler", "level"),
    [("gcc", "-O2"), *(pytest.param(name, "-O0", marks=pytest.mark.full) for name in LANGUAGES)],
)
@pytest.mark.parametrize("rows", [2, 3])
def test_shapes_that_do_not_fit_end_a_program(tmp_path, compiler, level, rows):
    flags = [*LANGUAGES[compiler], level, "-DNDEBUG", f"-DROWS={rows}", INCLUDE]
    program = tmp_path / "shapes"
    subprocess.run([tool(compiler), *flags, KERNELS / "shapes.c", "-o", program, "-lm"], check=True)
    for name in SHAPED:
        status = subprocess.run([program, name], check=False).returncode
        assert status == 0 if rows == 3 else status < 0, name


@pytest.mark.parametrize("rows", [2, 3])
def test_only_shapes_that_do_not_fit_leave_a_trap_in_a_kernel(rows):
    kernels = ptx_of_kernels("shapes.c", "-x", "cu", f"-DROWS={rows}")
    assert {name: "trap;" in ptx for name, ptx in kernels.items()} == dict.fromkeys(
        SHAPED, rows != 3
    )


@pytest.mark.gpu
@pytest.mark.parametrize("rows", [2, 3])
def test_shapes_that_do_not_fit_fail_a_launch(rows):
    """In a process of its own, since a trap ends the context."""
    import cupy

    architecture = f"sm_{cupy.cuda.Device().compute_capability}"
    cubin = gpu.cubin((KERNELS / "shapes.c").read_text(), architecture, [f"-DROWS={rows}"])
    script = """import cupy, sys
x = cupy.asarray(bytearray(64))
cupy.RawModule(path=sys.argv[1]).get_function("solve")((1,), (32,), (x,))
print("launched", flush=True)
x.get()"""
    done = subprocess.run([sys.executable, "-c", script, cubin], capture_output=True, check=False)
    assert done.stdout == b"launched\n" and (done.returncode == 0) == (rows == 3), done.stderr


def test_the_bare_names_are_up_to_date():
    subprocess.run([sys.executable, ROOT / "tools" / "names.py", "--check"], check=True)


STEP = "_Z4stepPKfS0_fPfPii"


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("compiler", [nvcc, nvrtc])
def test_kernels_compile_for_a_gpu(compiler, architecture):
    assert STEP.encode() in compiler(architecture).read_bytes()


def ptx_of_kernels(file, *flags):
    command = [tool("nvcc"), "-arch=sm_90", INCLUDE, *flags, "-ptx", KERNELS / file, "-o", "-"]
    ptx = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {kernel.partition("(")[0]: kernel for kernel in ptx.split(".entry ")[1:]}


def test_constant_sizes_stay_in_registers():
    """Only a lone thread has a stack: the two spare arrays for a problem that is declined."""
    kernels = ptx_of_kernels("registers.cu")
    stacks = {name: re.findall(r"__local_depot\d+\[(\d+)\]", ptx) for name, ptx in kernels.items()}
    assert not any("trap;" in ptx for ptx in kernels.values())
    assert stacks == {"tile": [], "block": [], "thread": ["512"]}


def test_the_inverse_kinematics_of_an_arm_stays_in_registers(build_dir, tmp_path):
    command = [build_dir / "frit", "robot", ROOT / "data" / "panda.urdf", "--frame", "panda_hand"]
    subprocess.run([*command, "--prefix", "panda", "--header", tmp_path / "panda.h"], check=True)
    ptx = ptx_of_kernels("inverse_kinematics.cu", f"-I{tmp_path}")["reach"]
    assert "__local_depot" not in ptx and "trap;" not in ptx


def test_restrict_leaves_no_lane_with_an_old_pivot():
    kernels = ptx_of_kernels("restrict.cu")
    stale = [name for name, ptx in kernels.items() if "ld." not in ptx.rpartition("bar.warp")[2]]
    assert kernels and not stale


@pytest.fixture
def arms(rng):
    """The operands of step.cu for 70 arms, and the steps it should find."""
    J, e = rng.normal(size=(70, 6, 7)), rng.normal(size=(70, 6, 1))
    expected = np.linalg.solve(J.mT @ J + 0.5 * np.eye(7), J.mT @ e)[..., 0]
    dq, info = np.full((70, 7), np.nan, np.float32), np.ones(70, np.int32)
    return J.astype(np.float32), e.astype(np.float32), dq, info, expected


@pytest.mark.parametrize(("flags", "solved"), [([], 1), (["-DFRIT_EMULATE"], 70)])
def test_a_kernel_runs_on_the_cpu(arms, flags, solved):
    *arrays, expected = arms
    emulator = [str(path) for path in sorted(ROOT.glob("src/emulator/*.c"))]
    command = [*flags, "-D_GNU_SOURCE", "-shared", "-fPIC", INCLUDE, f"-I{KERNELS}", *emulator]
    source = (KERNELS / "step_on_cpu.c").read_text()
    library = ctypes.CDLL(cpu.gcc([*command, "-xc", "-", "-lm"], source))
    J, e, dq, info = (array.ctypes for array in arrays)
    library.launch(J, e, ctypes.c_float(0.5), dq, info, 70)
    np.testing.assert_allclose(arrays[2][:solved], expected[:solved], atol=1e-4)
    assert not arrays[3][:solved].any()


def on_gpu(compiler, name):
    import cupy

    path = compiler(f"sm_{cupy.cuda.Device().compute_capability}")
    return cupy, cupy.RawModule(path=str(path)).get_function(name)


@pytest.mark.gpu
@pytest.mark.sanitize
@pytest.mark.parametrize("compiler", [nvcc, nvrtc])
def test_a_kernel_runs_on_the_gpu(arms, compiler):
    cupy, step = on_gpu(compiler, STEP)
    *arrays, expected = arms
    J, e, dq, info = map(cupy.asarray, arrays)
    step((3,), (128,), (J, e, np.float32(0.5), dq, info, np.int32(70)))
    np.testing.assert_allclose(dq.get(), expected, atol=1e-4)
    assert not info.get().any()


@pytest.mark.gpu
@pytest.mark.sanitize
@pytest.mark.parametrize(("kind", "width"), list(enumerate([256, 4, 64, 256, 8, 32])))
def test_cooperative_groups(kind, width):
    cupy, groups = on_gpu(nvcc, "groups")
    results = cupy.asarray(np.full((256, 4), np.nan, np.float32))
    groups((1,), (16, 16), (np.int32(kind), results))
    thread = np.arange(256)
    present = (thread % 32 % 3 == 1) | (kind != 5)
    sums = (thread * present).reshape(-1, width).sum(axis=1).repeat(width)
    expected = np.transpose([0 * sums, 0 * sums, sums, sums])
    np.testing.assert_array_equal(results.get()[present], expected[present])
