from libc.math cimport exp, log, sqrt

from opselect.core.constants cimport Numbers
from opselect.core.table cimport Column, Table


cdef class Evidence(Table):
    cdef public Column gain, calls, new_gain, new_calls, expected, value
    cdef public double unit, usual, best, pace, successes, squares, level, odds, changes, clock
    cdef public double seen, time, new_successes, new_squares, new_level, surprise
    cdef Numbers constants

    cdef void _start(self, Py_ssize_t row)
    cdef void _clear(self)
    cdef double add(self, Py_ssize_t row, double reward, double cost) noexcept nogil
    cdef void end_block(self, double wariness) noexcept nogil
    cdef double renew_unit(self) noexcept nogil
    cdef void estimate(self, double* costs) noexcept nogil


cdef inline double value_of(double gain, double cost, double usual, double prior) noexcept nogil:
    """(8) Reward per cost, which starts at the `usual` one, as if `prior` successes had shown it."""
    return (gain + prior) / (cost + prior / usual)


cdef inline double score_of(double value, double successes, double optimism) noexcept nogil:
    """(13) The log of a value that rests on so many successes, and `optimism` standard errors."""
    return log(value) + optimism / sqrt(successes)


cdef inline double log_ratio(double gain, double one, double other) noexcept nogil:
    """The log of how much likelier a gain is if `one` is expected than if `other` is."""
    return (gain * log(one / other) if gain else 0.0) - one + other


cdef inline double likelihood(double log_ratio, Numbers* constants) noexcept nogil:
    """(11) What the odds of a change are multiplied by. It is finite."""
    return exp(min(max(constants.alarm_weight * log_ratio, -50.0), 50.0))
