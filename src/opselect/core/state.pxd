from opselect.core.scale cimport Scale
from opselect.core.stream cimport Stream
from opselect.core.table cimport Column, Table


cdef class State(Table):
    cdef readonly object policy
    cdef readonly object names, indices
    cdef readonly Stream random
    cdef public bint normalised, bounded, averages_cost, opening, needs_fitness, interpreted
    cdef public double low, high
    cdef readonly double cost, fitness, chance
    cdef Scale scale
    cdef double* tries
    cdef double* waiting
    cdef double* out
    cdef double* work
    cdef unsigned char* allowed
    cdef Column scratch
    cdef bint all_tried

    cpdef void learn(self, Py_ssize_t row, double reward)
    cpdef void conclude(self)
    cdef double* weigh(self) except *
    cdef double* score(self) except *
    cpdef void clear(self)
    cpdef void restart(self)
    cdef void feed(self, Py_ssize_t row, double reward, double cost, double fitness, double chance)
    cdef Py_ssize_t pick(self, unsigned char* allowed) except -1
    cdef double* odds(self) except? NULL
    cdef Py_ssize_t draw(self, double* weights) noexcept
    cdef Py_ssize_t argmax(self, double* values) noexcept
    cdef double largest(self, double* values) noexcept
    cdef void favour(self, double* values, double amount) noexcept
    cdef double* adopt(self, object values, bint weights) except? NULL
