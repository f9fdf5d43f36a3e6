"""Views, and the marks that decide what they stand for."""

import numpy as np
import pytest
from harness import Choice, Routine
from layouts import MARKED, MARKS, laid_out, meaning, only, random, stored

COPY = Routine(
    """view from = marked(X, read);
    frit_copy(t, transposed ? frit_trans(from) : from, marked(Y, written));
    return 0;""",
    prelude=MARKED,
    views="X Y",
    counts="read transposed written",
)

A = np.arange(12.0).reshape(4, 3).T
PARTS = {
    "FRIT_MAT(p, 3, 4)": A,
    "frit_mat(p, 3, 4)": A,
    "FRIT_MAT_RM(p, 4, 3)": A.T,
    "frit_mat_rm(p, 4, 3)": A.T,
    "FRIT_VEC(p, 3)": A[:, 0],
    "FRIT_STRIDED(p + 11, 3, 2, -1, -6)": A[::-1, ::-2],
    "frit_mat_like(p, 3, 2, Y)": A[:, :2],
    "FRIT_SUB(frit_mat(p, 3, 4), 1, 2, 2, 2)": A[1:, 2:],
    "frit_sub(frit_lower(frit_mat(p, 3, 4)), 0, 1, 2, 3)": A[:2, 1:],
    "frit_full(frit_unit(frit_mat(p, 3, 4)))": A,
    "frit_row(frit_mat(p, 3, 4), 1)": A[1],
    "frit_col(frit_mat(p, 3, 4), 2)": A[:, 2],
    "frit_diag(frit_mat(p, 3, 4))": np.diag(A),
    "frit_stack_at(frit_stack_of(FRIT_MAT(p, 3, 2), 2, 6), 1)": A[:, 2:],
}
PART = Choice({view: f"frit_copy(t, {view}, Y)" for view in PARTS}, pointers="p", views="Y")


@pytest.mark.parametrize("view", PARTS)
def test_constructors_and_parts(thread, view):
    Y = np.empty(PARTS[view].shape)
    PART(thread, case=view, p=np.arange(12.0), Y=Y)
    assert np.array_equal(Y, PARTS[view])


@pytest.mark.parametrize("mark", MARKS)
def test_a_marked_view_is_read_as_what_it_stands_for(thread, rng, mark):
    for shape in [(4, 4)] if "symmetric" in mark else [(4, 4), (3, 5), (5, 3)]:
        X = laid_out(only(rng.normal(size=shape), mark), rng)
        for transposed, expected in enumerate([meaning(X, mark), meaning(X, mark).T]):
            Y = np.empty(expected.shape)
            COPY(thread, X=X, Y=Y, read=MARKS.index(mark), transposed=transposed, written=0)
            assert np.array_equal(Y, expected)


@pytest.mark.parametrize("mark", MARKS)
def test_only_the_marked_part_is_written(thread, rng, mark):
    X, Y = random(rng, np.float64, 4, 4), np.full((4, 4), 7.0)
    COPY(thread, X=X, Y=Y, read=0, transposed=0, written=MARKS.index(mark))
    assert np.array_equal(Y, np.where(stored(Y.shape, mark), X, 7))
