"""`Auto` with a context beside MABWiser's LinUCB and LinTS: python benchmarks/context_peers.py

The peers get every help: labels one-hot, quantities standardised in advance, an intercept, and for
each kind of world the best of a grid of settings, found on other worlds of that kind.

MABWiser takes seconds for a run. So the many runs are made by a compiled copy of its formulas, and
MABWiser itself makes a few: for its time, and to show that LinUCB's choices are the copy's.
Exits 1 if `Auto` gains less than a peer, or takes a tenth of its time or more.
"""

import argparse
import sys
import time
from functools import partial
from itertools import product

import context_worlds as worlds
import numba
import numpy as np
from joblib import Parallel, delayed
from mabwiser.mab import MAB, LearningPolicy
from timing import print_table

from opselect import Selector

CASES = {
    "one label among four features": worlds.one_label,
    "one quantity": worlds.one_quantity,
    "one label alone": partial(worlds.one_label, others=0),
}
# A setting is `alpha` and `l2_lambda`.
GRIDS = {
    "LinUCB": list(product((0.2, 0.3, 0.5, 0.7, 1.0), (1, 3, 10, 30))),
    "LinTS": list(product((0.1, 0.15, 0.2, 0.3, 0.5), (1, 3, 10, 30))),
}
TUNING_WORLDS, STEPS = 60, 3000


def design_matrix(world):
    columns = [np.ones(len(world.contexts))]
    for name in world.contexts[0]:
        values = np.array([context[name] for context in world.contexts])
        if values.dtype == float:
            columns.append((values - values.mean()) / values.std())
        else:
            columns += [values == label for label in np.unique(values)]
    return np.array(columns, float).T.copy()


def mabwiser_choices(matrix, rewards, name, setting):
    arms = list(range(rewards.shape[1]))
    model = MAB(arms, getattr(LearningPolicy, name)(*setting), seed=1)
    chosen = list(arms)  # It must be fitted before it predicts, so each operator is tried once.
    model.fit(arms, rewards[arms, arms], matrix[: len(arms)])
    for step in range(len(arms), len(matrix)):
        context = matrix[step : step + 1]
        chosen.append(model.predict(context))
        model.partial_fit(chosen[-1:], [rewards[step, chosen[-1]]], context)
    return chosen


@numba.njit
def copied_choices(matrix, rewards, sampled, alpha, l2_lambda):
    """A ridge regression for each operator. LinTS is `sampled`: its bonus is a normal draw."""
    np.random.seed(1)
    operators, width = rewards.shape[1], matrix.shape[1]
    inverses = np.ones((operators, 1, 1)) * np.eye(width) / l2_lambda
    sums, chosen = np.zeros((operators, width)), np.arange(len(matrix))
    scores = np.zeros(operators)
    for step in range(len(matrix)):
        x = matrix[step]
        if step >= operators:
            for arm in range(operators):
                lean = inverses[arm] @ x
                bonus = alpha * np.sqrt(lean @ x) * (np.random.normal() if sampled else 1.0)
                scores[arm] = lean @ sums[arm] + bonus
            chosen[step] = scores.argmax()
        arm = chosen[step]
        lean = inverses[arm] @ x
        inverses[arm] -= np.outer(lean, lean) / (1 + lean @ x)
        sums[arm] += rewards[step, arm] * x
    return chosen


def peer_gains(cases, name, setting):
    return np.array(
        [
            world.gain(copied_choices(matrix, rewards, name == "LinTS", *setting))
            for world, matrix, rewards in cases
        ]
    )


def prepared(make, first, count):
    made = [make(seed) for seed in range(first, first + count)]
    return [(world, design_matrix(world), np.array(world.rewards)) for world in made]


def timed(function, *arguments):
    """Its result, and the microseconds of CPU time for each of its steps."""
    start = time.process_time()
    return function(*arguments), 1e6 * (time.process_time() - start) / STEPS


def compare(case, count):
    """The rows of one kind of world, and whether `Auto` meets its targets there."""
    tuning = prepared(CASES[case], 0, TUNING_WORLDS)
    reporting = prepared(CASES[case], worlds.FIRST_REPORTING_SEED, count)
    runs = [timed(w.play, Selector(w.operators, seed=n)) for n, (w, *_) in enumerate(reporting)]
    ours, our_time = np.transpose(runs)[0], runs[0][1]
    rows, met = [[case, "Auto", f"{ours.mean():.3f}", "", f"{our_time:,.0f}"]], True
    for name, grid in GRIDS.items():
        setting = max(grid, key=lambda each: peer_gains(tuning, name, each).mean())
        theirs = peer_gains(reporting, name, setting)
        _, matrix, rewards = reporting[0]
        choices, their_time = timed(mabwiser_choices, matrix, rewards, name, setting)
        # Among labels there are ties, which rounding breaks either way.
        if (name, case) == ("LinUCB", "one quantity") and choices != copied_choices(
            matrix, rewards, False, *setting
        ).tolist():
            raise RuntimeError(f"{case}: the copy of LinUCB does not choose as MABWiser does")
        leads = ours - theirs
        lead = f"{leads.mean():+.3f} ± {leads.std(ddof=1) / np.sqrt(count):.3f}"
        rows.append(["", f"{name}{setting}", f"{theirs.mean():.3f}", lead, f"{their_time:,.0f}"])
        met &= leads.mean() >= 0 and 10 * our_time < their_time
    return rows, met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=200)
    count = parser.parse_args().worlds
    results = Parallel(-1)(delayed(compare)(case, count) for case in CASES)
    header = ["world", "policy", "gain", "Auto's lead", "µs a step"]
    print_table(header, [row for rows, _ in results for row in rows])
    return int(not all(met for _, met in results))


if __name__ == "__main__":
    sys.exit(main())
