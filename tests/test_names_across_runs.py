"""Experience follows the operator, never its position."""

import pickle
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest

from opselect import Categorical, Integer, Real, Selector, tunable

BY_ORDER = "only the order of the operators.*pass a dict"


def move(k=0, **_):
    return k


def moves(*ks):
    return [tunable(move, k=k) for k in ks]


def lambdas(*ks):
    return [lambda k=k: k for k in ks]


@dataclass
class Shake:
    k: int
    calls: int = field(default=0, init=False)

    def __call__(self):
        return self.k

    def apply(self):
        return self.k


KINDS = {
    "tunable": lambda k: tunable(move, k=k),
    "with data": lambda k: tunable(move, k=k, data=np.random.default_rng().random(3)),
    "range": lambda k: tunable(move, k=Integer(k, k)),
    "category": lambda k: tunable(move, k=Categorical([k])),
    "array": lambda k: partial(lambda w: w[0], w=np.array([k, 7])),
    "dataclass": Shake,
    "method": lambda k: Shake(k).apply,
}


def trained(operators):
    """Only the operator that returns 1 pays."""
    selector = Selector(operators, seed=1)
    for _ in range(300):
        choice = selector.select()
        selector.update(choice, choice.operator() == 1)
    return selector


def favourite(selector):
    odds = selector.probabilities()
    assert max(odds.values()) > 1.2 / len(odds)
    return selector.select(max(odds, key=odds.get)).operator()


@pytest.mark.parametrize(
    ("operators", "names"),
    [
        ([*moves(1), min], ["move", "min"]),
        ([move, *moves(1, None)], ["move", "move(k=1)", "move(k=None)"]),
        (moves(1, 1), ["move", "move#2"]),
        (moves(1, 1, 2), ["move(k=1)", "move(k=1)#2", "move(k=2)"]),
        (moves((1, 2), np.True_), ["move(k=[1, 2])", "move(k=True)"]),
        (moves([1, 2], np.array([2, 1])), ["move(k=list)", "move(k=ndarray)"]),
        (moves([1, 2], [2, 1]), ["move(k=[1, 2])", "move(k=[2, 1])"]),
        (moves(np.zeros(99), np.ones(99)), ["move", "move#2"]),
        (
            [tunable(move, z=[k], k=k, size=Real(0, 1)) for k in (1, 2)],
            ["move(k=1, z=list)", "move(k=2, z=list)"],
        ),
        (
            moves(Integer(1, 5, start=2), Real(1, 5, log=True), Categorical(["a", min])),
            [
                "move(k=Integer(1, 5))",
                "move(k=Real(1.0, 5.0, log=True))",
                "move(k=Categorical([a, min]))",
            ],
        ),
        ([Shake(1), Shake(2)], ["Shake(k=1)", "Shake(k=2)"]),
        ([Shake(1).apply, Shake(2).apply], ["Shake(k=1).apply", "Shake(k=2).apply"]),
        ([(each, min) for each in moves(1, 2)], ["move(k=1)+min", "move(k=2)+min"]),
    ],
)
def test_namesakes_are_named_by_their_arguments(operators, names):
    assert list(Selector(operators).names) == names


def test_an_argument_may_hold_itself():
    first, second = Shake(1), Shake(2)
    first.k = [first]
    assert len(Selector(moves([first], [second])).names) == 2


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_experience_stays_with_its_operator(make):
    earlier = trained([make(1), make(2)])
    assert favourite(Selector([make(0), make(2), make(1)], prior=earlier)) == 1
    assert favourite(Selector([make(0), make(1)], prior=earlier.to_json())) == 1
    assert favourite(Selector([min, make(1)], prior=earlier)) == 1
    assert favourite(Selector.from_json(earlier.to_json(), [make(2), make(1)])) == 1


def test_an_operator_that_is_left_alone_keeps_the_name_that_it_had():
    assert Selector(moves(2), prior=trained(moves(1, 2))).names == ("move(k=2)",)


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (lambdas(1, 2), lambdas(2, 1)),
        (lambdas(1, 2), lambdas(2)),
        (lambdas(1), lambdas(2, 1)),
        (moves(1), moves(2, 1)),
        (dict(zip(["move", "move#2"], moves(1, 2), strict=True)), moves(2, 1)),
        (dict(zip(["move", "move#2"], moves(1, 2), strict=True)), moves(2)),
    ],
)
def test_what_only_order_could_match_is_refused_until_it_is_named(before, now):
    earlier = trained(before)
    earlier.spawn(before, "second")
    text, named = earlier.to_json(), dict(reversed(earlier.operators.items()))
    for start in (partial(Selector, prior=text), partial(Selector.from_json, text)):
        for enter in (start, partial(start(named).spawn, name="second")):
            with pytest.raises(ValueError, match=BY_ORDER):
                enter(now)
            assert enter(named).operators == earlier.operators


