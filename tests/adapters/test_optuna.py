import pickle
import time

import numpy as np
import optuna
import pytest
from optuna.samplers import NSGAIISampler
from optuna.samplers.nsgaii import BaseCrossover, UniformCrossover
from optuna.storages import InMemoryStorage
from optuna.trial import TrialState

from opselect import Selector, Uniform, lab
from opselect.adapters.optuna import AdaptiveNSGAIISampler, stock_crossovers

optuna.logging.set_verbosity(optuna.logging.ERROR)
KEY = "opselect:crossover"


class Scale(BaseCrossover):
    n_parents = 2

    def __init__(self, factor):
        self.factor = factor

    def crossover(self, parents_params, rng, study, search_space_bounds):
        return parents_params[0] * self.factor * rng.uniform(0.9, 1.1)


def size(trial):
    return sum(trial.suggest_float(name, -1, 1) ** 2 for name in "abc")


def sampler(crossovers=None, policy=None, **options):
    return AdaptiveNSGAIISampler(crossovers, policy, **{"population_size": 6, "seed": 1} | options)


def in_or_out(**options):
    return sampler({"in": Scale(0.5), "out": Scale(1.5)}, mutation_prob=0, **options)


def run(sampler, trials=30, objective=size, directions=("minimize",), **options):
    study = optuna.create_study(sampler=sampler, directions=directions)
    study.optimize(objective, trials, **options)
    return study


def bred(study):
    return [trial for trial in study.trials if KEY in trial.system_attrs]


def values(study):
    return [trial.values for trial in study.trials]


@pytest.mark.parametrize("signs", [(1,), (-1,), (1, -1)])
def test_learns_in_any_directions(signs, total):
    adaptive = in_or_out()
    directions = ["minimize" if sign > 0 else "maximize" for sign in signs]
    run(adaptive, 240, lambda trial: [sign * size(trial) for sign in signs], directions)
    assert total(adaptive, "uses", name="in") > 0.6 * total(adaptive, "uses")
    assert total(adaptive, "gain", name="out") == 0


def test_a_trial_is_reported_beside_its_better_parent(total):
    gains = []

    class Lower(Scale):
        def crossover(self, parents_params, *_):
            gains.append(np.exp(parents_params[:, 0].min()) * (1 - np.exp(-0.001)))
            return parents_params.min(axis=0) - [0.001, 0]

    def objective(trial):
        trial.suggest_categorical("kind", ["a", "b"])
        return trial.suggest_float("rate", 0.01, 1, log=True) + 0 * trial.suggest_int("size", 1, 9)

    adaptive = sampler([Lower(1)], mutation_prob=0, seed=2)  # No child is retried.
    run(adaptive, 18, objective)
    assert total(adaptive, "gain") == pytest.approx(sum(gains))


def test_a_reward_that_is_given_is_paid(total):
    adaptive = sampler(reward=lambda *_: [2.0])
    run(adaptive)
    assert total(adaptive, "gain") == 2 * total(adaptive, "uses") > 0


def test_every_policy_runs_and_leaves_nothing_pending(policy, total):
    adaptive = sampler(policy=policy)
    study = run(adaptive, 20)
    assert total(adaptive, "uses") == len(bred(study)) > 8
    assert total(adaptive, "pending") == adaptive.selector.pending == 0


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("by_function", [False, True])
def test_violation_comes_first(by_function, total):
    def objective(trial):
        if not by_function:
            trial.set_constraint("small", size(trial))
        return -size(trial)

    options = (
        {"constraints_func": lambda trial: [np.square([*trial.params.values()]).sum()]}
        if by_function
        else {}
    )
    adaptive = in_or_out(policy=Uniform(), **options)
    run(adaptive, 40, objective)
    assert total(adaptive, "gain", name="in") > total(adaptive, "gain", name="out") == 0


def test_one_crossover_is_exactly_optunas():
    stock = NSGAIISampler(population_size=6, seed=1)
    assert values(run(sampler([UniformCrossover()]))) == values(run(stock))


def test_failed_and_pruned_trials_earn_0_among_threads(total):
    def objective(trial):
        value = size(trial)
        time.sleep(0.001 * (trial.number % 4))
        if trial.number > 30:
            trial.report(0.0, step=0)
            raise optuna.TrialPruned if trial.number % 2 else KeyError
        return value

    adaptive = in_or_out()
    study = run(adaptive, 60, objective, n_jobs=4, catch=KeyError)
    for name in ("in", "out"):
        own = [trial for trial in bred(study) if trial.system_attrs[KEY] == name]
        assert total(adaptive, "uses", name=name) == len(own)
        assert total(adaptive, "successes", name=name) <= sum(each.number <= 30 for each in own)
    assert adaptive.selector.pending == 0


