"""The verdict, tables and page of a tuning study."""

import itertools

import numpy as np

from opselect.lab import plots
from opselect.lab.findings.convergence import convergence
from opselect.lab.findings.tuning import TuningFindings
from opselect.lab.reports import caveats, curves, parts
from opselect.lab.reports.page import Chart, Page, Section
from opselect.lab.reports.parts import columns, counted, difference_table, listed
from opselect.lab.reports.tables import Table
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import UNDECIDED
from opselect.lab.studies.record import Run

_RIVALS = {"uniform": "uniform choice", "untuned": "the untuned policy"}
_ANALYSIS = (
    "Each parameter gets a one-way ANOVA at 95%, with the seeds as repeated measures. The one with "
    "the clearest effect goes first, and is held at its best value for the next. Paired t tests "
    "then give the values that are not found worse than the best. “Any” means that no effect was "
    "found, not that there is none."
)


def verdict(result: TuningFindings) -> str:
    """The best setting, and how it did on fresh seeds."""
    plan = result.record.plan
    score = next(iter(plan.instances.values()))["score"]
    count = counted(result.grid_scores[..., 0].size, "setting")
    record, fresh, names = result.record, result.fresh_runs, list(plan.instances)
    sentences = list(caveats.notes(record))
    if fresh < plan.runs:
        sentences.append(f"The runs on fresh seeds are unfinished: {fresh} of {plan.runs} rounds.")
    sentences += caveats.unlearned(record, {"the best setting": result.winner}, names)
    sentences.append(f"The best of {count} was {result.winner}.")
    if idle := [name for name, effect in result.analysis.effects.items() if not effect.matters]:
        sentences.append(f"No effect was found for {listed(idle)}.")
    if len(plan.instances) == 1 and fresh:
        sentences.append(
            f"On {counted(fresh, 'fresh seed')} its mean {score} was {result.score:,.6g}."
        )
    for role, rival in _RIVALS.items():
        found = result.differences.get(role)
        if found and found.verdict == UNDECIDED:
            missed = parts.missed([found], score)
            sentences.append(f"No difference from {rival} was found; {missed}.")
        elif found:
            sentences.append(f"It did {found.verdict} than {rival}, {parts.size(found, score)}.")
        if found:
            sentences += caveats.failures({"the tuned policy": found}, rival)
    return " ".join([*sentences, *caveats.undrawn(record, result.labels.values(), names, "fresh")])


def tables(result: TuningFindings) -> list[Table]:
    """The fresh runs, the parameters, and the best settings."""
    return [*_fresh(result), _parameters(result), _leaders(result)]


def page(result: TuningFindings) -> Page:
    """The whole report."""
    record, plan = result.record, result.record.plan
    caption = "Right of the line, the tuned policy is the better."
    effects = parts.effect_charts(result.differences, "advantage", caption)
    sections = [
        Section("Parameters", [_ANALYSIS, _parameters(result), _leaders(result)]),
        Section("Response surfaces", _surfaces(result)),
    ]
    if result.fresh_runs:
        sections.insert(0, Section("The winner on fresh seeds", [*_fresh(result), *effects]))
    for name, series in _fresh_series(result).items() if result.fresh_runs else ():
        scores = {role: np.array([run.score for run in runs]) for role, runs in series.items()}
        blocks = [
            *curves.charts(convergence(series, len(plan.instances)), list(series)),
            *parts.distribution_charts(scores, plan, name),
            *parts.operator_blocks(record, result.labels, name, 1, "fresh"),
        ]
        title = f"Fresh runs on {name}" if name else "Fresh runs"
        sections.append(Section(title, blocks, folded=len(plan.instances) > 1))
    sections.append(parts.setup_section(record, result.labels.values(), list(plan.instances)))
    grid = {f"values of {name}": ", ".join(values) for name, values in plan.grid.items()}
    kind = plan.policies[result.winner].partition("(")[0]
    title = f"{kind} tuned on {parts.subject(plan, list(plan.instances))}"
    return Page(title, verdict(result), sections, grid | parts.facts(plan))


