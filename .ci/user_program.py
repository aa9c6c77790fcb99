"""A user's program. It is run with NumPy alone, and type-checked against the installed wheel.

Each `type: ignore` marks a mistake that the types must catch, or strict mypy calls it unused.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, assert_type

import numpy as np
from numpy.typing import NDArray

import opselect
from opselect import UCB1, AdaptivePursuit, Auto, Choice, ExtremeValue, Selector
from opselect.testing import check_policy


@dataclass(frozen=True)
class Proportional(opselect.Policy):
    def start(self) -> opselect.State:
        return ProportionalState(self)


class ProportionalState(opselect.State):
    columns = ("value",)
    value: NDArray[np.float64]

    def learn(self, row: int, reward: float) -> None:
        assert_type(self.size, int)
        assert_type(self.random.uniform(), float)
        self.value[row] += 0.1 * (reward - self.value[row])

    def weights(self) -> NDArray[np.float64]:
        return self.value + 0.05


for policy in (Auto(), opselect.UCB1(), AdaptivePursuit(credit=ExtremeValue()), Proportional()):
    selector = Selector({"poor": 1.0, "good": 0.0}, policy, seed=1)
    for _ in range(500):
        choice = selector.select()
        selector.report(choice, 1.0, choice.operator, cost=2, accepted=choice.operator < 1)
    assert selector.probabilities()["good"] > 0.5
    check_policy(policy, ["saving"])
print(selector.summary())

found = opselect.minimize(abs, 9, [lambda x, rng: x - 1, lambda x, rng: x + 1], steps=99, seed=1)
assert found.solution == 0
assert_type(found.steps, int)
assert_type(opselect.Acceptance().accept(1, 0, 0.5), bool)
assert_type(choice, Choice)
assert_type((choice.name, choice.index, choice.id), tuple[str, int, int])
assert_type(selector.select_many(2, allowed=["good"]), list[Choice])
assert_type(selector.pending, int)
assert_type(selector.policy, opselect.Policy)
assert_type(selector.probabilities(), dict[str, float])
assert_type(AdaptivePursuit().alpha, float)

if TYPE_CHECKING:
    selector.update(choice, "much")  # type: ignore[arg-type]
    selector.report(choice, "much", (1, 2))  # type: ignore[arg-type]
    selector.choose()  # type: ignore[attr-defined]
    Selector(2, UCB1)  # type: ignore[arg-type]
    UCB1(scaling="linear")  # type: ignore[arg-type]
