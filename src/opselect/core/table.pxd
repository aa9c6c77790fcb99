cimport cython


cpdef size_t address(object array) except? 0


@cython.final
cdef class Column:
    cdef double* data
    cdef Py_ssize_t length
    cdef readonly object array


cdef class Table:
    cdef readonly Py_ssize_t size
    cdef dict stored
    cdef dict children
    cdef tuple scalar_names

    cdef Column keep(self, str name, object shape)
    cpdef void start(self, Py_ssize_t row)
    cpdef void clear(self)
