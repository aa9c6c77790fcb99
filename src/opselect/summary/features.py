"""What was learned of each feature of the context: as rows, and as the cells of a table."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

import numpy as np

from opselect.core.kernel import Kernel
from opselect.parameters.operators import outlook
from opselect.summary.operators import Rows, shortened, value_and_draws
from opselect.support.text import printable

# How many labels of a feature are printed: the most used.
SHOWN_LABELS = 12


def feature_rows(kernel: Kernel, names: Sequence[str], operators: Sequence[Any]) -> Rows:
    """A row for each group of each feature, if the policy makes use of them."""
    rows, live = [], kernel.live()
    for place, (relevance, gains, costs) in enumerate(kernel.state.tallies()):
        feature = kernel.features.members[place]
        for group in feature.describe():
            code = group.pop("code")
            context, column = kernel.features.alone(place, code), int(code - 1) % gains.shape[1]
            values = sorted(zip(live, _cautious(gains[:, column], costs[:, column]), strict=True))
            odds = sorted(zip(live, kernel.probabilities(context).tolist(), strict=True))
            params = {names[i]: outlook(kernel, i, operators[i], context) for i, _ in odds}
            rows.append(
                {"selector": "", "feature": feature.name, "relevance": relevance}
                | {"label": None, "low": None, "high": None, **group}
                | {"values": {names[index]: value for index, value in values}}
                | {"probabilities": {names[index]: chance for index, chance in odds}}
                | {"params": {name: own for name, own in params.items() if own}}
            )
    return rows


def _cautious(gains: Any, costs: Any) -> list[float]:
    """Each operator's gain per cost in a group, less one standard error, as a part of the best."""
    due = gains.sum() * costs / (costs.sum() or 1.0)
    values = (gains + 1) / (due + 1) * np.exp(-1 / np.sqrt(gains + 1))
    return list((values / values.max()).tolist())


def feature_cells(rows: Sequence[dict[str, Any]]) -> list[list[str]]:
    """A line for each group, or one for the whole of a feature that changes no choice."""
    lines = []
    for (selector, feature), members in groupby(
        rows, lambda row: (row["selector"], row["feature"])
    ):
        groups = list(members)
        name = printable(f"{selector}: {feature}" if selector else feature)
        heading = [name, f"{groups[0]['relevance']:.0%}"]
        varying = _varying_parameters(groups)
        uses = sum(group["uses"] for group in groups)
        # Each value of such a quantity was the most extreme so far, and fell into the same group.
        one_way = any(g["uses"] > 0.8 * uses and g["low"] != g["high"] for g in groups)
        if one_way or (groups[0]["relevance"] < 0.5 and not varying):
            why = "it only rises or falls: needs a second run" if one_way else "no effect found"
            lines.append([*heading, "any", f"{uses:,}", why])
            continue
        for when, alike in _stretches(groups, varying):
            uses = sum(group["uses"] for group in alike)
            lines.append([*heading, when, f"{uses:,}", _advice(alike, varying)])
            heading = ["", ""]
    return [["feature", "matters", "when", "uses", "best there"], *lines] if lines else []


def _stretches(groups: Rows, varying: set[tuple[str, str]]) -> list[tuple[str, Rows]]:
    """Each label by itself. Neighbouring groups of a quantity go together if they agree."""
    if groups[0]["label"] is not None:
        common = sorted(groups, key=lambda group: -group["uses"])[:SHOWN_LABELS]
        return [(printable(shortened(group["label"])), [group]) for group in common]
    runs = groupby(groups, lambda group: (_leader(group), _values(group, varying)))
    stretches = [list(members) for _, members in runs]
    return [(_span(alike[0]["low"], alike[-1]["high"]), alike) for alike in stretches]


def _span(low: float, high: float) -> str:
    """With as many digits as it takes to show its length to two."""
    if low == high:
        return f"{low:.12g}"
    digits = next(n for n in range(2, 18) if f"{low:.{n}g}" != f"{high:.{n}g}")
    return " to ".join(f"{float(f'{end:.{digits + 1}g}'):.15g}" for end in (low, high))


def _advice(alike: Rows, varying: set[tuple[str, str]]) -> str:
    """The best operator, its values there, and how far the next is behind."""
    leader = _leader(alike[0])
    text = ", ".join([leader, *_values(alike[0], varying)])
    means = {name: fmean(group["values"][name] for group in alike) for name in alike[0]["values"]}
    del means[leader]
    if means:
        second = max(means, key=means.__getitem__)
        text += f" (next: {second}, {means[second]:.0%} as good)"
    return printable(text)


def _leader(group: dict[str, Any]) -> str:
    return str(max(group["values"], key=group["values"].get))


def _values(group: dict[str, Any], varying: set[tuple[str, str]]) -> list[str]:
    """Those of the leader's parameters that depend on the feature."""
    leader = _leader(group)
    own = group["params"].get(leader, {})
    return [
        f"{name} = {value_and_draws(own[name])[0]}" for name in own if (leader, name) in varying
    ]


def _varying_parameters(groups: Rows) -> set[tuple[str, str]]:
    """Each operator and parameter that has another value in one group than in the rest."""
    varying = set()
    for operator, own in groups[0]["params"].items():
        for name in own:
            seen = [group["params"][operator][name] for group in groups]
            if "probabilities" in own[name]:
                odds = [each["probabilities"] for each in seen]
                differs = any(
                    max(o[v] for o in odds) > 0.3 + min(o[v] for o in odds) for v in odds[0]
                )
            else:
                differs = min(each["high"] for each in seen) < max(each["value"] for each in seen)
            if differs:
                varying.add((operator, name))
    return varying
