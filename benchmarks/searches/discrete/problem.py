"""What a problem gives the search.

An instance and its current solution live together in a *state*: a NumPy array of one record,
whose fields have a fixed greatest size. One argument keeps a call from Python cheap, and compiled
code still reads the fields by name, from the record `s = state[0]`.

An operator changes the state in place, notes its changes in a journal, and returns the new
objective and the work that it counted. `undo` takes back the last operator's changes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.searches.compiling import compiled


@dataclass(frozen=True)
class Problem:
    """A problem to minimise.

    Attributes:
        generate: Makes a state from an instance's sizes and seed. It is cached: copy the result.
        start: Puts a new random solution into a state, and returns its objective.
        undo: Takes back the last operator.
        operators: Those of every search.
        perturbations: Large random changes, which only iterated search adds to the operators.
        overhead: What any step costs besides its operator's work, in the same unit.
        score: What the objective measures.
    """

    generate: Callable
    start: Callable
    undo: Callable
    operators: tuple
    perturbations: tuple
    overhead: int
    score: str


@compiled
def begin(state):
    """Empty the journal and the count of work for a new step, and return the record."""
    s = state[0]
    s.changes = 0
    s.work = 0
    return s


def state_type(**fields):
    """The record of a problem: `name=shape` gives 32-bit integers, and the shape () just one."""
    fields |= {"changes": (), "work": ()}
    return np.dtype([(name, np.int32, shape) for name, shape in fields.items()], align=True)
