"""Adds the operation of docs/architecture.md to a copy of the tree, as that page says."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pages import ROOT, snippets

EDITS = [s for s in snippets(ROOT / "docs/architecture.md") if s.edits_the_tree]


@pytest.fixture
def run(tmp_path):
    """Runs a command at the top of the edited copy."""
    if (ROOT / EDITS[0].file).exists():
        pytest.skip("this tree has the operation already")
    tree = tmp_path / "frit"
    at_the_root = shutil.ignore_patterns(".*", "build*", "shared")
    shutil.copytree(
        ROOT, tree, ignore=lambda at, names: at_the_root(at, names) if Path(at) == ROOT else []
    )
    for edit in EDITS:
        path = tree / edit.file
        old = path.read_text() if path.exists() else ""
        end = re.search(r"(^#(endif|undef).*\n)?\Z", old, re.MULTILINE).start()
        path.write_text(old[:end] + edit.text.partition("\n")[2] + old[end:])

    def call(*words, **options):
        environment = os.environ | {"FRIT_BUILD_DIR": "build", "PYTHONPATH": "build/python"}
        options |= {"cwd": tree, "env": environment, "text": True}
        done = subprocess.run(words, capture_output=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    call(sys.executable, "tools/names.py")
    call(sys.executable, "tools/operations.py")
    call(sys.executable, "tools/reference.py")
    return call


def test_it_compiles(run):
    source = """
        #include "operations/factor.c"
        #define FRITI_BODY "operations/items.inc"
        #include <frit/core/both_precisions.inc>
        int (*function)(frit_team, friti_mahalanobis_item_f64) = friti_item_mahalanobis_f64;
    """
    flags = ["-Wall", "-Werror", "-Iinclude", "-Isrc", "-fsyntax-only"]
    run("cc", *flags, "-xc", "-", input=source)
    run(sys.executable, "-m", "py_compile", "tests/batch/test_mahalanobis.py")


@pytest.mark.full
def test_it_works(run):
    settings = "CMAKE_BUILD_TYPE=Debug", "FRIT_WERROR=ON", f"Python_EXECUTABLE={sys.executable}"
    run("cmake", "-B", "build", *(f"-D{setting}" for setting in settings))
    emulated = ["emulated_driver", "emulated_nvrtc", "emulated_frit"]
    run("cmake", "--build", "build", "-t", "frit_shared", "frit_cli", "frit_python", *emulated)
    tests = ["tests/batch", "tests/gpu", "tests/stress", "-k", "mahalanobis"]
    report = run(sys.executable, "-m", "pytest", "-v", "-m", "not gpu and not full", *tests)
    assert len(re.findall(r"::test_mahalanobis.* PASSED", report)) == 4
    assert re.search(r"test_every_operation.py.* PASSED", report)
    assert "mahalanobis A(n,n) x(n) -> square()" in run("build/frit", "ops")
    program = "import frit; print(frit.mahalanobis([[4.0]], [6.0]))"
    assert float(run(sys.executable, "-c", program)) == 9
