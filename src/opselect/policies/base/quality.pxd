from opselect.core.table cimport Column
from opselect.policies.base.credited cimport CreditedState


cdef class QualityState(CreditedState):
    cdef public Column quality, price, value
    cdef double p_min, alpha, initial

    cdef void _configure(self)
    cdef void _start(self, Py_ssize_t row)
    cdef void learn_value(self, Py_ssize_t row, double value) noexcept nogil