def test_trials_told_out_of_order_credit_their_own_crossover(total):
    adaptive = in_or_out(policy=Uniform(), crossover_prob=1)
    study = run(adaptive, 6)
    trials = [study.ask() for _ in range(12)]
    for trial in trials:
        size(trial)
    names = {trial.number: trial.system_attrs[KEY] for trial in bred(study)}
    for trial in reversed(trials):
        study.tell(trial, -1 if names[trial.number] == "out" else 9)
    assert total(adaptive, "successes", name="out") == list(names.values()).count("out") > 0
    assert total(adaptive, "successes", name="in") == 0


def test_a_skipped_crossover_is_no_choice(total):
    adaptive = sampler(crossover_prob=0)
    run(adaptive)
    assert [total(adaptive, column) for column in ("uses", "discards", "pending")] == [0, 0, 0]


def test_retries_are_one_choice_and_come_to_an_end(total):
    def objective(trial):
        return trial.suggest_float("rate", 1e-5, 0.1, log=True) + trial.suggest_int("count", 1, 9)

    adaptive = sampler([Scale(1e6)], crossover_prob=1, mutation_prob=0)
    run(adaptive, 10, objective)
    assert (total(adaptive, "uses"), total(adaptive, "discards")) == (4, 0)


def test_a_trial_whose_parameters_were_all_drawn_again_is_discarded(total):
    adaptive = sampler([Scale(0)], crossover_prob=1, mutation_prob=0.8)
    study = run(adaptive, 36)
    crossed = [trial for trial in study.trials if 0 in trial.params.values()]
    assert bred(study) == crossed
    assert (total(adaptive, "uses"), total(adaptive, "discards")) == (
        len(crossed),
        30 - len(crossed),
    )
    assert 0 < len(crossed) < 30


def test_the_next_parents_are_the_survivors(survival):
    adaptive = in_or_out(policy=Uniform(), crossover_prob=1)
    trials = run(adaptive, 13).trials[:12]
    best = sorted(trials, key=lambda trial: trial.value)[:6]
    assert list(survival.values()) == [trial in best for trial in trials[6:]]
    assert set(survival.values()) == {True, False}


def test_survivors_are_known_after_other_processes_have_bred_generations(survival):
    shared = {"storage": InMemoryStorage(), "study_name": "shared", "load_if_exists": True}
    ours = optuna.create_study(sampler=in_or_out(policy=Uniform(), crossover_prob=1), **shared)
    theirs = optuna.create_study(sampler=NSGAIISampler(population_size=6, seed=1), **shared)
    for study, trials in ((ours, 12), (theirs, 18), (ours, 1)):
        study.optimize(size, trials)
    best = sorted(ours.trials[:12], key=lambda trial: trial.value)[:6]
    assert list(survival.values()) == [trial in best for trial in ours.trials[6:12]]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_it_still_learns_if_the_selector_is_read_after_every_trial(total):
    adaptive = in_or_out()
    run(adaptive, 200, callbacks=[lambda *_: adaptive.selector])
    assert total(adaptive, "uses", name="in") > 0.6 * total(adaptive, "uses")


def test_a_study_hears_the_true_objective_and_goal():
    def search(selector, seed):
        study = run(
            sampler(selector), 19, lambda trial: trial.number + 0 * size(trial), ["maximize"]
        )
        return len(study.trials)

    arguments = search, [UniformCrossover()], ["uniform"]
    with pytest.raises(ValueError, match="the search maximises, but the study has no goal"):
        lab.compare(*arguments, runs=2, workers=1)
    curves = lab.compare(*arguments, runs=2, workers=1, goal="max").convergence
    assert curves.goal == "max"
    assert 12 <= curves.medians["uniform"][-1] <= 17  # the last generation that was taught


def test_a_selectors_goal_must_be_the_studys(total):
    adaptive = sampler(Selector([UniformCrossover()], goal="max", seed=1))
    run(adaptive, directions=["maximize"])
    assert total(adaptive, "gain") > 0
    with pytest.raises(ValueError, match=r"the problem's goal is 'min'.*omit goal="):
        run(adaptive)


def test_an_enqueued_trial_is_discarded(total):
    adaptive = sampler(crossover_prob=1)
    study = run(adaptive, 6)
    study.enqueue_trial({"a": 0.0})
    study.optimize(size, 1)
    assert (total(adaptive, "uses"), total(adaptive, "discards")) == (0, 1)


