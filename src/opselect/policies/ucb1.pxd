from opselect.core.table cimport Column
from opselect.policies.base.bandit cimport BanditState


cdef class UCB1State(BanditState):
    cdef public Column price, value
    cdef double factor
    cdef bint affine

    cdef void absorb(self, Py_ssize_t row, double value) noexcept
    cdef double* score(self) except *
