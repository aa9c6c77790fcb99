from opselect.core.table cimport Column, Table


cdef class CreditState(Table):
    cdef public Column value
    cdef public bint normalised, ordinal, needs_fitness, generational

    cdef void _learn(self, Py_ssize_t row, double reward, double fitness) noexcept nogil
    cdef double* counts(self) noexcept nogil
    cdef bint tied(self) noexcept nogil
    cdef double divisor(self) noexcept nogil
