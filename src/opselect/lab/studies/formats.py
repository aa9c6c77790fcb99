"""The files of a stored study, version 1.

study.json    the plan, and the fingerprints of what was run
runs.csv      a row a run, with a checksum; a run is finished once its row is whole
usage.jsonl   a line a followed run: what each operator did over time
"""

import csv
import io
import json
import math
import re
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from opselect.lab.studies.record import About, Key, OperatorUse, Plan, Record
from opselect.support.text import spreadsheet_safe

FORMAT, VERSION = "opselect-study", 1
MANIFEST, RUNS, USAGE, PAGE = "study.json", "runs.csv", "usage.jsonl", "report.html"
COLUMNS = [*Key._fields, "seed", "score", "seconds", "check"]

Fingerprints = dict[str, dict[str, dict[str, str]]]  # "policy" or "instance" → name → digests


def manifest_text(plan: Plan, fingerprints: Fingerprints) -> str:
    """The content of study.json."""
    content = {"format": FORMAT, "version": VERSION, **asdict(plan), "fingerprints": fingerprints}
    return json.dumps(content, indent=1) + "\n"


def run_line(key: Key, seed: int, score: float, seconds: float) -> str:
    """A row of runs.csv."""
    text = io.StringIO()
    row = [*map(_escaped, key[:4]), key.run, seed, score, round(seconds, 4), _check(key, score)]
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerow(row)
    return text.getvalue()


def usage_line(key: Key, usage: list[OperatorUse]) -> str:
    """A line of usage.jsonl."""
    return json.dumps({**key._asdict(), "operators": usage}, separators=(",", ":")) + "\n"


def read(folder: Path) -> tuple[Record, Fingerprints]:
    """Everything in a study's folder, except a last line that was cut short."""
    plan, fingerprints = _read_manifest(folder / MANIFEST)
    record = Record(plan)
    for number, line, whole in _lines(folder / RUNS):
        if run := _parse_run(line):
            record.scores[run[0]] = run[1]
        elif whole and next(csv.reader([line[:200].lower()])) != COLUMNS:
            raise ValueError(
                f"{folder / RUNS}, line {number}: not as the study wrote it (a spreadsheet may "
                "have changed its digits, columns or commas). Restore the file, or delete such "
                "lines and resume the study"
            )
    for number, line, whole in _lines(folder / USAGE):
        if followed := _parse_usage(line):
            record.usage[followed[0]] = followed[1]
        elif whole:
            raise ValueError(
                f"{folder / USAGE}, line {number}: damaged. Delete it and resume the study"
            )
    return record, fingerprints


def is_whole(line: str) -> bool:
    """Whether a line of either file holds a complete entry."""
    return bool(line and (_parse_run(line) or _parse_usage(line)))


def _parse_usage(line: str) -> tuple[Key, list[OperatorUse]] | None:
    try:
        entry = json.loads(line)
        operators = entry.pop("operators")
        sound = all(use.keys() == OperatorUse.__required_keys__ for use in operators)
        return (Key(**entry), operators) if sound else None
    except (ValueError, TypeError, KeyError, AttributeError):
        return None


def _parse_run(line: str) -> tuple[Key, float] | None:
    """The run in a row of runs.csv, or None unless its checksum holds."""
    try:
        policy, instance, without, stage, run, _, score, _, check, *_ = next(csv.reader([line]))
        key = Key(_unescaped(policy), _unescaped(instance), _unescaped(without), stage, int(run))
        return (key, float(score)) if int(check) == _check(key, float(score)) else None
    except (ValueError, csv.Error):
        return None


def _read_manifest(path: Path) -> tuple[Plan, Fingerprints]:
    if not path.is_file():
        raise ValueError(f"{path.parent} holds no study: it has no {MANIFEST}")
    try:
        content = json.loads(path.read_bytes())
        if content.pop("format") != FORMAT:
            raise KeyError("format")
        version = content.pop("version")
        if version == VERSION:
            fingerprints = content.pop("fingerprints")
            plan = Plan(**content)
            _validate(plan, fingerprints)
            return plan, fingerprints
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(f"{path} is damaged, or not opselect's ({error!r})") from None
    raise ValueError(f"{path} has format version {version!r}, not {VERSION}: update opselect")


def _validate(plan: Plan, fingerprints: Fingerprints) -> None:
    sound = (
        plan.kind in ("compare", "tune")
        and type(plan.seed) is type(plan.runs) is int
        and plan.runs > 0
        and {plan.baseline, plan.leave_one_out or plan.baseline} <= plan.policies.keys()
        and plan.policies.keys() <= fingerprints["policy"].keys()
        and set() < plan.instances.keys() <= fingerprints["instance"].keys()
        and all(about.keys() == About.__required_keys__ for about in plan.instances.values())
        and all(about["goal"] in ("min", "max") for about in plan.instances.values())
        and math.prod(map(len, plan.grid.values())) <= len(plan.policies)
        and bool(plan.software.keys())
    )
    if not sound:
        raise ValueError("its parts do not agree")


def _lines(path: Path) -> Iterator[tuple[int, str, bool]]:
    """Each line that holds something, its number, and whether its end was written."""
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                if line.strip(", \t\n"):
                    yield number, line, line.endswith("\n")


def _check(key: Key, score: float) -> int:
    return zlib.crc32(ascii((*key, score)).encode())


def _escaped(label: str) -> str:
    """Safe in a spreadsheet, on one line, and reversible."""
    return str(spreadsheet_safe(re.sub(r"\\|^'", lambda m: f"\\x{ord(m[0]):02x}", label)))


def _unescaped(cell: str) -> str:
    escape = r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt])"
    return re.sub(escape, lambda m: m[0].encode().decode("unicode_escape"), cell.removeprefix("'"))
