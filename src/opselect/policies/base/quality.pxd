from opselect.core.table cimport Column
from opselect.policies.base.credited cimport CreditedState


cdef class QualityState(CreditedState):
    cdef public Column quality, price, value
    cdef double p_min, alpha, initial

    cpdef void start(self, Py_ssize_t row)
    cdef void absorb(self, Py_ssize_t row, double value) noexcept
