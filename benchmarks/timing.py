"""Time several contenders against one another, and print Markdown tables.

A machine's speed drifts, so the contenders take turns, and each is judged by its best round of
CPU time. Quote ratios within one run, not times across runs.
"""

import gc
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from opselect.support.text import text_table


def best_seconds(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 7
) -> dict[str, float]:
    """The CPU seconds of each contender's quickest call, of `rounds` calls made in turn."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for label, run in contenders.items():
            gc.collect()  # so that nobody pays for another's garbage
            start = time.process_time()
            run()
            best[label] = min(best[label], time.process_time() - start)
    return best


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table: the first column to the left, the others to the right."""
    rule = ["---"] + ["--:"] * (len(header) - 1)
    for line in text_table([header, rule, *rows], between=" | ").splitlines():
        print(f"| {line} |")
