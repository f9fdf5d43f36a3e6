"""Every row of the table has a rule for its derivative, or a reason why it cannot."""

from frit._derivatives.algebra import RULES
from frit._table import TABLE

WITHOUT_A_DERIVATIVE = {
    "robot_inverse_kinematics": "it returns whichever of many solutions its search came to",
    "spectral_gaps": "it measures rounding errors, and jumps where values become tied",
}


def test_every_row_has_a_rule_or_a_reason():
    """Python calls a fuller row in place of the one that it extends."""
    keys = {row.key for row in TABLE if row.is_built_in}
    called = {key for key in keys if f"{key}_full" not in keys}
    assert called - set(RULES) == set(WITHOUT_A_DERIVATIVE)
    assert set(RULES) <= {row.key for row in TABLE}
