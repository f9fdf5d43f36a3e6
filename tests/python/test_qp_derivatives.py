"""Derivatives of quadratic programs where the active set is awkward, and the example."""

import frit
import numpy as np
import pytest
from differences import check_derivatives
from numpy.testing import assert_allclose, assert_array_equal
from qp_problems import NAMES, solvable


def test_contact_forces_example(python, source_dir):
    assert "limit of its friction" in python(source_dir / "examples/python/contact_forces.py")


def test_help_states_the_problem():
    said = " ".join(frit.solve_qp.__doc__.split())
    assert "subject to G x <= h, A x = b and lb <= x <= ub" in said and "INFEASIBLE" in said


def test_a_vector_is_one_row(framework):
    """As in qpsolvers. The batch is as long as the row, which must not pass for a batch."""
    P, q, row = map(framework.put, (np.eye(2), [[-2.0, -2], [-4, -2]], [1.0, 1]))
    for constraint in dict(G=row, h=framework.put([1.0])), dict(A=row, b=framework.put(1.0)):
        x = frit.solve_qp(P, q, **constraint)
        assert_allclose(framework.get(x), [[0.5, 0.5], [1.5, -0.5]])


def test_a_single_row_has_a_gradient_of_its_own_shape(autodiff, rng):
    def loss(flat, put):
        return (frit.solve_qp(put(np.eye(2)), put([-4.0, -2.0]), flat[:2], flat[2]) ** 3).sum()

    check_derivatives(autodiff, loss, np.array([1, 2, 1.0]), rng)


@pytest.mark.parametrize("constraint", [{"lb": [0.0]}, {"G": [[-1.0]], "h": [0.0]}], ids=str)
@pytest.mark.parametrize("p, expected", [(-1.0, 0), (0.0, 1), (1.0, 1)])
def test_a_weakly_active_constraint_counts_as_absent(autodiff, constraint, p, expected):
    def x(p):
        arrays = {name: autodiff.put(value) for name, value in constraint.items()}
        return frit.solve_qp(autodiff.put([[1.0]]), -p, **arrays).sum()

    p = autodiff.put([p])
    assert (
        autodiff.get(autodiff.grad(x)(p)) == autodiff.get(autodiff.jvp(x, p, 0 * p + 1)) == expected
    )


def test_the_vertex_of_a_linear_program(autodiff, rng):
    def loss(flat, put):
        G, h = flat[:6].reshape(3, 2), flat[6:]
        return (frit.solve_qp(put(np.zeros((2, 2))), put([-1.0, -1.0]), G, h) ** 3).sum()

    check_derivatives(autodiff, loss, np.array([1, 2, 3, 1, -1, 0, 4, 7, 5.0]), rng)


def test_repeated_rows_padding_and_equal_bounds(autodiff, rng):
    def loss(flat, put):
        q, row, side, fixed = flat[:4], flat[4:8], flat[8], flat[9]
        repeats, last = put([1.0, 3.0, 0.0]), put(np.eye(4)[3])
        room = put([9.0, np.inf, 9.0, 0.0])
        A, b = repeats[:, None] * row, repeats * side
        x = frit.solve_qp(
            put(np.eye(4) + 0.5), q, A=A, b=b, lb=fixed * last - room, ub=fixed * last + room
        )
        return (x**3).sum()

    check_derivatives(autodiff, loss, rng.uniform(0.5, 1, 10), rng)


def test_the_gradient_of_the_optimal_cost_is_in_the_multipliers(autodiff, rng):
    """In f32, with a P that is singular."""
    problem = solvable(rng, 6, 8, 1, "low rank", "plain", np.float32)
    inputs = dict(zip(NAMES, map(autodiff.put, problem.inputs(np.float32)), strict=True))
    _, z, y = frit.solve_qp(**inputs, return_z=True, return_y=True)

    def cost(h, b):
        x = frit.solve_qp(**inputs | {"h": h, "b": b})
        return x @ (inputs["P"] @ x / 2 + inputs["q"])

    for found, multipliers in zip(
        autodiff.grad(cost, (0, 1))(inputs["h"], inputs["b"]), (z, y), strict=True
    ):
        assert_allclose(autodiff.get(found), -autodiff.get(multipliers), atol=1e-3)


def test_a_failed_item_and_the_warm_start_get_no_gradient(autodiff):
    def loss(lb, x0):
        P, q, ub = map(autodiff.put, ([[1.0]], [0.0], [2.0]))
        x, info = frit.solve_qp(P, q, lb=lb, ub=ub, x0=x0, info=True)
        return autodiff.xp.where(info == 0, x[:, 0], 0).sum()

    dlb, dx0 = autodiff.grad(loss, (0, 1))(autodiff.put([[1.0], [3.0]]), autodiff.put([1.0]))
    assert_array_equal(autodiff.get(dlb), [[1], [0]])
    assert_array_equal(autodiff.get(dx0), 0)


def test_a_solution_that_is_not_unique_has_no_gradient(autodiff):
    def total(q):
        return frit.solve_qp(autodiff.put(np.diag([1.0, 0])), q).sum()

    assert np.isnan(autodiff.get(autodiff.grad(total)(autodiff.put([1.0, 0])))).all()
