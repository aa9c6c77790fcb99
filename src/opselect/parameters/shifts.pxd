cimport cython

from opselect.core.state cimport Answer
from opselect.core.table cimport Column
from opselect.parameters.evidence cimport Usual


cdef struct Group:
    double code  # That of the label whose evidence this is.
    double shift  # Of the centre, as a part of the range.
    double weight, pull, squares  # Since it last moved. The last is the sum of the squared pulls.
    Usual usual


@cython.final
cdef class Shifts:
    cdef list features
    cdef double pull, weight

    cdef void meet(self, list features)
    cdef Group* groups(self, Py_ssize_t place) noexcept nogil
    cdef Py_ssize_t size(self, Py_ssize_t place) noexcept nogil
    cdef double total(self, double* context) noexcept nogil
    cdef Group* group(self, Py_ssize_t place, double code) noexcept nogil
    cdef double even(self, double* context, double rate) noexcept nogil
    cdef void learn(self, double position, double centre, double width, Answer* answer) noexcept nogil
    cdef void start_again(self, double* context) noexcept nogil
    cdef dict snapshot(self)
    cdef void restore(self, object saved)
