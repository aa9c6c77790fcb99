"""The scenarios of Thierens (GECCO 2005) and of Da Costa et al. (GECCO 2008).

Of K operators, the one of rank k = 1 … K has the expected reward m = K + 1 − k:

    uniform    uniform on [m − 1, m + 1]
    boolean    2K with probability m / 2K, else 0
    outlier    10 m with probability 0.1, else 0

The ranks change with each epoch. The papers have K = 5 and the sequence below.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opselect.lab.simulation.table_scenario import MAX_CELLS, RewardModel, TableScenario
from opselect.support.checks import whole
from opselect.support.text import closest

KINDS = ("uniform", "boolean", "outlier")
PUBLISHED_SEQUENCE = "01234 41203 24301 12043 41230 31420 04213 23104 14302 40231"


class Scenario(TableScenario):
    """Operators whose ranks change with each epoch; by default, a scenario of the papers.

    Args:
        kind: `"uniform"`, `"boolean"`, `"outlier"`, or your own reward model: a function
            `(mean, rng) -> reward` of the operator's expected reward and a NumPy generator.
        epoch: The steps in an epoch.
        operators: How many operators there are; by default 5, or as many as `sequence` has.
        sequence: For each epoch, the operators from best to worst, as lists or as groups of
            digits (`"012 201"`); or `"random"`, for new ranks in each epoch of each run. The
            default is the published sequence for five operators, and otherwise random.
        epochs: How many epochs a run has; by default 10, or as many as `sequence` has.
            A sequence that is too short starts again.

    Examples:
        >>> scenario = Scenario("boolean", epoch=50)
        >>> scenario.uniform_total, scenario.best_total
        (1500.0, 2500.0)
    """

    def __init__(
        self,
        kind: str | RewardModel,
        epoch: int = 200,
        *,
        operators: int | None = None,
        sequence: str | Sequence[Sequence[int]] | None = None,
        epochs: int | None = None,
    ) -> None:
        if not callable(kind) and kind not in KINDS:
            raise ValueError(
                f"unknown scenario {kind!r}: did you mean {closest(str(kind), KINDS)!r}?"
            )
        self.kind, self.epoch = kind, whole("epoch", epoch)
        given = {"operators": operators, "sequence": sequence, "epochs": epochs}
        self._given = "".join(f", {key}={v!r}" for key, v in given.items() if v is not None)

        count = 5 if operators is None else whole("operators", operators)
        if sequence is None:
            sequence = PUBLISHED_SEQUENCE if count == 5 else "random"
        shuffle = isinstance(sequence, str) and sequence == "random"
        orders: Sequence[Sequence[int]] = [range(count)] if shuffle else _orders(sequence)
        if operators is None:
            count = len(orders[0])
        epochs = (10 if shuffle else len(orders)) if epochs is None else whole("epochs", epochs)
        if epochs * count > MAX_CELLS:
            raise ValueError(f"epochs × operators must be at most {MAX_CELLS:,}")
        for number, order in enumerate(orders, 1):
            if sorted(order) != list(range(count)):
                raise ValueError(
                    f"epoch {number} of the sequence must list the operators 0 to {count - 1} "
                    f"once each, not {list(order)}"
                )

        means = np.resize(count - np.argsort(orders, axis=1), (epochs, count))
        rewards: dict[str, Any] = {"sizes": means, "noise": kind}
        if kind == "boolean":
            rewards = {"sizes": 2 * count, "rates": means / (2 * count)}
        elif kind == "outlier":
            rewards = {"sizes": 10 * means, "rates": 0.1}
        label = getattr(kind, "__name__", kind)
        super().__init__(**rewards, lengths=epoch, shuffle=shuffle, name=f"{label}-{epoch}")

    def __repr__(self) -> str:
        kind = getattr(self.kind, "__name__", repr(self.kind))
        return f"Scenario({kind}, epoch={self.epoch}{self._given})"


def _orders(sequence: str | Sequence[Sequence[int]]) -> list[list[int]]:
    groups = sequence.replace(",", " ").split() if isinstance(sequence, str) else sequence
    try:
        orders = [list(map(int, group) if isinstance(group, str) else group) for group in groups]
    except (TypeError, ValueError):
        orders = []
    if not orders or not orders[0]:
        raise ValueError(
            "sequence must be 'random' or each epoch's operators from best to worst, such as "
            f"[[0, 1, 2], [2, 0, 1]] or '012 201', not {sequence!r}"
        )
    return orders