def _measure(result: TuningFindings) -> tuple[str, str]:
    """What the grid's figures are, and their goal."""
    name, about = next(iter(result.record.plan.instances.items()))
    if result.ranked:
        failed = result.grid_scores.max() > result.grid_scores[..., 0].size
        return f"rank (lower is better{'; a failure outweighs all' * bool(failed)})", "min"
    return parts.score_axis(result.record.plan, name), about["goal"]


def _fresh_series(result: TuningFindings) -> dict[str, dict[str, list[Run]]]:
    series, count = result.record.series, result.fresh_runs
    return {
        name: {role: series(own, name, "", "fresh")[:count] for role, own in result.labels.items()}
        for name in result.record.plan.instances
    }


def _fresh(result: TuningFindings) -> list[Table]:
    if not result.fresh_runs:
        return []
    rows = []
    for role, scores in result.scores.items():
        row = {"policy": role, "mean": differences.mean(scores), "sd": differences.sd(scores)}
        if len(result.record.plan.instances) > 1:
            row = {"policy": role}
        if role != "tuned":
            tested = columns(result.differences[role])
            row |= {"tuned is": tested.pop("verdict"), **tested}
        if len(row) > 1:
            rows.append(row)
    table = difference_table(rows, "The tuned policy against the others, on fresh seeds.")
    return [table, *parts.figure_tables(_fresh_series(result))]


def _parameters(result: TuningFindings) -> Table:
    rows = [
        [
            name,
            str(result.analysis.setting[name]),
            effect.p_value,
            ", ".join(map(str, effect.as_good)) if effect.matters else "all",
        ]
        for name, effect in result.analysis.effects.items()
    ]
    caption = "ANOVA, one parameter after another."
    return Table(["parameter", "best", "p", "not found worse"], rows, caption, {"p": ".2g"})


def _leaders(result: TuningFindings) -> Table:
    measure, goal = _measure(result)
    means = result.grid_scores.mean(-1).ravel()
    places = np.argsort(means if goal == "min" else -means, kind="stable")[:10]
    labels = result.record.plan.settings
    rows = [[labels[place], float(means[place])] for place in places]
    caption = f"The best settings on the tuning seeds, which flatter them: {measure}."
    return Table(["setting", "mean"], rows, caption, {"mean": parts.telling_apart(means[places])})


def _surfaces(result: TuningFindings) -> list[Chart]:
    """Each pair of parameters, with the others at their best; the strongest pairs first."""
    measure, goal = _measure(result)
    effects, names = result.analysis.effects, list(result.best)
    varied = [name for name in effects if len(effects[name].values) > 1] or names[:1]
    means, charts = result.grid_scores.mean(-1), []

    def cut(*free: str) -> differences.Floats:
        pairs = zip(names, result.analysis.index, strict=True)
        return np.asarray(means[tuple(slice(None) if name in free else at for name, at in pairs)])

    if len(varied) == 1:
        values = effects[varied[0]].values
        axes = plots.surface(
            values, [""], [cut(*varied)], xlabel=varied[0], label=measure, goal=goal
        )
        return [Chart(axes, "Lighter is better, and the star is the best setting.")]
    for pair in itertools.islice(itertools.combinations(varied, 2), 6):
        y, x = sorted(pair, key=names.index)
        axes = plots.surface(
            effects[x].values,
            effects[y].values,
            cut(x, y),
            xlabel=x,
            ylabel=y,
            label=measure,
            goal=goal,
        )
        held = [f"{name}={result.best[name]}" for name in varied if name not in pair]
        caption = f"With {listed(held)}. " if held else ""
        charts.append(Chart(axes, caption + "Lighter is better, and the star is the best setting."))
    return charts
