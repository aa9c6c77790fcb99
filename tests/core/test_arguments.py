import numpy as np
import pytest

from opselect import Selector, Uniform


@pytest.fixture
def selector():
    return Selector(["swap", "insert", "reverse", "shuffle"], Uniform(), seed=0)


@pytest.mark.parametrize(
    "allowed",
    [
        ["insert", "shuffle"],
        ("shuffle", 1, 1),
        {1, 3},
        range(1, 4, 2),
        {"insert": 0, "shuffle": 0}.keys(),
        [np.int8(1), np.str_("shuffle")],
        np.array([3, 1]),
        np.array(["insert", "shuffle"]),
        [False, True, False, True],
        [np.False_, True, False, np.True_],
        np.array([False, True, False, True]),
        np.array([False, False, True, True] * 2)[::2],
    ],
    ids=repr,
)
def test_every_form_of_allowed_gives_the_same_operators(selector, allowed):
    assert {selector.select(allowed).index for _ in range(40)} == {1, 3}
    assert {choice.index for choice in selector.select_many(40, allowed)} == {1, 3}


def test_one_name_and_a_generator_are_allowed(selector):
    assert selector.select("reverse").index == 2
    assert {c.index for c in selector.select_many(9, (n for n in [2]))} == {2}


@pytest.mark.parametrize("added", [["swap"], ["swap", "new"]])
def test_a_mask_is_read_again_if_the_operators_changed_while_it_was_read(selector, added):
    class Reordering:
        """It stands for another thread, which moves "swap" to the last row."""

        def __index__(self):
            if not changes:
                changes.extend([selector.remove("swap"), *map(selector.add, added)])
            return 0

    changes = []
    assert selector.select([Reordering()]).name == "swap"


def test_a_mask_keeps_its_positions_after_a_removal_and_a_return(selector):
    selector.remove("swap")
    assert {c.index for c in selector.select_many(20, [True, False, True, False])} == {2}
    with pytest.raises(ValueError, match="not removed"):
        selector.select(["swap"])
    selector.add("swap")
    assert {c.index for c in selector.select_many(20, np.arange(4) == 0)} == {0}


@pytest.mark.parametrize(
    ("allowed", "error", "message"),
    [
        ([], ValueError, "allow at least one"),
        (np.zeros(4, dtype=bool), ValueError, "allow at least one"),
        ([True, False], ValueError, "length 2: give 4 booleans"),
        (np.ones(5, dtype=bool), ValueError, "length 5: give 4 booleans"),
        (["Insrt"], ValueError, "did you mean 'insert'"),
        ([4], ValueError, "from 0 to 3, not 4"),
        ([-1], ValueError, "from 0 to 3, not -1"),
        ([2**70], ValueError, "from 0 to 3"),
        ([1.0], TypeError, "name or index, not 1.0"),
        ([True, 2], TypeError, "name or index, not True"),
        (np.ones((2, 2), dtype=bool), TypeError, "name or index"),
        ({"swap": False}, TypeError, "not map them"),
        (2, TypeError, "must be a list"),
    ],
)
def test_a_bad_allowed_is_refused_and_changes_nothing(selector, allowed, error, message):
    before = selector.to_json()
    with pytest.raises(error, match=f"allowed.*{message}"):
        selector.select(allowed)
    assert selector.to_json() == before
