"""What a run of `Auto` hands on to the next, as plain data, and what that run expects from it.

An *experience* has, for each operator by name, its cost, its tally in each phase and its evidence
on each feature. A tally is three numbers: tries, successes and the sum of their sizes. Runs differ,
so however long one was, it counts as only so many successes, and each later run makes it count
less. That bounds both the size of an experience and its weight.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opselect.policies.auto.constants import Constants, Pooling
from opselect.policies.auto.phases import ENDS

Floats = NDArray[np.float64]
Saved = dict[str, Any]

POOLING = Pooling()


def gather(
    table: Saved, names: Sequence[str], earlier: Saved | None, features: Sequence[int] = ()
) -> Saved:
    """The experience after a run that had the `earlier` one as its prior.

    `table` is the run's saved state, and `features` are the places of those that go on.
    """
    count = len(names)
    tallies = _in_cells(table["phases"]["tallies"], count, 3)
    calls, spent = (np.array(table["costs"][key], float) for key in ("calls", "spent"))
    effects = [
        table["guidance"]["effects"][str(2 * place + fixed)]
        for place in features
        for fixed in (0, 1)
    ]
    return _joined(names, tallies, _ratio(spent, calls), earlier) | {
        "noise": table["gains"]["noise"],
        "effects": [_carried(each, count) for each in effects],
    }


def from_totals(totals: Saved, names: Sequence[str], live: Sequence[int]) -> Saved:
    """The experience of a run that kept only its totals, as if all its phases were alike."""
    uses, successes, gain, cost = (
        np.array(totals[key], float)[live] for key in ("uses", "successes", "gain", "cost")
    )
    # A total may be the work of one accident.
    gain = np.minimum(_ratio(gain, _usual_size(gain, successes)), Constants().jackpot * successes)
    whole = np.stack([uses, successes * (gain > 0), gain * (successes > 0)], axis=1)
    ends = np.unique(np.minimum([0, *ENDS], max(uses.sum(), 1)))
    tallies = whole[:, None] * (np.diff(ends) / ends[-1])[:, None]
    return _joined(names, tallies, _ratio(cost, uses), None) | {"noise": 1.0, "effects": []}


def by_phase(experience: Saved, names: Sequence[str]) -> list[Floats]:
    """The operators' tallies in each phase, with what the other phases pass on to it."""
    own = list(_tallies(experience, names).swapaxes(0, 1))
    own += [np.zeros_like(own[0])] * min(2, len(ENDS) - len(own))
    pooled = list(own)
    for order in (range(len(own)), reversed(range(len(own)))):
        passed = np.zeros_like(own[0])
        for phase in order:
            pooled[phase] = _sum(pooled[phase], passed)
            passed = _limited(_sum(own[phase], passed), POOLING.phase_variance)
    return pooled


def by_name(experience: Saved, values: Any, names: Sequence[str]) -> Floats:
    """The rows of `values` for these operators. One that the experience lacks has zeros."""
    known = np.reshape(np.array(values, float), (len(experience["names"]), -1))
    rows = {name: row for row, name in enumerate(experience["names"])}
    padded = np.vstack([known, np.zeros(known.shape[1])])
    return padded[[rows.get(name, -1) for name in names]]


def _joined(names: Sequence[str], tallies: Floats, costs: Floats, earlier: Saved | None) -> Saved:
    phases = [_limited(tally, POOLING.run_variance) for tally in tallies.swapaxes(0, 1)]
    if earlier and "tallies" in earlier:
        older = list(_tallies(earlier, names).swapaxes(0, 1))
        phases += [np.zeros_like(phases[0])] * (len(older) - len(phases))
        for phase, tally in enumerate(older):
            # A phase that this run did not reach loses nothing.
            keep = POOLING.run_memory if phases[phase].any() else 1.0
            phases[phase] = _sum(phases[phase], keep * tally)
        costs = _mean_costs(costs, by_name(earlier, earlier["costs"], names)[:, 0])
    return {
        "names": list(names),
        "tallies": np.stack(phases, axis=1).ravel().tolist(),
        "costs": _ratio(costs, costs.max()).tolist(),
    }


