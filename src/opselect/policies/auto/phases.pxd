from opselect.core.table cimport Column, Table


cdef enum:
    PHASES = 16


cdef class Phases(Table):
    cdef public Column tallies
    cdef public double outcomes, phase, unit

    cdef void _restore(self, object saved)
    cdef bint add(self, Py_ssize_t row, double size) noexcept nogil
    cdef void rescale(self, double factor) noexcept nogil
