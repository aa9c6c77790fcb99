"""The picture of `opselect run --plot`: the objective above the operators' shares."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from opselect.cli.terminal import plain
from opselect.lab import plots
from opselect.problems import Problem, Result
from opselect.selector import Selector

FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
PERIODS = 60


class Picture:
    """Samples the operators' uses during a run, and draws them at its end."""

    def __init__(self, path: Path, problem: Problem, selector: Selector) -> None:
        if path.suffix.lower() not in FORMATS:
            raise ValueError(f"--plot {path}: the name must end in one of {', '.join(FORMATS)}")
        self.path, self.problem, self.selector = path, problem, selector
        self.uses: dict[int, dict[tuple[str, str], int]] = {}
        self.due = 0.0

    def sample(self, steps: int) -> None:
        """Note the uses so far. Samples 1% apart keep even a run of days to a few thousand."""
        if steps >= self.due:
            rows = self.selector.summary().rows()
            self.uses[steps] = {(row["selector"], row["name"]): row["uses"] for row in rows}
            self.due = 1.01 * steps

    def save(self, result: Result) -> None:
        """Draw the run and write the file."""
        self.due = 0
        self.sample(result.steps)
        edges = np.linspace(0, result.steps, min(PERIODS, max(result.steps, 1)) + 1)
        middles = (edges[:-1] + edges[1:]) / 2
        groups: dict[str, dict[str, NDArray[Any]]] = {}
        for key in self.uses[result.steps]:
            totals = [uses.get(key, 0) for uses in self.uses.values()]
            periods = np.diff(np.interp(edges, list(self.uses), totals))
            groups.setdefault(key[0], {})[key[1]] = periods
        steps, _, current, best = np.array(result.trace, dtype=float).T
        optimal = self.problem.optimal_operators(current.tolist())

        panels = 1 + len(groups) + (optimal is not None)
        figure = Figure((6.5, 0.4 + 2.6 * panels), layout="constrained")
        figure.suptitle(plain(f"{self.problem.name}: {self.selector.policy!r}"), parse_math=False)
        axes = list(figure.subplots(panels, sharex=True))
        self._objective(axes[0], steps, current, best)
        for ax, (group, series) in zip(axes[1:], groups.items(), strict=False):
            plots.shares(series, middles, xlabel="", ax=ax)
            if group:
                ax.set_ylabel(f"share of choices: {group}")
        if optimal is not None:
            names = list(groups[""])
            chosen = np.argmax(list(groups[""].values()), axis=0)
            wanted = [names.index(name) for name in optimal]
            axes[-1].step(steps, wanted, where="post", color="#E69F00", lw=5, label="optimal")
            axes[-1].plot(middles, chosen, "k.", label="most chosen")
            axes[-1].set(yticks=range(len(names)), yticklabels=names, ylim=(-0.5, len(names) - 0.5))
            axes[-1].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
            axes[-1].spines[["top", "right"]].set_visible(False)
        axes[-1].set(xlabel="step", xlim=(0, max(result.steps, 1)))
        axes[-1].xaxis.set_major_formatter(EngFormatter(sep=""))
        figure.savefig(self.path, dpi=130)

    def _objective(
        self, ax: Axes, steps: NDArray[Any], current: NDArray[Any], best: NDArray[Any]
    ) -> None:
        series = {"best so far": best}
        if (current != best).any():
            series["current"] = current
        plots.curves(series, steps, xlabel="", ylabel=self.problem.objective_name, ax=ax)
        if best[0] > 1000 * best[-1] > 0:
            ax.set_yscale("log")
