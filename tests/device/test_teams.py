"""Teams, their collectives, and the parts from which team functions are written."""

import numpy as np
import pytest
from harness import CPU, EMULATED, GPU, Choice, Routine, parameters

COLLECTIVE = Choice(
    {
        "rank": "*mine = frit_size(t) * 1000 + frit_rank(t)",
        "broadcast": "*mine = frit_broadcast(t, *mine, k)",
        "broadcast_int": "return frit_broadcast_int(t, -123456789 * (int)*mine, k)",
        "sum": "*mine = frit_team_sum(t, *mine)",
        "max": "*mine = frit_team_max(t, *mine)",
        "min": "*mine = frit_team_min(t, *mine)",
        "any": "return frit_any(t, *mine != 0)",
        "all": "return frit_all(t, *mine != 0)",
        "argmax": "return frit_team_argmax(t, mine, indices[frit_rank(t)])",
        "argmin": "return frit_team_argmin(t, mine, indices[frit_rank(t)])",
    },
    prelude="#define mine (values + frit_rank(t))",
    pointers="values",
    integers="indices",
    counts="k",
)

LOOPS = Routine(
    """FRIT_FOR_2D (t, i, j, A.rows, A.cols) FRIT_AT(A, i, j) += 1;
    FRIT_FOR (t, i, x.rows) FRIT_AT(x, i, 0) += 1;
    return 0;""",
    views="A x",
)

# Each lane passes a number to the one before it, through the team's own temporaries.
ROTATE = Routine(
    """FRIT_SHARED(t, real, ring, 40, 64);
    ring[frit_rank(t)] = x[frit_rank(t)];
    frit_sync(t);
    x[frit_rank(t)] = ring[(frit_rank(t) + 1) % frit_size(t)];
    return (int)frit_team_index(t);""",
    pointers="x",
)


def collective(team, case, values, k=0, indices=None):
    values = values.copy()
    return COLLECTIVE(team, case=case, values=values, indices=indices, k=k), values


def test_ranks_count_the_lanes(every_team):
    n = every_team.size
    _, ranks = collective(every_team, "rank", np.zeros(n))
    assert np.array_equal(ranks, 1000 * n + np.arange(n))


@pytest.mark.sanitize
def test_broadcast(every_team, dtype, rng):
    n = every_team.size
    values = rng.normal(size=n).astype(dtype)
    for source in {0, n // 2, n - 1}:
        assert (collective(every_team, "broadcast", values, source)[1] == values[source]).all()
        one_lane = (np.arange(n) == source).astype(dtype)
        assert collective(every_team, "broadcast_int", one_lane, source)[0] == -123456789


@pytest.mark.parametrize("case", ["sum", "max", "min"])
def test_reductions_tell_every_lane_and_keep_nan(every_team, dtype, rng, case):
    values = (rng.permutation(every_team.size) - 300).astype(dtype)
    assert (collective(every_team, case, values)[1] == getattr(values, case)()).all()
    values[-1] = np.nan
    assert np.isnan(collective(every_team, case, values)[1]).all()


def test_votes(every_team):
    n = every_team.size
    for votes in np.zeros(n), np.ones(n), np.eye(n)[-1], 1 - np.eye(n)[0]:
        assert collective(every_team, "any", votes)[0] == votes.any()
        assert collective(every_team, "all", votes)[0] == votes.all()


@pytest.mark.parametrize(("case", "sign"), [("argmax", 1), ("argmin", -1)])
def test_best_pair_among_lanes(every_team, dtype, rng, case, sign):
    n = every_team.size
    keys = rng.choice([1, 2, 2, -np.inf, np.nan], n).astype(dtype)
    indices = (2**31 - 1 - 30001 * rng.permutation(n)).astype(np.int32)  # too fine for a float
    indices[rng.random(n) < 0.3] = -5
    entered = [(-k, i) for k, i in zip(keys, indices, strict=True) if i >= 0 and not np.isnan(k)]
    least, index = min(entered, default=(np.inf, -1))
    found, best = collective(every_team, case, sign * keys, indices=indices)
    assert found == index
    assert (best == -sign * least).all()
    assert collective(every_team, case, keys, indices=np.full(n, -1, np.int32))[0] == -1


def test_loops_visit_each_element_once(every_team):
    for rows, cols in (0, 3), (3, 0), (1, 1), (1, 70), (70, 1), (5, 7), (33, 9):
        A, x = np.zeros((rows, cols)), np.zeros(rows * cols)
        LOOPS(every_team, A=A, x=x)
        assert (A == 1).all() and (x == 1).all()


SHARING = [
    team
    for on in (EMULATED, GPU)
    for team in (on, on.tile(2), on.tile(16), on.warp(), on.lanes(0xF0F00001), on.block(11, 3))
]


@pytest.mark.sanitize
@pytest.mark.parametrize("team", parameters(SHARING))
def test_each_team_has_its_own_problem_and_temporaries(team, rng):
    x = rng.normal(size=(71, team.size)).astype(np.float32)
    expected = np.roll(x, -1, axis=1)
    assert np.array_equal(ROTATE.map(team, x=x), np.arange(71))
    assert np.array_equal(x, expected)


def test_a_cpu_is_one_team():
    assert ROTATE(CPU, x=np.ones(1, np.float32)) == 0
