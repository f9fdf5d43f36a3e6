"""Derivatives of decompositions and of matrix functions, where values repeat or differ widely."""

import frit
import mpmath
import numpy as np
import pytest
from differences import check_derivatives
from numpy.testing import assert_allclose


def rotated(rng, values, shape):
    """A matrix with these singular values, symmetric if it is square."""
    U, V = (np.linalg.qr(rng.standard_normal((n, len(values)))).Q for n in shape)
    return U * values @ (U if shape[0] == shape[1] else V).T


def factors(name, A, **options):
    """(U, values, Vh) by any decomposition, of the symmetric part of A if it needs that."""
    if name.startswith("svd"):
        return getattr(frit, name)(A, **options)
    w, V = getattr(frit, name)((A + A.mT) / 2, **options)
    return V, w, V.mT


def mapped(name, f, A):
    U, values, Vh = factors(name, A)
    return U * f(values)[..., None, :] @ Vh


def unit(shape, *index):
    A = np.zeros(shape)
    A[index] = 1
    return A


def both_modes(autodiff, loss, A, dA):
    A, dA = autodiff.put(A), autodiff.put(dA)
    slopes = autodiff.jvp(loss, A, dA), (autodiff.grad(loss)(A) * dA).sum()
    return np.array([autodiff.get(x) for x in slopes])


def second_derivatives(autodiff, loss, A, dA):
    A, dA = autodiff.put(A), autodiff.put(dA)
    modes = (
        lambda f: lambda A: autodiff.jvp(f, A, dA),
        lambda f: lambda A: (autodiff.grad(f)(A) * dA).sum(),
    )
    results = autodiff.jit(lambda A: [outer(inner(loss))(A) for outer in modes for inner in modes])
    return np.array([autodiff.get(x) for x in results(A)])


ALL = "eigh", "eig3", "svd", "svd3"


# ---- Values that differ ----


@pytest.mark.parametrize("name", ALL)
def test_small_values_are_distinct_beside_a_large_one(autodiff, name):
    A, dA = np.diag(np.float32([1e6, 1, 2])), np.float32(unit((3, 3), 2, 1))
    slopes = both_modes(autodiff, lambda A: mapped(name, lambda w: w, A)[2, 1], A, dA)
    assert_allclose(slopes, 1 if name.startswith("svd") else 0.5, rtol=1e-5)


def test_the_closest_rotation_beside_a_large_value(autodiff):
    A, dA = np.diag(np.float32([1e9, 1, 2])), np.float32(unit((3, 3), 2, 1))
    slopes = both_modes(autodiff, lambda A: frit.closest_rotation(A)[2, 1], A, dA)
    assert_allclose(slopes, 1 / 3, rtol=1e-5)


def exact_slope(f, A, dA):
    """The derivative of f(A) along dA, by a difference at 80 digits."""
    with mpmath.workdps(80):
        step, sides = mpmath.mpf(10) ** -30, []
        for sign in (1, -1):
            w, V = mpmath.eigsy(
                mpmath.matrix(A.tolist()) + sign * step * mpmath.matrix(dA.tolist())
            )
            sides.append(V * mpmath.diag([f(x) for x in w]) * V.T)
        return np.array(((sides[0] - sides[1]) / (2 * step)).tolist(), float)


@pytest.mark.parametrize("name", ["eigh", "logm_symmetric"])
def test_the_logarithm_of_covariances_in_mixed_units(autodiff, rng, name):
    G, weights = rng.standard_normal((12, 4, 9)), rng.standard_normal((4, 4))
    G *= rng.permuted(np.tile([1e3, 1, 1e-1, 1e-3], (12, 1)), axis=1)[..., None]
    S, weights = np.float32(G @ G.mT), np.float32(weights + weights.T)

    def loss(S):
        B = mapped(name, autodiff.xp.log, S) if name == "eigh" else frit.logm_symmetric(S)
        return (B * autodiff.put(weights)).sum()

    gradient = autodiff.get(autodiff.grad(loss)(autodiff.put(S)))
    for got, A in zip((gradient + gradient.mT) / 2, S, strict=True):
        expected = exact_slope(mpmath.log, A, weights)  # the derivative is its own transpose
        sizes = np.sqrt(np.diag(A))
        assert_allclose(got, expected, atol=1e-4 * abs(expected).max())
        assert np.all(abs(got - expected) <= 1e-3 * abs(weights).max() / np.outer(sizes, sizes))


# ---- Losses that need what no rule can know ----


