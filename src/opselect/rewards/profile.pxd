cimport cython

from opselect.core.constants cimport Numbers
from opselect.core.state cimport Advice
from opselect.core.table cimport Column, Table
from opselect.rewards.outcome cimport Outcome


cdef enum:
    RING = 16


@cython.final
cdef class Profile(Table):
    cdef public Column parent, child, log_sizes, counts, verdicts
    cdef public double step, digest, levels, open_gain, is_open
    cdef public double gains, losses, blind, outcomes, all_gains, recent_gains
    cdef public double unclear, checks, shrinkage, ties
    cdef public double gains_made, gains_taken, losses_made, losses_taken, warned
    cdef Numbers constants
    cdef int loans  # Of the selectors that share it, to compiled code.
    cdef long busy  # Compiled code is in the middle of a step of one of them.

    cdef void advance(self, Outcome* outcomes, Py_ssize_t count) noexcept nogil
    cdef void infer(self, Outcome* outcome) noexcept nogil
    cdef void doubt(self, double unclear) noexcept nogil
    cdef inline void take(self, Outcome* outcome) noexcept nogil
    cdef inline void count_verdict(self, double gain, bint accepted) noexcept nogil
    cdef int verdict_on(self, double step) noexcept nogil
    cdef double size_of(self, Outcome* outcome) noexcept nogil
    cdef double wandering(self) noexcept nogil
    cdef double lasting(self) noexcept nogil
    cdef double churning(self) noexcept nogil
    cdef Advice advice(self) noexcept nogil
    cdef bint looks_reversed(self) noexcept nogil
    cdef bint is_in_the_dark(self) noexcept nogil


cdef double digest_of(Outcome* outcomes, Py_ssize_t count) noexcept nogil
