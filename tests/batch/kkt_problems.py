"""Linear-quadratic problems that strain the route by multipliers. Each family gives a batch of A,
B, Q, R, q, r and d in f64, from easy to hopeless in f32."""

import numpy as np


def powers(rng, low, high, *shape):
    return 10 ** rng.uniform(low, high, shape)


def weights(rng, spread, count, knots, n):
    """Positive definite matrices in a random basis, with eigenvalues from 1 / spread to 1."""
    basis = np.linalg.qr(rng.normal(size=(count, knots, n, n)))[0]
    values = np.reshape(spread, (-1, 1, 1, 1)) ** -rng.random((count, knots, 1, n))
    return basis * values @ basis.mT


def generic(rng, count, knots, n, m):
    A = np.eye(n) + rng.normal(size=(count, knots - 1, n, n)) / (4 * n)
    B = rng.normal(size=(count, knots - 1, n, m)) / n**0.5
    Q, R = weights(rng, 4, count, knots, n), weights(rng, 4, count, knots - 1, m)
    q, d = rng.normal(size=(2, count, knots, n))
    return [A, B, Q, R, q, rng.normal(size=(count, knots - 1, m)), d]


def light_states(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    problem[2] *= powers(rng, -7, 0, count, 1, 1, 1)
    return problem


def light_controls(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    problem[3] *= powers(rng, -7, 0, count, 1, 1, 1)
    return problem


def one_light_knot(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    problem[2][np.arange(count), rng.integers(knots, size=count)] *= powers(rng, -7, 0, count, 1, 1)
    return problem


def one_light_direction(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    direction = rng.normal(size=(count, 1, n, 1)) * powers(rng, -1.5, 0, count, 1, n, 1)
    along = direction @ direction.mT / (direction.mT @ direction)
    across = np.eye(n) - along
    problem[2] = across @ problem[2] @ across + powers(rng, -6, 0, count, 1, 1, 1) * along
    return problem


def ill_conditioned(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    problem[2] = weights(rng, powers(rng, 0, 6, count), count, knots, n)
    return problem


def barriers(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    for W in problem[2:4]:
        is_active = rng.random((*W.shape[:-1], 1)) < powers(rng, -2, -0.5, count, 1, 1, 1)
        W += np.eye(W.shape[-1]) * is_active * powers(rng, 0, 8, count, 1, 1, 1)
    return problem


def tracking(A, B, state_weights, last, R, start, target, knots):
    """A time-invariant plant that is drawn to a target."""
    steps = np.ones((knots - 1, 1, 1))
    Q = np.concatenate([state_weights * steps, state_weights * last], axis=1)
    d = start * (np.arange(knots) == 0)[:, None]
    r = np.zeros((len(d), knots - 1, R.shape[-1]))
    return [A * steps, B * steps, Q, R * steps, -np.matvec(Q, target), r, d]


def masses(rng, count, knots, m, offset=0, last=1, spread=1):
    """They start from rest, `offset` from the origin and about 1 from their target."""
    h, one, zero = powers(rng, -3, -0.7, count, 1, 1, 1), np.eye(m), np.zeros((m, m))
    A = np.eye(2 * m) + h * np.block([[zero, one], [zero, zero]])
    B = np.concatenate([h * h / 2 * one, h * one], axis=2)
    is_position = np.arange(2 * m) < m
    units = np.where(is_position, powers(rng, 0, 1, count, 1, 1), powers(rng, -1, 0, count, 1, 1))
    Q = weights(rng, spread, count, 1, 2 * m) * units[..., None] * units[..., None, :]
    start, target = (rng.normal(size=(2, count, 1, 2 * m)) + offset) * is_position
    return tracking(A, B, Q, last, powers(rng, -3, 0, count, 1, 1, 1) * one, start, target, knots)


def from_rest(rng, count, knots, n, m):
    return masses(rng, count, knots, m)


def from_the_origin(rng, count, knots, n, m):
    problem = masses(rng, count, knots, m)
    problem[-1] *= 0
    return problem


def coupled_costs(rng, count, knots, n, m):
    return masses(rng, count, knots, m, spread=powers(rng, 0, 3, count))


def far_from_the_origin(rng, count, knots, n, m):
    return masses(rng, count, knots, m, offset=powers(rng, 0, 4, count, 1, 1))


def heavy_last_cost(rng, count, knots, n, m):
    return masses(rng, count, knots, m, last=powers(rng, 0, 7, count, 1, 1, 1))


def far_target(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    problem[4][:, -1] *= powers(rng, 0, 6, count, 1)
    problem[1] *= powers(rng, -4, 0, count, 1, 1, 1)
    return problem


def cart_poles(rng, count, knots, n, m):
    h = powers(rng, -2.5, -1.3, count, 1, 1, 1)
    A = np.eye(4) + h * np.array([[0, 1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1], [0, 0, 20, 0]])
    B, R = h * np.array([[0], [1], [0], [-2]]), h * powers(rng, -3, 0, count, 1, 1, 1)
    start, target = rng.normal(size=(count, 1, 4)), powers(rng, -1, 3, count, 1, 1) * np.eye(4)[0]
    last = powers(rng, 0, 7, count, 1, 1, 1)
    return tracking(A, B, h * np.eye(4), last, R, start, target, knots)


def one_light_variable(rng, count, knots, n, m):
    problem = generic(rng, count, knots, n, m)
    roots = np.where(np.arange(n + m) == rng.integers(n + m, size=(count, 1, 1)), 1e-3, 1)
    roots **= rng.random((count, 1, 1))
    for W, root in zip(problem[2:4], np.split(roots, [n], axis=-1), strict=True):
        W *= root[..., None] * root[..., None, :]
    return problem


def mixed_units(rng, count, knots, n, m):
    A, B, Q, R, q, r, d = one_light_variable(rng, count, knots, n, m)
    s, c = powers(rng, -3, 3, count, 1, n, 1), powers(rng, -3, 3, count, 1, m, 1)
    vectors = q / s[..., 0], r / c[..., 0], d * s[..., 0]
    return [s * A / s.mT, s * B / c.mT, Q / s / s.mT, R / c / c.mT, *vectors]


def last_steps_of_sqp(rng, count, knots, n, m):
    """The gradients are nearly those of some multipliers, so the step is small."""
    A, B, Q, R, q, r, d = generic(rng, count, knots, n, m)
    R *= powers(rng, -1, 1, count, 1, 1, 1)
    left, multipliers = powers(rng, -8, 0, count, 1, 1), rng.normal(size=q.shape)
    q = left * q - multipliers
    q[:, :-1] += np.matvec(A.mT, multipliers[:, 1:])
    return [A, B, Q, R, q, left * r + np.matvec(B.mT, multipliers[:, 1:]), left * d]


FAMILIES = [
    generic,
    light_states,
    light_controls,
    one_light_knot,
    one_light_direction,
    one_light_variable,
    ill_conditioned,
    barriers,
    from_rest,
    from_the_origin,
    coupled_costs,
    far_from_the_origin,
    heavy_last_cost,
    far_target,
    cart_poles,
    mixed_units,
    last_steps_of_sqp,
]
