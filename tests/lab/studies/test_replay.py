import os
import random
from collections import Counter
from dataclasses import dataclass
from functools import partial

import pytest
from tally import CALLS, count

import opselect
from opselect import AdaptivePursuit, Uniform, lab
from opselect.lab.studies import inputs
from opselect.lab.studies.study import Study
from opselect.lab.studies.workers import Workers

AP = {"ap": AdaptivePursuit()}


def search(selector, seed, instance=1, reward=1.0):
    rng = random.Random(seed)
    for _ in range(20):
        selector.update(selector.select(), rng.random() * reward)
    return instance * rng.random()


def study(out, **changes):
    arguments = {"search": search, "operators": 3, "policies": AP, "runs": 4, "workers": 1}
    return lab.compare(**arguments | changes, out=out, version="a")


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"seed": 1}, "its seed is 0"),
        ({"instances": {"a": 1}}, "none of these instances"),
        ({"search": partial(search, instance=2)}, "in run 0 of policy 'ap', the score was"),
        ({"search": partial(search, reward=2)}, "the gain total of '0' was"),
        ({"policies": {"ap": lab.Contender("ap", search=lambda *_: 1)}}, "is now 1\\."),
    ],
)
def test_a_different_study_is_refused_and_changes_nothing(tmp_path, changes, reason):
    study(tmp_path)
    before = files(tmp_path)
    with pytest.raises(ValueError, match=reason):
        study(tmp_path, **changes)
    assert files(tmp_path) == before


def test_other_code_that_gives_the_same_runs_is_accepted(tmp_path):
    study(tmp_path)
    assert study(tmp_path, search=lambda *given: search(*given), goal="max").reused == 8


@pytest.mark.parametrize("edited", ["a", "b", "c", "own search", "own policy"])
def test_a_change_under_the_same_version_is_found_wherever_it_is(tmp_path, monkeypatch, edited):
    def reading(selector, seed, name):
        return search(selector, seed) + (os.environ["EDITED"] == name)

    def own(selector, seed, name):
        return search(selector, seed) + ((os.environ["EDITED"], name) == ("own search", "c"))

    @dataclass(frozen=True)
    class Own(opselect.Policy):
        def start(self):
            return (AP["ap"] if os.environ["EDITED"] == "own policy" else Uniform()).start()

    policies = {**AP, "x": Own(), "y": lab.Contender("ap", search=own)}
    instances = {name: name for name in "abc"}
    again = partial(study, tmp_path, search=reading, policies=policies, instances=instances)
    monkeypatch.setenv("EDITED", "nothing")
    again()
    assert again().reused == 48
    monkeypatch.setenv("EDITED", edited)
    with pytest.raises(ValueError, match="holds a different study: in run"):
        again()


def test_a_figure_that_changed_is_refused_but_not_a_clock_or_a_new_one(tmp_path):
    def returning(**figures):
        return lambda selector, seed: {"score": 1, "time": count(), **figures}

    study(tmp_path, search=returning(vehicles=5))
    assert study(tmp_path, search=returning(vehicles=5, feasible=True)).reused == 8
    with pytest.raises(ValueError, match="the figure 'vehicles' was 5 and is now 6"):
        study(tmp_path, search=returning(vehicles=6))


def test_only_a_few_runs_are_replayed(tmp_path):
    def counted(selector, seed, instance):
        count((repr(selector.policy), instance))
        return search(selector, seed)

    options = {"policies": ["ap", "pm", "dmab"], "instances": {str(n): n for n in range(6)}}
    study(tmp_path, search=counted, **options)
    CALLS.clear()
    study(tmp_path, search=counted, **options)
    policies, instances = map(Counter, zip(*CALLS, strict=True))
    assert (len(CALLS), len(policies), len(instances)) == (6, 4, 6)


def test_reuse_asks_nothing_and_rerun_keeps_the_old_runs(tmp_path):
    old, doubled = study(tmp_path).record.scores, partial(search, instance=2)
    assert study(tmp_path, search=doubled, resume="reuse", runs=5).reused == 8
    with pytest.raises(ValueError, match="the score was"):
        study(tmp_path, search=doubled, runs=5)
    result = study(tmp_path, search=doubled, resume="rerun")
    assert (result.reused, result.record.scores) == (0, {k: 2 * x for k, x in old.items()})
    assert old.items() < lab.load(tmp_path / "earlier-1").record.scores.items()
    assert study(tmp_path, search=doubled).reused == 8


def test_a_timed_search_is_reused_on_its_version_alone(tmp_path, capsys):
    first = study(tmp_path, search=lambda *_: count())
    assert study(tmp_path, search=lambda *_: count()).record.scores == first.record.scores
    assert "does not repeat itself" in capsys.readouterr().err


def test_costs_in_seconds_do_not_hide_a_changed_score(tmp_path, monkeypatch):
    def clocked(selector, seed):
        selector.update(selector.select(), 1, cost=1 + count())
        return float(os.environ["SCORE"])

    monkeypatch.setenv("SCORE", "1")
    study(tmp_path, search=clocked)
    assert study(tmp_path, search=clocked).reused == 8
    monkeypatch.setenv("SCORE", "2")
    with pytest.raises(ValueError, match="the score was 1 and is now 2"):
        study(tmp_path, search=clocked)


def test_a_contender_added_in_mid_study_is_checked_too(tmp_path):
    def conduct(late):
        plan = {"kind": "compare", "seed": 0, "runs": 2, "baseline": "uniform", "code_version": "a"}
        cases = inputs.cases(search, 3, "min", None)
        own = Study(inputs.contenders(["uniform"]), cases, Workers(1, True), **plan)
        with own.conducted(tmp_path, "check"):
            own.complete({"": [("uniform", "")]})
            own.add({"late": late})
            own.complete({"": [("late", "")]})
        return own.record.reused

    assert (conduct(lab.Contender("ap")), conduct(lab.Contender("ap"))) == (0, 4)
    assert list(lab.load(tmp_path).scores) == ["uniform", "late"]
    assert conduct(lab.Contender("dmab")) == 2
    with pytest.raises(ValueError, match="of policy 'late'"):
        conduct(lab.Contender("dmab", search=partial(search, instance=2)))
