"""`Auto`, the default policy. docs/auto-model.md derives it.

outcomes ─▶ costs.py, gains.py ─▶ an estimate for each operator ─▶ shares.py ─▶ the odds of each
"""

from opselect.policies.auto.policy import Auto

__all__ = ["Auto"]
