import base64
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from opselect.lab import plots
from opselect.lab.reports.page import Chart

LABELS = ["_hidden", r"$\bad{$", "a $5 b $6"]
DRAWINGS = {
    "shares": lambda **more: plots.shares(dict.fromkeys(LABELS, (1, 2)), **more),
    "curves": lambda **more: plots.curves(dict.fromkeys(LABELS, (1, 2)), **more),
    "distributions": lambda **more: plots.distributions(dict.fromkeys(LABELS, (1, 2)), **more),
    "effects": lambda **more: plots.effects(dict.fromkeys(LABELS, (1, 0, 2)), **more),
    "surface": lambda **more: plots.surface(LABELS, [0.1], [[1, 2, 3]], **more),
}


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_labels_stay_text_and_global_settings_stay_put(draw):
    before = matplotlib.rcParams.copy()
    url = Chart(draw(xlabel="$x$"), "").data_url()
    svg = ElementTree.fromstring(base64.b64decode(url.partition(",")[2]))
    assert {*LABELS, "$x$"} <= set(svg.itertext())
    assert matplotlib.rcParams.copy() == before


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_given_axes_are_used_at_their_own_size(draw):
    ax = Figure((7, 2)).add_subplot()
    assert draw(ax=ax) is ax
    assert ax.has_data()
    assert list(ax.figure.get_size_inches()) == [7, 2]


def test_a_hundred_operators_show_as_the_most_used_and_the_rest():
    ax = plots.shares({f"op{number}": [number, number] for number in range(100)})
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels == [*(f"op{number}" for number in range(94, 100)), "94 others"]
    assert len({band.get_hatch() for band in ax.collections}) == 7
    others = ax.collections[-1].get_paths()[0].vertices[:, 1]
    assert np.ptp(others) == pytest.approx(sum(range(94)) / sum(range(100)))


def test_twenty_curves_differ_without_colour():
    ax = plots.curves({str(number): [0, number] for number in range(20)})
    assert len({(line.get_linestyle(), line.get_marker()) for line in ax.lines}) == 20


@pytest.mark.parametrize(("goal", "best"), [("max", [2, 0]), ("min", [0, 1])])
def test_the_star_marks_the_best_cell(goal, best):
    ax = plots.surface([1, 2, 3], [1, 2], [[3, np.nan, 9], [1, 4, 5]], goal=goal)
    assert ax.lines[0].get_xydata().tolist() == [best]


def test_a_transposed_surface_is_refused():
    with pytest.raises(ValueError, match="2 rows"):
        plots.surface([1, 2, 3], [1, 2], np.zeros((3, 2)))
