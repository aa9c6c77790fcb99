cimport cython

from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers


@cython.final
cdef class Jackpots(Table):
    cdef public Column count, sizes, calls, since
    cdef Numbers constants

    cdef bint add(self, Py_ssize_t row, double size, double ordinary) noexcept nogil
    cdef double gain_per_call(self, Py_ssize_t row, double best) noexcept nogil