def test_samplers_that_share_a_study_learn_from_their_own_trials(total):
    first, second = (sampler(seed=seed, crossover_prob=1) for seed in (1, 2))
    shared = {"storage": InMemoryStorage(), "study_name": "shared", "load_if_exists": True}
    stock, ours, theirs = (
        optuna.create_study(sampler=each, **shared)
        for each in (NSGAIISampler(population_size=6), first, second)
    )
    stock.optimize(size, 6)
    orphan = ours.ask()
    size(orphan)
    theirs.tell(orphan.number, state=TrialState.FAIL)
    theirs.optimize(size, 7)
    ours.optimize(size, 2)
    assert (total(first, "uses"), total(second, "uses")) == (3, 7)
    assert first.selector.pending == second.selector.pending == 0


def test_the_seed_fixes_the_run_whoever_looks():
    watched = run(sampler(), callbacks=[lambda study, _: study.sampler.summary()])
    assert values(run(sampler())) == values(watched) != values(run(sampler(seed=2)))


def test_a_pickled_study_goes_on_as_the_run_would():
    resumed = pickle.loads(pickle.dumps(run(sampler(), 15)))
    resumed.optimize(size, 15)
    whole = run(sampler())
    assert values(resumed) == values(whole)
    assert str(resumed.sampler.summary()) == str(whole.sampler.summary())


def test_a_checkpoint_is_of_one_moment_though_other_threads_go_on():
    study = run(adaptive := in_or_out(crossover_prob=1), 11)
    state, then = adaptive.__getstate__(), str(adaptive.summary())
    study.optimize(size, 9)  # as they do while pickle is still reading the state
    loaded = AdaptiveNSGAIISampler.__new__(AdaptiveNSGAIISampler)
    loaded.__setstate__(state)
    assert str(loaded.summary()) == then != str(adaptive.summary())


def test_a_checkpoint_has_nothing_that_depends_on_optunas_version():
    saved = pickle.dumps(run(in_or_out(), 15).sampler)
    assert b"optuna.samplers" not in saved
    assert b"_cached_" not in saved


def test_an_infinite_value_is_a_failure(total):
    adaptive = sampler()
    run(adaptive, 20, lambda trial: size(trial) + np.inf)
    assert total(adaptive, "uses") > total(adaptive, "gain") == 0


def test_refusals():
    with pytest.raises(ValueError, match="give crossovers="):
        sampler(crossover=UniformCrossover())
    with pytest.raises(TypeError, match="instances of BaseCrossover"):
        sampler(["SBX"])
    with pytest.raises(ValueError, match="takes 3 parents"):
        sampler(stock_crossovers(), population_size=2)


def conditional(trial):
    if trial.suggest_categorical("model", ["tree", "linear"]) == "tree":
        return trial.suggest_int("depth", 1, 30)
    return trial.suggest_float("penalty", 0, 10)


def unshared(trial):
    return trial.suggest_float(f"x{trial.number % 2}", 0, 1)


def categorical(trial):
    return trial.suggest_categorical("kind", [1, 2])


def single(trial):
    return trial.suggest_float("x", 0, 1)


def test_it_says_so_if_optuna_draws_the_only_parameter_again(total):
    with pytest.warns(UserWarning, match="Give a mutation_prob") as caught:
        run(adaptive := sampler(), 12, single)
    assert (total(adaptive, "uses"), caught[0].filename) == (0, __file__)


@pytest.mark.parametrize("objective", [conditional, unshared, categorical])
def test_with_nothing_to_cross_it_says_so_and_runs_as_optunas(objective, total):
    adaptive = sampler()
    with pytest.warns(UserWarning, match="no crossover to choose") as caught:
        study = run(adaptive, 30, objective)
    assert {each.filename for each in caught} == {__file__}
    assert values(study) == values(run(NSGAIISampler(population_size=6, seed=1), 30, objective))
    assert total(adaptive, "discards") == total(adaptive, "pending") == 0


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_conditional_space_learns_from_the_parameters_that_are_shared(total):
    adaptive = in_or_out()
    run(adaptive, 80, lambda trial: size(trial) + 1e-9 * conditional(trial))
    assert total(adaptive, "gain", name="in") > total(adaptive, "gain", name="out")


def test_a_second_study_of_the_same_name_is_measured_against_its_own_parents():
    populations = []

    def reward(children, population):
        populations.append(population.objectives.min())
        return [0.0]

    sampler = AdaptiveNSGAIISampler(population_size=4, seed=1, reward=reward)
    for offset in (0, 100):
        study = optuna.create_study(study_name="same", sampler=sampler)
        for number in range(6):
            trial = study.ask()
            for name in "xyzuv":
                trial.suggest_float(name, 0, 1)
            study.tell(trial, offset + number)
    assert populations == [0, 0, 100, 100]
