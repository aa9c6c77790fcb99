import numpy as np
import pytest

from opselect.lab import simulate
from opselect.lab.reproduce import dacosta, design, thierens
from opselect.lab.reproduce.conclusions import conclusions
from opselect.lab.reproduce.design import CELLS, METHODS
from opselect.lab.reproduce.result import published
from opselect.lab.simulation.sweep import Job, Sweeper


def records(table):
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


@pytest.fixture(scope="module")
def pursuit():
    return thierens.reproduce(workers=1)


@pytest.fixture(scope="module")
def bandits():
    return dacosta.reproduce(runs=10, workers=1)


@pytest.mark.long
def test_all_180_figures_of_thierens(pursuit):
    rows, paper = records(pursuit.tables["figures"]), published("thierens-2005")
    assert len(paper) == 90
    assert [row["p_best"] for row in rows] == pytest.approx([p["p_best"] for p in paper], abs=0.022)
    expected = [p["mean_reward"] for p in paper]
    assert [row["reward"] for row in rows] == pytest.approx(expected, abs=0.035)
    assert pursuit.agrees


@pytest.mark.long
def test_the_limits_of_thierens(pursuit):
    limits = {
        row["method"]: (row["p_best"], row["reward"]) for row in records(pursuit.tables["limits"])
    }
    assert limits["uniform choice"] == pytest.approx((0.2, 3), abs=0.005)
    assert limits["PM, α = 0.1"] == pytest.approx((4 / 15, 10 / 3), abs=0.005)
    assert limits["AP, α = β = 0.1"] == pytest.approx((0.6, 4), abs=0.005)
    assert limits["oracle"] == pytest.approx((1, 5), abs=0.005)
    shares = [row["p_best"] for row in records(pursuit.tables["two-operators"])]
    assert shares == pytest.approx([0.1 + 0.8 * 10 / 19, 0.9], abs=0.003)


def test_a_figure_outside_the_tolerance_is_reported():
    rough = thierens.reproduce(runs=2, workers=1)
    assert not rough.agrees
    assert not rough.page.verdict.startswith("180 ")


@pytest.mark.long
def test_all_21_totals_of_da_costa():
    assert len(dacosta.paper()) == 21
    for (cell, method), row in dacosta.paper().items():
        ours = simulate(design.policy(method, row), CELLS[cell], runs=1000).total_reward.mean()
        assert ours == pytest.approx(row["total_reward"], abs=1.25 * row["total_reward_sd"])


def test_the_full_design_has_the_papers_size():
    sizes = {
        (cell, method): np.prod([len(values) for values in design.grid(cell, method).values()])
        for cell in CELLS
        for method in METHODS
    }
    assert [sizes["uniform 50", method] for method in METHODS] == [110, 1100, 100, 99, 2000, 1980]
    assert [sizes["outlier 200", method] for method in METHODS] == [110, 1100, 100, 99, 600, 594]


@pytest.mark.long
def test_omitted_methods_are_tuned_and_shown(bandits):
    rows = {(row["scenario"], row["method"]): row for row in records(bandits.tables["methods"])}
    assert len(rows) == 6 * 8
    assert sum(row["paper"] is not None for row in rows.values()) == 21
    assert rows["outlier 50", "AP"]["paper's setting"] == "p_min=0.09 α=0.1 β=any"
    assert rows["uniform 200", "uniform"]["total"] == pytest.approx(6000, abs=30)
    assert rows["uniform 200", "D-MAB-A"]["total"] == pytest.approx(9790, abs=100)


def test_verdicts_follow_the_figures():
    def verdicts(share, surface):
        totals = {
            (cell, method): scenario.uniform_total * (1 + 2 / 3 * share(cell, method))
            for cell, scenario in CELLS.items()
            for method in METHODS
        }
        surfaces = {("boolean 200", "D-MAB-A"): surface, ("boolean 200", "AP"): [6100, 8000]}
        arrays = {key: np.array(values) for key, values in surfaces.items()}
        return [verdict for _, verdict, _ in conclusions(totals, arrays)]

    assert verdicts(lambda cell, method: 0.2, [7000, 7100]) == ["holds"] * 5
    only_ap = verdicts(lambda cell, m: 0.9 if m == "AP" or "50" in cell else 0.1, [6, 6, 7000])
    assert only_ap == [
        "does not hold",
        "holds in 2 of 4 scenarios",
        "holds",
        "holds in 3 of 6 scenarios",
        "does not hold",
    ]


def test_workers_change_no_result(monkeypatch):
    monkeypatch.setattr("opselect.lab.simulation.sweep.STEPS_IN_A_TASK", 1000)
    jobs = {n: Job(thierens.policy(0.5), CELLS["boolean 50"], 3) for n in range(6)}
    one, two = (
        [result.total_reward.tolist() for result in Sweeper(1, workers, None)("x", jobs).values()]
        for workers in (1, 2)
    )
    assert one == two
    assert one[0] != one[1]


@pytest.mark.parametrize(("name", "charts"), [("pursuit", 4), ("bandits", 15)])
@pytest.mark.long
def test_the_report_reads_in_a_narrow_window(name, charts, request, open_page, tmp_path):
    result = request.getfixturevalue(name)
    page = open_page(result.write(tmp_path))
    assert page.locator(".verdict").text_content() == result.page.verdict
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == charts
