# cython: infer_types=True
"""The rule of `Acceptance`. The numbers in brackets are the equations of docs/default.md.

    size = heat × (1 − progress) × usual gain × reheating                                   (A1)
    chance of accepting a loss = exp(−loss / (HEAT × (1 − progress) × size))                (A2)
    but 0 at MOST_CLIMB × size above the record, or if that is under PATIENCE steps old     (A3)
    reheating = max(e, (usual change / usual gain)^(1 / REHEATS)) ^ time since a move       (A4)

A *record* is a solution that is better than all before it, and a *move* is a gain or an accepted
loss. The rule adds up the changes that it accepts, so it needs only their differences.
"""

from typing import Any, SupportsFloat

import cython
from cython.cimports.libc.math import INFINITY, exp, fabs, log
from cython.cimports.libc.string import memset
from cython.cimports.opselect.acceptance.rule import Memory
from cython.cimports.opselect.core.stream import Stream
from cython.cimports.opselect.rewards.outcome import Outcome, read, read_floats

# (A1) The usual gain is the geometric mean of about so many, so that a penalty is soon forgotten.
MEMORY = cython.declare(cython.double, 8.0)
# (A2) The first temperature, in usual gains.
HEAT = cython.declare(cython.double, 4.0)
# (A3) A hot search makes large gains, and so would stay hot, were it free to climb. And while
# records come often, a descent is the fastest way down.
MOST_CLIMB = cython.declare(cython.double, 8.0)
PATIENCE = cython.declare(cython.double, 120.0)
# (A4) A search that stands still gets e times as hot in this part of its budget, and so many steps.
REHEAT_PART = cython.declare(cython.double, 0.06)
REHEAT_STEPS = cython.declare(cython.double, 400.0)
# However tiny its last gains were, so many such times take it to the usual change.
REHEATS = cython.declare(cython.double, 4.0)
# A change that is 10^12 times smaller than the usual one of so many is what a delta makes of 0.
CHANGES = cython.declare(cython.double, 50.0)
LOG_ROUNDING = cython.declare(cython.double, log(1e-12))

BAD_PROGRESS = "progress is the part of the budget that is spent, from 0 to 1"


