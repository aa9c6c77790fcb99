"""ε-greedy: Sutton and Barto, "Reinforcement Learning: An Introduction", 1998.

With probability ε any of the K operators, and otherwise argmax m. The falling schedule is that of
Hendel 2022: at step s = 1, 2, … the probability is min(1, ε sqrt(K / s)).

    m_a ← m_a + (r − m_a) / n_a        or, after the first reward,        m_a ← m_a + β (r − m_a)
"""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

import cython
from cython.cimports.libc.math import sqrt
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.support.fields import Checked, as_number, checked, number, option


@dataclass(frozen=True)
class EpsilonGreedy(Checked, Policy):
    """Mostly the operator with the best mean reward, and now and then any.

    Args:
        epsilon: ε. The textbook's is 0.1, and SCIP's for the falling schedule 0.4685844.
        schedule: "constant" or "falling".
        beta: The weight of a new reward, to follow drift. By default m is the plain mean.
        initial: The mean of an untried operator; the textbook's is 0. By default the untried
            come first, and rewards are normalised.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    epsilon: float = 0.2
    schedule: Literal["constant", "falling"] = option("constant", "falling")
    beta: float | None = number(None, above=0, most=1)
    initial: float | None = number(None, least=0)
    credit: Credit | None = checked(None, as_credit)

    follows_change: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        most = 1 if self.schedule == "constant" else None
        self._check("epsilon", partial(as_number, least=0, most=most))

    def start(self) -> State:
        return EpsilonGreedyState(self)


@cython.final
@cython.cclass
class EpsilonGreedyState(BanditState):
    scale_parameters = ("initial",)
    columns = ("price", "value")
    price = cython.declare(Column, visibility="public")
    value = cython.declare(Column, visibility="public")
    epsilon: float
    beta: float
    falling: cython.bint

    @cython.cfunc
    def _configure(self) -> cython.void:
        self.bounded, self.averages_cost = False, True
        BanditState._configure(self)
        self.opening = self.scale_free
        self.epsilon, self.beta = self.policy.epsilon, self.policy.beta or 0.0
        self.falling = self.policy.schedule == "falling"

    @cython.cfunc
    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.value.data[row] = self.policy.initial or 0.0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        count: float = self.count.data[row]
        step: float = self.beta if self.beta and count > 1.0 else 1.0 / count
        self.move_mean(row, value, step)
        price = self.price.data
        price[row] = price[row] + step * (self.cost - price[row]) if step < 1.0 else self.cost
        self.value.data[row] = self.mean.data[row] / price[row]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        epsilon: float = self.epsilon
        if self.falling:
            epsilon = min(1.0, epsilon * sqrt(self.size / (self.total_tries(self.tries) + 1.0)))
        for row in range(self.size):
            self.work[row] = epsilon / self.size
        self.give_to_best(self.value.data, 1.0 - epsilon)
        for row in range(self.size):
            self.out[row] = self.work[row]
        return self.out
