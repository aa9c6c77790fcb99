cimport cython

from opselect.core.table cimport Column


@cython.final
cdef class Feature:
    cdef readonly str name
    cdef readonly Py_ssize_t groups
    cdef Column uses, recent, sample, distinct
    cdef dict codes
    cdef list labels
    cdef double seen, idle, replaced
    cdef Py_ssize_t different

    cdef double find(self, object value) except -1.0
    cdef double enter(self, object value) except -1.0
    cdef double admit(self, str label) except -1.0
    cdef void find_distinct(self, Py_ssize_t size) noexcept
    cdef void draw_into_sample(self, double value) noexcept


@cython.final
cdef class Features:
    cdef readonly list members
    cdef dict places

    cpdef list read(self, object context, dict newcomers)
    cdef void add(self, dict newcomers)
    cdef void encode(self, list pairs, double* codes, bint counted)
