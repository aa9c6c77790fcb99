cimport cython


@cython.final
cdef class Bound:
    cdef readonly object func
    cdef readonly dict keywords


cdef Bound bind(object func, dict keywords)
