import copy
import pickle
from functools import partial

import numpy as np
import pytest
from pymoo.algorithms.moo.dnsga2 import DNSGA2
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.nsga2 import NSGA2, binary_tournament
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.soo.nonconvex.brkga import BRKGA, EliteBiasedSelection
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.es import ES
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.ga_niching import NicheGA, comp_by_cv_and_clearing_fitness
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.constraints.eps import AdaptiveEpsilonConstraintHandling
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.mutation import Mutation
from pymoo.core.parameters import get_params
from pymoo.core.population import Population
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.repair import Repair
from pymoo.core.variable import Integer
from pymoo.operators.crossover.nox import NoCrossover
from pymoo.operators.crossover.pcx import PCX
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UX
from pymoo.operators.mutation.nom import NoMutation
from pymoo.operators.mutation.pm import PM
from pymoo.operators.selection.tournament import TournamentSelection
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from opselect import Selector, Uniform
from opselect.adapters.pymoo import AdaptiveMating, AdaptiveVariant, Strategy

SPHERE = get_problem("sphere", n_var=5)
DIRECTIONS = np.linspace([0, 1], [1, 0], 11)


class Pull(Mutation):
    """Moves toward the sphere's optimum, or away from it."""

    def __init__(self, factor):
        super().__init__(name=f"pull {factor}")
        self.factor = factor

    def _do(self, problem, X, random_state=None, **kwargs):
        return 0.5 + (X - 0.5) * self.factor * random_state.uniform(0.9, 1.1, X.shape)


class Round(Repair):
    def _do(self, problem, X, **kwargs):
        return X.round(1)


class Mixed(ElementwiseProblem):
    def __init__(self):
        super().__init__(vars={"count": Integer(bounds=(0, 9))})

    def _evaluate(self, X, out, **kwargs):
        out["F"] = X["count"]


def mating(**options):
    return AdaptiveMating([SBX(), UX(), PCX()], [PM(eta=5), PM(eta=50)], **options)


def genetic(policy=None, **options):
    return GA(pop_size=11, mating=mating(policy=policy), **options)


def differential(policy=None, **options):
    return DE(pop_size=11, variant=AdaptiveVariant(policy=policy), **options)


def run(algorithm, generations=6, problem=SPHERE, seed=1, **options):
    return minimize(problem, algorithm, ("n_gen", generations), seed=seed, **options)


both = pytest.mark.parametrize("make", [genetic, differential])


def test_learns_and_shows_it_on_the_object_that_minimize_copied(total):
    adaptive = AdaptiveMating(mutation=[Pull(3), Pull(0.5)])
    result = run(GA(pop_size=20, mating=adaptive), 20)
    assert total(adaptive, "uses", name="pull 0.5") > 0.65 * 380
    assert adaptive.selector is result.algorithm.mating.selector


@both
def test_every_policy_runs_and_leaves_nothing_pending(make, policy, total):
    algorithm = make(policy, **({"eliminate_duplicates": False} if make is genetic else {}))
    run(algorithm, 3)
    # Eleven is odd, so crossovers make surplus children.
    assert [total(algorithm.mating, key) for key in ("uses", "pending", "discards")] == [22, 0, 0]


@pytest.mark.parametrize("problem", ["zdt1", "bnh", "tnk"])
@pytest.mark.parametrize("make", [NSGA2, SMSEMOA, lambda **options: NSGA3(DIRECTIONS, **options)])
def test_several_objectives_and_constraints(make, problem, total):
    adaptive = mating()
    run(make(pop_size=12, mating=adaptive), 8, get_problem(problem))
    assert 0 < total(adaptive, "successes") < total(adaptive, "uses")
    assert total(adaptive, "pending") == total(adaptive, "pending", "mutation") == 0


def test_a_lower_objective_earns_nothing_if_it_violates_more(total):
    algorithm = differential().setup(get_problem("g6"), seed=1)
    algorithm.next()
    trials = algorithm.ask()
    trials.set(F=np.full((11, 1), -1e9), G=np.full((11, 2), 1e9))
    trials[0].set_by_dict(F=np.array([1e9]), G=np.zeros(2))
    algorithm.tell(infills=trials)
    assert (total(algorithm.mating, "uses"), total(algorithm.mating, "successes")) == (11, 1)


