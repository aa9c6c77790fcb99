from opselect.core.table cimport Column
from opselect.policies.base.credited cimport CreditedState


cdef class BanditState(CreditedState):
    cdef public Column mean
    cdef bint follows_variance

    cdef void _configure(self)
    cdef void learn_value(self, Py_ssize_t row, double value)
    cdef void move_mean(self, Py_ssize_t row, double value, double step) noexcept
    cdef double total_tries(self, double* counts) noexcept
    cdef double variance(self) noexcept
    cdef bint lacks_signal(self, double top) noexcept
    cdef double* all_tied(self) noexcept
    cdef double weight_of_try(self, Py_ssize_t row) noexcept
    cdef double* upper_bounds(self, double* values, double* counts, double radius) noexcept
