"""A learned step size beside the one-fifth rule, and learned bits to flip beside the exact optimum.

The step should take at most 1.7 times the rule's evaluations. Values at random are slow, and so get
fewer runs.
"""

import numpy as np
from scipy.special import comb

from benchmarks.searches.sphere import OneFifth, best_fixed_step, evaluations_to_target
from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from opselect import Real, Selector, Uniform, tunable
from opselect.problems.bits import LeadingOnes

STEP = [tunable("mutation", step=Real(1e-9, 10, log=True))]
FIRST_SEED = 5000  # Fit constants on other seeds.
MOST_RATIO = 1.7


def sphere_row(n, seeds):
    at_random, rule, learned = (
        mean_and_error(evaluations_to_target(start(seed), n, seed) for seed in chosen)
        for start, chosen in [
            (lambda seed: Selector(STEP, Uniform(), seed=seed), seeds[:10]),
            (lambda seed: OneFifth(n), seeds),
            (lambda seed: Selector(STEP, seed=seed), seeds),
        ]
    )
    fixed = best_fixed_step(n, round(learned[0]), seeds[:5])
    return [n, *at_random, *rule, *learned, fixed, learned[0] / rule[0]]


def leading_ones(seeds, size=200):
    """Method → its evaluations over n², and their standard error."""
    problem = LeadingOnes(size=size, offspring=1, mutations="1..64")

    def measured(policy, chosen):
        results = (problem.solve(Selector(problem.operators, policy, seed=s), s) for s in chosen)
        return mean_and_error(result.work / size**2 for result in results)

    def exact(chance):
        return 0.5 * (1 / chance).sum() / size**2, None

    flips, ones = np.ogrid[1:65, :size]
    chances = comb(size - ones - 1, flips - 1) / comb(size, flips)
    return {
        "at random": measured(Uniform(), seeds[:10]),
        "best fixed: 1 bit, exact": exact(chances[0]),
        "learned": measured(None, seeds),
        "best at each step, exact": exact(chances.max(axis=0)),
    }


def measure(options):
    dimensions, runs = ([5], 2) if options.quick else ([5, 12, 20, 40], 100)
    seeds = range(FIRST_SEED, FIRST_SEED + 4 * runs)
    columns = {"dimensions": "d"}
    for method in ("at random", "one-fifth rule", "learned"):
        columns |= {method: ",.0f", f"{method}: ±": ".0f"}
    columns |= {"best fixed step shrinks by": ".0f", "learned over the rule": ".2f"}
    spheres = [sphere_row(n, seeds[:runs]) for n in dimensions]
    bits = leading_ones(seeds)

    missed = [
        f"{n} dimensions: at most {MOST_RATIO} times the one-fifth rule's evaluations"
        for n, *_, ratio in spheres
        if ratio > MOST_RATIO
    ]
    tables = [
        Table("Evaluations to come 10⁷ times nearer to a sphere's optimum", columns, spheres),
        Table(
            "LeadingOnes with n = 200",
            {"bits to flip": "", "evaluations over n²": ".3f", "standard error": ".3f"},
            [[method, *figures] for method, figures in bits.items()],
        ),
    ]
    return Result(tables, f"from {FIRST_SEED}: {runs} for spheres, {len(seeds)} for bits", missed)
