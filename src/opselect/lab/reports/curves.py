"""The chart of convergence curves, and the sentence on where they cross."""

import numpy as np
from numpy.typing import ArrayLike

from opselect.lab import plots
from opselect.lab.findings.convergence import Convergence, Crossing
from opselect.lab.reports.page import LARGEST_DRAWN, Chart
from opselect.lab.statistics.differences import Floats


def crossing_text(crossing: Crossing) -> str:
    """One change of ranking, as a clause."""
    cost = float(f"{crossing.cost:.2g}")
    return f"{crossing.late} overtakes {crossing.early} at a cost of about {cost:,.12g}"


def charts(found: Convergence | None, labels: list[str], instance: str = "") -> list[Chart]:
    """The curves of `labels`, in that order, if there is anything to draw."""
    if found is None or np.isnan(_drawable(list(found.medians.values()))).all():
        return []
    medians = {label: _drawable(found.medians[label]) for label in labels if label in found.medians}
    what = "objective" if found.part is None else f"entry {found.part + 1} of the objective"
    direction = "lower" if found.goal == "min" else "higher"
    axes = plots.curves(
        medians,
        found.costs,
        bands={label: tuple(_drawable(band)) for label, band in found.bands.items()},
        xlabel="cost",
        ylabel=f"best {what} ({direction} is better)",
    )
    axes.set_xscale("log")
    drawn = np.array(list(medians.values()))
    drawn = drawn[np.isfinite(drawn)]
    if 0 < 20 * drawn.min() < drawn.max():
        axes.set_yscale("log")
    caption = f"{instance}: " * bool(instance) + "Median and middle half of the runs."
    if found.part:
        caption += " Curves start once the earlier entries have their final values."
    if absent := [label for label in labels if label not in medians]:
        caption += f" Not drawn, having reported no steps with this goal: {', '.join(absent)}."
    if changes := "; ".join(map(crossing_text, found.crossings)):
        caption += f" The ranking changes with the budget: {changes}."
    elif len(medians) > 1:
        caption += " No change of ranking with the budget was found."
    return [Chart(axes, caption)]


def _drawable(values: ArrayLike) -> Floats:
    return np.where(np.abs(values) < LARGEST_DRAWN, values, np.nan)
