"""An artificial search whose rewards follow tables: a row for each period, a column an operator.

    reward = size × noise with probability `rate`, else 0        (the noise has mean 1)

Time is the cost spent so far, so with unit costs it counts steps.
"""

import hashlib
import heapq
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from opselect.lab.simulation.world import NOISES, World
from opselect.selector import Selector
from opselect.support.checks import whole
from opselect.support.text import closest

RewardModel = Callable[[float, np.random.Generator], float]

MAX_STEPS = 10**10
MAX_CELLS = 10**7


class Accident(NamedTuple):
    """The first call of `operator` from `time` on is reported with this `reward` or `cost`.

    It misleads the policy, and changes neither the score nor the budget.
    """

    time: float
    operator: int
    reward: float | None = None
    cost: float | None = None


class TableScenario:
    """A scenario of your own design. It is also a search, for `compare` and `tune`.

    Args:
        sizes: The mean size of a success. Like `rates` and `costs`, it is a table of periods ×
            operators, one row that holds for all periods, or one number.
        rates: The probability of a success.
        costs: What one application takes from the budget.
        lengths: How long each period lasts, in cost: one number, or one for each.
        noise: How sizes vary: `"none"`, `"uniform"` (up to `spread` either way, in units of
            reward), `"exponential"`, `"lognormal"` (the logarithm has standard deviation
            `spread`), or a function `(size, rng) -> reward` of a NumPy generator.
        spread: See `noise`.
        level: For each period, a factor that is divided out of the score but not out of the
            reward that the policy sees. With it, late small gains count as much as early ones.
        shuffle: Deal the columns to the operators at random in each period of each run.
        batch: Make this many choices at a time, and report them as one generation.
        in_flight: Keep this many choices pending, as so many parallel workers would.
        delays: For each operator, how long it keeps a worker busy. It sets the order in which
            rewards arrive and is no part of the budget.
        accidents: Single outcomes that are reported wrongly.
        tick: Costs are read off a clock that moves in steps of this size, so many are 0.
        name: A label for reports.

    Examples:
        >>> from opselect import Fixed
        >>> swap = TableScenario([[2, 1], [1, 2]], lengths=[30, 10])
        >>> swap(Selector(swap.operators, Fixed([1, 0])), seed=0), swap.best_total
        (70.0, 80.0)
    """

    goal = "max"

    def __init__(
        self,
        sizes: ArrayLike = 1.0,
        *,
        rates: ArrayLike = 1.0,
        costs: ArrayLike = 1.0,
        lengths: ArrayLike = 1,
        noise: str | RewardModel = "none",
        spread: float = 1.0,
        level: ArrayLike = 1.0,
        shuffle: bool = False,
        batch: int = 1,
        in_flight: int = 1,
        delays: ArrayLike = 1.0,
        name: str = "table",
        accidents: Sequence[Accident] = (),
        tick: float = 0.0,
    ) -> None:
        tables = [np.shape(table) for table in (sizes, rates, costs, delays)]
        columns = [(*np.shape(column), 1) for column in (lengths, level)]
        try:
            periods, count = np.broadcast_shapes((1, 1), *tables, *columns)
        except ValueError:
            raise ValueError(
                "sizes, rates and costs must be tables of periods × operators, lengths and level "
                "have an entry a period, and delays one an operator; these do not agree"
            ) from None
        if not 0 < periods * count <= MAX_CELLS:
            raise ValueError(
                f"periods × operators must be from 1 to {MAX_CELLS:,}, not {periods:,} × {count:,}"
            )
        self.sizes = _checked("sizes", sizes, (periods, count), zero=True)
        self.rates = _checked("rates", rates, (periods, count), zero=True)
        self.costs = _checked("costs", costs, (periods, count))
        self.lengths = _checked("lengths", lengths, (periods,))
        self.level = _checked("level", level, (periods,))
        self.delays = _checked("delays", delays, (count,))
        self.spread = float(_checked("spread", spread, (), zero=True))
        self.batch, self.in_flight = whole("batch", batch), whole("in_flight", in_flight)
        self.noise, self.shuffle, self.name = noise, shuffle, name
        self.tick = float(_checked("tick", tick, (), zero=True))
        self.accidents = sorted((Accident(*each) for each in accidents), key=lambda each: each.time)
        for accident in self.accidents:
            _checked("an accident's numbers", [each or 0 for each in accident], (4,), zero=True)
            if accident.operator not in range(count):
                raise ValueError(f"{accident}: operator must be an index from 0 to {count - 1}")
        if self.rates.max() > 1:
            raise ValueError(f"rates are probabilities, at most 1, not {self.rates.max():g}")
        if not callable(noise) and noise not in NOISES:
            raise ValueError(
                f"unknown noise {noise!r}: did you mean {closest(str(noise), NOISES)!r}?"
            )
        if noise == "uniform" and self.spread > self.sizes.min():
            raise ValueError(f"rewards would be negative: keep spread ≤ {self.sizes.min():g}")
        if batch > 1 and in_flight > 1:
            raise ValueError("give batch or in_flight, not both")
        if self.budget / self.costs.min() > MAX_STEPS:
            raise ValueError(f"a run could take over {MAX_STEPS:,} steps: shorten its periods")

    @property
    def operators(self) -> int:
        """How many operators there are, which is all that a `Selector` needs."""
        return int(self.sizes.shape[1])

    @property
    def budget(self) -> float:
        """The length of a run, in cost."""
        return float(self.lengths.sum())

    @property
    def best_total(self) -> float:
        """The expected score of an oracle that always applies the best operator for its cost."""
        return float((self.sizes * self.rates / self.costs).max(1) / self.level @ self.lengths)

    @property
    def uniform_total(self) -> float:
        """The expected score of uniform choice."""
        per_cost = (self.sizes * self.rates).sum(1) / self.costs.sum(1)
        return float(per_cost / self.level @ self.lengths)

    @property
    def equal_budget_total(self) -> float:
        """The expected score of spending the same on each operator."""
        return float((self.sizes * self.rates / self.costs).mean(1) / self.level @ self.lengths)

    def __call__(self, selector: Selector, seed: int) -> float:
        """Play one run through a selector and return its total reward: more is better."""
        world = World(self)
        self.play(selector, world, seed)
        return world.total

    def play(self, selector: Selector, world: World, seed: int) -> None:
        """Play one run through a selector, and leave its figures in `world`."""
        # A selector may hold only some of the operators, as when a study leaves one out.
        known = {str(index): index for index in range(self.operators)}
        if set(selector.names) <= known.keys():
            indices = [known[name] for name in selector.names]
        elif len(selector.names) == self.operators:
            indices = list(range(self.operators))
        else:
            raise ValueError(
                f"this scenario has {self.operators} operators and the selector "
                f"{len(selector.names)}: build the selector from scenario.operators"
            )
        world.begin(seed)
        if self.batch > 1:
            self._play_batches(selector, world, indices)
        elif self.in_flight > 1:
            self._play_in_flight(selector, world, indices)
        else:
            while world.running:
                choice = selector.select()
                reward = world.apply(indices[choice.index])
                selector.update(choice, reward, world.cost, fitness=-reward)

    def _play_batches(self, selector: Selector, world: World, indices: list[int]) -> None:
        budget, cheapest = self.budget, self.costs.min()
        while world.running:
            room = max(1, math.ceil((budget - world.clock) / cheapest))
            applied, rewards, costs = [], [], []
            for choice in selector.select_many(min(self.batch, room)):
                if world.running:
                    applied.append(choice)
                    rewards.append(world.apply(indices[choice.index]))
                    costs.append(world.cost)
                else:
                    selector.discard(choice)
            selector.update_many(applied, rewards, costs, fitness=[-gain for gain in rewards])

    def _play_in_flight(self, selector: Selector, world: World, indices: list[int]) -> None:
        delays, now = self.delays.tolist(), 0.0
        flying: list[tuple[float, int, Any, float, float]] = []
        while world.running or flying:
            if world.running and len(flying) < self.in_flight:
                choice = selector.select()
                index = indices[choice.index]
                reward = world.apply(index)
                due = now + delays[index]
                heapq.heappush(flying, (due, world.steps, choice, reward, world.cost))
            else:
                now, _, choice, reward, cost = heapq.heappop(flying)
                selector.update(choice, reward, cost, fitness=-reward)

    def __repr__(self) -> str:
        # The digest tells two scenarios of one name apart.
        tables = self.sizes, self.rates, self.costs, self.lengths, self.level, self.delays
        noise = getattr(self.noise, "__name__", self.noise)
        settings = repr((noise, self.spread, self.shuffle, self.batch, self.in_flight))
        settings += repr((self.accidents, self.tick)) * bool(self.accidents or self.tick)
        digest = hashlib.sha256(b"".join(map(np.ndarray.tobytes, tables)) + settings.encode())
        return f"<{self.name}: {self.operators} operators, {digest.hexdigest()[:12]}>"


def _checked(
    name: str, given: ArrayLike, shape: tuple[int, ...], zero: bool = False
) -> NDArray[np.float64]:
    values = np.array(np.broadcast_to(given, shape), dtype=float, order="C")
    if not (np.isfinite(values) & (values >= 0 if zero else values > 0)).all():
        raise ValueError(f"{name} must be finite and {'at least' if zero else 'above'} 0")
    values.flags.writeable = False
    return values
