# cython: nonecheck=True, infer_types=True, wraparound=False
"""The compiled half of `Selector`: it checks arguments, and turns tickets into `Choice` objects.

With a compiled rule, `select` and `update` run no Python code while they change the state, so the
interpreter's lock makes them atomic. They take the selector's own lock only if the rule is plain
Python, or if another thread is in the middle of something longer.
"""

import array
import operator
import threading
import warnings
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, SupportsFloat, SupportsIndex

import cython
import numpy as np
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.opselect.core.arguments import as_amount, as_answer, as_fitness, as_mask
from cython.cimports.opselect.core.groups import MOST_FEATURES
from cython.cimports.opselect.core.state import plain_answer
from cython.cimports.opselect.core.table import Column, text_of

from opselect.core.arguments import Allowed, as_batch, as_costs, as_position, as_positions
from opselect.core.choice import Choice, UnknownChoice, make_choice
from opselect.core.context import Context, is_namedtuple
from opselect.core.kernel import Kernel
from opselect.core.ledger import MAX_PENDING
from opselect.core.parameter import Parameters

NO_POSITIONS = Column(0)
# The kinds of `allowed` that can be read a second time, under the lock.
REREADABLE = cython.declare(frozenset, frozenset({np.ndarray, list, tuple}))
LENT = (
    "compiled code is using this selector, or one related to it: wait until that call has returned"
)


def warn_of_expiry() -> None:
    """Compiled code has no frames, so here level 1 is the line that called the selector."""
    warnings.warn(
        f"more than {MAX_PENDING:,} choices are unanswered, so the oldest now expire: "
        "answer every choice with report(), update() or discard()",
        RuntimeWarning,
        stacklevel=1,
    )


def warn_of_unused(policy: Any, argument: str, stacklevel: int = 1) -> None:
    """A baseline is meant to ignore what is known. Of another policy, that may be a surprise.

    A caller that is not compiled has a frame of its own, and passes a `stacklevel` of 2.
    """
    if policy.adapts:
        warnings.warn(
            f"{type(policy).__name__} makes no use of a {argument}, and runs without it: "
            f"use Auto(), or leave {argument}= out",
            RuntimeWarning,
            stacklevel=stacklevel,
        )


