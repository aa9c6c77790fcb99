import copy
import json
import math
import pickle
import sys
from dataclasses import dataclass

import pytest
from sample_policies import EpsilonGreedy, GreedyState, answer, exported, play
from selector_fixtures import OPERATORS, go_on, in_mid_run

from opselect import AdaptivePursuit, ExtremeValue, Selector, Uniform
from opselect.storage import json_text
from opselect.storage.migrations import formats

COPIES = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda selector: pickle.loads(pickle.dumps(selector)),
    "json": lambda selector: Selector.from_json(selector.to_json(), OPERATORS, selector.policy),
}


@pytest.mark.parametrize("policy", [AdaptivePursuit(), EpsilonGreedy()], ids=repr)
@pytest.mark.parametrize("form", COPIES)
def test_a_copy_is_whole_and_independent(policy, form):
    selector = in_mid_run(policy)
    twin = COPIES[form](selector)
    assert twin.to_json() == selector.to_json()
    assert twin.pending_choices() == selector.pending_choices()
    assert go_on(twin) == go_on(selector)
    assert play(twin.spawn(3, "later"), 30) == play(selector.spawn(3, "later"), 30)


class Solver:
    """Its operators are its methods, so it and its selector refer to each other."""

    def __init__(self, policy):
        self.selector = Selector([self.swap, self.insert], policy, seed=0)
        self.repair = self.selector.spawn([self.insert], "repair")
        self.jobs = dict.fromkeys(self.selector.select_many(3), "running")

    def swap(self):
        return self

    def insert(self):
        return self


@pytest.mark.parametrize("policy", [AdaptivePursuit(), EpsilonGreedy()], ids=repr)
@pytest.mark.parametrize("entry", ["solver", "selector", "child", "choice"])
def test_a_cycle_pickles_from_any_of_its_members(policy, entry):
    solver = Solver(policy)
    members = {"solver": solver, "selector": solver.selector, "child": solver.repair}
    members["choice"] = next(iter(solver.jobs))
    _, twin = pickle.loads(pickle.dumps((members[entry], solver)))
    assert twin.selector.children == {"repair": twin.repair}
    assert [choice.operator() for choice in twin.jobs] == [twin] * 3
    twin.selector.update_many(twin.jobs, [1, 0, 1])
    assert twin.selector.select().operator() is twin


class Labelled(Selector):
    label = None


def test_a_subclass_keeps_its_class_and_attributes():
    selector = Labelled(2)
    selector.label = "mine"
    assert pickle.loads(pickle.dumps(selector)).label == "mine"
    assert type(Labelled.from_json(selector.to_json(), 2)) is Labelled


def test_operators_are_matched_by_name():
    selector = Selector([min, max, abs], Uniform())
    selector.select("max")
    selector.remove("abs")
    text = selector.to_json()
    loaded = Selector.from_json(text, {"max": "new max", "min": "new min"})
    assert loaded.names == ("min", "max", "abs")
    assert loaded.pending_choices()[0].operator == "new max"
    with pytest.raises(ValueError, match=r"lacks the saved \['max'\]"):
        Selector.from_json(text, [min])
    with pytest.raises(ValueError, match=r"\['sum'\], which were not saved: add\(\)"):
        Selector.from_json(text, [min, max, sum])


def test_spawn_gives_a_loaded_child_its_operators_back():
    selector = Selector(1, seed=0)
    child = selector.spawn([min, max], "repair")
    play(child, 20)
    loaded = Selector.from_json(selector.to_json(), 1)
    with pytest.raises(TypeError, match=r"call spawn\(\)"):
        copy.deepcopy(loaded).children["repair"].select().operator()
    twin = loaded.spawn([max, min], "repair")
    assert twin.operators == child.operators
    assert play(twin, 50) == play(child, 50)


@dataclass(frozen=True)
class OwnCredit(ExtremeValue):
    pass


@pytest.mark.parametrize("policy", [EpsilonGreedy(0.3), AdaptivePursuit(credit=OwnCredit())])
def test_a_users_policy_or_credit_must_be_passed_and_must_match(policy):
    text = Selector(2, policy).to_json()
    assert Selector.from_json(text, 2, policy).policy == policy
    with pytest.raises(ValueError, match=r"your own.*pass it as policy="):
        Selector.from_json(text, 2)
    with pytest.raises(ValueError, match="but the selector was saved with"):
        Selector.from_json(text, 2, EpsilonGreedy(0.4))
    with pytest.raises(TypeError, match="policy object"):
        Selector.from_json(text, 2, EpsilonGreedy)


