from opselect.core.table cimport Column
from opselect.policies.base.credited cimport CreditedState


cdef class BanditState(CreditedState):
    cdef public Column mean
    cdef bint follows_variance

    cdef void absorb(self, Py_ssize_t row, double value) noexcept
    cdef void blend(self, Py_ssize_t row, double value, double step) noexcept
    cdef double plays(self, double* counts) noexcept
    cdef double variance(self) noexcept
    cdef bint adrift(self, double top) noexcept
    cdef double* all_tied(self) noexcept
    cdef double evidence(self, Py_ssize_t row) noexcept
    cdef double* upper_bounds(self, double* values, double* counts, double radius) noexcept
