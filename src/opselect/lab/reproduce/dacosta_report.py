"""The tables and plots that set our results beside those of Da Costa et al."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opselect.lab import plots
from opselect.lab.reports.page import Chart
from opselect.lab.reports.tables import Table
from opselect.lab.reproduce.design import CELLS, METHODS, SYMBOLS, Grid, describe
from opselect.lab.simulation.simulator import Simulation
from opselect.lab.statistics.factorial import Analysis

Key = tuple[str, str]  # a cell and a method
Paper = Mapping[Key, Mapping[str, Any]]
Arrays = Mapping[Key, NDArray[np.float64]]

FORMATS = (
    dict.fromkeys(["total", "paper", "sd", "sd paper", "95% margin"], ",.0f")
    | dict.fromkeys(["p_best", "p_best paper"], ".2f")
    | {"diff./sd": "+z.2f", "p": ".4f"}
)


def totals_table(paper: Paper, ours: Mapping[Key, Simulation], differences: Arrays) -> Table:
    """Our figures at the published settings."""
    records = [
        {
            "scenario": key[0],
            "method": key[1],
            "total": ours[key].total_reward.mean(),
            "paper": row["total_reward"],
            "diff./sd": differences[key].mean(),
            "sd": ours[key].total_reward.std(ddof=1),
            "sd paper": row["total_reward_sd"],
            "p_best": ours[key].p_best.mean(),
            "p_best paper": row["p_best"],
        }
        for key, row in paper.items()
    ]
    caption = "Total reward at the published settings; differences are in the paper's sd."
    return Table.from_records(records, caption, FORMATS)


def methods_table(
    paper: Paper, analyses: Mapping[Key, Analysis], tuned: Mapping[Key, Simulation], full: bool
) -> Table:
    """Our best settings beside the published ones, with the methods that the paper omits."""
    records = []
    for cell in CELLS:
        for method in [*METHODS, "uniform", "Auto"]:
            key = cell, method
            totals = tuned[key].total_reward
            records.append(
                {
                    "scenario": cell,
                    "method": method,
                    "total": totals.mean(),
                    "paper": paper[key]["total_reward"] if key in paper else None,
                    "95% margin": _margin(totals),
                    "p_best": tuned[key].p_best.mean(),
                    "our setting": describe(method, analyses[key].setting)
                    if key in analyses
                    else None,
                    "paper's setting": describe(method, paper[key]) if key in paper else None,
                }
            )
    caption = (
        f"Each method at our best setting on {'the whole' if full else 'a coarse'} grid, scored "
        "on fresh runs. Auto, this library's default, is not tuned and not in the paper."
    )
    return Table.from_records(records, caption, FORMATS)


def effects_table(analyses: Mapping[Key, Analysis]) -> Table:
    """The ANOVA and the pairwise tests of each parameter."""
    rows = []
    for (cell, method), analysis in analyses.items():
        for name, effect in analysis.effects.items():
            good = effect.as_good
            span = f"{len(good)} values from {min(good):g} to {max(good):g}"
            if len(good) == 1:
                span = "no other"
            shown = span if effect.matters else "any"
            rows.append([cell, method, SYMBOLS[name], effect.best, effect.p_value, shown])
    caption = (
        "One-way ANOVA at 95%, one parameter after another, and the values that pairwise tests "
        "do not find worse than the best."
    )
    return Table(
        ["scenario", "method", "parameter", "best", "p", "as good"], rows, caption, FORMATS
    )


def differences_chart(differences: Arrays) -> Chart:
    """How far each of our totals is from the published one."""
    intervals = {
        f"{cell}, {method}": runs.mean() + _margin(runs) * np.array([0, -1, 1])
        for (cell, method), runs in differences.items()
    }
    return Chart(
        plots.effects(intervals, xlabel="ours − paper, in the paper's sd"),
        "The bars are 95% intervals of our means. A published mean has its own standard error "
        "of 0.1 on this scale, and as the best of many settings it tends to be high.",
    )


def surface_charts(planes: Mapping[Key, Grid], surfaces: Arrays) -> list[Chart]:
    """Total reward over each method's first two parameters, on one colour scale."""
    values = np.concatenate([surface.ravel() for surface in surfaces.values()])
    charts = []
    for (cell, method), grid in planes.items():
        (first, x), (second, y), *fixed = grid.items()
        ax = plots.surface(
            x,
            y,
            surfaces[cell, method].reshape(len(x), len(y)).T,
            xlabel=SYMBOLS[first],
            ylabel=SYMBOLS[second],
            label="total reward",
            limits=(values.min(), values.max()),
        )
        held = "".join(f", {SYMBOLS[name]} = {value:g}" for name, (value,) in fixed)
        charts.append(Chart(ax, f"{method} on {cell}{held}. The star marks the best setting."))
    return charts


def curve_charts(results: Mapping[Key, Simulation], figure: str) -> list[Chart]:
    """For each cell, `"p_best"` or `"reward"` over time."""
    charts = []
    for cell in CELLS:
        shown = {method: run for (other, method), run in results.items() if other == cell}
        series = {method: getattr(run, f"{figure}_curve") for method, run in shown.items()}
        ax = plots.curves(series, shown["uniform"].time, ylabel=figure)
        charts.append(Chart(ax, f"The published settings on {cell}."))
    return charts


def _margin(runs: NDArray[np.float64]) -> float:
    return float(1.96 * runs.std(ddof=1) / np.sqrt(len(runs)))