def test_a_trial_is_reported_beside_its_target(total):
    algorithm = differential().setup(SPHERE, seed=1)
    algorithm.next()
    targets = algorithm.pop.get("F")
    algorithm.next()
    assert total(algorithm.mating, "gain") == pytest.approx(
        (targets - algorithm.pop.get("F")).sum()
    )


def test_a_child_is_reported_beside_its_better_parent(total):
    # Never crossed, each child is a copy of a parent: the better one, or the worse.
    adaptive = AdaptiveMating([SBX(prob=0), UX(prob=0)], NoMutation())
    algorithm = GA(pop_size=20, mating=adaptive, eliminate_duplicates=False).setup(SPHERE, seed=1)
    algorithm.next()
    children = algorithm.evaluator.eval(SPHERE, algorithm.ask())
    algorithm.tell(infills=children.set("F", children.get("F") - 1e-9))
    assert 8 <= total(adaptive, "successes") < 20
    assert total(adaptive, "gain") == pytest.approx(1e-9 * total(adaptive, "successes"))


@pytest.mark.parametrize("adapter", [mating, AdaptiveVariant])
def test_a_reward_that_is_given_is_paid(adapter, total):
    adaptive = adapter(reward=lambda children, _: np.full(len(children), 2))
    run(GA(11, mating=adaptive) if adapter is mating else DE(11, variant=adaptive), 3)
    assert total(adaptive, "gain") == 44


def test_the_summary_follows_a_run_through_a_wrapper_that_copies_again(total):
    algorithm = differential()
    run(AdaptiveEpsilonConstraintHandling(algorithm), problem=get_problem("g1"))
    assert total(algorithm.mating, "uses") == 55


def test_duplicates_earn_0_and_parents_are_left_alone(total):
    adaptive = AdaptiveMating(NoCrossover(), [NoMutation(), Pull(0.5)], Uniform())
    result = run(GA(pop_size=10, mating=adaptive))
    assert total(adaptive, "uses", "mutation", "NoMutation") > 10
    assert total(adaptive, "gain", "mutation", "NoMutation") == 0
    assert total(adaptive, "uses", "mutation", "pull 0.5") == 50
    assert np.array_equal(result.pop.get("F"), SPHERE.evaluate(result.pop.get("X")))


def test_a_run_that_finds_only_duplicates_ends_with_nothing_pending(total):
    adaptive = AdaptiveMating(NoCrossover(), NoMutation())
    run(GA(pop_size=4, mating=adaptive))
    assert (total(adaptive, "uses"), total(adaptive, "pending")) == (400, 0)


@both
def test_the_algorithms_repair_and_callback_still_work(make):
    generations = []
    result = run(make(repair=Round()), callback=lambda each: generations.append(each.n_gen))
    points = result.algorithm.off.get("X")
    assert np.array_equal(points, points.round(1))
    assert generations == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("make", "problem", "selection"),
    [
        (partial(NSGA2, 10), "zdt1", TournamentSelection(binary_tournament)),
        (
            partial(NicheGA, 20, 0.5),
            "himmelblau",
            TournamentSelection(comp_by_cv_and_clearing_fitness),
        ),
        (partial(BRKGA, 4, 10, 2), "sphere", EliteBiasedSelection()),
    ],
)
def test_the_default_selection_is_the_algorithms(make, problem, selection):
    def points(**options):
        adaptive = AdaptiveMating([SBX(), UX()], PM(), **options)
        return run(make(mating=adaptive), problem=get_problem(problem)).pop.get("X")

    assert np.array_equal(points(), points(selection=selection))


def test_a_callback_can_adjust_the_only_mutation():
    def freeze(algorithm):
        algorithm.mating.mutation.factor = 0

    adaptive = AdaptiveMating([SBX(), UX()], Pull(3))
    result = run(GA(pop_size=6, mating=adaptive, eliminate_duplicates=False), 2, callback=freeze)
    assert (result.algorithm.off.get("X") == 0.5).all()


