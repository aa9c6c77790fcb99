"""A selector in mid-run, as the fixtures hold one for each policy, and how it goes on."""

from pathlib import Path

from sample_policies import answer, play

from opselect import Selector

FIXTURES = Path(__file__).parents[1] / "fixtures"
OPERATORS = ["swap", "insert", "reverse", "shuffle"]


def in_mid_run(policy):
    """With a removed operator, a spawned selector, a discard and choices pending."""
    selector = Selector(OPERATORS, policy, seed=1, record=True)
    play(selector.spawn(OPERATORS, "repair"), 5)
    play(selector, 40)
    selector.discard(selector.select())
    selector.select_many(4)
    selector.select("insert")
    selector.remove("insert")
    return selector


def go_on(selector):
    for choice in reversed(selector.pending_choices()):
        answer(selector, choice)
    runs = (play(selector, 80), play(selector.children["repair"], 20))
    return " ".join("".join(map(str, picks)) for picks in runs)
