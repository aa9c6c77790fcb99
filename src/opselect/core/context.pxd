cimport cython

from opselect.core.sample cimport Sample
from opselect.core.table cimport Column


@cython.final
cdef class Feature:
    cdef readonly str name
    cdef readonly Py_ssize_t groups
    cdef Column uses, recent, codes
    cdef Sample sample
    cdef dict places
    cdef list labels, keys
    cdef bytes key
    cdef double seen, idle, replaced

    cdef double reading(self, object value, bint admits) except? -1.0
    cdef double find(self, double reading) noexcept nogil
    cdef double enter(self, double reading) noexcept nogil
    cdef double admit(self, str label) except -1.0
    cdef void assign(self, Py_ssize_t group, str label, double code)
    cdef void draw_into_sample(self, double value) noexcept nogil


@cython.final
cdef class Features:
    cdef readonly list members
    cdef dict places

    cpdef list read(self, object context, dict newcomers)
    cdef bint recognise(self, object context, double* readings) except -1
    cdef str cure_for_limit(self, object given)
    cdef void add(self, dict newcomers)
    cdef void encode(self, list pairs, double* codes, bint counted)
    cdef void clear(self, double* readings) noexcept nogil
    cdef void enter(self, double* readings, bint counted) noexcept nogil
