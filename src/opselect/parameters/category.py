# cython: infer_types=True
"""Learns a `Categorical`: its values are to it what operators are to `Auto`."""

from typing import Any

import cython
import numpy as np
from cython.cimports.opselect.core.parameter import Parameter
from cython.cimports.opselect.core.state import Answer, State

from opselect.policies.auto.policy import Auto


@cython.final
@cython.cclass
class LearnedCategory(Parameter):
    state: State

    @cython.cfunc
    def clear(self) -> cython.void:
        state: State = Auto().start()
        state.open(self.random, self.labels, np.arange(len(self.labels)))
        # It is not told what is pending, so it would go on offering a value that is never answered.
        state.opening = False
        state._restart()
        self.state = state

    @cython.cfunc
    def meet(self, features: list[Any]) -> cython.void:
        self.state._meet(features)

    @cython.cfunc
    def recall(self, experience: Any) -> cython.void:
        if not set(experience.get("names", ())).isdisjoint(self.labels):
            self.state._recall(experience)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def draw(self, context: cython.p_double) -> float:
        self.state.context = context
        return (self.state.choose(cython.NULL) + 0.5) / self.state.size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn(self, position: float, answer: cython.pointer[Answer]) -> cython.void:
        row = cython.cast(cython.Py_ssize_t, self.number(position))
        self.state.take_outcome(row, answer, 1.0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def conclude(self) -> cython.void:
        self.state._conclude()

    @cython.cfunc
    def outlook(self, context: cython.p_double) -> Any:
        return self.state.probabilities(context).tolist()

    def snapshot(self) -> Any:
        return self.state.snapshot()

    def restore(self, saved: Any) -> None:
        self.state._restore(saved)
