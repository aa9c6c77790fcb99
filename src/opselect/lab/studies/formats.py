"""The files of a stored study.

study.json   the plan
runs.jsonl   a line a run, with the fields of `Run`; a run is finished once its line is whole
runs.csv     a row a run, for people and spreadsheets; it is never read
"""

import csv
import io
import json
import math
import typing
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any

from opselect.lab.studies import migrations
from opselect.lab.studies.record import Key, Plan, Record, Run
from opselect.storage.migrations import versions
from opselect.support.text import spreadsheet_safe

FORMAT, VERSION = "opselect-study", 4
MANIFEST, RUNS, TABLE, PAGE = "study.json", "runs.jsonl", "runs.csv", "report.html"
FILES = (MANIFEST, RUNS, TABLE, PAGE, migrations.USAGE)
_COLUMNS = [*Key._fields, "seed", "score", "seconds"]


def manifest_text(plan: Plan) -> str:
    """The content of study.json."""
    return json.dumps({"format": FORMAT, "version": VERSION, **asdict(plan)}, indent=1) + "\n"


def run_line(key: Key, run: Run) -> str:
    """A line of runs.jsonl."""
    entry = key._asdict() | {field.name: getattr(run, field.name) for field in fields(run)}
    return json.dumps(entry, separators=(",", ":")) + "\n"


def table_text(runs: dict[Key, Run], seed: int, figures: list[str], header: bool = True) -> str:
    """Rows of runs.csv."""
    rows: list[list[Any]] = [_COLUMNS + [f"figure {n}" if n in _COLUMNS else n for n in figures]]
    for key, run in runs.items():
        rows.append([*key, key.seed(seed), run.score, run.seconds, *map(run.figures.get, figures)])
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(spreadsheet_safe, row) for row in rows[not header :])
    return text.getvalue()


def read(folder: Path) -> Record:
    """Everything in a study's folder, of any version, except a last line that was cut short."""
    path = folder / MANIFEST
    if not path.is_file():
        raise ValueError(f"{folder} holds no study: it has no {MANIFEST}")
    try:
        content = json.loads(path.read_bytes())
        if content.pop("format") != FORMAT:
            raise ValueError("it has another format")
        version = int(content.pop("version"))
        versions.check(version, (*migrations.RELEASED, VERSION), f"study in {folder}")
        labels = migrations.upgrade_plan(content) if version == 1 else None
        plan = _validated(Plan(**content))
    except versions.UnreadableVersion:
        raise
    except (
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise ValueError(f"{path} is damaged, or not opselect's ({error})") from None
    runs = _read_runs(folder / RUNS) if labels is None else migrations.read_runs(folder, labels)
    return Record(plan, runs)


def _read_runs(path: Path) -> dict[Key, Run]:
    if not path.is_file():
        raise ValueError(f"{path} is missing, and it holds the runs: copy the whole folder")
    runs = {}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            try:
                entry = migrations.upgrade_run(json.loads(line))
                key, run = Key(*map(entry.pop, Key._fields)), Run(**entry)
                typed = _fits(key._asdict(), Key) and _fits(entry, Run)
                if not typed or math.isnan(run.score) or key.stage not in ("main", "fresh"):
                    raise ValueError
                runs[key] = run
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                if line.strip() and line.endswith("\n"):
                    raise ValueError(
                        f"{path}, line {number}: damaged. Delete that line and resume the study"
                    ) from None
    return runs


def _validated(plan: Plan) -> Plan:
    wrong = [field.name for field in fields(plan) if not _fits(vars(plan)[field.name], field.type)]
    if not wrong:
        size = math.prod(map(len, plan.grid.values()))
        sound = {
            "kind": plan.kind == ("tune" if plan.grid else "fit" if plan.plans else "compare"),
            "runs": plan.runs > 0,
            "tests": plan.tests.keys() <= plan.policies.keys()
            and {*plan.tested} <= {*plan.instances},
            "baseline": plan.baseline in plan.policies,
            "leave_one_out": plan.leave_one_out in (None, *plan.policies),
            "goal": set() < {one["goal"] for one in plan.instances.values()} <= {"min", "max"},
            "grid": 0 < size <= len(plan.policies) and set(plan.settings) <= plan.policies.keys(),
        }
        wrong = [name for name, holds in sound.items() if not holds]
    if wrong:
        raise ValueError(f"its {wrong[0]} is not as a study writes it")
    return plan


def _fits(value: Any, kind: Any) -> bool:
    """Whether a value from JSON has the type that `record.py` gives it."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin in (UnionType, typing.Union):
        return any(_fits(value, one) for one in inner)
    if origin in (list, dict) and isinstance(value, origin):
        items = value.values() if isinstance(value, dict) else value
        if inner[-1] is float:
            return set(map(type, items)) <= {int, float}
        return all(_fits(item, inner[-1]) for item in items)
    if hints := getattr(kind, "__annotations__", None):
        named = isinstance(value, dict) and (is_dataclass(kind) or value.keys() == hints.keys())
        return named and all(_fits(item, hints[name]) for name, item in value.items())
    return origin is None and isinstance(value, (int, float) if kind is float else kind)
