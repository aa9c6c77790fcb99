"""Generations to the optimum of OneMax and LeadingOnes, beside their exact expectations."""

from dataclasses import replace

from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from opselect import Selector
from opselect.problems.bits import LeadingOnes, OneMax, theory

MUTATIONS = [0, 1, 3, 5]
ADAPTIVE = {"AdaptivePursuit": "ap", "Auto": "auto"}


def onemax(size):
    """The name, the optimum, and for each way to choose: its expectation, problem and policy."""
    once = OneMax(size=size, selection="plus", choice="generation")
    each = replace(once, choice="offspring")
    one = theory.onemax_gains(size, MUTATIONS)
    best = theory.best_of(one, once.offspring)
    mixed = theory.best_of(one.mean(axis=0), once.offspring)

    def exact(gains):
        return theory.optimal_schedule(gains[None])[1]

    ways = {
        "only 1/N": (exact(best[0]), replace(once, mutations="1/n"), "uniform"),
        "only 1 bit": (exact(best[1]), replace(once, mutations="1"), "uniform"),
        "Uniform, once a generation": (exact(best.mean(axis=0)), once, "uniform"),
        "Uniform, for each offspring": (exact(mixed), each, "uniform"),
    }
    for name, policy in ADAPTIVE.items():
        ways[f"{name}, once a generation"] = None, once, policy
        ways[f"{name}, for each offspring"] = None, each, policy
    return once.name, theory.optimal_schedule(best)[1], ways


def leading_ones(size):
    """As `onemax`."""
    problem = LeadingOnes(size=size, offspring=1)
    chances = theory.leadingones_chances(size, MUTATIONS)

    def exact(chance):
        return 0.5 * (1 / chance).sum()

    ways = {
        "only 1/N": (exact(chances[0]), replace(problem, mutations="1/n"), "uniform"),
        "only 1 bit": (exact(chances[1]), replace(problem, mutations="1"), "uniform"),
        "Uniform": (exact(chances.mean(axis=0)), problem, "uniform"),
        **{name: (None, problem, policy) for name, policy in ADAPTIVE.items()},
    }
    return problem.name, exact(chances.max(axis=0)), ways


def measure(options):
    runs, bits, leading_bits = (2, 500, 50) if options.quick else (30, 10_000, 200)
    columns = {"mutation": "", "exact": ",.1f", "measured": ",.0f", "standard error": ",.0f"}
    tables, missed = [], []
    for name, optimum, ways in (onemax(bits), leading_ones(leading_bits)):
        rows = [["optimal schedule", optimum, None, None]]
        for label, (exact, problem, policy) in ways.items():
            results = [
                problem.solve(Selector(problem.operators, policy, seed=seed), seed)
                for seed in range(runs)
            ]
            generations = (result.work / problem.offspring for result in results)
            rows.append([label, exact, *mean_and_error(generations)])
            if not all(result.reached for result in results):
                missed.append(f"{name}, {label}: every run reaches the optimum")
        tables.append(Table(f"Generations to the optimum of {name}", columns, rows))
    return Result(tables, f"0 to {runs - 1}", missed)
