cimport cython


@cython.final
cdef class Choice:
    cdef object given, bound
    cdef dict drawn
    cdef readonly str name
    cdef readonly Py_ssize_t index
    cdef readonly long long id
    cdef unsigned long long token


cpdef Choice make_choice(
    object operator, str name, Py_ssize_t index, long long id, unsigned long long token
)
