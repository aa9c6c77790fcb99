cimport cython


cpdef size_t address(object array) except? 0


cdef inline double flushed(double faded) noexcept:
    """0 for a sum that has all but faded, before it reaches the subnormal numbers, which are slow."""
    return faded if faded > 1e-12 else 0.0


@cython.final
cdef class Column:
    cdef double* data
    cdef Py_ssize_t length
    cdef object values
    cdef bint sealed


cdef class Table:
    cdef readonly Py_ssize_t size
    cdef dict stored, children
    cdef tuple scalar_names
    cdef bint in_python

    cdef list declared(self, str kind)
    cdef void _allocate(self, Py_ssize_t size)
    cdef void _attach(self, str name, Table part)
    cdef void _configure(self)
    cdef void _start(self, Py_ssize_t row)
    cdef void _clear(self)
    cdef void _inherit(self, Table old, object kept)
    cdef void _restore(self, object saved)
