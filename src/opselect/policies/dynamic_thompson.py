"""Dynamic Thompson sampling: Gupta, Granmo and Agrawala, "Thompson Sampling for Dynamic
Multi-armed Bandits", 2011.

The operator with the largest draw from Beta(a_i, b_i) is played. For it,

    a ← a + r        b ← b + 1 − r

and if a + b was at least C beforehand, both are then multiplied by C / (C + 1).
"""

from dataclasses import dataclass
from typing import ClassVar

import cython
from cython.cimports.libc.math import log, sqrt
from cython.cimports.opselect.core.stream import Stream
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.policies.base.bandit import as_bounds
from opselect.support.fields import Checked, checked, number


@dataclass(frozen=True)
class DynamicThompson(Checked, Policy):
    """Plays each operator as often as it is likely to be the best. Only played operators forget.

    Args:
        memory: C, about how many of its own rewards an operator remembers.
        prior: The start of a and b. The default is 1 with `bounds`, and 0.2 without.
        bounds: The least and the largest reward. By default rewards are normalised.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    memory: float = number(100.0, least=1)
    prior: float | None = number(None, least=1e-12, most=1e12)
    bounds: tuple[float, float] | None = checked(None, as_bounds)
    credit: Credit | None = checked(None, as_credit)

    # It sees the played operator decline, but not an idle one improve.
    follows_change: ClassVar[bool] = False

    def start(self) -> State:
        return ThompsonState(self)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def gamma_variate(random: Stream, shape: float) -> float:
    """For a shape of at least 1, by the method of Marsaglia and Tsang (2000)."""
    centre: float = shape - 1.0 / 3.0
    spread: float = 1.0 / sqrt(9.0 * centre)
    while True:
        normal: float = random.normal()
        root: float = 1.0 + spread * normal
        if root <= 0.0:
            continue
        cube: float = root * root * root
        square: float = normal * normal
        uniform: float = random.uniform()
        if uniform < 1.0 - 0.0331 * square * square:
            return centre * cube
        if not log(uniform) >= 0.5 * square + centre * (1.0 - cube + log(cube)):
            return centre * cube


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def beta_log_odds(random: Stream, a: float, b: float) -> float:
    """ln(x / (1 − x)) for x from Beta(a, b): the order of x, which itself would underflow."""
    above: float = gamma_variate(random, a if a >= 1.0 else a + 1.0)
    below: float = gamma_variate(random, b if b >= 1.0 else b + 1.0)
    odds: float = log(above / below)
    if a < 1.0:
        odds += log(1.0 - random.uniform()) / a
    if b < 1.0:
        odds -= log(1.0 - random.uniform()) / b
    return odds


@cython.final
@cython.cclass
class ThompsonState(BanditState):
    columns = ("a", "b")
    a = cython.declare(Column, visibility="public")
    b = cython.declare(Column, visibility="public")
    memory: float
    prior: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        BanditState._configure(self)
        self.opening = self.scale_free
        self.memory = self.policy.memory
        self.prior = self.policy.prior or (0.2 if self.scale_free else 1.0)

    @cython.cfunc
    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.a.data[row] = self.b.data[row] = self.prior

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        a, b = self.a.data, self.b.data
        value = min(value, 1.0)
        # Rounding may leave a + b just below the C at which it has settled.
        full: cython.bint = a[row] + b[row] >= self.memory * (1.0 - 1e-12)
        kept: float = self.memory / (self.memory + 1.0) if full else 1.0
        a[row] = max((a[row] + value) * kept, 1e-12)
        b[row] = max((b[row] + 1.0 - value) * kept, 1e-12)
        self.move_mean(row, value, 1.0 / min(self.count.data[row], self.memory))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        if self.lacks_signal(self.largest(self.mean.data)):
            return self.all_tied()
        for row in range(self.size):
            # A choice that awaits its reward counts as one at the operator's mean so far.
            a: float = self.a.data[row] + self.waiting[row] * self.mean.data[row]
            b: float = self.b.data[row] + self.waiting[row] * (1.0 - self.mean.data[row])
            evidence: float = self.weight_of_try(row)
            if evidence < 1.0:
                a += (1.0 - evidence) * (self.prior - a)
                b += (1.0 - evidence) * (self.prior - b)
            self.out[row] = beta_log_odds(self.random, a, b)
        return self.out
