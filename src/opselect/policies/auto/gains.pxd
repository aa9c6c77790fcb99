cimport cython

from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers
from opselect.policies.auto.jackpots cimport Jackpots
from opselect.policies.auto.tally cimport Tally


cdef struct Belief:
    double rate  # The chance of a success.
    double log_size  # The log of a success's mean size.
    double rate_variance, size_variance  # Of the logs of the two.
    double trust  # The weight of the operator's own sizes against the usual size, from 0 to 1.


cdef double EXTREME


cdef double deviance(double size, double log_mean) noexcept nogil
cdef double noise_sample(
    double size, Belief belief, double noise, double tails
) noexcept nogil


cdef class Gains(Table):
    cdef public Column largest, latest
    cdef public double unit, seen, usual_rate, all_successes, all_tries, noise, noise_weight, variety, level
    cdef public double odds, changes, clock
    cdef readonly Tally settled, recent
    cdef readonly Jackpots jackpots
    cdef Numbers constants

    cdef void _clear(self)
    @cython.final
    cdef double rate(self, Tally tally, Py_ssize_t row, double edge) noexcept nogil
    @cython.final
    cdef inline double prior_failures(self, double edge) noexcept nogil
    @cython.final
    cdef inline double prior_weight(self, double successes, double gap, double prior) noexcept nogil
    @cython.final
    cdef Belief belief(self, Tally tally, Py_ssize_t row, double edge) noexcept nogil
    cdef double add_failure(self, Py_ssize_t row, double edge) noexcept nogil
    cdef double chance_of(self, Belief belief, double reward, double noise) noexcept nogil
    cdef double add_success(self, Py_ssize_t row, double reward, double edge, double best) noexcept nogil
    cdef double likelihood(self, Belief belief, double size, double noise) noexcept nogil
    cdef void pass_time(self, double time) noexcept nogil
    cdef void find_usual(self, double* edges, double time) noexcept nogil
