from opselect.policies.base.bandit cimport BanditState


cdef class ExponentialState(BanditState):
    cdef public double steps, level

    cdef void _configure(self)
    cdef void learn_value(self, Py_ssize_t row, double value)
    cdef double spread(self) noexcept
    cdef double* _scores(self) except *
