"""The teams that device tests run on."""

import pytest
from harness import EVERY_TEAM, TEAMS, THREADS, Team, parameters


@pytest.fixture(params=parameters(TEAMS))
def team(request: pytest.FixtureRequest) -> Team:
    """A spread of CPU, emulated and real teams."""
    return request.param


@pytest.fixture(params=parameters(EVERY_TEAM))
def every_team(request: pytest.FixtureRequest) -> Team:
    """Each kind of team, in awkward sizes too."""
    return request.param


@pytest.fixture(params=parameters(THREADS))
def thread(request: pytest.FixtureRequest) -> Team:
    """One thread on each target, for per-thread functions."""
    return request.param
