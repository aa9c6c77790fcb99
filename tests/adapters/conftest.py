import sys

import pytest

import opselect
from opselect.adapters import outcomes


def every_policy():
    rules = [getattr(opselect, name) for name in opselect.__all__]
    rules = [rule for rule in rules if isinstance(rule, type) and issubclass(rule, opselect.Policy)]
    return [rule() for rule in rules if rule not in (opselect.Policy, opselect.Fixed)]


@pytest.fixture(params=every_policy(), ids=lambda policy: type(policy).__name__)
def policy(request):
    return request.param


@pytest.fixture
def total():
    """The sum of a column of an adapter's summary, over one selector's rows or one operator's."""

    def total(adapter, column, selector="", name=None):
        rows = [row for row in adapter.summary().rows() if row["selector"] == selector]
        return sum(row[column] for row in rows if name in (None, row["name"]))

    return total


@pytest.fixture
def survival(monkeypatch):
    """Fills with whether each answered choice's child survived, by the choice's id."""
    found, teach = {}, outcomes.teach

    def noting(selector, told, weights):
        found.update({choice.id: survived for choice, _, survived in told})
        teach(selector, told, weights)

    for module in ("outcomes", "deap", "pymoo.generations"):
        if f"opselect.adapters.{module}" in sys.modules:
            monkeypatch.setattr(f"opselect.adapters.{module}.teach", noting)
    return found
