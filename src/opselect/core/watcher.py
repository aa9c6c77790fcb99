"""A way to follow what a selector does without changing it, as the lab does."""

from typing import Any

from opselect.core.choice import Choice


class Watcher:
    """Give one to `Selector.watch`. Each method is called after the fact, and does nothing here."""

    def chose(self, choice: Choice) -> None:
        """The selector made a choice, alone or in a batch."""

    def added(self, selector: Any, name: str) -> None:
        """The selector was given another operator."""

    def spawned(self, child: Any, name: str) -> None:
        """The selector spawned another, which has no watcher yet."""

    def made_acceptance(self, acceptance: Any) -> None:
        """The selector's `acceptance` was called, and returns this."""

    def reported(self, objective: Any, cost: float, goal: str) -> None:
        """A step of the search was reported. `objective` is the better of its two objectives.

        Of `Solutions` it is (violation, objective), with the violation negated under "max".
        """
