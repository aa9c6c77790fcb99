"""An NSGA-II sampler for Optuna that chooses the crossover of each trial."""

import copy
import threading
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import NSGAIISampler, nsgaii
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from opselect import Choice, Policy, Selector, Solutions, Summary
from opselect.adapters.adapter import (
    FAILED,
    Adapter,
    ContextOf,
    PopulationReward,
    Standing,
    best_of,
    reward_for,
    rewards_and_fitness,
)
from opselect.adapters.optuna.crossovers import (
    Breeding,
    ChosenCrossover,
    current_breeding,
    default_crossovers,
)
from opselect.core.naming import Operators
from opselect.rewards.population import Floats
from opselect.selector import Prior


class AdaptiveNSGAIISampler(Adapter, NSGAIISampler):
    """`NSGAIISampler`, with a crossover chosen for each trial.

    A trial that fails or is pruned earns 0. Processes that share a study each learn from the
    trials that they bred from the population that all of them share.

    Args:
        crossovers: As a list, by name, or as a `Selector`. Any may be `tunable`. The default is
            `default_crossovers()`.
        policy: How to choose. The default is `Auto()`.
        seed: Fixes the sampler and the selector.
        reward: A function of a trial and the population that bred it, both `Solutions`. By
            default a trial is reported beside its best parent; with several objectives, it is paid
            `advance`.
        prior: What to start from, as for `Selector`: such as the `selector` of an earlier run.
        context: A function of the study and the new trial that returns that trial's features.
        **options: Those of `NSGAIISampler`, such as `population_size`.
    """

    def __init__(
        self,
        crossovers: Operators | Selector | None = None,
        policy: Policy | None = None,
        *,
        seed: int | None = None,
        reward: PopulationReward | None = None,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
        **options: Any,
    ) -> None:
        for option in ("crossover", "child_generation_strategy"):
            if options.pop(option, None) is not None:
                raise ValueError(f"{option}= leaves nothing to choose: give crossovers=[...]")
        if crossovers is None:
            crossovers = default_crossovers(options.get("swapping_prob", 0.5))
        own_seed = None if isinstance(crossovers, Selector) else seed
        Adapter.__init__(self, {"crossover": crossovers}, policy, own_seed, prior, context)
        made = self._check_objects("crossover", nsgaii.BaseCrossover, "instances of BaseCrossover")
        NSGAIISampler.__init__(self, crossover=ChosenCrossover(), seed=seed, **options)
        parents = max(crossover.n_parents for crossover in made)
        if self._population_size < parents:
            raise ValueError(f"a crossover takes {parents} parents: raise population_size to that")
        self.reward = reward
        self._lock = threading.RLock()
        self._generation: tuple[str, int] | None = None
        self._running: dict[tuple[str, int], tuple[Choice, Solutions, Standing]] = {}
        # Trials that have ended: with a reward and a fitness, or with a before and an after.
        self._ended: list[tuple[Choice, float, float]] = []
        self._outcomes: list[tuple[Choice, Standing, Standing]] = []

    # With the stock sampler's keys, either can continue a study that the other began.
    @classmethod
    def _get_generation_key(cls) -> str:
        return NSGAIISampler._get_generation_key()

    @classmethod
    def _get_parent_cache_key_prefix(cls) -> str:
        return NSGAIISampler._get_parent_cache_key_prefix()

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        """Breed a trial's parameters."""
        generation = self.get_trial_generation(study, trial)
        # The search space has the parameters that all finished trials share: none at the start.
        kinds = {type(distribution) for distribution in search_space.values()}
        if kinds <= {CategoricalDistribution} and (kinds or generation > 0):
            warnings.warn(
                "Optuna crosses only the numerical parameters that all trials share, and this "
                "study has none: it runs as under NSGAIISampler, with no crossover to choose",
                stacklevel=1,
            )
            return super().sample_relative(study, trial, search_space)
        with self._lock:
            self._seed_from(lambda: int(np.random.default_rng().integers(2**63)))
            if self._generation != (study.study_name, generation):
                self._generation = study.study_name, generation
                self._collect(study)
                self._settle()
        breeding = Breeding(self._root, partial(self._context, study, trial))
        token = current_breeding.set(breeding)
        bred = False
        try:
            params = super().sample_relative(study, trial, search_space)
            # An enqueued trial's parameters are not all the crossover's work.
            bred = breeding.tries > 0 and not trial.system_attrs.get("fixed_params")
        finally:
            current_breeding.reset(token)
            if breeding.choice and not bred:
                breeding.selector.discard(breeding.choice)
        if breeding.choice and breeding.parents is not None and bred:
            parents = self.get_parent_population(study, generation)
            population = _solutions(study, [parent.values for parent in parents], parents)
            parent = best_of(population[_places(breeding.parents, parents, search_space)])
            key = study.study_name, trial._trial_id
            with self._lock:
                self._running[key] = breeding.choice, population, parent
            name = breeding.choice.name
            study._storage.set_trial_system_attr(trial._trial_id, "opselect:crossover", name)
        return params

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        """Note the trial's outcome, to be learned with the rest of its generation."""
        super().after_trial(study, trial, state, values)
        with self._lock:
            self._end(study, trial._trial_id, state, values)

    def summary(self) -> Summary:
        """What each crossover did. Asking changes no later choice."""
        with self._lock:
            selector = copy.deepcopy(self._root)
            self._teach(selector)
        return selector.summary()

    def _collect(self, study: Study) -> None:
        # `after_trial` misses a trial that another process ended, or that timed out.
        for name, trial_id in list(self._running):
            if name == study.study_name:
                trial = study._storage.get_trial(trial_id)
                if trial.state.is_finished():
                    self._end(study, trial_id, trial.state, trial.values)

    def _end(
        self, study: Study, trial_id: int, state: TrialState, values: Sequence[float] | None
    ) -> None:
        key = study.study_name, trial_id
        if key not in self._running:
            return
        choice, population, parent = self._running[key]
        child = None
        if state == TrialState.COMPLETE:
            # From the storage, which has the constraints that `constraints_func` has just set.
            child = _solutions(study, [values], [study._storage.get_trial(trial_id)])
        measure = reward_for(self.reward, population)
        if measure is None:
            self._outcomes.append((choice, parent, FAILED if child is None else best_of(child)))
        elif child is None:
            self._ended.append((choice, 0.0, np.inf))
        else:
            (reward,), (fitness,) = rewards_and_fitness(measure, child, population)
            self._ended.append((choice, reward, fitness))
        del self._running[key]

    def _teach(self, selector: Selector) -> None:
        if self._ended:
            choices, rewards, fitness = zip(*self._ended, strict=True)
            selector.update_many(choices, rewards, fitness=fitness)
        if self._outcomes:
            selector.report_many(*zip(*self._outcomes, strict=True))

    def _settle(self) -> None:
        with self._lock:
            self._teach(self._root)
            self._ended, self._outcomes = [], []

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            state = Adapter.__getstate__(self) | {"_lock": None, "_thread_lock": None}
        # Our stand-in for a crossover is internal and has no state, so it is made anew on loading.
        state["_child_generation_strategy"] = strategy = copy.copy(self._child_generation_strategy)
        vars(strategy)["_crossover"] = None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        Adapter.__setstate__(self, state)
        self._lock, self._thread_lock = threading.RLock(), threading.Lock()
        vars(self._child_generation_strategy)["_crossover"] = ChosenCrossover()


def _places(
    crossed: Floats, population: Sequence[FrozenTrial], search_space: dict[str, Any]
) -> list[int]:
    """Which members were crossed. Optuna shows only their numerical parameters, some as logs."""
    columns = [
        (np.log if space.log else np.array)([each.params.get(name, np.inf) for each in population])
        for name, space in search_space.items()
        if not isinstance(space, CategoricalDistribution)
    ]
    members = np.array(columns, dtype=float).T
    return [int(np.abs(members - row).sum(axis=1).argmin()) for row in crossed]


def _solutions(study: Study, values: Sequence[Any], trials: Sequence[FrozenTrial]) -> Solutions:
    violations = [sum(max(value, 0.0) for value in trial.constraints.values()) for trial in trials]
    maximised = [direction == StudyDirection.MAXIMIZE for direction in study.directions]
    return Solutions(values, violations, ["max" if each else "min" for each in maximised])
