cimport cython

from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers


@cython.final
cdef class Costs(Table):
    cdef public Column calls, spent, least, largest
    cdef public double tick, coarse
    cdef double agreement, keep, keep_least
    cdef Numbers constants

    cdef double add(self, Py_ssize_t row, double cost) noexcept nogil
    cdef double relative(self, Py_ssize_t row, double cost) noexcept nogil
    cdef double estimate(self, double* costs, double* expected) noexcept nogil
    cdef void expect(self, double* costs, double* expected) noexcept nogil
