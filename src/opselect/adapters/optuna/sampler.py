"""An NSGA-II sampler for Optuna that chooses the crossover of each trial."""

import threading
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.samplers import NSGAIISampler, nsgaii
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from opselect import Choice, Policy, Selector, Solutions, Summary
from opselect.adapters import outcomes
from opselect.adapters.adapter import Adapter, ContextOf
from opselect.adapters.building import build
from opselect.adapters.optuna.crossovers import ChosenCrossover, default_crossovers
from opselect.adapters.outcomes import Measured, PopulationReward, Standing, standings
from opselect.core.naming import Operators
from opselect.rewards.population import Floats
from opselect.selector import Prior

_NUMERICAL = FloatDistribution | IntDistribution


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
        self._options = options
        self._set_up(seed)
        parents = max(crossover.n_parents for crossover in made)
        if self._population_size < parents:
            raise ValueError(f"a crossover takes {parents} parents: raise population_size to that")
        self.reward = reward
        self._generation: tuple[str, int] | None = None
        self._running: dict[tuple[str, int], tuple[Choice, Solutions, Standing]] = {}
        self._ended: list[tuple[Choice, Measured, int | None]] = []  # each with its trial's id

    def _set_up(self, seed: int | None) -> None:
        # Threads share the sampler. One at a time breeds, learns or copies it.
        self._lock, self._chosen = threading.RLock(), ChosenCrossover()
        self._described: tuple[Any, tuple[Solutions, list[Standing], Floats]] | None = None
        NSGAIISampler.__init__(self, crossover=self._chosen, seed=seed, **self._options)

    # With the stock sampler's keys, either can continue a study that the other began.
    _get_generation_key = NSGAIISampler._get_generation_key
    _get_parent_cache_key_prefix = NSGAIISampler._get_parent_cache_key_prefix

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        """Breed a trial's parameters."""
        with self._lock:
            self._aim(*(1 if each == StudyDirection.MAXIMIZE else -1 for each in study.directions))
            generation = self.get_trial_generation(study, trial)
            if not (parents := self.get_parent_population(study, generation)):
                return {}
            self._seed_from(lambda: int(np.random.default_rng().integers(2**63)))
            if self._generation != (study.study_name, generation):
                self._collect(study)
                # Other processes may have bred the generations between our last and this one.
                name, last = self._generation or ("", generation)
                follows = name == study.study_name and last < generation
                self._settle(self.get_parent_population(study, last + 1) if follows else ())
                self._generation = study.study_name, generation
            numerical = {k: v for k, v in search_space.items() if isinstance(v, _NUMERICAL)}
            self._warn_if_futile(len(numerical), len(search_space))
            choices: list[Choice] = []

            def choose() -> Any:
                choices.append(choice := self._root.select(context=self._context(study, trial)))
                return build(self._root.operators[choice.name], choice.params)

            self._chosen.start(choose if numerical else None)
            try:
                params = self._child_generation_strategy(study, search_space, parents)
                # Optuna draws again those that it leaves out, and an enqueued trial has its own.
                kept = numerical.keys() & params and not trial.system_attrs.get("fixed_params")
                if choices and kept:
                    population, ranks, points = self._describe(study, parents, numerical)
                    # Optuna shows a crossover only the numerical parameters of the members.
                    distances = np.abs(points - self._chosen.parents[:, None]).sum(axis=2)
                    best = min(ranks[place] for place in distances.argmin(axis=1).tolist())
                    key, name = (study.study_name, trial._trial_id), choices[0].name
                    study._storage.set_trial_system_attr(key[1], "opselect:crossover", name)
                    self._running[key] = choices.pop(), population, best
            finally:
                for choice in choices:
                    self._root.discard(choice)
            return params

    def _describe(
        self, study: Study, parents: list[FrozenTrial], numerical: dict[str, Any]
    ) -> tuple[Solutions, list[Standing], Floats]:
        """The parents, their standings and their points, which a whole generation shares."""
        # Two studies in memory may share a name and the ids of their trials.
        trials = [(each._trial_id, each.datetime_complete) for each in parents]
        key = study.study_name, trials, list(numerical.items())
        if self._described is None or self._described[0] != key:
            population = _solutions(study, [each.values for each in parents], parents)
            self._described = key, (population, standings(population), _points(parents, numerical))
        return self._described[1]

    def _warn_if_futile(self, numerical: int, shared: int) -> None:
        rate = self._options.get("mutation_prob")
        if not numerical:
            reason = "the trials share no numerical parameter, and Optuna crosses only those"
        elif not self._options.get("mutation") and (1 / shared if rate is None else rate) == 1:
            reason = "Optuna draws every parameter again after crossing. Give a mutation_prob < 1"
        else:
            return
        warnings.warn(f"no crossover to choose: {reason}", stacklevel=7)  # at `trial.suggest_*`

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
            selector = self._copy_of_root()
            outcomes.teach(selector, [(*each[:2], None) for each in self._ended], self._weights)
        return selector.summary()

    def _collect(self, study: Study) -> None:
        # `after_trial` misses a trial that another process ended, or that timed out.
        for trial_id in [id for name, id in self._running if name == study.study_name]:
            if (trial := study._storage.get_trial(trial_id)).state.is_finished():
                self._end(study, trial_id, trial.state, trial.values)

    def _end(
        self, study: Study, trial_id: int, state: TrialState, values: Sequence[float] | None
    ) -> None:
        if (key := (study.study_name, trial_id)) not in self._running:
            return
        choice, population, parent = self._running[key]
        child = Solutions([])
        if state == TrialState.COMPLETE:
            # From the storage, which has the constraints that `constraints_func` has just set.
            child = _solutions(study, [values], [study._storage.get_trial(trial_id)])
        reward = outcomes.reward_for(self.reward, population)
        (measured,) = outcomes.measure(reward, [parent], child, population)
        self._ended.append((choice, measured, trial_id))
        del self._running[key]

    def _settle(self, survivors: Sequence[FrozenTrial] = ()) -> None:
        with self._lock:
            ids = {each._trial_id for each in survivors}
            ended = [(c, m, id in ids if ids and id else None) for c, m, id in self._ended]
            outcomes.teach(self._root, ended, self._weights)
            self._ended = []

    def __getstate__(self) -> dict[str, Any]:
        # Optuna's attributes differ among its versions. They are made anew from the options.
        remade = {*vars(NSGAIISampler()), "_lock", "_chosen", "_described"} - {"_population_size"}
        with self._lock:
            state = {k: v for k, v in Adapter.__getstate__(self).items() if k not in remade}
            # Copies, for pickle reads them only after the lock is released.
            state |= {"_running": dict(self._running), "_ended": list(self._ended)}
            generators = [self._rng._rng, self._random_sampler._rng._rng]
            return state | {"_root": self._copy_of_root(), "_generators": generators}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Adapter.__setstate__(self, state)
        size = self._population_size
        self._set_up(None)
        self._population_size = size
        self._rng._rng, self._random_sampler._rng._rng = vars(self).pop("_generators")


def _points(parents: list[FrozenTrial], numerical: dict[str, Any]) -> Floats:
    """A row for each, as a crossover sees it: with some parameters as logs."""
    columns = [
        (np.log if space.log else np.array)([each.params.get(name, np.inf) for each in parents])
        for name, space in numerical.items()
    ]
    return np.array(columns, dtype=float).T


def _solutions(study: Study, values: Sequence[Any], trials: Sequence[FrozenTrial]) -> Solutions:
    violations = [sum(max(value, 0.0) for value in trial.constraints.values()) for trial in trials]
    goals = ["max" if each == StudyDirection.MAXIMIZE else "min" for each in study.directions]
    return Solutions(values, violations, goals)
