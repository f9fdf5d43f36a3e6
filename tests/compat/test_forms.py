"""Every form of GLASS's: instantiated by nvcc, and run in the emulator and on a GPU."""

import ctypes
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import glass_blas
import glass_robotics
import glass_solvers
import numpy as np
import pytest
from glass_forms import source
from harness import cpu
from harness.call import ROOT, cache_path

HERE = Path(__file__).parent
FORMS = dict(enumerate([*glass_blas.form, *glass_solvers.form, *glass_robotics.form]))
TYPES = {"float": np.float32, "double": np.float64}
INCLUDES = [f"-I{ROOT / 'include'}", f"-I{ROOT / 'compat'}", f"-I{HERE}"]
HEADERS = [path.read_text() for path in sorted([*ROOT.glob("compat/**/*.*"), HERE / "driver.h"])]
EMULATED = ["-DFRIT_EMULATE", "-fPIC", "-Wall", "-Wextra", "-Werror", "-fno-exceptions", *INCLUDES]
EMULATED += [f"-DHEADERS={zlib.crc32(''.join(HEADERS).encode())}"]  # for the cache's sake
SHARDS = 16

# Each form in one precision, and under `full` in the other too.
HALVES = [0, pytest.param(1, marks=pytest.mark.full)]


def nvcc(text, *flags):
    path = cache_path(HEADERS, text, flags)
    if not path.exists():
        found = shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")
        path.with_suffix(".cu").write_text(text)
        command = [found or pytest.skip("needs nvcc"), "-std=c++17", "-Werror=all-warnings"]
        command += [*INCLUDES, *flags, "-o", path.with_suffix(".part"), path.with_suffix(".cu")]
        subprocess.run(command, check=True)
        path.with_suffix(".part").replace(path)
    return path


def emulator():
    flags = ["-O2", "-fPIC", "-D_GNU_SOURCE", "-DFRIT_EMULATE", *INCLUDES, "-c"]
    return [str(cpu.gcc([*flags, str(path)])) for path in sorted(ROOT.glob("src/emulator/*.c"))]


def shard(index):
    """Pairs, so that each shard has both precisions."""
    return {k: form for k, form in FORMS.items() if k // 2 % SHARDS == index}


def half_of(half):
    """Alternates, but with a slip, so that no namespace keeps to one precision."""
    return lambda k: [list(TYPES)[(k + k // 7 + half) % 2]]


def check(forms, types, run):
    """run(kernel's name, memory, block) gives the memory afterwards, or None to pass it over."""
    failures = []
    for k, form in forms.items():
        for kind in types(k):
            memory = form.memory(TYPES[kind])
            results = {block: run(f"form_{k}_{kind}", memory, block) for block in form.launches}
            results = {block: after for block, after in results.items() if after is not None}
            for block, after in results.items():
                try:
                    form.check(after, TYPES[kind])
                    if form.namespace == "glass::block":
                        first = next(iter(results.values()))
                        ours, theirs = (form.views(x, TYPES[kind]) for x in (after, first))
                        for key in form.expected.keys() - {"s"}:
                            assert ours[key].tobytes() == theirs[key].tobytes(), "the bits differ"
                except AssertionError as error:
                    failures.append(f"{form.code}, {kind}, block {block}: {error}")
                    break
    assert not failures, "\n\n".join(failures)


def test_nvcc_instantiates_every_form():
    text = source(FORMS, lambda k: TYPES) + (HERE / "queries.cu").read_text()
    assert nvcc(text, "-arch=sm_90", "-ptx", "-fdevice-syntax-only").exists()


@pytest.mark.full
@pytest.mark.parametrize("index", range(SHARDS))
def test_nvcc_generates_every_form(index):
    cubin = nvcc(source(shard(index), lambda k: TYPES), "-arch=sm_90", "-cubin").read_bytes()
    assert all(f"form_{k}_{kind}".encode() in cubin for k in shard(index) for kind in TYPES)


@pytest.mark.parametrize("half", HALVES)
def test_every_form_in_the_emulator(half):
    forms = {k: form for k, form in FORMS.items() if not form.needs_cuda}
    flags = [*EMULATED, "-std=c++17", "-Wno-restrict", "-shared", *emulator(), "-xc++", "-", "-lm"]
    library = ctypes.CDLL(cpu.gcc(flags, source(forms, half_of(half))))

    def run(name, memory, block):
        if len(block) > 1 or block == (256,) and half == 0:
            return None
        after = np.zeros_like(memory)
        library.emulate(getattr(library, name), memory.ctypes, after.ctypes, memory.size, *block)
        return after

    check(forms, half_of(half), run)


@pytest.mark.gpu
@pytest.mark.sanitize
@pytest.mark.parametrize("half", HALVES)
@pytest.mark.parametrize("index", range(SHARDS))
def test_every_form_on_a_gpu(index, half):
    import cupy

    architecture = f"-arch=sm_{cupy.cuda.Device().compute_capability}"
    effort = "-Ofc=0" if half else "-Ofc=mid"  # which compiles in half the time
    cubin = nvcc(source(shard(index), half_of(half)), architecture, effort, "-cubin")
    module = cupy.RawModule(path=str(cubin))

    def run(name, memory, block):
        before, after = cupy.asarray(memory), cupy.asarray(0 * memory)
        arguments = before, after, np.int32(memory.size)
        module.get_function(name)((1,), block, arguments, shared_mem=memory.nbytes)
        return after.get()

    check(shard(index), half_of(half), run)


def test_a_vendor_routine_serves_blocks_of_its_own_size():
    flags = [*EMULATED, "-std=c++17", *emulator(), "-xc++", "-", "-lm"]
    program = cpu.gcc(flags, (HERE / "routes.cpp").read_text())
    assert subprocess.check_output([program], text=True).splitlines() == [
        "0 calls: 6 8 12 16, 2 1 99 2, 1 2",
        "2 calls: 6 8 12 16, 2 1 99 2, 1 2",
        "glass::nvidia::gemm<double, 2, 2, 1>: cuBLASDx in blocks of 64 threads, else frit",
        "glass::nvidia::gemm<float, 2, 2, 1>: frit",
    ]


def test_the_includers_macros_neither_harm_nor_are_harmed():
    names = ["N", "M", "NX", "NU", "IN", "MAT", "VEC", "TEAM", "GROUP", "FIXED"]
    text = "".join(f"#define {name} 7\n" for name in names) + "#include <glass-nvidia.cuh>\n"
    text += f"static_assert({' + '.join(names)} == {7 * len(names)});\n"
    command = ["g++", "-std=c++17", *INCLUDES, "-fsyntax-only", "-xc++", "-"]
    subprocess.run(command, input=text, text=True, check=True)


def test_the_advisor_follows_the_tuning_tables():
    subprocess.run([sys.executable, ROOT / "tools" / "advisor.py", "--check"], check=True)
