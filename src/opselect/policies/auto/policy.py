# cython: infer_types=True
"""`Auto`: it passes outcomes to the estimators, and their estimates to the rule of choice."""

from dataclasses import dataclass
from typing import Any, ClassVar

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp, log, pow, sqrt
from cython.cimports.opselect.core.drawing import Drawings
from cython.cimports.opselect.core.state import State
from cython.cimports.opselect.core.table import Column, Table
from cython.cimports.opselect.policies.auto.constants import Numbers
from cython.cimports.opselect.policies.auto.context import Call
from cython.cimports.opselect.policies.auto.costs import Costs
from cython.cimports.opselect.policies.auto.gains import Gains
from cython.cimports.opselect.policies.auto.guidance import Guidance, Request
from cython.cimports.opselect.policies.auto.phases import Phases
from cython.cimports.opselect.policies.auto.shares import Estimate, weigh

from opselect.core.policy import Policy
from opselect.policies.auto.constants import Constants, Pooling


@dataclass(frozen=True)
class Auto(Policy):
    """The default. It starts by not learning, and departs from that as far as the evidence goes."""

    state_version: ClassVar[int] = 5

    def start(self) -> State:
        return AutoState(self, Constants())


@cython.final
@cython.cclass
class AutoState(State):
    """The odds are worked out only when there is `news`, so most failures take constant time.

    Attributes:
        rated: The struct `Estimate` for each operator, with its `edge` and the resulting `weight`.
        best: The leader's gain for each unit of cost, and `pace` its successes.
        usual_cost: The unit of the estimates' costs.
        floor: The least part of its starting share that an operator keeps.
        advised_spread: What `report` last said, as are `advised_stall` and `ties`: see `Advice`.
        spread: What it had said when the odds were worked out, as is `stall`.
        enough: The news at which they are worked out again.
        time: How much has passed since the odds were worked out.
    """

    columns = ("rated", "edge", "weight", "ties")
    scalars = (
        "best",
        "pace",
        "usual_cost",
        "news",
        "time",
        "floor",
        "spread",
        "stall",
        "advised_spread",
        "advised_stall",
    )
    parts = ("costs", "gains", "phases", "guidance")
    rated = cython.declare(Column, visibility="public")
    edge = cython.declare(Column, visibility="public")
    weight = cython.declare(Column, visibility="public")
    ties = cython.declare(Column, visibility="public")
    advised_spread = cython.declare(cython.double, visibility="public")
    advised_stall = cython.declare(cython.double, visibility="public")
    best = cython.declare(cython.double, visibility="public")
    pace = cython.declare(cython.double, visibility="public")
    usual_cost = cython.declare(cython.double, visibility="public")
    news = cython.declare(cython.double, visibility="public")
    time = cython.declare(cython.double, visibility="public")
    floor = cython.declare(cython.double, visibility="public")
    spread = cython.declare(cython.double, visibility="public")
    stall = cython.declare(cython.double, visibility="public")
    costs = cython.declare(Costs, visibility="readonly")
    gains = cython.declare(Gains, visibility="readonly")
    phases = cython.declare(Phases, visibility="readonly")
    guidance = cython.declare(Guidance, visibility="readonly")
    constants: Numbers
    enough: float

    def __init__(self, policy: Policy, constants: Constants) -> None:
        State.__init__(self, policy)
        self.normalised = self.bounded = False
        self.averages_cost = self.concludes = self.pools = True
        self.constants = numbers = vars(constants) | vars(Pooling())
        self.costs, self.gains = Costs(numbers), Gains(numbers)
        self.phases = Phases()
        self.guidance = Guidance(self.gains, self.costs, self.phases, numbers)

    @cython.cfunc
    def _configure(self) -> cython.void:
        if self.gains is None:
            raise TypeError("this AutoState was never set up: get one from Auto().start()")
        self.drawings = Drawings(self.size)
        self.enough = self.constants.news * sqrt(self.size)

    def widths(self) -> dict[str, int]:
        return {"rated": cython.sizeof(Estimate) // cython.sizeof(cython.double)}

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def estimate(self, row: cython.Py_ssize_t) -> cython.pointer[Estimate]:
        return cython.cast(cython.pointer[Estimate], self.rated.data) + row

    @cython.cfunc
    def _clear(self) -> cython.void:
        State._clear(self)
        self.rescore()

    @cython.cfunc
    def _inherit(self, old: Table, kept: Any) -> cython.void:
        State._inherit(self, old, kept)
        self.skip_opening()
        self.rescore()

    @cython.cfunc
    def _restore(self, saved: Any) -> cython.void:
        State._restore(self, saved)
        self.skip_opening()
        self.drawings.forget(False)
        if not self.usual_cost:  # A migration leaves the estimates to be worked out.
            self.rescore()

    @cython.cfunc
    def _meet(self, features: list[Any]) -> cython.void:
        self.guidance.meet(features)
        self.drawings.forget(True)

    @cython.cfunc
    def _recall(self, experience: Any) -> cython.void:
        self.guidance.recall(experience, [self.name_list[index] for index in self.indices.tolist()])
        self.skip_opening()
        self.rescore()

    @cython.cfunc
    def skip_opening(self) -> cython.void:
        """With a prior, the run does not begin with a try of each operator."""
        if self.guidance.prior is not None or self.guidance.odds is not None:
            self.opening = False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, reward: float) -> cython.void:
        cost: float = self.estimate(row).cost
        edge: float = self.edge.data[row]
        spent: float = 0.0 if self.unmeasured else self.cost
        call = cython.declare(Call, [row, self.context, reward, 0.0])
        if self.guidance.active:
            self.news += self.guidance.judge(cython.address(call), spent, edge)
        self.news += max(self.advice.stall - self.advised_stall, 0.0)
        self.advised_spread, self.advised_stall = self.advice.spread, self.advice.stall
        self.ties.data[row] = self.advice.ties
        self.time += min(self.pace * cost, 1.0)
        self.news += self.costs.add(row, spent)
        size: float = 0.0
        if reward:
            size = self.gains.add_success(row, reward, edge, self.best * cost)
            self.news += 1.0
        else:
            self.news += self.gains.add_failure(row, edge)
        if self.phases.add(row, size) and self.guidance.prior is not None:
            self.news += self.size  # The next phase has other expectations.
        if self.guidance.active:
            self.guidance.add(call, edge)
            self.drawings.forget(True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _conclude(self) -> cython.void:
        if self.news >= self.enough:
            self.gains.pass_time(self.time)
            self.rescore()
            self.news = self.time = 0.0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rescore(self) -> cython.void:
        costs, edges = self.out, self.edge.data
        self.spread, self.stall = self.advised_spread, self.advised_stall
        self.usual_cost = self.costs.estimate(costs, self.guidance.expected_costs())
        for row in range(self.size):
            edges[row] = pow(costs[row], self.constants.cost_exponent) if costs[row] != 1.0 else 1.0
        unit: float = self.gains.unit
        self.gains.find_usual(edges, self.time)
        self.phases.rescale(self.gains.unit / unit if unit else 1.0)
        changed: float = self.gains.odds / (1.0 + self.gains.odds)
        top: float = -INFINITY
        successes: float = 0.0
        for row in range(self.size):
            # The two accounts are averaged, each by its probability.
            old = self.gains.belief(self.gains.settled, row, edges[row])
            new = self.gains.belief(self.gains.recent, row, edges[row])
            own = self.estimate(row)
            own.cost, own.successes = costs[row], self.gains.settled.successes.data[row]
            own.value = (1.0 - changed) * (log(old.rate / own.cost) + old.log_size)
            own.value += changed * (log(new.rate / own.cost) + new.log_size)
            own.variance = (1.0 - changed) * (old.rate_variance + old.size_variance)
            own.variance += changed * (new.rate_variance + new.size_variance)
            own.ties = self.ties.data[row]
            own.largest = self.gains.largest.data[row] / own.cost
            calls: float = self.costs.calls.data[row]
            measured: float = own.cost * own.cost if calls == 1.0 else own.cost  # See `Costs`.
            own.warming = 1.0 / (calls * calls) if measured > self.constants.outlier else 0.0
            # Choices that are pending or discarded count as tries, so it cannot stay a promise.
            own.variance /= 1.0 + self.waiting[row] / (self.tries[row] + 1.0)
            successes += own.successes
            own.last_value = old.rate * self.gains.latest.data[row] / own.cost
            if own.value > top:
                top, self.pace = own.value, old.rate / own.cost
        self.best = exp(top)
        informed = (
            self.guidance.inform(self.estimate(0), edges) if self.guidance.active else cython.NULL
        )
        if informed:
            self.add_jackpots(informed)
        self.add_jackpots(self.estimate(0))
        # The first few successes may be accidents; and once there are none left, nothing is known.
        patience: float = self.constants.patience
        self.floor = max(
            self.constants.floor, patience / (patience + self.gains.seen), 1.0 - successes
        )
        self.weigh_into(self.weight.data, cython.NULL, cython.NULL)
        self.drawings.forget(False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_jackpots(self, estimates: cython.pointer[Estimate]) -> cython.void:
        """Raise the values of the operators that have had any."""
        for row in range(self.size):
            if count := self.gains.jackpots.count.data[row]:
                own = estimates + row
                extra: float = (
                    self.gains.jackpots.gain_per_call(row, self.best * own.cost) / own.cost
                )
                # Where every operator's sizes have heavy tails, a large one is mere luck.
                extra *= 1.0 - self.gains.noise / self.constants.tails
                total: float = exp(own.value) + extra
                part: float = extra / total
                own.value = log(total)
                own.variance *= (1.0 - part) * (1.0 - part)
                own.variance += part * part / (count + self.constants.prior_successes)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weigh_into(
        self, out: cython.p_double, allowed: cython.p_uchar, context: cython.p_double
    ) -> cython.void:
        rated, constants = self.estimate(0), cython.address(self.constants)
        floor, spread, stall = self.floor, self.spread, self.stall
        if self.guidance.active:
            edges, waiting, tries = self.edge.data, self.waiting, self.tries
            request = Request(allowed, context, edges, waiting, tries, floor, spread, stall)
            self.guidance.weigh(rated, request, out, self.work)
        else:
            weigh(rated, self.size, allowed, floor, spread, stall, constants, out, self.work)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        if not (self.allowed or self.context):
            return self.weight.data
        self.weigh_into(self.out, self.allowed, self.context)
        return self.out

    def relevance(self) -> list[float]:
        heeded = [table.heeded for table in self.guidance.effects.tables] if self.size else []
        return [moving + fixed for moving, fixed in zip(heeded[::2], heeded[1::2], strict=True)]

    def values_in(self, feature: int, code: float) -> Any:
        if not (0 <= feature < len(self.relevance()) and 0 <= code < 2.0**53):
            raise ValueError(f"there is no feature {feature}, or no code {code}")
        effects, values = self.guidance.effects, np.zeros(self.size)
        for row in range(self.size):
            own = effects.recorded(feature, code, row, self.edge.data[row])
            cost: float = log(self.estimate(row).cost) + own.cost
            values[row] = own.rate + own.size - cost - sqrt(own.variance)
        return values

    @cython.cfunc
    def _estimates(self) -> Any:
        if not self.gains.seen:
            return None
        log_values, variances = self.rated.values.T[:2]
        with np.errstate(all="ignore"):  # The summary leaves out what overflows.
            values = (
                np.exp(log_values) / self.usual_cost * self.gains.unit / (self.scale.unit or 1.0)
            )
            values[self.costs.calls.values == 0] = np.nan
            return values, values * np.sqrt(variances)
