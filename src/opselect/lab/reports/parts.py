"""The sentences, tables and charts that the reports of `compare` and `tune` share."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import scipy

from opselect.lab import plots
from opselect.lab.findings import over_time
from opselect.lab.findings.feedback import UNUSED, faults
from opselect.lab.reports.page import LARGEST_DRAWN, Chart, Section
from opselect.lab.reports.tables import Table
from opselect.lab.statistics.differences import LEVEL, UNDECIDED, Difference, Floats, mean
from opselect.lab.studies.record import OperatorUse, Plan, Record, Run, figure_names, operator_path

MAX_PARAMETER_CHARTS, MAX_PARAMETER_SERIES = 4, 13  # for each policy
MAX_SHARE_CHARTS = 24

METHOD = (
    "Runs are paired by seed. An advantage is positive when it is an improvement, whatever the "
    "goal. On one instance it is the mean difference in score (paired t test). Over several, each "
    "difference is first divided by the standard deviation of its instance's scores. With infinite "
    "scores, or one run an instance, it is the share of unequal pairs won less the share lost "
    "(sign test). Pairs in which only one run failed are tested on their own too, and whoever "
    "fails more often is never called better. "
    "Where the mean is too noisy to show a difference but the median shows one in the "
    "same direction, the median is given. Intervals and p-values are corrected by Bonferroni's "
    f"method, and a verdict needs p < {LEVEL}: the intervals of all policies hold together with "
    "95% confidence, and so do those of all dropped operators. "
    "“Could miss” is the smallest true effect that the runs would find four times in five."
)


def number(value: float) -> str:
    """Three significant digits, or all those before the point."""
    return format(value, ",.0f" if 100 <= abs(value) < 1e9 else ".3g")


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 run", "30 runs"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str], most: int = 6, word: str = "and") -> str:
    """Names in a sentence: "a, b and c". Past `most`, only how many more."""
    *others, last = names
    if len(others) >= most:
        others, last = others[: most - 1], f"{len(others) + 2 - most} more"
    return f"{', '.join(others)} {word} {last}" if others else last


def amount(value: float, found: Difference, score: str) -> str:
    """A figure with its unit."""
    return f"{number(value)} {'in ' + score if found.unit == 'score' else found.unit}"


def size(found: Difference, score: str) -> str:
    """How large a difference is, whichever its direction."""
    low, high = sorted((abs(found.low), abs(found.high)))
    if found.is_failures:
        return f"by failing in {counted(found.failures, 'run')} against {found.baseline_failures:,}"
    if found.unit == "net wins":
        won = "winning" if found.estimate > 0 else "losing"
        pairs = found.wins + found.losses
        return f"by {won} {max(found.wins, found.losses):,} of {pairs:,} unequal pairs of runs"
    figure = "a median of " * found.is_median + amount(abs(found.estimate), found, score)
    return f"by {figure} (95% interval {number(low)} to {number(high)})"


def missed(differences: Iterable[Difference], score: str) -> str:
    """What "no difference found" leaves open, to follow a semicolon."""
    differences = list(differences)
    unequal = [found for found in differences if found.wins or found.losses]
    if not unequal:
        # The largest share of unequal pairs that would go unseen one time in twenty.
        share = max(0.01, 1 - 0.05 ** (1 / differences[0].ties))
        return f"the scores were equal on every seed, but could differ on {share:.0%} of others"
    widest = max(unequal, key=lambda found: found.detectable)
    if math.isinf(widest.detectable) and widest.is_failures:
        return "failures decide, and they are too few to rule out chance"
    if math.isinf(widest.detectable):
        return "there are too few runs to find one of any size"
    return (
        f"a difference of up to {amount(widest.detectable, widest, score)} could have been missed"
    )


def columns(found: Difference | None) -> dict[str, Any]:
    """A difference as cells of a row. `None` stands for the baseline."""
    if found is None:
        return {"verdict": "baseline"}
    unequal = found.wins or found.losses
    return {
        "verdict": found.verdict + _basis(found),
        "advantage": found.estimate,
        "unit": found.unit,
        "interval": f"[{number(found.low)}, {number(found.high)}]" if unequal else "all equal",
        "p": found.p_value,
        "could miss": found.detectable if unequal and found.verdict == UNDECIDED else None,
    }


def _basis(found: Difference) -> str:
    return " (median)" * found.is_median + " (failures)" * found.is_failures


def difference_table(rows: list[dict[str, Any]], caption: str) -> Table:
    """Rows made with `columns`. A unit that they share moves to the caption."""
    units = {row["unit"] for row in rows if "unit" in row}
    if len(units) == 1:
        rows = [{key: cell for key, cell in row.items() if key != "unit"} for row in rows]
        caption += f" Advantages are in {units.pop().replace('score', 'units of score')}."
    table = Table.from_records(rows, caption)
    kept = [at for at in range(len(table.columns)) if any(r[at] is not None for r in table.rows)]
    cells = [[row[at] for at in kept] for row in table.rows]
    formats = {"p": ".2g", "mean rank": ".2f"}
    formats["mean"] = telling_apart(row["mean"] for row in rows if "mean" in row)
    return Table([table.columns[at] for at in kept], cells, caption, formats)


def telling_apart(figures: Iterable[float]) -> str:
    """A format with enough digits to show how the figures differ."""
    values = [figure for figure in figures if math.isfinite(figure)] or [0]
    largest, spread = max(map(abs, values)), max(values) - min(values)
    if not 1e-3 < largest < 1e12 or not spread:
        return ",.6g"
    return f",.{min(12, max(0, 2 - math.floor(math.log10(spread))))}f"


def effect_charts(differences: Mapping[str, Difference], xlabel: str, caption: str) -> list[Chart]:
    """The bounded intervals, in a chart for each unit."""
    charts = []
    for unit in dict.fromkeys(found.unit for found in differences.values()):
        intervals = {
            label + _basis(found): (found.estimate, found.low, found.high)
            for label, found in differences.items()
            if found.unit == unit and max(abs(found.low), abs(found.high)) < LARGEST_DRAWN
        }
        if intervals:
            axes = plots.effects(intervals, xlabel=f"{xlabel} ({unit})")
            charts.append(Chart(axes, f"{caption} A filled dot is a difference found."))
    return charts


def distribution_charts(scores: Mapping[str, Floats], plan: Plan, instance: str) -> list[Chart]:
    """The scores of each run on one instance."""
    finite = {label: runs[np.abs(runs) < LARGEST_DRAWN] for label, runs in scores.items()}
    caption = "A dot is a run, the box holds the middle half, and the diamond is the mean."
    if infinite := [
        f"{len(scores[label]) - len(runs)} of {label}"
        for label, runs in finite.items()
        if len(runs) < len(scores[label])
    ]:
        caption += f" Infinite or huge scores are not drawn: {', '.join(infinite)}."
    drawn = {label: runs for label, runs in finite.items() if len(runs)}
    axis = score_axis(plan, instance)
    return [Chart(plots.distributions(drawn, xlabel=axis), caption)] if drawn else []


def score_axis(plan: Plan, instance: str) -> str:
    """What a score is, and which way is up."""
    direction = "higher" if plan.sign(instance) > 0 else "lower"
    return f"{plan.instances[instance]['score']} ({direction} is better)"


def operator_blocks(
    record: Record, labels: Mapping[str, str], instance: str, charted: int, stage: str = "main"
) -> list[Table | Chart]:
    """Shares and parameters over time for the first `charted` policies, then the totals.

    `labels` maps the name to show to the policy's label.
    """
    charts, rows = [], []
    for place, (shown, label) in enumerate(labels.items()):
        runs = record.uses(label, instance, stage)
        uses = [use for run in runs for use in run]
        answered = {use["selector"] for use in uses if use["uses"]}
        for selector in list(dict.fromkeys(use["selector"] for use in uses))[:4]:
            shares = over_time.shares(record, label, instance, selector, stage)
            if place < charted and np.sum(list(shares.values())):
                percent = np.linspace(0, 100, len(next(iter(shares.values()))))
                axes = plots.shares(shares, percent, xlabel="% of the run's choices")
                whose = f"{shown}, selector {selector}" if selector else shown
                charts.append(Chart(axes, f"{whose}: mean of {counted(len(runs), 'run')}."))
        if place < charted:
            charts += _parameter_charts(over_time.parameters(record, label, instance, stage), shown)
        rows += [{"policy": shown, **row} for row in _operator_rows(uses, answered)]
    formats = dict.fromkeys(("share", "cost share", "success rate", "accepted"), ".1%")
    caption = (
        "What each operator did, over the same runs. Net gain is what the search accepted of its "
        "gains, less what it accepted of its losses."
    )
    if any(row["accepted"] is None and row["share"] for row in rows):
        caption += " There is a gap where it is not known what the search accepted."
    table = Table.from_records(rows, caption, formats)
    return [*charts, table] if rows else [*charts]


def _parameter_charts(
    found: Mapping[tuple[str, bool], Mapping[str, Floats]], policy: str
) -> Iterator[Chart]:
    for (name, log), series in list(found.items())[:MAX_PARAMETER_CHARTS]:
        shown = dict(list(series.items())[:MAX_PARAMETER_SERIES])
        percent = np.linspace(0, 100, len(next(iter(shown.values()))))
        axes = plots.curves(shown, percent, xlabel="% of the run's choices", ylabel=name)
        axes.set_yscale("log" if log else "linear")
        yield Chart(axes, f"{policy}: {name}, as the {'geometric ' * log}mean of what was drawn.")


def _operator_rows(uses: list[OperatorUse], selectors: set[str]) -> Iterator[dict[str, Any]]:
    groups: defaultdict[str, list[OperatorUse]] = defaultdict(list)
    steps: Counter[str] = Counter()
    spent: defaultdict[str, float] = defaultdict(float)
    for use in (use for use in uses if use["selector"] in selectors):
        groups[operator_path(use)].append(use)
        steps[use["selector"]] += use["uses"]
        spent[use["selector"]] += use["cost"]
    for path, own in groups.items():
        count, cost = sum(use["uses"] for use in own), sum(use["cost"] for use in own)
        selector = own[0]["selector"]
        judged = [use for use in own if use["accepted_rate"] is not None]
        judged_count, judged_cost = sum(u["uses"] for u in judged), sum(u["cost"] for u in judged)
        accepted = sum(use["uses"] * (use["accepted_rate"] or 0.0) for use in judged)
        net_gain = sum(use["net_gain"] or 0.0 for use in judged)
        yield {
            "operator": path,
            "share": count / steps[selector] if count else 0.0,
            "cost share": cost / spent[selector] if spent[selector] else None,
            "success rate": sum(use["successes"] for use in own) / count if count else None,
            "accepted": accepted / judged_count if judged_count else None,
            "gain per cost": sum(use["gain"] for use in own) / cost if cost else None,
            "net gain per cost": net_gain / judged_cost if judged_cost else None,
        }


def figure_tables(series: Mapping[str, Mapping[str, list[Run]]]) -> list[Table]:
    """What runs returned beside their scores. `series` has them by instance and by label."""
    cells = [(name, label, runs) for name, own in series.items() for label, runs in own.items()]
    names, rows = figure_names(run for *_, runs in cells for run in runs), []
    first = 0 if len(series) > 1 else 1
    for instance, label, runs in cells:
        given = ([run.figures[name] for run in runs if name in run.figures] for name in names)
        rows.append([instance, label, *(_summed_up(values, len(runs)) for values in given)][first:])
    caption = "Other figures: the mean of a number, and how often a bool was true or a text given."
    return [Table(["instance", "policy", *names][first:], rows, caption)] if names else []


def _summed_up(values: list[Any], runs: int) -> float | str | None:
    if not values:
        return None
    if all(isinstance(value, bool) for value in values):
        return f"{sum(values):,} of {len(values):,}"
    if any(isinstance(value, str) for value in values):
        return listed((f"{text} ({n:,})" for text, n in Counter(values).most_common()), 4)
    average = mean(np.array(values, dtype=float))
    return average if len(values) == runs else f"{number(average)} in {counted(len(values), 'run')}"


def subject(plan: Plan, instances: list[str]) -> str:
    """What a study was run on."""
    if len(instances) > 3:
        return f"{len(instances)} instances"
    return listed(name or plan.instances[name]["search"] for name in instances)


def setup_section(record: Record, labels: Iterable[str], instances: list[str]) -> Section:
    """The method, and the parameters of each policy and instance."""
    plan, designs = record.plan, []
    for label in labels:
        design = {"label": label, "policy": plan.policies[label]}
        if label in plan.searches:
            design["own search"] = plan.searches[label]
            if all(UNUSED in faults(record, label, name).values() for name in instances):
                design["policy"] = "none: its search does not use the selector"
        if label in plan.operators:
            design["own operators"] = listed(plan.operators[label], 50)
        designs.append(design)
    policies = Table.from_records(designs)
    rows = [
        {
            **({"instance": name} if name else {}),
            "search": plan.instances[name]["search"],
            "score": score_axis(plan, name),
            "operators": listed(plan.instances[name]["operators"], 50),
        }
        for name in instances
    ]
    return Section("Method and parameters", [METHOD, policies, Table.from_records(rows)])


def facts(plan: Plan) -> dict[str, object]:
    """The seed and the versions."""
    analysis = {"SciPy (analysis)": scipy.__version__}
    version = {"version": plan.code_version} if plan.code_version else {}
    return {**version, "seed": plan.seed, "runs": plan.runs, **plan.software, **analysis}
