from dataclasses import dataclass

from sample_policies import EpsilonGreedy, GreedyState

from opselect import Fixed, Selector, Uniform


def worked_example():
    selector = Selector(["swap", "insert", "kick"], Fixed([1, 3, 4]))
    selector.update(selector.select("swap"), 6.0, cost=2.0)
    selector.update(selector.select("swap"), 0.0, cost=1.0)
    selector.observe("swap", 3.0, cost=1.5)
    selector.observe("kick", 0.0, cost=0.0)
    selector.discard(selector.select("insert"))
    selector.select_many(2, "insert")
    selector.remove("kick")
    return selector


def test_rows_hold_the_totals_worked_by_hand():
    rows = worked_example().summary().rows()
    assert {key: [row[key] for row in rows] for key in rows[0]} == {
        "selector": ["", "", ""],
        "name": ["swap", "insert", "kick"],
        "uses": [3, 0, 1],
        "share": [0.75, 0.0, 0.25],
        "successes": [2, 0, 0],
        "success_rate": [2 / 3, None, 0.0],
        "accepted_rate": [None] * 3,
        "gain": [9.0, 0.0, 0.0],
        "net_gain": [None] * 3,
        "cost": [4.5, 0.0, 0.0],
        "cost_share": [1.0, 0.0, 0.0],
        "gain_per_cost": [2.0, None, None],
        "value": [None] * 3,
        "uncertainty": [None] * 3,
        "discards": [0, 1, 0],
        "pending": [0, 2, 0],
        "probability": [0.25, 0.75, 0.0],
        "removed": [False, False, True],
        "params": [{}] * 3,
    }


def test_it_prints_as_a_table():
    assert str(worked_example().summary()).splitlines() == [
        "operator        uses  share  of cost  successes   rate  gain  gain/cost  discards  pending",  # noqa: E501
        "swap               3  75.0%   100.0%          2  66.7%     9          2         0        0",  # noqa: E501
        "insert             0   0.0%     0.0%          0      -     0          -         1        2",  # noqa: E501
        "kick (removed)     1  25.0%     0.0%          0   0.0%     0          -         0        0",  # noqa: E501
    ]


def test_spawned_selectors_have_their_own_rows_and_shares():
    selector = Selector(["destroy"], Uniform())
    repair = selector.spawn(["greedy"], "repair")
    repair.spawn(["on"], "noise").observe("on", 1.0)
    repair.observe("greedy", 1.0)
    summary = selector.summary()
    assert [(row["selector"], row["share"]) for row in summary.rows()] == [
        *[("", 0.0), ("repair", 1.0), ("repair/noise", 1.0)]
    ]
    assert "repair/noise: on" in str(summary)


def test_names_stay_text_in_a_terminal_and_a_notebook():
    summary = Selector(["<script>&", "two\nlines\x1b[31m", "größe"], Uniform()).summary()
    assert "two\\nlines\\x1b[31m" in str(summary)
    assert "größe" in str(summary)
    assert "<td>&lt;script&gt;&amp;</td>" in summary._repr_html_()
    assert summary._repr_html_().count("<tr>") == 4


def test_a_policys_estimates_are_shown_for_the_right_operators():
    @dataclass(frozen=True)
    class Estimating(EpsilonGreedy):
        def start(self):
            return EstimatingState(self)

    class EstimatingState(GreedyState):
        def estimates(self):
            return [2.5, float("nan")], [0.25, 1.0]

    selector = Selector(3, Estimating())
    selector.remove(0)
    summary = selector.summary()
    assert [(row["value"], row["uncertainty"]) for row in summary.rows()] == [
        *[(None, None), (2.5, 0.25), (None, None)]
    ]
    assert "recent value" in str(summary)
