"""The base of the rules that take `credit=`: they learn an operator's value where the paper has
its reward. With no credit scheme the value is the reward.
"""

from typing import Any, ClassVar

import cython
from cython.cimports.opselect.core.table import add_at

from opselect.core.state import State
from opselect.core.table import Column


class CreditedState(State):
    """A rule writes `learn_value` in place of `_learn`, and sets its switches first.

    Attributes:
        count: How many values each operator has had; in `learn_value`, this one included.
        scale_parameters: The policy's parameters that fix the units of reward, if they are given.
        scale_free: None of those was given.
        idle_get_zero: An operator that a generation did not use learns the value 0.
    """

    columns: ClassVar[tuple[str, ...]] = ("count",)
    parts: ClassVar[tuple[str, ...]] = ("credit",)
    scale_parameters: ClassVar[tuple[str, ...]] = ()
    count: Column

    def _configure(self) -> cython.void:
        self.scale_free = all(getattr(self.policy, name) is None for name in self.scale_parameters)
        self.normalised = self.scale_free
        self.idle_get_zero = False
        scheme = getattr(self.policy, "credit", None)
        self.credit: Any = None if scheme is None else scheme.start()
        if self.credit is not None:
            # A maximum or a rank has no matching average of costs, so it is of rewards per cost.
            self.averages_cost = False
            self.needs_fitness = self.credit.needs_fitness
            self.interpreted |= hasattr(self.credit, "__dict__")
            # A scheme in Python may still set `generational` in its `configure`, which runs later.
            self.concludes = self.credit.generational or self.interpreted
            if self.credit.ordinal:
                self.normalised = self.bounded = False

    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        """Take in one value of the operator in `row`."""

    def after_values(self) -> cython.void:
        """One value, or all those of a generation, have been learned."""

    def _learn(self, row: cython.Py_ssize_t, reward: float) -> cython.void:
        if self.credit is not None:
            self.cost = 1.0
            self.credit._learn(row, reward, self.fitness)
            if self.credit.failure is not None:
                with cython.gil:
                    self.failure, self.credit.failure = self.credit.failure, None
                return
            if self.credit.generational:
                return
            reward = self.credit_of(row, self.credit.divisor())
        add_at(self.count, row, 1.0)
        self.learn_value(row, reward)
        self.after_values()

    def _conclude(self) -> cython.void:
        if not self.credit.generational:
            return
        used: cython.p_double = self.credit.counts()
        divisor: float = self.credit.divisor()
        learned: cython.bint = False
        for row in range(self.size):
            if not used or used[row]:
                learned = True
        if learned:
            for row in range(self.size):
                if not used or used[row] or self.idle_get_zero:
                    add_at(self.count, row, 1.0)
                    self.learn_value(row, self.credit_of(row, divisor))
            self.start_again(self.credit)
            self.after_values()

    def total(self, values: cython.p_double) -> float:
        """The sum of `values`, which has an entry for each operator."""
        total: float = 0.0
        for row in range(self.size):
            total += values[row]
        return total

    def credit_of(self, row: cython.Py_ssize_t, divisor: float) -> float:
        """The credit scheme's value of an operator."""
        value: float = self.credit.value.data[row] / divisor
        if self.needs_fitness and value:  # A fitness cannot be divided by cost, so its credit is.
            value *= self.scale.mean_cost / self.scale.costs.data[row]
        return value