class Guard:
    """A lock that tells, without a system call, whether anyone holds it.

    While compiled code has any `loans` of the selector, it counts as held, and Python is refused.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.depth = self.loans = 0

    def __enter__(self) -> None:
        self.lock.acquire()
        if self.loans:
            self.lock.release()
            raise RuntimeError(LENT)
        self.depth += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.depth -= 1
        self.lock.release()


class SelectorBase:
    _kernel: Kernel

    def __init__(self, kernel: Kernel, operators: list[Any]) -> None:
        if self._kernel:
            raise RuntimeError("a selector is set up once: make a new one, or call reseed()")
        self._kernel = kernel
        self._operators, self._guard = operators, Guard()
        self.positions = {name: index for index, name in enumerate(kernel.names)}
        self._record: Any = None
        self._drawn = array.array("d")  # The positions of the recorded outcomes' parameters.
        self._watcher: Any = None
        self._token = 0

    @property
    def names(self) -> tuple[str, ...]:
        """The operators' names by index, removed ones included."""
        with self._guard:
            return tuple(self._kernel.names)

    @property
    def _positions(self) -> Mapping[str, int]:
        return MappingProxyType(self.positions)

    @property
    def uses_context(self) -> bool:
        """Whether the policy makes use of a `context`, and of a `prior`. `Auto` does."""
        return self._kernel.state.pools

    @property
    def pending(self) -> int:
        """How many choices await an answer."""
        return self._kernel.ledger.pending

    def pending_choices(self) -> list[Choice]:
        """The choices that await an answer, oldest first."""
        with self._guard:
            return [self._choice(id, index) for id, index in self._kernel.pending()]

    def select(self, allowed: Allowed | None = None, *, context: Context | None = None) -> Choice:
        """Choose an operator. Answer the choice with `report`, `update` or `discard`.

        Args:
            allowed: The operators that may be chosen: names, indices or a boolean mask.
            context: What you know of this step, by name, such as `{"feasible": True, "left": 0.4}`.
                A number is a quantity, on any scale. Text, a bool or an enum is a label.
        """
        codes = cython.declare(cython.double[MOST_FEATURES])  # type: ignore[misc, valid-type]
        if not (self._guard.depth or self._kernel.state.interpreted):
            mask = None if allowed is None else self._mask_without_lock(allowed)
            if allowed is None or mask is not None:
                if context is None:
                    return self._issue(mask, cython.NULL)
                if self._kernel.features.recognise(context, codes) and context:
                    self._kernel.features.enter(codes, True)
                    return self._issue(mask, codes)
        with self._guard:
            mask = self._mask(allowed)
            return self._issue_in(mask, None if context is None else self._read([context])[0])

    def select_many(
        self,
        n: SupportsIndex,
        allowed: Allowed | None = None,
        *,
        context: Context | Iterable[Context | None] | None = None,
    ) -> list[Choice]:
        """Choose `n` operators, each with the earlier ones counted as pending.

        `context` is one for all of them, or a list with one for each.
        """
        if not hasattr(n, "__index__"):
            raise TypeError(f"n must be a whole number, not {n!r}")
        if not 0 <= operator.index(n) <= MAX_PENDING:
            raise ValueError(f"n must be between 0 and {MAX_PENDING:,}, not {n}")
        shared = context is None or isinstance(context, Mapping | str) or is_namedtuple(context)
        given = (
            [context][: operator.index(n)]
            if shared
            else as_batch(context, "context", operator.index(n))
        )
        with self._guard:
            mask, choices = self._mask(allowed), []
            contexts = self._read(given)
            try:
                for each in contexts * operator.index(n) if shared else contexts:
                    choices.append(self._issue_in(mask, each))
                    PyErr_CheckSignals()
            except BaseException:  # The caller gets none of them, so none may stay pending.
                for choice in choices:
                    self._kernel.withdraw(choice.id)
                raise
            return choices

    def update(
        self,
        choice: Choice | SupportsIndex,
        reward: SupportsFloat,
        cost: SupportsFloat = 1.0,
        *,
        fitness: SupportsFloat | None = None,
    ) -> None:
        """Answer a choice with a reward of your own, which is taken at face value.

        Use it for a published method with its paper's reward, or where there is no objective. If
        there is one, `report` derives a reward that also suits searches that accept losses.

        Args:
            choice: A `Choice`, a copy of one, or its id.
            reward: What the operator gained; 0 for a failure.
            cost: What it used of whatever the budget is counted in.
            fitness: The child's objective, lower being better, for credit that ranks by it.

        Raises:
            UnknownChoice: The choice was answered already, or is another selector's.
            ValueError: The reward or cost is negative or not finite. The choice stays pending.
        """
        answer = as_answer(reward, cost, fitness, self._kernel.state.needs_fitness)
        if self._guard.depth or self._kernel.state.interpreted or type(choice) is not Choice:
            with self._guard:
                self._settle(self._id_of(choice), cython.address(answer), True)
        else:
            self._settle(self._id_of(choice), cython.address(answer), True)

    def update_many(
        self,
        choices: Iterable[Choice | SupportsIndex],
        rewards: Iterable[SupportsFloat],
        costs: Iterable[SupportsFloat] | None = None,
        *,
        fitness: Iterable[SupportsFloat] | None = None,
    ) -> None:
        """As `update`, for one generation: a reward for each choice.

        Rules that count generations see one, where a call of `update` for each would be many. If
        any part of it is invalid, none of it is taken.
        """
        batch = as_batch(choices, "choices", None)
        size: cython.Py_ssize_t = len(batch)
        needed: cython.bint = self._kernel.state.needs_fitness
        gains = [as_amount(reward, "reward") for reward in as_batch(rewards, "rewards", size)]
        spent = as_costs(costs, size)
        given = [None] * size if fitness is None else as_batch(fitness, "fitness", size)
        keys = [as_fitness(value, needed) for value in given]
        with self._guard:
            ids = self._ids_of(batch)
            for item in range(size):
                answer = plain_answer(gains[item], spent[item], keys[item])
                self._settle(ids[item], cython.address(answer), False)
            if max(ids, default=-1) >= 0:
                self._kernel.conclude()

    def discard(self, choice: Choice | SupportsIndex) -> None:
        """Take back a choice that was never applied. One that failed is answered like any other."""
        with self._guard:
            self._kernel.discard(self._id_of(choice))

    def _read_observed(self, name: Any, params: Any, context: Any) -> tuple[Any, ...]:
        """Of an outcome that was not chosen here: its operator's index, positions and codes."""
        kernel: Kernel = self._kernel
        index: cython.Py_ssize_t = as_position(name, self.positions, "name")
        positions = NO_POSITIONS
        if params is not None or kernel.parameters[index] is not None:
            positions = as_positions(params, kernel.parameters_of(index), self._operators[index])
        if context is None:
            return index, positions, None
        (pairs,) = self._read([context])
        codes: Column = Column(len(kernel.features.members))
        kernel.features.encode(pairs, codes.data, True)
        return index, positions, codes

    def _observe(
        self, index: cython.Py_ssize_t, answer: Any, positions: Column, codes: Column
    ) -> cython.void:
        kernel: Kernel = self._kernel
        answer.context = cython.NULL if codes is None else codes.data
        # Nothing is known of how it was picked, so any operator was as likely.
        kernel.observe(index, answer, 1.0 / kernel.state.size, positions.data)
        if kernel.is_live(index):
            kernel.conclude()
        if self._record is not None:
            self._record.fromlist([-1, index, answer.reward, answer.cost])
            self._drawn.fromlist(positions.values.tolist())

    def remove(self, name: str | int) -> None:
        """Stop choosing an operator. Its totals stay, and late rewards for it are accepted."""
        with self._guard:
            index = as_position(name, self.positions, "name")
            if not self._kernel.is_live(index):
                raise ValueError(f"name: operator {name!r} was removed already")
            if self._kernel.state.size == 1:
                raise ValueError(f"name: {name!r} is the last operator; add another first")
            self._kernel.remove(index)

    def _add(self, item: Any, name: str, parameters: Parameters | None) -> None:
        """This is compiled so that Ctrl-C cannot come between its three changes."""
        index = self.positions.get(name, len(self.positions))
        self._kernel.add(index, name, parameters)
        self.positions[name] = index
        self._operators[index : index + 1] = [item]

    def _mask(self, allowed: Any) -> Any:
        return None if allowed is None else as_mask(allowed, self.positions, self._kernel)

    def _mask_without_lock(self, allowed: Any) -> Any:
        """None if it must be read under the lock: it is wrong, or another thread came between."""
        if type(allowed) not in REREADABLE:
            return None
        state = self._kernel.state
        try:
            mask = self._mask(allowed)
        except ValueError:
            return None
        return mask if state is self._kernel.state and not self._guard.depth else None

    def _choice(self, id: cython.longlong, index: cython.Py_ssize_t) -> Choice:
        name = self._kernel.names[index]
        item = self._operators[index]
        parameters: Parameters = self._kernel.parameters[index]
        positions = b"" if parameters is None else self._kernel.copy_positions(id)
        choice = make_choice(item, name, index, id, self._token)
        if positions:
            choice.drawn = parameters.values(cython.cast(cython.p_double, text_of(positions)), item)
        return choice

    def _read(self, contexts: list[Any]) -> list[Any]:
        """Check contexts, and only then make room for their features. The caller holds the lock."""
        kernel: Kernel = self._kernel
        newcomers: dict[str, Any] = {}
        read = [
            None if each is None else kernel.features.read(each, newcomers) for each in contexts
        ]
        kernel.check_idle()
        if newcomers:
            if not (kernel.features.members or kernel.state.pools):
                warn_of_unused(kernel.policy, "context")
            kernel.meet(newcomers)
        return read

    def _issue_in(self, mask: Any, context: list[Any] | None) -> Choice:
        """`context` is one that `_read` has returned."""
        if not context:
            return self._issue(mask, cython.NULL)
        codes = cython.declare(cython.double[MOST_FEATURES])  # type: ignore[misc, valid-type]
        self._kernel.features.encode(context, codes, True)
        return self._issue(mask, codes)

    def _issue(self, mask: Any, codes: cython.p_double) -> Choice:
        kernel: Kernel = self._kernel
        allowed: cython.p_uchar = cython.NULL
        if mask is not None:
            if len(mask) != kernel.state.size:
                raise RuntimeError("the operators changed during this call: call it again")
            allowed = cython.cast(cython.p_uchar, mask)
        warned: cython.bint = kernel.ledger.expired >= 0
        ticket = kernel.issue(allowed, codes)
        choice = self._choice(ticket.id, ticket.index)
        if kernel.ledger.expired >= 0 and not warned:
            warn_of_expiry()
        if self._watcher is not None:
            self._watcher.chose(choice)
        return choice

    def _id_of(self, choice: Any) -> cython.longlong:
        """The id of a pending choice, or -1 if it has expired."""
        id: cython.longlong = -1
        index: cython.Py_ssize_t = -1
        if type(choice) is Choice:
            made: Choice = choice
            if made.token != self._token:
                raise UnknownChoice(f"{choice!r} is another selector's: give it to that one")
            id, index = made.id, made.index
        elif isinstance(choice, bool) or not hasattr(choice, "__index__"):
            raise TypeError(f"choice must be what select() returned, or its id, not {choice!r}")
        elif 0 <= operator.index(choice) < self._kernel.ledger.next_id:
            id = operator.index(choice)
        # A copy of this selector has the same token, and may have given the id to another operator.
        owner = self._kernel.operator_of(id)
        if owner >= 0 and (index < 0 or owner == index):
            return id
        if owner < 0 and 0 <= id <= self._kernel.ledger.expired:
            return -1
        raise UnknownChoice(
            f"choice {choice!r} is not pending here: "
            "answer each choice once, on the selector that made it"
        )

    def _ids_of(self, choices: Any) -> Any:
        ids = [self._id_of(choice) for choice in choices]
        pending = [id for id in ids if id >= 0]
        if len(set(pending)) < len(pending):
            raise UnknownChoice("choices holds one choice twice: answer each choice once")
        return ids

    def _settle(self, id: cython.longlong, answer: Any, alone: cython.bint) -> cython.int:
        """Answer a ticket. One that comes `alone` is a generation of its own."""
        if self._record is None:
            settled: cython.bint = self._kernel.settle(id, answer) >= 0
        else:
            settled = self._settle_recorded(id, answer) != 0
        return self._kernel.conclude() if settled and alone else 0

    def _settle_recorded(self, id: cython.longlong, answer: Any) -> cython.int:
        kernel: Kernel = self._kernel
        entry = [id, -1, answer.reward, answer.cost]  # Made first, since that may let in a thread.
        positions = kernel.copy_positions(id)
        entry[1] = kernel.settle(id, answer)
        if entry[1] < 0:
            return False
        self._record.fromlist(entry)
        self._drawn.frombytes(positions)
        return True