def test_the_policy_may_be_the_spec_that_made_the_selector():
    text = Selector(2, "ap:alpha=0.3").to_json()
    assert Selector.from_json(text, 2, "ap:alpha=0.3").policy == AdaptivePursuit(alpha=0.3)
    with pytest.raises(ValueError, match="but the selector was saved with"):
        Selector.from_json(text, 2, "ap:alpha=0.4")


def test_infinities_are_saved_as_standard_json():
    class Hopeful(EpsilonGreedy):
        def start(self):
            return HopefulState(self)

    class HopefulState(GreedyState):
        def start(self, row):
            self.value[row] = math.inf

    text = Selector(2, Hopeful()).to_json()
    json.loads(text, parse_constant=pytest.fail)
    assert Selector.from_json(text, 2, Hopeful()).to_json() == text


def test_json_that_was_laid_out_anew_loads():
    selector = in_mid_run(AdaptivePursuit())
    selector.observe("swap", -0.0)
    text = selector.to_json()
    as_javascript_would = json.loads(
        text, parse_float=lambda word: int(word[:-2]) if word.endswith(".0") else float(word)
    )
    pretty = json.dumps(as_javascript_would, indent=2, sort_keys=True).replace("\n", "\r\n")
    for form in (pretty, "\ufeff" + text, text.encode("utf-8-sig"), text.encode("utf-16")):
        assert json.loads(Selector.from_json(form, OPERATORS).to_json()) == json.loads(text)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "damaged"),
        (lambda text: text[:-9], "load an unedited copy"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: b"\xff\x00\x80", "damaged"),
        (lambda text: "[1, 2]", "not a saved selector"),
        (lambda text: text.replace('"version": ', '"version": 9'), "version 9.*upgrade"),
        (lambda text: text.replace('"seed": "0"', '"seed": "1"'), "checksum does not match"),
        (lambda text: text.replace('"checksum"', '"sum"'), "lacks 'checksum'"),
    ],
)
def test_damaged_or_foreign_json_is_refused(damage, message):
    with pytest.raises(ValueError, match=message):
        Selector.from_json(damage(Selector(2, seed=0).to_json()), 2)


def test_a_pickle_of_a_later_version_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(formats, "VERSION", 9)
        data = pickle.dumps(Selector(2))
    with pytest.raises(ValueError, match="upgrade opselect"):
        pickle.loads(data)


def resealed(document):
    content = {key: document[key] for key in ("policy", "selector")}
    return json.dumps(document | {"checksum": json_text.checksum(content)})


@pytest.mark.parametrize("policy", ["this.s()", "opselect.this.s()", "opselect.Selector(2)"])
def test_loading_imports_and_runs_nothing_that_the_file_names(policy):
    document = json.loads(Selector(2).to_json()) | {"policy": policy}
    with pytest.raises(ValueError, match="cannot rebuild the saved policy"):
        Selector.from_json(resealed(document), 2)
    assert "this" not in sys.modules


def slots(node):
    """Each (container, key) in a JSON document; of a list, only the first and the last."""
    for key in list(node) if isinstance(node, dict) else sorted({0, len(node) - 1}) * bool(node):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


def count_refusals(document, places, values):
    """Put each value in each place. What loads must then run, and save again."""
    refusals = 0
    for container, key in places:
        original = container[key]
        for value in values:
            container[key] = value
            try:
                selector = Selector.from_json(resealed(document), OPERATORS)
            except ValueError:
                refusals += 1
                continue
            for choice in selector.pending_choices():
                answer(selector, choice)
            assert set(play(selector, 60)) <= {0, 1, 2, 3}
            assert pickle.loads(pickle.dumps(selector)).pending == 0
        container[key] = original
    return refusals


def test_edits_behind_a_valid_checksum_are_refused_or_harmless():
    document = json.loads(in_mid_run(AdaptivePursuit()).to_json())
    document["selector"]["children"] = []
    values = [-1, 0.5, 7, 2**63, 1e308, "nan", None, [], {}, "text"]
    assert count_refusals(document, list(slots(document["selector"])), values) > 0


@pytest.mark.parametrize("name", exported())
def test_no_rule_indexes_with_an_edited_number(name):
    selector = Selector(OPERATORS, exported()[name], seed=0)
    play(selector, 40)
    document = json.loads(selector.to_json())
    rule = slots(document["selector"]["state"]["rule"])
    numbers = [(node, key) for node, key in rule if not isinstance(node[key], dict | list)]
    firsts = [(node, key) for node, key in numbers if isinstance(node, dict) or key == 0]
    count_refusals(document, firsts, [-1e9, 1e9, "nan"])
