import pytest

from opselect import problems
from opselect.problems.bits import OneMax

TRIANGLE = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 0 4\n"


def test_options_become_fields():
    assert problems.load("OneMax: Size=1e3, selection=PLUS") == OneMax(1000, selection="plus")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("onemx", "did you mean onemax"),
        ("onemax:bits=3", "no parameter 'bits'.* It takes size="),
        ("onemax:size=2.5", "size must be a whole number"),
        ("onemax:size=1e9", "size must be from 5 to 100,000"),
        ("onemax:size=9,size=8", "size twice"),
        ("onemax:selection=best", "comma or plus"),
        ("onemax:mutations=1+x", "joined by"),
        ("cities.tsp#2", "holds one instance"),
        (".", "is a folder"),
    ],
)
def test_a_wrong_name_or_option_names_the_cure(text, cause):
    with pytest.raises(ValueError, match=cause):
        problems.load(text)


def test_a_prefix_gives_the_format_of_a_file_with_another_suffix(tmp_path):
    path = tmp_path / "cities.dat#1"
    path.write_text(TRIANGLE)
    with pytest.raises(ValueError, match="put one of tsp:"):
        problems.load(path)
    assert problems.load(f"tsp:{path}").length([1, 2, 3]) == 12
    assert problems.source_file(f"tsp:{path}") == path
