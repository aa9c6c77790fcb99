"""Makes a few runs again, to catch a change. It can show that runs differ, never that all agree."""

import math
from collections.abc import Callable, Iterable, Iterator

from opselect.lab.studies.record import Key, Run, operator_path


class Mismatch(ValueError):
    """Runs are not those that this study would make."""


def check(runs: dict[Key, Run], replay: Callable[[list[Key]], Iterable[tuple[Key, Run]]]) -> str:
    """Raise `Mismatch` if a run differs from its replay. Returns why it cannot tell, if so."""
    first, doubt = dict(replay(list(runs))), ""
    differing = {key: _differences(runs[key], first[key]) for key in sorted(first)}
    # A figure that differs between two replays, such as a cost in seconds, says nothing of the
    # earlier run. It takes two more replays to call one steady, since a clock may agree by chance.
    for _ in range(2):
        for key, again in replay([key for key, names in differing.items() if names]):
            unsteady = _differences(first[key], again)
            differing[key] = [name for name in differing[key] if name not in unsteady]
            if any(name.startswith(("score", "uses")) for name in unsteady):
                differing[key], doubt = [], f"{key} does not repeat itself (is the search timed?)"
    for key, names in differing.items():
        if names:
            then, now = (_figures(run).get(names[0], 0) for run in (runs[key], first[key]))
            raise Mismatch(f"in {key}, the {names[0]} was {then:.15g} and is now {now:.15g}")
    return doubt


def covering(stored: dict[Key, Run], search: Callable[[Key], object]) -> Iterator[tuple[Key, Run]]:
    """A few runs that hold each policy, and each instance under each search."""
    covered: set[object] = set()
    # Runs with operators' totals come first, as they say more. The first pass takes only those
    # that cover two things at once.
    keys = sorted(stored, key=lambda key: (not stored[key].operators, key.run))
    for needs in (all, any):
        for key in keys:
            parts = key.policy, (key.instance, id(search(key)))
            if needs(part not in covered for part in parts):
                covered.update(parts)
                yield key, stored[key]


def _figures(run: Run) -> dict[str, float]:
    found = {"score": run.score}
    found |= {f"figure {name!r}": x for name, x in run.figures.items() if not isinstance(x, str)}
    for use in run.operators:
        totals = {"uses": use["uses"], "gain": use["gain"], "cost": use["cost"]}
        found |= {f"{name} total of {operator_path(use)!r}": x for name, x in totals.items()}
    return found


def _differences(old: Run, new: Run) -> list[str]:
    """The figures that differ by more than the order of a sum would explain."""
    then, now = _figures(old), _figures(new)
    slack = {"score": old.rounding}
    # The search may have come to return another figure, and not every run kept its operators.
    totals = [name for name in then | now if old.operators and not name.startswith("figure")]
    return [
        name
        for name in dict.fromkeys([*filter(now.__contains__, then), *totals])
        if not math.isclose(
            then.get(name, 0), now.get(name, 0), rel_tol=1e-12, abs_tol=slack.get(name, 0)
        )
    ]
