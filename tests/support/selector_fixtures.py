"""A selector in mid-run, as the fixtures hold one for each policy, and how it goes on."""

import copy
import json
import pickle
from pathlib import Path
from unittest import mock

from sample_policies import EpsilonGreedy, answer, play

import opselect
from opselect import Categorical, Integer, Real, Selector, tunable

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


TUNABLE = [
    tunable("remove", size=Integer(2, 60, log=True), order=Categorical(["near", "far", None])),
    tunable("nudge", step=Real(-1, 1)),
    "swap",
]


def play_with_values(selector, steps):
    """Answers what is pending, and goes on. Returns the names and the values that were drawn."""
    choices = []
    for _ in range(steps):
        for choice in selector.pending_choices():
            size, step = choice.params.get("size", 0), choice.params.get("step", 0)
            gains = size > 20 or step > 0.3 or choice.params.get("order") == "far"
            selector.update(choice, gains * (choice.id % 3), 1 + size / 10)
        choices += selector.select_many(2)
    return [[choice.name, *choice.params.values()] for choice in choices]


def with_parameters(policy):
    selector = Selector(TUNABLE, policy, seed=1, record=True)
    selector.observe("remove", 1, params={"size": 7})
    play_with_values(selector, 40)
    return selector


def play_in_context(selector, steps):
    """Answers what is pending, and goes on. Returns the names and the values that were drawn."""
    choices = []
    for _ in range(steps):
        for choice in selector.pending_choices():
            suits = choice.index == choice.id % 2 and choice.params.get("step", 1) > 0
            selector.update(choice, suits * (1 + choice.id % 3), 1 + choice.index)
        contexts = [{"odd": odd, "level": len(choices) % 7} for odd in (False, True)]
        choices += selector.select_many(2, context=contexts)
    return [[choice.name, *choice.params.values()] for choice in choices]


def with_context(prior=None):
    """Without a `prior` of odds, it has one from a run that had those."""
    selector = Selector(TUNABLE, seed=1, prior=prior or with_context({"swap": 1, "nudge": 3}))
    play(selector.spawn(2, "repair"), 5)
    play_in_context(selector, 40)
    return selector


def objects_start(policy):
    selector = opselect.Selector([min, max], policy, seed=1)
    selector.spawn([abs, round], "repair")
    play(selector, 30)
    unpicklable = opselect.Selector({"lambda": lambda: None}, policy, seed=1)
    detector = opselect.PageHinkley(threshold=3)
    for value in (5, 5, 5, 3):
        detector.update(value)
    own = opselect.Selector(3, EpsilonGreedy(), seed=1)
    play(own, 30)
    return {
        "selector": selector,
        "choices": [selector.select(), unpicklable.select()],
        "from JSON": opselect.Selector.from_json(selector.to_json(), [min, max]),
        "own policy": own,
        "summary": selector.summary(),
        "solutions": opselect.Solutions([3, 1, 2], goal="max"),
        "measures": [opselect.improvement, opselect.relative_improvement, opselect.dominated_share],
        "detector": detector,
    }


def load(path, operators=None):
    """What a fixture holds, once each selector in it is seen to have all that was stored."""
    data, stored = path.read_bytes(), []
    if path.suffix == ".json":
        loaded, tree = Selector.from_json(data, operators), json.loads(data)["selector"]
        stored = [(loaded, tree)]
        stored += [(loaded.children[name], branch) for name, branch in tree["children"]]
    else:
        restore = Selector.__setstate__

        def restore_and_note(selector, saved):
            stored.append((selector, copy.deepcopy(saved[1])))
            restore(selector, saved)

        with mock.patch.object(Selector, "__setstate__", restore_and_note):
            loaded = pickle.loads(data)
    assert stored
    for selector, snapshot in stored:
        check_whole(selector, snapshot)
    return loaded


def check_whole(selector, snapshot):
    """The operators, totals, pending choices and history are those in the file's snapshot."""
    names = snapshot["names"]
    assert list(selector.names) == names
    assert list(selector.operators) == [names[index] for index in sorted(snapshot["live"])]
    rows = [row for row in selector.summary().rows() if not row["selector"]]
    for total in ("uses", "successes", "gain", "cost", "discards"):
        assert [row[total] for row in rows] == list(snapshot["totals"][total])
    # A ticket begins with its id, its operator's index, and a status that is 1 while it is pending.
    pending = [(entry[0], entry[1]) for entry in snapshot["ledger"]["entries"] if entry[2] == 1]
    assert [(choice.id, choice.index) for choice in selector.pending_choices()] == pending
    if snapshot["history"] is not None:
        for column, name in enumerate(("id", "index", "reward", "cost")):
            assert selector.history[name].tolist() == snapshot["history"][column::4]