@pytest.mark.parametrize(
    ("adaptive", "message"),
    [
        (mating(), r"has 2: they are in mating.selector.children\['mutation'\].operators"),
        (AdaptiveMating(mutation=[PM(), PM()]), r"has 2: they are in mating.selector.operators"),
        (AdaptiveMating([SBX(), UX()]), "has 0: give it mutation="),
    ],
)
def test_a_callback_is_told_where_the_mutations_are(adaptive, message):
    with pytest.raises(AttributeError, match=message):
        run(GA(pop_size=6, mating=adaptive), callback=lambda each: each.mating.mutation)


def test_dnsga2_answers_a_change_with_the_only_mutation(total):
    adaptive = AdaptiveMating([SBX(), UX()], PM())
    run(DNSGA2(version="B", eps=-1, pop_size=10, mating=adaptive), 3, get_problem("zdt1"))
    assert total(adaptive, "uses") >= 20


def test_one_strategy_is_exactly_pymoos():
    variant = AdaptiveVariant([Strategy("DE/rand/2/exp", F=0.7, CR=0.6)], seed=0)
    ours = run(DE(pop_size=11, variant=variant))
    theirs = run(DE(pop_size=11, variant="DE/rand/2/exp", F=0.7, CR=0.6))
    assert np.array_equal(ours.pop.get("X"), theirs.pop.get("X"))


def test_each_trial_is_made_by_its_own_strategy():
    selector = Selector([Strategy(CR=0), Strategy(CR=1)], Uniform(), seed=0)
    algorithm = DE(pop_size=11, variant=AdaptiveVariant(selector, prob_mut=0)).setup(SPHERE, seed=1)
    algorithm.next()
    changed = (algorithm.ask().get("X") != algorithm.pop.get("X")).sum(axis=1)
    assert changed.tolist() == [(1, 5)[choice.index] for choice in selector.pending_choices()]


@both
def test_the_seed_fixes_the_run_whoever_looks(make):
    algorithm = make()
    first = run(algorithm)
    again = run(algorithm, save_history=True, callback=lambda each: each.mating.summary())
    assert np.array_equal(first.pop.get("X"), again.pop.get("X"))
    assert str(first.algorithm.mating.summary()) == str(algorithm.mating.summary())
    assert not np.array_equal(first.X, run(algorithm, seed=2).X)


@both
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_checkpoint_goes_on_as_the_run_would(make, clone):
    algorithm = make().setup(SPHERE, seed=1, termination=("n_gen", 6))
    for _ in range(3):
        algorithm.next()
    assert np.array_equal(clone(algorithm).run().pop.get("X"), run(make()).pop.get("X"))


def test_ask_and_tell_out_of_order_with_copies(total):
    algorithm = genetic(eliminate_duplicates=False).setup(SPHERE, seed=1)
    algorithm.next()
    asked = [algorithm.ask(), algorithm.ask()]
    for pending in (11, 0):
        copies = pickle.loads(pickle.dumps(asked.pop()))
        algorithm.tell(infills=algorithm.evaluator.eval(SPHERE, copies))
        assert total(algorithm.mating, "pending") == pending
    assert total(algorithm.mating, "uses") == 22


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_rebuilt_population_teaches_what_the_children_do():
    def summary(rebuild):
        algorithm = genetic(Uniform()).setup(SPHERE, seed=1)
        for _ in range(4):
            algorithm.tell(infills=algorithm.evaluator.eval(SPHERE, rebuild(algorithm.ask())))
        return [(row["uses"], row["successes"]) for row in algorithm.mating.summary().rows()]

    assert summary(lambda asked: Population.new(X=asked.get("X"))) == summary(lambda asked: asked)


def test_it_says_so_if_what_is_told_is_not_what_was_asked():
    algorithm = genetic().setup(SPHERE, seed=1)
    for _ in range(2):
        X = algorithm.ask().get("X").round(2)
        algorithm.tell(infills=Population.new(X=X, F=SPHERE.evaluate(X)))
    with pytest.warns(RuntimeWarning, match="did not breed") as caught:
        algorithm.ask()
    assert caught[0].filename == __file__


