import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_policies import exported

import opselect
from opselect import UCB1, AdaptivePursuit, Auto, ExtremeValue, Fixed, Uniform
from opselect.storage.specs import parse_policy
from opselect.support.text import closest


@pytest.mark.parametrize(
    ("text", "policy"),
    [
        ("auto", Auto()),
        (" UNIFORM\n", Uniform()),
        ("ap", AdaptivePursuit()),
        ("adaptive-pursuit:alpha=0.3,beta=0.2", AdaptivePursuit(alpha=0.3, beta=0.2)),
        ("Adaptive_Pursuit: Alpha = 3e-1, p-min=.01,", AdaptivePursuit(alpha=0.3, p_min=0.01)),
        ("AdaptivePursuit(alpha=0.3, initial=none)", AdaptivePursuit(alpha=0.3)),
        ("ucb:scale=2,scaling=affine", UCB1(scale=2, scaling="affine")),
        ("ap:credit=extreme-value", AdaptivePursuit(credit=ExtremeValue())),
        ("ap:credit=extreme-value(window=7)", AdaptivePursuit(credit=ExtremeValue(7))),
        ("ap:credit=none", AdaptivePursuit()),
        ("ex-ap:window=7", opselect.ex_ap(window=7)),
        ("fixed:0.2,0.8", Fixed([0.2, 0.8])),
        ("fixed:probabilities=1,3,5", Fixed([1, 3, 5])),
        ("fixed:[0.2,0.8]", Fixed([0.2, 0.8])),
        ("fixed:{'or-opt': 1, \"it's-x\": 2}", Fixed({"or-opt": 1, "it's-x": 2})),
    ],
)
def test_a_spec_is_read(text, policy):
    assert parse_policy(text) == policy


@pytest.mark.parametrize("name", exported())
def test_a_repr_rebuilds_the_policy(name):
    policy = exported()[name]
    assert parse_policy(repr(policy)) == policy
    assert hash(eval(repr(policy), vars(opselect).copy())) == hash(policy)


@given(st.dictionaries(st.text("a-b'\"\\ (),:=\né"), st.floats(1e-9, 1e9), min_size=1))
def test_any_operator_names_survive_a_repr(odds):
    assert parse_policy(repr(Fixed(odds))) == Fixed(odds)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("adaptive-persuit", "did you mean 'AdaptivePursuit'"),
        ("ap:alfa=0.3", "no parameter 'alfa'; did you mean 'alpha'"),
        ("ap:credit=extreme", "no credit is called 'extreme'; did you mean 'ExtremeValue'"),
        ("uniform:alpha=1", "omit it"),
        ("ap:alpha=0.1,Alpha=0.2", "alpha twice"),
        ("ap:alpha=0,3", r"alpha must be .* not \[0, 3\]"),
        ("ap:beta=0.3,0.5", r"beta must be .* not \[0.3, 0.5\]"),
        ("ap:alpha=2", "alpha must be .* at most 1, not 2"),
        ("ap:alpha=high", "alpha must be .* not 'high'"),
        ("fixed", "Fixed needs probabilities: write it like fixed:0.2,0.8"),
        ("uniform:1", "Uniform takes nothing"),
        ("fixed:[1],probabilities=[1]", "probabilities twice"),
        ("", "write it like"),
        ("ap:alpha=0.3 beta=0.2", "write it like"),
        ("ap:alpha=1/3", "write it like"),
        ("ap:**{}", "write it like"),
        ("ap(alpha=0.3)(1)", "write it like"),
        ("ap:alpha=__import__('os').getpid()", "write it like"),
        ("ap:alpha=print(1)", "no credit is called 'print'"),
        ("ap:alpha=" + "(" * 1000, "write it like"),
    ],
)
def test_a_bad_spec_names_the_cure(text, message):
    with pytest.raises(ValueError, match=message):
        parse_policy(text)


@given(st.sampled_from(["", "ap:", "fixed:", "ucb("]), st.text("alph=0.1,:()[]{}'-*\\ \0\né"))
def test_any_text_gives_a_policy_or_a_value_error(start, rest):
    with contextlib.suppress(ValueError):
        assert isinstance(parse_policy(start + rest), opselect.Policy)


def test_closest_ignores_letter_case():
    assert closest("TWO-OPT", ["swap", "Two_Opt", "or_opt"]) == "Two_Opt"
