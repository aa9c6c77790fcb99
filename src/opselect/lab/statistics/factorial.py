"""The analysis of a full factorial design, after Da Costa et al. (GECCO 2008).

One-way ANOVA is applied to one parameter after another. Where it finds a difference, pairwise
tests say which values are as good as the best; a parameter without effect is "any".

The source leaves the order open. Here the parameter with the clearest effect goes first and is
then held at its best value, so that "any" means "any, once the others are set". Parameters that
are still free are averaged within a run rather than pooled: settings that share a seed are not
independent observations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

Floats = NDArray[np.float64]

ANY = "any"


@dataclass(frozen=True)
class Effect:
    """What one parameter does to the score, with those analysed before it at their best.

    Attributes:
        parameter: Its name.
        values: Its values in the grid.
        means: The mean score at each of them.
        p_value: Of the one-way ANOVA over the values.
        matters: False if the parameter is reported as "any".
        best: Its value in the best setting.
        as_good: The values that the pairwise tests do not find worse than `best`.
    """

    parameter: str
    values: tuple[Any, ...]
    means: tuple[float, ...]
    p_value: float
    matters: bool
    best: Any
    as_good: tuple[Any, ...]


@dataclass(frozen=True)
class Analysis:
    """The best setting of a grid, and the effect of each parameter.

    Attributes:
        best: The setting with the best mean score.
        index: Its place in the array of scores.
        mean: Its mean score. Being the best of many, it flatters the setting.
        sd: The standard deviation of its runs.
        effects: Parameter → its effect, in the order of the analysis.
    """

    best: dict[str, Any]
    index: tuple[int, ...]
    mean: float
    sd: float
    effects: dict[str, Effect]

    @property
    def setting(self) -> dict[str, Any]:
        """The best setting as the paper prints it: "any" for a parameter without effect."""
        return {name: v if self.effects[name].matters else ANY for name, v in self.best.items()}


def analyse(
    grid: Mapping[str, Sequence[Any]],
    scores: ArrayLike,
    *,
    goal: str = "max",
    level: float = 0.05,
    paired: bool = False,
) -> Analysis:
    """Find the best setting of a full factorial design, and the parameters that matter.

    Args:
        grid: Parameter → its values.
        scores: One axis a parameter, in the order of `grid`; the last axis holds the runs.
        goal: "max" or "min".
        level: The significance level of each parameter's tests.
        paired: Whether run r of every setting had the same seed. If so, what the seed adds to
            all settings alike is taken out (repeated-measures ANOVA and paired tests).

    >>> noise = np.random.default_rng(0).normal(size=(3, 2, 50))
    >>> gain = np.array([0, 5, 1]).reshape(3, 1, 1)
    >>> analyse({"alpha": [0.1, 0.5, 0.9], "beta": [0.2, 0.8]}, gain + noise).setting
    {'alpha': 0.5, 'beta': 'any'}
    """
    table = np.asarray(scores, dtype=float)
    names, shape = list(grid), tuple(len(values) for values in grid.values())
    if goal not in ("min", "max"):
        raise ValueError(f'goal must be "min" or "max", not {goal!r}')
    if table.shape[:-1] != shape or not table.size:
        raise ValueError(f"scores must have the shape {shape} + (runs,), not {table.shape}")
    if not np.isfinite(table).all():
        raise ValueError("scores must be finite: analyse their ranks instead")

    sign = 1 if goal == "max" else -1
    index = tuple(int(i) for i in np.unravel_index(np.argmax(sign * table.mean(-1)), shape))
    effects: dict[str, Effect] = {}
    rest, free = table, list(range(len(names)))
    while free:
        groups = [_by_value(rest, axis) for axis in free]
        p_values = [_anova(group, paired) for group in groups]
        first = int(np.argmin(p_values))
        # Parameters that act only together cancel out in each one's own means.
        matters = p_values[first] < level or (
            len(free) > 1 and _anova(rest.reshape(-1, rest.shape[-1]), paired=True) < level / 10
        )
        if matters and len(groups[first]) == 1:
            first = int(np.argmax([len(group) for group in groups]))
        for at in [first] if matters else range(len(free)):
            name, best, group = names[free[at]], index[free[at]], groups[at]
            values = tuple(grid[name])
            worse = _worse_than(sign * group, best, level, paired) & matters
            as_good = tuple(value for value, out in zip(values, worse, strict=True) if not out)
            means = tuple(group.mean(-1).tolist())
            effects[name] = Effect(
                name, values, means, p_values[at], matters, values[best], as_good
            )
        if not matters:
            break
        axis = free.pop(first)
        rest = rest.take([index[axis]], axis=axis)

    runs = table[index]
    sd = float(runs.std(ddof=1)) if len(runs) > 1 else float("nan")
    setting = {name: effects[name].best for name in names}
    return Analysis(setting, index, float(runs.mean()), sd, effects)


def _by_value(table: Floats, axis: int) -> Floats:
    """Scores as values × runs, averaged over the other parameters."""
    others = tuple(other for other in range(table.ndim - 1) if other != axis)
    return np.asarray(table.mean(others))


def _anova(groups: Floats, paired: bool) -> float:
    count, runs = groups.shape
    # Averaging leaves rounding errors, which must not count as an effect.
    spread = np.ptp(groups.mean(1))
    if count < 2 or runs < 2 or spread <= 1e-13 * np.abs(groups).max():
        return 1.0
    groups = (groups - groups.mean()) / spread
    if not paired:
        return float(stats.f_oneway(*groups).pvalue) if np.ptp(groups, axis=1).any() else 0.0
    means = groups.mean(1, keepdims=True)
    residuals = groups - means - groups.mean(0)
    error = (residuals**2).sum()
    if error < 1e-20:
        return 0.0
    # Greenhouse and Geisser's degrees of freedom: neighbouring values are more alike than others.
    gram = residuals @ residuals.T if count < runs else residuals.T @ residuals
    freedom = error**2 / (gram**2).sum()
    ratio = runs * (means**2).sum() * (runs - 1) / error
    return float(stats.f.sf(ratio, freedom, freedom * (runs - 1)))


def _worse_than(groups: Floats, best: int, level: float, paired: bool) -> NDArray[np.bool_]:
    """t tests against one row. The data chose that row, so Bonferroni counts every pair."""
    count, runs = groups.shape
    if count < 2 or runs < 2:
        return np.zeros(count, dtype=bool)
    if paired:
        variance = (groups[best] - groups).var(1, ddof=1)
    else:
        variance = groups[best].var(ddof=1) + groups.var(1, ddof=1)
    margin = stats.t.isf(level / (count * (count - 1)), runs - 1) * np.sqrt(variance / runs)
    return np.asarray((groups[best] - groups).mean(1) > margin)
