"""Saves runs as they end, and lets only the same study add to them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from opselect.lab.studies import formats
from opselect.lab.studies.formats import MANIFEST, PAGE, RUNS, USAGE, Fingerprints
from opselect.lab.studies.record import Key, OperatorUse, Plan, Record


@contextmanager
def claim(folder: Path, plan: Plan, fingerprints: Fingerprints) -> Iterator[Record]:
    """Lock `folder` for this study, and give the runs that it already holds."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file: out must be a folder")
    foreign = [name for name in (RUNS, USAGE, PAGE) if (folder / name).exists()]
    if foreign and not (folder / MANIFEST).exists():
        raise ValueError(f"{folder} holds a {foreign[0]} but no study: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    # The operating system releases this lock when its process ends, however that happens.
    lock = FileLock(folder / ".study.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(
            f"another process is writing to {folder}: wait for it, or choose another folder"
        ) from None
    try:
        record = Record(plan)
        if (folder / MANIFEST).exists():
            stored, earlier = formats.read(folder)
            if reason := _conflict(stored, earlier, plan, fingerprints):
                raise ValueError(
                    f"{folder} holds a different study: {reason}. Nothing was changed. "
                    "Choose another folder, or delete this one to start again"
                )
            record = Record(plan, stored.scores, stored.usage)
            fingerprints = {part: earlier[part] | fingerprints[part] for part in fingerprints}
        _replace(folder / MANIFEST, formats.manifest_text(plan, fingerprints))
        _mend(folder / RUNS, ",".join(formats.COLUMNS) + "\n")
        _mend(folder / USAGE, "")
        yield record
    finally:
        lock.release()


def append(
    folder: Path, key: Key, seed: int, score: float, seconds: float, usage: list[OperatorUse] | None
) -> None:
    """Save one run. Its row goes last, because the row is what makes it count as finished."""
    if usage is not None:
        with (folder / USAGE).open("ab") as file:
            file.write(formats.usage_line(key, usage).encode())
    with (folder / RUNS).open("ab") as file:
        file.write(formats.run_line(key, seed, score, seconds).encode())


def _conflict(stored: Record, earlier: Fingerprints, plan: Plan, now: Fingerprints) -> str | None:
    """Why the stored runs cannot be part of `plan`. What has no runs yet is free to change."""
    if not stored.scores:
        return None
    old = stored.plan
    if old.kind != plan.kind:
        return f"it was made by {old.kind}, not {plan.kind}"
    if old.seed != plan.seed:
        return f"its seed is {old.seed}, not {plan.seed}"
    for name, version in plan.software.items():
        if old.software.get(name) != version:
            return f"it was run with {name} {old.software.get(name)}, and this is {version}"
    used = {
        "policy": {key.policy for key in stored.scores},
        "instance": {key.instance for key in stored.scores},
    }
    if used["instance"].isdisjoint(plan.instances):
        return "it has none of these instances"
    for part, names in used.items():
        for name in sorted(names & now[part].keys()):
            before, after = earlier[part].get(name, {}), now[part][name]
            if before != after:
                changed = [what for what in after if before.get(what) != after[what]]
                where = f" ({part} {name!r})" if name else ""
                return f"{', '.join(changed[:6])} changed since its runs were made{where}"
    return None


def _replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.new")
    with draft.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _mend(path: Path, header: str) -> None:
    """Make the file end at the end of a line, so that the next one is not joined to a torn one."""
    with path.open("a+b") as file:
        file.seek(0)
        content = file.read()
        end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
        last = content[end:].decode(errors="replace")
        if formats.is_whole(last):
            file.write(b"\n")
        elif last:
            file.truncate(end)
        if not end:
            file.write(header.encode())
