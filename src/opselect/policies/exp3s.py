"""EXP3.S: Auer, Cesa-Bianchi, Freund and Schapire, "The Nonstochastic Multiarmed Bandit Problem",
2002.

    p_i = (1 − γ) w_i / Σ w + γ / K
    x_i = r / p_i for the played operator, with the p_i of its draw, and 0 for the others
    w_i ← w_i exp(γ x_i / K) + e α Σ w / K        for every i

The weights are kept at a sum of 1. Without bounds, r is normalised and divided by the root of its
recent mean, so that sparse rewards move the weights about as much as dense ones.
"""

from dataclasses import dataclass

import cython
from cython.cimports.libc.math import exp
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.base.exponential import ExponentialState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.policies.base.bandit import as_bounds
from opselect.support.fields import Checked, checked, number


@dataclass(frozen=True)
class EXP3S(Checked, Policy):
    """Exponential weights, of which a little is shared out each step so that change is followed.

    For a known horizon T the paper has α = 1/T and γ = min(1, sqrt(K ln(K T) / T)).

    Args:
        gamma: γ, the share of uniform draws, which also sets the speed of learning.
        alpha: α, which sets how much weight is shared out.
        bounds: The least and the largest reward. By default rewards are normalised.
    """

    gamma: float = number(0.2, above=0, most=1)
    alpha: float = number(0.0002, least=0, most=1)
    bounds: tuple[float, float] | None = checked(None, as_bounds)

    def start(self) -> State:
        return EXP3SState(self)


@cython.final
@cython.cclass
class EXP3SState(ExponentialState):
    columns = ("weight",)
    weight = cython.declare(Column, visibility="public")
    gamma: float
    alpha: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        ExponentialState._configure(self)
        self.gamma, self.alpha = self.policy.gamma, self.policy.alpha

    @cython.cfunc
    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.weight.data[row] = 1.0 / self.size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        ExponentialState.learn_value(self, row, value)
        weight = self.weight.data
        total: float = self.total(weight)
        shared: float = exp(1.0) * self.alpha * total / self.size
        exponent: float = self.gamma * (value / self.spread() / self.chance) / self.size
        gained: float = weight[row] * (exp(min(exponent, 50.0)) - 1.0)
        weight[row] += gained
        shrink: float = 1.0 / (total + gained + shared * self.size)
        for other in range(self.size):
            weight[other] = max((weight[other] + shared) * shrink, 1e-250)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        slope: float = (1.0 - self.gamma) / self.total(self.weight.data)
        for row in range(self.size):
            self.out[row] = slope * self.weight.data[row] + self.gamma / self.size
        return self.out
