"""Cases in which the caller is at fault: each is refused, and nothing changes."""

import json
import math

from opselect.core.choice import UnknownChoice
from opselect.selector import Selector
from opselect.testing.trial import Trial, easy, expect, refused


def unknown_choices(trial: Trial) -> None:
    """A choice that was answered already, or is another selector's, raises `UnknownChoice`."""
    selector, twin = trial.selector(), trial.selector()
    choice, foreign = selector.select(), twin.select()
    with refused(selector, UnknownChoice, "another selector's choice"):
        trial.answer(selector, foreign, 1.0)
    trial.answer(selector, choice, 1.0)
    for again in (choice, choice.id):
        with refused(selector, UnknownChoice, "a second answer"):
            trial.answer(selector, again, 1.0)
        with refused(selector, UnknownChoice, "discarding an answered choice"):
            selector.discard(again)


def invalid_numbers(trial: Trial) -> None:
    """A negative, NaN or infinite reward or cost raises `ValueError`; the choice stays pending."""
    selector = trial.selector()
    trial.play(selector, easy(trial.best), 50)
    choices = selector.select_many(2)
    for bad in (-1.0, math.nan, math.inf):
        for what, reward, cost in (
            (f"a reward of {bad}", bad, 1.0),
            (f"a cost of {bad}", 1.0, bad),
        ):
            with refused(selector, ValueError, what):
                trial.answer(selector, choices[0], reward, cost)
            with refused(selector, ValueError, f"a batch with {what}"):
                selector.update_many(choices, [1.0, reward], [1.0, cost], fitness=[0.0, 0.0])
    selector.update_many(choices, [1.0, 0.0], fitness=[0.0, 1.0])
    expect(selector.pending == 0, "choices stayed pending after a valid answer")


def damaged_json(trial: Trial) -> None:
    """JSON that was cut, edited or never a selector raises `ValueError`."""
    selector = trial.selector()
    trial.play(selector, easy(trial.best), 50)
    text = selector.to_json()
    document = json.loads(text)
    edited = document["selector"] | {"live": [*range(trial.size + 1)]}
    damaged = {
        "truncated JSON": text[: len(text) // 2],
        "foreign JSON": '{"weights": [1, 2]}',
        "JSON of a later version": json.dumps(document | {"version": document["version"] + 1}),
        "JSON that names a function": json.dumps(document | {"policy": "os.getcwd()"}),
        "edited JSON": json.dumps(document | {"selector": edited}),
    }
    for what, bad in damaged.items():
        with refused(selector, ValueError, what):
            Selector.from_json(bad, trial.names, trial.policy)


CHECKS = (unknown_choices, invalid_numbers, damaged_json)
