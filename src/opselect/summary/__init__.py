"""What a selector did and learned, as rows, as text tables and as HTML for a notebook."""

import html
from collections.abc import Sequence
from typing import Any

from opselect.summary.features import feature_cells
from opselect.summary.operators import operator_cells, parameter_cells
from opselect.support.text import text_table


class Summary:
    """What each operator did. Print it, show it in a notebook, or take its `rows`."""

    _features: Sequence[dict[str, Any]] = ()  # for one that an earlier release pickled

    def __init__(self, rows: list[dict[str, Any]], features: Sequence[dict[str, Any]] = ()) -> None:
        self._rows, self._features = rows, features

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each operator. A figure that is not yet defined is `None`.

        `selector` is "" or the name given to `spawn`. `uses`, `share`, `successes`,
        `success_rate`, `gain`, `cost`, `cost_share`, `gain_per_cost` and `discards` cover the run.
        So do `accepted_rate`, the share of its children that the search went on from, and
        `net_gain`, its accepted gains less its accepted losses. These two need the verdict on most
        steps, given or inferred; an inferred tie counts as accepted. For tuples, a gain is that of
        the first entry that differs, and several objectives have no net gain.
        `value` is the policy's estimate of the reward per cost now, and `uncertainty` its standard
        error, where the policy has them. The others are `name`, `pending`, `probability` (of being
        chosen next) and `removed`.

        `params` has a dict for each of the operator's parameters, with its present `value`. A
        number also has `low` and `high`, between which about two draws in three fall. A
        `Categorical` has the `probabilities` of its values, by their names.
        """
        return [dict(row) for row in self._rows]

    def parameter_table(self) -> str:
        """Each parameter's present value and usual draws, as text; empty if there are none."""
        return text_table(parameter_cells(self._rows), right=(False, False, True, False))

    def features(self) -> list[dict[str, Any]]:
        """A dict for each group of each feature of the context: what was learned there.

        `feature` is its name, and `relevance` the probability that it bears on the operators'
        outcomes. The group is a `label`, or the range of a quantity from `low` to `high`, and
        came `uses` times in this run. `values` has what each operator has gained there for its
        cost, by a cautious estimate and as a part of the best. `probabilities` are those of a
        choice there now, and `params` has each `tunable` operator's, as in `rows`. `selector` is
        as in `rows` too.
        """
        return [dict(row) for row in self._features]

    def feature_table(self) -> str:
        """Which operator is best where, as text; empty if no context was used."""
        return text_table(feature_cells(self._features), right=(False, True, False, True, False))

    def __repr__(self) -> str:
        tables = (
            text_table(operator_cells(self._rows)),
            self.parameter_table(),
            self.feature_table(),
        )
        return "\n\n".join(filter(None, tables))

    def _repr_html_(self) -> str:
        tables = (
            operator_cells(self._rows),
            parameter_cells(self._rows),
            feature_cells(self._features),
        )
        return "".join(map(_html_table, filter(None, tables)))


def _html_table(lines: list[list[str]]) -> str:
    rows = []
    for number, line in enumerate(lines):
        tag = "td" if number else "th"
        rows.append("".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in line))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
