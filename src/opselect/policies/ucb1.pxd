from opselect.core.table cimport Column
from opselect.policies.base.default_scale cimport DefaultScaleState


cdef class UCB1State(DefaultScaleState):
    cdef public Column price, value
    cdef bint affine

    cdef void _configure(self)
    cdef void learn_value(self, Py_ssize_t row, double value) noexcept nogil
    cdef double* _scores(self) noexcept nogil
