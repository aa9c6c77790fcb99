cimport cython

from opselect.core.table cimport Column, Table


@cython.final
cdef class Scale(Table):
    cdef public Column costs, priced
    cdef public double unit, mean_cost, outcomes
    cdef public double count, total, peak, old_count, old_total, old_peak

    cdef double relative_cost(self, Py_ssize_t row, double cost) noexcept nogil
    cdef double relative_reward(self, double reward, bint bounded) noexcept nogil
