# cython: nonecheck=True, infer_types=True
"""The kernel: it issues a ticket for each choice, and settles it with the outcome.

A step deals in integers and floats alone, so `Selector` and the simulator share it. An operator has
an *index*, which never changes, and while it is not removed also a *row* in the policy's state.
The methods of a step are C functions that trust their arguments: the caller checks them. They
touch no Python object unless the rule is in Python, and so can run without the interpreter's lock.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.opselect.core.ledger import extras, has_room
from cython.cimports.opselect.core.table import item, length

from opselect.core.context import Features
from opselect.core.ledger import Ledger
from opselect.core.parameter import Parameter, Parameters
from opselect.core.policy import Policy
from opselect.core.room import check_room
from opselect.core.state import State
from opselect.core.stream import Stream, derive_key
from opselect.core.table import Column, address

# What each operator has done since the selector was made: the fields of the struct `Totals`.
# `judged` counts the outcomes of which it is known whether the search accepted them.
TOTALS = ("uses", "successes", "gain", "cost", "discards", "reward", "judged", "accepted", "net")


class Kernel:
    """A policy at work on some operators.

    Args:
        policy: How to choose.
        names: The operators' names by index.
        seed: Fixes all choices.
        saved: A `snapshot` to go on from. Nothing in it is taken on trust.
        parameters: Each operator's, by index, or None where it has none. They must be new.

    Attributes:
        taught: The last of a chain of the parameters that have had an outcome in this generation.
        in_order: Each operator's row is its index.
        idle: No rule is running. A rule that changed its own selector would free the memory that
            it is working in, so nothing may start unless this holds.
    """

    stream: Stream
    state: State
    features: Features
    taught: Any

    def __init__(
        self, policy: Policy, names: Any, seed: object, saved: Any = None, parameters: Any = None
    ) -> None:
        if self.stream:
            raise RuntimeError("a kernel is set up once: make a new one")
        self.stream = Stream(seed, "selector")
        self.policy, self.names = policy, list(names)
        self.features = Features(() if saved is None else saved["features"])
        widths = (
            (0, 0) if saved is None else (saved["ledger"]["extra"], saved["ledger"]["features"])
        )
        self.ledger = Ledger(*widths)
        count = len(self.names)
        self.use_tables(Column((count, len(TOTALS))), np.full(count, -1, np.intp))
        live = np.array(range(count) if saved is None else saved["live"], np.intp)
        if not (live.ndim == 1 and 0 < len(live) == np.isin(np.arange(count), live).sum()):
            raise ValueError("the live operators must be distinct indices, and at least one")
        state = self.open(live, self.features)
        if saved is None:
            state._restart()
        else:
            state._restore(saved["state"])
            self.stream.position = tuple([int(word) for word in saved["stream"]])
            self.ledger.restore(saved["ledger"], count)
            totals = np.array([saved["totals"][key] for key in TOTALS], float)
            totals = totals.reshape(len(TOTALS), count)
            if not ((totals[:-1] >= 0).all() and np.isfinite(totals[[0, 1, 4, 6, 7]]).all()):
                raise ValueError("the totals are not all numbers of at least 0")
            self.totals_table.values[...] = totals.T
        self.parameters = list(parameters or [None] * count)
        if len(self.parameters) != count:
            raise ValueError("parameters must have an entry for each operator")
        self.install(state, live)
        for each in self.parameters:
            self.prepare(each)
        self.idle = True

    # A step

    def issue(self, allowed: cython.p_uchar, context: cython.p_double) -> Any:
        """Choose among the rows that are `allowed` (NULL for all), and return the new ticket.

        `context` has a code for each feature, or is NULL.
        """
        self.check_idle()
        if not has_room(self.ledger):
            with cython.gil:
                raise MemoryError
        row = self.on_trial(allowed) if self.holds_trials else -1
        if row >= 0:
            ticket = self.ledger.issue(self.indices[row], 1.0 / self.state.size)
        else:
            if self.ledger.reopened:
                self.state.all_offered = self.ledger.reopened = False
            self.idle, self.state.context = False, context
            row = self.state.choose(allowed)
            self.end_of_rule()
            ticket = self.ledger.issue(self.indices[row], self.state.chance)
        if context and self.state.pools:
            for place in range(length(self.features.members)):
                self.ledger.context(ticket)[place] = context[place]
        if self.ledger.extra and self.tuned(ticket.index):
            cython.cast(Parameters, self.tuned(ticket.index)).draw(extras(ticket), context)
        return ticket

    def end_of_rule(self) -> cython.int:
        self.idle = True
        return self.state.raise_failure() if self.state.failure is not None else 0

    def tuned(self, index: cython.Py_ssize_t) -> Any:
        """A pointer to an operator's `Parameters`, or NULL."""
        parameters = item(self.parameters, index)
        return cython.NULL if cython.cast(object, parameters) is None else parameters

    def on_trial(self, allowed: cython.p_uchar) -> cython.Py_ssize_t:
        """A row that is chosen over the rule's head, or -1.

        A rule would judge an operator by its first, poor values, and leave it no calls in which to
        find better ones. So while it is on trial, it has at least half of an even share.
        """
        point: float = self.stream.uniform() * self.state.size
        row = cython.cast(cython.Py_ssize_t, point)
        return row if point - row < self.trial_chance(row) and (not allowed or allowed[row]) else -1

    def trial_chance(self, row: cython.Py_ssize_t) -> float:
        """As a part of an even share of the calls; or of the budget, if that is less."""
        parameters = self.tuned(self.indices[row])
        if not parameters or not cython.cast(Parameters, parameters).trial:
            return 0.0
        cost: float = self.state.scale.costs.data[row]
        usual: float = self.state.scale.mean_cost
        return 0.5 * usual / cost if cost > usual else 0.5

    def copy_positions(self, id: cython.longlong) -> bytes:
        """Those that were drawn for a ticket's parameters, as bytes; none if it is not pending.

        It is a copy, since to make a list or a dict may collect garbage, and so let in a thread
        that moves the tickets.
        """
        ticket = self.ledger.find(id)
        if not (ticket and self.tuned(ticket.index)):
            return b""
        count = length(cython.cast(Parameters, self.tuned(ticket.index)).members)
        start = cython.cast(cython.p_char, extras(ticket))
        return start[: count * cython.sizeof(cython.double)]  # type: ignore[return-value]

    def operator_of(self, id: cython.longlong) -> cython.Py_ssize_t:
        """The index of a pending ticket's operator, or -1."""
        ticket = self.ledger.find(id)
        return ticket.index if ticket else -1

    def settle(self, id: cython.longlong, answer: Any) -> cython.Py_ssize_t:
        """Give a ticket the struct `Answer`. Returns its operator, or -1 if it is not pending."""
        ticket = self.ledger.find(id)
        if not ticket:
            return -1
        index: cython.Py_ssize_t = ticket.index
        chance: float = ticket.chance if id >= self.ledger.restarted else -1.0
        if self.ledger.features:
            answer.context = self.ledger.context(ticket)
        self.observe(index, answer, chance, extras(ticket))
        self.ledger.close(ticket, False)
        return index

    def observe(
        self, index: cython.Py_ssize_t, answer: Any, chance: float, positions: cython.p_double
    ) -> cython.int:
        """Count an outcome, and learn from it unless `chance` is negative."""
        self.check_idle()
        if self.rows[index] >= 0 and not chance < 0.0:
            self.idle = False
            self.state.take_outcome(self.rows[index], answer, chance)
            self.end_of_rule()
            if self.ledger.extra and self.tuned(index):
                self.teach(cython.cast(Parameters, self.tuned(index)), positions, answer)
        totals = self.totals + index
        totals.uses += 1.0
        totals.successes += answer.gain > 0.0
        totals.gain += answer.gain
        totals.cost += answer.cost
        totals.reward += answer.reward
        return 0

    def judge(self, index: cython.Py_ssize_t, accepted: cython.bint, gain: float) -> cython.void:
        """Count the search's verdict on an outcome, whose gain is negative for a loss, or NaN."""
        totals = self.totals + index
        totals.judged += 1.0
        if accepted:
            totals.accepted += 1.0
            totals.net += gain

    def teach(self, parameters: Parameters, positions: cython.p_double, answer: Any) -> cython.void:
        parameters.learn(positions, answer)
        if not parameters.taught:
            parameters.taught, parameters.taught_before = True, self.taught
            self.taught = cython.cast(cython.p_void, parameters)

    def conclude(self) -> cython.int:
        """End a generation. It follows one or more outcomes."""
        while self.taught:
            cython.cast(Parameters, self.taught).taught = False
            cython.cast(Parameters, self.taught).conclude()
            self.taught = cython.cast(Parameters, self.taught).taught_before
        if not self.state.concludes:
            return 0
        self.check_idle()
        self.idle = False
        self.state._conclude()
        return self.end_of_rule()

    def discard(self, id: cython.longlong) -> cython.int:
        self.check_idle()
        if ticket := self.ledger.find(id):
            totals = self.totals + ticket.index
            totals.discards += 1.0
            self.ledger.close(ticket, True)
        return 0

    def withdraw(self, id: cython.longlong) -> cython.void:
        """Drop a ticket that nobody received, leaving no mark."""
        ticket = self.ledger.find(id)
        if ticket and self.idle:
            self.ledger.withdraw(ticket)

    def check_idle(self) -> cython.bint:
        return self.idle or self.refuse_call()

    def refuse_call(self) -> cython.bint:
        raise RuntimeError(
            "the selector is in the middle of a step: a policy must not call its own selector"
        )

    # Changes between steps. Each builds a new state first, so that a failure changes nothing.

    def add(
        self, index: cython.Py_ssize_t, name: str, parameters: Parameters | None
    ) -> cython.void:
        """Bring back a removed operator, or add one at the next free index."""
        self.check_idle()
        count = len(self.names)
        if self.state.pools and self.features.members:
            all_parameters = [*self.parameters, parameters if index == count else None]
            check_room(self.state.size + 1, all_parameters, self.features)
        self.prepare(parameters)
        if index >= len(self.row_table):  # Doubling the room makes a long series of these cheap.
            totals: Column = Column((2 * index, len(TOTALS)))
            totals.values[:index] = self.totals_table.values
            row_table = np.append(self.row_table, np.full(index, -1, np.intp))
            self.use_tables(totals, row_table)
        self.names[index : index + 1] = [name]
        try:
            live = np.append(self.index_table, index)
            self.change(live, np.arange(self.state.size), self.features)
        except BaseException:
            del self.names[count:]
            raise
        if index == count:  # One that comes back keeps the parameters that its tickets name.
            self.parameters.append(parameters)

    def prepare(self, parameters: Parameters | None) -> cython.void:
        member: Parameter
        if parameters is not None:
            self.ledger.widen(len(parameters.members), 0)
            self.holds_trials = self.policy.adapts and self.policy.learns_parameters
            parameters.trial = any([member.is_unknown() for member in parameters.members])  # noqa: C419
            for member in parameters.members:
                member.open(self.stream)
                member.clear()
                if self.state.pools:
                    member.meet(self.features.members)

    def meet(self, newcomers: dict[str, Any]) -> cython.void:
        """Add features of the context. What learns from them makes room for each."""
        member: Parameter
        if self.state.pools:
            check_room(self.state.size, self.parameters, self.features, newcomers.values())
        self.features.add(newcomers)
        if self.state.pools:
            self.ledger.widen(0, len(self.features.members))
            self.state._meet(self.features.members)
            for index in range(len(self.parameters)):
                for member in self.parameters_of(index):
                    member.meet(self.features.members)

    def remove(self, index: cython.Py_ssize_t) -> cython.void:
        kept = np.flatnonzero(self.index_table != index)
        self.change(self.index_table[kept], kept, self.features)

    def reset(self, prior: Any = None) -> None:
        """Forget what was learned, or all but the `prior`: see prior.py.

        Pending tickets stop counting, and will teach nothing.
        """
        features = self.features
        if self.state.pools:
            features = Features(prior["features"] if prior else ())
            check_room(self.state.size, self.parameters, features)
        self.change(self.index_table, None, features)
        for each in self.parameters:
            self.prepare(each)
        self.ledger.age(INFINITY)
        self.ledger.restarted = self.ledger.next_id
        if prior and self.state.pools:
            self.state._recall(prior["operators"])
        if prior:
            for index in range(len(self.names)):
                self.recall_parameters(index, prior)

    def recall(self, index: int, prior: Any) -> None:
        """Start an operator that was just added from a prior. A plan may have odds for it."""
        if self.state.pools and self.names[index] in prior["operators"].get("optional", ()):
            self.state._recall(prior["operators"])
        self.recall_parameters(index, prior)

    def recall_parameters(self, index: int, prior: Any) -> None:
        """Start an operator's new parameters from a prior. No trial overrules given odds."""
        member: Parameter
        name = self.names[index]
        if self.parameters[index] is None or (self.policy.adapts and not self.state.pools):
            return
        known = prior["parameters"].get(name, {})
        for member in self.parameters_of(index):
            if member.name in known:
                member.recall(known[member.name])
        given = "odds" in prior["operators"] and name in prior["operators"]["names"]
        trial = 0.0 if given else prior["trials"].get(name, 1.0)
        self.parameters[index].trial = min(self.parameters[index].trial, trial)

    def rerun(self, seed: object) -> cython.void:
        """Start afresh with another random stream, for the simulator. No ticket is pending."""
        self.reseed(seed)
        self.ledger.age(INFINITY)
        self.ledger.delay = 1.0
        if self.state.interpreted:  # It may hold attributes that its table does not know of.
            self.reset()
        else:
            self.state._restart()

    def reseed(self, seed: object) -> None:
        self.stream.restart(derive_key(seed, "selector"))

    def change(self, live: Any, kept: Any, features: Features) -> cython.void:
        """Go on with the `live` indices, and with what was learned in the rows `kept`."""
        self.check_idle()
        self.idle = False
        try:
            state = self.open(live, features)
            if kept is None:
                state._restart()
            else:
                state._inherit(self.state, kept)
            self.install(state, live)
            self.features = features
        finally:
            self.idle = True

    def open(self, live: Any, features: Features) -> State:
        state = self.policy.start()
        if not isinstance(state, State):
            raise TypeError(f"{self.policy!r}.start() must return a State, not {state!r}")
        cython.cast(State, state).open(self.stream, self.names, live.copy())
        if cython.cast(State, state).pools:
            self.ledger.widen(0, len(features.members))
            cython.cast(State, state)._meet(features.members)
        return state

    def use_tables(self, totals: Column, row_table: Any) -> cython.void:
        """These have an entry for each index: its totals, and its row or -1."""
        self.rows = self.ledger.rows = cython.cast(cython.p_Py_ssize_t, address(row_table))
        self.totals: Any = cython.cast(cython.typeof(self.totals), totals.data)
        self.totals_table, self.row_table = totals, row_table

    def install(self, state: State, live: Any) -> cython.void:
        indices = cython.cast(cython.p_Py_ssize_t, address(live))
        # No Python code runs from here on, so Ctrl-C cannot leave the change half made.
        for row in range(self.state.size if self.state is not None else 0):
            self.rows[self.indices[row]] = -1
        self.in_order = state.size == len(self.names)
        for row in range(state.size):
            self.rows[indices[row]] = row
            self.in_order &= indices[row] == row
        self.ledger.count_in(state.waiting, state.tries, state.size)
        self.indices: cython.p_Py_ssize_t = indices
        self.index_table: Any = live
        self.state = state

    # For summaries and saving

    def is_live(self, index: cython.Py_ssize_t) -> bool:
        return bool(index < len(self.row_table) and self.row_table[index] >= 0)

    def parameters_of(self, index: int) -> tuple[Any, ...]:
        """The `Parameter` for each of an operator's ranges."""
        return () if self.parameters[index] is None else self.parameters[index].members

    def trial_of(self, index: int) -> float:
        return 0.0 if self.parameters[index] is None else float(self.parameters[index].trial)

    def live(self) -> list[int]:
        """The index of the operator in each row."""
        return list(self.index_table.tolist())

    def codes(self, context: Any) -> Column:
        """Those of a context that is only asked about: a mapping, or a column of its codes."""
        codes: Column = Column(len(self.features.members))
        if isinstance(context, Column):
            codes.values[:] = np.clip(np.nan_to_num(context.array), 0, 2**53)
        elif context is not None:
            self.features.encode(self.features.read(context, {}), codes.data, False)
        return codes

    def outlooks(self, index: int, context: Any = None) -> list[Any]:
        """The `outlook` of each of an operator's parameters."""
        members = self.parameters_of(index)
        if not members:
            return []
        codes = self.codes(context)
        within = cython.NULL if context is None else codes.data
        return [cython.cast(Parameter, member).outlook(within) for member in members]

    def probabilities(self, context: Any = None) -> Any:
        """Of the next choice, by row."""
        codes = self.codes(context)
        self.check_idle()
        self.idle = False
        try:
            odds = self.state.probabilities(cython.NULL if context is None else codes.data)
        finally:
            self.idle = True
        if not self.holds_trials:
            return odds
        trials = np.array([self.trial_chance(row) for row in range(len(odds))]) / len(odds)
        return trials + (1.0 - trials.sum()) * odds

    def estimates(self) -> Any:
        """Each row's reward per cost and its standard error, if the policy has them."""
        self.check_idle()
        self.idle = False
        try:
            return self.state._estimates()
        finally:
            self.idle = True

    def pending(self) -> list[tuple[int, int]]:
        """The id and the operator of each pending ticket, oldest first."""
        tickets = self.ledger.snapshot()["entries"]
        return [(id, index) for id, index, *_ in tickets if self.operator_of(id) >= 0]

    def all_totals(self) -> dict[str, list[float]]:
        """Each of `TOTALS` for each operator, removed ones included."""
        return dict(
            zip(TOTALS, self.totals_table.values[: len(self.names)].T.tolist(), strict=True)
        )

    def snapshot(self) -> dict[str, Any]:
        """All but the policy, the names and the seed, as numbers, text, lists and dicts."""
        return {
            "live": self.live(),
            # As text, since many readers of JSON round integers past 2**53.
            "stream": [str(word) for word in self.stream.position],
            "state": self.state.snapshot(),
            "totals": self.all_totals(),
            "features": self.features.snapshot(),
            "ledger": self.ledger.snapshot(),
        }
