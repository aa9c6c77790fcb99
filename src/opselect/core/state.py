"""The base of every rule: scale, masks, drawing and ties, so that a rule is only its formula."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.opselect.core.state import CONCLUDE, LEARN, NEITHER, SCORES, WEIGHTS
from numpy.typing import ArrayLike

from opselect.core.drawing import Drawings
from opselect.core.scale import Scale
from opselect.core.stream import Stream
from opselect.core.table import Column, Table

# Sums over 100,000 operators, and products with ratios of costs, stay finite below this.
LARGEST_REWARD = cython.declare(cython.double, 1e230)
SAMPLES = 2000
# With more operators than this, an untried one is looked for at random before it is in turn.
MANY = cython.declare(cython.Py_ssize_t, 64)


class State(Table):
    """What a policy has learned for one selector. Rows are the live operators.

    A rule names its `columns`, and writes `learn` and either `weights` or `scores`. A compiled
    rule writes `_learn` and `_weights` or `_scores`, and may return `out`, an array of K floats.
    These run without the interpreter's lock, and raise nothing. What a rule in Python raises is
    kept as `failure`, and raised by the kernel.

    Attributes:
        policy: The policy that started this state.
        size: The number of live operators, K.
        random: The selector's random stream: `uniform()`, `below(n)` and `normal()`.
        tries: How many rewards each operator has had; in `learn`, this one included.
        waiting: How many of each operator's recent choices are pending or were discarded.
        cost: In `learn`, the outcome's cost. Equal costs are exactly 1.
        fitness: In `learn`, the `fitness` given to `update`, or NaN.
        chance: In `learn`, the probability with which a sampling rule drew the operator.

    These switches may be set in `configure`:

    Attributes:
        normalised: Rewards are divided by the size of recent successes. On by default.
        bounded: Rewards lie in [0, 1]; unless normalised, that stands for [`low`, `high`]. On.
        averages_cost: The rule divides by `cost` itself, so rewards are not per cost. Off.
        opening: Operators that were never tried come first. On.
        needs_fitness: An update without `fitness` is refused. Off.
    """

    interpreted: cython.bint
    concludes: cython.bint
    pools: cython.bint
    drawings: Drawings
    failure: Any

    def __init__(self, policy: Any) -> None:
        Table.__init__(self)
        self.policy = policy
        self.normalised = self.bounded = self.opening = True
        self.averages_cost = self.needs_fitness = False
        self.low, self.high = 0.0, 1.0

    def learn(self, row: int, reward: float) -> None:
        """Take in one reward of the operator in `row`."""
        if not hasattr(self, "__dict__"):
            raise TypeError(f"{type(self).__name__} is compiled: only a selector can teach it")

    def conclude(self) -> None:
        """A generation has ended: one `update_many`, or a single `update`."""

    def weights(self) -> ArrayLike | None:
        """For a sampling rule: numbers to which the operators' probabilities are proportional."""
        return None

    def scores(self) -> ArrayLike | None:
        """For a maximising rule: the operator with the largest is chosen.

        A sampling rule that pursues one operator gives these too. When a mask hides its favourite,
        the allowed operator with the largest score then takes the favourite's place.
        """
        return None

    def estimates(self) -> tuple[ArrayLike, ArrayLike] | None:
        """For summaries: each operator's recent reward per cost, and its standard error."""
        return None

    def tallies(self) -> list[tuple[float, Any, Any]]:
        """For summaries, if it uses a context: each feature's relevance, gains and costs."""
        return []

    @property
    def names(self) -> tuple[str, ...]:
        """The operators' names by index, removed ones included."""
        return tuple(self.name_list)

    def snapshot(self) -> dict[str, Any]:
        return {"rule": Table.snapshot(self), "scale": self.scale.snapshot()}

    # What a compiled rule overrides. Here they pass on to the methods of a rule in Python.

    def _learn(self, row: cython.Py_ssize_t, reward: float) -> cython.void:
        if self.in_python:
            self.in_python_call(LEARN, row, reward)

    def _conclude(self) -> cython.void:
        if self.in_python:
            self.in_python_call(CONCLUDE, 0, 0.0)

    def _weights(self) -> cython.p_double:
        return self.in_python_call(WEIGHTS, 0, 0.0) if self.in_python else cython.NULL

    def _scores(self) -> cython.p_double:
        return self.in_python_call(SCORES, 0, 0.0) if self.in_python else cython.NULL

    def _estimates(self) -> Any:
        return self.estimates()

    def _meet(self, features: list[Any]) -> cython.void:
        """If it `pools`: make room for those of these `Feature`s that are new to it."""

    def _recall(self, experience: Any) -> cython.void:
        """If it `pools`: start from a prior. It has met the prior's features, and no outcome."""

    # What the kernel calls

    def open(self, random: Stream, names: Any, indices: Any) -> cython.void:
        """Make the table for the operators at `indices` of `names`; the others were removed."""
        if not self.size:  # Otherwise `_allocate` refuses, and the first owner is unharmed.
            self.random, self.name_list, self.indices = random, names, indices
        self._allocate(len(indices))
        self.interpreted |= self.in_python
        self.concludes |= self.in_python
        self.scale = Scale()
        self.scale._allocate(self.size)
        if "waiting" in self.stored:
            raise ValueError("every state has `waiting` already: give your column another name")
        tries: Column = Column(self.size)
        self.stored["tries"] = tries
        self.tries: Any = tries.data
        # Three arrays of K floats. The choices of removed operators wait in row -1.
        self.scratch = Column(3 * self.size + 1)
        self.out = self.scratch.data
        self.work = self.out + self.size
        self.waiting: Any = self.work + (self.size + 1)
        if self.in_python:
            vars(self).update(tries=tries.array, waiting=self.scratch.values[-self.size :])

    def _clear(self) -> cython.void:
        self.all_tried = self.all_offered = False
        Table._clear(self)

    def _restart(self) -> cython.void:
        """Forget the scale of rewards and costs too."""
        self.scale._clear()
        self._clear()

    def _inherit(self, old: Table, kept: Any) -> cython.void:
        self.scale._inherit(cython.cast(State, old).scale, kept)
        Table._inherit(self, old, kept)

    def _restore(self, saved: Any) -> cython.void:
        self.scale._restore(saved["scale"])
        Table._restore(self, saved["rule"])

    def take_outcome(self, row: cython.Py_ssize_t, answer: Any, chance: float) -> cython.void:
        """Bring a valid outcome to the form that the rule's switches ask for, and learn it."""
        self.cost = self.scale.relative_cost(row, answer.cost)
        self.fitness, self.advice, self.context = answer.fitness, answer.advice, answer.context
        self.unmeasured = answer.cost == 0.0
        self.chance = chance
        reward: float = min(answer.reward, LARGEST_REWARD)
        if not self.averages_cost:
            reward *= self.scale.mean_cost / self.scale.costs.data[row]
        if self.normalised:
            reward = self.scale.relative_reward(reward, self.bounded)
        elif self.bounded:
            reward = min(max((reward - self.low) / (self.high - self.low), 0.0), 1.0)
        self.tries[row] += 1.0
        self._learn(row, reward)
        self.context = cython.NULL

    def choose(self, allowed: cython.p_uchar) -> cython.Py_ssize_t:
        """Choose a row among those `allowed` (NULL for all) in `context`, and set `chance`."""
        self.allowed = allowed
        weights: cython.p_double = cython.NULL
        row: cython.Py_ssize_t = -1
        if self.opening and not (self.all_tried or self.all_offered):
            row = self.any_untried()
            weights = self.untried() if row < 0 else cython.NULL
        if row < 0 and not weights:
            steady: cython.bint = self.drawings is not None and not (self.context and self.pools)
            row = self.draw_again() if steady else -1
            weights = self.masked_weights() if row < 0 else cython.NULL
        if self.failure is not None:
            row = 0
        elif weights:
            row = self.draw(weights)
        elif row < 0:
            scores: cython.p_double = self._scores()
            if not scores:
                self.in_python_call(NEITHER, 0, 0.0)
            self.chance, row = 1.0, self.argmax(scores) if scores else 0
        self.allowed = self.context = cython.NULL
        return row

    def probabilities(self, context: cython.p_double) -> Any:
        """Of the next choice, by row. The random stream is left where it was.

        If the rule draws random numbers to make its weights or scores, they are averaged.
        """
        position = self.random.position
        total: Column = Column(self.size)
        self.context = context
        try:
            for _sample in range(min(SAMPLES, 1000 * SAMPLES // self.size)):
                weights: cython.p_double = self.untried()
                weights = weights if weights else self.masked_weights()
                if weights == cython.NULL:
                    weights = self.work
                    for row in range(self.size):
                        weights[row] = 0.0
                    scores: cython.p_double = self._scores()
                    if scores != cython.NULL:
                        self.give_to_best(scores, 1.0)
                if self.failure is not None:
                    self.raise_failure()
                mass: float = 0.0
                for row in range(self.size):
                    mass += weights[row]
                for row in range(self.size):
                    total.data[row] += (
                        weights[row] / mass if 0.0 < mass < INFINITY else 1.0 / self.size
                    )
                if self.random.position == position:
                    break
        finally:
            self.context = cython.NULL
            self.random.position = position
        return total.values / total.values.sum()

    # Masks, drawing and ties

    def any_untried(self) -> cython.Py_ssize_t:
        """An untried row that a few random picks find; or -1, which takes no random number."""
        if self.size <= MANY or self.drawings is None or self.allowed:
            return -1
        a, b, c, counter = self.random.a, self.random.b, self.random.c, self.random.counter
        for _pick in range(self.size // 4):
            row = self.random.below(self.size)
            if self.tries[row] == 0.0 and self.waiting[row] == 0.0:
                self.chance = 1.0 / self.size
                return row
        self.random.a, self.random.b, self.random.c, self.random.counter = a, b, c, counter
        return -1

    def untried(self) -> cython.p_double:
        """With `opening`, weights for the operators with neither a reward nor a pending choice.

        It is NULL if no such operator is allowed.
        """
        row: cython.Py_ssize_t
        if not self.opening or self.all_tried:
            return cython.cast(cython.p_double, cython.NULL)
        unanswered: cython.Py_ssize_t = 0
        unoffered: cython.Py_ssize_t = 0
        found: cython.Py_ssize_t = 0
        for row in range(self.size):  # Counting is faster than tests that go either way.
            new: cython.bint = self.tries[row] + self.waiting[row] == 0.0
            unanswered += self.tries[row] == 0.0
            unoffered += new
            new &= not self.allowed or self.allowed[row] != 0
            found += new
            self.work[row] = new
        self.all_tried = not unanswered
        self.all_offered = not unoffered and self.drawings is not None
        return self.work if found else cython.NULL

    def draw_again(self) -> cython.Py_ssize_t:
        """A row drawn from weights that were prepared once, or -1 if they are all 0."""
        drawing = self.drawings.find(self.allowed)
        if not drawing.valid:
            self.drawings.prepare(drawing, self.masked_weights())
        if not 0.0 < drawing.total < INFINITY:
            return -1
        row = self.drawings.draw(drawing, self.random.uniform())
        self.chance = drawing.weights[row] / drawing.total
        return row

    def masked_weights(self) -> cython.p_double:
        """The rule's weights for the allowed operators, or NULL if it takes the largest score."""
        row: cython.Py_ssize_t
        weights: cython.p_double = self._weights()
        if weights == cython.NULL or not self.allowed:
            return weights
        # Hidden operators get no weight. What they had above the least weight of any goes to the
        # best allowed operator, if the rule has scores to say which that is.
        floor: float = INFINITY
        surplus: float = 0.0
        for row in range(self.size):
            floor = min(floor, weights[row])
        for row in range(self.size):
            self.work[row] = weights[row] if self.allowed[row] else 0.0
            surplus += 0.0 if self.allowed[row] else weights[row] - floor
        scores: cython.p_double = self._scores()
        if scores != cython.NULL:
            self.give_to_best(scores, surplus)
        return self.work

    def draw(self, weights: cython.p_double) -> cython.Py_ssize_t:
        """A row drawn in proportion to `weights`; any allowed one if they are all 0."""
        row: cython.Py_ssize_t
        total: float = 0.0
        for row in range(self.size):
            total += weights[row]
        if not 0.0 < total < INFINITY:
            total = 0.0
            weights = self.work
            for row in range(self.size):
                weights[row] = 1.0 if not self.allowed or self.allowed[row] else 0.0
                total += weights[row]
        point: float = self.random.uniform() * total
        passed: float = 0.0
        drawn: cython.Py_ssize_t = 0
        # Counting the sums below the point is faster than stopping at it: nothing branches.
        for row in range(self.size - 1):
            passed += weights[row]
            drawn += passed <= point
        while not weights[drawn] > 0.0 and drawn:
            drawn -= 1
        self.chance = weights[drawn] / total
        return drawn

    def largest(self, values: cython.p_double) -> float:
        """The largest of the allowed operators' `values`."""
        row: cython.Py_ssize_t
        top: float = -INFINITY
        for row in range(self.size):
            if not self.allowed or self.allowed[row]:
                top = max(top, values[row])
        return top

    def reaches(self, values: cython.p_double, row: cython.Py_ssize_t, top: float) -> cython.bint:
        """Whether a row is allowed and has the `largest` value."""
        return (not self.allowed or self.allowed[row] != 0) and values[row] >= top

    def argmax(self, values: cython.p_double) -> cython.Py_ssize_t:
        """The allowed row with the largest value; a random one of them in a tie."""
        row: cython.Py_ssize_t
        top: float = self.largest(values)
        best: cython.Py_ssize_t = 0
        ties: cython.Py_ssize_t = 0
        for row in range(self.size):
            tied: cython.bint = self.reaches(values, row, top)
            ties += tied
            best += row * tied
        return best if ties == 1 else self.break_tie(values, top)

    def break_tie(self, values: cython.p_double, top: float) -> cython.Py_ssize_t:
        """A random one of the allowed rows whose value is `top`."""
        row: cython.Py_ssize_t
        chance: float = self.chance
        for row in range(self.size):
            self.work[row] = self.reaches(values, row, top)
        row = self.draw(self.work)
        self.chance = chance
        return row

    def give_to_best(self, values: cython.p_double, amount: float) -> cython.void:
        """Split `amount` of weight in `work` over the allowed rows with the largest value."""
        row: cython.Py_ssize_t
        top: float = self.largest(values)
        ties: float = 0.0
        for row in range(self.size):
            ties += self.reaches(values, row, top)
        for row in range(self.size):
            if self.reaches(values, row, top):
                self.work[row] += amount / ties

    def start_again(self, table: Table) -> cython.void:
        """Clear this table, or a part of it, in the middle of a step."""
        with cython.gil:
            try:
                table._clear()
            except BaseException as error:
                self.failure = error

    # Rules in Python

    def in_python_call(self, hook: Any, row: cython.Py_ssize_t, reward: float) -> cython.p_double:
        try:
            if self.failure is not None:
                pass
            elif hook == LEARN:
                self.learn(row, reward)
            elif hook == CONCLUDE:
                self.conclude()
            elif hook == WEIGHTS:
                return self.checked(self.weights(), True)
            elif hook == SCORES:
                return self.checked(self.scores(), False)
            else:
                raise TypeError(f"{type(self).__name__} must define weights() or scores()")
        except BaseException as error:
            self.failure = error
        return cython.cast(cython.p_double, cython.NULL)

    def raise_failure(self) -> cython.int:
        failure, self.failure = self.failure, None
        raise failure

    def checked(self, values: object, weights: cython.bint) -> cython.p_double:
        """Check what a plain-Python rule returned, and copy it to `out`."""
        if values is not None:
            array = np.asarray(values, dtype=float)
            if array.shape == (self.size,):
                self.scratch.values[: self.size] = array
                valid: cython.bint = True
                row: cython.Py_ssize_t
                for row in range(self.size):
                    value: float = self.out[row]
                    valid &= 0.0 <= value < INFINITY if weights else value == value
                if valid:
                    return self.out
            hook, wanted = (
                ("weights", "finite and not negative") if weights else ("scores", "not NaN")
            )
            raise ValueError(
                f"{type(self).__name__}.{hook}() returned {values!r}: "
                f"return {self.size} numbers, one for each operator, that are {wanted}"
            )
        return cython.cast(cython.p_double, cython.NULL)
