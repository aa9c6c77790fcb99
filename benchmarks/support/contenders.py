"""Whatever can take part in the suite: a function `make(operators, seed, odds)` gives a selector.

It need not be one of ours. The searches call `select`, `select_many`, `report`, `report_many`,
`discard` and `spawn`, and read a choice's `operator`, `name`, `index` and `params`.
"""

from dataclasses import dataclass
from typing import Any

from opselect import Fixed, Selector


@dataclass(frozen=True)
class OfPolicy:
    """A `Selector` with a policy or a spec of one. Any odds are its prior, if it takes one."""

    policy: Any = None

    def __call__(self, operators, seed, odds):
        selector = Selector(operators, self.policy, seed=seed)
        if odds and selector.uses_context:
            return Selector(operators, self.policy, seed=seed, prior=odds)
        return selector


@dataclass(frozen=True)
class Untold:
    """Another contender, which is never told what was accepted."""

    make: Any

    def __call__(self, operators, seed, odds):
        return Withholding(self.make(operators, seed, odds))


class Withholding:
    """Passes on every call to a selector, but for the argument `accepted`."""

    def __init__(self, selector):
        self.selector, self.select = selector, selector.select

    def __getattr__(self, name):
        return getattr(self.selector, name)

    def report(self, *arguments, accepted=None, **others):
        self.selector.report(*arguments, **others)

    def report_many(self, *arguments, accepted=None, **others):
        self.selector.report_many(*arguments, **others)

    def spawn(self, operators, name):
        return Withholding(self.selector.spawn(operators, name))


def own_odds(operators, seed, odds):
    """The odds that the search came with, for the whole run."""
    return Selector(operators, Fixed(odds), seed=seed)
