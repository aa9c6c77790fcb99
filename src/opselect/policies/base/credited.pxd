from opselect.core.state cimport State
from opselect.core.table cimport Column
from opselect.credit.base cimport CreditState


cdef class CreditedState(State):
    cdef public CreditState credit
    cdef public Column count
    cdef bint scale_free, idle_get_zero

    cdef void _configure(self)
    cdef void _learn(self, Py_ssize_t row, double reward) noexcept nogil
    cdef void _conclude(self) noexcept nogil
    cdef double total(self, double* values) noexcept nogil
    cdef double credit_of(self, Py_ssize_t row, double divisor) noexcept nogil
    cdef void learn_value(self, Py_ssize_t row, double value) noexcept nogil
    cdef void after_values(self) noexcept nogil
