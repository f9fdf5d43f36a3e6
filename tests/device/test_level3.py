"""Products: general, structured and indexed."""

import numpy as np
import pytest
from harness import CPU, Choice, Routine
from layouts import MARKED, MARKS, SIZES, laid_out, meaning, only, random, ratio, stored, whole
from numpy.testing import assert_array_equal

GEMM = Routine(
    "frit_gemm(t, alpha, A, B, beta, C); return 0;",
    views="A B C",
    scalars="alpha beta",
    ends_on_barrier=True,
)

STRUCTURED = Choice(
    {
        "gemm": "frit_gemm(t, 3, marked(A, mark), B, -2, C)",
        "gemm into": "frit_gemm(t, 3, A, B, -2, marked(C, mark))",
        "gemv": "frit_gemv(t, 3, A, B, -2, C)",
        "ger": "frit_ger(t, 3, A, B, C)",
        "syrk": "frit_syrk(t, 3, A, -2, marked(C, mark))",
        "syr2k": "frit_syr2k(t, 3, A, B, -2, marked(C, mark))",
        "symm": "frit_symm(t, 3, marked(A, mark), B, -2, C)",
        "symv": "frit_symv(t, 3, marked(A, mark), B, -2, C)",
        "trmm": "frit_trmm(t, 3, marked(A, mark), C)",
        "trmv": "frit_trmv(t, marked(A, mark), C)",
        "dgmm": "frit_dgmm(t, 3, A, C, C)",
        "dgmm right": "frit_dgmm(t, 3, A, frit_trans(B), frit_trans(C))",
    },
    prelude=MARKED,
    views="A B C",
    counts="mark",
    ends_on_barrier=True,
)

INDEXED = Choice(
    {
        "indexed": "frit_gemm_indexed(t, count, 3, A, a, B, b, beta, C, c)",
        "scatter": "frit_gemm_scatter(t, count, 3, A, a, B, b, C, c)",
    },
    stacks="A B C",
    integers="a b c",
    scalars="beta",
    counts="count",
    ends_on_barrier=True,
)


def check_gemm(team, dtype, rng, m, k, n):
    A, B, C = random(rng, dtype, m, k), random(rng, dtype, k, n), random(rng, dtype, m, n)
    expected = 1.5 * A.astype(np.longdouble) @ B - 0.5 * C
    GEMM(team, alpha=1.5, A=A, B=B, beta=-0.5, C=C)
    assert ratio(C - expected, 1, k, dtype) < 4, (m, k, n)


def structured(team, case, mark="full", **views):
    STRUCTURED(team, case=case, mark=MARKS.index(mark), **{"B": None, **views})


@pytest.mark.sanitize
def test_gemm(every_team, dtype, rng):
    for sizes in (0, 2, 2), (2, 0, 2), (2, 2, 0), (1, 1, 1), (3, 2, 5), (33, 7, 2), (1, 65, 1):
        check_gemm(every_team, dtype, rng, *sizes)


def test_square_gemm(team, dtype, rng):
    for n in SIZES:
        check_gemm(team, dtype, rng, n, n, n)


@pytest.mark.full
def test_large_gemm(every_team, dtype, rng):
    check_gemm(every_team, dtype, rng, 130, 129, 67)


def test_beta_zero_does_not_read_the_output(team, dtype):
    for n in 3, 32:
        C = np.full((n, n), np.nan, dtype)
        GEMM(team, alpha=2, A=np.eye(n, dtype=dtype), B=np.eye(n, dtype=dtype), beta=0, C=C)
        assert_array_equal(C, 2 * np.eye(n))


def test_f32_is_not_rounded_to_tf32(every_team):
    identity, C = np.eye(32, dtype=np.float32), np.empty((32, 32), np.float32)
    GEMM(every_team, alpha=1, A=(1 + 2**-12) * identity, B=identity, beta=0, C=C)
    assert_array_equal(C, 1.000244140625 * identity)


@pytest.mark.parametrize("n", [1, 6, 13])
def test_marks_count_on_inputs_and_outputs(team, dtype, rng, n):
    for mark in MARKS:
        A, B, C = (whole(rng, dtype, n, n) for _ in "ABC")
        expected = np.where(stored(C.shape, mark), 3 * A @ B - 2 * C, C)
        structured(team, "gemm into", mark, A=A, B=B, C=C)
        assert_array_equal(C, expected, mark)
        C[...] = B
        structured(team, "gemm", mark, A=laid_out(only(A, mark), rng), B=B, C=C)
        assert_array_equal(C, 3 * meaning(A, mark) @ B - 2 * B, mark)


