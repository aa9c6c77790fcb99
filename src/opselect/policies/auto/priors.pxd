from opselect.core.table cimport Column, Table


cdef class Priors(Table):
    cdef public Column spread, spreads
    cdef public double successes, failures, spent, paid, sizes, unit, noise, noise_weight
    cdef public double rate, within, between, mean_size
    cdef double rate_memory, size_memory, spread_memory, noise_memory, least_spread

    cdef void _clear(self)
    cdef double typical_cost(self) noexcept
    cdef void count(self, bint success, double cost, bint chosen) noexcept
    cdef double measure(self, Py_ssize_t row, double excess, double noise, double weight) noexcept
    cdef void pool(self) noexcept
