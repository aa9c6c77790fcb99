"""`report` on top of `update` with a plain measure: what a user would write by hand."""

import math

from benchmarks.searches.discrete.loop import scalar
from opselect import net_improvement


class Measured:
    """Wraps a selector, and pays it `improvement` or `net_improvement` for each outcome.

    A tuple (hard, soft) counts as its score does. The best objective is that of the whole run,
    since the wrapper is told of no restart and no change of penalty.
    """

    def __init__(self, selector, measure):
        self.select, self.update = selector.select, selector.update
        self.measure, self.best = measure, math.inf

    def report(self, choice, before, after, cost=1.0):
        if type(before) is tuple:
            before, after = scalar(before), scalar(after)
        if self.measure is net_improvement:
            reward = net_improvement(before, after, self.best)
            self.best = min(self.best, before, after)
        else:
            reward = self.measure(before, after)
        self.update(choice, reward, cost)
