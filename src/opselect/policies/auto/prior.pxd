cimport cython

from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers
from opselect.policies.auto.gains cimport Belief, Gains
from opselect.policies.auto.phases cimport PHASES, Phases
from opselect.policies.auto.pooling cimport Departure, Evidence, Spread
from opselect.policies.auto.shares cimport Estimate


cdef struct Expected:  # Of one operator in one phase, from earlier runs. All 0 if nothing is.
    double rate, log_size, rate_variance, size_variance
    double successes  # How many that rests on.


@cython.final
cdef class EarlierRuns(Table):
    cdef public Column expected, costs, rated
    cdef public double trust, floor, rate_level, size_level, last_phase
    cdef Gains gains
    cdef Phases phases
    cdef Numbers constants

    cdef void expect(self, object experience, list names)
    cdef Expected expectation(self, Py_ssize_t row) noexcept nogil
    cdef Evidence evidence(self, Py_ssize_t row, Expected expected) noexcept nogil
    cdef Belief belief(self, Py_ssize_t row, Belief cold) noexcept nogil
    cdef void judge(self, double informed, double cold, double time) noexcept nogil
    cdef void find_levels(self) noexcept nogil
    cdef void rescore(self, Estimate* cold, double* edges) noexcept nogil
