"""`Auto`, the default policy. docs/auto-model.md gives the model, and what each part earns."""

from opselect.policies.auto.rule import Auto

__all__ = ["Auto"]
