import copy
import multiprocessing
import operator
import pickle
import random
import threading
import weakref
from functools import partial

import numpy as np
import pytest
from deap import algorithms, base, creator, gp, tools

from opselect import Selector, Uniform, advance, lab
from opselect.adapters.deap import AdaptiveVariation


def individual_class(name, weights, fitness=base.Fitness, container=list):
    creator.create(f"{name}Fitness", fitness, weights=weights)
    creator.create(name, container, fitness=getattr(creator, f"{name}Fitness"))
    return getattr(creator, name)


Low, High = individual_class("Low", (-1.0,)), individual_class("High", (2.0,))
Array = individual_class("Array", (-1.0,), container=np.ndarray)
Mixed = individual_class("Mixed", (-1.0, 1.0))
Bounded = individual_class("Bounded", (1.0,), base.ConstrainedFitness)
BoundedArray = individual_class("BoundedArray", (1.0,), base.ConstrainedFitness, np.ndarray)
Tree = individual_class("Tree", (1.0,), container=gp.PrimitiveTree)


def height(individual):
    return (sum(individual),)


def up(individual):
    individual[random.randrange(len(individual))] += random.random()
    return (individual,)


def down(individual):
    individual[random.randrange(len(individual))] -= random.random()
    return (individual,)


def toolbox_for(adaptive, evaluate=height):
    toolbox = base.Toolbox()
    toolbox.register("mate", adaptive.mate)
    toolbox.register("mutate", adaptive.mutate)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("evaluate", evaluate)
    return toolbox


def start(kind=Low, seed=0, **options):
    random.seed(seed)
    adaptive = AdaptiveVariation([tools.cxOnePoint, tools.cxTwoPoint], [up, down], **options)
    return adaptive, [kind([random.random() for _ in range(5)]) for _ in range(20)]


def simple(adaptive, population, generations=10, toolbox=None, rates=(0.5, 0.7)):
    toolbox = toolbox or toolbox_for(adaptive)
    return algorithms.eaSimple(population, toolbox, *rates, generations, verbose=False)[0]


def evaluated(individual, *values):
    individual.fitness.values = values
    return individual


def keep(adaptive, survivors):
    """End a generation at a watched selection."""
    adaptive.watch(list)(survivors)


