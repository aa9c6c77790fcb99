"""Max-SAT on random 3-SAT: minimise the number of broken clauses.

The steps follow GSAT (Selman et al. 1992), WalkSAT (Selman et al. 1994) and Novelty (McAllester
et al. 1997). A unit of work is one look at a clause. Literal 2v says that variable v is false,
and 2v + 1 that it is true.
"""

import functools

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled
from benchmarks.searches.discrete.problem import Problem, begin, state_type

MAX_VARIABLES, MAX_CLAUSES, MAX_OCCURRENCES = 1536, 8000, 32
NOISE = 0.3  # the chance that WalkSAT and Novelty pass over their best variable
PART = 4  # variables that are randomised at once
RUINED_CLAUSES = 3
SCANNED = 300  # variables that one local search tries
PERTURBED = 12

STATE = state_type(
    variables=(),
    clauses=(),
    literals=(MAX_CLAUSES, 3),
    occurrences=2 * MAX_VARIABLES,  # how many clauses hold each literal
    occurs_in=(2 * MAX_VARIABLES, MAX_OCCURRENCES),
    value=MAX_VARIABLES,
    true_literals=MAX_CLAUSES,
    broken=(),
    broken_list=MAX_CLAUSES,
    place=MAX_CLAUSES,  # of a broken clause in that list
    clock=(),
    flipped_at=MAX_VARIABLES,  # by the clock; a flip that was undone counts too
    journal=MAX_VARIABLES,
)


@functools.cache
def generate(variables, clauses, seed):
    generator = np.random.default_rng(seed)
    state = np.zeros(1, STATE)
    s = state[0]
    s["variables"], s["clauses"] = variables, clauses
    for clause in range(clauses):
        literals = 2 * generator.choice(variables, 3, replace=False) + generator.integers(2, size=3)
        s["literals"][clause] = literals
        s["occurs_in"][literals, s["occurrences"][literals]] = clause
        s["occurrences"][literals] += 1
    return state


@compiled
def mark_broken(s, clause):
    s.broken_list[s.broken] = clause
    s.place[clause] = s.broken
    s.broken += 1


@compiled
def toggle(s, variable):
    """Flip a variable and update its clauses, without a note in the journal."""
    was_true = 2 * variable + s.value[variable]
    now_true = was_true ^ 1
    s.value[variable] ^= 1
    for k in range(s.occurrences[now_true]):
        clause = s.occurs_in[now_true, k]
        s.true_literals[clause] += 1
        if s.true_literals[clause] == 1:
            s.broken -= 1
            last = s.broken_list[s.broken]
            s.broken_list[s.place[clause]] = last
            s.place[last] = s.place[clause]
    for k in range(s.occurrences[was_true]):
        clause = s.occurs_in[was_true, k]
        s.true_literals[clause] -= 1
        if s.true_literals[clause] == 0:
            mark_broken(s, clause)
    s.work += s.occurrences[was_true] + s.occurrences[now_true]


@compiled
def flip(s, variable):
    toggle(s, variable)
    s.journal[s.changes] = variable
    s.changes += 1
    s.clock += 1
    s.flipped_at[variable] = s.clock


@compiled
def breaks(s, variable):
    """How many clauses a flip would break: those that this variable alone satisfies."""
    literal = 2 * variable + s.value[variable]
    count = 0
    for k in range(s.occurrences[literal]):
        count += s.true_literals[s.occurs_in[literal, k]] == 1
    s.work += s.occurrences[literal]
    return count


@compiled
def gain(s, variable):
    """How many clauses a flip would mend, less those that it would break."""
    literal = 2 * variable + 1 - s.value[variable]
    count = 0
    for k in range(s.occurrences[literal]):
        count += s.true_literals[s.occurs_in[literal, k]] == 0
    s.work += s.occurrences[literal]
    return count - breaks(s, variable)


@compiled
def broken_clause(s):
    """A random broken clause, or any clause if none is broken."""
    return s.broken_list[below(s.broken)] if s.broken else below(s.clauses)