@pytest.mark.parametrize("name", ALL)
def test_a_function_of_repeated_values_has_no_finite_derivative(autodiff, rng, name):
    cases = [
        (np.eye(3), lambda w: w, unit((3, 3), 2, 1)),
        (np.eye(3), autodiff.xp.log, unit((3, 3), 2, 1)),
        (np.eye(3), autodiff.xp.log, np.ones((3, 3))),
        (np.diag([1.0, 1, 3]), autodiff.xp.log, rng.standard_normal((3, 3))),
        (np.diag([1.0, 1, 3]), autodiff.xp.log, np.ones((3, 3))),
        (np.diag([1.0, 1, 3]), autodiff.xp.log, 1 - np.eye(3)),
        (np.diag([1.0, 1, 3]), autodiff.xp.log, unit((3, 3), 0, 1) + unit((3, 3), 2, 2)),
        (np.diag([0.0, 0, 3]), lambda w: w, 1 - np.eye(3)),
        (np.diag([0.0, 0, 3]), lambda w: w, np.ones((3, 3))),
        (rotated(rng, [1, 1, 3], (3, 3)), autodiff.xp.exp, rng.standard_normal((3, 3))),
    ]
    for A, f, weights in cases:

        def loss(A, f=f, weights=weights):
            return (mapped(name, f, A) * autodiff.put(weights)).sum()

        assert np.isnan(both_modes(autodiff, loss, A, np.ones((3, 3)))).all()


def test_values_and_vectors_from_two_calls(autodiff):
    """Only a zero of the function hides the repeated vectors, and only in reverse mode."""

    def loss(A):
        (_, w, _), (V, _, Vh) = factors("eigh", A), factors("eigh", A)
        return (V * autodiff.xp.log(w) @ Vh).sum()

    assert np.isnan(both_modes(autodiff, loss, np.diag([2.0, 2, 3]), np.ones((3, 3)))).all()
    assert np.isnan(both_modes(autodiff, loss, np.diag([1.0, 1, 3]), np.ones((3, 3)))[0])


@pytest.mark.parametrize("wide", [False, True])
def test_the_free_vector_of_a_zero_singular_value(autodiff, wide):
    A = 2 * unit((2, 3) if wide else (3, 2), 0, 0)
    slopes = both_modes(autodiff, lambda A: mapped("svd", lambda s: s, A).sum(), A, A * 0 + 1)
    assert np.isnan(slopes).all()
    curvatures = second_derivatives(autodiff, lambda A: (frit.svd(A)[1] ** 2).sum(), A, A * 0 + 1)
    assert np.isnan(curvatures).all()


@pytest.mark.parametrize("subspaces", [False, True])
@pytest.mark.parametrize("name", ["eigh", "svd"])
def test_repeated_values_have_no_finite_second_derivative(autodiff, name, subspaces):
    for f in (autodiff.xp.log, lambda w: (w - 1) ** 2):

        def loss(A, f=f):
            return f(factors(name, A, subspaces=subspaces)[1]).sum()

        assert np.isnan(second_derivatives(autodiff, loss, np.eye(2), 1 - np.eye(2))).all()


# ---- Losses that stay right ----


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("A", [np.eye(3), np.ones((3, 3)) + np.eye(3)], ids=["thrice", "twice"])
def test_a_loss_of_the_values_alone(autodiff, name, A):
    gradient = autodiff.grad(lambda A: (factors(name, A)[1] ** 2).sum())(autodiff.put(A))
    assert_allclose(autodiff.get(gradient), 2 * A, atol=1e-13)


@pytest.mark.parametrize(
    "name, values, shape",
    [
        ("eigh", [1, 1, 3], (3, 3)),
        ("svd", [1, 1, 3], (3, 3)),
        ("svd", [1, 1, 3], (3, 4)),
    ],
)
@pytest.mark.parametrize("subspaces", [False, True])
def test_a_loss_of_the_pair_that_is_not_repeated(autodiff, rng, name, values, shape, subspaces):
    """Its vectors alone need no promise."""
    weights = rng.standard_normal(shape)

    def loss(x, put):
        U, values, Vh = factors(name, x.reshape(shape), subspaces=subspaces)
        k = 0 if name == "svd" else -1
        return (values[k] ** 2 if subspaces else 1) * (U[:, k, None] * Vh[k] * put(weights)).sum()

    check_derivatives(autodiff, loss, rotated(rng, values, shape).ravel(), rng)


