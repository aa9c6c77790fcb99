import copy
import pickle

import pytest

from opselect import Choice, Selector, Uniform, UnknownChoice


def test_a_choice_tells_its_operator_and_is_read_only():
    choice = Selector({"short": min, "long": max}, Uniform()).select("long")
    assert (choice.operator, choice.name, choice.index, choice.id) == (max, "long", 1, 0)
    assert repr(choice) == "Choice(name='long', index=1, id=0)"
    with pytest.raises(AttributeError):
        choice.index = 0
    with pytest.raises(TypeError, match=r"select\(\)"):
        Choice()


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda choice: pickle.loads(pickle.dumps(choice))]
)
def test_a_copy_equals_the_choice_and_answers_it(duplicate):
    selector = Selector([abs])
    choice = selector.select()
    twin = duplicate(choice)
    assert {choice: "found"}[twin] == "found"
    assert twin.operator is abs
    selector.update(twin, 1.0)
    with pytest.raises(UnknownChoice):
        selector.update(choice, 1.0)


def test_choices_of_two_selectors_differ_even_with_one_seed():
    first, second = Selector(1, seed=0), Selector(1, seed=0)
    ours, theirs = first.select(), second.select()
    assert ours != theirs
    with pytest.raises(UnknownChoice, match="another selector's"):
        first.update(theirs, 1.0)
    first.update(theirs.id, 1.0)
    assert first.pending == 0


def test_a_choice_pickles_without_an_operator_that_does_not():
    selector = Selector({"local": lambda: None})
    twin = pickle.loads(pickle.dumps(selector.select()))
    with pytest.raises(TypeError, match=r"'local' does not pickle.*choice\.name"):
        twin.operator()
    selector.update(twin, 1.0)
    assert selector.pending == 0


def test_a_copys_later_choice_is_not_taken_for_another_operators():
    selector = Selector(2)
    twin = copy.deepcopy(selector)
    selector.select([0])
    with pytest.raises(UnknownChoice):
        selector.update(twin.select([1]), 1.0)
