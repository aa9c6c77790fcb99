from opselect.policies.base.bandit cimport BanditState


cdef class DefaultScaleState(BanditState):
    cdef double factor

    cdef double usual_cost(self) noexcept nogil
    cdef double default_slope(self, double top, double* counts, bint ranked) noexcept nogil
    cdef double* rank_credit(self) noexcept nogil
