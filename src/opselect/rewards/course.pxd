from opselect.core.table cimport Column, Table
from opselect.rewards.outcome cimport Outcome


cdef Py_ssize_t SLOTS


cdef class Course(Table):
    cdef public Column keys, losses, steps, accepted, record, candidate, log_sizes, counts, votes
    cdef public double step, digest, last_before, last_after, levels, acceptances
    cdef public double chain, parent, first_parent, change
    cdef public double successes, records, repairs, worsenings, warned

    cdef bint is_repeat(self, Outcome* outcomes, Py_ssize_t count) noexcept
    cdef void advance(self, Outcome* outcomes, Py_ssize_t count) noexcept
    cdef bint visit(self, double key, bint first) noexcept
    cdef void accept(self, Py_ssize_t slot) noexcept
    cdef void file(self, Outcome* outcome) noexcept
    cdef double size_of(self, Outcome* outcome, double power) noexcept
    cdef double reward(self, Outcome* outcome, double losses, double power, bint counted) noexcept
    cdef double spread(self) noexcept
    cdef bint looks_reversed(self) noexcept


cdef Py_ssize_t slot_of(double key) noexcept
cdef double digest_of(Outcome* outcomes, Py_ssize_t count) noexcept
