from opselect.core.table cimport Column, Table
from opselect.rewards.outcome cimport Outcome


cdef Py_ssize_t SLOTS


cdef struct Acceptance:
    double slot, step, loss


cdef class Course(Table):
    cdef public Column keys, losses, steps, size_keys, accepted, accepted_sizes
    cdef public Column record, candidate, log_sizes, counts
    cdef public double step, digest, last_before, last_after, levels, acceptances
    cdef public double chain, parent, parent_tail, first_parent, change, last_size, coincidence
    cdef public double successes, worsenings, age, all_gains, late_gains
    cdef public double gains_made, gains_taken, losses_made, losses_taken, warned

    cdef bint is_repeat(self, Outcome* outcomes, Py_ssize_t count) noexcept
    cdef void advance(self, Outcome* outcomes, Py_ssize_t count) noexcept
    cdef double recognise(self, Outcome* outcome) noexcept
    cdef bint visit(self, double key, bint first) noexcept
    cdef void accept(self, Py_ssize_t slot) noexcept
    cdef void file(self, Outcome* outcome) noexcept
    cdef double size_of(self, Outcome* outcome, double power) noexcept
    cdef Acceptance* acceptance(self, double number) noexcept
    cdef bint repeats_a_loss(self, Outcome* outcome) noexcept
    cdef double beyond_record(self, Outcome* outcome) noexcept
    cdef double spread(self) noexcept
    cdef double discreteness(self) noexcept
    cdef double stall(self) noexcept
    cdef bint is_single(self) noexcept
    cdef bint looks_reversed(self) noexcept


cdef Py_ssize_t slot_of(double key) noexcept
cdef double digest_of(Outcome* outcomes, Py_ssize_t count) noexcept
