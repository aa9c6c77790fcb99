"""`minimize` beside simanneal and alns, with the same moves and the same seconds.

simanneal has its automatic schedule, and alns its roulette wheel with the annealing that `autofit`
gives for 5% and 0.5, as in its manual. Neither is charged for finding that schedule, or for the
pilot that tells how many steps fit in the time. Both pick among the moves that `minimize` has.
"""

import contextlib
import io
import random
import signal
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from alns import ALNS
from alns.accept import SimulatedAnnealing
from alns.select import RouletteWheel
from alns.stop import MaxRuntime
from joblib import Parallel, delayed
from simanneal import Annealer

from benchmarks.searches import orders
from benchmarks.searches.compiling import seed_operators
from benchmarks.support.results import Result, Table
from opselect import Selector, minimize
from opselect.adapters.alns import AdaptiveAcceptance, AdaptiveSelection
from opselect.lab.statistics.differences import difference

FIRST_SEED = 3000


def add_options(parser):
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=1.0)


class Annealing(Annealer):
    copy_strategy, updates = "method", 0

    def __init__(self, start, objective, moves):
        interrupt = signal.getsignal(signal.SIGINT)
        super().__init__(start)
        signal.signal(signal.SIGINT, interrupt)  # simanneal takes Ctrl-C for itself.
        self.objective, self.moves = objective, moves

    def move(self):
        self.state = random.choice(self.moves)(self.state)

    def energy(self):
        return self.objective(self.state)

    def seconds_a_step(self, steps):
        self.steps, began = steps, time.perf_counter()
        self.anneal()
        return (time.perf_counter() - began) / steps


def by_simanneal(problem, start, seconds, seed):
    random.seed(seed)
    annealer = Annealing(start, problem.objective, orders.MOVES)
    with contextlib.redirect_stderr(io.StringIO()):
        annealer.set_schedule(annealer.auto(seconds / 60, steps=500) | {"updates": 0})
    annealer.steps = int(seconds / annealer.seconds_a_step(5000)) + 1
    annealer.state = start
    return annealer.anneal()[1]


@dataclass
class State:
    order: Any
    value: float | None = None
    removed: Any = None

    def objective(self):
        return self.value


def by_alns(problem, start, seconds, seed, ours=False):
    def repaired(repair, state):
        order = repair(state.order, state.removed)
        return State(order, problem.objective(order))

    def destroyed(removal, state):
        order, removed = removal(state.order)
        return State(order, removed=removed)

    alns, first = ALNS(np.random.default_rng(seed)), State(start, problem.objective(start))
    for name, removal in problem.removals.items():
        alns.add_destroy_operator(lambda state, rng, own=removal: destroyed(own, state), name)
    for name, repair in problem.repairs.items():
        alns.add_repair_operator(lambda state, rng, own=repair: repaired(own, state), name)

    def stock(steps, stop):
        wheel = RouletteWheel([25, 5, 1, 0], 0.8, len(problem.removals), len(problem.repairs))
        accept = SimulatedAnnealing.autofit(first.value, 0.05, 0.5, steps)
        return alns.iterate(first, wheel, accept, stop)

    stop = MaxRuntime(seconds)
    if ours:
        select = AdaptiveSelection(alns)
        select.clock = time.perf_counter
        return alns.iterate(first, select, AdaptiveAcceptance(stop), stop).best_state.value
    pilot = stock(1000, MaxRuntime(seconds / 10))
    return stock(10 * len(pilot.statistics.objectives), stop).best_state.value


def contenders(name, rival, seconds, seed):
    """Each one's objective. Against alns, all start from a greedy solution."""
    problem = orders.Orders(name, seed=21)
    seed_operators(seed)
    start = np.random.default_rng(seed).permutation(problem.size)
    if rival == "simanneal":
        moves = {move.__name__: lambda order, rng, own=move: own(order) for move in orders.MOVES}
    else:
        start = problem.repairs["greedy"](start[:0], start)
        moves = {
            f"{first}, {second}": lambda order, rng, out=removal, back=repair: back(*out(order))
            for first, removal in problem.removals.items()
            for second, repair in problem.repairs.items()
        }
    minimize(problem.objective, start, moves, steps=100)  # This compiles the moves.

    def ours(operators, **options):
        options |= {"seconds": seconds, "seed": seed, "progress": False}
        return minimize(problem.objective, start, operators, **options).objective

    found = {
        rival: (by_alns if rival == "alns" else by_simanneal)(problem, start, seconds, seed),
        "minimize": ours(moves),
        "without chains": ours(moves, chains=False),
        "uniform choice": ours(Selector(moves, "uniform"), chains=False),
    }
    if rival == "alns":
        found["alns with both adapters"] = by_alns(problem, start, seconds, seed, ours=True)
    return found


def step_times(steps):
    """In ns, for a move that only draws a number. simanneal also copies a list of one."""
    moves = [lambda state, rng=None: [state[0] + random.random() - 0.15] for _ in range(5)]
    annealer = Annealing([0.0], lambda state: abs(state[0]), moves)
    annealer.Tmax, annealer.Tmin = 0.1, 0.001
    times = {"minimize": [], "simanneal": [], "simanneal, with its default deepcopy": []}
    for _ in range(5):
        found = minimize(annealer.objective, [0.0], moves, steps=steps, progress=False)
        times["minimize"].append(found.seconds / steps)
        for label, strategy in zip(list(times)[1:], ("slice", "deepcopy"), strict=True):
            annealer.copy_strategy = strategy
            times[label].append(annealer.seconds_a_step(steps))
    return {label: 1e9 * min(own) for label, own in times.items()}


def measure(options):
    runs, seconds = (3, 0.02) if options.quick else (options.runs, options.seconds)
    names = list(orders.SIZES)[: 1 if options.quick else None]
    cases = [(name, rival) for rival in ("simanneal", "alns") for name in names]
    seeds, rows, missed = range(FIRST_SEED, FIRST_SEED + runs), [], []
    times = step_times(1000 if options.quick else 100_000)
    for name, rival in cases:
        found = Parallel(-1)(delayed(contenders)(name, rival, seconds, seed) for seed in seeds)
        scores = {label: np.array([run[label] for run in found]) for label in found[0]}
        for label, own in scores.items():
            verdict = difference(-own, -scores[rival], len(cases)).verdict if label != rival else ""
            change = own.mean() / scores[rival].mean() - 1
            rows.append([name, label, own.mean(), own.std(ddof=1), change, verdict])
            if label == "minimize" and verdict != "better":
                missed.append(f"minimize is ahead of {rival} on the {name}")
    missed += ["a step costs no more than simanneal's"] * (times["minimize"] > times["simanneal"])
    columns = {"problem": "", "search": "", "mean": ",.1f", "sd": ",.1f", "change": "+.2%"}
    tables = [
        Table(f"The best objective after {seconds:g} s", columns | {"verdict": ""}, rows),
        Table("A step", {"search": "", "ns": ",.0f"}, list(map(list, times.items()))),
    ]
    return Result(tables, f"{seeds[0]} to {seeds[-1]}", missed)
