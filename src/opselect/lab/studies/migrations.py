"""All that is known of how earlier releases stored a study. No other code knows an old form.

Version 1 kept the scores in runs.csv alone, each with a checksum, and what the operators did in
usage.jsonl. Its fingerprints, like the `sources` of a run in version 3, are of no use now.
Neither version noted what the search accepted.
"""

import csv
import json
import math
import re
import zlib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from opselect.lab.studies.record import Key, OperatorUse, Run

RELEASED, USAGE = (1, 3), "usage.jsonl"
Labels = dict[str, list[str]]
_NO_VERDICTS = {"accepted_rate": None, "net_gain": None}


def upgrade_run(entry: dict[str, Any]) -> dict[str, Any]:
    """A line of runs.jsonl, of any version, in the present form."""
    run = {name: value for name, value in entry.items() if name != "sources"}
    run["parameters"] = [{"range": ""} | use for use in entry.get("parameters", [])]
    return run | {"operators": [_NO_VERDICTS | use for use in entry.get("operators", [])]}


def upgrade_plan(content: dict[str, Any]) -> Labels:
    """Make a version 1 manifest a plan, and give the labels and names that its runs may have."""
    fingerprints = content.pop("fingerprints")
    content["searches"] = {}
    for label, text in content["policies"].items():
        if brought := re.fullmatch(r"(\w+\(.*?\)) with (.*)", text):
            content["policies"][label], content["searches"][label] = brought.groups()
    return {column: list(fingerprints[column]) for column in ("policy", "instance")}


def read_runs(folder: Path, labels: Labels) -> dict[Key, Run]:
    """The runs of a version 1 folder, whose table a spreadsheet may have saved again."""
    usage = dict(_usage(folder / USAGE))
    runs, path = {}, folder / "runs.csv"
    header: list[str] = []
    delimiter = ","
    for number, line in _lines(path):
        try:
            # The header shows the separator. A title may stand above it, and it may be repeated.
            if found := re.search(r"(?i)\b(?:policy|score)\W*?([,;\t|])", line):
                cells = [cell.lower() for cell in _cells(line, found[1])]
                if {*Key._fields, "score", "check"} <= set(cells):
                    header, delimiter = cells, found[1]
                    continue
            if header:
                row = dict(zip(header, _cells(line, delimiter), strict=False))
                key, run = _run(row, labels, delimiter, whole=line.endswith("\n"))
                run.operators = usage.get(key, [])
                runs[key] = run
        except (ValueError, ArithmeticError, KeyError, csv.Error) as error:
            if line.endswith("\n"):
                cause = f"it has no {error.args[0]}" if isinstance(error, KeyError) else error
                raise ValueError(
                    f"{path}, line {number}: {cause}. Mend or delete that line"
                ) from None
    if not header and len(list(_lines(path))) > 1:
        raise ValueError(
            f"{path} has no header: save it as UTF-8, with the first line "
            "policy,instance,without,stage,run,seed,score,seconds,check"
        )
    return runs


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]


def _run(row: dict[str, str], labels: Labels, delimiter: str, whole: bool) -> tuple[Key, Run]:
    policy, instance = (_label(row[column], column, labels[column]) for column in labels)
    if row["stage"].lower() not in ("main", "fresh"):
        raise ValueError(f"the stage is {row['stage']!r}, not main or fresh")
    run = int(_number(row["run"], delimiter))
    key = Key(policy, instance, _unescaped(row["without"]), row["stage"].lower(), run)
    score, seconds = _number(row["score"], delimiter), row.get("seconds", "").replace(",", ".")
    check = str(zlib.crc32(ascii((*key, float(score))).encode()))
    if not (whole or row["check"]):
        raise ValueError("it was cut short")
    digits = re.sub(r"[.,]00?$|\D", "", row["check"])  # without a spreadsheet's number format
    exact = check == digits if whole else check.startswith(digits)
    rounding = 0.0 if exact or score.is_infinite() else 10.0 ** int(score.as_tuple().exponent)
    elapsed = float(seconds) if re.fullmatch(r"\d+\.?\d*(e-?\d+)?", seconds, re.I) else math.nan
    return key, Run(float(score), elapsed, rounding=rounding)


def _number(cell: str, delimiter: str) -> Decimal:
    """Where commas do not part the cells, they are decimal commas."""
    text = cell if delimiter == "," else cell.replace(",", ".")
    if not re.fullmatch(r"[-+]?(inf|\d+\.?\d*(e[-+]?\d{1,3})?)", text, re.IGNORECASE):
        raise ValueError(f"{cell!r} is not a plain number, such as 1234.5")
    return Decimal(text)


def _label(cell: str, column: str, known: list[str]) -> str:
    """A spreadsheet turns the label 0.10 into 0.1, and true into TRUE."""
    label = _unescaped(cell)
    alike = [label] if label in known else [one for one in known if _value(one) == _value(label)]
    if len(alike) != 1:
        raise ValueError(f"the {column} {label!r} is none of {', '.join(map(repr, known[:9]))}")
    return alike[0]


def _value(label: str) -> object:
    try:
        return float(label.replace(",", "."))
    except ValueError:
        return label.strip().lower()


def _unescaped(cell: str) -> str:
    escape = r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt])"
    return re.sub(escape, lambda m: m[0].encode().decode("unicode_escape"), cell.removeprefix("'"))


def _usage(path: Path) -> Iterator[tuple[Key, list[OperatorUse]]]:
    for number, line in _lines(path):
        try:
            entry = json.loads(line)
            operators = upgrade_run(entry)["operators"]
            del entry["operators"]
            if any(use.keys() != OperatorUse.__required_keys__ for use in operators):
                raise ValueError
            yield Key(**entry), operators
        except (ValueError, TypeError, KeyError, AttributeError):
            if line.endswith("\n"):
                raise ValueError(f"{path}, line {number}: damaged. Delete that line") from None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that holds something, with its number."""
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            yield from ((n, line) for n, line in enumerate(file, 1) if line.strip(',; \t\n"'))
