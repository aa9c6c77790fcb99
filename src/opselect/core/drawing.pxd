cimport cython

from opselect.core.table cimport Column


cdef struct Drawing:  # One set of weights, ready to draw from.
    bint valid
    Py_ssize_t draws  # Since it was prepared.
    double total
    double* weights
    double* sums  # Of the weights up to and including each row.
    Py_ssize_t* guide  # For each of K equal stretches of the total, the row in which it begins.
    unsigned char* mask  # The one that the weights are for.


@cython.final
cdef class Drawings:
    cdef Py_ssize_t size, replaced
    cdef Column room
    cdef Drawing[5] kept

    cdef void forget(self, bint masked_only) noexcept nogil
    cdef Drawing* find(self, unsigned char* allowed) noexcept nogil
    cdef void prepare(self, Drawing* drawing, double* weights) noexcept nogil
    cdef void make_guide(self, Drawing* drawing) noexcept nogil
    cdef Py_ssize_t draw(self, Drawing* drawing, double uniform) noexcept nogil
