"""Misuses the compiled parts of the built-in searches. Each case may raise, but must return.

`tests/problems/test_misuse.py` runs this as a program, since a failure ends the interpreter.
"""

import copy
import faulthandler
import itertools
import random
from contextlib import suppress
from functools import partial

import numpy as np

from opselect.core.stream import Stream
from opselect.problems.bbob.mutation import mutants
from opselect.problems.bits.parent import Parent
from opselect.problems.cvrp.routes import Routes
from opselect.problems.cvrp.search import INSERTIONS, REMOVALS
from opselect.problems.flowshop.schedule import Schedule
from opselect.problems.tsp.search import MOVES
from opselect.problems.tsp.tour import Tour

OPERATORS = {Tour: MOVES, Routes: [*REMOVALS.values(), *INSERTIONS.values()]}
ODD = [None, "x", -1, 0, 1, 2, 99, 2.5, np.nan, [], np.ones((6, 0)), np.ones((6, 2, 0))]
# Too large for an index or a size. They are not tried as counts of repetitions, which take long.
HUGE = [2**31 - 1, 2**62, 2**70]


def arguments(kind, size=12):
    generator = np.random.default_rng(size)
    integers = partial(generator.integers, 0)
    return {
        Tour: ["EUC_2D", 99 * generator.random((size, 3)), integers(size, (size, 3), np.intc), 1],
        Routes: ["EXPLICIT", integers(99, (size, size)), integers(9, size), 20, 1],
        Schedule: [integers(99, (size, 3)), 1],
        Parent: [size, True, 1],
        mutants: [generator.random((size, 2)), 0, 0, [0, 1, 2, 3], Stream(1, "test")],
    }[kind]


def attempt(function, *given):
    with suppress(Exception):
        return function(*given)


def exercise(thing, steps=150):
    """Call its methods and operators in any order, with and without odd arguments."""
    generator = random.Random(0)
    methods = [getattr(thing, name) for name in dir(thing) if not name.startswith("_")]
    calls = [
        *filter(callable, methods),
        *(partial(f, thing) for f in OPERATORS.get(type(thing), [])),
    ]
    for _ in range(steps):
        count = generator.choice([0, 0, 1, 2])
        attempt(generator.choice(calls), *generator.choices(ODD, k=count))


def wrong_objects():
    things = [kind(*arguments(kind)) for kind in (Tour, Routes, Schedule, Parent)]
    for operator, thing in itertools.product([*MOVES, *OPERATORS[Routes]], [*ODD, *things]):
        attempt(operator, thing)
    for thing, index in itertools.product(things[:2], HUGE):
        attempt(thing.between, 0, index)


def never_initialised(kind):
    for make in (kind.__new__, object.__new__, lambda kind: copy.copy(kind(*arguments(kind)))):
        if thing := attempt(make, kind):
            exercise(thing)


def initialised_again(kind):
    for size in (2, 500):
        for seed in (1, "not a seed"):
            thing = kind(*arguments(kind))
            attempt(thing.__init__, *arguments(kind, size)[:-1], seed)
            exercise(thing)


def odd_arguments(kind):
    for place, good in enumerate(arguments(kind)):
        odd = ODD + HUGE
        if isinstance(good, np.ndarray):
            signs = np.random.default_rng(0).choice([-1, 1], good.shape)
            odd += [good[:3], good.T, good[..., None], good.view(np.matrix), good.tolist()]
            odd += [good * signs * scale for scale in (1, 2**56, 1e300, np.nan)]
        for value in odd:
            given = arguments(kind)
            given[place] = value
            if (thing := attempt(kind, *given)) is not None and kind is not mutants:
                exercise(thing)


def tiny_instances(kind):
    for size in range(1, 7):
        if thing := attempt(kind, *arguments(kind, size)):
            exercise(thing)


def arrays_changed_afterwards(kind):
    given = arguments(kind)
    thing = kind(*given)
    for array in given:
        if isinstance(array, np.ndarray):
            array[...] = 2**30
    exercise(thing)


CASES = {"wrong_objects": wrong_objects, "odd_arguments mutants": partial(odd_arguments, mutants)}
CASES |= {
    f"{case.__name__} {kind.__name__}": partial(case, kind)
    for case in (
        never_initialised,
        initialised_again,
        odd_arguments,
        tiny_instances,
        arrays_changed_afterwards,
    )
    for kind in (Tour, Routes, Schedule, Parent)
}

if __name__ == "__main__":
    faulthandler.enable()
    for name, case in CASES.items():
        print(name, flush=True)
        case()
