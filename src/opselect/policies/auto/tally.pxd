from opselect.core.table cimport Column, Table


cdef class Tally(Table):
    cdef public Column failures, successes, gains

    cdef void add(self, Py_ssize_t row, double gain) noexcept
    cdef void take(self, Tally other, double weight) noexcept
