"""Decides whether stored runs belong to today's search, by making a few of them again."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from opselect.lab.studies.record import Key, Run, operator_path


class Mismatch(ValueError):
    """Stored runs are not those that this study would make."""


def check(
    stored: dict[Key, Run],
    replay: Callable[[list[Key]], Iterable[tuple[Key, Run]]],
    sources: Callable[[Key], dict[str, str]],
) -> str:
    """Raise `Mismatch` unless `stored` can be reused, and otherwise say why it can.

    Args:
        stored: The runs in question.
        replay: Makes some of them again.
        sources: Today's digests for a run.
    """
    sample = dict.fromkeys([*_covering(stored, sources), *_extremes(stored, sources)])
    first = dict(replay(list(sample)))
    differing = {key: _differences(stored[key], first[key]) for key in sorted(first)}
    unrepeatable = []
    # A figure that differs between two replays, such as a cost in seconds, says nothing of the
    # stored run. It takes two more replays to call one steady, since a clock may agree by chance.
    for _ in range(2):
        for key, again in replay([key for key, names in differing.items() if names]):
            unsteady = _differences(first[key], again)
            differing[key] = [name for name in differing[key] if name not in unsteady]
            if any(name.startswith(("score", "uses")) for name in unsteady):
                differing[key] = []
                unrepeatable.append(key)
    for key, names in differing.items():
        if names:
            then, now = (_figures(run).get(names[0], 0) for run in (stored[key], first[key]))
            raise Mismatch(f"in {key}, the {names[0]} was {then:.15g} and is now {now:.15g}")
    if not unrepeatable:
        return f"Replayed {len(first):,} stored run{'s' * (len(first) > 1)}: no change."

    why = f"{min(unrepeatable)} does not repeat itself (is the search timed?)"
    searches = {sources(key)["search"] for key in unrepeatable}
    for key, run in stored.items():
        if sources(key)["search"] in searches and run.sources != sources(key):
            if not run.sources:
                raise Mismatch(f"{why}, and version 1 did not store its source text and inputs")
            changed = [part for part, now in sources(key).items() if run.sources.get(part) != now]
            raise Mismatch(
                f"{why}, so it is known by its source text and inputs, and the "
                f"{' and the '.join(changed)} changed, or data named there, since {key} was made"
            )
    return f"Replay cannot tell: {why}. It is known by its source text and inputs: no change."


def _covering(stored: dict[Key, Run], sources: Callable[[Key], dict[str, str]]) -> Iterator[Key]:
    """A few runs that hold each policy, and each instance under each search.

    A folder may hold runs of several versions of these, and each version counts. One that is not
    today's is tried three times, since an edit need not show in every run.
    """
    covered: Counter[object] = Counter()
    # Runs with operators' totals come first, as they say more. The first pass takes only those
    # that cover two things at once.
    left = dict.fromkeys(sorted(stored, key=lambda key: (not stored[key].operators, key.run)))
    for needs in (all, any):
        for key in list(left):
            made = stored[key].sources
            policy = key.policy, made.get("policy"), made.get("operators"), made.get("prior")
            instance = (
                key.instance,
                made.get("instance"),
                made.get("search"),
                sources(key)["search"],
            )
            wanted = 1 if made == sources(key) else 3
            if needs(covered[part] < wanted for part in (policy, instance)):
                covered.update((policy, instance))
                del left[key]
                yield key


def _extremes(stored: dict[Key, Run], sources: Callable[[Key], dict[str, str]]) -> Iterator[Key]:
    """The lowest and the highest score on each instance, of the runs from before an edit.

    An edit often mends just the few runs that failed, which a sample would miss.
    """
    edited: defaultdict[str, list[tuple[float, Key]]] = defaultdict(list)
    for key, run in stored.items():
        if run.sources != sources(key):
            edited[key.instance].append((run.score, key))
    for scores in edited.values():
        yield from (min(scores)[1], max(scores)[1])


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
