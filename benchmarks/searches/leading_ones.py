"""LeadingOnes with the fitness as context, as in DACBench (Biedenkapp et al. 2022)."""

import math
import random

SIZE, FLIPS = 100, (1, 2, 4, 8, 16)


def expected_evaluations(flips=FLIPS):
    """Of the best policy with these numbers of bits to flip. Each level is met half of the time."""

    def chance(ones, count):
        return math.comb(SIZE - ones - 1, count - 1) / math.comb(SIZE, count)

    return sum(0.5 / max(chance(ones, count) for count in flips) for ones in range(SIZE))


def leading_ones(bits):
    return (~bits & (bits + 1)).bit_length() - 1


def evaluations(selector, seed, with_context=True, takes_ties=True):
    """Each operator is a number of bits to flip. Taking ties or not changes no chance."""
    generator, count = random.Random(seed), 0
    bits = generator.getrandbits(SIZE)
    while (fitness := leading_ones(bits)) < SIZE:
        choice = selector.select(context={"fitness": fitness} if with_context else None)
        places = generator.sample(range(SIZE), choice.operator)
        child = bits ^ sum(1 << place for place in places)
        after, count = leading_ones(child), count + 1
        accepted = after >= fitness if takes_ties else after > fitness
        selector.report(choice, fitness, after, accepted=accepted, goal="max")
        bits = child if accepted else bits
    return count
