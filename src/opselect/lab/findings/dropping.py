"""Which operators a comparison leaves out, and on which instances."""

from collections import Counter

from opselect.lab.studies.record import Record, operator_path


def droppable(record: Record, instance: str) -> list[str]:
    """The operators to leave out in turn: those of a selector that was used and had several."""
    if record.plan.leave_one_out is None:
        return []
    found: dict[str, None] = {}
    for run in record.uses(record.plan.leave_one_out, instance):
        sizes = Counter(use["selector"] for use in run)
        used = {use["selector"] for use in run if use["uses"] or any(use["periods"])}
        choosing = {selector for selector in used if sizes[selector] > 1}
        found |= {operator_path(use): None for use in run if use["selector"] in choosing}
    return list(found)


def dropped(record: Record, instances: list[str]) -> dict[str, tuple[str, list[str]]]:
    """The name to show → an operator's path, and the instances that ran without it."""
    groups: dict[frozenset[str], list[str]] = {}
    for name in instances:
        groups.setdefault(frozenset(droppable(record, name)), []).append(name)
    found: dict[str, tuple[str, list[str]]] = {}
    for names in groups.values():
        prefix = f"{names[0]}{' etc.' * (len(names) > 1)}: " if len(groups) > 1 else ""
        found |= {prefix + path: (path, names) for path in droppable(record, names[0])}
    return found
