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

    cdef Account* of(self, Py_ssize_t index) noexcept nogil
    cdef int make_room(self, Py_ssize_t index) except -1 with gil
    cdef Maker* maker(self, Py_ssize_t slot) noexcept nogil
    cdef void charge(self, Course course) noexcept nogil
    cdef int enter(
        self, Py_ssize_t index, Outcome* outcome, Course course, Answer* answer
    ) except -1 nogil
    cdef void pay(self, Account* own, Outcome* outcome, Course course, Answer* answer) noexcept nogil
    cdef dict snapshot(self)
