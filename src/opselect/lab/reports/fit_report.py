"""The verdict, tables and page of a fit."""

import numpy as np

from opselect.lab import plots
from opselect.lab.findings.fit import DEFAULT, FITTED, OWN, UNIFORM, FitFindings
from opselect.lab.findings.plans import odds_of, values_of
from opselect.lab.reports import caveats, parts
from opselect.lab.reports.page import Chart, Page, Section
from opselect.lab.reports.parts import counted, listed
from opselect.lab.reports.tables import Table
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import UNDECIDED

_RIVALS = {DEFAULT: "the default", UNIFORM: "uniform choice", OWN: "your own odds"}
_METHOD = (
    "A few runs of the default give the first odds and values. CMA-ES then tries plans around "
    "them, and ranks those that share an instance and a seed. The plan is the mean of its last "
    "centres. It is then run on fresh seeds beside the default, which starts from any odds that "
    "you gave. It is taken only if it is better at the level of 5%, on one side, and no other is "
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
        if found.verdict == UNDECIDED:
            missed = parts.missed([found], score)
            sentences.append(f"No difference from {_RIVALS[role]} was found; {missed}.")
        else:
            size = parts.size(found, score).replace("95%", "90%")
            sentences.append(f"It did {found.verdict} than {_RIVALS[role]}, {size}.")
        sentences += caveats.failures({"the fitted plan": found}, _RIVALS[role])
    if result.droppable:
        sentences.append(f"It leaves out {listed(result.droppable)}, which can go.")
    return " ".join(sentences)


def tables(result: FitFindings) -> list[Table]:
    """The fresh runs, the odds, and any values."""
    return [_fresh(result), _odds(result), *_values(result)]


def page(result: FitFindings) -> Page:
    """The whole report."""
    about, (ranks, odds) = result.record.plan, result.by_round()
    rounds = np.arange(1, len(ranks) + 1)
    effects = parts.effect_charts(
        result.differences, "advantage", "Right of the line, the fitted plan is the better."
    )
    before, after = result.shares(DEFAULT), result.shares(FITTED)
    shown = sorted(after, key=lambda name: -max(after[name], before.get(name, 0.0)))[:20]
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
            plots.curves({"mean rank": ranks}, rounds, xlabel="round", ylabel="mean rank"),
            "How each round's plans ended: 0 is the worst run on an instance, and 1 the best.",
        ),
        Chart(plots.shares(odds, rounds, xlabel="round"), "The mean odds of each round's plans."),
    ]
    sections = [
        Section("On fresh seeds", [_fresh(result), *effects]),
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


def _odds(result: FitFindings) -> Table:
    had, default, lean = odds_of(result.had), result.shares(DEFAULT), result.fitted["lean"]
    rows = [
        [name, had.get(name), default.get(name), odds]
        for name, odds in odds_of(result.fitted).items()
    ]
    names = ["your odds", "default's calls", "fitted odds"]
    caption = f"Odds of calls. The fitted plan leaves {lean:.0%} of the choices to be learned."
    return Table(["operator", *names], rows, caption, dict.fromkeys(names, ".1%"))


def _values(result: FitFindings) -> list[Table]:
    rows = [
        [operator, name, str(value)]
        for operator, own in values_of(result.fitted).items()
        for name, value in own.items()
    ]
    if "heat" in result.fitted:
        rows.append(["(acceptance)", "heat", str(result.fitted["heat"])])
    return [Table(["operator", "parameter", "fitted value"], rows)] if rows else []
