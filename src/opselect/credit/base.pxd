from opselect.core.table cimport Column, Table


cdef class CreditState(Table):
    cdef public Column value
    cdef public bint normalised, ordinal, needs_fitness, generational

    cdef void _learn(self, Py_ssize_t row, double reward, double fitness)
    cdef double* counts(self) except *
    cdef bint tied(self) except *
    cdef double divisor(self) noexcept
