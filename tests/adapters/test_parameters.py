"""`tunable` operators get their drawn values in every adapter."""

import pickle
import random
from typing import ClassVar

import numpy as np
import optuna
import pytest
from alns import ALNS
from alns.accept import HillClimbing
from alns.stop import MaxIterations
from deap import base
from optuna.samplers import nsgaii
from pymoo.algorithms.soo.nonconvex.de import DE, Variant
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.mutation import Mutation
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from opselect import Integer, Real, Selector, tunable
from opselect.adapters.alns import AdaptiveSelection
from opselect.adapters.deap import AdaptiveVariation
from opselect.adapters.optuna import AdaptiveNSGAIISampler
from opselect.adapters.pymoo import AdaptiveMating, AdaptiveVariant, Strategy


class Number:
    def __init__(self, value):
        self.value = value

    def objective(self):
        return self.value


def alns_with(sizes):
    def destroy(state, rng, size, sign):
        sizes.append(size)
        return Number(state.value + sign * (size > 15))

    def repair(state, rng, size):
        sizes.append(size)
        return state

    alns = ALNS(np.random.default_rng(1))
    alns.add_destroy_operator(tunable(destroy, size=Integer(1, 20), sign=-1), "renamed")
    alns.add_repair_operator(tunable(repair, size=Integer(-9, -1)))
    return alns


def test_alns_calls_each_operator_with_its_own_values_after_a_checkpoint_too():
    alns = alns_with(sizes := [])
    select = AdaptiveSelection(alns.destroy_operators, alns.repair_operators)
    alns.iterate(Number(0), select, HillClimbing(), MaxIterations(200))
    assert min(sizes[::2]) > 0 > max(sizes[1::2])
    select = pickle.loads(pickle.dumps(select))
    alns_with(sizes := []).iterate(Number(0), select, HillClimbing(), MaxIterations(50))
    assert np.median(sizes[::2]) > 15


def test_alns_keeps_a_repairs_value_while_its_destroy_operator_runs_another_search():
    def search(alns):
        selector = Selector(dict(alns.destroy_operators), seed=1, record=True)
        alns.iterate(Number(0), AdaptiveSelection(selector, alns), HillClimbing(), MaxIterations(4))
        return selector.children["repair"].history["params_size"].tolist()

    def destroy(state, rng):
        search(alns_with([]))
        return state

    outer = alns_with(sizes := [])
    outer.add_destroy_operator(destroy, "renamed")
    assert search(outer) == sizes
    assert len(sizes) == 4


def test_alns_given_only_counts_says_what_it_needs():
    with pytest.raises(TypeError, match="not its name or a count"):
        alns_with([]).iterate(Number(0), AdaptiveSelection(1, 1), HillClimbing(), MaxIterations(1))


def test_alns_refuses_to_credit_a_value_that_was_not_used():
    alns = alns_with([])
    select = AdaptiveSelection(alns.destroy_operators, alns.repair_operators)
    with pytest.raises(TypeError, match="destroy learns size, but is also called with a value"):
        alns.iterate(Number(0), select, HillClimbing(), MaxIterations(1), size=7)
    alns.add_repair_operator(lambda state, rng: state, "repair")
    with pytest.raises(ValueError, match="add the tunable operator itself"):
        alns.iterate(Number(0), select, HillClimbing(), MaxIterations(1))


class Fitness(base.Fitness):
    weights = (-1.0,)


class Individual(list):
    def __init__(self, genes):
        super().__init__(genes)
        self.fitness = Fitness([abs(genes[0])])


def test_deap_learns_a_step_size():
    def mutate(individual, step):
        individual[0] += generator.gauss(0, step)
        return (individual,)

    generator = random.Random(1)
    variation = AdaptiveVariation(mutate=tunable(mutate, step=Real(1e-9, 1, log=True)), seed=1)
    for _ in range(60):
        for (child,) in [variation.mutate(Individual([1e-3])) for _ in range(10)]:
            child.fitness.values = (abs(child[0]),)
    assert 2e-4 < variation.summary().rows()[0]["params"]["step"]["value"] < 5e-3
    with pytest.raises(TypeError, match="mutate learns step, but is also called with a value"):
        variation.mutate(Individual([1]), step=0.05)


class Shift(Mutation):
    used: ClassVar[list] = []

    def __init__(self, by=0.0):
        super().__init__()
        self.by = by

    def _do(self, problem, X, **kwargs):
        self.used += [self.by] * len(X)
        return X + 1e-3 * self.by


@pytest.mark.parametrize("source", [Shift, Shift(), lambda by: Shift(by)])
def test_pymoo_mutates_each_child_with_its_own_value(source):
    Shift.used.clear()
    selector = Selector([tunable(source, by=Real(1, 2))], seed=1, record=True)
    mating = AdaptiveMating(mutation=selector)
    minimize(get_problem("sphere"), GA(10, mating=mating), ("n_gen", 4), copy_algorithm=False)
    assert len(Shift.used) >= 30
    assert sorted(mating.selector.history["params_by"]) == sorted(Shift.used)


def test_an_attribute_that_a_pymoo_operator_lacks_is_refused_at_once():
    with pytest.raises(TypeError, match=r"no attribute 'bye'.*tunable\(Shift, bye="):
        AdaptiveMating(mutation=tunable(Shift(), bye=Real(1, 2)))


@pytest.mark.parametrize("source", ["DE/rand/1/bin", Strategy("DE/rand/1/bin", F=2), Strategy])
def test_differential_evolution_gets_each_trials_values(source, monkeypatch):
    def noting(variant, *args, **kwargs):
        used.append(variant)
        return do(variant, *args, **kwargs)

    used, do = [], Variant.do
    monkeypatch.setattr(Variant, "do", noting)
    selector = Selector([tunable(source, F=Real(0.3, 0.6), CR=0.7)], seed=1, record=True)
    variant = AdaptiveVariant(selector)
    minimize(get_problem("sphere"), DE(10, variant=variant), ("n_gen", 2), copy_algorithm=False)
    assert variant.selector.history["params_F"].tolist() == used[0].F.value.tolist()
    assert set(used[0].CR.value) == {0.7}


def test_a_range_that_no_strategy_can_have_is_refused_at_once():
    with pytest.raises(ValueError, match="CR from 0 to 1"):
        AdaptiveVariant([tunable("DE/rand/1/bin", CR=Real(0, 2))])


class Blend(nsgaii.BaseCrossover):
    n_parents = 2
    used: ClassVar[list] = []

    def __init__(self, weight):
        self._weight = weight

    def crossover(self, parents, rng, study, bounds):
        self.used.append(self._weight)
        return self._weight * parents[0] + (1 - self._weight) * parents[1]


@pytest.mark.parametrize("source", [Blend, Blend(0.5)])
def test_optuna_builds_each_trials_crossover_with_its_value(source):
    Blend.used.clear()
    selector = Selector([tunable(source, weight=Real(0.2, 0.8))], seed=1, record=True)
    sampler = AdaptiveNSGAIISampler(selector, population_size=5, mutation_prob=0, seed=1)
    optuna.create_study(sampler=sampler).optimize(lambda t: t.suggest_float("x", 0, 1), 25)
    assert len(set(Blend.used)) > 10
    assert set(sampler.selector.history["params_weight"]) == set(Blend.used)