def test_a_name_that_is_left_over_is_not_handed_to_a_newcomer():
    with pytest.raises(ValueError, match=BY_ORDER):
        Selector(moves(1, 2), prior=trained([move, *moves(1)]))


@pytest.mark.parametrize("operators", [[move, move], ["a", "a", "a#3"], 2])
def test_order_does_not_matter_among_equals(operators):
    earlier = Selector(operators)
    assert Selector(operators, prior=earlier).names == earlier.names
    for given in (operators, earlier.names):
        assert Selector.from_json(earlier.to_json(), given).names == earlier.names


def test_numbered_operators_that_the_prior_does_not_know_are_new():
    assert favourite(Selector([*lambdas(3, 4), *moves(1, 2)], prior=trained(moves(1, 2)))) == 1


def test_a_pickle_has_its_operators_so_their_names_may_be_numbered():
    earlier = trained(moves(99, 99, 1))
    assert favourite(pickle.loads(pickle.dumps(earlier))) == 1


@pytest.mark.parametrize(
    ("operators", "name"), [(lambdas(1, 2), "<lambda>"), (moves(1, 2), "move")]
)
def test_odds_may_go_by_the_order_of_the_present_list(operators, name):
    assert favourite(Selector(operators, prior={name: 1, f"{name}#2": 9})) == 2


def test_odds_for_a_name_that_fits_several_operators_are_refused():
    with pytest.raises(ValueError, match=r"no operator is called 'move'.*move\(k="):
        Selector([*moves(1, 2), min], prior={"move": 5, "min": 1})


def test_an_added_operator_is_named_as_in_a_list_and_renames_no_other():
    first, second, third = moves(1, 2, 3)
    selector = Selector([first])
    assert [selector.add(second), selector.add(third)] == ["move(k=2)", "move(k=3)"]
    assert Selector([first, second]).add(third) == "move(k=3)"
    for name, operator in [("move", first), ("move(k=2)", second)]:
        selector.remove(name)
        assert selector.add(operator) == name
    loaded = Selector.from_json(selector.to_json(), [third, second, first])
    assert loaded.operators == selector.operators


def test_an_added_operator_takes_no_experience_by_order():
    selector = Selector([move], prior=trained([move, *lambdas(1, 2)]))
    with pytest.raises(ValueError, match=r"name= to add\(\)"):
        selector.add(lambda: 2)
    assert selector.add(lambda: 2, "<lambda>#2") == "<lambda>#2"


def test_values_that_only_order_tells_apart_need_the_users_word():
    def operator(values):
        return tunable(move, k=Categorical(values))

    text = trained([operator(lambdas(1, 2))]).to_json()
    for start in (partial(Selector, prior=text), partial(Selector.from_json, text)):
        with pytest.raises(ValueError, match=r"values of k that are called '<lambda>'.*a dict"):
            start([operator(lambdas(2, 1))])
        assert start({"move": operator(lambdas(1, 2))}).names == ("move",)
    repeated = [operator([0.5, 0.5, 1])]
    assert Selector(repeated, prior=trained(repeated)).names == ("move",)


@pytest.mark.parametrize("kind", ["mate", "mutate"])
def test_adapters_follow_the_same_rule(kind):
    deap = pytest.importorskip("opselect.adapters.deap")

    def adapter(operators, prior=None):
        return deap.AdaptiveVariation(**{"mate": [min], kind: operators}, prior=prior).selector

    def chooser(selector):
        return selector.children.get(kind, selector)

    earlier = adapter(lambdas(1, 2))
    with pytest.raises(ValueError, match=BY_ORDER):
        adapter(lambdas(2, 1), earlier)
    assert chooser(adapter(chooser(earlier).operators, earlier)).names == chooser(earlier).names
    assert chooser(adapter(moves(2), adapter(moves(1, 2)))).names == ("move(k=2)",)
    assert favourite(chooser(adapter(moves(1, 2), {"move": 1, "move#2": 9}))) == 2


def test_alns_follows_it_though_its_selector_holds_only_names():
    alns = pytest.importorskip("opselect.adapters.alns")
    earlier = alns.AdaptiveSelection(lambdas(1, 2), 1).selector
    with pytest.raises(ValueError, match=BY_ORDER):
        alns.AdaptiveSelection(lambdas(2, 1), 1, prior=earlier)


def test_the_lab_follows_it_before_any_run():
    lab = pytest.importorskip("opselect.lab")

    def search(selector, seed):
        return favourite(selector) if selector.uses_context else 0

    def study(operators, prior):
        contenders = {"taught": lab.Contender(prior=prior)}
        return lab.compare(search, operators, contenders, runs=2, workers=1)

    with pytest.raises(ValueError, match=f"policy 'taught'.*{BY_ORDER}"):
        study(lambdas(2, 1), trained(lambdas(1, 2)))
    study([min, *moves(1)], trained(moves(1, 2)))
