"""Nurse rostering: each nurse has one shift a day, or the day off. The objective is (hard, soft).

Hard, 1 each: a nurse too few on a shift; a shift that is earlier than that of the day before.
Soft, with the weights below: a nurse too many; a day more or less than the contract; a day beyond
the longest stretch of work; a single day on or off; half a weekend; and the nurse's own dislikes.

A unit of work is one evaluation of one nurse's day. Days count from 1, a Monday, and the roster
has days off as a margin on both sides, so that no rule needs a special case at the ends.
"""

import functools

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than
from benchmarks.searches.discrete.problem import Problem, begin, state_type

MAX_NURSES, MAX_DAYS = 48, 56
OFF, SHIFTS = 0, 4  # then early, late and night
SURPLUS, CONTRACT, OVERLONG, SINGLE_DAY, HALF_WEEKEND = 5, 10, 15, 8, 12
LONGEST_STRETCH = 5
LONGEST_BLOCK = 7
RUINED_DAYS, RUINED_NURSES = 5, 6
PERTURBED = 4  # swaps of blocks

# When an operator rebuilds a part of the roster, a hard violation weighs this much, whatever the
# search's own penalty is.
REBUILD_PENALTY = 1000

STATE = state_type(
    nurses=(),
    days=(),
    demand=(MAX_DAYS + 1, SHIFTS),
    contract=MAX_NURSES,
    dislike=(MAX_NURSES, MAX_DAYS + 1, SHIFTS),
    roster=(MAX_NURSES, MAX_DAYS + 2),
    cover=(MAX_DAYS + 1, SHIFTS),
    worked=MAX_NURSES,
    hard=(),
    soft=(),
    journal=(2 * PERTURBED * LONGEST_BLOCK, 3),  # a nurse, a day, and the shift before
)


@functools.cache
def generate(nurses, weeks, seed):
    generator = np.random.default_rng(seed)
    days = 7 * weeks
    state = np.zeros(1, STATE)
    s = state[0]
    s["nurses"], s["days"] = nurses, days
    # About 60% of the nurses are needed each day, and the contracts offer about 64%.
    needed = nurses * np.array([0.26, 0.21, 0.13]) + generator.uniform(-1, 1, (days, 3))
    s["demand"][1 : days + 1, 1:] = needed.round()
    s["contract"][:nurses] = weeks * generator.choice([3, 4, 5, 5, 5, 5], nurses)
    shape = nurses, days, SHIFTS
    disliked = generator.random(shape) < 0.25
    s["dislike"][:nurses, 1 : days + 1] = disliked * generator.integers(1, 10, shape)
    return state


@compiled
def stretch(s, nurse, day, step):
    """How many days in a row a nurse works, from `day` on in the direction of `step`."""
    length = 0
    while s.roster[nurse, day + step * length] != OFF:
        length += 1
    return length


@compiled
def is_single(s, nurse, day):
    """Whether a day is a lone day of work, or a lone day off. The first and last are neither."""
    if day <= 1 or day >= s.days:
        return False
    works = s.roster[nurse, day] != OFF
    return ((s.roster[nurse, day - 1] != OFF) != works) & (
        (s.roster[nurse, day + 1] != OFF) != works
    )


@compiled
def violations(s, nurse, day):
    """The hard and soft terms that depend on one nurse's day, up to a constant.

    The counts `cover` and `worked` must leave that day out.
    """
    shift = s.roster[nurse, day]
    works = shift != OFF
    hard, soft = 0, 0 + s.dislike[nurse, day, shift]
    earlier = stretch(s, nurse, day - 1, np.int64(-1))
    later = stretch(s, nurse, day + 1, np.int64(1))
    if works:
        if s.cover[day, shift] < s.demand[day, shift]:
            hard -= 1
        else:
            soft += SURPLUS
        hard += shift < s.roster[nurse, day - 1]
        hard += OFF < s.roster[nurse, day + 1] < shift
        soft += OVERLONG * max(earlier + 1 + later - LONGEST_STRETCH, 0)
    else:
        soft += OVERLONG * (max(earlier - LONGEST_STRETCH, 0) + max(later - LONGEST_STRETCH, 0))
    soft += CONTRACT * abs(s.worked[nurse] + works - s.contract[nurse])
    for near in range(day - 1, day + 2):
        soft += SINGLE_DAY * is_single(s, nurse, near)
    if day % 7 == 6:
        soft += HALF_WEEKEND * (works != (later > 0))
    elif day % 7 == 0:
        soft += HALF_WEEKEND * (works != (earlier > 0))
    return hard, soft


@compiled
def count_day(s, nurse, day, sign):
    shift = s.roster[nurse, day]
    s.cover[day, shift] += sign
    s.worked[nurse] += sign * (shift != OFF)


@compiled
def write(s, nurse, day, shift):
    """Set a shift and update the objective, without a note in the journal."""
    if shift == s.roster[nurse, day]:
        return
    count_day(s, nurse, day, np.int64(-1))
    old_hard, old_soft = violations(s, nurse, day)
    s.roster[nurse, day] = shift
    hard, soft = violations(s, nurse, day)
    count_day(s, nurse, day, np.int64(1))
    s.hard += hard - old_hard
    s.soft += soft - old_soft