def column(adaptive, key):
    return [row[key] for row in adaptive.summary().rows()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize(("kind", "best"), [(Low, "down"), (High, "up")])
def test_learns_the_direction_from_the_weights(kind, best, watched, total):
    adaptive, population = start(kind)
    toolbox = toolbox_for(adaptive)
    if watched:
        toolbox.decorate("select", adaptive.watch)
    simple(adaptive, population, 60, toolbox)
    assert total(adaptive, "uses", "mutate", best) > 0.65 * total(adaptive, "uses", "mutate")


def test_every_policy_runs_and_leaves_nothing_pending(policy, total):
    adaptive, population = start(policy=policy)
    simple(adaptive, population, 3, rates=(1, 1))
    assert (total(adaptive, "uses"), total(adaptive, "uses", "mutate")) == (30, 60)
    assert total(adaptive, "pending") == total(adaptive, "pending", "mutate") == 0


@pytest.mark.parametrize("algorithm", [algorithms.eaMuPlusLambda, algorithms.eaMuCommaLambda])
def test_the_child_that_var_or_drops_costs_nothing(algorithm, total):
    adaptive, population = start(reward=lambda children, _: np.ones(len(children)))
    _, log = algorithm(population, toolbox_for(adaptive), 20, 50, 0.6, 0.3, 4, verbose=False)
    born = sum(log.select("nevals")[1:])
    assert total(adaptive, "gain") + total(adaptive, "gain", "mutate") == born
    assert total(adaptive, "pending") == total(adaptive, "discards") == 0


def test_a_crossed_then_mutated_child_credits_both_against_its_parents():
    seen = []

    def reward(children, population):
        seen.append(population.objectives.ravel().tolist())
        return children.objectives[:, 0]

    selector = Selector([tools.cxOnePoint], record=True)
    adaptive = AdaptiveVariation(selector, lambda old: (Low(old),), reward=reward)
    parents = [evaluated(Low([1, 1]), 10), evaluated(Low([2, 2]), 20)]
    first, second = algorithms.varAnd(parents, toolbox_for(adaptive), 1, 1)
    evaluated(first, 3), evaluated(second, 7)
    assert adaptive.selector.history["reward"].tolist() == [5]
    assert selector.children["mutate"].history["reward"].tolist() == [3, 7]
    assert seen == [[10, 20]]
    assert vars(first).keys() == {"fitness"}


@pytest.mark.parametrize(("kind", "sign"), [(Low, 1), (High, -1)])
def test_a_crossed_then_mutated_child_is_reported_beside_its_better_parent(kind, sign, total):
    adaptive = AdaptiveVariation(tools.cxOnePoint, up)
    parents = [evaluated(kind([1, 1]), sign * value) for value in (np.nan, 10, 50, 40)]
    children = algorithms.varAnd(parents, toolbox_for(adaptive), 1, 1)
    for child, value in zip(children, (7, 3, 45, 20), strict=True):
        evaluated(child, sign * value)
    keep(adaptive, children)
    assert total(adaptive, "gain") == 7 + 20
    assert total(adaptive, "gain", "mutate") == 3 + 7 + 0 + 20


def test_the_best_known_stands_in_for_a_parent_without_a_fitness(total):
    adaptive = AdaptiveVariation(mutate=up)
    parents = [evaluated(Low([0]), 10), Low([0]), evaluated(Low([0]), 30)]
    for child in [adaptive.mutate(parent)[0] for parent in parents]:
        evaluated(child, 9)
    keep(adaptive, parents)
    assert total(adaptive, "gain") == 1 + 1 + 21


def test_a_pool_changes_nothing():
    adaptive, population = start()
    expected = simple(adaptive, population), str(adaptive.summary())
    adaptive, population = start()
    toolbox = toolbox_for(adaptive)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        toolbox.register("map", pool.map)
        assert (simple(adaptive, population, toolbox=toolbox), str(adaptive.summary())) == expected


def test_a_checkpoint_goes_on_as_the_run_would():
    adaptive, population = start(Array)
    adaptive = AdaptiveVariation(mutate=[up, down, partial(tools.mutShuffleIndexes, indpb=0.5)])
    simple(adaptive, population, 5, rates=(0, 1))
    checkpoint = pickle.dumps((adaptive, population, random.getstate()))
    expected = simple(adaptive, population, rates=(0, 1))
    adaptive, population, state = pickle.loads(checkpoint)
    random.setstate(state)
    assert np.array_equal(simple(adaptive, population, rates=(0, 1)), expected)


def test_a_checkpoint_between_variation_and_evaluation(total):
    adaptive = AdaptiveVariation(mutate=[down])
    (child,) = adaptive.mutate(evaluated(Low([5.0]), 5))
    adaptive, child = pickle.loads(pickle.dumps((adaptive, child)))
    evaluated(*adaptive.mutate(child), 1)
    assert (total(adaptive, "successes"), total(adaptive, "pending")) == (2, 0)


def test_the_seed_of_random_fixes_the_choices():
    def uses(seed):
        adaptive, population = start(seed=seed, policy=Uniform())
        simple(adaptive, population, rates=(1, 1))
        return [row["uses"] for row in adaptive.summary().rows()]

    assert uses(1) == uses(1) != uses(2)


@pytest.mark.parametrize(
    ("values", "in_order", "by_dominance"),
    [((4, 6), 1, 1), ((4, 4), 1, 0), ((5, 6), 1, 1), ((6, 9), 0, 0), ((5, 4), 0, 0)],
)
def test_several_weights_count_in_order_unless_advance_is_paid(
    values, in_order, by_dominance, total
):
    for reward, successes in ((None, in_order), (advance, by_dominance)):
        adaptive = AdaptiveVariation(mutate=[up], reward=reward)
        evaluated(*adaptive.mutate(evaluated(Mixed([0.0]), 5, 5)), *values)
        assert total(adaptive, "successes") == successes


def trading(select, **options):
    """Parents on a front, whose children improve one objective at a small cost in the other."""
    adaptive = AdaptiveVariation(mutate=up, **options)
    for _ in range(2):
        children = breed(adaptive, [(0, 0), (5, 5), (9, 9)], [(-1, -1), (4, 7), (9, 9)], Mixed)
        select(children, 3)
    return adaptive


def test_under_nsga2_a_child_is_paid_for_advancing_the_front(total):
    adaptive = trading(tools.selNSGA2)
    assert adaptive.reward is advance
    assert total(adaptive, "gain") == total(trading(tools.selNSGA2, reward=advance), "gain") > 0


@pytest.mark.parametrize(
    ("select", "reward"),
    [
        (tools.selSPEA2, advance),
        (tools.selNSGA3WithMemory(tools.uniform_reference_points(2, 4)), advance),
        (tools.selLexicase, advance),
        (partial(tools.selEpsilonLexicase, epsilon=0.1), advance),
        (tools.selBest, None),
    ],
)
def test_a_watched_selection_shows_whether_objectives_are_traded(select, reward):
    adaptive = AdaptiveVariation(mutate=up)
    children = breed(adaptive, [(0, 0), (5, 5), (9, 9)], [(-1, -1), (4, 7), (9, 9)], Mixed)
    adaptive.watch(select)(children, 2)
    assert adaptive.reward is reward


def test_another_selection_of_several_weights_is_asked_about_once():
    with pytest.warns(RuntimeWarning, match="read in order") as caught:
        assert trading(tools.selSPEA2).reward is None
    assert [each.filename for each in caught] == [__file__]


def test_the_better_parent_may_be_decided_by_a_later_weight(total):
    adaptive = AdaptiveVariation(tools.cxOnePoint)
    for child in adaptive.mate(evaluated(Mixed([0, 0]), 5, 1), evaluated(Mixed([1, 1]), 5, 9)):
        evaluated(child, 5, 4)
    assert (total(adaptive, "uses"), total(adaptive, "successes")) == (1, 0)


def test_more_weights_than_report_takes_are_cut_to_the_first(total):
    adaptive, kind = AdaptiveVariation(mutate=[up]), individual_class("Cases", (-1.0,) * 40)
    evaluated(*adaptive.mutate(evaluated(kind([0.0]), *[5] * 40)), 4, *[9] * 39)
    assert total(adaptive, "successes") == 1


@pytest.mark.parametrize("kind", [Bounded, BoundedArray])
@pytest.mark.parametrize(("watched", "generations"), [(False, 2), (True, 3)])
def test_a_cloned_parent_is_known_by_its_violation(kind, watched, generations, total):
    def mend(individual):
        individual[0] -= 1
        return (individual,)

    adaptive = AdaptiveVariation(mutate=mend)
    population = [kind([10.0 * number]) for number in range(1, 6)]
    for generation in range(4):
        if generation:
            population = [adaptive.mutate(copy.deepcopy(each))[0] for each in population]
        for each in population:
            each.fitness.constraint_violation = (each[0],)
        if watched:  # Only so does it see the first population.
            population = adaptive.watch(tools.selBest)(population, 5)
    assert total(adaptive, "uses") == 5 * generations
    assert total(adaptive, "successes") == 5 * generations


@pytest.mark.parametrize(("violation", "gain"), [(30.0, 0.25 / 16), (40.0, 0), (np.inf, 0)])
def test_while_none_is_feasible_a_child_earns_for_mending_its_own_parent(violation, gain, total):
    adaptive, parents = AdaptiveVariation(mutate=up), [Bounded([0.0]), Bounded([0.0])]
    for each, before in zip(parents, (10.0, 40.0), strict=True):
        each.fitness.constraint_violation = (before,)
        adaptive.mutate(each)
    for each, after in zip(parents, (10.0, violation), strict=True):
        each.fitness.constraint_violation = (after,)
    assert total(adaptive, "gain") == pytest.approx(gain)


def test_a_watched_selection_shows_who_survives(survival):
    adaptive = AdaptiveVariation(mutate=up)
    toolbox = toolbox_for(adaptive)
    toolbox.register("select", tools.selBest)
    toolbox.decorate("select", adaptive.watch)
    children = [toolbox.mutate(evaluated(Low([0.0]), 5))[0] for _ in range(4)]
    children = list(map(evaluated, children, (7, 2, 9, 6)))
    survivors = toolbox.select(children, 2)
    assert [each.fitness.values for each in survivors] == [(2,), (6,)]
    assert list(survival.values()) == [False, True, False, True]


def breed(adaptive, parents, children, kind=Low):
    """A generation with these fitness values."""
    born = [adaptive.mutate(evaluated(kind([0.0]), *np.ravel(each)))[0] for each in parents]
    return [evaluated(each, *np.ravel(values)) for each, values in zip(born, children, strict=True)]


def test_only_survivors_count_as_accepted_and_toward_the_net_gain():
    adaptive = AdaptiveVariation(mutate=up)
    keep(adaptive, breed(adaptive, [5] * 4, [2, 6, 4, 9])[:2])
    assert [column(adaptive, key) for key in ("accepted_rate", "gain")] == [[0.5], [3 + 1]]
    assert column(adaptive, "net_gain") == [3 - 1]


def test_unwatched_a_child_earns_its_advance_and_no_verdict_is_made_up():
    adaptive = AdaptiveVariation(mutate=Selector([up], record=True))
    breed(adaptive, [10, 12, 14, 18, 30], [11, 9, 2, -np.inf, np.nan])
    rewards = adaptive.selector.history["reward"]
    assert rewards == pytest.approx([0, (1 / 16) ** 0.5, (8 / 16) ** 0.5, 0, 0])
    assert column(adaptive, "accepted_rate") == column(adaptive, "net_gain") == [None]


def test_unwatched_a_later_weight_earns_less_and_only_beside_the_best_first_one():
    adaptive = AdaptiveVariation(mutate=Selector([up], record=True))
    breed(adaptive, [(5, 5)] * 4, [(4, 0), (5, 9), (5, 6), (6, 99)], Mixed)
    assert adaptive.selector.history["reward"].tolist() == [1, 1 / 4, 0.5 / 4, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("look", [AdaptiveVariation.summary, lambda each: each.selector.summary()])
def test_a_large_generation_that_awaits_its_selection_is_still_reported(look):
    adaptive = AdaptiveVariation(mutate=up)
    keep(adaptive, breed(adaptive, [5] * 10, [3] * 10)[:5])
    breed(adaptive, [5, 6] * 500, [3, 4] * 500)
    (row,) = look(adaptive).rows()
    assert (row["gain"], row["accepted_rate"]) == (2 * 1010, None)  # Few verdicts are in.


def test_an_infinite_parent_is_never_the_better_one(total):
    adaptive = AdaptiveVariation(tools.cxOnePoint)
    children = adaptive.mate(evaluated(High([0, 0]), np.inf), evaluated(High([1, 1]), 5))
    keep(adaptive, [evaluated(child, 8) for child in children])
    assert total(adaptive, "gain") == 3


@pytest.mark.parametrize("watched", [False, True])
def test_a_study_hears_the_true_objective_and_goal(watched):
    def search(selector, seed):
        adaptive = AdaptiveVariation(mutate=selector)
        for value in (3, 7, 0):  # The last only ends the generation before it.
            children = breed(adaptive, [1, 1], [2, value], High)
            if watched and value:
                keep(adaptive, children)
        return 100.0

    options = {"runs": 2, "workers": 1}
    with pytest.raises(ValueError, match="the search maximises, but the study has no goal"):
        lab.compare(search, [up], ["uniform"], **options)
    curves = lab.compare(search, [up], ["uniform"], goal="max", **options).convergence
    assert (curves.goal, curves.medians["uniform"][-1]) == ("max", 7)


@pytest.mark.parametrize(("kind", "goal", "gain"), [(Low, "min", 1), (High, "max", 3)])
def test_a_selectors_goal_must_be_that_of_the_weights(kind, goal, gain, total):
    adaptive = AdaptiveVariation(mutate=Selector([up], goal=goal))
    keep(adaptive, breed(adaptive, [5, 5], [4, 8], kind))
    assert total(adaptive, "gain") == gain
    adaptive = AdaptiveVariation(mutate=Selector([up], goal="max" if goal == "min" else "min"))
    with pytest.raises(ValueError, match=f"the problem's goal is '{goal}'.*omit goal="):
        breed(adaptive, [5], [4], kind)
    assert adaptive.selector.pending == 0


def test_constrained_fitness_goes_by_violation(total):
    def violating(individual, *violations):
        individual.fitness.constraint_violation = violations
        return individual

    adaptive = AdaptiveVariation(mutate=[up])
    first, second = (adaptive.mutate(violating(Bounded([0.0]), 3, 1))[0] for _ in range(2))
    violating(first, 3, 0), violating(second, 3, 2)
    assert (total(adaptive, "uses"), total(adaptive, "gain")) == (2, 1)


def test_learns_behind_a_crossover_that_is_not_its_own(total):
    _, population = start()
    adaptive = AdaptiveVariation(mutate=[up, down])
    toolbox = toolbox_for(adaptive)
    toolbox.register("mate", tools.cxOnePoint)
    simple(adaptive, population, 20, toolbox, (1, 1))
    assert total(adaptive, "gain", name="down") > 2 * total(adaptive, "gain", name="up")


def test_trees_that_a_limit_replaces_are_discarded(total):
    random.seed(0)
    primitives = gp.PrimitiveSet("main", 1)
    primitives.addPrimitive(operator.add, 2)
    adaptive = AdaptiveVariation(gp.cxOnePoint, [gp.mutInsert, gp.mutNodeReplacement])
    toolbox = toolbox_for(adaptive, lambda tree: (len(tree),))
    toolbox.register("mutate", adaptive.mutate, pset=primitives)
    toolbox.decorate("mutate", gp.staticLimit(len, 9))
    simple(adaptive, [Tree(gp.genFull(primitives, 1, 2)) for _ in range(20)], toolbox=toolbox)
    adaptive.watch(tools.selBest)([], 0)  # This ends the last generation.
    assert total(adaptive, "discards", "mutate", "mutInsert") > 0
    assert total(adaptive, "pending") == total(adaptive, "pending", "mutate") == 0


def rebuilding(operator):
    """A repair that returns new individuals."""
    return lambda *parents: tuple(Low(child) for child in operator(*parents))


@pytest.mark.parametrize("own_crossover", [False, True])
def test_a_repair_that_rebuilds_every_child_is_refused_early(own_crossover):
    adaptive, population = start()
    toolbox = toolbox_for(adaptive)
    toolbox.decorate("mutate", rebuilding)
    if own_crossover:
        toolbox.register("mate", tools.cxOnePoint)
        toolbox.decorate("select", adaptive.watch)
    with pytest.raises(RuntimeError, match=r"children that mutate returned.*inside each operator"):
        simple(adaptive, population, 16, toolbox)


@pytest.mark.parametrize("crossover_rate", [0, 0.5])
def test_a_short_run_with_such_a_repair_is_warned_of(crossover_rate):
    adaptive, population = start()
    toolbox = toolbox_for(adaptive)
    toolbox.decorate("mutate", rebuilding)
    simple(adaptive, population, 2, toolbox, (crossover_rate, 0.7))
    with pytest.warns(RuntimeWarning, match="children that mutate returned") as caught:
        adaptive.summary()
    assert caught[0].filename == __file__


def test_evaluating_clones_of_the_children_is_refused(monkeypatch):
    monkeypatch.setattr("opselect.adapters.deap._LARGEST", 300)
    adaptive, population = start()
    toolbox = toolbox_for(adaptive)

    def evolve(population):
        for _ in range(20):
            children = algorithms.varAnd(population, toolbox, 0, 1)
            population = [evaluated(toolbox.clone(each), sum(each)) for each in children]

    with pytest.raises(RuntimeError, match="a repair or a clone"):
        evolve(population)


def test_a_repair_inside_the_operators_learns(total):
    _, population = start()
    adaptive = AdaptiveVariation(tools.cxOnePoint, {"up": rebuilding(up), "down": rebuilding(down)})
    simple(adaptive, population, 30)
    assert total(adaptive, "uses", "mutate", "down") > 2 * total(adaptive, "uses", "mutate", "up")


def test_dropped_children_are_let_go(total, monkeypatch):
    monkeypatch.setattr("opselect.adapters.deap._LARGEST", 100)
    adaptive = AdaptiveVariation(mutate=[up])
    evaluated(*adaptive.mutate(evaluated(Low([0.0]), 0)), 1)
    dropped = [weakref.ref(*adaptive.mutate(evaluated(Low([0.0]), 0))) for _ in range(1000)]
    assert sum(child() is not None for child in dropped) == total(adaptive, "pending") == 100
    assert total(adaptive, "discards") == 900


def test_a_large_generation_is_not_taken_for_dropped(total):
    adaptive = AdaptiveVariation(mutate=[up])
    children = [adaptive.mutate(evaluated(Low([0.0]), 0))[0] for _ in range(1000)][::2]
    children += [adaptive.mutate(evaluated(Low([0.0]), 0))[0] for _ in range(200)]
    for child in children:
        evaluated(child, 1)
    assert (total(adaptive, "uses"), total(adaptive, "pending")) == (700, 500)
    adaptive.mutate(children[0])
    assert (total(adaptive, "uses"), total(adaptive, "discards")) == (700, 500)


@pytest.mark.filterwarnings("ignore:several weights")
@pytest.mark.parametrize("wrap", [np.array, lambda x: np.array([x]), lambda x: np.array([[x]])])
def test_a_fitness_in_an_array_teaches_what_the_number_does(wrap):
    def summary(evaluate):
        adaptive, population = start(Mixed)
        simple(adaptive, population, toolbox=toolbox_for(adaptive, evaluate))
        return adaptive.summary().rows()

    assert summary(lambda x: (wrap(sum(x)), x[0])) == summary(lambda x: (sum(x), x[0]))


@pytest.mark.filterwarnings("ignore:none of the children")
@pytest.mark.parametrize(
    "look", [copy.copy, copy.deepcopy, pickle.dumps, AdaptiveVariation.summary]
)
def test_a_look_in_the_middle_of_an_evaluation_changes_nothing(look):
    def outcome(look):
        def evaluate(individual):
            look(adaptive)
            return height(individual)

        adaptive, population = start()
        population = simple(adaptive, population, 3, toolbox_for(adaptive, evaluate), (0, 1))
        return population, adaptive.summary().rows()

    assert outcome(look) == outcome(id)


def test_reading_the_selector_in_the_middle_of_an_evaluation_loses_no_child(total):
    adaptive = AdaptiveVariation(mutate=[up])
    children = [adaptive.mutate(evaluated(Low([0.0]), 5))[0] for _ in range(3)]
    for child, pending in zip(children, (2, 1, 0), strict=True):
        evaluated(child, 4)
        assert adaptive.selector.pending == pending
    adaptive.mutate(children[0])
    assert [total(adaptive, key) for key in ("uses", "gain", "discards")] == [3, 3, 0]


def test_a_summary_copies_no_operator(total):
    adaptive = AdaptiveVariation(mutate=partial(lambda _, each: up(each), threading.Lock()))
    evaluated(*adaptive.mutate(evaluated(Low([0.0]), 5)), 4)
    assert total(adaptive, "gain") == 1


def test_refusals():
    with pytest.raises(ValueError, match="nothing to choose"):
        AdaptiveVariation()
    with pytest.raises(TypeError, match="takes functions"):
        AdaptiveVariation(["cxOnePoint"])
    adaptive = AdaptiveVariation(mutate=[lambda individual: individual])
    with pytest.raises(ValueError, match=r"pass mate=\["):
        adaptive.mate(Low([1]), Low([2]))
    with pytest.raises(TypeError, match="`fitness` attribute"):
        adaptive.mutate([1])
    with pytest.raises(TypeError, match="tuple of 1"):
        adaptive.mutate(Low([1]))
    assert adaptive.selector.pending == 0
