cimport cython

from opselect.core.state cimport Answer
from opselect.core.stream cimport Stream
from opselect.core.table cimport Column


cdef class Parameter:
    cdef readonly str name
    cdef readonly object range
    cdef readonly Py_ssize_t rows
    cdef Stream random
    cdef double low, high, bottom, top, given, given_number, kept, kept_number
    cdef bint logarithmic, whole
    cdef tuple labels
    cdef bytes key  # The name, for compiled callers.
    cdef object numbered  # The operator that `numbers` was read from.
    cdef Column numbers  # For them too: a `Categorical`'s values, with NaN for each that is no number.

    cdef void open(self, Stream random)
    cdef void clear(self)
    cdef void meet(self, list features)
    cdef void recall(self, object experience)
    cdef double draw(self, double* context) noexcept nogil
    cdef void learn(self, double position, Answer* answer) noexcept nogil
    cdef void conclude(self) noexcept nogil
    cdef object outlook(self, double* context)
    cdef double number(self, double position) noexcept nogil
    cpdef object value(self, double position, object operator)


@cython.final
cdef class Parameters:
    cdef readonly tuple members
    cdef public double trial
    cdef bint taught
    cdef void* taught_before

    cdef void draw(self, double* positions, double* context) noexcept nogil
    cdef void learn(self, double* positions, Answer* answer) noexcept nogil
    cdef void conclude(self) noexcept nogil
    cdef dict values(self, double* positions, object operator)
