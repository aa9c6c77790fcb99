"""From what a user types after `compare` or `tune` to the arguments of a study."""

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from opselect import Selector, lab, problems
from opselect.lab.simulation.scenario import KINDS
from opselect.lab.studies.inputs import check_search
from opselect.problems.built_in import BuiltIn
from opselect.problems.loading import GENERATED, READERS
from opselect.support.options import read_fields
from opselect.support.text import closest


@dataclass(frozen=True)
class OwnFunction:
    """The user's `search(selector, seed)`, among instances that it has no use for."""

    func: Any  # named as in functools.partial, through which a study also looks

    def __call__(self, selector: Selector, seed: int, _: None) -> Any:
        return self.func(selector, seed)

    def __repr__(self) -> str:
        return str(getattr(self.func, "__name__", type(self.func).__name__))


def read_targets(
    texts: Sequence[str],
    budget: problems.Budget | None,
    measure: str | None,
    operators: str | None,
    goal: str | None,
    fixed_parameters: bool = False,
) -> dict[str, lab.Case]:
    """Name → case. A name does not depend on the other targets, since the seeds depend on it."""
    cases: dict[str, lab.Case] = {}
    for text in texts:
        if scenario := _scenario(text):
            name, case = scenario.name, lab.Case(scenario)
        elif _is_function(text):
            name, case = Path(text).name, _function(text, operators, goal)
        else:
            problem = _problem(text)
            search = BuiltIn(budget or problem.budget, measure or problem.measure)
            file = problems.source_file(text)
            name = Path(text).name if file else text
            own = problem.fixed_operators if fixed_parameters else problem.operators
            case = lab.Case(problem, own, problem.score_goal, search, problem.score_name)
        if name in cases:
            raise ValueError(f"two targets are called {name!r}: give each once, or rename a file")
        cases[name] = case
    searches = {type(case.search) for case in cases.values()}
    if (budget or measure or fixed_parameters) and BuiltIn not in searches:
        raise ValueError(
            "--steps, --work, --time, --measure and --fixed-parameters "
            "are for built-in problems only"
        )
    if (operators or goal) and OwnFunction not in searches:
        raise ValueError("--operators and --goal are for a function of your own only")
    return cases


def _scenario(text: str) -> lab.TableScenario | None:
    kind, _, options = text.lower().removeprefix("scenario:").partition(":")
    if kind in KINDS:
        types = dict.fromkeys(["epoch", "epochs", "operators"], int)
        values: dict[str, Any] = read_fields(options, kind, types)
        scenario = lab.Scenario(kind, **values)
        scenario.name += "".join(
            f", {values[key]} {key}" for key in sorted(values.keys() - {"epoch"})
        )
        return scenario
    if not text.lower().startswith("scenario:"):
        return None
    shapes, name = lab.shapes(), text.lower().removeprefix("scenario:")
    if name not in shapes:
        near = closest(name, [*KINDS, *shapes])
        raise ValueError(f"there is no scenario {name!r}; did you mean scenario:{near}?")
    return shapes[name]


def _problem(text: str) -> problems.Problem:
    if text.endswith(".py"):
        raise ValueError(f"say which function is the search: {text}:search")
    if not os.path.exists(text) and (near := get_close_matches(text.partition(":")[0], KINDS, 1)):
        raise ValueError(f"there is no scenario or file {text!r}; did you mean {near[0]}?")
    return problems.load(text)


def _is_function(text: str) -> bool:
    where, _, name = text.rpartition(":")
    dotted = all(part.isidentifier() for part in where.split("."))
    built_in = where.lower() in GENERATED or where.lower() in READERS
    return name.isidentifier() and (where.endswith(".py") or dotted) and not built_in


def _function(text: str, operators: str | None, goal: str | None) -> lab.Case:
    where, _, name = text.rpartition(":")
    module = _import(where)
    if where.endswith(".py"):  # it goes to the workers as a script does, which they need not find
        cloudpickle.register_pickle_by_value(module)
    members = vars(module)

    def member(name: str, cure: str) -> Any:
        if name not in members:
            near = get_close_matches(name, members, 1)
            raise ValueError(
                f"{where} has no {name!r}: {f'did you mean {near[0]}?' if near else cure}"
            )
        return members[name]

    function = member(name, "name the function search(selector, seed)")
    if operators and operators.isdecimal():
        given = int(operators)
    else:
        default = "OPERATORS" if "OPERATORS" in members else "operators"
        given = member(operators or default, "name your list of operators with --operators")
    check_search(function, with_instance=False)
    return lab.Case(None, given, goal, OwnFunction(function))


def _import(where: str) -> ModuleType:
    """Import as `python` would, with the file's neighbours or the working directory in reach."""
    file = Path(where).resolve(strict=True) if where.endswith(".py") else None
    sys.path.insert(0, str(file.parent) if file else os.getcwd())
    try:
        if file is None:
            return importlib.import_module(where)
        found = importlib.util.find_spec(file.stem) if file.stem.isidentifier() else None
        if found and found.origin == str(file):
            return importlib.import_module(file.stem)
        # Another module has the file's name, or it is no name for one.
        name = "opselect_target_" + re.sub(r"\W", "_", file.stem)
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise ValueError(f"importing {where} raised {type(error).__name__}: {error}") from error
    return module
