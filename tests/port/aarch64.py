"""A pytest plugin that turns the CPU's tests on a build for aarch64, under qemu: `make test-arm`.

Python stays native. The build's programs start under qemu, the device tests are cross-compiled, and
the device "cpu" is a process (serve.c) that is sent each operation. FRIT_BUILD_DIR names the
cross-build, which lies inside a native one.
"""

import ctypes as c
import os
import platform
import subprocess
from pathlib import Path

import library
import pytest
from harness import cpu

BUILD = Path(os.environ["FRIT_BUILD_DIR"])
NATIVE = library.load(BUILD.parent / "libfrit.so")
QEMU = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"]  # plain Armv8.0
QEMU += ["-E", f"LD_LIBRARY_PATH={BUILD / 'expat'}"]

# Modules and tests of native tools, of memory, or of the library inside Python's own process.
NATIVE_ONLY = {
    "test_compilers",
    "test_install",
    "test_named_calls",
    "test_plans",
    "test_a_fault_is_reported[heap-buffer-overflow]",
    "test_a_million_calls_leak_nothing",
    "test_callers_compete_for_the_threads",
    "test_the_pool_is_not_pinned_with_its_first_caller",
    "test_threads_start_when_needed_and_again_after_a_fork",
}


def is_aarch64(program):
    if not os.path.isfile(program):
        return False
    with open(program, "rb") as file:
        header = file.read(20)
    return header[:4] == b"\x7fELF" and header[18] == 183  # e_machine


class Popen(subprocess.Popen):
    """What binfmt_misc would do, without the privileges that it takes."""

    def __init__(self, args, *rest, **keywords):
        foreign = isinstance(args, list | tuple) and is_aarch64(args[0])
        super().__init__([*QEMU, *args] if foreign else args, *rest, **keywords)


class Request(c.Structure):
    _fields_ = (
        ("operation", c.c_char * 64),
        ("array", library.Array * (2 * library.MAX_OPERANDS)),
        ("info", c.c_void_p),
        ("options", c.c_uint64 * 128),
        ("blocks", c.c_size_t),
        ("block", c.c_size_t * 2 * (2 * library.MAX_OPERANDS + 1)),
    )


class Remote(library.Device):
    """Runs operations under qemu. Only their rows are read from the native library."""

    name = "cpu"

    def __init__(self):
        self.native = library.Device(NATIVE, "cpu")
        self.row, self.rows = self.native.row, self.native.rows
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.server = Popen([BUILD / "tests/port/serve"], **pipes)
        self.description = self.reply()

    @property
    def library(self):
        pytest.skip("calls more of the library than frit_run")

    context = library

    def close(self):
        self.server.communicate()
        self.native.close()

    def reply(self, blocks=()):
        line = self.server.stdout.readline().decode()
        assert line, f"the server ended with status {self.server.wait()}"
        for block in blocks:
            after = self.server.stdout.read(block.nbytes)
            if block.flags.writeable:
                c.memmove(block.ctypes.data, after, block.nbytes)
        status, _, text = line.rstrip("\n").partition(" ")
        if int(status):
            raise library.Error(int(status), text)
        return text

    def queue(self, memory, stream, operation, inputs, outputs, info=None, **options):
        row, blocks = self.row(operation), list(memory.owners.values())
        ours = self.native.library.frit_operation_find(row.name)
        if not ours or c.addressof(ours.contents) != c.addressof(row):
            pytest.skip("runs an operation of its own")
        request = Request(row.name, info=memory.address(info), blocks=len(blocks))
        request.options = library.pack_options(row, options)
        arrays = *memory.describe(row.inputs, inputs), *memory.describe(row.outputs, outputs)
        for i, array in enumerate(arrays):
            if array:
                request.array[i] = array.contents
        for i, block in enumerate(blocks):
            request.block[i][:] = block.ctypes.data, block.nbytes
        contents = (c.string_at(block.ctypes.data, block.nbytes) for block in blocks)
        self.server.stdin.write(b"".join([request, *contents]))
        self.server.stdin.flush()
        self.reply(blocks)

    def wait(self, stream=None):
        """The reply has come."""


def pytest_configure():
    subprocess.Popen = Popen
    platform.machine = lambda: "aarch64"
    library.load = lambda path: NATIVE
    library.open_device = lambda build, name: Remote()

    # qemu cannot afford the addresses that ASan reserves.
    cpu.COMPILER = "aarch64-linux-gnu-gcc"
    cpu.FLAGS["cpu"].remove("-march=native")
    cpu.FLAGS["emulated"].append("-fno-sanitize=address")


def is_wanted(item):
    """Emulated teams are slow under qemu, and the emulated GPU is not built for it."""
    if {item.path.stem, item.originalname, item.name} & NATIVE_ONLY:
        return False
    return item.path.stem in ("test_emulator", "test_teams") or "emulated" not in item.name


def pytest_collection_modifyitems(items):
    items[:] = filter(is_wanted, items)
