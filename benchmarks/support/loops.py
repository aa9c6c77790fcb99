"""The same loop of choice and update in each library. A step takes a row of rewards by operator."""

import numpy as np


def reward_rows(size, best_rate=0.5):
    """The last operator succeeds at `best_rate`, and the first a fifth as often."""
    rng = np.random.default_rng(0)
    succeeded = rng.random((997, size)) < best_rate * np.linspace(0.2, 1, size)
    return (succeeded * rng.random((997, size))).tolist()


def selector_loop(selector, rows):
    for rewards in rows:
        choice = selector.select()
        selector.update(choice, rewards[choice.index])


def river_loop(policy, size, rows):
    arms = list(range(size))
    for rewards in rows:
        arm = policy.pull(arms)
        policy.update(arm, rewards[arm])


def alns_loop(scheme, rows):
    from alns.Outcome import Outcome

    rng, better, rejected = np.random.default_rng(0), Outcome.BETTER, Outcome.REJECT
    for rewards in rows:
        destroy, repair = scheme(rng, None, None)
        scheme.update(None, destroy, repair, better if rewards[destroy] else rejected)
