"""Runs snippets of C on a CPU, on emulated teams under ASan and UBSan, and on a GPU.

    POSV = Routine("return frit_posv(t, A, B);", views="A B")

    def test_posv(team, dtype):
        info = POSV(team, A=A, B=B)

Routine describes the snippets, and Team the teams.
"""

from .call import Failure
from .routine import Choice, Routine
from .teams import CPU, EMULATED, EVERY_TEAM, GPU, TEAMS, THREADS, Team, parameters

__all__ = [
    "CPU",
    "EMULATED",
    "EVERY_TEAM",
    "GPU",
    "TEAMS",
    "THREADS",
    "Choice",
    "Failure",
    "Routine",
    "Team",
    "parameters",
]
