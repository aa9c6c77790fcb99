cimport cython

from opselect.core.state cimport Answer
from opselect.core.table cimport Column
from opselect.rewards.course cimport Course
from opselect.rewards.outcome cimport Outcome


cdef struct Account:
    # Sums that fade with each of the operator's gains. Sizes are multiples of the usual gain.
    double gains, losses  # Only the losses that the search accepted.
    double count, log_sizes, repeats  # Of its gains; a repeat has the size of an accepted loss.
    double worse  # Of its recent outcomes that gained nothing, the share that were no ties.


cdef struct Maker:
    double step, index


@cython.final
cdef class Accounts:
    cdef Column table, makers
    cdef double variance, charged

    cdef Account* of(self, Py_ssize_t index) except NULL
    cdef Maker* maker(self, Py_ssize_t slot) noexcept
    cdef void charge(self, Course course) noexcept
    cdef void enter(self, Py_ssize_t index, Outcome* outcome, Course course, Answer* answer)
    cdef void pay(self, Account* own, Outcome* outcome, Course course, Answer* answer) noexcept
    cdef dict snapshot(self)
