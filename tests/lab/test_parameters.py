import numpy as np
import pytest

from opselect import Categorical, Real, lab, tunable

OPERATORS = [tunable("move", step=Real(1e-4, 1, log=True), kind=Categorical(["a", "<b>"])), "idle"]


def search(selector, seed):
    gains = 0
    for _ in range(800):
        choice = selector.select()
        gain = choice.params.get("step", 0) > 0.1 and choice.params["kind"] == "<b>"
        selector.update(choice, gain)
        gains += gain
    return -gains


def test_a_study_keeps_and_draws_the_course_of_each_parameter(tmp_path):
    lab.compare(search, OPERATORS, ["auto"], runs=8, workers=1, out=tmp_path)
    result = lab.load(tmp_path)
    learned, even = result.parameters("auto"), result.parameters("uniform")
    assert np.exp(np.log(even["step"]["move"]).mean()) == pytest.approx(0.01, rel=0.2)
    assert even["move: share of kind"]["a"].mean() == pytest.approx(0.5, abs=0.04)
    assert learned["step"]["move"][0] < 0.1 < learned["step"]["move"][-1]
    assert learned["move: share of kind"]["<b>"][-1] > 0.8
    result.to_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "auto: step, as the geometric mean of what was drawn." in page
    assert "<b>" not in page
