from opselect.core.state cimport State
from opselect.core.table cimport Column
from opselect.credit.base cimport CreditState


cdef class CreditedState(State):
    cdef public CreditState credit
    cdef public Column count
    cdef bint scale_free, idle_get_zero

    cdef void _configure(self)
    cdef void _learn(self, Py_ssize_t row, double reward)
    cdef void _conclude(self)
    cdef double total(self, double* values) noexcept
    cdef double credit_of(self, Py_ssize_t row, double divisor) noexcept
    cdef void learn_value(self, Py_ssize_t row, double value)
    cdef void after_values(self)
