import pytest

from opselect import Selector


@pytest.fixture(scope="session")
def odds():
    """The next pick's probabilities after a history of (operator, reward)."""

    def after(policy, history, size=2):
        selector = Selector(size, policy, seed=0)
        for index, reward in history:
            selector.update(selector.select([index]), reward)
        return pytest.approx(list(selector.probabilities().values()), abs=1e-9)

    return after


@pytest.fixture(scope="session")
def play():
    """Run a selector on a function from an operator's index to its reward; return the picks."""

    def run(selector, reward, steps, allowed=None):
        picks = []
        for _ in range(steps):
            choice = selector.select(allowed)
            selector.update(choice, reward(choice.index))
            picks.append(choice.index)
        return picks

    return run
