from opselect.core.state cimport State
from opselect.core.table cimport Column
from opselect.credit.base cimport CreditState


cdef class CreditedState(State):
    cdef public CreditState credit
    cdef public Column count
    cdef bint scale_free, idle_get_zero

    cpdef void learn(self, Py_ssize_t row, double reward)
    cpdef void conclude(self)
    cdef double worth(self, Py_ssize_t row, double divisor) noexcept
    cdef void absorb(self, Py_ssize_t row, double value) noexcept
    cdef void react(self)
