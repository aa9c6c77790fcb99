"""Cases in which a run must come out the same: in a copy, in another process, under threads."""

import copy
import json
import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from opselect.selector import Selector
from opselect.testing.trial import NotApplicable, Trial, easy, expect

# Set in the second process, which imports the policy's module: that may itself run the checks.
NESTED = "OPSELECT_CHECKING_POLICY"
REPLAY = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from opselect.testing.copies import Trial, replay
try:
    policy = pickle.load(sys.stdin.buffer)
except (ImportError, AttributeError):
    print("\\nnull")
else:
    print("\\n", replay(Trial(policy)))
"""


def saving(trial: Trial) -> None:
    """A copy taken in mid-run, with choices pending, goes on exactly as the original does."""
    selector = trial.selector()
    trial.play(selector, easy(trial.best), 333)
    flying = selector.select_many(7)
    selector.discard(flying.pop())
    copies = {
        "deepcopy": copy.deepcopy(selector),
        "JSON": Selector.from_json(selector.to_json(), trial.names[::-1], trial.policy),
    }
    if _pickles(trial):
        copies["pickle"] = pickle.loads(pickle.dumps(selector))

    def go_on(selector: Selector) -> list[int]:
        for choice in flying:
            trial.answer(selector, choice, 0.5)
        return trial.play(selector, easy(0, seed=1), 1000)

    expected = go_on(selector)
    for form, twin in copies.items():
        expect(
            go_on(twin) == expected,
            f"a copy by {form} made other choices than the original: "
            "keep all that is learned in columns, buffers and scalars",
        )
    if "pickle" not in copies:
        raise NotApplicable("pickle cannot find the policy's class by its name")


def replay(trial: Trial) -> list[int]:
    return trial.play(trial.selector(seed=7), easy(trial.best), 300)


def same_seed(trial: Trial) -> None:
    """One seed gives one run, whatever else is asked or run, and in any process."""
    before = _global_random_state()
    expected = replay(trial)
    expect(_global_random_state() == before, "the global random state moved: use self.random")
    selector, other = trial.selector(seed=7), trial.selector(seed=8)
    problem, picks = easy(trial.best), []
    for step in range(30):
        picks += trial.play(selector, problem, 10)
        trial.play(other, easy(0), 10)
        if step % 10 == 0:
            selector.probabilities()
            selector.summary()
    expect(
        picks == expected,
        "the same seed gave other choices beside a second selector, or after probabilities()",
    )
    unreachable = NotApplicable("another process cannot import the policy's class")
    if NESTED in os.environ or not _pickles(trial):
        raise unreachable
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    process = subprocess.run(
        [sys.executable, "-c", REPLAY],
        input=pickle.dumps(sys.path) + pickle.dumps(trial.policy),
        env=os.environ | {NESTED: "1", "PYTHONHASHSEED": hash_seed},
        capture_output=True,
    )
    expect(process.returncode == 0, f"another process failed: {process.stderr.decode()[-500:]}")
    elsewhere = json.loads(process.stdout.splitlines()[-1])
    if elsewhere is None:
        raise unreachable
    expect(elsewhere == expected, "the same seed gave other choices in another process")


def threads(trial: Trial) -> None:
    """Threads that share a selector lose no update, and can copy it at any time."""
    selector = trial.selector()
    workers, rounds, steps = 4, 5, 200

    def work(seed: int) -> list[int]:
        picks = []
        for _ in range(rounds):
            picks += trial.play(selector, easy(trial.best, seed), steps)
            copy.deepcopy(selector)
        return picks

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(workers) as pool:
            picks = [index for run in pool.map(work, range(workers)) for index in run]
    finally:
        sys.setswitchinterval(interval)
    chosen = [picks.count(index) for index in range(trial.size)]
    counted = [row["uses"] for row in selector.summary().rows()]
    expect(counted == chosen, f"threads answered {chosen} choices, and {counted} were counted")
    if _pickles(trial):
        loaded = pickle.loads(pickle.dumps(selector))
        expect(loaded.to_json() == selector.to_json(), "after threads, a pickle came back changed")


def _pickles(trial: Trial) -> bool:
    """A class made inside a function does not, through no fault of its rule."""
    try:
        pickle.dumps(type(trial.policy))
    except (pickle.PicklingError, AttributeError):
        return False
    return True


def _global_random_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


CHECKS = (saving, same_seed, threads)
