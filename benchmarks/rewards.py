"""What should a step's reward be? `Auto` with four measures, under greedy descent and annealing.

    python benchmarks/rewards.py

Lower is better. A + or − marks a mean that is significantly better or worse than uniform choice's.
"""

from functools import partial

import cases
import small_searches
from league import MARKS
from timing import print_table

from opselect import Auto, lab
from opselect.problems import MEASURES

GREEDY = ("pr1002", "f9, 10-D", "OneMax 10,000")
ANNEALED = ("X-n251", "X-n303", "tai100_20")
LABELS = {
    "improvement": "`improvement`",
    "success": "1 for a success",
    "net": "`net_improvement`",
    "alns": "`alns_score`",
}


def search(measure, selector, seed, instance):
    if instance is None:
        return small_searches.annealed_tour(selector, seed, MEASURES[measure])
    return cases.Search(measure)(selector, seed, instance)


def main():
    known = cases.searches("reporting")
    instances = {name: known[name] for name in GREEDY + ANNEALED}
    plain = partial(search, "improvement")
    instances["annealed tour"] = lab.Case(None, small_searches.TOUR_MOVES, "min", plain)
    policies = {measure: (Auto(), partial(search, measure)) for measure in LABELS}
    result = lab.compare(None, None, policies, instances=instances, seed=2)
    rows = []
    for name, one in result.by_instance.items():
        means = (f"{one.scores[key].mean():,.0f}{MARKS[one.verdicts[key]]}" for key in LABELS)
        rows.append([name, f"{one.scores[one.baseline].mean():,.0f}", *means])
    print_table(["search", "uniform choice", *LABELS.values()], rows)


if __name__ == "__main__":
    main()
