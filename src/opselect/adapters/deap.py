"""`mate` and `mutate` for a DEAP toolbox.

DEAP tells an operator nothing of how its children fared. So the adapter keeps them, and reads their
fitness when the generation ends. It writes nothing on individuals, for clones would inherit that.
"""

import hashlib
import math
import operator
import random
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from opselect import Choice, Policy, Selector, Solutions, Summary, Tunable, advance
from opselect.adapters.adapter import Adapter, ContextOf, given_kinds
from opselect.adapters.outcomes import PopulationReward, measure, standings, teach
from opselect.core.naming import Operators
from opselect.selector import Prior
from opselect.support.extras import require

require("deap", "deap")

__all__ = ["AdaptiveVariation"]

_WVALUES = operator.attrgetter("individual.fitness.wvalues")
_NUMBERS = {float, np.float64}
_PROBED = 32  # children looked at to tell whether their generation has been evaluated
_PATIENCE = 100  # so many choices in a row whose children are all dropped are no accident
_DOUBT = 10  # so many are worth a warning to someone who asks what was learned
_LARGEST = 100_000  # choices in a generation: past that, its children were not given a fitness
_REMEMBERED = 10_000  # violations, for the clones that lose them
_NO_FITNESS = (
    "none of the children that {} returned has been given a fitness, so nothing is learned. If a "
    "repair or a clone replaces them, change them in place, or do that inside each operator that "
    "AdaptiveVariation is given"
)
_NO_INDIVIDUAL = (
    "operators must take whole individuals, with a `fitness` attribute to learn from: "
    'creator.create("Individual", list, fitness=creator.FitnessMin)'
)
_IN_ORDER = (
    "several weights are read in order, as by selTournament. If you select by dominance or "
    'lexicase, pass reward=opselect.advance; if not, toolbox.decorate("select", adaptive.watch)'
)


class _Child(NamedTuple):  # Version 1 pickles name this class.
    individual: Any
    choices: list[tuple[str, Choice]]  # those that made it, each with its kind of operator
    parent: list[float] | None = None  # the `_row` of the best that it was bred from, if known