@pytest.mark.parametrize("make", [differential, partial(genetic, eliminate_duplicates=False)])
def test_a_child_is_answered_once_it_is_known_whether_it_survives(make, survival, total):
    algorithm = make().setup(SPHERE, seed=1)
    algorithm.next()
    children = algorithm.evaluator.eval(SPHERE, algorithm.ask())
    assert total(algorithm.mating, "pending") == 11
    algorithm.tell(infills=children)
    assert total(algorithm.mating, "pending") == 0
    assert list(survival.values()) == [child in set(algorithm.pop) for child in children]
    assert set(survival.values()) == {True, False}
    rows = [row for row in algorithm.mating.summary().rows() if row["uses"] and not row["selector"]]
    assert sum(row["accepted_rate"] * row["uses"] for row in rows) == pytest.approx(
        sum(survival.values())
    )


def test_a_selector_may_minimise_as_pymoo_does_and_may_not_maximise(total):
    variant = AdaptiveVariant(Selector(["DE/rand/1/bin"], goal="min", seed=1))
    algorithm = DE(pop_size=11, variant=variant).setup(SPHERE, seed=1)
    algorithm.next()
    first = algorithm.pop.get("F").sum()
    algorithm.next()
    gained = first - algorithm.pop.get("F").sum()
    assert total(algorithm.mating, "net_gain") == pytest.approx(gained)
    assert gained > 0
    with pytest.raises(ValueError, match=r"the problem's goal is 'min'.*omit goal="):
        AdaptiveMating(Selector([SBX()], goal="max"))


def test_children_that_are_never_told_do_not_pile_up(monkeypatch):
    monkeypatch.setattr("opselect.adapters.pymoo.generations._MOST_WAITING", 30)
    algorithm = differential().setup(SPHERE, seed=1)
    algorithm.next()
    for _ in range(10):
        algorithm.ask()
    assert algorithm.mating.selector.pending == 33


def test_an_operator_that_raises_leaks_nothing(total):
    adaptive = AdaptiveMating(mutation=[Pull("no number")])
    with pytest.raises(TypeError):
        run(GA(pop_size=10, mating=adaptive))
    assert (total(adaptive, "discards"), total(adaptive, "pending")) == (10, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (AdaptiveMating, "nothing to choose"),
        (lambda: AdaptiveMating([PM()]), "instances of pymoo's Crossover"),
        (lambda: AdaptiveMating([SBX]), "instances of pymoo's Crossover"),
        (lambda: AdaptiveVariant(["DE/worst/1/bin"]), "is no strategy"),
        (lambda: Strategy(CR=2), "CR from 0 to 1"),
        (lambda: run(DNSGA2(version="B", mating=mating()), 2, get_problem("zdt1")), "version"),
    ],
)
def test_refusals(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(
    ("make", "problem", "message"),
    [
        (lambda: DE(variant=mating()), SPHERE, "AdaptiveVariant"),
        (lambda: GA(mating=AdaptiveVariant()), SPHERE, "AdaptiveMating"),
        (lambda: MixedVariableGA(mating=mating()), Mixed(), "variables are mixed"),
        (lambda: MOEAD(DIRECTIONS, 3, mating=AdaptiveMating(SBX())), get_problem("zdt1"), "MOEA/D"),
    ],
)
def test_an_unfit_algorithm_is_refused_at_the_first_mating(make, problem, message):
    with pytest.raises(TypeError, match=message):
        run(make(), problem=problem)


@pytest.mark.parametrize("make", [ES, PSO])
def test_the_summary_says_so_if_the_algorithm_ignores_the_mating(make):
    run(make(mating=(adaptive := mating())), 2)
    with pytest.warns(RuntimeWarning, match="no algorithm has called") as caught:
        adaptive.summary()
    assert caught[0].filename == __file__


@both
def test_pymoos_tuner_is_offered_nothing_that_is_overwritten(make):
    for algorithm in (make(), run(make(), 2).algorithm):
        assert "mating" not in get_params(algorithm)


def test_a_prior_that_goes_unused_is_warned_of_at_the_callers_line():
    with pytest.warns(RuntimeWarning, match="no use of a prior") as caught:
        AdaptiveVariant({"a": "DE/rand/1/bin"}, "ap", prior={"a": 2})
    assert [each.filename for each in caught] == [__file__]
