# cython: nonecheck=True
"""The hot path of a selector: choosing, and taking in outcomes.

With a compiled rule, `select` and `update` run no Python code while they change the state, so the
interpreter's lock makes them atomic. They take the selector's own lock only if the rule is plain
Python, or if another thread is in the middle of something longer.
"""

import operator
import threading
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsFloat, SupportsIndex

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN

from opselect.core.arguments import Allowed, as_batch, as_mask, as_position
from opselect.core.choice import Choice, UnknownChoice, make_choice
from opselect.core.ledger import MAX_PENDING, Ledger
from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.core.stream import Stream
from opselect.core.table import Column, Table, address

CURES = {
    "reward": "pass opselect.improvement(before, after), which gives 0 for a failure",
    "cost": "pass the time or work that the operator took, or leave the cost out",
}


@cython.cfunc
def amount(value: Any, name: str) -> float:
    """A valid reward or cost."""
    try:
        number: float = value
    except TypeError:
        raise TypeError(f"{name} must be a number, not {value!r}: {CURES[name]}") from None
    except OverflowError:
        number = INFINITY if value > 0 else -INFINITY
    if not 0.0 <= number < INFINITY:
        raise ValueError(f"{name} must be finite and at least 0, not {number}: {CURES[name]}")
    return number


@cython.cfunc
def rank_key(fitness: Any, needed: cython.bint) -> float:
    """A valid fitness. NaN stands for none, so a failed evaluation becomes the worst there is."""
    if fitness is None:
        if needed:
            raise ValueError(
                "fitness is None, but this policy ranks by it: "
                "pass fitness=the child's objective (lower is better)"
            )
        return NAN
    try:
        number: float = fitness
    except TypeError:
        raise TypeError(f"fitness must be a number, not {fitness!r}") from None
    except OverflowError:
        number = INFINITY if fitness > 0 else -INFINITY
    return number if number == number else INFINITY


