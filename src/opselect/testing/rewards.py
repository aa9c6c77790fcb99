"""Cases in which the rewards or the costs are hard."""

import itertools
import json
import math
import random
import sys
from collections.abc import Iterator

from opselect.rewards.single import improvement
from opselect.selector import Selector
from opselect.testing.trial import (
    STEPS,
    NotApplicable,
    Problem,
    Trial,
    easy,
    expect,
    expect_probabilities,
    late_share,
    lead,
    saved_state,
)


def learning(trial: Trial) -> None:
    """The best operator is favoured; with default parameters, also under noise."""
    if not trial.policy.adapts:
        raise NotApplicable("the policy does not claim to adapt")
    expect(
        trial.usual_lead >= 0.05,
        f"an operator that always earned the most gained {trial.usual_lead:.1%} of the way "
        "from an even share to all choices; set adapts = False if that is meant",
    )
    if trial.has_defaults:
        draw = random.Random(0).random

        def noisy(index: int) -> float:
            # Better in size and in rate, since a credit scheme may look at only one of them.
            rate, size = (0.5, 2.5) if index == trial.best else (0.3, 1.0)
            return size * draw() if draw() < rate else 0.0

        runs = [trial.play(trial.selector(seed), noisy) for seed in range(5)]
        mean = sum(lead(picks, trial.best, trial.size) for picks in runs) / len(runs)
        expect(mean >= 0.1, f"with noisy rewards, the best operator's lead was only {mean:.1%}")


def zeros(trial: Trial) -> None:
    """A million zero rewards leave every operator in play, and the state small and finite."""
    runs = [trial.play(trial.selector(seed), lambda _: 0.0, 1000) for seed in range(10)]
    for index in trial.due:
        share = sum(late_share(picks, index) for picks in runs) / len(runs)
        expect(
            share >= trial.fair_shares[index] / 4,
            f"with no reward but 0, operator {index} got {share:.1%} of the choices",
        )
    selector = trial.selector()
    trial.play(selector, easy(trial.best), 500)
    before = _overflows(selector)
    blocks = sys.getallocatedblocks()
    counts = [0] * trial.size
    select, update = selector.select, selector.update
    fitness = 0.0 if trial.needs_fitness else None
    for _ in range(1_000_000):
        choice = select()
        counts[choice.index] += 1
        update(choice, 0.0, fitness=fitness)
    growth = sys.getallocatedblocks() - blocks
    expect(growth < 200_000, f"a million steps left {growth:,} more objects in memory")
    expect(_overflows(selector) <= before, "a million zeros left NaN or infinity in the state")
    expect_probabilities(selector, "after a million zeros")
    if trial.has_defaults:
        expect(
            all(counts[index] for index in trial.due),
            f"some successes and then a million zeros: the operators were tried {counts} times",
        )


def _overflows(selector: Selector) -> int:
    """How many numbers are NaN or +∞. A rule may well use −∞, for the worst there is."""
    state = json.dumps(saved_state(selector)["state"])
    return state.count('"nan"') + state.count('"inf"')  # A saved selector has these as strings.


def scale(trial: Trial) -> None:
    """Rewards near 1e-12 or 1e12, or shrinking from 1 to 1e-12, serve as well as those near 1."""
    levels = {
        "near 1e-12": itertools.repeat(1e-12),
        "near 1e12": itertools.repeat(1e12),
        "shrinking from 1 to 1e-12": (1e-12 ** (n / (3 * STEPS)) for n in itertools.count()),
    }

    def scaled(problem: Problem, level: Iterator[float]) -> Problem:
        return lambda index: problem(index) * next(level)

    for label, level in levels.items():
        picks = trial.play(trial.selector(), scaled(easy(trial.best), level), 3 * STEPS)
        if trial.scale_free:
            trial.expect_lead(picks, trial.best, f"with rewards {label}", part=0.6)
    if trial.policy.adapts and not trial.scale_free:
        raise NotApplicable("the policy's parameters fix the scale of rewards")


def ties(trial: Trial) -> None:
    """When all rewards are equal, no step favours an operator for its position."""
    expect_probabilities(trial.selector(), "before the first choice")
    seeds = 150
    for reward in (0.0, 1.0):
        runs = [
            trial.play(trial.selector(seed), ([reward] * trial.size).__getitem__, 25)
            for seed in range(seeds)
        ]
        for step, picks in enumerate(zip(*runs, strict=True), start=1):
            for index, share in enumerate(trial.fair_shares):
                count = picks.count(index)
                expect(
                    abs(count - seeds * share) <= 6 * math.sqrt(seeds * share * (1 - share)) + 2,
                    f"with all rewards {reward:g}, choice {step} went to operator {index} "
                    f"in {count} of {seeds} runs",
                )


def costs(trial: Trial) -> None:
    """Reward per cost is what counts. Equal costs, 0 included, change nothing."""
    plain = trial.play(trial.selector(), easy(trial.best), 500)
    for cost in (0.0, 7.0):
        equal = ([cost] * trial.size).__getitem__
        picks = trial.play(trial.selector(), easy(trial.best), 500, equal)
        expect(picks == plain, f"a cost of {cost:g} for every outcome changed the choices")
    draw = random.Random(0).random
    picks = trial.play(trial.selector(), easy(trial.best), cost=lambda _: 0.01 * (draw() < 0.7))
    trial.expect_lead(picks, trial.best, "with costs from a coarse clock, often 0", part=0.0)
    if trial.needs_fitness:
        raise NotApplicable("the policy ranks by fitness, which has no cost")
    picks = trial.play(
        trial.selector(),
        lambda index: (0.4 if index == trial.best else 0.8) + 0.2 * draw(),
        cost=lambda index: 1.0 if index == trial.best else 20.0,
    )
    trial.expect_lead(picks, trial.best, "earning half as much at a twentieth of the cost")


def objectives(trial: Trial) -> None:
    """Any two objectives give a reward that the policy can take."""
    values = (-1e308, -5.0, 0.0, 5e-324, 3.0, 1e308, math.inf, -math.inf, math.nan)
    selector = trial.selector()
    for before, after, goal in itertools.product(values, values, ("min", "max")):
        reward = improvement(before, after, goal)
        expect(0.0 <= reward < math.inf, f"improvement({before}, {after}, {goal!r}) is {reward}")
        selector.update(selector.select(), reward, fitness=after)
    expect_probabilities(selector, "after extreme rewards")


def idle_operator(trial: Trial) -> None:
    """An operator that earned nothing for 20,000 steps is found once it is the best."""
    if not (trial.policy.adapts and trial.policy.follows_change):
        raise NotApplicable("the policy does not claim to follow change")
    selector, usual = trial.selector(), easy(trial.best)
    trial.play(selector, lambda index: usual(index) if index else 0.0, 10 * STEPS)
    picks = trial.play(selector, easy(0), 3 * STEPS)
    trial.expect_lead(picks, 0, "after a long-idle operator became the best")


CHECKS = (learning, zeros, scale, ties, costs, objectives, idle_operator)
