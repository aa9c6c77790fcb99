cimport cython

from opselect.core.table cimport Column
from opselect.policies.base.credited cimport CreditedState


cdef class BanditState(CreditedState):
    cdef public Column mean
    cdef bint follows_variance

    cdef void _configure(self)
    cdef void learn_value(self, Py_ssize_t row, double value) noexcept nogil
    @cython.final
    cdef inline void move_mean(self, Py_ssize_t row, double value, double step) noexcept nogil
    cdef double total_tries(self, double* counts) noexcept nogil
    cdef double variance(self) noexcept nogil
    cdef bint lacks_signal(self, double top) noexcept nogil
    cdef double* all_tied(self) noexcept nogil
    @cython.final
    cdef inline double weight_of_try(self, Py_ssize_t row) noexcept nogil
    cdef double* upper_bounds(self, double* values, double* counts, double radius) noexcept nogil