class AdaptiveVariation(Adapter):
    """Chooses among crossovers and among mutations. Register `mate` and `mutate` in the toolbox.

    Args:
        mate: Crossovers, as a list or by name: functions of two individuals that return two.
            Any operator may be `tunable`.
        mutate: Mutations: functions of an individual that return a tuple of one. The first of
            `mate` and `mutate` that is given may be a `Selector` of them.
        policy: How to choose. The default is `Auto()`.
        seed: By default it is drawn from `random`, which DEAP uses.
        reward: A function of the children and their generation's parents, both `Solutions`. By
            default a child is reported beside its better parent under `watch`, and otherwise earns
            its `advance`. Several weights count in order, as in DEAP. A selection by dominance
            needs `advance`: `selNSGA2` sets it, as does any of DEAP's own that is watched.
        prior: What to start from, as for `Selector`: such as the `selector` of an earlier run.
        context: A function of an operator's first individual, before it is changed, that returns
            the features of that call.
    """

    def __init__(
        self,
        mate: Operators | Selector | None = None,
        mutate: Operators | Selector | None = None,
        policy: Policy | None = None,
        *,
        seed: int | None = None,
        reward: PopulationReward | None = None,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
    ) -> None:
        kinds = given_kinds(mate=mate, mutate=mutate)
        super().__init__(kinds, policy, seed, prior, context)
        for kind in kinds:
            for given in self._selector_of(kind).operators.values():
                if not callable(given.operator if isinstance(given, Tunable) else given):
                    raise TypeError(f"{kind} takes functions, not {given!r}")
        self.reward = reward
        self._children: dict[int, _Child] = {}  # by the individual's id()
        self._open: list[tuple[str, Choice]] = []
        self._parents: list[list[float]] = []
        self._previous: Solutions | None = None
        # Discarded choices of each kind of operator, until a child of that kind is evaluated.
        self._unanswered = dict.fromkeys(kinds, 0)
        self._violations: dict[bytes, list[float]] = {}  # the `_row` of infeasible `_genes`

    def mate(self, first: Any, second: Any, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Cross two individuals with the crossover that is chosen, passing on other arguments."""
        return self._vary("mate", (first, second), args, kwargs)

    def mutate(self, individual: Any, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Mutate an individual with the mutation that is chosen, passing on other arguments."""
        return self._vary("mutate", (individual,), args, kwargs)

    def watch(self, select: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates the toolbox's `select`, which then ends a generation and shows who survives."""
        return partial(self._select, select)

    def _select(self, select: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        survivors = select(*args, **kwargs)
        if self.reward is None and len(self._weights) > 1 and _is_for_fronts(select):
            self.reward = advance
        self._end_generation(list(survivors))
        return survivors

    def summary(self) -> Summary:
        """What each operator did. Asking changes no later choice."""
        root = self._copy_of_root()
        self._answer(root)
        # A short run ends before `_vary` has seen enough to refuse it.
        for kind, discards in self._unanswered.items():
            if discards + sum(of == kind for of, _ in self._open) >= _DOUBT:
                warnings.warn(_NO_FITNESS.format(kind), RuntimeWarning, stacklevel=2)
        return root.summary()

    def _vary(self, kind: str, parents: Sequence[Any], args: Any, kwargs: Any) -> tuple[Any, ...]:
        if kind not in self._kinds:
            raise ValueError(f"no {kind} operators were given: pass {kind}=[...]")
        for parent in parents:
            if not hasattr(getattr(parent, "fitness", None), "wvalues"):
                raise TypeError(_NO_INDIVIDUAL)
        if parents[0].fitness.weights != self._weights or self._root.goal:
            self._aim(*parents[0].fitness.weights)
        self._seed_from(_draw_seed)
        latest = islice(reversed(self._children.values()), _PROBED)
        if _any_evaluated(latest, parents[0].fitness) or len(self._open) >= _LARGEST:
            self._end_generation()
        if self._unanswered.get(kind, 0) >= _PATIENCE:
            self._unanswered[kind] = 0
            raise RuntimeError(_NO_FITNESS.format(kind))
        choice = self._selector_of(kind).select(context=self._context(parents[0]))
        # Read now: operators work in place, and a child's fitness is deleted.
        rows = [row for row in map(self._recall, parents) if row]
        self._parents += rows
        try:
            children = _apply(choice, parents, args, kwargs)
        except BaseException:
            self._selector_of(kind).discard(choice)
            raise
        self._open.append((kind, choice))
        # A child of `mate` that is mutated next is the work of both, and has the same parent.
        earlier = [self._children.pop(id(parent), None) for parent in parents]
        rows += [before.parent for before in earlier if before and before.parent]
        best = rows[0] if len(rows) == 1 else min(rows, key=_order, default=None)
        for child, before in zip(children, earlier, strict=True):
            del child.fitness.values  # so that a fitness, when it comes, is the child's own
            choices = [*(before.choices if before else []), (kind, choice)]
            self._children[id(child)] = _Child(child, choices, best)
        return children

    def _recall(self, parent: Any) -> list[float] | None:
        """A clone of a `ConstrainedFitness` has lost its violation, but has the same genes."""
        if _evaluated(parent):
            return _row(parent)
        cloned = self._violations and id(parent) not in self._children
        return self._violations.get(_genes(parent)) if cloned else None

    def _settle(self) -> None:
        self._open = self._answer(self._root)  # The other children may yet be evaluated.

    def _end_generation(self, survivors: Any = None) -> None:
        done = [each.individual for each in self._children.values() if _evaluated(each.individual)]
        if self.reward is None and len(self._weights) > 1 and done:
            if any(hasattr(each.fitness, "crowding_dist") for each in done):  # set by `selNSGA2`
                self.reward = advance
            elif survivors is None and self._previous is None:
                warnings.warn(_IN_ORDER, RuntimeWarning, stacklevel=4)  # at `toolbox.mate`
        for kind, choice in self._answer(self._root, survivors):
            self._selector_of(kind).discard(choice)
            if kind in self._unanswered:
                self._unanswered[kind] += 1
        unfit = (each for each in done + (survivors or []) if _violation(each.fitness) > 0)
        self._violations |= {_genes(each): _row(each) for each in unfit}
        for oldest in list(islice(self._violations, max(0, len(self._violations) - _REMEMBERED))):
            del self._violations[oldest]
        self._previous = _solutions(list(map(_row, done))) if done else self._previous
        self._children, self._open, self._parents = {}, [], []

    def _answer(self, root: Selector, survivors: Any = None) -> list[tuple[str, Choice]]:
        """Answer, in `root`, the choices that have an evaluated child. Returns the others."""
        done = [child for child in self._children.values() if _evaluated(child.individual)]
        made: dict[tuple[str, Choice], list[int]] = {each: [] for each in self._open}
        for position, child in enumerate(done):
            for kind, choice in child.choices:
                made.get((kind, choice), []).append(position)
                self._unanswered.pop(kind, None)
        # Behind a crossover that is not ours, every parent may have lost its fitness already.
        population = _solutions(self._parents) if self._parents else self._previous
        if population is None or not any(made.values()):
            return self._open
        known, best = [child.parent for child in done if child.parent], min(standings(population))
        parents = iter(standings(_solutions(known)) if known else [])
        before = [next(parents) if child.parent else best for child in done]
        children = _solutions([_row(child.individual) for child in done])
        measured = measure(self.reward, before, children, population)
        alive = None if survivors is None else set(map(id, survivors))

        def outcome(choice: Choice, rows: list[int]) -> Any:
            """A crossover is reported with its better child, or paid its children's mean."""
            better = min(rows, key=lambda row: measured[row][1])
            first, second = measured[better]
            first = sum(measured[row][0] for row in rows) / len(rows) if self.reward else first
            return choice, (first, second), None if alive is None else id(done[better][0]) in alive

        for kind in self._kinds:
            ours = [outcome(each, rows) for (of, each), rows in made.items() if of == kind and rows]
            teach(root if kind == self._kinds[0] else root.children[kind], ours, self._weights)
        return [each for each, rows in made.items() if not rows]

    def __getstate__(self) -> dict[str, Any]:
        # As a list, because the copies of the individuals will have other ids.
        return super().__getstate__() | {"_children": list(map(tuple, self._children.values()))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._children = {id(child[0]): _Child(*child) for child in state["_children"]}


def _is_for_fronts(select: Any) -> bool:
    """Whether it is one of DEAP's selections by dominance or lexicase."""
    select = select.func if isinstance(select, partial) else select
    module, name = getattr(select, "__module__", ""), getattr(select, "__name__", "")
    return module == "deap.tools.emo" or (module == "deap.tools.selection" and "Lexicase" in name)


def _draw_seed() -> int:
    return random.getrandbits(63)


def _apply(choice: Choice, parents: Sequence[Any], args: Any, kwargs: Any) -> tuple[Any, ...]:
    result = choice.operator(*parents, *args, **kwargs)
    children = tuple(result) if isinstance(result, tuple | list) else ()
    if len(children) != len(parents) or not all(hasattr(child, "fitness") for child in children):
        raise TypeError(f"{choice.name} must return a tuple of {len(parents)} individual(s)")
    return children


def _genes(individual: Any) -> bytes:
    exact = individual.tolist() if isinstance(individual, np.ndarray) else individual
    return hashlib.blake2b(str(exact).encode(), digest_size=16).digest()


def _evaluated(individual: Any) -> bool:
    return bool(individual.fitness.valid) or _violation(individual.fitness) > 0


def _any_evaluated(children: Iterable[_Child], fitness: Any) -> bool:
    """This runs at each call of an operator, so it first looks for any sign of a fitness."""
    if hasattr(fitness, "constraint_violation"):
        return any(_evaluated(child.individual) for child in children)
    return any(_evaluated(each.individual) for each in filter(_WVALUES, children))


def _order(row: list[float]) -> list[float]:
    """Sorts rows as their `standings` do."""
    if not all(map(math.isfinite, row)):
        return [math.inf]
    return [max(row[0], 0.0), *map(operator.neg, row[1:])]


def _violation(fitness: Any) -> float:
    # `ConstrainedFitness` counts as infeasible only while it has no values.
    violations = getattr(fitness, "constraint_violation", None)
    return 0.0 if violations is None or fitness.valid else float(sum(violations))


def _row(individual: Any) -> list[float]:
    fitness = individual.fitness
    values = fitness.wvalues or [0.0] * len(fitness.weights)
    if not _NUMBERS.issuperset(map(type, values)):
        # A value may be an array, such as a model's prediction for one individual.
        values = [x for value in values for x in np.ravel(value).tolist()]
    return [_violation(fitness), *values]


def _solutions(rows: list[list[float]]) -> Solutions:
    table = np.array(rows, dtype=float)
    return Solutions(table[:, 1:], table[:, 0], goal="max")  # weighted values are maximised
