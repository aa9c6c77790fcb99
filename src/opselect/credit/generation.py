"""The credit of PM-AdapSS: Gong, Fialho and Cai, "Adaptive Strategy Selection in Differential
Evolution", 2010.

An operator's value is the mean of its rewards in one generation, zeros included.
"""

from dataclasses import dataclass

import cython
from cython.cimports.opselect.core.table import Column, add_at
from cython.cimports.opselect.credit.base import CreditState

from opselect.credit.base import Credit
from opselect.support.fields import as_switch, checked


@dataclass(frozen=True)
class GenerationMean(Credit):
    """The rule learns once a generation (one `update_many`), from each operator's mean reward.

    An operator that was not used learns nothing, except under `ProbabilityMatching` or
    `AdaptivePursuit` with `initial`, where it gets 0, as published.

    Args:
        normalised: Divide by the largest value among the operators.
    """

    normalised: bool = checked(False, as_switch)

    def start(self) -> CreditState:
        return GenerationState(self.normalised)


@cython.final
@cython.cclass
class GenerationState(CreditState):
    columns = ("count",)
    count = cython.declare(Column, visibility="public")

    def __init__(self, normalised: bool) -> None:
        CreditState.__init__(self, normalised)
        self.generational = True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, reward: float, fitness: float) -> cython.void:
        add_at(self.count, row, 1.0)
        add_at(self.value, row, (reward - self.value.data[row]) / self.count.data[row])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def counts(self) -> cython.p_double:
        return self.count.data
