"""Symbolic regression, for genetic programming. A tree is an array of its nodes in prefix order."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled

# Each function takes two arguments. The leaves are the two variables, and then constants.
ADD, SUBTRACT, MULTIPLY, DIVIDE, FIRST_LEAF = range(5)
CONSTANTS = np.array([0.1, 0.5, 1.0, 2.0])
LEAVES = 2 + len(CONSTANTS)
MOST_NODES = 63


@dataclass(frozen=True)
class Regression:
    """Find a formula of x and y with the least root mean squared error from `target(x, y)`."""

    target: Callable

    @functools.cached_property
    def samples(self):
        x, y = np.random.default_rng(0).uniform(-2, 2, (2, 30))
        return np.vstack([x, y, np.outer(CONSTANTS, np.ones(30))]), self.target(x, y)

    def start(self):
        return grow(3)

    def objective(self, tree):
        return error_of(*self.samples, tree)

    @property
    def operators(self):
        return new_subtree, change_node, hoist, shrink, wrap

    @property
    def crossovers(self):
        return (exchange_subtrees,)


def polynomial(x, y):
    return x**4 - x**3 + y * y / 2 - y


def wave(x, y):
    return x * y + np.sin((x - 1) * (y - 1))


@EntryPoint
def error_of(leaves, wanted, tree):
    stack, height = np.empty((len(tree), len(wanted))), 0
    for node in tree[::-1]:
        height += 1 if node >= FIRST_LEAF else -1
        for case in range(len(wanted)):
            if node >= FIRST_LEAF:
                stack[height - 1, case] = leaves[node - FIRST_LEAF, case]
            else:
                stack[height - 1, case] = apply(node, stack[height, case], stack[height - 1, case])
    return np.sqrt(np.mean((stack[0] - wanted) ** 2))


@compiled
def apply(function, a, b):
    if function == DIVIDE:
        return a / b if abs(b) > 1e-3 else 1.0
    return a + b if function == ADD else a - b if function == SUBTRACT else a * b


@compiled
def random_leaf():
    return FIRST_LEAF + (below(2) if below(2) else below(LEAVES))


@EntryPoint
def grow(depth):
    return grown(depth)


@compiled
def grown(depth):
    nodes, open_places = np.empty(2 ** (depth + 1), np.int64), [depth]
    size = 0
    while open_places:
        left = open_places.pop()
        if left and np.random.random() < 0.75:
            nodes[size] = below(FIRST_LEAF)
            open_places += [left - 1, left - 1]
        else:
            nodes[size] = random_leaf()
        size += 1
    return nodes[:size].copy()


@compiled
def random_subtree(tree):
    """Where it starts and ends."""
    start = end = below(len(tree))
    missing = 1
    while missing:
        missing += 1 if tree[end] < FIRST_LEAF else -1
        end += 1
    return start, end


@compiled
def replaced(tree, start, end, subtree):
    child = np.concatenate((tree[:start], subtree, tree[end:]))
    return child if len(child) <= MOST_NODES else tree


@EntryPoint
def exchange_subtrees(tree, other):
    (start, end), (first, last) = random_subtree(tree), random_subtree(other)
    return replaced(tree, start, end, other[first:last])


@EntryPoint
def new_subtree(tree):
    start, end = random_subtree(tree)
    return replaced(tree, start, end, grown(2))


@EntryPoint
def change_node(tree):
    child, place = tree.copy(), below(len(tree))
    child[place] = below(FIRST_LEAF) if tree[place] < FIRST_LEAF else random_leaf()
    return child


@EntryPoint
def hoist(tree):
    start, end = random_subtree(tree)
    return tree[start:end].copy()


@EntryPoint
def shrink(tree):
    start, end = random_subtree(tree)
    return replaced(tree, start, end, grown(0))


@EntryPoint
def wrap(tree):
    """Put a new function, with a new leaf, above a subtree."""
    start, end = random_subtree(tree)
    function = np.array([below(FIRST_LEAF)])
    return replaced(tree, start, end, np.concatenate((function, tree[start:end], grown(0))))
