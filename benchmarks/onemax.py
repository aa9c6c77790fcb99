"""Generations to the optimum of OneMax and LeadingOnes, beside their exact expectations.

python benchmarks/onemax.py [--runs N]
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy.stats import sem

from opselect import AdaptivePursuit, Auto, Selector, Uniform
from opselect.problems.bits import LeadingOnes, OneMax, theory

MUTATIONS = [0, 1, 3, 5]


def row(label, exact, problem=None, policy=None, runs=0):
    measured = ""
    if problem:
        results = [
            problem.solve(Selector(problem.operators, policy, seed=seed), seed)
            for seed in range(runs)
        ]
        generations = [result.work / problem.offspring for result in results]
        measured = f"{np.mean(generations):,.0f} ± {sem(generations):,.0f}"
        if short := sum(not result.reached for result in results):
            measured = f"over {measured} ({short} runs fell short)"
    print(f"| {label} | {f'{exact:,.1f}' if exact else ''} | {measured} |", flush=True)


def onemax(runs):
    once = OneMax(selection="plus", choice="generation")
    each = replace(once, choice="offspring")
    one = theory.onemax_gains(once.size, MUTATIONS)
    best = theory.best_of(one, once.offspring)
    mixed = theory.best_of(one.mean(axis=0), once.offspring)

    def exact(gains):
        return theory.optimal_schedule(gains[None])[1]

    print(f"| {once.name} | exact | measured |\n|---|--:|--:|")
    row("optimal schedule", theory.optimal_schedule(best)[1])
    row("only 1/N", exact(best[0]), replace(once, mutations="1/n"), Uniform(), runs)
    row("only 1 bit", exact(best[1]), replace(once, mutations="1"), Uniform(), runs)
    row("Uniform, once a generation", exact(best.mean(axis=0)), once, Uniform(), runs)
    row("Uniform, for each offspring", exact(mixed), each, Uniform(), runs)
    for policy in (AdaptivePursuit(), Auto()):
        row(f"{type(policy).__name__}, once a generation", None, once, policy, runs)
        row(f"{type(policy).__name__}, for each offspring", None, each, policy, runs)


def leadingones(runs):
    problem = LeadingOnes(size=200, offspring=1)
    chances = theory.leadingones_chances(problem.size, MUTATIONS)

    def exact(chance):
        return 0.5 * (1 / chance).sum()

    print(f"\n| {problem.name} | exact | measured |\n|---|--:|--:|")
    row("optimal schedule", exact(chances.max(axis=0)))
    row("only 1/N", exact(chances[0]), replace(problem, mutations="1/n"), Uniform(), runs)
    row("only 1 bit", exact(chances[1]), replace(problem, mutations="1"), Uniform(), runs)
    row("Uniform", exact(chances.mean(axis=0)), problem, Uniform(), runs)
    for policy in (AdaptivePursuit(), Auto()):
        row(type(policy).__name__, None, problem, policy, runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=30)
    count = parser.parse_args().runs
    onemax(count)
    leadingones(count)
