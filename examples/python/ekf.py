"""An extended Kalman filter, fused into one kernel by frit.define, for thousands of robots at once.

A robot's state is its position, heading, speed and rate of turn, and the bias of its ranging radio.
It measures its ranges to beacons. `ekf_step` predicts and updates in one call, on NumPy, PyTorch,
JAX or CuPy arrays. `separate_step` is the same filter made of separate calls.
"""

from typing import Any

import frit
import numpy as np

Array = Any

SOURCE = """
enum { EAST, NORTH, HEADING, SPEED, TURN, BIAS, STATES };

/* x = f(before), and F = its Jacobian. */
FRIT_FN void move(frit_team t, frit_view before, frit_real dt, frit_view x, frit_view F)
{
    frit_copy(t, before, x);
    frit_set_identity(t, F);
    if (frit_rank(t) == 0) {
        frit_real heading = FRIT_AT(before, HEADING, 0), speed = FRIT_AT(before, SPEED, 0);
        frit_real east = dt * cos(heading), north = dt * sin(heading);
        FRIT_AT(x, EAST, 0) += speed * east;
        FRIT_AT(x, NORTH, 0) += speed * north;
        FRIT_AT(x, HEADING, 0) += dt * FRIT_AT(before, TURN, 0);
        FRIT_AT(F, EAST, HEADING) = -speed * north;
        FRIT_AT(F, NORTH, HEADING) = speed * east;
        FRIT_AT(F, EAST, SPEED) = east;
        FRIT_AT(F, NORTH, SPEED) = north;
        FRIT_AT(F, HEADING, TURN) = dt;
    }
    frit_sync(t);
}

/* innovation = ranges - h(x), and H = the Jacobian of h. */
FRIT_FN void measure(frit_team t, frit_view x, frit_view beacons, frit_view ranges,
                     frit_view innovation, frit_view H)
{
    frit_fill(t, 0, H);
    FRIT_FOR (t, i, ranges.rows) {
        frit_real east = FRIT_AT(x, EAST, 0) - FRIT_AT(beacons, i, EAST);
        frit_real north = FRIT_AT(x, NORTH, 0) - FRIT_AT(beacons, i, NORTH);
        frit_real distance = sqrt(east * east + north * north);
        FRIT_AT(innovation, i, 0) = FRIT_AT(ranges, i, 0) - distance - FRIT_AT(x, BIAS, 0);
        FRIT_AT(H, i, EAST) = east / distance;
        FRIT_AT(H, i, NORTH) = north / distance;
        FRIT_AT(H, i, BIAS) = 1;
    }
    frit_sync(t);
}

FRIT_FN int ekf_step(frit_team t, const frit_item *item)
{
    frit_view x = frit_input(item, 0), P = frit_input(item, 1), ranges = frit_input(item, 2);
    frit_view beacons = frit_input(item, 3), Q = frit_input(item, 4), R = frit_input(item, 5);
    frit_view x_new = frit_output(item, 0), P_new = frit_output(item, 1);
    frit_real *work = frit_work(item);

    frit_view F = frit_mat_like(work, STATES, STATES, P);
    move(t, x, frit_option_value(item, 0), x_new, F);
    frit_copy(t, Q, P_new);
    frit_congruence(t, 1, frit_trans(F), P, 1, P_new, work + STATES * STATES);

    int m = ranges.rows;
    frit_view H = frit_mat_like(work, m, STATES, R);
    frit_view innovation = frit_mat_like(work + m * STATES, m, 1, R);
    measure(t, x_new, beacons, ranges, innovation, H);
    return frit_kalman_update(t, x_new, P_new, H, R, innovation, work + m * STATES + m);
}
"""

ekf_step = frit.define(
    "ekf_step",
    SOURCE,
    inputs={"x": "6", "P": "6,6", "ranges": "m", "beacons": "m,2", "Q": "6,6", "R": "m,m"},
    outputs={"x_new": "6", "P_new": "6,6"},
    workspace="max(36 + FRIT_CONGRUENCE_WORK(6, 6), 7*m + FRIT_KALMAN_UPDATE_WORK(6, m))",
    options={"dt": 0.1},
)


def linearise(xp: Any, x: Array, ranges: Array, beacons: Array, dt: float) -> tuple[Array, ...]:
    """The predicted state, F, the innovation and H, in the array library xp."""
    like = {"dtype": x.dtype} if xp is np else {"dtype": x.dtype, "device": x.device}
    east, north, speed = dt * xp.cos(x[:, 2]), dt * xp.sin(x[:, 2]), x[:, 3]
    predicted = x + 0
    predicted[:, 0] += speed * east
    predicted[:, 1] += speed * north
    predicted[:, 2] += dt * x[:, 4]
    F = xp.tile(xp.eye(6, **like), (len(x), 1, 1))
    F[:, 0, 2], F[:, 1, 2], F[:, 0, 3], F[:, 1, 3] = -speed * north, speed * east, east, north
    F[:, 2, 4] = dt

    east, north = predicted[:, :1] - beacons[:, 0], predicted[:, 1:2] - beacons[:, 1]
    distance = xp.sqrt(east * east + north * north)
    H = xp.zeros((*ranges.shape, 6), **like)
    H[:, :, 0], H[:, :, 1], H[:, :, 5] = east / distance, north / distance, 1
    return predicted, F, ranges - distance - predicted[:, 5:], H


def separate_step(
    xp: Any, x: Array, P: Array, ranges: Array, beacons: Array, Q: Array, R: Array, dt: float = 0.1
) -> Any:
    predicted, F, innovation, H = linearise(xp, x, ranges, beacons, dt)
    P = frit.congruence(F.swapaxes(-1, -2), P, Q, beta=1)
    return frit.kalman_update(predicted, P, H, R, innovation)


def fleet(robots: int, dtype: Any = np.float32) -> tuple[Array, ...]:
    """The inputs of a step, for robots that stand about a metre from where they think they are."""
    rng = np.random.default_rng(0)
    beacons = np.array([[-20, -20], [20, -20], [20, 20], [-20, 20]])
    x = rng.uniform(-1, 1, (robots, 6)) * [10, 10, np.pi, 2, 0.5, 0.1]
    position = x[:, None, :2] + rng.standard_normal((robots, 1, 2))
    ranges = np.linalg.norm(position - beacons, axis=-1) + 0.3 * rng.standard_normal((robots, 4))
    G = rng.standard_normal((robots, 6, 24))
    arrays = x, G @ G.swapaxes(-1, -2) / 24, ranges, beacons, 0.01 * np.eye(6), 0.09 * np.eye(4)
    return tuple(array.astype(dtype) for array in arrays)


if __name__ == "__main__":
    inputs = fleet(10_000)
    x, P = ekf_step(*inputs, check=True)
    for fused, separate in zip((x, P), separate_step(np, *inputs), strict=True):
        np.testing.assert_allclose(fused, separate, atol=1e-4)
    before, after = (np.sqrt(covariance[:, 0, 0].mean()) for covariance in (inputs[1], P))
    print(f"filtered {len(x)} robots: the deviation east fell from {before:.2f} m to {after:.2f} m")
