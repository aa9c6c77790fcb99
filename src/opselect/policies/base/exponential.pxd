from opselect.policies.base.bandit cimport BanditState


cdef class ExponentialState(BanditState):
    cdef public double steps, level

    cdef void _configure(self)
    cdef void learn_value(self, Py_ssize_t row, double value) noexcept nogil
    cdef double spread(self) noexcept nogil
    cdef double* _scores(self) noexcept nogil
