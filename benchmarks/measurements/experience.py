"""What a context and earlier runs do for real searches.

On no search of the suite should a prior from like runs, or a context that means nothing, be
significantly behind having none. On LeadingOnes with the fitness as context, 20 earlier runs should
bring the default within 5% of the best policy.
"""

import numpy as np
from joblib import Parallel, delayed

from benchmarks.searches import leading_ones
from benchmarks.support import contenders, leads, suite
from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from opselect import Selector, Uniform
from opselect.lab.statistics.differences import difference

EARLIER_RUNS, MOST_RATIO = 20, 1.05
FIRST_SEED = 100_000


def add_options(parser):
    parser.add_argument("--split", choices=["tuning", "reporting"], default="reporting")
    parser.add_argument("--runs", type=int, default=40, help="of each search")


def on_the_suite(split, runs, keys):
    seeds, rivals = suite.seeds_of(split, runs), suite.stored(split)
    plain = suite.scores(contenders.OfPolicy(), split, seeds, keys)
    beside, rows, missed = {key: rivals[key] | {"plain": plain[key]} for key in keys}, [], []
    for name, make in [
        ("each run the prior of the next", contenders.Experienced()),
        ("a random label and quantity", contenders.distracted),
    ]:
        found = suite.scores(make, split, seeds, keys)
        tests = {key: difference(-found[key], -plain[key], len(keys)) for key in keys}
        each = {key: leads.lead(found[key], beside[key], "plain") for key in keys}
        could_miss = [-tests[key].low / leads.spread(found[key], beside[key]) for key in keys]
        ahead, behind = (
            [key for key in keys if tests[key].verdict == it] for it in ("better", "worse")
        )
        mean, worst = leads.mean_lead(found, beside, "plain"), min(each, key=each.get)
        rows.append(
            [name, *mean, len(ahead), len(behind), np.median(could_miss), each[worst], worst]
        )
        missed += [f"{key} is not behind with {name}" for key in behind]
    columns = {"with": "", "mean lead": "+.2f", "standard error": ".2f", "ahead": "d"}
    columns |= {"behind": "d", "could miss, median": ".2f", "worst": "+.2f", "worst search": ""}
    return Table(f"Leads over the plain default, on {len(keys)} searches", columns, rows), missed


def after_earlier_runs(first, earlier, later, policy, **settings):
    """The mean evaluations of `later` runs, each of which starts from the same `earlier` ones."""
    prior, counts = None, []
    for seed in range(first, first + earlier + later):
        selector = Selector(leading_ones.FLIPS, policy, seed=seed, prior=prior)
        counts.append(leading_ones.evaluations(selector, seed, **settings))
        prior = selector if len(counts) <= earlier else prior
    return np.mean(counts[earlier:])


def on_leading_ones(priors, later):
    best, rows = leading_ones.expected_evaluations(), []
    firsts, job = range(FIRST_SEED, FIRST_SEED + 1000 * priors, 1000), delayed(after_earlier_runs)
    for name, earlier, policy, settings in [
        ("context and earlier runs", EARLIER_RUNS, None, {}),
        ("the same, ties rejected", EARLIER_RUNS, None, {"takes_ties": False}),
        ("earlier runs alone", EARLIER_RUNS, None, {"with_context": False}),
        ("neither", 0, None, {"with_context": False}),
        ("uniform choice", 0, Uniform(), {}),
    ]:
        means = Parallel(-1)(job(first, earlier, later, policy, **settings) for first in firsts)
        mean, error = mean_and_error(means)
        rows.append([name, mean, error, mean / best])
    one_bit = leading_ones.expected_evaluations([1])
    rows += [["one bit, exact", one_bit, None, one_bit / best], ["best, exact", best, None, 1.0]]
    columns = {"choice": "", "evaluations": ",.0f", "standard error": ".0f", "over the best": ".3f"}
    missed = [f"LeadingOnes takes {MOST_RATIO} times the best"] * bool(rows[0][3] > MOST_RATIO)
    return Table("LeadingOnes with n = 100", columns, rows), missed


def measure(options):
    keys = list(suite.searches(options.split))[: 2 if options.quick else None]
    runs = 3 if options.quick else options.runs
    searches, behind = on_the_suite(options.split, runs, keys)
    bits, slow = on_leading_ones(*((2, 2) if options.quick else (30, 30)))
    seeds = f"{suite.in_words(suite.seeds_of(options.split, runs))}; from {FIRST_SEED} for bits"
    return Result([searches, bits], seeds, behind + slow)
