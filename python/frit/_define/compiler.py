"""A caller's function for the CPU: compiled by the system's compiler, cached and loaded."""

import _ctypes
import ctypes
import functools
import hashlib
import logging
import os
import platform
import shlex
import shutil
import subprocess
import tempfile
import weakref
from pathlib import Path
from typing import Any

from .. import _core
from .._files import include_dir
from .source import ENTRY, LANES_HEADER, Source, Staging, for_one_problem, for_vectors

# The function must fit the loop that calls it, so these are the flags of src/cpu/CMakeLists.txt.
_INSTRUCTION_SETS = {
    "baseline": [],
    "avx2": ["-mavx2", "-mfma"],
    "avx512": ["-mavx2", "-mfma", "-mavx512f", "-mavx512dq", "-mavx512vl"],
}
_ARITHMETIC = [
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-DFRITI_NO_CONTRACT",
]
_LIBRARY = ["-O2", "-DFRITI_SERIAL", "-shared", "-fPIC", "-Wl,-z,defs"]


# Small operands' sizes are compiled in, and everything is inlined, so that loops unroll. That takes
# seconds for each set of sizes, so a function that meets many has one form for all the rest.
_FOR_THESE_SIZES, _FOR_ANY_SIZES = (
    ["-fpeel-loops"],
    ["-DFRITI_KEEP_CALLS"],
)
_LARGEST_UNROLLED, _MOST_SETS_OF_SIZES = 16, 4

# What a GPU's compiler refuses, and C would only warn of.
_MISTAKES = "implicit-function-declaration", "incompatible-pointer-types", "int-conversion"
_C = ["-xc", "-std=gnu11", *(f"-Werror={name}" for name in (*_MISTAKES, "return-type"))]

# Local arrays grow with the lanes, and must still fit a thread's stack.
# No spelling makes that warning an error in both gcc and clang, so _compile looks for it.
_LARGE_FRAME = "-Wframe-larger-than"
_SMALL_FRAMES = [f"{_LARGE_FRAME}=131072", "-Werror=vla", "-Wno-psabi"]
_CXX = ["-xc++", "-std=gnu++17", "-fno-exceptions", "-fno-threadsafe-statics", *_SMALL_FRAMES]

_MAIN, _OUTPUT = "frit-main", "frit-output.so"  # no function's file has a name like these


def _compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "")) or ["cc"]


def _compile(source: Source, main: str, flags: list[str]) -> bytes:
    """The compiler's output, if it makes one. The source is a file, so that errors quote it."""
    program, *words = _compiler()
    path = shutil.which(program)
    if path is None:
        raise RuntimeError(
            f"{source.name} needs a C compiler to run on the CPU, and {program!r} was not found: "
            "install gcc or clang, or set CC to one"
        )
    includes = [f"-I{Path(folder).absolute()}" for folder in (include_dir(), LANES_HEADER.parent)]
    command = [os.path.abspath(path), *words, *flags, *includes, _MAIN, "-o", _OUTPUT, "-lm"]
    with tempfile.TemporaryDirectory(prefix="frit-") as folder:
        Path(folder, source.file_name).write_text(source.text + "\n", encoding="utf-8")
        Path(folder, _MAIN).write_text(main, encoding="utf-8")
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode != 0 or _LARGE_FRAME.encode() in done.stderr:
            lines = done.stderr.decode(errors="replace").splitlines()
            said = "\n".join(line for line in lines if f"from {_MAIN}:" not in line)
            raise RuntimeError(f"{source.name} did not compile:\n{said}")
        output = Path(folder, _OUTPUT)
        return output.read_bytes() if output.exists() else b""


@functools.cache
def _headers_digest() -> str:
    digest = hashlib.sha256()
    for path in [*sorted((Path(include_dir()) / "frit").rglob("*.*")), LANES_HEADER]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _compile_cached(source: Source, main: str, flags: list[str]) -> bytes:
    """The cache is that of the GPU's kernels, which checks a file's owner and its checksum."""
    system = platform.machine(), platform.libc_ver()
    main_digest = hashlib.sha256(main.encode()).hexdigest()
    key = ascii((system, _compiler(), flags, _headers_digest(), main_digest, source))
    output = _core.cache_load(key)
    if output is None:
        output = _compile(source, main, flags)
        _core.cache_store(key, output)
    return output


def check(source: Source) -> None:
    """Raises RuntimeError for a mistake in the source, if there is a compiler to find it."""
    if shutil.which(_compiler()[0]):
        _compile_cached(
            source, for_one_problem(source, source.precisions[0]), [*_C, "-fsyntax-only"]
        )


class Code:
    """The forms of one function that the CPU's loops have asked for, which are unloaded with it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.addresses: dict[tuple[Any, ...], int] = {}
        self.sets_of_sizes: set[Staging] = set()
        self.has_vector_form = True  # as far as is known

    def address(self, instruction_set: str, bits: int, staging: Staging | None) -> int:
        """Of the function for the plain loop, or for the packed one if there is a staging.

        It is 0 if there is none for the packed loop.
        """
        packed = staging is not None
        if staging is not None and not self._specialises(staging):
            staging = None
        form = instruction_set, bits, packed, staging
        if form not in self.addresses:
            flags = [*_INSTRUCTION_SETS[instruction_set], *_ARITHMETIC, *_LIBRARY]
            flags += _FOR_ANY_SIZES if staging is None else _FOR_THESE_SIZES
            self.addresses[form] = (
                self._for_vectors(bits, staging, flags) if packed else self._for_one(bits, flags)
            )
        return self.addresses[form]

    def _specialises(self, staging: Staging) -> bool:
        longest = max(max(rows, cols) for part in staging for _, rows, cols, _, _ in part)
        if longest <= _LARGEST_UNROLLED and len(self.sets_of_sizes) < _MOST_SETS_OF_SIZES:
            self.sets_of_sizes.add(staging)
        return staging in self.sets_of_sizes

    def _load(self, library: bytes) -> int:
        """A library's entry. It is in a private copy, so that the cache may be emptied."""
        with tempfile.TemporaryDirectory(prefix="frit-") as folder:
            path = Path(folder, _OUTPUT)
            path.write_bytes(library)
            try:
                loaded = ctypes.CDLL(str(path))
            except OSError as error:
                raise RuntimeError(f"{error}: set TMPDIR to a folder where code may run") from None
        weakref.finalize(self, _ctypes.dlclose, loaded._handle).atexit = False
        return ctypes.cast(loaded[ENTRY], ctypes.c_void_p).value or 0

    def _for_one(self, bits: int, flags: list[str]) -> int:
        return self._load(
            _compile_cached(self.source, for_one_problem(self.source, bits), [*_C, *flags])
        )

    def _for_vectors(self, bits: int, staging: Staging | None, flags: list[str]) -> int:
        source = self.source
        if not self.has_vector_form:
            return 0
        if obstacle := source.obstacle_to_vectors():
            reason = f"it uses {obstacle!r}"
        else:
            try:
                main = for_vectors(source, bits, staging)
                library = _compile_cached(source.with_vector_pivots(), main, [*_CXX, *flags])
                return self._load(library)
            except RuntimeError as error:
                reason = f"as C++ over vectors, {error}"
        self.has_vector_form = False
        logging.getLogger("frit").info("%s runs one problem at a time: %s", source.name, reason)
        return 0