class Guard:
    """A lock that tells, without a system call, whether anyone holds it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.depth = 0

    def __enter__(self) -> None:
        self.lock.acquire()
        self.depth += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.depth -= 1
        self.lock.release()


class Totals(Table):
    """What each operator has done since the selector was made, by index."""

    columns = ("uses", "successes", "gain", "cost", "discards")

    def __init__(self, size: cython.Py_ssize_t) -> None:
        self.uses = self.successes = self.gain = self.cost = self.discards = Column(0)
        self.allocate(size)


class Engine:
    def __init__(self, named: Mapping[str, Any], policy: Policy, seed: SupportsIndex) -> None:
        """All but the state and the totals, which `_install` brings."""
        self._stream = Stream(seed, "selector")
        self._policy, self._seed = policy, operator.index(seed)
        self._guard = Guard()
        self._ledger = Ledger()
        self._names, self._operators = list(named), list(named.values())
        self._positions = {name: index for index, name in enumerate(named)}
        self._record: Any = None
        self._token = 0

    def _open(self, names: Sequence[str], live: Sequence[int]) -> State:
        """An empty state for the operators at the `live` indices."""
        state = self._policy.start()
        if not isinstance(state, State):
            raise TypeError(f"{self._policy!r}.start() must return a State, not {state!r}")
        state.open(self._stream, tuple(names), list(live))
        return state

    def _install(self, state: State, totals: Totals) -> None:
        """Go on with a newly opened state."""
        maps = np.full((2, totals.size), state.size, dtype=np.intp)
        maps[0, state.indices] = np.arange(state.size)
        maps[1, : state.size] = state.indices
        # Nothing below can fail or be interrupted, so no pointer outlives its array.
        self._rows = cython.cast(cython.p_Py_ssize_t, address(maps))
        self._indices = self._rows + totals.size
        self._maps, self._state, self._totals = maps, state, totals
        self._ledger.attach(self._rows, state.waiting, state.size)

    def select(self, allowed: Allowed | None = None) -> Choice:
        """Choose an operator. Answer the choice with `update` or `discard`.

        Args:
            allowed: The operators that may be chosen: names, indices or a boolean mask.
        """
        if allowed is None and not (self._guard.depth or self._state.interpreted):
            return self._issue(cython.NULL)
        with self._guard:
            if allowed is None:
                return self._issue(cython.NULL)
            mask: bytearray = as_mask(allowed, self._positions, self._state.indices)
            return self._issue(cython.cast(cython.p_uchar, mask))

    def select_many(self, n: SupportsIndex, allowed: Allowed | None = None) -> list[Choice]:
        """Choose `n` operators, each with the earlier ones counted as pending."""
        if not hasattr(n, "__index__"):
            raise TypeError(f"n must be a whole number, not {n!r}")
        if not 0 <= operator.index(n) <= MAX_PENDING:
            raise ValueError(f"n must be between 0 and {MAX_PENDING:,}, not {n}")
        with self._guard:
            pointer: cython.p_uchar = cython.NULL
            if allowed is not None:
                mask: bytearray = as_mask(allowed, self._positions, self._state.indices)
                pointer = cython.cast(cython.p_uchar, mask)
            return [self._issue(pointer) for _ in range(operator.index(n))]

    def update(
        self,
        choice: Choice | SupportsIndex,
        reward: SupportsFloat,
        cost: SupportsFloat = 1.0,
        *,
        fitness: SupportsFloat | None = None,
    ) -> None:
        """Report how a choice turned out.

        Args:
            choice: A `Choice`, a copy of one, or its id.
            reward: What the operator gained; 0 for a failure.
            cost: What it used of whatever the budget is counted in.
            fitness: The child's objective, lower being better, for credit that ranks by it.

        Raises:
            UnknownChoice: The choice was answered already, or is another selector's.
            ValueError: The reward or cost is negative or not finite. The choice stays pending.
        """
        gain: float = amount(reward, "reward")
        price: float = amount(cost, "cost")
        key: float = rank_key(fitness, self._state.needs_fitness)
        if self._guard.depth or self._state.interpreted or type(choice) is not Choice:
            with self._guard:
                self._answer(choice, gain, price, key)
        else:
            self._answer(choice, gain, price, key)

    def update_many(
        self,
        choices: Iterable[Choice | SupportsIndex],
        rewards: Iterable[SupportsFloat],
        costs: Iterable[SupportsFloat] | None = None,
        *,
        fitness: Iterable[SupportsFloat] | None = None,
    ) -> None:
        """Report one generation. If any part of it is invalid, none of it is taken."""
        batch = as_batch(choices, "choices", None)
        size: cython.Py_ssize_t = len(batch)
        needed: cython.bint = self._state.needs_fitness
        gains = [amount(reward, "reward") for reward in as_batch(rewards, "rewards", size)]
        costs = [1.0] * size if costs is None else as_batch(costs, "costs", size)
        prices = [amount(cost, "cost") for cost in costs]
        given = [None] * size if fitness is None else as_batch(fitness, "fitness", size)
        keys = [rank_key(value, needed) for value in given]
        with self._guard:
            places = [self._locate(choice) for choice in batch]
            known = [place for place in places if place >= 0]
            if len(set(known)) < len(known):
                raise UnknownChoice("choices holds one choice twice: answer each choice once")
            for item in range(size):
                self._settle(places[item], gains[item], prices[item], keys[item])
            if known:
                self._state.conclude()

    def discard(self, choice: Choice | SupportsIndex) -> None:
        """Take back a choice that was never applied. A failure is not that: it is a reward of 0."""
        with self._guard:
            place: cython.Py_ssize_t = self._locate(choice)
            if place >= 0:
                self._totals.discards.data[self._ledger.entries[place].index] += 1.0
                self._ledger.close(place, True)

    def observe(
        self,
        name: str | SupportsIndex,
        reward: SupportsFloat,
        cost: SupportsFloat = 1.0,
        *,
        fitness: SupportsFloat | None = None,
    ) -> None:
        """Learn from an outcome that was not chosen here, such as one from a log or a pilot run."""
        gain: float = amount(reward, "reward")
        price: float = amount(cost, "cost")
        key: float = rank_key(fitness, self._state.needs_fitness)
        with self._guard:
            index: cython.Py_ssize_t = as_position(name, self._positions, "name")
            if self._rows[index] < self._state.size:
                # Nothing is known of how it was picked, so any operator was as likely.
                self._state.feed(self._rows[index], gain, price, key, 1.0 / self._state.size)
                self._state.conclude()
            self._count(-1, index, gain, price)

    def _issue(self, allowed: cython.p_uchar) -> Choice:
        index: cython.Py_ssize_t = self._indices[self._state.pick(allowed)]
        warned: cython.bint = self._ledger.expired >= 0
        id: cython.longlong = self._ledger.issue(index, self._state.chance)
        if self._ledger.expired >= 0 and not warned:
            warnings.warn(
                f"more than {MAX_PENDING:,} choices are unanswered, so the oldest now expire: "
                "answer every choice with update() or discard()",
                RuntimeWarning,
                stacklevel=1,
            )
        return make_choice(self._operators[index], self._names[index], index, id, self._token)

    def _locate(self, choice: Any) -> cython.Py_ssize_t:
        """The place of a choice in the ledger, or -1 if it has expired."""
        id: cython.longlong = -1
        index: cython.Py_ssize_t = -1
        if type(choice) is Choice:
            ticket: Choice = choice
            if ticket.token != self._token:
                raise UnknownChoice(f"{choice!r} is another selector's: give it to that one")
            id, index = ticket.id, ticket.index
        elif isinstance(choice, bool) or not hasattr(choice, "__index__"):
            raise TypeError(f"choice must be what select() returned, or its id, not {choice!r}")
        elif 0 <= operator.index(choice) < self._ledger.next_id:
            id = operator.index(choice)
        place: cython.Py_ssize_t = self._ledger.find(id)
        if place >= 0 and (index < 0 or self._ledger.entries[place].index == index):
            return place
        if place < 0 and 0 <= id <= self._ledger.expired:
            return -1
        raise UnknownChoice(
            f"choice {choice!r} is not pending here: "
            "answer each choice once, on the selector that made it"
        )

    def _answer(self, choice: object, reward: float, cost: float, fitness: float) -> cython.void:
        place: cython.Py_ssize_t = self._locate(choice)
        if place >= 0:
            self._settle(place, reward, cost, fitness)
            self._state.conclude()

    def _settle(
        self, place: cython.Py_ssize_t, reward: float, cost: float, fitness: float
    ) -> cython.void:
        if place >= 0:
            entry = self._ledger.entries[place]
            row: cython.Py_ssize_t = self._rows[entry.index]
            if row < self._state.size and entry.id >= self._ledger.restarted:
                self._state.feed(row, reward, cost, fitness, entry.chance)
            self._ledger.close(place, False)
            self._count(entry.id, entry.index, reward, cost)

    def _count(
        self, id: cython.longlong, index: cython.Py_ssize_t, reward: float, cost: float
    ) -> cython.void:
        self._totals.uses.data[index] += 1.0
        self._totals.successes.data[index] += reward > 0.0
        self._totals.gain.data[index] += reward
        self._totals.cost.data[index] += cost
        if self._record is not None:
            self._record.append(id)
            self._record.append(index)
            self._record.append(reward)
            self._record.append(cost)
