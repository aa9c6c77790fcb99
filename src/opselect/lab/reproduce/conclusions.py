"""The conclusions of Da Costa et al., each turned into a test on our figures.

A method's gain is its total reward less that of uniform choice. The paper's claims have no
numbers, so the thresholds are ours, and each verdict comes with the figures behind it.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from opselect.lab.reproduce.design import CELLS, METHODS

POORLY = 1 / 3  # of an oracle's gain
WELL = 0.8  # of the best gain


def conclusions(
    totals: Mapping[tuple[str, str], float], surfaces: Mapping[tuple[str, str], NDArray[np.float64]]
) -> list[tuple[str, str, str]]:
    """Each claim, our verdict and the evidence.

    Args:
        totals: For each (cell, method), the mean total reward at its best setting.
        surfaces: For AP and D-MAB-A in one cell, the mean total reward at each setting.
    """
    gains = {key: total - CELLS[key[0]].uniform_total for key, total in totals.items()}
    best = {cell: max(gains[cell, method] for method in METHODS) for cell in CELLS}
    outlier = [cell for cell, scenario in CELLS.items() if scenario.kind == "outlier"]
    others = [cell for cell in CELLS if cell not in outlier]

    def of_oracle(claim: str, cells: list[str]) -> tuple[str, str, str]:
        kept = {c: best[c] / (CELLS[c].best_total - CELLS[c].uniform_total) for c in cells}
        evidence = (
            f"The best method's share of an oracle's gain: {_listed(kept)}. "
            f"We call less than {POORLY:.0%} poor."
        )
        return claim, _verdict([share < POORLY for share in kept.values()]), evidence

    def of_best(claim: str, method: str, cells: list[str]) -> tuple[str, str, str]:
        kept = {cell: gains[cell, method] / best[cell] for cell in cells}
        evidence = (
            f"{method}'s share of the best method's gain: {_listed(kept)}. We ask for {WELL:.0%}."
        )
        return claim, _verdict([share >= WELL for share in kept.values()]), evidence

    good, median = {}, {}
    for (cell, method), surface in surfaces.items():
        gain = surface - CELLS[cell].uniform_total
        good[method] = float((gain >= WELL * gain.max()).mean())
        median[method] = f"{np.median(surface):,.0f}"
    robust = (
        "D-MAB is robust to its parameters",
        _verdict([good["D-MAB-A"] > max(0.5, good["AP"])]),
        f"The share of settings on a response surface that keep {WELL:.0%} of its highest gain: "
        f"{_listed(good)}. We ask for most of them, and for more than AP has. The median setting "
        f"earns {median['D-MAB-A']} with D-MAB-A and {median['AP']} with AP.",
    )
    return [
        of_oracle("All methods handle outliers poorly", outlier),
        of_best("Plain UCB1 does well on uniform and boolean", "MAB-M", others),
        of_best("Adaptive Pursuit is competitive", "AP", list(CELLS)),
        of_best("Probability Matching is competitive", "PM", list(CELLS)),
        robust,
    ]


def _listed(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{share:.0%} ({name})" for name, share in shares.items())


def _verdict(passed: list[bool]) -> str:
    if all(passed):
        return "holds"
    return f"holds in {sum(passed)} of {len(passed)} scenarios" if any(passed) else "does not hold"
