"""Thierens (GECCO 2005): Probability Matching and Adaptive Pursuit on the uniform scenario."""

from typing import Any

import numpy as np

from opselect import AdaptivePursuit, Fixed, Policy, ProbabilityMatching, Uniform
from opselect.lab import plots
from opselect.lab.reports.page import Chart, Page, Section, versions
from opselect.lab.reports.tables import Table
from opselect.lab.reproduce.result import Reproduction, published
from opselect.lab.simulation.scenario import PUBLISHED_SEQUENCE, Scenario
from opselect.lab.simulation.sweep import Job, Progress, Sweeper
from opselect.lab.simulation.table_scenario import TableScenario
from opselect.support.checks import whole

TOLERANCES = {"p_best": 0.022, "reward": 0.035}
SCENARIO = Scenario("uniform", epoch=200)


def policy(alpha: float, beta: float | None = None) -> Policy:
    """Adaptive Pursuit as published, or without `beta` Probability Matching."""
    if beta is None:
        return ProbabilityMatching(p_min=0.1, alpha=alpha, initial=1.0)
    return AdaptivePursuit(p_min=0.1, alpha=alpha, beta=beta, initial=1.0)


def reproduce(
    runs: int = 400, *, seed: int = 0, workers: int | None = None, progress: Progress | None = None
) -> Reproduction:
    """Run the paper's experiments.

    Args:
        runs: The runs for each setting.
        seed: Determines all results.
        workers: How many processes to use; by default one for each core.
        progress: Called with the work done in a stage, its total, and the stage's name.
    """
    runs, sweep = whole("runs", runs), Sweeper(seed, workers, progress)
    tables = {"figures": _figures(sweep, runs), "limits": _limits(sweep, runs)}
    tables["two-operators"] = _two_operators(sweep, runs)

    figures = tables["figures"]
    rows = [dict(zip(figures.columns, row, strict=True)) for row in figures.rows]
    errors = {name: np.abs([row[f"{name} diff."] for row in rows]) for name in TOLERANCES}
    within = sum(int((errors[name] <= limit).sum()) for name, limit in TOLERANCES.items())
    verdict = (
        f"{within} of the {2 * len(rows)} published figures come out within "
        f"{TOLERANCES['p_best']} (p_best) or {TOLERANCES['reward']} (mean reward). The largest "
        f"differences are {errors['p_best'].max():.3f} and {errors['reward'].max():.3f}."
    )
    if runs < 400:
        verdict += f" These tolerances are meant for 400 runs, not {runs}."
    sections = [
        Section("Over time", _curves(sweep, runs)),
        Section("Where nothing changes", [tables["limits"], tables["two-operators"]]),
        Section("Every published figure", [*_surfaces(rows), figures]),
    ]
    facts = {
        "paper": "D. Thierens, An Adaptive Pursuit Strategy for Allocating Operator "
        "Probabilities, GECCO 2005",
        "command": f"opselect reproduce thierens --runs {runs} --seed {seed}",
        "scenario": f"uniform rewards, epochs of 200 steps in the order {PUBLISHED_SEQUENCE}",
        "methods": "PM is Probability Matching and AP Adaptive Pursuit, both with p_min = 0.1 "
        "and estimates that start at 1",
        "p_best": "the share of steps on which the best operator was applied",
    }
    page = Page("Thierens (2005), reproduced", verdict, sections, facts | versions())
    return Reproduction("thierens", within == 2 * len(rows), tables, page)


def _figures(sweep: Sweeper, runs: int) -> Table:
    paper = {(row["alpha"], row.get("beta")): row for row in published("thierens-2005")}
    results = sweep("table", {key: Job(policy(*key), SCENARIO, runs) for key in paper})
    records = []
    for (alpha, beta), row in paper.items():
        result = results[alpha, beta]
        records.append(
            {"method": row["method"], "α": alpha, "β": beta}
            | _beside("p_best", result.p_best.mean(), row["p_best"])
            | _beside("reward", result.total_reward.mean() / SCENARIO.budget, row["mean_reward"])
        )
    return _table(records, f"Means of {runs} runs beside the published ones.")


