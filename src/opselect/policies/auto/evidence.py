# cython: infer_types=True
"""Each operator's reward per cost, how well that is known, and whether it has just changed.

Rewards are taken to vary as counts do, with a variance in proportion to their mean: Wedderburn's
quasi-likelihood. That proportion, the *dispersion*, is the unit in which they are kept. A gain of n
units then says as much as n successes of one size, whether rewards are rare and large or steady.

A step adds to the sums of the present *block*, and the estimates change when the block ends. The
numbers in brackets are those of the equations in docs/default.md.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp, pow
from cython.cimports.opselect.core.table import add_at, flushed
from cython.cimports.opselect.policies.auto.evidence import likelihood, log_ratio, value_of

from opselect.core.table import Column, Table

# Values stay within this factor of 1, and a call is worth at most `MOST_UNITS`. Both only keep the
# arithmetic finite: equal rewards would otherwise have no dispersion at all.
EXTREME = cython.declare(cython.double, 1e100)
MOST_UNITS = cython.declare(cython.double, 1e3)


class Evidence(Table):
    """Sums since the last change, mostly. Those named `new_` are of the present block.

    Attributes:
        gain: Each operator's rewards, from so many `calls`.
        expected: The value that earlier runs found for it, as a multiple of the usual one.
        value: Its estimated reward per cost. `usual` is the mean of these.
        seen: How many successes there have been.
        unit: The dispersion, in the rewards' own unit. It is 0 until the first success.
        best: The largest reward that is expected of a call.
        pace: Successes per cost, of all operators together. It sets how fast `time` passes.
        squares: Of the errors in the expected rewards, and `level` the sum of those rewards.
        odds: That there was a change, and `surprise` the log of the block's evidence for one.
        changes: How many were found, in all the time on the `clock`.
    """

    columns = ("gain", "calls", "new_gain", "new_calls", "expected", "value")
    scalars = (
        *("unit", "usual", "best", "pace", "successes", "squares", "level"),
        *("odds", "changes", "clock", "seen"),
        *("time", "new_successes", "new_squares", "new_level", "surprise"),
    )
    gain: Column
    calls: Column
    new_gain: Column
    new_calls: Column
    expected: Column
    value: Column
    seen: float
    unit: float
    usual: float
    best: float
    pace: float
    successes: float
    squares: float
    level: float
    odds: float
    changes: float
    clock: float
    time: float
    new_successes: float
    new_squares: float
    new_level: float
    surprise: float

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants = constants

    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.expected.data[row] = 1.0

    def _clear(self) -> cython.void:
        Table._clear(self)
        self.usual = 0.5

    def add(self, row: cython.Py_ssize_t, reward: float, cost: float) -> float:
        """Take in an outcome. Returns its news: 1 for a success, or else the time that it took."""
        time: float = min(self.pace * cost, 1.0)
        gain: float = 0.0
        if reward:
            if self.seen < 2.0:  # The first reward is the unit. If it is an outlier, this shows.
                self.unit = min(self.unit or reward, self.constants.outlier * reward)
            self.seen += 1.0
            gain = min(reward / self.unit, self.constants.outlier * max(self.best, 1.0))
            add_at(self.new_gain, row, gain)
            self.new_successes += 1.0
        add_at(self.new_calls, row, 1.0)
        self.time += time
        if self.unit:
            expected: float = self.value.data[row] * cost
            self.new_squares += (gain - expected) * (gain - expected)
            self.new_level += 0.5 * (gain + expected)
            # After a change, nothing would be known of this operator but that it is a usual one.
            self.surprise += log_ratio(gain, self.usual * cost, expected)
        return 1.0 if reward else time

    def end_block(self, wariness: float) -> cython.void:
        """Add the block's evidence to the rest. The alarm takes `wariness` of the hazard."""
        constants = cython.address(self.constants)
        self.clock += self.time
        # (10) How often changes come, as a multiple of the first guess.
        frequency: float = (self.changes + constants.prior_changes) / (
            constants.hazard * self.clock + constants.prior_changes
        )
        # (11) Shiryaev's recursion for the odds of a change.
        self.odds += self.time * constants.hazard * frequency * wariness
        self.odds *= likelihood(self.surprise, constants)
        keep: float = 1.0
        if self.odds > 1.0:
            keep, self.odds, self.changes = constants.survives, 0.0, self.changes + 1.0
        rescale: float = self.renew_unit()
        for row in range(self.size):
            gain: float = keep * self.gain.data[row] + self.new_gain.data[row]
            self.gain.data[row] = flushed(min(rescale * gain, EXTREME))
            self.calls.data[row] = flushed(keep * self.calls.data[row]) + self.new_calls.data[row]
            self.new_gain.data[row] = self.new_calls.data[row] = 0.0
        self.usual *= rescale
        self.successes = flushed(keep * self.successes) + self.new_successes
        self.time = self.new_successes = self.new_squares = self.new_level = self.surprise = 0.0

    def renew_unit(self) -> float:
        """(9) Measure the dispersion again. Returns the old unit as a multiple of the new one."""
        keep: float = exp(-self.time / self.constants.noise_memory)
        squares: float = keep * self.squares + self.new_squares
        level: float = keep * self.level + self.new_level
        if not level > 0.0:
            return 1.0
        old: float = self.unit
        self.unit = min(max(old * max(squares / level, self.best / MOST_UNITS), 5e-324), 1e300)
        rescale: float = min(old / self.unit, EXTREME)
        self.squares, self.level = flushed(squares * rescale * rescale), level * rescale
        return rescale

    def estimate(self, costs: cython.p_double) -> cython.void:
        """(8) Work out the values. Their mean is the usual value from now on."""
        head_start: float = self.clock / self.constants.head_start
        weight: float = 1.0 / (1.0 + head_start * head_start)
        gained: float = 0.0
        spent: float = 0.0
        for row in range(self.size):
            gained, spent = gained + self.gain.data[row], spent + self.calls.data[row] * costs[row]
        # The best value is at least that of all together, whatever was usual before.
        usual: float = max(self.usual, gained / spent / self.size if spent else 0.0)
        usual = min(max(usual, 1.0 / EXTREME), EXTREME)
        values: float = 0.0
        multiples: float = 0.0
        self.best = 0.0
        for row in range(self.size):
            multiple: float = self.expected.data[row]
            multiple = 1.0 if multiple == 1.0 else pow(multiple, weight)
            cost: float = self.calls.data[row] * costs[row]
            value = value_of(
                self.gain.data[row], cost, usual * multiple, self.constants.prior_successes
            )
            self.value.data[row], self.best = value, max(self.best, value * costs[row])
            values, multiples = values + value, multiples + multiple
        self.usual = values / multiples
        self.pace = (self.successes + 0.5) / spent if spent else 0.5
