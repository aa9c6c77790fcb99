"""`Auto`, the default policy. docs/default.md has its equations.

outcomes ─▶ costs.py, evidence.py ─▶ a score for each operator ─▶ policy.py ─▶ the odds of each
"""

from opselect.policies.auto.policy import Auto

__all__ = ["Auto"]