def _limits(sweep: Sweeper, runs: int) -> Table:
    still = Scenario("uniform", epoch=4000, epochs=1)
    cases = {
        "uniform choice": (Uniform(), 0.2, 3.0),
        "PM, α = 0.1": (policy(0.1), 4 / 15, 10 / 3),
        "PM, α = 0.8": (policy(0.8), 4 / 15, 10 / 3),
        "AP, α = β = 0.1": (policy(0.1, 0.1), 0.6, 4.0),
        "AP, α = β = 0.8": (policy(0.8, 0.8), 0.6, 4.0),
        "oracle": (Fixed([1, 0, 0, 0, 0]), 1.0, 5.0),
    }
    results = sweep("limits", {name: Job(case[0], still, runs, 2) for name, case in cases.items()})
    records = [
        {"method": name}
        | _beside("p_best", results[name].p_best_curve[-1], p_best)
        | _beside("reward", results[name].reward_curve[-1], reward)
        for name, (_, p_best, reward) in cases.items()
    ]
    return _table(
        records,
        "The limits without switching, over steps 2,001 to 4,000. The paper's values assume exact "
        "estimates; with a large α, noise can put the second operator first.",
    )


def _two_operators(sweep: Sweeper, runs: int) -> Table:
    close = TableScenario([10, 9], lengths=2000)
    cases = {"PM": (policy(0.8), 0.52), "AP": (policy(0.8, 0.8), 0.9)}
    results = sweep("two", {name: Job(case[0], close, runs, 2) for name, case in cases.items()})
    records = [
        {"method": name} | _beside("p_best", results[name].p_best_curve[-1], share)
        for name, (_, share) in cases.items()
    ]
    return _table(
        records,
        "Two operators with constant rewards 10 and 9: the share of the better one over steps "
        "1,001 to 2,000, at α = β = 0.8.",
    )


def _curves(sweep: Sweeper, runs: int) -> list[Chart]:
    policies = {"AP": policy(0.8, 0.8), "PM": policy(0.8), "uniform choice": Uniform()}
    results = sweep("curves", {name: Job(p, SCENARIO, runs, 400) for name, p in policies.items()})
    time = results["AP"].time
    p_best = {name: result.p_best_curve for name, result in results.items()}
    reward = {name: result.reward_curve for name, result in results.items()}
    return [
        Chart(
            plots.curves(p_best, time, ylabel="p_best"),
            "How often the best operator is applied, at α = β = 0.8. Ranks change every 200 steps.",
        ),
        Chart(plots.curves(reward, time, ylabel="mean reward"), "The reward in the same runs."),
    ]


def _surfaces(rows: list[dict[str, Any]]) -> list[Chart]:
    cells = {(row["α"], row["β"]): row for row in rows}
    levels = sorted({row["α"] for row in rows})
    columns = {"reward": "Adaptive Pursuit here.", "reward paper": "Adaptive Pursuit as published."}
    grids = np.array([[[cells[a, b][name] for a in levels] for b in levels] for name in columns])
    scale: dict[str, Any] = {"label": "mean reward", "limits": (grids.min(), grids.max())}
    return [
        Chart(plots.surface(levels, levels, grid, xlabel="α", ylabel="β", **scale), caption)
        for grid, caption in zip(grids, columns.values(), strict=True)
    ]


def _beside(name: str, ours: float, paper: float) -> dict[str, float]:
    return {name: ours, f"{name} paper": paper, f"{name} diff.": ours - paper}


def _table(records: list[dict[str, Any]], caption: str) -> Table:
    formats = {
        name + column: spec
        for name in TOLERANCES
        for column, spec in {"": ".3f", " paper": ".3f", " diff.": "+z.3f"}.items()
    }
    return Table.from_records(records, caption, formats)
