cdef double shortfall(double before, double x, double mean, double delta) noexcept nogil
