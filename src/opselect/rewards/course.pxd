cimport cython

from opselect.core.table cimport Column, Table
from opselect.rewards.outcome cimport Outcome


cdef enum:
    SLOTS = 1024
    SIZE_SLOTS = 256  # How many different sizes of accepted losses are remembered, at most.


cdef struct Acceptance:
    double slot, step, loss


@cython.final
cdef class Course(Table):
    cdef public Column keys, losses, steps, size_keys, accepted, accepted_sizes
    cdef public Column record, candidate, log_sizes, counts
    cdef public double step, digest, last_before, last_after, levels, acceptances
    cdef public double chain, parent, parent_tail, first_parent, change, last_size, coincidence
    cdef public double successes, worsenings, age, all_gains, late_gains
    cdef public double gains_made, gains_taken, losses_made, losses_taken, warned
    cdef int loans  # Of the selectors that share it, to compiled code.
    cdef long busy  # Compiled code is in the middle of a step of one of them.

    cdef bint is_repeat(self, Outcome* outcomes, Py_ssize_t count) noexcept nogil
    cdef void advance(self, Outcome* outcomes, Py_ssize_t count) noexcept nogil
    cdef double recognise(self, Outcome* outcome) noexcept nogil
    cdef bint visit(self, double key, bint first) noexcept nogil
    cdef void accept(self, Py_ssize_t slot) noexcept nogil
    cdef void file(self, Outcome* outcome) noexcept nogil
    cdef double size_of(self, Outcome* outcome, double power) noexcept nogil
    cdef Acceptance* acceptance(self, double number) noexcept nogil
    cdef bint repeats_a_loss(self, Outcome* outcome) noexcept nogil
    cdef double beyond_record(self, Outcome* outcome) noexcept nogil
    cdef double spread(self) noexcept nogil
    cdef double discreteness(self) noexcept nogil
    cdef double stall(self) noexcept nogil
    cdef bint is_single(self) noexcept nogil
    cdef bint looks_reversed(self) noexcept nogil


cdef Py_ssize_t slot_of(double key) noexcept nogil
cdef double digest_of(Outcome* outcomes, Py_ssize_t count) noexcept nogil
