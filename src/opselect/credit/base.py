"""What every credit scheme is: a value of parameters, which starts a table that does the work."""

from abc import ABC, abstractmethod
from typing import ClassVar

import cython

from opselect.core.table import Column, Table
from opselect.support.fields import Checked

LONGEST_WINDOW = 1_000_000


class CreditState(Table):
    """What a credit scheme remembers. Its `learn` keeps the column `value` up to date.

    Attributes:
        normalised: The rule gets each value divided by the largest.
        ordinal: Only the order of rewards matters, so they come unscaled. Values are shares of a
            window, which UCB1 and DMAB take as they are, with the window's counts.
        needs_fitness: An update without `fitness` is refused.
        generational: The rule gets the values when a generation ends, and the table is cleared.
    """

    columns: ClassVar[tuple[str, ...]] = ("value",)
    value: Column

    def __init__(self, normalised: bool = False) -> None:
        Table.__init__(self)
        self.normalised = normalised
        self.ordinal = self.needs_fitness = self.generational = False

    def learn(self, row: int, reward: float, fitness: float) -> None:
        """Take in one outcome of the operator in `row`. A compiled scheme writes `_learn`."""

    def _learn(self, row: cython.Py_ssize_t, reward: float, fitness: float) -> cython.void:
        with cython.gil:
            try:
                self.learn(row, reward, fitness)
            except BaseException as error:
                self.failure = error

    def span(self) -> int:
        """How many of its operator's values in a row one large reward can set."""
        return 1

    def counts(self) -> cython.p_double:
        """Each operator's entries in the window or the generation, if there is one."""
        return cython.cast(cython.p_double, cython.NULL)

    def tied(self) -> cython.bint:
        """Whether all outcomes in the window rank the same."""
        return False

    def divisor(self) -> float:
        """What the values are divided by."""
        top: float = 0.0
        if self.normalised:
            for row in range(self.size):
                top = max(top, self.value.data[row])
        return top if top > 0.0 else 1.0


class Credit(Checked, ABC):
    """A way to turn rewards into values. Subclasses are frozen dataclasses of parameters."""

    @abstractmethod
    def start(self) -> CreditState:
        """A new table, for one selector."""


def as_credit(label: str, credit: object) -> Credit | None:
    """The check for the `credit` parameter of a policy."""
    if not (credit is None or isinstance(credit, Credit)):
        raise TypeError(
            f"{label} must be a credit scheme, such as ExtremeValue(), or None, not {credit!r}"
        )
    return credit
