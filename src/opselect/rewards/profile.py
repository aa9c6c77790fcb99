# cython: infer_types=True
"""What kind of search is being reported: the size of its gains, and what it accepts.

A *step* is one call of `report` or of `report_many`. If a step does not say whether its child was
accepted, the next `before` does, for a search of one solution: it is that child or its parent.
The numbers in brackets are those of the equations in docs/default.md.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, exp, fabs, log, pow
from cython.cimports.opselect.core.table import add_at, flushed
from cython.cimports.opselect.rewards.outcome import UNKNOWN, is_kept, is_same, is_sideways
from cython.cimports.opselect.rewards.profile import RING

from opselect.core.table import Column, Table
from opselect.rewards.outcome import MOST_LEVELS


class Profile(Table):
    """One selector and those spawned from it share this. It has no rows.

    Attributes:
        parent: The latest step's, its best `child` and that one's `open_gain`, if it `is_open`.
        verdicts: For each of the last `RING` steps, 1 or 0 if its verdict was inferred, or else -1.
        digest: Tells the latest step's outcomes from another's.
        log_sizes: The log of the usual gain at each level, the mean of `counts` gains.
        gains: Recent ones that were accepted, and `losses` likewise.
        blind: The recent share that were ties or infeasible, and `ties` accepted ones.
        recent_gains: The recent share that gained. Of all the `outcomes` so far, `all_gains` did.
        shrinkage: How far the log of the usual gain has fallen of late.
        unclear: The recent share of gains whose verdict could not be told, of so many `checks`.
        gains_made: All whose verdict is known. The search accepted `gains_taken`; likewise losses.
    """

    scalars = (
        *("step", "digest", "levels", "open_gain", "is_open"),
        *("gains", "losses", "blind", "ties", "outcomes", "all_gains", "recent_gains"),
        *("shrinkage", "unclear", "checks"),
        *("gains_made", "gains_taken", "losses_made", "losses_taken", "warned"),
    )
    parent: Column
    child: Column
    log_sizes: Column
    counts: Column
    verdicts: Column
    step: float
    digest: float
    levels: float
    open_gain: float
    is_open: float
    gains: float
    losses: float
    blind: float
    ties: float
    outcomes: float
    all_gains: float
    recent_gains: float
    unclear: float
    checks: float
    shrinkage: float
    gains_made: float
    gains_taken: float
    losses_made: float
    losses_taken: float
    warned: float
    loans: int
    busy: int

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants = constants

    def buffers(self) -> dict[str, int]:
        levels = dict.fromkeys(("parent", "child", "log_sizes", "counts"), MOST_LEVELS)
        return levels | {"verdicts": RING}

    def advance(self, outcomes: Any, count: cython.Py_ssize_t) -> cython.void:
        """Take in a step of one or more outcomes."""
        if self.is_open:
            self.infer(outcomes)
        self.step += 1.0
        self.verdicts.data[cython.cast(cython.size_t, self.step) % RING] = UNKNOWN
        best = outcomes
        one_parent: cython.bint = True
        untold: cython.bint = True
        for place in range(count):
            self.take(outcomes + place)
            if outcomes[place].gain > best.gain:
                best = outcomes + place
            one_parent &= is_same(outcomes[place].before, outcomes.before, outcomes.levels)
            untold &= outcomes[place].accepted == UNKNOWN
        self.levels = max(self.levels, outcomes.levels)
        self.is_open, self.open_gain = untold and one_parent, best.gain
        for level in range(outcomes.levels if self.is_open else 0):
            self.parent.data[level], self.child.data[level] = best.before[level], best.after[level]
        for place in range(0 if self.is_open else count):
            if outcomes[place].gain > 0.0:
                self.doubt(outcomes[place].accepted == UNKNOWN)

    def infer(self, outcome: Any) -> cython.void:
        """Judge the last step by the parent of this `outcome`."""
        accepted = is_same(outcome.before, self.child.data, outcome.levels)
        rejected = is_same(outcome.before, self.parent.data, outcome.levels)
        if self.open_gain > 0.0:
            # A search keeps its gains. If this one seems not to, `before` is not its solution's.
            self.doubt(not accepted)
        if accepted or rejected:  # A tie is both, and counts as accepted.
            self.count_verdict(self.open_gain, accepted)
            if self.unclear < 0.5:
                self.verdicts.data[cython.cast(cython.size_t, self.step) % RING] = accepted

    def doubt(self, unclear: float) -> cython.void:
        self.checks += 1.0
        memory: float = min(self.checks, self.constants.search_memory)
        self.unclear = flushed(self.unclear + (unclear - self.unclear) / memory)

    def take(self, outcome: Any) -> cython.void:
        size: float = fabs(outcome.gain)
        gained: cython.bint = outcome.gain > 0.0 and is_kept(outcome)
        self.outcomes += 1.0
        self.all_gains += gained
        rate: float = 1.0 / min(self.outcomes, self.constants.search_memory)
        self.blind = flushed(self.blind + rate * ((not 0.0 < size < INFINITY) - self.blind))
        self.ties = flushed(self.ties + rate * (is_sideways(outcome) - self.ties))
        self.recent_gains = flushed(self.recent_gains + rate * (gained - self.recent_gains))
        if outcome.accepted != UNKNOWN:
            self.count_verdict(outcome.gain, outcome.accepted)
        # (1) The usual size is a geometric mean. Until there is a gain, a loss stands in for it.
        count: float = self.counts.data[outcome.level]
        if 0.0 < size < INFINITY and (gained or not count):
            count = min(count + 1.0, self.constants.size_memory)
            error: float = log(size) - self.log_sizes.data[outcome.level]
            add_at(self.log_sizes, outcome.level, error / count)
            if count > 1.0:
                self.shrinkage -= error / count + self.shrinkage / self.constants.trend_memory
            self.counts.data[outcome.level] = count if gained else 0.0

    def count_verdict(self, gain: float, accepted: cython.bint) -> cython.void:
        self.gains_made += gain > 0.0
        self.losses_made += gain < 0.0
        if accepted and gain:
            keep: float = 1.0 - 1.0 / self.constants.search_memory
            self.gains = flushed(keep * self.gains) + (gain > 0.0)
            self.losses = flushed(keep * self.losses) + (gain < 0.0)
            self.gains_taken += gain > 0.0
            self.losses_taken += gain < 0.0

    def verdict_on(self, step: float) -> cython.int:
        """1 or 0 if it was inferred for this earlier step, and otherwise `UNKNOWN`."""
        if not 0.0 < self.step - step < RING:
            return UNKNOWN
        verdict: float = self.verdicts.data[cython.cast(cython.size_t, step) % RING]
        return UNKNOWN if verdict == UNKNOWN else verdict > 0.0

    def size_of(self, outcome: Any) -> float:
        """(1) A gain or a loss as a multiple of the usual gain. It is finite."""
        size: float = fabs(outcome.gain)
        ratio: float = self.constants.level_size
        if size < INFINITY:
            ratio = size * exp(-max(self.log_sizes.data[outcome.level], -700.0))
        if outcome.levels > 1:
            ratio *= pow(self.constants.level_size, outcome.levels - 1 - outcome.level)
        return min(ratio, 1e200)

    def wandering(self) -> float:
        """(5) From 0 for a descent, to 1 for a search that takes as many losses as gains."""
        if not self.losses:
            return 0.0
        few: float = self.constants.few_losses
        return min((1.0 + few) * self.losses / (self.losses + few * self.gains), 1.0)

    def lasting(self) -> float:
        """(4, 6) The recent rate of gains as a part of the whole run's, and at most 1."""
        recent: float = self.recent_gains * self.outcomes
        return recent / self.all_gains if recent < self.all_gains else 1.0

    def churning(self) -> float:
        """(6) From 0 to 1: how far gains and losses come often, and neither shrink nor dry up.

        Progress cannot go on so. Such gains are noise in the objective, or win back unseen losses.
        """
        constants = cython.address(self.constants)
        often: float = min(self.recent_gains, 1.0 - self.blind - self.recent_gains)
        if not (often > 0.0 and self.shrinkage < constants.shrinking):
            return 0.0
        return (
            min(often / constants.frequent, 1.0)
            * min(1.0 - self.shrinkage / constants.shrinking, 1.0)
            * self.lasting()
        )

    def advice(self) -> Any:
        """(7) The struct `Advice`: how far a step's gain can be trusted in this search."""
        wandering, blind = self.wandering(), min(self.blind / self.constants.blind, 1.0)
        return {
            "caution": max(wandering, self.churning()),
            "hold": wandering,
            "helps": 0.0,
            "keep": max(self.constants.untold * self.unclear, wandering * blind * blind),
        }

    def looks_reversed(self) -> cython.bint:
        """Whether a long run has taken its losses far more readily than its gains."""
        if self.losses_taken < 10.0 or self.gains_made + self.losses_made < 300.0:
            return False
        gains: float = (self.gains_taken + 1.0) / (self.gains_made + 1.0)
        return self.losses_taken / self.losses_made > 2.0 * gains

    def is_in_the_dark(self) -> cython.bint:
        """Whether a long run has mostly left it unclear what it accepts."""
        return self.unclear > 0.5 and self.checks >= 20.0 and self.outcomes >= 400.0


def digest_of(outcomes: Any, count: cython.Py_ssize_t) -> cython.double:
    """A number that tells one step's outcomes from another's."""
    digest: float = 0.0
    for place in range(count):
        parent: float = min(outcomes[place].before[outcomes.levels - 1], 1e290)
        gain: float = min(max(outcomes[place].gain, -1e290), 1e290)
        digest += (parent + 1.618033988749895 * gain) / (place + 1.4142135623730951)
    return digest
