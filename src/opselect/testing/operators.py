"""Cases in which the operators are hidden, come and go, or are very few or many."""

import numpy as np

from opselect.core.naming import MAX_OPERATORS
from opselect.selector import Selector
from opselect.testing.trial import NotApplicable, Trial, easy, expect, expect_probabilities, refused


def masks(trial: Trial) -> None:
    """With the best operator hidden, the best of the rest is favoured; with all hidden, none."""
    selector, second = trial.selector(), trial.best - 1
    usual = easy(second)

    def problem(index: int) -> float:
        return 1.0 if index == trial.best else 0.8 * usual(index)

    trial.play(selector, problem, 500)
    if rest := [index for index in range(trial.size) if index != trial.best]:
        picks = trial.play(selector, problem, allowed=rest)
        expect(trial.best not in picks, "a hidden operator was chosen")
        trial.expect_lead(picks, second, "with a better one hidden", size=len(rest))
    for index, name in enumerate(trial.names):
        for allowed in ([name], [index], np.arange(trial.size) == index):
            choice = selector.select(allowed)
            expect(choice.index == index, f"allowed={allowed!r} gave operator {choice.index}")
            trial.answer(selector, choice, problem(index))
    for nothing in ([], [False] * trial.size):
        with refused(selector, ValueError, f"allowed={nothing}"):
            selector.select(nothing)


def added_operator(trial: Trial) -> None:
    """An operator added in mid-run, with choices pending, gets a fair trial."""
    selector, problem = trial.selector(), easy(trial.size)
    trial.play(selector, problem, 1000)
    flying = selector.select_many(10)
    _change(trial, "one more operator", selector, "add", None, "added in mid-run")
    for choice in flying:
        trial.answer(selector, choice, problem(choice.index))
    picks = trial.play(selector, problem)
    expect(trial.size in picks, f"a new operator was not tried in {len(picks):,} steps")
    trial.expect_lead(picks, trial.size, "after it was added", size=trial.size + 1)


def removed_operator(trial: Trial) -> None:
    """A removed operator is never chosen again, and its late rewards are accepted."""
    selector, problem = trial.selector(), easy(trial.best)
    trial.play(selector, problem, 500)
    gone = 0
    flying = [*selector.select_many(3, [gone]), *selector.select_many(10)]
    uses = selector.summary().rows()[gone]["uses"] + sum(c.index == gone for c in flying)
    _change(trial, "one operator fewer", selector, "remove", gone)
    for choice in flying:
        trial.answer(selector, choice, problem(choice.index))
    picks = trial.play(selector, problem)
    expect(gone not in picks, "a removed operator was chosen")
    counted = selector.summary().rows()[gone]["uses"]
    expect(counted == uses, f"a removed operator had {uses} rewards, and {counted} were counted")
    trial.expect_lead(picks, trial.best, "after another was removed", size=trial.size - 1)


def one_operator(trial: Trial) -> None:
    """A single operator works."""
    selector = _sized(trial, 1)
    trial.play(selector, easy(None), 300)
    odds = selector.probabilities()
    expect(odds == {"0": 1.0}, f"the probabilities of a single operator are {odds}")


def many_operators(trial: Trial) -> None:
    """A thousand operators work, and more than the limit are refused."""
    with refused(trial.selector(), ValueError, f"a selector of {MAX_OPERATORS + 1:,} operators"):
        Selector(MAX_OPERATORS + 1, trial.policy)
    selector = _sized(trial, 1000)
    tried = len(set(trial.play(selector, easy(500), 1500)))
    if trial.has_defaults:
        expect(tried >= 100, f"1,500 steps tried only {tried} of 1,000 operators")
    expect_probabilities(selector, "with 1,000 operators")


def numpy_arguments(trial: Trial) -> None:
    """NumPy's scalars and arrays do what Python's numbers and lists do."""
    plain = trial.selector(seed=3)
    typed = Selector(np.array(trial.names), trial.policy, seed=np.int64(3))
    rewards = [0.0, 0.5, 1.0, 0.25]
    for _ in range(50):
        ours = plain.select_many(4, [True] * trial.size)
        theirs = typed.select_many(np.int32(4), np.ones(trial.size, dtype=bool))
        expect(
            [choice.name for choice in ours] == [choice.name for choice in theirs],
            "NumPy arguments led to other choices than plain ones",
        )
        plain.update_many(ours, rewards, [2] * 4, fitness=rewards[::-1])
        ids, array = np.array([choice.id for choice in theirs]), np.array(rewards, dtype=np.float32)
        typed.update_many(ids, array, np.full(4, 2), fitness=array[::-1])
        plain.update(plain.select(), 1, 0.5, fitness=2)
        typed.update(np.int64(typed.select().id), np.True_, np.float32(0.5), fitness=np.uint8(2))


def _change(trial: Trial, what: str, selector: Selector, method: str, *arguments: object) -> None:
    """Add or remove an operator. A policy that refuses must leave the selector as it was."""
    try:
        getattr(selector, method)(*arguments)
    except ValueError as error:
        with refused(selector, ValueError, f"{method}()"):
            getattr(selector, method)(*arguments)
        raise _unsuited(trial, error, what) from None


def _sized(trial: Trial, size: int) -> Selector:
    try:
        return Selector(size, trial.policy, seed=0)
    except ValueError as error:
        raise _unsuited(trial, error, f"K = {size:,}") from None


def _unsuited(trial: Trial, error: ValueError, what: str) -> Exception:
    """Explicit parameters may rule out a number of operators. Defaults may not."""
    return (
        error if trial.has_defaults else NotApplicable(f"the policy's parameters rule out {what}")
    )


CHECKS = (masks, added_operator, removed_operator, one_operator, many_operators, numpy_arguments)
