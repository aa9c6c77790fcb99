"""The verdict, tables and page of a fit."""

import numpy as np

from opselect import Categorical
from opselect.lab import plots
from opselect.lab.findings.fit import DEFAULT, FITTED, OWN, UNIFORM, FitFindings
from opselect.lab.findings.plans import odds_of, values_of
from opselect.lab.findings.plans import parts as plan_parts
from opselect.lab.reports import caveats, parts
from opselect.lab.reports.page import Chart, Page, Section
from opselect.lab.reports.parts import counted, listed
from opselect.lab.reports.tables import Table
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import UNDECIDED
from opselect.lab.studies.record import joined

_RIVALS = {DEFAULT: "the default", UNIFORM: "uniform choice", OWN: "your own odds"}
_METHOD = (
    "A few runs of the default give the first odds and values. CMA-ES then tries plans around "
    "them, and ranks those that share an instance and a seed. The plan is the mean of the last "
    "rounds. It is then run on fresh seeds beside the default, which starts from any odds that "
    "you gave. It is taken only if it is better in a one-sided test at 5%, and no other is "
    "found better than it. So an interval here holds with 90% confidence."
)


def verdict(result: FitFindings) -> str:
    """Whether the plan is ahead, and by how much."""
    about = result.record.plan
    score = about.instances[about.tested[0]]["score"]
    where = counted(len(result.scores[FITTED]), "fresh seed")
    where += f" of {counted(len(about.tested), 'unseen instance')}" * result.unseen
    if result.ahead:
        sentences = [f"The fitted plan is ahead, on {where}."]
    else:
        sentences = [f"No gain was found for the fitted plan, on {where}: keep what you had."]
    for role, found in result.differences.items():
        rival = _rival(result, role)
        if found.verdict == UNDECIDED:
            missed = parts.missed([found], score)
            sentences.append(f"No difference from {rival} was found; {missed}.")
        else:
            size = parts.size(found, score).replace("95%", "90%")
            sentences.append(f"It did {found.verdict} than {rival}, {size}.")
        sentences += caveats.failures({"the fitted plan": found}, _RIVALS[role])
    if droppable := result.droppable:
        sentences.append(f"It never uses {listed(droppable)}, which you can delete.")
    return " ".join(sentences)


def _rival(result: FitFindings, role: str) -> str:
    if role != DEFAULT:
        return f"{_RIVALS[role]} in {counted(len(result.scores[role]), 'run')}"
    uneven = any(len(set(part["odds"].values())) > 1 for _, part in plan_parts(result.had))
    return _RIVALS[role] + " that starts from your odds" * uneven


def tables(result: FitFindings) -> list[Table]:
    """The fresh runs, the odds, and any values."""
    return [_fresh(result), *_means(result), _odds(result), *_values(result)]


def page(result: FitFindings) -> Page:
    """The whole report."""
    about, (ranks, odds) = result.record.plan, result.by_round()
    rounds = np.arange(1, len(ranks) + 1)
    effects = parts.effect_charts(
        result.differences, "advantage", "Right of the line, the fitted plan is the better."
    )
    before, after = result.shares(DEFAULT), result.shares(FITTED)
    shown = sorted(after, key=lambda name: -max(after[name], before.get(name, 0.0)))[:20]
    shown.sort(key=lambda name: name.rpartition("/")[0])  # Those of each selector together.
    bars = plots.bars(
        {
            "default": [before.get(name, 0.0) for name in shown],
            "fitted": [after[name] for name in shown],
        },
        shown,
        xlabel="share of calls",
    )
    charts = [
        Chart(
            plots.curves({"plans": ranks}, rounds, xlabel="round", ylabel="share of runs beaten"),
            "How each round's plans ended: 0 is the worst run on an instance, and 1 the best.",
        ),
        Chart(plots.shares(odds, rounds, xlabel="round"), "The mean odds of each round's plans."),
    ]
    sections = [
        Section("On fresh seeds", [_fresh(result), *_means(result), *effects]),
        Section(
            "Odds and values", [Chart(bars, "In the fresh runs."), _odds(result), *_values(result)]
        ),
        Section("The rounds of the fit", charts),
        Section("Method", [_METHOD]),
    ]
    title = f"A plan for {parts.subject(about, list(about.instances))}"
    return Page(title, verdict(result), sections, parts.facts(about))


def _fresh(result: FitFindings) -> Table:
    rows = []
    for role, scores in result.scores.items():
        row: dict[str, object] = {
            "choice": "fitted plan" if role == FITTED else role,
            "runs": len(scores),
        }
        if len(result.record.plan.tested) == 1:
            row |= {"mean": differences.mean(scores), "sd": differences.sd(scores)}
        if role != FITTED:
            tested = parts.columns(result.differences[role])
            row |= {"fitted is": tested.pop("verdict"), **tested}
        rows.append(row)
    return parts.difference_table(rows, "The fitted plan against the others, on fresh seeds.")


def _means(result: FitFindings) -> list[Table]:
    """Over several instances, advantages are in standard deviations, so this gives the scores."""
    tested = result.record.plan.tested
    if len(tested) == 1:
        return []
    means = [map(differences.mean, own.reshape(len(tested), -1)) for own in result.scores.values()]
    rows = list(zip(tested, *means, strict=True))
    return [Table(["instance", *result.scores], rows, "Mean scores on fresh seeds.")]


def _odds(result: FitFindings) -> Table:
    had, default, lean = odds_of(result.had), result.shares(DEFAULT), result.fitted["lean"]
    rows = [
        [name, had.get(name), default.get(name), odds]
        for name, odds in odds_of(result.fitted).items()
    ]
    names = ["your odds", "default's calls", "fitted odds"]
    caption = f"Odds of calls. Under the plan, {lean:.0%} of the choices adapt during a run."
    return Table(["operator", *names], rows, caption, dict.fromkeys(names, ".1%"))


def _values(result: FitFindings) -> list[Table]:
    ranges = {
        (joined(each.path, each.operator), each.name): f"{each.range.low:g} to {each.range.high:g}"
        for each in result.ranges
        if not isinstance(each.range, Categorical)
    }
    rows = [
        [operator, name, str(value), ranges.get((operator, name))]
        for operator, own in values_of(result.fitted).items()
        for name, value in own.items()
    ]
    if "heat" in result.fitted:
        rows.append(["(acceptance)", "heat", str(result.fitted["heat"]), None])
    caption = "If a value is at an end of its range, a wider range may do better."
    return (
        [Table(["operator", "parameter", "fitted value", "range"], rows, caption)] if rows else []
    )
