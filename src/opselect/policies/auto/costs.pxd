from opselect.core.constants cimport Numbers
from opselect.core.table cimport Column, Table


cdef class Costs(Table):
    cdef public Column calls, mean, largest, expected
    cdef Numbers constants

    cdef void _start(self, Py_ssize_t row)
    cdef bint add(self, Py_ssize_t row, double cost, bint measured) noexcept nogil
    cdef void estimate(self) noexcept nogil
