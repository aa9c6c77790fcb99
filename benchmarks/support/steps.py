"""One step of a search through each of the library's interfaces, and through its peers.

A loop takes a row for each step, with the change that each of five operators would make. About one
step in fifteen gains.
"""

import ctypes
import random
import shlex
import subprocess
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

import numba
import numpy as np

import opselect
from opselect import Categorical, Real, Selector, Solutions, tunable

OPERATORS = 5
RATES = np.linspace(0.03, 0.075, OPERATORS)
UNIT = "a roulette wheel by hand"


def changes(steps):
    generator = np.random.default_rng(0)
    sizes = generator.exponential(size=(steps, OPERATORS))
    return np.where(generator.random(sizes.shape) < RATES, -sizes, sizes)


def roulette(rows):
    indices, weights = range(OPERATORS), [1.0] * OPERATORS
    for row in rows:
        (index,) = random.choices(indices, weights)
        weights[index] += 0.01 * (0.01 + (row[index] < 0) - weights[index])


def reporting(selector, rows):
    for row in rows:
        choice = selector.select()
        change = row[choice.index]
        selector.report(choice, 0.0, change, accepted=change < 0)


def in_context(selector, contexts, rows):
    for step, row in enumerate(rows):
        choice = selector.select(context=contexts[step & 63])
        change = row[choice.index]
        selector.report(choice, 0.0, change, accepted=change < 0)


def accepting(acceptance, rows):
    for row in rows:
        acceptance.accept(0.0, row[0], 0.5)


def minimizing(rows):
    moves = [lambda step, rng: step + 1 for _ in range(OPERATORS)]
    opselect.minimize(
        lambda step: rows[step % len(rows)][0], 0, moves, steps=len(rows), progress=False
    )


compiled_reporting, compiled_accepting = numba.njit(reporting), numba.njit(accepting)


@numba.njit
def one_step(selector, change):
    choice = selector.select()
    size = choice.params["size"]
    selector.report(choice, 0.0, change, accepted=change < 0)
    return size


def called_for_each_step(selector, rows):
    for row in rows:
        one_step(selector, row[0])


def loop_in_c():
    """`reporting`, from steps.c. It is compiled as Python's own extensions are on Unix."""
    includes = [f"-I{each}" for each in (opselect.get_include(), sysconfig.get_path("include"))]
    linker, source = sysconfig.get_config_var("LDSHARED"), Path(__file__).with_suffix(".c")
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/steps.so"
        command = [*shlex.split(linker), "-O2", "-fPIC", *includes, source, "-o", built]
        subprocess.run(command, check=True)
        function = ctypes.PyDLL(built).reporting
    function.argtypes = ctypes.py_object, ctypes.c_void_p, ctypes.c_long, ctypes.c_long

    def loop(selector, rows):
        if status := function(selector, rows.ctypes.data, *rows.shape):
            raise RuntimeError(f"a step in C returned the status {status}")

    return loop


def contexts(count):
    """64 of them. Half of the features are quantities, and half have four labels."""
    draws = np.random.default_rng(1).random((64, count)).tolist()
    return [
        {f"f{n}": "abcd"[int(4 * x)] if n % 2 else x for n, x in enumerate(own)} for own in draws
    ]


def selector(size=None, policy=None):
    operator = tunable("move", size=size) if size else "move"
    return Selector({f"move {n}": operator for n in range(OPERATORS)}, policy, seed=0)


def category(count):
    return Categorical(list(range(count)))


def generation(count):
    """A function that chooses and reports so many children, which lie near their parents' front."""
    generator, chooser = np.random.default_rng(2), selector()
    directions = np.abs(generator.normal(size=(count, 3)))
    parents = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    parents *= 1 + 0.05 * generator.random((count, 1))
    children = parents + generator.normal(0, 0.02, parents.shape)
    return lambda: chooser.report_many(
        chooser.select_many(count), Solutions(parents), Solutions(children)
    )


def python_loops():
    """Label → a function of the rows, as lists."""
    return {
        UNIT: roulette,
        "from Python": partial(reporting, selector()),
        "a context of 4 features": partial(in_context, selector(), contexts(4)),
        "a context of 32 features": partial(in_context, selector(), contexts(32)),
        "a Real": partial(reporting, selector(Real(0, 1))),
        "a Categorical of 50, with 4 features": partial(
            in_context, selector(category(50)), contexts(4)
        ),
        "a Categorical of 10,000, with 4 features": partial(
            in_context, selector(category(10_000)), contexts(4)
        ),
        "a Numba call for each step, with a Categorical": partial(
            called_for_each_step, selector(category(8))
        ),
        "Acceptance": partial(accepting, opselect.Acceptance(seed=0)),
        "minimize": minimizing,
    }


def compiled_loops():
    """Label → a function of the rows, as an array."""
    return {
        "inside a Numba loop": partial(compiled_reporting, selector()),
        "from C": partial(loop_in_c(), selector()),
        "Acceptance, inside a Numba loop": partial(compiled_accepting, opselect.Acceptance(seed=0)),
    }
