"""Da Costa, Fialho, Schoenauer and Sebag (GECCO 2008): six methods in six scenarios.

A scenario is a *cell* of the paper's design: a kind of reward, and a length of epochs.
"""

from typing import Any

from opselect import Auto, Policy, Uniform
from opselect.lab.reports.page import Page, Section, versions
from opselect.lab.reports.tables import Table
from opselect.lab.reproduce import design
from opselect.lab.reproduce.conclusions import conclusions
from opselect.lab.reproduce.dacosta_report import (
    Key,
    curve_charts,
    differences_chart,
    effects_table,
    methods_table,
    surface_charts,
    totals_table,
)
from opselect.lab.reproduce.design import CELLS, METHODS
from opselect.lab.reproduce.result import Reproduction, published
from opselect.lab.simulation.simulator import Simulation
from opselect.lab.simulation.sweep import Job, Progress, Sweeper
from opselect.lab.statistics.factorial import analyse
from opselect.support.checks import whole

TOLERANCE = 1.25  # published standard deviations
SURFACE_CELL = "boolean 200"


def paper() -> dict[Key, dict[str, Any]]:
    """The published setting and figures of each (cell, method)."""
    rows = published("dacosta-2008")
    return {(f"{row['scenario']} {row['epoch']:g}", row["method"]): row for row in rows}


def reproduce(
    runs: int = 100,
    *,
    full: bool = False,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Run the paper's experiments.

    Args:
        runs: The runs for each setting of a grid. Each total that is reported comes from ten
            times as many fresh runs.
        full: Tune on the paper's whole factorial design, and not on a coarse part of it.
        seed: Determines all results.
        workers: How many processes to use; by default one for each core.
        progress: Called with the work done in a stage, its total, and the stage's name.
    """
    if whole("runs", runs) < 2:
        raise ValueError("runs must be at least 2: the analysis needs a variance")
    sweep, rows = Sweeper(seed, workers, progress), paper()
    grids = {(c, method): design.grid(c, method, full) for c in CELLS for method in METHODS}
    scores = design.totals(sweep, "tuning", grids, runs)
    analyses = {key: analyse(grids[key], scores[key]) for key in grids}

    def fresh(stage: str, policies: dict[Key, Policy]) -> dict[Key, Simulation]:
        jobs = {key: Job(policy, CELLS[key[0]], 10 * runs, 250) for key, policy in policies.items()}
        return sweep(stage, jobs)

    ours = fresh("published settings", {k: design.policy(k[1], row) for k, row in rows.items()})
    tuned = fresh(
        "best settings",
        {key: design.policy(key[1], analysis.best) for key, analysis in analyses.items()}
        | {(cell, "uniform"): Uniform() for cell in CELLS}
        | {(cell, "Auto"): Auto() for cell in CELLS},
    )

    # The surfaces have even grids of their own, so `full` changes no verdict on robustness.
    planes = {(SURFACE_CELL, m): design.grid(SURFACE_CELL, m) for m in ("D-MAB-A", "AP")}
    del planes[SURFACE_CELL, "D-MAB-A"]["scale"][1::2]
    planes[SURFACE_CELL, "AP"]["beta"] = [rows[SURFACE_CELL, "AP"]["beta"]]
    surfaces = {k: v.mean(-1) for k, v in design.totals(sweep, "surfaces", planes, runs).items()}

    claims = conclusions({key: run.total_reward.mean() for key, run in tuned.items()}, surfaces)
    differences = {
        key: (ours[key].total_reward - row["total_reward"]) / row["total_reward_sd"]
        for key, row in rows.items()
    }
    tables = {
        "totals": totals_table(rows, ours, differences),
        "methods": methods_table(rows, analyses, tuned, full),
        "effects": effects_table(analyses),
        "conclusions": Table(["conclusion", "verdict", "evidence"], claims),
    }

    errors = {key: float(values.mean()) for key, values in differences.items()}
    within = sum(abs(error) <= TOLERANCE for error in errors.values())
    cell, method = max(errors, key=lambda key: abs(errors[key]))
    held = sum(verdict == "holds" for _, verdict, _ in claims)
    verdict = (
        f"{within} of the {len(rows)} published totals come out within {TOLERANCE} published "
        f"standard deviations; the largest difference is {errors[cell, method]:+.2f} ({method}, "
        f"{cell}). Of the paper's {len(claims)} conclusions, {held} hold in full."
    )
    if runs < 100:
        verdict += f" These tests are meant for 100 runs a setting, not {runs}."
    over_time = {(cell, "uniform"): tuned[cell, "uniform"] for cell in CELLS} | ours
    gain = "A method's gain is its total reward, at our best setting, less that of uniform choice."
    verdicts = Table(["conclusion", "verdict"], [claim[:2] for claim in claims])
    evidence = [f"{claim}? {figures}" for claim, _, figures in claims]
    sections = [
        Section("The paper's conclusions", [verdicts, gain, *evidence]),
        Section("The published totals", [tables["totals"], differences_chart(differences)]),
        Section("Every method in every scenario", [tables["methods"]]),
        Section("Which parameters matter", [tables["effects"]], folded=True),
        Section("Response surfaces", surface_charts(planes, surfaces)),
        Section("p_best over time", curve_charts(over_time, "p_best")),
        Section("Reward over time", curve_charts(over_time, "reward"), folded=True),
    ]
    settings = sum(array.size for array in scores.values()) // runs
    facts = {
        "paper": "L. Da Costa, Á. Fialho, M. Schoenauer and M. Sebag, Adaptive Operator Selection "
        "with Dynamic Multi-Armed Bandits, GECCO 2008",
        "command": f"opselect reproduce dacosta{' --full' * full} --runs {runs} --seed {seed}",
        "scenarios": "a kind of reward and the steps in an epoch; a run has ten epochs",
        "methods": "PM: Probability Matching. AP: Adaptive Pursuit. MAB: UCB1. D-MAB: UCB1 with "
        "restarts by a Page-Hinkley test (δ = 0.15). -M, -A: multiplicative or affine scaling.",
        "runs": f"{runs:,} for each of {settings:,} settings; {10 * runs:,} fresh ones a total",
        "any": "where the paper says so, β = 0.5 and λ = 15 were run",
    }
    page = Page("Da Costa et al. (2008), reproduced", verdict, sections, facts | versions())
    return Reproduction("dacosta-full" if full else "dacosta", within == len(rows), tables, page)
