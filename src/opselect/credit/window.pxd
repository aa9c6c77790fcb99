from opselect.core.table cimport Column, Table


cdef class Window(Table):
    cdef public Column count, lap, rest, owners, values, later
    cdef public double position, held
    cdef Py_ssize_t length
    cdef bint sums

    cdef void _inherit(self, Table old, object kept)
    cdef void _restore(self, object saved)
    cdef void push(self, Py_ssize_t row, double value) noexcept nogil
    cdef double total(self, Py_ssize_t row) noexcept nogil