def _tallies(experience: Saved, names: Sequence[str]) -> Floats:
    return by_name(experience, experience["tallies"], names).reshape(len(names), -1, 3)


def _limited(tally: Floats, variance: float) -> Floats:
    """As much of a tally as holds elsewhere, where the logs of values differ with this variance."""
    tries, successes, _ = tally.T
    usual = _ratio(_ratio(successes, tries).sum(), np.count_nonzero(tries))
    return np.asarray(tally / (1 + variance * np.maximum(successes, usual * tries))[:, None])


def _sum(tally: Floats, other: Floats) -> Floats:
    """Add `other`, once it is brought to the common rate and the unit of sizes of `tally`.

    Both factors come from the operators that the two share, as in Mantel and Haenszel's estimator.
    A plain sum would favour an operator for being used when all did well.
    """
    (tries, successes, gains), (other_tries, other_successes, other_gains) = tally.T, other.T
    share = _ratio(tries, tries + other_tries)
    rate = (successes @ (1 - share) + 1) / (other_successes @ share + 1)
    sizes, other_sizes = _ratio(gains, successes), _ratio(other_gains, other_successes)
    weights = _ratio(successes * other_successes, successes + other_successes + 1)
    size = 1.0
    if weights.any():
        gaps = np.log(sizes[weights > 0]) - np.log(other_sizes[weights > 0])
        size = np.exp(np.average(gaps, weights=weights[weights > 0]))
    elif gains.any() and other_gains.any():
        size = gains.sum() / successes.sum() / (other_gains.sum() / other_successes.sum())
    total = tally + other * [1 / rate, 1, size]
    # Sizes are kept near 1, and no count is left to fade into the subnormal numbers.
    total[:, 2] = _ratio(total[:, 2], total[:, 2].max()) * total[:, 1].max()
    total[:, 1:] *= (total[:, 1:] > [1e-9, 1e-60]).all(axis=1, keepdims=True)
    return np.asarray(total)


def _mean_costs(new: Floats, old: Floats) -> Floats:
    """The geometric mean of two lists of costs in different units, where 0 is unknown."""
    shared = (new > 0) & (old > 0)
    if not shared.any():
        return new if new.any() else old
    old = old * np.exp(np.mean(np.log(new[shared]) - np.log(old[shared])))
    return np.asarray(np.where(shared, np.sqrt(new) * np.sqrt(old), new + old))


def _carried(effects: Saved, count: int) -> Saved:
    """One feature's table for the next run, which must be able to overrule it."""
    evidence = _in_cells(effects["evidence"], count, 5)
    if effects["unit"]:  # The next run has another, and takes these sizes to be about 1.
        evidence[..., 2] /= _ratio(evidence[:, 0, 2].sum(), evidence[:, 0, 0].sum()) or 1.0
    known = evidence[:, :1, :1]
    evidence = evidence / (1 + (1 - POOLING.run_memory) * (0.5 + POOLING.run_variance * known))
    odds = {key: 0.25 + POOLING.trust * (effects[key] - 0.25) for key in ("ignored", "heeded")}
    return effects | odds | {"unit": 0.0, "unit_weight": 0.0, "evidence": evidence.ravel().tolist()}


def _usual_size(gains: Floats, successes: Floats) -> float:
    """The median of the operators' mean sizes."""
    sizes = _ratio(gains, successes)
    return float(np.quantile(sizes[sizes > 0], 0.5, method="lower")) if sizes.any() else 1.0


def _in_cells(saved: Any, count: int, width: int) -> Floats:
    """A growing column as whole cells of `width` numbers, at least one for each operator."""
    rows = np.reshape(np.array(saved, float), (count, -1))
    missing = -rows.shape[1] % width if rows.size else width
    return np.pad(rows, [(0, 0), (0, missing)]).reshape(count, -1, width)


def _ratio(above: Any, below: Any) -> Floats:
    """Their quotient, or 0 where it has no finite value."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(np.divide(above, below), posinf=0.0))
