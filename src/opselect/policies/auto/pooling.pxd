from opselect.core.table cimport flushed
from opselect.policies.auto.gains cimport Belief
from opselect.policies.auto.shares cimport Estimate


cdef struct Evidence:  # One operator's outcomes, beside what was expected of them.
    double successes, expected  # The second is the sum of the calls' chances of success.
    double sizes  # The sum of the successes' sizes, each as a multiple of the expected size.
    double calls, costs  # The second is the sum of the costs, as multiples of the expected cost.


cdef struct Departure:  # From what was expected: the logs of three factors.
    double rate, size, cost
    double variance  # Of the sum of the first two.


cdef struct Spread:  # The variances of those logs.
    double rate, size, cost


cdef inline Departure no_departure() noexcept nogil:
    return Departure(0.0, 0.0, 0.0, 0.0)


cdef inline Departure plus(Departure first, double weight, Departure second) noexcept nogil:
    """It has the variance of the first."""
    first.rate += weight * second.rate
    first.size += weight * second.size
    first.cost += weight * second.cost
    return first


cdef inline void gather(Evidence* total, Evidence more) noexcept nogil:
    total.successes += more.successes
    total.expected += more.expected
    total.sizes += more.sizes
    total.calls += more.calls
    total.costs += more.costs


cdef inline void scale(Evidence* evidence, double keep) noexcept nogil:
    evidence.successes = flushed(keep * evidence.successes)
    evidence.sizes = keep * evidence.sizes if evidence.successes else 0.0
    evidence.expected = flushed(keep * evidence.expected)
    evidence.calls = flushed(keep * evidence.calls)
    evidence.costs = keep * evidence.costs if evidence.calls else 0.0


cdef Departure departure(Evidence seen, Departure usual, Spread between, Spread within) noexcept nogil
cdef Spread within_one(double rate, double noise) noexcept nogil
cdef Belief departed(Belief belief, Departure by) noexcept nogil
cdef void move(Estimate* estimate, Departure by) noexcept nogil
