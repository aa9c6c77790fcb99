from opselect.core.context cimport Feature
from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers
from opselect.policies.auto.pooling cimport Departure, Evidence, Spread


cdef class Effects(Table):
    cdef public Column evidence, codes, levels
    cdef public double ignored, heeded, unit, unit_weight
    cdef Py_ssize_t groups, feature
    cdef bint fixed
    cdef Numbers constants
    cdef Spread between
    cdef Departure whole, own

    cdef Evidence* cell(self, Py_ssize_t row, Py_ssize_t group) noexcept nogil
    cdef Py_ssize_t group(self, double code) noexcept nogil
    cdef Evidence pooled(self, Py_ssize_t row, Py_ssize_t group, double usual) noexcept nogil
    cdef void look(self, Py_ssize_t row, double code, Departure usual, Spread within) noexcept nogil
    cdef void add(self, Py_ssize_t row, double code, Evidence outcome, double usual) noexcept nogil
    cdef void fade(self) noexcept nogil
    cdef void find_level(self, Py_ssize_t group, double usual) noexcept nogil
