cimport cython


@cython.final
cdef class Bound:
    cdef readonly object func
    cdef readonly dict keywords
    cdef str name
    cdef dict drawn


cpdef Bound bind(object func, dict keywords, str name, dict drawn)
