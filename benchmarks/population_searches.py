"""Three population searches in plain NumPy, quick enough to be run thousands of times.

Each takes a selector, a seed, a pymoo problem and a reward. A reward here is a function of the
children, the first parent of each, and the population, so that rewards which look at the parent
can be compared with those which do not. With None for a reward, the search calls `report_many`.
"""

import moocore
import numpy as np

from opselect.rewards.population import Solutions

SIZE = 40
GENERATIONS = 80


def evaluate(problem, points):
    objectives, constraints = problem.evaluate(points, return_values_of=["F", "G"])
    return Solutions(objectives, np.maximum(constraints, 0).sum(axis=1))


def join(first, second):
    return Solutions(
        np.vstack([first.objectives, second.objectives]),
        np.concatenate([first.violations, second.violations]),
    )


def best_first(solutions):
    """Order by violation, then by objective or, as NSGA-II does, by front and crowding."""
    objectives = solutions.objectives
    if objectives.shape[1] == 1:
        return np.lexsort([objectives[:, 0], solutions.violations])
    fronts = moocore.pareto_rank(np.where(solutions.violations[:, None] > 0, 1e300, objectives))
    crowding = np.zeros(len(solutions))
    for column in objectives.T:
        order = np.lexsort([column, fronts])
        gaps = np.full(len(order), np.inf)
        inside = fronts[order[2:]] == fronts[order[:-2]]
        gaps[1:-1][inside] = (column[order[2:]] - column[order[:-2]])[inside]
        crowding[order] += gaps / (np.ptp(column[fronts == fronts.min()]) or 1)
    return np.lexsort([-crowding, fronts, solutions.violations])


def some_variables(old, new, rate, rng):
    taken = rng.random(old.shape) < rate
    taken[np.arange(len(old)), rng.integers(old.shape[1], size=len(old))] = True
    return np.where(taken, new, old)


def gaussian(width):
    return lambda x, a, b, c, best, rng: some_variables(x, rng.normal(x, width), 0, rng)


def difference(base, rate):
    def operator(x, a, b, c, best, rng):
        start = {"rand": a, "best": best, "current-to-best": (x + best) / 2}[base]
        return some_variables(x, start + 0.6 * (b - c), rate, rng)

    return operator


# An operator makes a child of x from three others and the best, all scaled to the unit cube.
GENETIC = {
    "uniform crossover": lambda x, a, b, c, best, rng: some_variables(x, a, 0.5, rng),
    "midpoint": lambda x, a, b, c, best, rng: (x + a) / 2,
    "blend": lambda x, a, b, c, best, rng: x + rng.uniform(-0.5, 1.5, x.shape) * (a - x),
    "difference": difference("rand", 0.9),
    **{f"gaussian {width}": gaussian(width) for width in (0.3, 0.03, 0.0001)},
}
CROSSOVERS = ("uniform crossover", "midpoint", "blend")  # of x and a
DIFFERENTIAL = {
    f"{base} {rate}": difference(base, rate)
    for base in ("rand", "best", "current-to-best")
    for rate in (0.2, 0.9)
}


def evolve(selector, seed, problem, reward, *, one_to_one):
    """Return the last population of a (μ + λ) search or, one to one, of differential evolution."""
    rng = np.random.default_rng(seed)
    lower, upper = problem.bounds()
    points = rng.random((SIZE, problem.n_var))
    population = evaluate(problem, lower + points * (upper - lower))
    for _ in range(GENERATIONS):
        order = best_first(population)[:SIZE]
        points, population = points[order], population[order]
        if one_to_one:
            parents = np.vstack([np.arange(SIZE), rng.integers(SIZE, size=(3, SIZE))])
        else:
            parents = rng.integers(SIZE, size=(2, 4, SIZE)).min(axis=0)  # binary tournaments
        choices = selector.select_many(SIZE)
        indices = np.array([choice.index for choice in choices])
        born = np.empty_like(points)
        for index, operator in {choice.index: choice.operator for choice in choices}.items():
            chosen = indices == index
            born[chosen] = operator(*points[parents[:, chosen]], points[0], rng)
        born = born.clip(0, 1)
        children = evaluate(problem, lower + born * (upper - lower))
        # As in pymoo, a child that repeats a member of the population is thrown away.
        new = ~(born[:, None] == points).all(axis=2).any(axis=1)
        if reward is not None:
            rewards = reward(children, population[parents[0]], population)
            selector.update_many(choices, new * rewards)
        else:
            # The population is sorted, so the better of two parents is the earlier.
            crossed = [choice.name in CROSSOVERS for choice in choices]
            better = np.where(crossed, parents[:2].min(axis=0), parents[0])
            # Several objectives have no better parent, and the whole population takes its place.
            before = population[better] if problem.n_obj == 1 else population
            after = Solutions(children.objectives, np.where(new, children.violations, np.nan))
            selector.report_many(choices, before, after)
        points, population = np.vstack([points, born]), join(population, children)
        if one_to_one:
            ranks = np.argsort(best_first(population))
            kept = np.arange(SIZE) + SIZE * (new & (ranks[SIZE:] < ranks[:SIZE]))
        else:
            kept = np.concatenate([np.ones(SIZE, dtype=bool), new])
        points, population = points[kept], population[kept]
    return population[best_first(population)[:SIZE]]
