"""What each operator did: as rows, and as the cells of its table and that of its parameters."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from opselect.core.kernel import Kernel
from opselect.parameters.operators import outlook
from opselect.support.text import printable

Rows = list[dict[str, Any]]

# Key, heading and format of each column. The optional ones are shown if any row has them.
ALWAYS = (
    ("uses", "uses", ","),
    ("share", "share", ".1%"),
    ("cost_share", "of cost", ".1%"),
    ("successes", "successes", ","),
    ("success_rate", "rate", ".1%"),
    ("accepted_rate", "accepted", ".1%"),
    ("gain", "gain", ".4g"),
    ("net_gain", "net gain", ".4g"),
    ("gain_per_cost", "gain/cost", ".3g"),
)
OF_VERDICTS = ("accepted_rate", "net_gain")  # These need to know what the search accepted.
OPTIONAL = (
    ("value", "recent value", ".3g"),
    ("uncertainty", "+/-", ".2g"),
    ("discards", "discards", ","),
    ("pending", "pending", ","),
)
# How many of a `Categorical`'s values are printed, and how many letters of each.
SHOWN_VALUES, LONGEST_VALUE = 3, 24


def operator_rows(kernel: Kernel, names: Sequence[str], operators: Sequence[Any]) -> Rows:
    """A row for each operator of one selector, removed ones included."""
    totals, estimates = kernel.all_totals(), kernel.estimates()
    all_uses, all_cost = sum(totals["uses"]), sum(totals["cost"])
    pending = Counter(index for _, index in kernel.pending())
    probability = dict(zip(kernel.live(), kernel.probabilities().tolist(), strict=True))
    known = {}
    if estimates is not None:
        pairs = zip(kernel.live(), np.column_stack(estimates).tolist(), strict=True)
        known = {index: pair for index, pair in pairs if np.isfinite(pair).all()}
    # A few stray verdicts would not tell the truth about a run.
    judged = sum(totals["judged"]) > 0.5 * all_uses
    rows = []
    for index, name in enumerate(names):
        own = {key: column[index] for key, column in totals.items()}
        uses, successes, gain, cost = own["uses"], own["successes"], own["gain"], own["cost"]
        value, uncertainty = known.get(index, (None, None))
        rows.append(
            {
                "selector": "",
                "name": name,
                "uses": int(uses),
                "share": uses / all_uses if uses else 0.0,
                "successes": int(successes),
                "success_rate": successes / uses if uses else None,
                "accepted_rate": own["accepted"] / own["judged"]
                if judged and own["judged"]
                else None,
                "gain": gain,
                "net_gain": own["net"]
                if judged and own["judged"] and math.isfinite(own["net"])
                else None,
                "cost": cost,
                "cost_share": cost / all_cost if 0 < all_cost < math.inf else None,
                "gain_per_cost": gain / cost if 0 < cost < math.inf else None,
                "value": value,
                "uncertainty": uncertainty,
                "discards": int(own["discards"]),
                "pending": pending[index],
                "probability": probability.get(index, 0.0),
                "removed": index not in probability,
                "params": outlook(kernel, index, operators[index]),
            }
        )
    return rows


def operator_cells(rows: Rows) -> list[list[str]]:
    judged = any(row.get("accepted_rate") is not None for row in rows)
    shown = [c for c in ALWAYS if judged or c[0] not in OF_VERDICTS]
    shown += [c for c in OPTIONAL if any(row[c[0]] for row in rows)]
    lines = [["operator", *(heading for _, heading, _ in shown)]]
    for row in rows:
        figures = (
            "-" if row.get(key) is None else format(row[key], form) for key, _, form in shown
        )
        lines.append([_label(row), *figures])
    return lines


def parameter_cells(rows: Rows) -> list[list[str]]:
    lines = [
        [_label(row), printable(name), *value_and_draws(parameter)]
        for row in rows
        for name, parameter in row.get("params", {}).items()
    ]
    return [["operator", "parameter", "value", "usual draws"], *lines] if lines else []


def _label(row: dict[str, Any]) -> str:
    label = f"{row['selector']}: {row['name']}" if row["selector"] else row["name"]
    return printable(label) + " (removed)" * int(row["removed"])


def value_and_draws(parameter: dict[str, Any]) -> tuple[str, str]:
    if odds := parameter.get("probabilities"):
        first = sorted(odds, key=odds.get, reverse=True)[:SHOWN_VALUES]
        labels = [printable(shortened(name)) for name in first]
        shares = [f"{label} {odds[name]:.0%}" for label, name in zip(labels, first, strict=True)]
        return labels[0], ", ".join(shares) + ", …" * (len(odds) > SHOWN_VALUES)
    numbers = [parameter[key] for key in ("value", "low", "high")]
    if isinstance(numbers[0], int):
        return f"{numbers[0]:,}", f"{numbers[1]:,} to {numbers[2]:,}"
    # With as many digits as it takes to tell them apart.
    for digits in range(3, 18):
        value, low, high = (f"{number:.{digits}g}" for number in numbers)
        if len({value, low, high}) == len(set(numbers)):
            break
    return value, f"{low} to {high}"


def shortened(name: str) -> str:
    half = LONGEST_VALUE // 2
    return name if len(name) <= LONGEST_VALUE else f"{name[:half]}…{name[-half:]}"
