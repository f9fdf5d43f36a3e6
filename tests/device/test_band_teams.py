"""The bodies in bands, through the blocked routines. tests/gpu/test_bands.py has plans."""

import numpy as np
import pytest
from harness import CPU, EMULATED, GPU, Choice, Routine, parameters
from layouts import MARKED, MARKS, laid_out, meaning, norm, only, positive_definite, random, ratio
from numpy.testing import assert_array_equal

SOLVE = Choice(
    {
        "trsm": "return frit_trsm_blocked(t, marked(A, mark), B)",
        "posv": "return frit_potrf_blocked(frit_synced(t), marked(A, mark)) ||"
        " frit_potrs_blocked(t, marked(A, mark), B)",
        "inv_spd": "return frit_inv_spd_blocked(t, marked(A, mark))",
    },
    prelude=MARKED,
    views="A B",
    counts="mark",
    ends_on_barrier=True,
)

pytestmark = pytest.mark.sanitize


def scratch(n):
    """FRIT_TRSM_SCRATCH_BYTES, in numbers."""
    return 32 * (n + 44)


def run(team, case, mark, A, B):
    return SOLVE(
        team.fixed.with_scratch(scratch(len(A))), case=case, mark=MARKS.index(mark), A=A, B=B
    )


def assert_solves(A, X, B):
    assert ratio(A @ X - B, norm(A) * norm(X), len(A), X.dtype) < 30


def check(team, dtype, rng, n, sides):
    M = positive_definite(rng, n, 1000).astype(dtype).astype(np.float64)
    B = random(rng, dtype, n, sides)
    for mark in rng.permutation(MARKS[1:5])[:2]:
        A = laid_out(only(rng.uniform(-1, 1, (n, n)) / 4 + np.eye(n), mark), rng, dtype)
        X = laid_out(B, rng)
        assert run(team, "trsm", mark, A, X) == 0
        assert_solves(meaning(A, mark), X, B)

    mark = rng.choice(["lower", "upper"])
    A, X = laid_out(only(M, mark), rng, dtype), laid_out(B, rng)
    assert run(team, "posv", mark, A, X) == 0
    assert_solves(M, X, B)
    assert_array_equal(np.isnan(A), np.isnan(only(M, mark)))

    A = laid_out(only(M, mark), rng, dtype)
    assert run(team, "inv_spd", mark, A, X) == 0
    assert_array_equal(np.isnan(A), np.isnan(only(M, mark)))
    assert_solves(M, np.where(np.isnan(A), A.T, A), np.eye(n))


@pytest.mark.parametrize("team", parameters([EMULATED.block_of(64)]))
def test_solves_and_inverses(team, dtype, rng):
    check(team, dtype, rng, 35, 5)


@pytest.mark.full
@pytest.mark.parametrize(
    "team",
    parameters(
        [
            CPU,
            EMULATED.warp(),
            EMULATED.block_of(64).exact,
            EMULATED.block_of(96).nosync,
            EMULATED.warps(64).with_seed(1),
            *(EMULATED.block_of(64).with_variant(v) for v in (600, 613, 621, 634, 699)),
        ]
    ),
)
def test_every_team_and_variant(team, dtype, rng):
    for n, sides in (1, 1), (9, 70), (40, 1), (66, 33):
        check(team, dtype, rng, n, sides)


@pytest.mark.full
@pytest.mark.parametrize("team", parameters([GPU.block_of(128), GPU.warps(64)]))
def test_on_a_gpu(team, dtype, rng):
    check(team, dtype, rng, 77, 41)


@pytest.mark.full
def test_f64_without_tensor_cores(rng):
    """As on a GPU whose f64 is slow."""
    plain = Routine(
        "return frit_potrf_blocked(t, A) || frit_potrs_blocked(t, A, B);",
        views="A B",
        flags="-DFRITI_EMULATE_SLOW_F64",
    )
    for n, sides in (37, 3), (70, 41):
        M, B = positive_definite(rng, n), rng.normal(size=(n, sides))
        A, X = M.copy(), B.copy()
        assert plain(EMULATED.block_of(64).fixed.with_scratch(scratch(n)), A=A, B=X) == 0
        assert_solves(M, X, B)


@pytest.mark.full
def test_the_promised_scratch_selects_bands(dtype):
    unsuited = Routine(
        """int first = 0;
        for (int n = 1000; n > 0; n--) {
            t.scratch_bytes = (int)FRIT_TRSM_SCRATCH_BYTES(*A.data, n);
            bool is_f32 = sizeof *A.data == 4;
            if (!(is_f32 ? friti_suits_bands_f32(t, n) : friti_suits_bands_f64(t, n))) first = n;
        }
        return first;""",
        views="A",
    )
    assert unsuited(EMULATED.block_of(64), A=np.eye(1, dtype=dtype)) == 0