@compiled
def assign(s, nurse, day, shift):
    s.journal[s.changes, 0] = nurse
    s.journal[s.changes, 1] = day
    s.journal[s.changes, 2] = s.roster[nurse, day]
    s.changes += 1
    s.work += 1
    write(s, nurse, day, shift)


@compiled
def assign_best(s, nurse, day):
    """Give a nurse the best shift for a day that is now off."""
    chosen, least = OFF, np.inf
    for shift in range(SHIFTS):
        s.roster[nurse, day] = shift
        hard, soft = violations(s, nurse, day)
        value = REBUILD_PENALTY * hard + soft + np.random.random()  # the fraction breaks ties
        if value < least:
            chosen, least = shift, value
    s.roster[nurse, day] = OFF
    s.work += SHIFTS
    assign(s, nurse, day, chosen)


@compiled
def swap_block(s, length):
    nurse, first = below(s.nurses), 1 + below(s.days - length + 1)
    other = other_than(nurse, s.nurses)
    for day in range(first, first + length):
        shift = np.int64(s.roster[nurse, day])
        assign(s, nurse, day, np.int64(s.roster[other, day]))
        assign(s, other, day, shift)


@EntryPoint
def start(state):
    """A random roster, built up from the empty one, whose objective is simple to add up."""
    s = begin(state)
    s.hard = s.soft = 0
    for day in range(1, s.days + 1):
        for shift in range(SHIFTS):
            s.cover[day, shift] = s.nurses * (shift == OFF)
            s.hard += s.demand[day, shift]
    for nurse in range(s.nurses):
        s.worked[nurse] = 0
        s.soft += CONTRACT * s.contract[nurse]
        for day in range(1, s.days + 1):
            s.roster[nurse, day] = OFF
            s.soft += s.dislike[nurse, day, OFF]
        for day in range(1, s.days + 1):
            write(s, nurse, day, below(SHIFTS))
    return s.hard, s.soft


@EntryPoint
def undo(state):
    s = state[0]
    while s.changes:
        s.changes -= 1
        note = s.journal[s.changes]
        write(s, np.int64(note[0]), np.int64(note[1]), np.int64(note[2]))


@EntryPoint
def change(state):
    s = begin(state)
    nurse, day = below(s.nurses), 1 + below(s.days)
    assign(s, nurse, day, other_than(s.roster[nurse, day], SHIFTS))
    return (s.hard, s.soft), s.work


@EntryPoint
def swap(state):
    """Two nurses trade their shifts of one day."""
    s = begin(state)
    swap_block(s, np.int64(1))
    return (s.hard, s.soft), s.work


@EntryPoint
def swap_days(state):
    """One nurse trades the shifts of two days."""
    s = begin(state)
    nurse, day = below(s.nurses), 1 + below(s.days)
    other = 1 + other_than(day - 1, s.days)
    shift = np.int64(s.roster[nurse, day])
    assign(s, nurse, day, np.int64(s.roster[nurse, other]))
    assign(s, nurse, other, shift)
    return (s.hard, s.soft), s.work


@EntryPoint
def block_swap(state):
    """Two nurses trade their shifts of several days in a row."""
    s = begin(state)
    swap_block(s, 2 + below(LONGEST_BLOCK - 1))
    return (s.hard, s.soft), s.work


@EntryPoint
def rebuild_nurse(state):
    """Ruin and recreate: clear some days in a row of one nurse, and fill them greedily."""
    s = begin(state)
    nurse, first = below(s.nurses), 1 + below(s.days - RUINED_DAYS + 1)
    for day in range(first, first + RUINED_DAYS):
        assign(s, nurse, day, np.int64(OFF))
    for day in range(first, first + RUINED_DAYS):
        assign_best(s, nurse, day)
    return (s.hard, s.soft), s.work


@EntryPoint
def rebuild_day(state):
    """Ruin and recreate: clear one day of several nurses, and fill it greedily."""
    s = begin(state)
    first, day = below(s.nurses), 1 + below(s.days)
    for k in range(RUINED_NURSES):
        assign(s, (first + k) % s.nurses, day, np.int64(OFF))
    offset = below(RUINED_NURSES)
    for k in range(RUINED_NURSES):
        assign_best(s, (first + (offset + k) % RUINED_NURSES) % s.nurses, day)
    return (s.hard, s.soft), s.work


@EntryPoint
def swap_many_blocks(state):
    s = begin(state)
    for _ in range(PERTURBED):
        swap_block(s, 2 + below(LONGEST_BLOCK - 1))
    return (s.hard, s.soft), s.work


ROSTERING = Problem(
    generate,
    start,
    undo,
    operators=(change, swap, swap_days, block_swap, rebuild_nurse, rebuild_day),
    perturbations=(swap_many_blocks,),
    overhead=4,
    score="1000 × hard + soft",
)