def test_vectors_and_diagonals(team, dtype, rng):
    for m, n in (0, 3), (3, 0), (1, 1), (6, 7), (33, 40):
        M, x, y = whole(rng, dtype, m, n), whole(rng, dtype, n), whole(rng, dtype, m)
        for case, A, B, start, expected in [
            ("gemv", M, x, y, 3 * M @ x - 2 * y),
            ("ger", y, x, M, M + 3 * np.outer(y, x)),
            ("dgmm", y, None, M, 3 * y[:, None] * M),
            ("dgmm right", x, M, np.nan * M, 3 * M * x),
        ]:
            C = laid_out(start, rng)
            structured(team, case, A=A, B=B, C=C)
            assert_array_equal(C, expected, case)


@pytest.mark.parametrize("mark", ["full", "upper"])
def test_symmetric_routines_touch_one_triangle(team, dtype, rng, mark):
    half = "upper" if mark == "upper" else "lower"
    for n, k in (0, 2), (2, 0), (7, 6), (33, 2):
        A, B = whole(rng, dtype, n, k), whole(rng, dtype, n, k)
        S = laid_out(only(whole(rng, dtype, n, n), half), rng)
        for case, product in ("syrk", A @ A.T), ("syr2k", A @ B.T + B @ A.T):
            C = laid_out(S, rng)
            structured(team, case, mark, A=A, B=B, C=C)
            assert_array_equal(C, 3 * product - 2 * S, case)
        for case, X in ("symm", B), ("symv", whole(rng, dtype, n)):
            C = laid_out(X, rng)
            structured(team, case, mark, A=S, B=X, C=C)
            assert_array_equal(C, 3 * meaning(S, f"symmetric_{half}") @ X - 2 * X, case)


@pytest.mark.sanitize
def test_triangular_products_in_place(team, dtype, rng):
    for n, k in (0, 2), (2, 0), (1, 1), (7, 3), (33, 5):
        for mark in MARKS[:5]:
            half = "lower" if mark == "full" else mark
            A = laid_out(only(whole(rng, dtype, n, n), half), rng)
            for case, alpha, shape in ("trmm", 3, (n, k)), ("trmv", 1, (n,)):
                C = whole(rng, dtype, *shape)
                expected = alpha * meaning(A, half) @ C
                structured(team, case, mark, A=A, C=C)
                assert_array_equal(C, expected, mark)


def test_indexed_products(team, dtype, rng):
    A, B, C = whole(rng, dtype, 5, 3, 4), whole(rng, dtype, 9, 4, 2), whole(rng, dtype, 11, 3, 2)
    a, c = rng.integers(5, size=9, dtype=np.int32), rng.permutation(11)[:9].astype(np.int32)
    expected = C.copy()
    expected[c] = 3 * A[a] @ B - 2 * C[c]
    INDEXED(team, case="indexed", count=9, A=A, a=a, B=B, b=None, beta=-2, C=C, c=c)
    assert_array_equal(C, expected)
    C[c] = np.nan
    expected[c] = 3 * A[a] @ B
    INDEXED(team, case="indexed", count=9, A=A, a=a, B=B, b=None, beta=0, C=C, c=c)
    assert_array_equal(C, expected)


@pytest.mark.sanitize
def test_segments_at_element_offsets_may_overlap(team, dtype, rng):
    A, x, y = whole(rng, dtype, 20, 6, 6), whole(rng, dtype, 30), whole(rng, dtype, 14)
    b, c = rng.integers(25, size=20, dtype=np.int32), rng.integers(9, size=20, dtype=np.int32)
    expected = y.copy()
    for matrix, source, target in zip(A, b, c, strict=True):
        expected[target : target + 6] += 3 * matrix @ x[source : source + 6]
    B, C = (np.lib.stride_tricks.sliding_window_view(v, 6, writeable=True) for v in (x, y))
    INDEXED(team, case="scatter", count=20, A=A, a=None, B=B, b=b, beta=0, C=C, c=c)
    assert_array_equal(y, expected)


def test_exact_teams_give_the_cpus_bits(every_team, dtype, rng):
    A, B, start = rng.normal(size=(3, 13, 13)).astype(dtype)
    As, Bs, c = rng.normal(size=(9, 13, 4)).astype(dtype), B[:9, :4], np.arange(9, dtype="i4") % 2

    def results(team):
        C = np.array([start] * 6)
        GEMM(team, alpha=0.3, A=A, B=B, beta=0.7, C=C[0])
        for case, output in zip(["syrk", "syr2k", "symm", "trmm"], C[1:], strict=False):
            structured(team, case, A=A, B=B, C=output)
        INDEXED(team, case="scatter", count=9, A=As, a=None, B=Bs, b=None, beta=0, C=C[5], c=c)
        return C

    assert_array_equal(results(every_team.exact), results(CPU.exact))