@EntryPoint
def start(state):
    s = begin(state)
    s.broken = 0
    for variable in range(s.variables):
        s.value[variable] = below(2)
    for clause in range(s.clauses):
        s.true_literals[clause] = 0
        for k in range(3):
            literal = s.literals[clause, k]
            s.true_literals[clause] += s.value[literal // 2] == literal % 2
        if s.true_literals[clause] == 0:
            mark_broken(s, clause)
    return s.broken


@EntryPoint
def undo(state):
    s = state[0]
    while s.changes:
        s.changes -= 1
        toggle(s, s.journal[s.changes])


@EntryPoint
def flip_random(state):
    s = begin(state)
    flip(s, below(s.variables))
    return s.broken, s.work


@EntryPoint
def flip_in_broken_clause(state):
    s = begin(state)
    flip(s, s.literals[broken_clause(s), below(3)] // 2)
    return s.broken, s.work


@EntryPoint
def walksat(state):
    """In a broken clause, flip the variable that breaks fewest; if all break some, maybe any."""
    s = begin(state)
    clause, first = broken_clause(s), below(3)
    chosen, fewest = 0, MAX_CLAUSES
    for k in range(3):
        variable = s.literals[clause, (first + k) % 3] // 2
        count = breaks(s, variable)
        if count < fewest:
            chosen, fewest = variable, count
    if fewest > 0 and np.random.random() < NOISE:
        chosen = s.literals[clause, below(3)] // 2
    flip(s, chosen)
    return s.broken, s.work


@EntryPoint
def novelty(state):
    """In a broken clause, flip the best variable; if it was flipped last, maybe the second best."""
    s = begin(state)
    clause = broken_clause(s)
    best = second = (-MAX_CLAUSES, 0, 0)
    latest = 0
    for k in range(3):
        variable = s.literals[clause, k] // 2
        latest = max(latest, s.flipped_at[variable])
        # Of two equal gains, the variable that was flipped longer ago ranks higher.
        rank = (gain(s, variable), 0 - s.flipped_at[variable], variable)
        if rank > best:
            best, second = rank, best
        elif rank > second:
            second = rank
    passed_over = s.flipped_at[best[2]] == latest and np.random.random() < NOISE
    flip(s, second[2] if passed_over else best[2])
    return s.broken, s.work


@EntryPoint
def gsat(state):
    """Flip the best variable of all broken clauses. No other variable can gain."""
    s = begin(state)
    chosen, most = below(s.variables), -np.inf
    for place in range(s.broken):
        for k in range(3):
            variable = s.literals[s.broken_list[place], k] // 2
            value = gain(s, variable)
            if value + 1 > most:
                drawn = value + np.random.random()  # the fraction breaks ties
                if drawn > most:
                    chosen, most = variable, drawn
    flip(s, chosen)
    return s.broken, s.work


@EntryPoint
def randomise_part(state):
    s = begin(state)
    for _ in range(PART):
        if below(2):
            flip(s, below(s.variables))
    return s.broken, s.work


@EntryPoint
def ruin_and_recreate(state):
    """Randomise the variables of a few linked clauses, then give each in turn its better value."""
    s = begin(state)
    ruined = np.empty(3 * RUINED_CLAUSES, np.int64)
    clause = broken_clause(s)
    for row in range(RUINED_CLAUSES):
        for k in range(3):
            ruined[3 * row + k] = s.literals[clause, k] // 2
        opposite = s.literals[clause, below(3)] ^ 1
        if s.occurrences[opposite]:
            clause = s.occurs_in[opposite, below(s.occurrences[opposite])]
    for variable in ruined:
        if below(2):
            flip(s, variable)
    for variable in ruined:
        if gain(s, variable) > 0:
            flip(s, variable)
    return s.broken, s.work


@EntryPoint
def local_search(state):
    """Go through many variables, and flip each at once if that is no worse."""
    s = begin(state)
    variable = below(s.variables)
    for _ in range(SCANNED):
        variable = variable + 1 if variable + 1 < s.variables else 0
        if gain(s, variable) >= 0:
            flip(s, variable)
    return s.broken, s.work


@EntryPoint
def flip_many(state):
    s = begin(state)
    for _ in range(PERTURBED):
        flip(s, below(s.variables))
    return s.broken, s.work


MAXSAT = Problem(
    generate,
    start,
    undo,
    operators=(
        flip_random,
        flip_in_broken_clause,
        walksat,
        novelty,
        gsat,
        randomise_part,
        ruin_and_recreate,
        local_search,
    ),
    perturbations=(flip_many,),
    overhead=30,
    score="broken clauses",
)
