"""Cases in which answers come late, or never."""

import copy
import random
import warnings
from collections import Counter

from opselect.core.ledger import MAX_PENDING
from opselect.testing.trial import STEPS, Trial, easy, expect


def batch(trial: Trial) -> None:
    """Choices made ahead of their rewards spread over the operators."""
    for seed in range(5):
        counts = Counter(choice.index for choice in trial.selector(seed).select_many(50))
        index, count = counts.most_common(1)[0]
        expect(
            count <= 50 * trial.fair_shares[index] + 20,
            f"{count} of 50 choices before the first reward went to operator {index}",
        )
    if trial.has_defaults and trial.size > 1:
        spread = False
        for seed in range(10):
            selector = trial.selector(seed)
            for index in ([*range(trial.size)] * 4)[:-1]:
                selector.observe(index, 0.5, fitness=-0.5)
            spread |= len({choice.index for choice in selector.select_many(50)}) > 1
        expect(
            spread,
            "with equal rewards, and one operator a try behind, a batch of 50 always went to one: "
            "count `waiting` as tries",
        )


def late_rewards(trial: Trial) -> None:
    """With 20 choices in flight, answered in any order, each reward reaches its operator."""
    selector, problem, shuffle = trial.selector(), easy(trial.best), random.Random(1)
    flying = selector.select_many(20)
    gains, picks = [0.0] * trial.size, []
    for step in range(STEPS):
        flying.append(selector.select())
        picks.append(flying[-1].index)
        choice = flying.pop(shuffle.randrange(len(flying)))
        reward = problem(choice.index)
        gains[choice.index] += reward
        trial.answer(selector, choice.id if step % 2 else copy.copy(choice), reward)
    credited = [row["gain"] for row in selector.summary().rows()]
    expect(credited == gains, f"the operators earned {gains}, and were credited {credited}")
    trial.expect_lead(picks, trial.best, "with rewards late and out of order")


def lost_rewards(trial: Trial) -> None:
    """An operator whose rewards get lost is not starved, and unanswered choices are bounded."""
    selector, problem, draw = trial.selector(), easy(trial.best), random.Random(1).random
    picks: list[int] = []
    lost = 0
    for _ in range(2 * STEPS):
        choice = selector.select()
        picks.append(choice.index)
        if choice.index == trial.best and (lost < 3 or draw() < 0.2):
            lost += 1
        else:
            trial.answer(selector, choice, problem(choice.index))
    trial.expect_lead(
        picks, trial.best, "with its first three rewards lost, and a fifth of the rest"
    )

    selector = trial.selector()
    oldest = selector.select()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(MAX_PENDING + 100):
            selector.select()
    piled = [warning for warning in caught if "unanswered" in str(warning.message)]
    expect(len(piled) == 1, f"choices that piled up drew {len(piled)} warnings, not 1")
    expect(selector.pending == MAX_PENDING, f"{selector.pending:,} choices were left pending")
    trial.answer(selector, oldest, 1.0)
    expect(selector.pending == MAX_PENDING, "answering an expired choice was not ignored")


def discards(trial: Trial) -> None:
    """A poor operator whose choices are mostly discarded does not take over by staying untried."""
    selector, problem, draw = trial.selector(), easy(trial.best), random.Random(1).random
    shy = 0
    picks, discarded = [], 0
    for _ in range(2 * STEPS):
        choice = selector.select()
        picks.append(choice.index)
        if choice.index == shy and draw() < 0.99:
            selector.discard(choice)
            discarded += 1
        else:
            trial.answer(selector, choice, problem(choice.index))
    share, fair = picks.count(shy) / len(picks), trial.fair_shares[shy]
    expect(
        share <= fair + (1 - fair) / 4,
        f"a poor operator, discarded 99 times in 100, got {share:.1%} of the choices",
    )
    shown = selector.summary().rows()[shy]["discards"]
    expect(shown == discarded, f"the summary shows {shown} of {discarded} discards")


CHECKS = (batch, late_rewards, lost_rewards, discards)
