"""The verdict, tables and page of a comparison."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from opselect.lab.findings import dropping
from opselect.lab.findings.comparison import ComparisonFindings
from opselect.lab.findings.feedback import UNUSED
from opselect.lab.reports import caveats, curves, parts
from opselect.lab.reports.page import Chart, Page, Section
from opselect.lab.reports.parts import columns, counted, difference_table, listed
from opselect.lab.reports.tables import Table
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import BETTER, UNDECIDED, WORSE

MOST_DRAWN = 12  # instances that have charts, which take most of a page's time and size


def verdict(result: ComparisonFindings) -> str:
    """Who did better than the baseline, who did worse, and what is still open."""
    plan, found, baseline = result.record.plan, result.differences, result.baseline
    score = plan.instances[result.instances[0]]["score"]
    scope = f"In {counted(plan.runs, 'run')}"
    if len(result.instances) > 1:
        scope += f" on each of {len(result.instances)} instances"
    better, worse, undecided = (
        [label for label in _by_rank(result) if result.verdicts.get(label) == word]
        for word in (BETTER, WORSE, UNDECIDED)
    )
    undecided = [label for label in undecided if not _unlearned(result, label)]
    if better:
        size = parts.size(found[better[0]], score)
        size = f"; {better[0]} did so {size}" if better[1:] else f", {size}"
        sentences = [f"{scope}, {listed(better)} did better than {baseline}{size}."]
    elif found:
        sentences = [f"{scope}, no policy was found to do better than {baseline}."]
    else:
        sentences = [f"{scope}, only {baseline} was run."]
    if worse:
        size = parts.size(found[worse[-1]], score)
        size = f"; {worse[-1]} did worse {size}" if worse[1:] else f", {size}"
        sentences.append(f"Worse than {baseline}: {listed(worse)}{size}.")
    if undecided:
        missed = parts.missed((found[label] for label in undecided), score)
        sentences.append(f"No difference was found for {listed(undecided)}; {missed}.")
    labels = {label: label for label in result.scores}
    first = [
        *caveats.notes(result.record),
        *caveats.unlearned(result.record, labels, result.instances),
    ]
    sentences += caveats.failures(found, baseline)
    return " ".join(
        [*first, *sentences, *_exceptions(result), *_crossings(result), *_dropping(result)]
    )


def _unlearned(result: ComparisonFindings, label: str) -> str | None:
    """Why a policy learned nothing on any instance, which explains a tie better than chance."""
    record, names = result.record, result.instances
    if any(use["successes"] for n in names for run in record.uses(label, n) for use in run):
        return None
    found = (fault for n in names for fault in caveats.learning_faults(record, label, n).values())
    return next((fault for fault in found if fault != UNUSED), None)


def _each(result: ComparisonFindings) -> dict[str, ComparisonFindings]:
    """Name → the findings on that instance; no name if there is only one."""
    return dict(result.by_instance) if len(result.instances) > 1 else {"": result}


def _crossings(result: ComparisonFindings) -> Iterator[str]:
    changes = [
        f"on {name}, " * bool(name) + curves.crossing_text(crossing)
        for name, own in _each(result).items()
        for crossing in (own.convergence.crossings if own.convergence else [])
    ]
    if changes:
        yield f"The ranking changes with the budget: {_some(changes)}."
    yield from caveats.undrawn(result.record, result.scores, result.instances)


def _some(clauses: list[str]) -> str:
    return "; ".join(clauses[:4]) + f"; and {len(clauses) - 4} more" * (len(clauses) > 4)


def _exceptions(result: ComparisonFindings) -> Iterator[str]:
    """Gains on some instances and losses on others cancel out, so the verdict must name them."""
    for word in (WORSE, BETTER):
        where = {
            label: [name for name, own in result.by_instance.items() if own.verdicts[label] == word]
            for label, overall in result.verdicts.items()
            if overall != word
        }
        cases = [f"{label} on {listed(names, 3)}" for label, names in where.items() if names]
        if cases:
            yield f"{word.title()} than {result.baseline} on single instances: {_some(cases)}."


def _dropping(result: ComparisonFindings) -> Iterator[str]:
    if (done := result.leave_one_out_runs) < result.runs:
        yield f"Leaving out operators is unfinished: {done:,} of {result.runs:,} rounds."
    if (label := result.record.plan.leave_one_out) and not dropping.dropped(
        result.record, result.instances
    ):
        yield f"No operator was left out, since the selector of {label} had no choice to make."
    if not result.leave_one_out:
        return
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for shown, (path, names) in dropping.dropped(result.record, result.instances).items():
        opening = "Dropping" if shown == path else f"On {listed(names, 3)}, dropping"
        groups[opening, result.leave_one_out[shown].verdict].append(path)
    for (opening, word), paths in groups.items():
        if word != UNDECIDED:
            effect = "helped" if word == BETTER else "did harm"
            yield f"{opening} the operator {listed(paths, word='or')} {effect}."
    if {word for _, word in groups} == {UNDECIDED}:
        yield "No operator was found to be needed, or to do harm."


def tables(result: ComparisonFindings) -> list[Table]:
    """The policies, then any instances, other figures and dropped operators."""
    return [_policies(result), *_instances(result), *_figures(result), *_dropped(result)]


def page(result: ComparisonFindings) -> Page:
    """The whole report."""
    plan, several = result.record.plan, len(result.instances) > 1
    overview: list[Table | Chart] = [_policies(result), *_effects(result)]
    if not several:
        overview += _distributions(result)
    sections = [*_convergence(result), Section("Policies", [*overview, *_figures(result)])]
    if dropped := _dropped(result):
        sections.append(Section("Which operators can go?", [*dropped, *_dropped_charts(result)]))
    if several:
        notes = [f"Only the first {MOST_DRAWN} have charts."] * (len(result.instances) > MOST_DRAWN)
        sections.append(Section("Instances", [*_instances(result), *notes]))
        charted = max(1, parts.MAX_SHARE_CHARTS // len(result.instances))
        for place, (name, own) in enumerate(result.by_instance.items()):
            drawn = place < MOST_DRAWN
            charts = _distributions(own) if drawn else []
            blocks = [_policies(own), *charts, *_operators(own, charted if drawn else 0)]
            sections.append(Section(name, blocks, folded=True))
    elif operators := _operators(result, parts.MAX_SHARE_CHARTS):
        sections.append(Section("Operators over time", operators))
    sections.append(parts.setup_section(result.record, plan.policies, result.instances))
    title = f"Policies compared on {parts.subject(plan, result.instances)}"
    return Page(title, verdict(result), sections, parts.facts(plan))


def _convergence(result: ComparisonFindings) -> Iterator[Section]:
    charts = [
        chart
        for name, own in islice(_each(result).items(), MOST_DRAWN)
        for chart in curves.charts(own.convergence, list(result.scores), name)
    ]
    if charts:
        yield Section("Convergence", charts[:4])
    if charts[4:]:
        yield Section("Convergence on the other instances", charts[4:], folded=True)


def _figures(result: ComparisonFindings) -> list[Table]:
    record, labels = result.record, _by_rank(result)
    return parts.figure_tables(
        {name: {label: record.series(label, name) for label in labels} for name in result.instances}
    )


def _by_rank(result: ComparisonFindings) -> list[str]:
    return sorted(result.scores, key=result.ranks.__getitem__)


def _policies(result: ComparisonFindings) -> Table:
    rows, several = [], len(result.instances) > 1
    failures = {label: found.failures for label, found in result.differences.items()}
    for found in result.differences.values():
        failures[result.baseline] = found.baseline_failures
    for label in _by_rank(result):
        scores = result.scores[label]
        figures: dict[str, Any] = {"mean": differences.mean(scores), "sd": differences.sd(scores)}
        if several:
            figures = {"mean rank": result.ranks[label]}
        figures["failed"] = failures.get(label, 0) if any(failures.values()) else None
        tested = columns(result.differences.get(label))
        if result.verdicts.get(label) == UNDECIDED and (fault := _unlearned(result, label)):
            tested = {"verdict": fault}
        rows.append({"policy": label, "verdict": tested["verdict"], **figures, **tested})
    what = "rank by mean score on each instance (1 is best)"
    if not several:
        what = parts.score_axis(result.record.plan, result.instances[0])
    return difference_table(rows, f"Against {result.baseline}: {what}.")


def _instances(result: ComparisonFindings) -> list[Table]:
    if len(result.instances) == 1:
        return []
    labels, rows = _by_rank(result), []
    for name, own in result.by_instance.items():
        means = {label: differences.mean(own.scores[label]) for label in labels}
        spec = parts.telling_apart(means.values())
        marks = {label: {BETTER: " +", WORSE: " −"}.get(v, "") for label, v in own.verdicts.items()}
        cells = [format(mean, spec) + marks.get(label, "") for label, mean in means.items()]
        rows.append([name, result.record.plan.instances[name]["goal"], *cells])
    caption = f"Mean scores: + is significantly better than {result.baseline}, − is worse."
    return [Table(["instance", "goal", *labels], rows, caption)]


def _dropped(result: ComparisonFindings) -> list[Table]:
    rows = [{"without": path, **columns(found)} for path, found in result.leave_one_out.items()]
    caption = f"{result.record.plan.leave_one_out} without one operator, against having them all."
    return [difference_table(rows, caption)] if rows else []


def _dropped_charts(result: ComparisonFindings) -> Iterator[Chart]:
    groups: defaultdict[str, dict[str, differences.Difference]] = defaultdict(dict)
    for shown, (path, _) in dropping.dropped(result.record, result.instances).items():
        groups[shown.removesuffix(path)][path] = result.leave_one_out[shown]
    for prefix, found in groups.items():
        caption = f"{prefix}Right of the line, the search did better without the operator."
        yield from parts.effect_charts(found, "advantage of dropping", caption)


def _effects(result: ComparisonFindings) -> list[Chart]:
    ordered = {label: d for label in _by_rank(result) if (d := result.differences.get(label))}
    caption = f"Right of the line is better than {result.baseline}."
    return parts.effect_charts(ordered, "advantage", caption)


def _distributions(result: ComparisonFindings) -> list[Chart]:
    scores = {label: result.scores[label] for label in _by_rank(result)}
    return parts.distribution_charts(scores, result.record.plan, result.instances[0])


def _operators(result: ComparisonFindings, charted: int) -> list[Table | Chart]:
    # Uniform choice has flat shares, so it is the first to go without a chart.
    flat = {label: text == "Uniform()" for label, text in result.record.plan.policies.items()}
    labels = {label: label for label in sorted(_by_rank(result), key=flat.__getitem__)}
    return parts.operator_blocks(result.record, labels, result.instances[0], charted)
