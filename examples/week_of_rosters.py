"""A week of similar instances, with the experience kept in a JSON file from one day to the next.

    python examples/week_of_rosters.py [FILE]

Each day's roster assigns 120 shifts to 24 people, within a short budget. Nobody may have two shifts
at once or more than six in all, and everybody likes some shifts better than others. The selector is
told whether the roster is feasible yet, and starts from what the earlier days have shown. For
comparison, each day is also solved from a cold start and by uniform choice.
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

import opselect

PEOPLE, SHIFTS, SLOTS, MOST_SHIFTS = 24, 120, 12, 6
STEPS = 250


class Day:
    """An instance, and its operators. A roster is a list with the person for each shift."""

    def __init__(self, seed):
        self.random = generator = random.Random(seed)
        self.dislike = [[generator.randrange(10) for _ in range(PEOPLE)] for _ in range(SHIFTS)]
        self.first = [generator.randrange(PEOPLE) for _ in range(SHIFTS)]

    def objective(self, roster):
        """The broken rules, and then the dislikes."""
        at_once = SHIFTS - len({(person, shift % SLOTS) for shift, person in enumerate(roster)})
        too_many = sum(max(count - MOST_SHIFTS, 0) for count in Counter(roster).values())
        return at_once + too_many, sum(self.dislike[s][person] for s, person in enumerate(roster))

    def any_shift(self, roster):
        return self.random.randrange(SHIFTS)

    def disliked_shift(self, roster):
        return max(self.random.sample(range(SHIFTS), 8), key=lambda s: self.dislike[s][roster[s]])

    def shift_at_fault(self, roster):
        load, busy = Counter(roster), Counter((p, shift % SLOTS) for shift, p in enumerate(roster))
        faults = [
            s for s, p in enumerate(roster) if load[p] > MOST_SHIFTS or busy[p, s % SLOTS] > 1
        ]
        return self.random.choice(faults or range(SHIFTS))

    def to_anybody(self, roster, shift):
        roster[shift] = self.random.randrange(PEOPLE)

    def to_the_least_busy(self, roster, shift):
        roster[shift] = min(self.random.sample(range(PEOPLE), 8), key=roster.count)

    def to_the_keenest(self, roster, shift):
        roster[shift] = min(
            self.random.sample(range(PEOPLE), 8), key=self.dislike[shift].__getitem__
        )

    def swapped(self, roster, shift):
        other = self.random.randrange(SHIFTS)
        roster[shift], roster[other] = roster[other], roster[shift]


OPERATORS = {
    f"{pick.__name__} {move.__name__}".replace("_", " "): (pick, move)
    for pick in (Day.any_shift, Day.disliked_shift, Day.shift_at_fault)
    for move in (Day.to_anybody, Day.to_the_least_busy, Day.to_the_keenest, Day.swapped)
}


def solve(day, selector):
    """A descent. Returns the penalty, in which a broken rule counts as 50."""
    roster = day.first
    before = day.objective(roster)
    for _ in range(STEPS):
        choice = selector.select(context={"feasible": before[0] == 0})
        pick, move = choice.operator
        move(day, child := list(roster), pick(day, roster))
        after = day.objective(child)
        accepted = after <= before
        selector.report(choice, before, after, accepted=accepted)
        if accepted:
            roster, before = child, after
    return 50 * before[0] + before[1]


def week(file):
    penalties = []
    print("day  experienced  cold  uniform")
    for number in range(1, 8):
        prior = file.read_text() if file.exists() else None
        selector = opselect.Selector(OPERATORS, seed=number, prior=prior)
        others = [
            opselect.Selector(OPERATORS, policy, seed=number) for policy in ("auto", "uniform")
        ]
        penalties.append([solve(Day(number), each) for each in (selector, *others)])
        file.write_text(selector.to_json())
        print("{:3}{:13}{:6}{:9}".format(number, *penalties[-1]))
    experienced, cold, uniform = map(fmean, zip(*penalties[1:], strict=True))
    print(f"\nAfter the first day: {experienced:.0f}, against {cold:.0f} and {uniform:.0f}.\n")
    print(selector.summary())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        week(Path(sys.argv[1]) if sys.argv[1:] else Path(folder, "experience.json"))
