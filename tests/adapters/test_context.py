"""Each adapter takes a prior, and gives a context to the policies that use one."""

import numpy as np
import optuna
import pytest
from alns import ALNS
from alns.accept import HillClimbing
from alns.stop import MaxIterations
from deap import base
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from opselect import UCB1, Selector
from opselect.adapters.alns import AdaptiveSelection
from opselect.adapters.deap import AdaptiveVariation
from opselect.adapters.optuna import AdaptiveNSGAIISampler, stock_crossovers
from opselect.adapters.pymoo import AdaptiveMating, AdaptiveVariant

pytestmark = pytest.mark.filterwarnings("error:.*makes no use of a context")


class Number:
    """Each operator gains on every other value."""

    extra = (np.nan, None)

    def __init__(self, value):
        self.value = value

    def objective(self):
        return self.value

    def get_context(self):
        return np.array([self.value % 2, *self.extra])


def run_alns(steps=30, **keywords):
    alns = ALNS(np.random.default_rng(1))
    for parity, name in enumerate("xy"):
        alns.add_destroy_operator(
            lambda s, rng, p=parity: Number(s.value - (s.value % 2 == p)), name
        )
    alns.add_repair_operator(lambda state, rng: state, "repair")
    select = AdaptiveSelection(alns.destroy_operators, alns.repair_operators, **keywords)
    select.best = alns.iterate(Number(0), select, HillClimbing(), MaxIterations(steps)).best_state
    return select


class Fitness(base.Fitness):
    weights = (-1.0,)


class Individual(list):
    def __init__(self, genes):
        super().__init__(genes)
        self.fitness = Fitness(genes)


def run_deap(**keywords):
    variation = AdaptiveVariation(mutate=dict.fromkeys("xy", lambda child: (child,)), **keywords)
    for _ in range(30):
        variation.mutate(Individual([1.0]))[0].fitness.values = (2.0,)
    return variation


def run_mating(**keywords):
    mating = AdaptiveMating(mutation={"x": PM(eta=5), "y": PM(eta=50)}, **keywords)
    minimize(get_problem("sphere"), GA(10, mating=mating), ("n_gen", 4), seed=1)
    return mating


def run_variant(**keywords):
    variant = AdaptiveVariant({"x": "DE/rand/1/bin", "y": "DE/best/1/bin"}, **keywords)
    minimize(get_problem("sphere"), DE(10, variant=variant), ("n_gen", 4), seed=1)
    return variant


def run_optuna(**keywords):
    crossovers = dict(zip("xy", stock_crossovers().values(), strict=False))
    sampler = AdaptiveNSGAIISampler(crossovers, population_size=5, mutation_prob=0, **keywords)
    optuna.create_study(sampler=sampler).optimize(lambda t: t.suggest_float("x", 0, 1), 25)
    return sampler


RUNS = {
    run_alns: ["Number"],
    run_deap: ["Individual"],
    run_mating: ["GA"],
    run_variant: ["DE"],
    run_optuna: ["Study", "FrozenTrial"],
}


@pytest.mark.parametrize("run", RUNS)
def test_the_context_is_a_function_of_what_the_framework_has(run):
    def context(*known):
        return {"given": " ".join(type(each).__name__ for each in known)}

    summary = run(context=context, seed=1).summary()
    row = summary.features()[0]
    assert row["label"].split() == RUNS[run]
    assert row["uses"] >= sum(each["uses"] for each in summary.rows() if not each["selector"]) >= 15


@pytest.mark.parametrize("run", RUNS)
def test_a_policy_that_cannot_use_a_context_gets_none(run):
    assert not run(context=pytest.fail, policy=UCB1()).summary().features()


@pytest.mark.parametrize("run", RUNS)
def test_a_prior_guides_the_first_choices(run):
    first = run(prior={"x": 0, "y": 1}, seed=1)
    rows = first.summary().rows()
    assert rows[1]["uses"] > 2 * rows[0]["uses"]
    assert run(prior=first.selector, seed=2).summary().rows()[1]["uses"] > 0


def test_alns_takes_the_context_that_a_state_offers():
    assert (
        run_alns(400).best.value < -340 < -280 < run_alns(400, context=lambda state: {}).best.value
    )
    assert not run_alns(policy=UCB1()).summary().features()


def test_alns_takes_the_first_of_too_many_features(monkeypatch):
    monkeypatch.setattr(Number, "extra", range(40))
    with pytest.warns(RuntimeWarning, match="41 features, and only the first 32") as caught:
        assert len({row["feature"] for row in run_alns().summary().features()}) == 32
    assert caught[0].filename == __file__


def test_alns_runs_on_if_a_state_has_the_method_but_no_context(monkeypatch):
    def get_context(state):
        raise NotImplementedError

    monkeypatch.setattr(Number, "get_context", get_context)
    assert not run_alns().summary().features()


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="context must be a function"):
        run_deap(context={"x": 1})
    with pytest.raises(ValueError, match="its own prior"):
        AdaptiveSelection(Selector(2), 1, prior={"0": 1})
