"""Graph colouring with a fixed number of colours: minimise the edges whose ends are alike.

A table counts each vertex's neighbours of each colour, as in TabuCol's usual implementation, so
that the effect of a move is one subtraction. A unit of work is one look at a vertex or a count.
"""

import functools

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than
from benchmarks.searches.discrete.problem import Problem, begin, state_type

MAX_VERTICES, MAX_DEGREE, MAX_COLOURS = 512, 64, 8
PERTURBED = 8

STATE = state_type(
    vertices=(),
    colours=(),
    degree=MAX_VERTICES,
    neighbours=(MAX_VERTICES, MAX_DEGREE),
    colour=MAX_VERTICES,
    adjacent=(MAX_VERTICES, MAX_COLOURS),  # how many neighbours have each colour
    conflicts=(),
    journal=(MAX_VERTICES, 2),  # a vertex, and its colour before
)


@functools.cache
def generate(vertices, mean_degree, colours, seed):
    """A random graph in which every edge has the same chance."""
    generator = np.random.default_rng(seed)
    edges = np.triu(generator.random((vertices, vertices)) < mean_degree / (vertices - 1), 1)
    state = np.zeros(1, STATE)
    s = state[0]
    s["vertices"], s["colours"] = vertices, colours
    for vertex, row in enumerate(edges | edges.T):
        s["degree"][vertex] = row.sum()
        s["neighbours"][vertex, : row.sum()] = np.flatnonzero(row)
    return state


@compiled
def paint(s, vertex, colour):
    """Set a colour and update the counts, without a note in the journal."""
    old = s.colour[vertex]
    s.colour[vertex] = colour
    s.conflicts += s.adjacent[vertex, colour] - s.adjacent[vertex, old]
    for k in range(s.degree[vertex]):
        neighbour = s.neighbours[vertex, k]
        s.adjacent[neighbour, old] -= 1
        s.adjacent[neighbour, colour] += 1


@compiled
def recolour(s, vertex, colour):
    s.journal[s.changes, 0] = vertex
    s.journal[s.changes, 1] = s.colour[vertex]
    s.changes += 1
    s.work += s.degree[vertex]
    paint(s, vertex, colour)


@compiled
def recolour_at_random(s, vertex):
    recolour(s, vertex, other_than(s.colour[vertex], s.colours))


@compiled
def conflicting_vertex(s):
    """Draw vertices until one is in conflict. It gives up in the end, as there may be none."""
    vertex = 0
    for _ in range(s.vertices):
        vertex = below(s.vertices)
        s.work += 1
        if s.adjacent[vertex, s.colour[vertex]]:
            break
    return vertex


@compiled
def best_other_colour(s, vertex):
    """The other colour that fewest neighbours have. Ties go by a random start."""
    chosen = colour = other_than(s.colour[vertex], s.colours)
    for _ in range(s.colours):
        colour = colour + 1 if colour + 1 < s.colours else 0
        if colour != s.colour[vertex] and s.adjacent[vertex, colour] < s.adjacent[vertex, chosen]:
            chosen = colour
    s.work += s.colours
    return chosen


@EntryPoint
def start(state):
    """Random colours, painted over the colouring in which all edges conflict."""
    s = begin(state)
    ends = 0
    for vertex in range(s.vertices):
        s.colour[vertex] = 0
        ends += s.degree[vertex]
        for colour in range(s.colours):
            s.adjacent[vertex, colour] = s.degree[vertex] * (colour == 0)
    s.conflicts = ends // 2
    for vertex in range(s.vertices):
        paint(s, vertex, below(s.colours))
    return s.conflicts


@EntryPoint
def undo(state):
    s = state[0]
    while s.changes:
        s.changes -= 1
        paint(s, s.journal[s.changes, 0], s.journal[s.changes, 1])


@EntryPoint
def recolour_random(state):
    s = begin(state)
    recolour_at_random(s, below(s.vertices))
    return s.conflicts, s.work


@EntryPoint
def recolour_conflicting(state):
    s = begin(state)
    recolour_at_random(s, conflicting_vertex(s))
    return s.conflicts, s.work


@EntryPoint
def min_conflict(state):
    """Give a conflicting vertex the best of its other colours."""
    s = begin(state)
    vertex = conflicting_vertex(s)
    recolour(s, vertex, best_other_colour(s, vertex))
    return s.conflicts, s.work


@EntryPoint
def best_move(state):
    """Make the best change of colour among all conflicting vertices."""
    s = begin(state)
    chosen = vertex = below(s.vertices)
    chosen_colour, least = np.int64(s.colour[vertex]), MAX_DEGREE
    for _ in range(s.vertices):
        vertex = vertex + 1 if vertex + 1 < s.vertices else 0
        conflicts = s.adjacent[vertex, s.colour[vertex]]
        if conflicts:
            colour = best_other_colour(s, vertex)
            if s.adjacent[vertex, colour] - conflicts < least:
                chosen, chosen_colour = vertex, colour
                least = s.adjacent[vertex, colour] - conflicts
    s.work += s.vertices
    recolour(s, chosen, chosen_colour)
    return s.conflicts, s.work


@EntryPoint
def swap(state):
    """A conflicting vertex trades colours with a random neighbour."""
    s = begin(state)
    vertex = conflicting_vertex(s)
    if s.degree[vertex]:
        other = np.int64(s.neighbours[vertex, below(s.degree[vertex])])
        colour = np.int64(s.colour[vertex])
        recolour(s, vertex, np.int64(s.colour[other]))
        recolour(s, other, colour)
    return s.conflicts, s.work


@EntryPoint
def kempe_chain(state):
    """Exchange two colours along all the paths from a conflicting vertex on which they alternate.

    This makes no new conflict, and ends those that have only one end in the chain.
    """
    s = begin(state)
    first = conflicting_vertex(s)
    one, two = np.int64(s.colour[first]), best_other_colour(s, first)
    in_chain = np.zeros(s.vertices, np.bool_)
    in_chain[first] = True
    recolour(s, first, two)
    # The journal serves as the queue of a breadth-first search.
    visited = 0
    while visited < s.changes:
        vertex = s.journal[visited, 0]
        visited += 1
        s.work += s.degree[vertex]
        for k in range(s.degree[vertex]):
            neighbour = np.int64(s.neighbours[vertex, k])
            if (s.colour[neighbour] == s.colour[vertex]) & ~in_chain[neighbour]:
                in_chain[neighbour] = True
                recolour(s, neighbour, one + two - s.colour[neighbour])
    return s.conflicts, s.work


@EntryPoint
def recolour_many(state):
    s = begin(state)
    for _ in range(PERTURBED):
        recolour_at_random(s, below(s.vertices))
    return s.conflicts, s.work


COLOURING = Problem(
    generate,
    start,
    undo,
    operators=(recolour_random, recolour_conflicting, min_conflict, best_move, swap, kempe_chain),
    perturbations=(recolour_many,),
    overhead=40,
    score="conflicts",
)
