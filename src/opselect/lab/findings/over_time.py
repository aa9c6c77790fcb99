"""How the operators' shares and their parameters moved over a run, on average."""

import numpy as np
from numpy.typing import NDArray

from opselect.lab.studies.record import Record


def shares(
    record: Record, policy: str, instance: str, selector: str = "", stage: str = "main"
) -> dict[str, NDArray[np.float64]]:
    """Operator → its share of one selector's choices in each period, over the followed runs."""
    sums: dict[str, NDArray[np.float64]] = {}
    for run in record.uses(policy, instance, stage):
        own = {use["name"]: use["periods"] for use in run if use["selector"] == selector}
        steps = sum(map(sum, own.values())) or 1  # a long run counts no more than a short one
        for name, counts in own.items():
            sums[name] = sums.get(name, 0) + np.array(counts) / steps
    total = np.sum(list(sums.values()), axis=0)
    return {name: counts / np.where(total > 0, total, 1) for name, counts in sums.items()}


def parameters(
    record: Record, policy: str, instance: str, stage: str = "main"
) -> dict[tuple[str, bool], dict[str, NDArray[np.float64]]]:
    """A parameter's name and whether its scale is log → a series' label → its mean over time.

    The series of a number are its operators. Those of a `Categorical` are its values.
    """
    runs: dict[tuple[str, bool], dict[str, list[list[float]]]] = {}
    for run in record.series(policy, instance, "", stage):
        for use in run.parameters:
            name = f"{use['operator']}: share of {use['name']}" if use["label"] else use["name"]
            series = runs.setdefault((name, use["log"]), {})
            series.setdefault(use["label"] or use["operator"], []).append(use["means"])
    return {
        (name, log): {label: _mean_over_runs(rows, log) for label, rows in series.items()}
        for (name, log), series in runs.items()
    }


def _mean_over_runs(runs: list[list[float]], log: bool) -> NDArray[np.float64]:
    mean: NDArray[np.float64] = np.ma.masked_invalid(runs).mean(axis=0).filled(np.nan)
    return np.exp(mean) if log else mean
