cimport cython

from opselect.core.state cimport Answer
from opselect.core.table cimport Column
from opselect.rewards.profile cimport Profile
from opselect.rewards.outcome cimport Outcome


cdef struct Record:  # What one operator has done of late. Sizes are multiples of the usual gain.
    double net, gross  # Fading sums of its accepted changes, with their signs and without.
    double calls, ties, gains  # Fading counts. The last two are of accepted ones.
    double reach, moves  # The mean of log(1 + size) over so many of its changes, accepted or not.


@cython.final
cdef class Credit:
    cdef Column table
    cdef Py_ssize_t open_index
    cdef double open_loss, open_step

    cdef Record* of(self, Py_ssize_t index) noexcept nogil
    cdef int make_room(self, Py_ssize_t index) except -1 with gil
    cdef int pay(
        self, Py_ssize_t index, Outcome* outcome, Profile profile, Answer* answer
    ) except -1 nogil
    cdef double helps(self, Record* own, Outcome* outcome, Profile profile) noexcept nogil
    cdef void accept(self, Py_ssize_t index, double change, Profile profile) noexcept nogil
