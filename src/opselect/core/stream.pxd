cimport cython


@cython.final
cdef class Stream:
    cdef unsigned long long a, b, c, counter

    cpdef void restart(self, unsigned long long key) noexcept nogil
    cdef unsigned long long bits(self) noexcept nogil
    cpdef double uniform(self) noexcept nogil
    cpdef Py_ssize_t below(self, Py_ssize_t limit) noexcept nogil
    cpdef double normal(self) noexcept nogil
