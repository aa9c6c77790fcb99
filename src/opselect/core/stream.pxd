cimport cython


@cython.final
cdef class Stream:
    cdef unsigned long long a, b, c, counter

    cpdef void restart(self, unsigned long long key) noexcept
    cdef unsigned long long bits(self) noexcept
    cpdef double uniform(self) noexcept
    cpdef Py_ssize_t below(self, Py_ssize_t limit) noexcept
    cpdef double normal(self) noexcept
