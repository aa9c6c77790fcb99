from opselect.core.state cimport State
from opselect.core.table cimport Column


cdef class QualityState(State):
    cdef public Column quality, price, value
    cdef double p_min, alpha, initial

    cpdef void start(self, Py_ssize_t row)
    cpdef void learn(self, Py_ssize_t row, double reward)
