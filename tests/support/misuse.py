"""Calls the methods of selectors and states at random, in any order and with any arguments.

    python tests/support/misuse.py SEED STEPS

Any exception is fine, so it runs in a process of its own: the failure looked for is a crash. Rules
in Python misuse things too, in the middle of their selector's steps.
"""

import copy
import gc
import math
import random
import sys
import warnings
from dataclasses import dataclass

import numpy as np
from sample_policies import exported, play

import opselect
from opselect.credit.base import Credit, CreditState

generator = random.Random(int(sys.argv[1]))
selectors, states, choices = [], [], []


def remember(state):
    states.append(state)
    return state


@dataclass(frozen=True)
class Leaky(opselect.Policy):
    """Lets the test hold the states that a selector is using, and may hand out one twice."""

    inner: opselect.Policy

    def start(self):
        reused = states and generator.random() < 0.1
        return generator.choice(states) if reused else remember(self.inner.start())


class MeddlingState(opselect.State):
    columns = ("value",)

    def configure(self):
        meddle()

    def learn(self, row, reward):
        meddle()

    def weights(self):
        meddle()
        return np.ones(self.size)


@dataclass(frozen=True)
class Meddling(opselect.Policy):
    def start(self):
        return MeddlingState(self)


class CarelessState(CreditState):
    columns = ("mine",)  # It forgets `value`.

    def learn(self, row, reward, fitness):
        meddle()


@dataclass(frozen=True)
class Careless(Credit):
    def start(self):
        return remember(CarelessState())


POLICIES = [*exported().values(), *[Meddling(), opselect.UCB1(credit=Careless())] * 4]
ODD = [None, -1, 10**6, 2**63, -1e300, math.nan, math.inf, "0", "x", [], {}, object()]


def argument():
    usual = [0, 1, 3, 0.5, [0], [1, 2], [True] * 4, np.full(4, 1e9), Misleading()]
    held = [selectors, states, choices, [choices[-3:]]]
    return generator.choice(generator.choice([usual, usual, ODD, *held]) or usual)


class Misleading:
    """An argument that misuses things while it is being read."""

    def __index__(self):
        meddle()
        return 1

    __float__ = lambda self: float(self.__index__())  # noqa: E731

    def __iter__(self):
        return iter([self.__index__()])


def meddle():
    if generator.random() < 0.05:
        misuse()


def misuse():
    """One random act on a random object. Returns whether it raised nothing."""
    target = generator.choice(generator.choice([selectors, states]) or ODD)
    names = [name for name in dir(target) if name[0] != "_"] + ["__init__", "__setstate__"]
    name, act = generator.choice(names), generator.random()
    try:
        member = getattr(target, name)
        if act < 0.1:
            setattr(target, name, argument())
        elif act < 0.13:
            delattr(target, name)
        elif act < 0.16:
            (selectors if target in selectors else states).append(target.__new__(type(target)))
        elif act < 0.19:
            selectors.append(copy.deepcopy(target))
        elif hasattr(member, "columns"):  # A part of the table.
            states.append(member)
        elif not callable(member):
            getattr(member, "array", member)[...] = generator.choice([-1e9, 1e9, math.nan])
        else:
            result = member(*[argument() for _ in range(generator.randrange(4))])
            choices.extend([result] * isinstance(result, opselect.Choice))
    except Exception:
        return False
    return True


def main():
    warnings.simplefilter("ignore")
    done = 0
    for step in range(int(sys.argv[2])):
        try:
            if step % 20 == 0:
                del selectors[:-3], states[:-6], choices[:-6]
                gc.collect(0)
                selectors.append(opselect.Selector(4, Leaky(generator.choice(POLICIES)), seed=step))
            done += misuse()
            play(generator.choice(selectors), 3)
        except Exception:
            pass
    print(done)


main()
