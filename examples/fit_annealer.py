"""From an annealer with hand-set odds to a plan that ends better.

It orders jobs on one machine so that their weighted lateness is least. Each seed is another day's
jobs. Run it with `python examples/fit_annealer.py`; it needs the extra `lab`.
"""

import json
import random
from itertools import accumulate

import opselect
from opselect import Integer, lab, tunable

JOBS, STEPS = 30, 600


def swap_neighbours(order, rng):
    at = rng.randrange(JOBS - 1)
    return [*order[:at], order[at + 1], order[at], *order[at + 2 :]]


def move(order, rng, reach):
    at, moved = rng.randrange(JOBS), list(order)
    moved.insert(max(at + rng.randint(-reach, reach), 0), moved.pop(at))
    return moved


def reverse(order, rng):
    first, last = sorted(rng.sample(range(JOBS + 1), 2))
    return order[:first] + order[first:last][::-1] + order[last:]


# What the annealer's author uses today.
MOVES = [swap_neighbours, tunable(move, reach=Integer(1, JOBS, start=3)), reverse]
ODDS = {"swap_neighbours": 6, "move": 3, "reverse": 1}


def lateness(order):
    ends = accumulate(length for length, _, _ in order)
    return sum(
        weight * max(end - due, 0) for end, (_, due, weight) in zip(ends, order, strict=True)
    )


def anneal(selector, seed):
    rng = random.Random(seed)
    order = [(rng.randint(1, 20), rng.randint(0, 250), rng.randint(1, 9)) for _ in range(JOBS)]
    best = current = lateness(order)
    acceptance = selector.acceptance()  # So that its heat is fitted too.
    for step in range(STEPS):
        choice = selector.select()
        child = choice.operator(order, rng)
        found = lateness(child)
        accepted = acceptance.accept(current, found, step / STEPS)
        selector.report(choice, current, found, accepted=accepted)
        if accepted:
            order, current, best = child, found, min(best, found)
    return best


if __name__ == "__main__":
    fitted = lab.fit(anneal, MOVES, prior=ODDS, runs=150)
    print(fitted)

    saved = json.dumps(fitted.plan)  # Keep this in a file, and start each day's run from it.
    planned = by_hand = 0
    for day in range(7):
        selector = opselect.Selector(MOVES, prior=saved, seed=day)
        planned += anneal(selector, day)
        by_hand += anneal(opselect.Selector(MOVES, opselect.Fixed(ODDS), seed=day), day)
    print(f"\nNext week's lateness is {planned / by_hand:.2f} times that with the hand-set odds.\n")
    print(selector.summary())
