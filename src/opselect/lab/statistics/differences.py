"""Is a policy better than a baseline, by how much, and what could have been missed?

Runs are paired by seed. If two policies do not differ, their paired differences are symmetric
about 0 however skewed the scores are, which is what keeps the t test's level here.

- One instance: the paired t test, in units of score.
- Several: the same test, on differences divided by the spread of their instance's scores.
- Where a few wild scores blind the t test: the median difference, by the sign test.
- Infinite scores, or instances with one run each: the exact sign test.
- Where only one of the two fails (scores infinity) in some pairs: the sign test on those pairs too.
  Whoever fails more often cannot be better, however many of the other pairs it wins.

Bonferroni's correction widens the intervals exactly as it raises the p-values, so a verdict is
"better" or "worse" precisely when its interval leaves out 0.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

Floats = NDArray[np.float64]
Unit = Literal["score", "standard deviations", "net wins"]

BETTER, WORSE, UNDECIDED = "better", "worse", "no difference found"

LEVEL = 0.05
# The two tests' shares of the level. The rest allows for the t test being approximate.
FOR_MEAN, FOR_MEDIAN = 0.7, 0.2
POWER = 0.8


@dataclass(frozen=True)
class Difference:
    """A policy against a baseline. Positive figures favour the policy, whatever the goal.

    Attributes:
        estimate: The mean advantage over paired runs, or the median one if `is_median`.
        low: The lower end of its interval, which holds together with the study's others.
        high: The upper end.
        p_value: Corrected for the number of comparisons.
        detectable: The smallest true effect that these runs would find four times in five;
            NaN if all pairs are equal, which shows nothing of how large a rare difference is.
        unit: "score"; "standard deviations" of each instance's scores; or "net wins", the share
            of unequal pairs won less the share lost.
        wins: Pairs of runs in which the policy did better.
        losses: Those in which it did worse.
        ties: Those with equal scores.
        is_median: The mean was too noisy to show a difference, but the median showed one in the
            same direction. The estimate, the interval and the p-value are then the median's.
        is_failures: They are those of the pairs in which only one of the two failed.
        failures: The policy's runs with the worst score there is, infinity.
        baseline_failures: The baseline's.
    """

    estimate: float
    low: float
    high: float
    p_value: float
    detectable: float
    unit: Unit
    wins: int
    losses: int
    ties: int
    is_median: bool = False
    is_failures: bool = False
    failures: int = 0
    baseline_failures: int = 0

    @property
    def verdict(self) -> str:
        """One of "better", "worse" and "no difference found"."""
        return BETTER if self.low > 0 else WORSE if self.high < 0 else UNDECIDED


def difference(scores: ArrayLike, baseline: ArrayLike, comparisons: float = 1) -> Difference:
    """Test paired scores, of which higher is better.

    Args:
        scores: One entry a run, or one row of them an instance.
        baseline: The same for the baseline, on the same seeds.
        comparisons: How many tests share the level. With a half, each side has all of it.

    >>> difference([5, 7, 6, 9, 7], [1, 2, 2, 3, 2]).verdict
    'better'
    """
    pair = np.array([np.atleast_2d(scores), np.atleast_2d(baseline)], dtype=float)
    instances, runs = pair.shape[1:]
    # The same terms added in another order differ in the last digits, and that is a tie.
    equal = np.isclose(pair[0], pair[1], rtol=1e-15, atol=0)
    wins, ties = int((~equal & (pair[0] > pair[1])).sum()), int(equal.sum())
    losses = equal.size - wins - ties
    level = LEVEL / comparisons

    unit: Unit
    is_median = is_failures = False
    failed = np.isneginf(pair)
    if not np.isfinite(pair).all() or (instances > 1 and runs == 1):
        unit, size = "net wins", 1.0
        saved, lost = int((failed[1] & ~failed[0]).sum()), int((failed[0] & ~failed[1]).sum())
        # Two tests share the level, unless they would be on the same pairs or one on none.
        tests = 2 if 0 < saved + lost < wins + losses else 1
        *figures, p_value = _sign_test(saved, lost, level / tests)
        is_failures = tests > 1 and (p_value < level / 2 or (saved - lost) * (wins - losses) < 0)
        if not is_failures:
            *figures, p_value = _sign_test(wins, losses, level / tests)
        p_value *= tests
    else:
        sizes = power_of_two(np.abs(pair).max(axis=(0, 2), keepdims=True))
        pair /= sizes
        unit, size = "score", sizes.item(0)
        if instances > 1:
            # Both policies' scores give the spread, so that it favours neither.
            pair /= _nonzero(pair.std(axis=(0, 2), keepdims=True))
            unit, size = "standard deviations", 1.0
        gains = np.where(equal, 0, pair[0] - pair[1]).ravel()
        *figures, p_value = _t_test(gains, level * FOR_MEAN)
        p_value /= FOR_MEAN
        # Many small wins do not count as better when a few large losses outweigh them.
        if p_value >= level and (wins - losses) * gains.mean() > 0:
            median_p = _median_p_value(gains)
            if is_median := bool(median_p < level * FOR_MEDIAN):
                figures[:3], p_value = _median(gains, level * FOR_MEDIAN), median_p / FOR_MEDIAN
    estimate, low, high, detectable = (float(figure) * size for figure in figures)
    p_value = min(1.0, float(p_value) * comparisons)
    kind = wins, losses, ties, is_median, bool(is_failures)
    failures = failed.sum(axis=(1, 2)).tolist()
    return Difference(estimate, low, high, p_value, detectable, unit, *kind, *failures)


def power_of_two(sizes: ArrayLike) -> Floats:
    """Just below each size. Dividing by it is exact, and keeps sums and squares in range."""
    return np.asarray(np.ldexp(1.0, np.frexp(sizes)[1] - 1))


def mean(scores: Floats) -> float:
    """The mean; NaN, without a warning, of scores that are infinite in both directions."""
    with np.errstate(all="ignore"):
        unit = power_of_two(np.abs(scores).max(initial=0))
        return float((scores / unit).mean() * unit)


def sd(scores: Floats) -> float:
    """The standard deviation; NaN, without a warning, of one run or of infinite scores."""
    with np.errstate(all="ignore"):
        unit = power_of_two(np.abs(scores).max(initial=0))
        return float((scores / unit).std(ddof=1) * unit) if len(scores) > 1 else math.nan


def ranks(samples: Sequence[Floats]) -> Floats:
    """1 for the sample with the highest mean, and so on; equal ones share their ranks."""
    keys = [_standing(sample) for sample in samples]
    order = {key: place for place, key in enumerate(sorted(keys, reverse=True))}
    return np.asarray(stats.rankdata([order[key] for key in keys]), dtype=float)


def _standing(scores: Floats) -> tuple[float, float]:
    """Infinite scores decide first, by their number; then the mean of the others."""
    finite = np.isfinite(scores)
    return float(np.sign(scores[~finite]).sum()), mean(scores[finite]) if finite.any() else 0


def _nonzero(divisors: Floats) -> Floats:
    return np.where(divisors > 0, divisors, 1.0)


def _t_test(gains: Floats, level: float) -> tuple[Any, ...]:
    """Estimate, interval, detectable effect and p-value."""
    count, mean = len(gains), float(gains.mean())
    if count > 1 and not gains.any():
        return 0, 0, 0, math.nan, 1
    if np.ptp(gains) <= 1e-12 * abs(mean):
        # No spread to judge by. Two draws from one distribution differ by a given amount at most
        # one time in four, so a few such pairs are chance and many are not.
        p_value = 2 * 0.25**count if mean else 1
        if p_value < level:
            return mean, mean, mean, 0, p_value
        return mean, -math.inf, math.inf, math.inf, p_value
    # `stats.ttest_1samp` gives the same, but takes a millisecond to check its arguments.
    size = float(np.abs(gains).max())  # The squares of tiny gains would all be 0.
    spread = float((gains / size).std(ddof=1)) / math.sqrt(count)
    error = spread * size
    margin = -special.stdtrit(count - 1, level / 2) * error
    detectable = margin + special.stdtrit(count - 1, POWER) * error
    p_value = 2 * float(special.stdtr(count - 1, -abs(mean / size) / spread))
    return mean, mean - margin, mean + margin, detectable, p_value


def _median_p_value(gains: Floats) -> float:
    """That of the sign test in which a tie counts against a difference."""
    majority = max(int((gains > 0).sum()), int((gains < 0).sum()))
    return 2 * float(special.bdtr(len(gains) - majority, len(gains), 0.5))


def _median(gains: Floats, level: float) -> tuple[Any, ...]:
    """Estimate and interval."""
    test = stats.quantile_test(gains)
    interval: Any = test.confidence_interval(1 - level)  # SciPy's stubs call it a float
    return np.median(gains), *interval


@lru_cache(maxsize=1000)  # A study asks about the same few counts many times.
def _sign_test(wins: int, losses: int, level: float) -> tuple[float, ...]:
    count = wins + losses
    if not count:
        return 0, -1, 1, math.inf, 1
    test = stats.binomtest(wins, count)
    low, high = test.proportion_ci(1 - level)
    needed = stats.binom.isf(level / 2, count, 0.5) + 1
    # The chance of a win at which `needed` wins come four times in five.
    chance = stats.beta.ppf(POWER, needed, count - needed + 1) if needed <= count else math.inf
    return (wins - losses) / count, 2 * low - 1, 2 * high - 1, 2 * chance - 1, test.pvalue
