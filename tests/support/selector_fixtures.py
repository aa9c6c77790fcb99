"""Saves a selector in mid-run for each exported policy that has no fixture yet.

    python tests/support/selector_fixtures.py

A fixture stands for a file that a user holds, so this never replaces one.
"""

import json
import pickle
from pathlib import Path

from sample_policies import answer, exported, play

from opselect import Selector

FOLDER = Path(__file__).parents[1] / "fixtures" / "selector-v1"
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


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    index = FOLDER / "later-choices.json"
    recorded = json.loads(index.read_text()) if index.exists() else {}
    for name, policy in exported().items():
        if name not in recorded:
            selector = in_mid_run(policy)
            (FOLDER / f"{name}.json").write_text(selector.to_json() + "\n")
            (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(selector, protocol=4))
            recorded[name] = go_on(selector)
    index.write_text(json.dumps(recorded, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