class Rule:
    """The compiled half of `Acceptance`. `sign` is 1 to minimise, and -1 to maximise."""

    memory: Memory
    stream: Stream
    sign: float
    heat: float

    def __cinit__(self) -> None:
        self.stream, self.sign = Stream(0, "acceptance"), 1.0
        self._most_climb, self._patience, self._reheat_steps = MOST_CLIMB, PATIENCE, REHEAT_STEPS

    @property
    def goal(self) -> str:
        """The goal that it was given."""
        return "min" if self.sign > 0.0 else "max"

    def accept(self, before: Any, after: Any, progress: SupportsFloat) -> bool:
        """Whether to go on from the child. Call it for every child, and do as it says.

        Args:
            before: The objective of the current solution: a number, or a tuple that is compared in
                order. Only differences matter, so `accept(0, delta, progress)` is right too.
            after: The objective of the child. Any infinity is infeasible, and NaN a failure.
            progress: The part of the budget that is spent, from 0 to 1.
        """
        outcome = cython.declare(Outcome)
        read(cython.address(outcome), before, after, self.sign, None)
        spent: float = progress  # type: ignore[assignment]
        if not is_progress(spent):
            raise ValueError(f"{BAD_PROGRESS}, not {progress!r}: pass step / steps, for example")
        return self.decide(cython.address(outcome), spent)

    def __call__(self, before: Any, after: Any, progress: SupportsFloat) -> bool:
        """The same as `accept`, from Python."""
        return self.accept(before, after, progress)

    def reset(self) -> None:
        """The search begins again: forget what was learned."""
        memset(cython.address(self.memory), 0, cython.sizeof(Memory))

    def decide(self, outcome: Any, progress: float) -> cython.bint:
        memory, level = cython.address(self.memory), outcome.level
        memory.since_record += 1.0
        memory.since_move += 1.0
        gain: float = outcome.gain
        if not 0.0 < fabs(gain) < INFINITY:  # A tie, or one of the two is infeasible.
            return gain >= 0.0
        log_size: float = log(fabs(gain))
        if self.is_rounding(level, log_size):
            return True
        if gain > 0.0:
            self.learn_gain(level, log_size)
        else:
            # A search that starts from a local optimum has no gain yet. Its least loss stands in.
            is_least: cython.bint = (
                memory.changes[level] == 1.0 or log_size < memory.log_gain[level]
            )
            if is_least and not memory.gains[level]:
                memory.log_gain[level] = log_size
            if not self.allows_loss(level, -gain, progress):
                return False
        self.move(outcome)
        memory.since_move, memory.moved_at = 0.0, progress
        return True

    def is_rounding(self, level: cython.int, log_size: float) -> cython.bint:
        memory = cython.address(self.memory)
        memory.changes[level] += 1.0
        rate: float = 1.0 / min(memory.changes[level], CHANGES)
        memory.log_change[level] += rate * (log_size - memory.log_change[level])
        least: float = memory.log_change[level] + LOG_ROUNDING
        return log_size < least

    def learn_gain(self, level: cython.int, log_size: float) -> cython.void:
        memory = cython.address(self.memory)
        memory.gains[level] += 1.0
        memory.gain_level = level
        rate: float = 1.0 / min(memory.gains[level], MEMORY)
        memory.log_gain[level] += rate * (log_size - memory.log_gain[level])

    def allows_loss(self, level: cython.int, loss: float, progress: float) -> cython.bint:
        memory = cython.address(self.memory)
        if memory.since_record < self._patience:  # (A3)
            return False
        stood: float = max(progress - memory.moved_at, 0.0)
        # (A4)
        log_reheating: float = min(stood / REHEAT_PART, memory.since_move / self._reheat_steps)
        log_reheating *= max((memory.log_change[level] - memory.log_gain[level]) / REHEATS, 1.0)
        # While the later entries of a tuple gain, an earlier one is a constraint.
        if level < memory.gain_level and log_reheating < 1.0:
            return False
        left: float = max(1.0 - progress, 0.0)
        size: float = self.heat * left * exp(memory.log_gain[level] + log_reheating)  # (A1)
        if not max(memory.excess[level], 0.0) + loss < self._most_climb * size:  # (A3)
            return False
        return loss < -HEAT * left * size * log(1.0 - self.stream.uniform())  # (A2)

    def move(self, outcome: Any) -> cython.void:
        """Go on from the child, which may be a record."""
        memory = cython.address(self.memory)
        deciding: float = 0.0
        for level in range(outcome.levels):
            change: float = outcome.after[level] - outcome.before[level]
            change = -outcome.gain if level == outcome.level else change
            memory.excess[level] += change
            if not fabs(memory.excess[level]) > 1e-12 * fabs(change):  # Back at the record.
                memory.excess[level] = 0.0
            deciding = deciding or memory.excess[level]
        if deciding < 0.0:
            memset(memory.excess, 0, cython.sizeof(memory.excess))
            memory.since_record = 0.0

    def _snapshot(self) -> dict[str, Any]:
        """All its state, as plain data."""
        memory: dict[str, Any] = self.memory
        settings = {"goal": self.goal, "heat": self.heat}
        return settings | {"stream": list(map(str, self.stream.position)), "memory": memory}

    def _set_up(self, sign: float, heat: float, stream: Stream, memory: Any = None) -> None:
        if stream is None:
            raise TypeError("a rule needs a stream")
        self.sign, self.heat, self.stream = sign, heat, stream
        if memory is not None:
            self.memory = memory

    def _address_of_decide(self) -> int:
        """For Numba, which calls `decide_floats`."""
        return cython.cast(cython.size_t, cython.cast(cython.p_void, decide_floats))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_progress(progress: float) -> cython.bint:
    """The last step of a timed search ends late. From 2 on, it is surely a count or per cent."""
    return 0.0 <= progress < 2.0


def decide_floats(
    rule: Any, before: Any, after: Any, drops: Any, levels: cython.int, progress: float
) -> cython.int:
    """For Numba: 1 or 0, or -1 for a bad `progress`. The rest is as for `read_floats`."""
    if not is_progress(progress):
        return -1
    outcome = cython.declare(Outcome)
    sign: float = cython.cast(Rule, rule).sign
    read_floats(cython.address(outcome), before, after, drops, levels, sign)
    return cython.cast(Rule, rule).decide(cython.address(outcome), progress)
