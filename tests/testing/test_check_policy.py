import random
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from sample_policies import EpsilonGreedy, GreedyState, exported

import opselect
from opselect.testing import check_policy

PUBLISHED = [
    opselect.AdaptivePursuit(p_min=0.1, alpha=0.8, beta=0.8, initial=1.0),
    opselect.DMAB(scale=1.0, threshold=15.0, delta=0.15),
    opselect.UCB1(scale=10.0, scaling="affine"),
    opselect.Fixed({"never": 0, "rare": 1, "usual": 99}),
]


@pytest.mark.parametrize("name", exported())
def test_every_exported_policy_passes(name):
    policy = exported()[name]
    excused = set(check_policy(policy))
    if policy.adapts:
        # Defaults suit any scale and any number of operators; only ranks of fitness have no cost.
        assert excused <= {"idle_operator", "costs"}


@pytest.mark.parametrize("policy", PUBLISHED, ids=repr)
def test_explicit_parameters_pass_and_are_excused_from_scale_or_size(policy):
    assert {"scale", "many_operators"} & set(check_policy(policy))


@pytest.mark.long
def test_a_users_policy_passes_every_case():
    assert check_policy(EpsilonGreedy()) == {}


def test_a_class_that_cannot_be_imported_is_excused_from_pickling_only():
    @dataclass(frozen=True)
    class Local(EpsilonGreedy):
        pass

    assert set(check_policy(Local(), ["saving", "same_seed", "threads"])) == {"saving", "same_seed"}


class Deaf(GreedyState):
    def learn(self, row, reward):
        pass


class FirstOfTies(GreedyState):
    def scores(self):
        return self.value - 1e-9 * np.arange(self.size)


class FixedUnits(GreedyState):
    def configure(self):
        self.normalised = self.bounded = False

    def weights(self):
        return 0.02 + self.value


class IgnoresCost(GreedyState):
    def configure(self):
        self.averages_cost = True


class NeverForgets(GreedyState):
    def learn(self, row, reward):
        self.value[row] += (reward - self.value[row]) / self.tries[row]

    def scores(self):
        return self.value + np.sqrt(0.01 / (self.tries + self.waiting + 1e-9))


class IgnoresPending(GreedyState):
    def scores(self):
        return self.value + np.sqrt(2 * np.log(self.tries.sum() + 2) / (self.tries + 1e-9))


class CreditsLatestChoice(GreedyState):
    scalars = ("latest",)

    def scores(self):
        explore = self.random.uniform() < 0.8
        self.latest = self.random.below(self.size) if explore else self.value.argmax()
        return np.arange(self.size) == self.latest

    def learn(self, row, reward):
        self.value[int(self.latest)] += 0.5 * (reward - self.value[int(self.latest)])


class WaitsForAnswers(GreedyState):
    """Lost rewards are held against an operator for good."""

    columns = ("value", "barred")

    def scores(self):
        self.barred[self.waiting > 0] = 1
        return super().scores() - 9 * self.barred


class ShunsNewcomers(GreedyState):
    def start(self, row):
        self.value[row] = -1e9 * (row >= 5)

    def learn(self, row, reward):
        self.value[row] += 1e-3 * (reward - self.value[row])


class OnlyTheLeader(GreedyState):
    def scores(self):
        return super().scores() == self.value.max()


class NeedsARunnerUp(GreedyState):
    def scores(self):
        return self.value - np.sort(self.value)[-2]


class RoomForTen(GreedyState):
    def learn(self, row, reward):
        super().learn(range(10)[row], reward)


class KeepsItsOwnList(GreedyState):
    def configure(self):
        self.own = [0.0] * self.size

    def learn(self, row, reward):
        self.own[row] = reward
        self.value[:] = self.own


class GlobalRandom(GreedyState):
    def scores(self):
        return [0.0] * self.size if random.random() < 0.2 else self.value


class Overflows(GreedyState):
    scalars = ("growth",)

    def learn(self, row, reward):
        self.growth = 1.001 * self.growth + 1.0

    def scores(self):
        return self.value


def broken(state):
    return type(state.__name__, (EpsilonGreedy,), {"start": lambda self: state(self)})()


@pytest.mark.parametrize(
    ("state", "case", "seen"),
    [
        (Deaf, "learning", "always earned the most"),
        (FirstOfTies, "ties", "went to operator 0 in 150 of 150 runs"),
        (FirstOfTies, "zeros", "operator 1 got 0.0%"),
        (Overflows, "zeros", "NaN or infinity"),
        (FixedUnits, "scale", "near 1e-12"),
        (IgnoresCost, "costs", "twentieth of the cost"),
        (NeverForgets, "idle_operator", "long-idle"),
        (IgnoresPending, "batch", "always went to one"),
        (IgnoresPending, "discards", "discarded 99 times"),
        (CreditsLatestChoice, "late_rewards", "late and out of order"),
        (WaitsForAnswers, "lost_rewards", "three rewards lost"),
        (ShunsNewcomers, "added_operator", "after it was added"),
        (OnlyTheLeader, "masks", "better one hidden"),
        (NeedsARunnerUp, "one_operator", "raised IndexError"),
        (RoomForTen, "many_operators", "raised IndexError"),
        (KeepsItsOwnList, "saving", "copy by deepcopy"),
        (GlobalRandom, "same_seed", "global random state"),
    ],
)
def test_a_broken_policy_fails_the_case_that_it_breaks(state, case, seen):
    with pytest.raises(AssertionError, match=f"fails 1 of 1 cases:\n  {case}: .*{seen}"):
        check_policy(broken(state), [case])


def test_a_policy_that_differs_between_processes_fails(tmp_path, monkeypatch):
    (tmp_path / "salted_policy.py").write_text(
        "from sample_policies import EpsilonGreedy, GreedyState\n"
        "class Salted(EpsilonGreedy):\n"
        "    def start(self):\n"
        "        return SaltedState(self)\n"
        "class SaltedState(GreedyState):\n"
        "    def scores(self):\n"
        "        salt = self.random.below(1000)\n"
        "        return [hash(f'{name}{salt}') % 1000 for name in self.names]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(AssertionError, match="in another process"):
        check_policy(__import__("salted_policy").Salted(), "same_seed")


def test_all_failures_are_named_at_once():
    with pytest.raises(AssertionError, match=r"(?s)2 of 3.*ties: .*zeros: "):
        check_policy(broken(FirstOfTies), ["ties", "saving", "zeros"])


def test_wrong_arguments_name_the_cure():
    with pytest.raises(TypeError, match=r"such as Uniform\(\)"):
        check_policy(opselect.Uniform)
    with pytest.raises(ValueError, match="did you mean 'ties'"):
        check_policy(opselect.Uniform(), ["tie"])


def test_the_checks_need_numpy_alone_and_hold_under_optimisation():
    program = (
        "import sys, opselect.testing\n"
        "print(sorted({'pytest', 'scipy', 'hypothesis'} & set(sys.modules)))\n"
        "class Deaf(opselect.Uniform): adapts = True\n"
        "opselect.testing.check_policy(Deaf(), ['learning'])\n"
    )
    process = subprocess.run([sys.executable, "-O", "-c", program], capture_output=True, text=True)
    assert process.stdout == "[]\n"
    assert "AssertionError" in process.stderr
