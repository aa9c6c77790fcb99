"""Policies for the tests of the selector: all that opselect exports, and a user's own."""

from dataclasses import dataclass

import opselect


@dataclass(frozen=True)
class EpsilonGreedy(opselect.Policy):
    epsilon: float = 0.2
    alpha: float = 0.1

    def start(self):
        return GreedyState(self)


class GreedyState(opselect.State):
    columns = ("value",)

    def learn(self, row, reward):
        step = max(self.policy.alpha, 1 / self.tries[row])
        self.value[row] += step * (reward - self.value[row])

    def scores(self):
        if self.random.uniform() < self.policy.epsilon:
            return [0.0] * self.size
        return self.value


def exported():
    """Name → each exported rule and recipe with its defaults; all suit four operators."""
    makers = {name: getattr(opselect, name) for name in opselect.policies.__all__}
    makers["Fixed"] = lambda: opselect.Fixed([0.1, 0.2, 0.3, 0.4])
    return {name: make() for name, make in makers.items()}


def play(selector, steps):
    """Run on rewards that depend on the choice's id alone, and return the indices chosen."""
    picks = []
    for _ in range(steps):
        choice = selector.select()
        answer(selector, choice)
        picks.append(choice.index)
    return picks


def answer(selector, choice):
    luck = choice.id * 37 % 101 / 101
    reward = 1 + luck if luck < 0.2 * (choice.index % 4 + 1) else 0.0
    selector.update(choice, reward, cost=1 + choice.index % 2, fitness=-reward)
