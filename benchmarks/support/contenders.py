"""Whatever can take part in the suite: a function `make(operators, seed, odds)` gives a selector.

It need not be one of ours. The searches call `select`, `select_many`, `report`, `report_many`,
`discard` and `spawn`, and read a choice's `operator`, `name`, `index` and `params`.
"""

import math
import random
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
    """Another contender, which is never told what was accepted.

    With `deltas`, it is also told a step between two finite numbers as (0, their difference).
    """

    make: Any
    deltas: bool = False

    def __call__(self, operators, seed, odds):
        return Withholding(self.make(operators, seed, odds), self.deltas)


class Withholding:
    """Passes on every call to a selector, but for the argument `accepted`."""

    def __init__(self, selector, deltas):
        self.selector, self.select, self.deltas = selector, selector.select, deltas

    def __getattr__(self, name):
        return getattr(self.selector, name)

    def report(self, choice, before, after, *cost, accepted=None, **others):
        if self.deltas and type(after) is not tuple and math.isfinite(before):
            before, after = 0, after - before
        self.selector.report(choice, before, after, *cost, **others)

    def report_many(self, *arguments, accepted=None, **others):
        self.selector.report_many(*arguments, **others)

    def spawn(self, operators, name):
        return Withholding(self.selector.spawn(operators, name), self.deltas)


def own_odds(operators, seed, odds):
    """The odds that the search came with, for the whole run."""
    return Selector(operators, Fixed(odds), seed=seed)


class Experienced:
    """The default, with its last run as its prior. Its first run has none, or the search's odds."""

    last = None

    def __call__(self, operators, seed, odds):
        self.last = Selector(operators, seed=seed, prior=self.last or odds)
        return self.last


def distracted(operators, seed, odds):
    """The default, with a context that means nothing."""
    return Distracting(Selector(operators, seed=seed, prior=odds), random.Random(-seed))


class Distracting:
    """Passes on every call to a selector, and gives each choice a random label and quantity."""

    def __init__(self, selector, generator):
        self.selector, self.generator = selector, generator

    def __getattr__(self, name):
        return getattr(self.selector, name)

    def context(self):
        return {"label": self.generator.choice("abcd"), "quantity": self.generator.random()}

    def select(self, *allowed):
        return self.selector.select(*allowed, context=self.context())

    def select_many(self, count):
        return self.selector.select_many(count, context=[self.context() for _ in range(count)])

    def spawn(self, operators, name):
        return Distracting(self.selector.spawn(operators, name), self.generator)
