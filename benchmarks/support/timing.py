"""Time several contenders against one another.

A machine's speed drifts, so the contenders take turns, and each is judged by its best round of
CPU time. Quote ratios within one run, not times across runs.
"""

import gc
import time
from functools import partial
from itertools import cycle, islice

ROUND_SECONDS = 0.02


def best_seconds(contenders, rounds):
    """Label → the CPU seconds of that contender's quickest call, of `rounds` calls made in turn."""
    best = dict.fromkeys(contenders, float("inf"))
    gc.freeze()  # Or each collection walks through all the modules that were imported.
    for _ in range(rounds):
        for label, run in contenders.items():
            gc.collect()  # So that nobody pays for another's garbage.
            start = time.process_time()
            run()
            best[label] = min(best[label], time.process_time() - start)
    gc.unfreeze()
    return best


def nanoseconds_a_step(loops, rows, rounds):
    """Label → the time of a step in `loop(rows)`. Slow loops take fewer steps in a round."""
    jobs, steps = {}, {}
    for label, loop in loops.items():
        start = time.process_time()
        loop(rows[:300])  # This also takes it past the first try of each operator.
        steps[label] = max(50, round(ROUND_SECONDS * 300 / (time.process_time() - start + 1e-6)))
        jobs[label] = partial(loop, list(islice(cycle(rows), steps[label])))
    seconds = best_seconds(jobs, rounds)
    return {label: 1e9 * seconds[label] / steps[label] for label in loops}
