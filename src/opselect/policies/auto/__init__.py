"""`Auto`, the default policy. docs/auto.md gives the whole model, and what each part earns."""

from opselect.policies.auto.rule import Auto

__all__ = ["Auto"]