def test_the_null_vector_of_a_tall_matrix(autodiff, rng):
    weights = rng.standard_normal((3, 3))

    def loss(x, put):
        U, _, Vh = frit.svd(x.reshape(5, 3))
        return (Vh[2, :, None] * Vh[2] * put(weights)).sum() + U[1, 0] ** 2

    check_derivatives(autodiff, loss, rotated(rng, [3, 1, 0], (5, 3)).ravel(), rng)


def test_a_repeated_item_does_not_reach_its_neighbours(autodiff, rng):
    A = np.array([np.eye(3), rotated(rng, [1, 2, 3], (3, 3))])
    gradient = autodiff.grad(lambda A: mapped("eigh", lambda w: w, A).sum())
    for f in (gradient, autodiff.vmap(gradient)):
        assert_allclose(autodiff.get(f(autodiff.put(A)))[1], 1)


@pytest.mark.parametrize("name, shape", [("eigh", (0, 0)), ("svd", (3, 0)), ("svd", (0, 3))])
def test_matrices_without_values(autodiff, name, shape):
    gradient = autodiff.grad(lambda A: sum(x.sum() for x in getattr(frit, name)(A)))
    assert gradient(autodiff.put(np.ones(shape))).shape == shape


def projector(A):
    V = frit.eigh(A, subspaces=True)[1][..., :2]
    return V @ V.mT


def polar(A):
    U, _, Vh = frit.svd(A, subspaces=True)
    return U @ Vh


@pytest.mark.parametrize("function, shape", [(projector, (4, 4)), (polar, (5, 4)), (polar, (4, 5))])
def test_a_loss_of_whole_subspaces(autodiff, rng, function, shape):
    weights = rng.standard_normal(shape)

    def loss(x, put):
        return (function(x.reshape(shape)) * put(weights)).sum()

    check_derivatives(autodiff, loss, rotated(rng, [1, 1, 3, 3], shape).ravel(), rng)


def test_values_that_rounding_has_parted_are_repeated(autodiff, rng):
    A = np.array([rotated(rng, [0, 0, 1, 1], (4, 4)) for _ in range(2000)])
    dA = np.ones_like(A)
    across = A @ dA @ (np.eye(4) - A)
    tangent = autodiff.jvp(projector, autodiff.put(A), autodiff.put(dA))
    assert_allclose(autodiff.get(tangent), -across - across.mT, atol=1e-12)


def test_spectral_gaps_counts_the_repeated_values(rng):
    A = np.array([rotated(rng, [0, 0, 1, 2, 2, 2], (6, 6)), np.diag([1, 2, 3, 3, 1e17, 2e17])])
    w, V = frit.eigh(A)
    inverse_gaps, multiplicities, errors = frit.spectral_gaps(A, V, w, V)
    assert multiplicities.tolist() == [[2, 2, 1, 3, 3, 3], [1, 1, 2, 2, 1, 1]]
    assert_allclose(inverse_gaps[0, 2], [-1, -1, 0, 1, 1, 1])
    assert (abs(w[0] - [0, 0, 1, 2, 2, 2]) <= errors[0]).all() and errors[0].max() < 1e-13


# ---- Functions of a matrix ----

FUNCTIONS = {
    "clamp": lambda A: frit.eig_clamp(A, least_eigenvalue=2),
    "exp": frit.expm_symmetric,
    "log": frit.logm_symmetric,
    "sqrt": frit.sqrtm_symmetric,
    "power": lambda A: frit.powm_symmetric(A, -1.5),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_two_orders_of_a_function_at_equal_and_near_values(autodiff, rng, name):
    gaps = 0, 1e-13, 1e-9, 1e-7, 1e-3, 0.19, 0.23
    A = np.array([np.eye(4), *(rotated(rng, [1, 1 + gap, 3, 3 + gap], (4, 4)) for gap in gaps)])
    weights = rng.standard_normal(A.shape)

    def loss(x, put):
        return (FUNCTIONS[name](x.reshape(A.shape)) * put(weights)).sum()

    check_derivatives(autodiff, loss, A.ravel(), rng)


@pytest.mark.parametrize("exponent", [0, 1, 2, 3])
def test_whole_powers_of_singular_and_indefinite_matrices(autodiff, rng, exponent):
    A = np.array([np.diag([0.0, 0, 2]), rotated(rng, [-1, 0, 0], (3, 3)), np.diag([-1.0, 1, 1])])
    weights = rng.standard_normal(A.shape)

    def loss(x, put):
        return (frit.powm_symmetric(x.reshape(A.shape), exponent) * put(weights)).sum()

    check_derivatives(autodiff, loss, A.ravel(), rng)
