"""Rules of acceptance: whether a candidate replaces the current solution.

A rule holds only its settings. `start(value, generator)` takes the first solution's objective and
returns the function `accepts(current, candidate, progress, perturbed)` for one run. There,
`progress` is the share of the budget that is spent, and `perturbed` says whether a perturbation
made the candidate. Every rule accepts a candidate that is no worse.
"""

import math
from collections import deque
from dataclasses import dataclass

import opselect


@dataclass(frozen=True)
class Adaptive:
    """The library's own rule, which has no setting. An ablation gives it some `changes`."""

    heat: float = 1.0
    changes: tuple = ()

    def start(self, value, generator):
        acceptance = opselect.Acceptance(seed=generator.getrandbits(63), heat=self.heat)
        for name, constant in self.changes:
            setattr(acceptance, name, constant)
        accept = acceptance.accept
        return lambda current, candidate, progress, perturbed: accept(current, candidate, progress)


@dataclass(frozen=True)
class Descent:
    """Never accepts a worse candidate."""

    def start(self, value, generator):
        return lambda current, candidate, progress, perturbed: candidate <= current


@dataclass(frozen=True)
class Annealing:
    """Accepts a loss with chance exp(-loss / temperature), and cools geometrically."""

    first_temperature: float
    last_temperature: float

    def start(self, value, generator):
        first, ratio = self.first_temperature, self.last_temperature / self.first_temperature
        random, exp = generator.random, math.exp

        def accepts(current, candidate, progress, perturbed):
            loss = candidate - current
            return loss <= 0 or random() < exp(-loss / (first * ratio**progress))

        return accepts


@dataclass(frozen=True)
class LateAcceptance:
    """Accepts what is no worse than the current solution was `length` steps ago."""

    length: int

    def start(self, value, generator):
        history = deque([value] * self.length, self.length)

        def accepts(current, candidate, progress, perturbed):
            accepted = candidate <= current or candidate <= history[0]
            history.append(candidate if accepted else current)
            return accepted

        return accepts


@dataclass(frozen=True)
class Threshold:
    """Accepts any loss up to a threshold, which falls linearly to 0."""

    first_threshold: float

    def start(self, value, generator):
        first = self.first_threshold

        def accepts(current, candidate, progress, perturbed):
            return candidate - current <= first * (1 - progress)

        return accepts


@dataclass(frozen=True)
class Iterated:
    """Descends until `patience`, a share of the budget, has passed without a gain.

    It then accepts the next perturbation, however bad, and descends from there.
    """

    patience: float

    def start(self, value, generator):
        patience = deadline = self.patience

        def accepts(current, candidate, progress, perturbed):
            nonlocal deadline
            if candidate < current or (perturbed and progress > deadline):
                deadline = progress + patience
                return True
            return candidate == current

        return accepts
