"""What each operator did, as rows, as a text table and as HTML for a notebook."""

import html
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from opselect.core.kernel import Kernel
from opselect.parameters.operators import outlook
from opselect.support.text import printable, text_table

# Key, heading and format of each column. The optional ones are shown if any row has them.
ALWAYS = (
    ("uses", "uses", ","),
    ("share", "share", ".1%"),
    ("cost_share", "of cost", ".1%"),
    ("successes", "successes", ","),
    ("success_rate", "rate", ".1%"),
    ("gain", "gain", ".4g"),
    ("gain_per_cost", "gain/cost", ".3g"),
)
OPTIONAL = (
    ("value", "recent value", ".3g"),
    ("uncertainty", "+/-", ".2g"),
    ("discards", "discards", ","),
    ("pending", "pending", ","),
)
# How many of a `Categorical`'s values are printed, and how many letters of each.
SHOWN_VALUES, LONGEST_VALUE = 3, 24


def operator_rows(
    kernel: Kernel, names: Sequence[str], operators: Sequence[Any]
) -> list[dict[str, Any]]:
    """A row for each operator of one selector, removed ones included."""
    totals, estimates = kernel.all_totals(), kernel.estimates()
    all_uses, all_cost = sum(totals["uses"]), sum(totals["cost"])
    pending = Counter(index for _, index in kernel.pending())
    probability = dict(zip(kernel.live(), kernel.probabilities().tolist(), strict=True))
    known = {}
    if estimates is not None:
        pairs = zip(kernel.live(), np.column_stack(estimates).tolist(), strict=True)
        known = {index: pair for index, pair in pairs if np.isfinite(pair).all()}
    rows = []
    for index, name in enumerate(names):
        uses, successes, gain, cost, discards = (column[index] for column in totals.values())
        value, uncertainty = known.get(index, (None, None))
        rows.append(
            {
                "selector": "",
                "name": name,
                "uses": int(uses),
                "share": uses / all_uses if uses else 0.0,
                "successes": int(successes),
                "success_rate": successes / uses if uses else None,
                "gain": gain,
                "cost": cost,
                "cost_share": cost / all_cost if 0 < all_cost < math.inf else None,
                "gain_per_cost": gain / cost if cost else None,
                "value": value,
                "uncertainty": uncertainty,
                "discards": int(discards),
                "pending": pending[index],
                "probability": probability.get(index, 0.0),
                "removed": index not in probability,
                "params": outlook(kernel.parameters_of(index), operators[index]),
            }
        )
    return rows


class Summary:
    """What each operator did. Print it, show it in a notebook, or take its `rows`."""

    def __init__(self, rows: list[dict[str, Any]]) -> None:
        self._rows = rows

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each operator. A figure that is not yet defined is `None`.

        `selector` is "" or the name given to `spawn`. `uses`, `share`, `successes`,
        `success_rate`, `gain`, `cost`, `cost_share`, `gain_per_cost` and `discards` cover the run.
        `value` is the policy's estimate of the reward per cost now, and `uncertainty` its standard
        error, where the policy has them. The others are `name`, `pending`, `probability` (of being
        chosen next) and `removed`.

        `params` has a dict for each of the operator's parameters, with its present `value`. A
        number also has `low` and `high`, between which about two draws in three fall. A
        `Categorical` has the `probabilities` of its values, by their names.
        """
        return [dict(row) for row in self._rows]

    def parameter_table(self) -> str:
        """Each parameter's present value and spread, as text; empty if there are none."""
        return text_table(self._parameter_cells(), right=(False, False, True, False))

    def _cells(self) -> list[list[str]]:
        shown = [*ALWAYS, *(c for c in OPTIONAL if any(row[c[0]] for row in self._rows))]
        lines = [["operator", *(heading for _, heading, _ in shown)]]
        for row in self._rows:
            figures = (
                "-" if row.get(key) is None else format(row[key], form) for key, _, form in shown
            )
            lines.append([_label(row), *figures])
        return lines

    def _parameter_cells(self) -> list[list[str]]:
        lines = [
            [_label(row), printable(name), *_value_and_spread(parameter)]
            for row in self._rows
            for name, parameter in row.get("params", {}).items()
        ]
        return [["operator", "parameter", "value", "spread"], *lines] if lines else []

    def __repr__(self) -> str:
        return f"{text_table(self._cells())}\n\n{self.parameter_table()}".rstrip()

    def _repr_html_(self) -> str:
        return "".join(map(_html_table, filter(None, (self._cells(), self._parameter_cells()))))


def _label(row: dict[str, Any]) -> str:
    label = f"{row['selector']}: {row['name']}" if row["selector"] else row["name"]
    return printable(label) + " (removed)" * int(row["removed"])


def _value_and_spread(parameter: dict[str, Any]) -> tuple[str, str]:
    if odds := parameter.get("probabilities"):
        first = sorted(odds, key=odds.get, reverse=True)[:SHOWN_VALUES]
        labels = [printable(_shortened(name)) for name in first]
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


def _shortened(name: str) -> str:
    half = LONGEST_VALUE // 2
    return name if len(name) <= LONGEST_VALUE else f"{name[:half]}…{name[-half:]}"


def _html_table(lines: list[list[str]]) -> str:
    rows = []
    for number, line in enumerate(lines):
        tag = "td" if number else "th"
        rows.append("".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in line))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
