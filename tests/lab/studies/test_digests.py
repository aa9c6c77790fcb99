import os
import subprocess
import sys
from functools import partial

import pytest
from tally import count, stopping_after

import opselect
from opselect import AdaptivePursuit, lab, problems
from opselect.problems.built_in import BuiltIn

TRIANGLE = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 {} 0\n3 0 {}\n"


def search(selector, seed, shift=0):
    return seed + shift


def study(out, **changes):
    arguments = {"search": search, "operators": 2, "policies": ["ap"], "runs": 3, "workers": 1}
    return lab.compare(**arguments | changes, out=out)


@pytest.mark.parametrize(("then", "now"), [(None, None), ("a", None), (None, "a"), ("a", "b")])
def test_without_the_users_word_runs_are_made_again_and_the_old_ones_kept(
    tmp_path, capsys, then, now
):
    rare = study(None).scores["ap"][2]  # No replay would come across this edit.
    old = study(tmp_path, version=then)
    new = study(tmp_path, version=now, search=lambda _, seed: 0 if seed == rare else seed)
    assert (new.reused, new.scores["ap"].tolist()) == (0, [*old.scores["ap"][:2], 0])
    assert lab.load(tmp_path).record.scores == new.record.scores
    kept = tmp_path / "earlier-1"
    assert f'pass out="{kept}" and resume="reuse"' in capsys.readouterr().err
    back = study(kept, resume="reuse", search=stopping_after(0, search))
    assert back.record.scores == old.record.scores


def test_a_version_finds_its_runs_after_a_call_that_forgot_it(tmp_path):
    old = study(tmp_path, version=1)
    forgotten = study(tmp_path, search=partial(search, shift=1))
    back = study(tmp_path, version="1")
    assert (back.reused, back.record.scores) == (6, old.record.scores)
    assert lab.load(tmp_path / "earlier-2").record.scores == forgotten.record.scores


def test_runs_that_rerun_rejected_do_not_come_back(tmp_path):
    study(tmp_path, version="a")
    with pytest.raises(lab.SearchError):
        study(tmp_path, version="a", resume="rerun", search=stopping_after(0, search))
    assert study(tmp_path, version="a").reused == 0


def test_reuse_puts_the_runs_under_a_version_and_keeps_it(tmp_path):
    study(tmp_path)
    assert study(tmp_path, resume="reuse", version="a").reused == 6
    assert study(tmp_path, resume="reuse", runs=4).reused == 6
    assert study(tmp_path, version="a", runs=4).reused == 8


def test_runs_that_a_call_does_not_ask_for_do_not_join_its_version(tmp_path):
    study(tmp_path, version="a", policies=["ap", "pm"], runs=5)
    study(tmp_path, version="b")
    assert study(tmp_path, version="b", policies=["ap", "pm"], runs=5).reused == 6


@pytest.mark.parametrize(
    ("changes", "reused"),
    [
        ({}, 6),
        ({"operators": 3}, 0),
        ({"policies": {"ap": AdaptivePursuit(alpha=0.1000001)}}, 3),
        ({"policies": {"ap": lab.Contender("ap", operators=["x", "y"])}}, 3),
    ],
)
def test_what_is_plain_to_see_counts_under_a_version_too(tmp_path, changes, reused):
    study(tmp_path, version="a")
    assert study(tmp_path, version="a", **changes).reused == reused


def test_the_runs_of_another_release_are_made_again(tmp_path, monkeypatch):
    study(tmp_path, version="a")
    monkeypatch.setattr(opselect, "__version__", "9")
    result = study(tmp_path, version="a")
    assert (result.reused, result.record.plan.software["opselect"]) == (0, "9")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, 'repeat the call with resume="reuse" (--resume reuse).'),
        ({"version": "a"}, "repeat the call."),
        ({"version": "a", "resume": "rerun"}, "repeat the call without rerun."),
    ],
)
def test_how_to_go_on_is_said_at_an_interruption(tmp_path, capsys, options, advice):
    with pytest.raises(KeyboardInterrupt):
        study(tmp_path, search=stopping_after(2, search, KeyboardInterrupt), **options)
    *start, last = capsys.readouterr().err.splitlines()
    assert last == f"Runs are saved in {tmp_path}. To go on, {advice}"
    assert ["version=" in line for line in start] == [True] * (not options)


def test_a_built_in_search_needs_no_version_and_follows_its_file(tmp_path):
    def again(*sides):
        path.write_text(TRIANGLE.format(*sides))
        problem = problems.load(path)
        case = lab.Case(problem, problem.operators, search=BuiltIn(problems.Budget(5, "steps")))
        result = study(tmp_path / "out", search=None, instances={"tour": case})
        return result.reused, result.scores["ap"][0]

    path = tmp_path / "cities.tsp"
    assert [again(3, 4), again(3, 4), again(6, 8)] == [(0, 12), (6, 12), (0, 24)]


def test_a_scenario_with_a_function_of_the_users_is_not_ours(tmp_path):
    scenario = lab.TableScenario([1, 2], noise=lambda size, rng: count())
    assert [study(tmp_path, search=scenario).reused for _ in "12"] == [0, 0]


def test_the_digests_of_our_own_searches_are_the_same_in_every_process():
    code = """
from opselect import Auto, lab, problems
from opselect.lab.studies.copies import Setup
from opselect.lab.studies.digests import Digests
from opselect.problems.built_in import BuiltIn

built_in = map(problems.load, ["onemax", "leadingones", "bbob:f=8"])
setups = [Setup(BuiltIn(), dict(one.operators), one, Auto()) for one in built_in]
scenarios = [lab.Scenario("outlier"), *lab.shapes().values()]
setups += [Setup(None, {}, one, Auto()) for one in scenarios]
print(*(Digests().of(setup, None) or "none" for setup in setups))
"""
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    )
    assert one == other
    assert b"none" not in one
    assert len(set(one.split())) == len(one.split()) > 4
