"""The headers that a kernel is compiled against, as the emulated NVRTC receives them."""

import pytest
from any_operation import each_operation, letters_of
from numpy.testing import assert_allclose
from own_operations import own_operation

PASTED = """
#define CALL(name) frit_##name
FRIT_FN int pasted_f64(frit_team t, const frit_item_f64 *item)
{
    CALL(cumsum)(t, frit_input(item, 0), frit_output(item, 0));
    return 0;
}
"""


@pytest.fixture
def programs(compile_bundle, stand_ins, tmp_path):
    """The folder of each attempt to compile a workload."""

    def run(workload):
        kept = {"EMULATED_KEEP": 1, "TMPDIR": tmp_path, "FRIT_CACHE_DIR": tmp_path / "cache"}
        done, _ = compile_bundle("--arch", "sm_90", workload, **stand_ins, **kept)
        assert done.returncode == 0, done.stderr
        return list(tmp_path.glob("frit-program-*"))

    return run


def test_a_kernel_is_given_only_what_it_reaches(programs, source_dir):
    (program,) = programs("solve:n=6:f32:batch=64")
    assert "PRIV(gesv_into)" in (program / "frit/factor/lu.inc").read_text()
    assert "FRIT_FN" not in (program / "frit/control/kalman.inc").read_text()
    for header in (source_dir / "include").glob("**/*.inc"):
        given = program / header.relative_to(source_dir / "include")
        assert given.read_text().count("\n") == header.read_text().count("\n")


@pytest.mark.full
@each_operation
def test_every_operation_compiles_at_the_first_attempt(programs, cpu, operation):
    """The emulated NVRTC cannot link stages, so a kernel that has some counts as compiled whole."""
    fields = "".join(f":{letter}=6" for letter in letters_of(cpu.row(operation)))
    attempts = programs(f"{operation}{fields}:f32:batch=64")
    attempts = [x for x in attempts if "FRITI_LINKED_STAGES" not in (x / "kernel.c").read_text()]
    assert attempts and all((attempt / "kernel.so").exists() for attempt in attempts)


@pytest.mark.parametrize("gpu_name", ["emulated"])
def test_a_source_may_paste_a_name_together(gpu, rng, tmp_path):
    row = own_operation(tmp_path, "pasted", PASTED, [("x", "n")], [("y", "n")])
    row.source = PASTED.encode()
    x = rng.normal(size=(3, 5))
    assert_allclose(gpu.run(row, x)[0], x.cumsum(axis=1))
