cimport cython


# A step runs without the interpreter's lock, and so must count no reference. It reads a list or a
# tuple through these, and casts the item to its class for the length of one call.
cdef extern from "Python.h" nogil:
    void* item "PySequence_Fast_GET_ITEM"(object sequence, Py_ssize_t place)
    Py_ssize_t length "PySequence_Fast_GET_SIZE"(object sequence)
    const char* text_of "PyBytes_AS_STRING"(object text)


cpdef size_t address(object array) except? 0


cdef inline double flushed(double faded) noexcept nogil:
    """0 for a sum that has all but faded, before it reaches the subnormal numbers, which are slow."""
    return faded if faded > 1e-12 else 0.0


@cython.final
cdef class Column:
    cdef double* data
    cdef Py_ssize_t length
    cdef object values
    cdef bint sealed


cdef inline void add_at(Column column, Py_ssize_t row, double amount) noexcept nogil:
    """For `self.column.data[row] += amount`, at which Cython would count a reference."""
    column.data[row] += amount


cdef class Table:
    cdef readonly Py_ssize_t size
    cdef dict stored, children
    cdef tuple scalar_names
    cdef bint in_python
    cdef object failure  # What a method in Python raised, until the step that called it has ended.

    cdef list declared(self, str kind)
    cdef void _allocate(self, Py_ssize_t size)
    cdef void _attach(self, str name, Table part)
    cdef void _configure(self)
    cdef void _start(self, Py_ssize_t row)
    cdef void _clear(self)
    cdef void _inherit(self, Table old, object kept)
    cdef void _restore(self, object saved)
