from opselect.core.state cimport State
from opselect.core.table cimport Column


cdef class UCB1State(State):
    cdef public Column mean, price, value
    cdef double factor
    cdef bint affine

    cpdef void learn(self, Py_ssize_t row, double reward)
    cdef double* score(self) except *
