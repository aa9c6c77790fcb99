from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers
from opselect.policies.auto.shares cimport Estimate


cdef class StartingOdds(Table):
    cdef public Column odds
    cdef public double evidence
    cdef Numbers constants

    cdef void _start(self, Py_ssize_t row)
    cdef void believe(self, dict given, list names)
    cdef double add(self, bint success) noexcept nogil
    cdef void mix(self, double* weights, double* starts, Estimate* estimates) noexcept nogil
