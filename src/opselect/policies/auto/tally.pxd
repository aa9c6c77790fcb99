cimport cython

from opselect.core.table cimport Column, Table


@cython.final
cdef class Tally(Table):
    cdef public Column failures, successes, gains

    cdef void add_success(self, Py_ssize_t row, double gain) noexcept nogil
    cdef void take(self, Tally other, double weight) noexcept nogil
