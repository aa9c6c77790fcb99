from opselect.policies.base.bandit cimport BanditState


cdef class ExponentialState(BanditState):
    cdef public double steps, level

    cdef void absorb(self, Py_ssize_t row, double value) noexcept
    cdef double spread(self) noexcept
    cdef double* score(self) except *
