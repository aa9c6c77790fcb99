"""Fits `Auto`'s constants, starting from the present ones: python benchmarks/fit_auto.py

It uses CMA-ES, and prints the result. Each generation is judged on a new sample of worlds, runs and
seeds, all from the side of each split that is not reported on. The worlds in which `Auto` has come
closest to harm are sampled most, so the fit minds the worst cases as well as the mean.
"""

import argparse
from dataclasses import replace
from multiprocessing import Pool

import cases
import cmaes
import numpy as np
import small_searches
import worlds
from auto_scenarios import founding_scores, published_best
from worlds import sampled

from opselect import Selector, lab
from opselect.policies.auto.constants import Constants

# These are promises, or trade quality for speed, or hardly matter.
CHOSEN_BY_HAND = (
    *("floor", "calls_weight", "patience", "unseen", "prior_ticks"),
    *("tails", "jackpot", "least_noise", "memory", "news"),
)
FITTED = [name for name in vars(Constants()) if name not in CHOSEN_BY_HAND]
CELLS = {lab.Scenario(kind, epoch): best for (epoch, kind), best in published_best().items()}
USUAL_WORLDS = [
    world for world in map(lab.RandomWorld, range(2000)) if worlds.calls(world) < 30_000
]
# Nearly all harm is done where there are few operators, so there are many more such worlds.
WORLDS = USUAL_WORLDS + [
    world
    for world in map(lab.RandomWorld, range(2000, 14_000))
    if world.operators <= 4 and worlds.long_enough(world)
]
SHORT_RUNS = [worlds.short_run(seed) for seed in range(500)]
SHAPES = [shape for name, shape in lab.shapes(seed=0).items() if name != "uneven-epochs"]
SEARCHES = cases.searches("tuning") | small_searches.STEP_SIZES
# Name → runs, and the change of its score that weighs as much as 1% of a world's oracle.
SEARCH_WEIGHTS = {
    "step sizes, 2,000 steps": (3, 1.0),
    "LeadingOnes 200": (4, 800),
    "OneMax 1,000": (1, 1000),
    "OneMax 3,000": (2, 700),
}


def constants_at(point):
    """The search is over the logs of the constants, relative to the present ones."""
    factors = zip(FITTED, np.exp(point).tolist(), strict=True)
    return replace(Constants(), **{name: getattr(Constants, name) * by for name, by in factors})


def first_look(index):
    """A world's bar, and where the present constants stand against it."""
    world = WORLDS[index]
    bar = worlds.bar(world, {k: sampled(p, world, 3e4, 0) for k, p in worlds.BASELINES.items()})
    return bar, sampled(worlds.Variant(Constants()), world, 2e4, 0) / bar if bar else np.inf


def judge(point, risky, bars, typical, rivals, seed):
    """The loss of one setting, and its ratios to the bar in the `risky` worlds."""
    policy = worlds.Variant(constants_at(point))
    ratios = np.array([sampled(policy, WORLDS[index], 1e4, seed) for index in risky]) / bars
    weights = [1.0 if worlds.long_enough(WORLDS[index]) else 0.2 for index in risky]
    loss = 10 * np.mean(weights * np.maximum(1 - ratios, 0) ** 2)
    for group in ([WORLDS[index] for index in typical], SHORT_RUNS[seed % 10 :: 10]):
        loss -= np.mean([sampled(policy, w, 200, seed) / w.best_total for w in group])
    for trap in worlds.traps():
        bar = max(trap.uniform_total, trap.equal_budget_total)
        loss += 2 * max(1 - sampled(policy, trap, 2.5e4, seed) / bar, 0)
    for cell, best in CELLS.items():
        loss += 2.5 * max(0.985 - sampled(policy, cell, 2e4, seed) / best, 0)
    for shape, (_, uniform, tuned) in zip(SHAPES, rivals, strict=True):
        kept = (sampled(policy, shape, 2.4e4, seed) - uniform) / (tuned - uniform)
        loss += 0.7 * max(0.9 - kept, 0)
    for name, (runs, worth) in SEARCH_WEIGHTS.items():
        case = SEARCHES[name]
        for run in range(seed, seed + runs):
            result = case.search(Selector(case.operators, policy, seed=run), run, case.instance)
            loss += 0.01 * result / worth / runs
    return loss, ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=30)
    generations = parser.parse_args().generations
    rng, means = np.random.default_rng(0), []
    search = cmaes.CMA(np.zeros(len(FITTED)), sigma=0.25, population_size=14, seed=0)
    with Pool() as pool:
        rivals = pool.map(founding_scores, SHAPES, 1)
        bars, standing = np.array(pool.map(first_look, range(len(WORLDS)), 20)).T
        quick = [index for index, world in enumerate(USUAL_WORLDS) if worlds.calls(world) < 8000]
        for generation in range(generations):
            odds = np.clip(1.2 - standing, 0.003, 0.4) * (bars > 0)
            risky = rng.choice(len(WORLDS), 40, replace=False, p=odds / odds.sum())
            shared = risky, bars[risky], rng.choice(quick, 80), rivals, int(rng.integers(10**6))
            points = [search.ask() for _ in range(search.population_size)]
            losses, ratios = zip(
                *pool.starmap(judge, [(p, *shared) for p in points], 1), strict=True
            )
            search.tell(list(zip(points, losses, strict=True)))
            standing[risky] = (standing[risky] + np.mean(ratios, axis=0)) / 2
            means.append(search.mean.copy())
            print(f"generation {generation}: median loss {np.median(losses):.3f}", flush=True)
    # The losses are noisy, so the last few means are averaged.
    fitted = constants_at(np.mean(means[-10:], axis=0))
    for name in FITTED:
        print(f"{name} = {getattr(fitted, name):.2g}")


if __name__ == "__main__":
    main()
