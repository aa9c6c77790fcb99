"""The picture of `opselect run --plot`: the objective, the operators' shares and parameters."""

import io
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from opselect.lab import plots
from opselect.problems import Problem, Result
from opselect.problems.control import Point
from opselect.selector import Selector
from opselect.support.files import write_file
from opselect.support.text import printable

FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
PERIODS = 60
SHORTEST_PERIOD = 20  # steps; fewer would show noise instead of shares

Array = NDArray[Any]


class Picture:
    """Samples a run, and draws it at its end."""

    def __init__(self, path: Path, problem: Problem, selector: Selector) -> None:
        if path.suffix.lower() not in FORMATS:
            raise ValueError(f"--plot {path}: the name must end in one of {', '.join(FORMATS)}")
        self.path, self.problem, self.selector = path, problem, selector
        self.points: dict[int, Point] = {}
        self.uses: dict[int, dict[tuple[str, str], int]] = {}
        # The name of a parameter → its operator → step → its low, middle and high value.
        self.values: dict[str, dict[str, dict[int, list[float]]]] = {}
        self.due = 0.0

    def sample(self, point: Point) -> None:
        """Note the uses so far. Samples 1% apart keep even a run of days to a few thousand."""
        if point.steps >= self.due:
            rows = self.selector._rows()
            self.uses[point.steps] = {(row["selector"], row["name"]): row["uses"] for row in rows}
            for row in rows:
                for name, now in row["params"].items():
                    trace = self.values.setdefault(name, {}).setdefault(row["name"], {})
                    trace[point.steps] = [now["low"], now["value"], now["high"]]
            self.points[point.steps] = point
            self.due = 1.01 * point.steps

    def save(self, result: Result) -> None:
        """Draw the run and write the file."""
        self.due = 0
        self.sample(result.trace[-1])
        steps, _, current, best = np.array(sorted({*self.points.values(), *result.trace}), float).T
        # Most searches gain nearly everything at the start, which a linear axis would hide.
        early = abs(np.interp(result.steps / 20, steps, best) - best[0])
        logarithmic = result.steps > 1000 and early > 0.8 * abs(best[-1] - best[0])
        edges = _period_edges(result.steps, logarithmic)
        middles = (edges[:-1] + edges[1:]) / 2
        groups = self._uses_by_period(edges)
        optimal = self.problem.optimal_operators(current.tolist())

        panels = 1 + len(groups) + len(self.values) + (optimal is not None)
        figure = Figure((6.5, 0.4 + 2.6 * panels), layout="constrained")
        title = printable(f"{self.problem.name}: {self.selector.policy!r}")
        figure.suptitle(textwrap.fill(title, 70, max_lines=3), parse_math=False)
        axes = list(figure.subplots(panels, sharex=True))
        _objective(axes[0], steps, current, best, self.problem.objective_name)
        for ax, (group, series) in zip(axes[1:], groups.items(), strict=False):
            plots.shares(series, middles, xlabel="", ax=ax)
            if group:
                ax.set_ylabel(f"share of choices: {group}")
        for ax, (name, traces) in zip(axes[1 + len(groups) :], self.values.items(), strict=False):
            _parameter(ax, name, traces, edges)
        if optimal is not None:
            _against_optimal(axes[-1], steps, optimal, middles, groups[""])
        if logarithmic:
            axes[-1].set_xscale("log")
        else:
            axes[-1].locator_params("x", integer=True)
        axes[-1].set(xlabel="step", xlim=(middles[0] if logarithmic else 0, max(result.steps, 1)))
        axes[-1].xaxis.set_major_formatter(EngFormatter(sep=""))
        figure.savefig(image := io.BytesIO(), format=self.path.suffix[1:].lower(), dpi=130)
        write_file(self.path, image.getvalue())

    def _uses_by_period(self, edges: Array) -> dict[str, dict[str, Array]]:
        groups: dict[str, dict[str, Array]] = {}
        for group, name in self.uses[max(self.uses)]:
            totals = [uses.get((group, name), 0) for uses in self.uses.values()]
            groups.setdefault(group, {})[name] = np.diff(np.interp(edges, list(self.uses), totals))
        return groups


def _period_edges(steps: int, logarithmic: bool) -> Array:
    periods = min(PERIODS, max(steps // SHORTEST_PERIOD, 1))
    if not logarithmic:
        return np.linspace(0, steps, periods + 1)
    return np.unique(np.geomspace(1, steps, periods) // SHORTEST_PERIOD * SHORTEST_PERIOD)


def _objective(ax: Axes, steps: Array, current: Array, best: Array, name: str) -> None:
    series = {"best so far": best}
    if np.abs(current - best).max() > 0.002 * np.ptp(best):
        series["current"] = current
    plots.curves(series, steps, xlabel="", ylabel=name, ax=ax)
    if best[0] > 1000 * best[-1] > 0:
        ax.set_yscale("log")


def _parameter(ax: Axes, name: str, traces: dict[str, dict[int, list[float]]], at: Array) -> None:
    middles, bands = {}, {}
    for operator, trace in traces.items():
        columns = np.transpose(list(trace.values()))
        low, middles[operator], high = (np.interp(at, list(trace), each) for each in columns)
        bands[operator] = low, high
    plots.curves(middles, at, bands=bands, xlabel="", ylabel=name, ax=ax)
    low, high = np.min(list(bands.values())), np.max(list(bands.values()))
    if high > 20 * low > 0:
        ax.set_yscale("log")


def _against_optimal(
    ax: Axes, steps: Array, optimal: list[str], middles: Array, uses: dict[str, Array]
) -> None:
    names = list(uses)
    rows = [names.index(name) for name in optimal]
    ax.step(steps, rows, where="post", color="#E69F00", linewidth=5, label="optimal")
    ax.plot(middles, np.argmax(list(uses.values()), axis=0), "k.", label="most chosen")
    ax.set(yticks=range(len(names)), yticklabels=names, ylim=(-0.5, len(names) - 0.5))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    ax.spines[["top", "right"]].set_visible(False)
